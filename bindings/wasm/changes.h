/* Diffs and patches as replies. Each function frees what it is given, and returns CAIRN_OK. */
#ifndef CAIRN_WASM_CHANGES_H
#define CAIRN_WASM_CHANGES_H

#include "call.h"

#include "cairn/patch.h"

cairn_status reply_changes(cairn_diff *diff);
cairn_status reply_patch(cairn_patch *patch);

#endif
