/* Putting the result of a search into words. */
#ifndef CAIRN_SNAPSHOT_DESYNC_REPORT_H
#define CAIRN_SNAPSHOT_DESYNC_REPORT_H

#include "cairn/diff.h"

/* A lack of memory shows in `out->failed`. */
void cairn_desync_write_report(const cairn_diff *diff, bool is_partial, cairn_buffer *out);

#endif
