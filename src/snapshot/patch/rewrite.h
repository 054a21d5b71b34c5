/* Applying edits to an encoded value. */
#ifndef CAIRN_SNAPSHOT_PATCH_REWRITE_H
#define CAIRN_SNAPSHOT_PATCH_REWRITE_H

#include "snapshot/patch/delta.h"

/* Told of an edit that is left out, and of what stands in its place, which may be absent. That is
 * what the edit expects if the fault lies with its container. */
typedef cairn_status cairn_misfit_fn(void *context, const cairn_delta_edit *edit,
                                     cairn_bytes found);

/* Start from the first four fields. */
typedef struct cairn_rewriter {
    cairn_diff_members *members;
    cairn_misfit_fn *on_misfit;
    void *context;
    cairn_buffer out;
    cairn_diff_side toward;
    size_t misfits;
} cairn_rewriter;

/* Gives the checked value `found` the values that the edits have on one side. It lies `offset`
 * bytes into their paths. The result is in the run's arena. */
cairn_status cairn_rewrite(cairn_rewriter *rewriter, cairn_diff_side toward,
                           const cairn_layout *layout, cairn_delta_edits edits, size_t offset,
                           cairn_bytes found, cairn_bytes *result);

#endif
