/* Diffs as JSON. */
#ifndef CAIRN_INSPECTOR_DIFF_H
#define CAIRN_INSPECTOR_DIFF_H

#include "cairn/diff.h"
#include "inspector/inspector.h"

cairn_status cairn_ask_diff(const cairn_ask *ask, const cairn_cid *before, const cairn_cid *after,
                            cairn_diff **diff);

/* Writes the two roots, and the page of their `changes` that was asked for. */
cairn_status cairn_ask_reply_diff(const cairn_ask *ask, const cairn_cid *before,
                                  const cairn_cid *after);

#endif
