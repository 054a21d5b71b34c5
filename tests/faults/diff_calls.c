/* Sweeps of the calls that compare roots and apply patches. */
#include "faults/injection.h"

SWEPT(cairn_diff_new,
      (const cairn_store *store, const cairn_cid *before, const cairn_cid *after,
       const cairn_diff_desc *desc, cairn_diff **diff, cairn_error *error),
      (store, before, after, desc, diff, error), .error = error)

SWEPT(cairn_patch_new,
      (const cairn_store *store, const cairn_cid *before, const cairn_cid *after,
       const cairn_allocator *allocator, cairn_patch **patch, cairn_error *error),
      (store, before, after, allocator, patch, error), .error = error)

SWEPT(cairn_patch_open,
      (cairn_bytes bytes, const cairn_allocator *allocator, cairn_patch **patch,
       cairn_error *error),
      (bytes, allocator, patch, error), .error = error)

SWEPT(cairn_patch_invert, (const cairn_patch *patch, cairn_patch **inverse, cairn_error *error),
      (patch, inverse, error), .error = error)

SWEPT(cairn_patch_compose,
      (const cairn_patch *first, const cairn_patch *second, cairn_patch **both, cairn_error *error),
      (first, second, both, error), .error = error)

SWEPT(cairn_patch_describe, (const cairn_patch *patch, cairn_diff **diff, cairn_error *error),
      (patch, diff, error), .error = error)

SWEPT(cairn_desync_new,
      (const cairn_store *store, const cairn_cid *ours, const cairn_cid *theirs,
       const cairn_desync_desc *desc, cairn_desync **desync, cairn_error *error),
      (store, ours, theirs, desc, desync, error), .error = error)

SWEPT(cairn_desync_give, (cairn_desync * desync, cairn_bytes block, cairn_error *error),
      (desync, block, error), .error = error)

/* If it changes a layout, it may need memory to fail cleanly. */
SWEPT(cairn_patch_apply,
      (const cairn_host *host, const cairn_patch *patch, const cairn_patch_apply_desc *desc,
       cairn_error *error),
      (host, patch, desc, error), .host = host, .is_brief = true,
      .is_spared = REPORTS_RULES(desc) || (desc && desc->on_conflict), .error = error)
