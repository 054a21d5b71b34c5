/* Sweeps of the calls that merge, keep a history and control access to it. */
#include "faults/injection.h"

/* These apply patches, which may need memory to fail cleanly. */
#define MOVES_WORLD .is_brief = true

static bool ignore_change(void *context, const cairn_change *change) {
    (void)context;
    (void)change;
    return true;
}

static bool ignore_void(void *context, const cairn_change *change, const cairn_change *revocation) {
    (void)revocation;
    return ignore_change(context, change);
}

static bool ignore_grant(void *context, const cairn_grant *grant) {
    (void)grant;
    return ignore_change(context, NULL);
}

SWEPT(cairn_merge,
      (const cairn_store *store, const cairn_cid *base, const cairn_cid *ours,
       const cairn_cid *theirs, const cairn_merge_desc *desc, cairn_cid *merged,
       cairn_error *error),
      (store, base, ours, theirs, desc, merged, error), .is_spared = desc && desc->choose,
      .error = error)

STAND_IN(cairn_status, cairn_history_new,
         (const cairn_history_desc *desc, cairn_history **history, cairn_error *error)) {
    cairn_status status;
    SWEEP_CALL(status, cairn_history_new, REAL(cairn_history_new)(desc, history, error),
               .host = desc ? desc->host : NULL, .error = error);
    note_host(status == CAIRN_OK ? *history : NULL, desc ? desc->host : NULL);
    return status;
}

SWEPT(cairn_conflicts_new,
      (const cairn_store *store, const cairn_cid *root, const cairn_allocator *allocator,
       cairn_conflicts **conflicts, cairn_error *error),
      (store, root, allocator, conflicts, error), .error = error)

SWEPT(cairn_conflicts_resolve,
      (const cairn_conflicts *conflicts, const cairn_store *store,
       const cairn_resolution *resolutions, cairn_cid *root, cairn_error *error),
      (conflicts, store, resolutions, root, error), .error = error)

SWEPT(cairn_history_root,
      (cairn_history * history, const cairn_heads *version, cairn_cid *root, cairn_error *error),
      (history, version, root, error), .on_host_of = history, .history = history, .error = error)

SWEPT(cairn_history_checkout,
      (cairn_history * history, const cairn_heads *version, const cairn_checkout_desc *desc,
       cairn_error *error),
      (history, version, desc, error), .on_host_of = history, .history = history, MOVES_WORLD,
      .error = error)

SWEPT(cairn_history_revert,
      (cairn_history * history, const cairn_cid *change, const cairn_commit_desc *desc,
       cairn_cid *id, cairn_error *error),
      (history, change, desc, id, error), .on_host_of = history, .history = history, MOVES_WORLD,
      .error = error)

SWEPT(cairn_history_cherry_pick,
      (cairn_history * history, const cairn_cid *change, const cairn_commit_desc *desc,
       cairn_cid *id, cairn_error *error),
      (history, change, desc, id, error), .on_host_of = history, .history = history, MOVES_WORLD,
      .error = error)

SWEPT(cairn_history_undo,
      (cairn_history * history, const cairn_commit_desc *desc, cairn_cid *id, cairn_error *error),
      (history, desc, id, error), .on_host_of = history, .history = history, MOVES_WORLD,
      .error = error)

SWEPT(cairn_history_redo,
      (cairn_history * history, const cairn_commit_desc *desc, cairn_cid *id, cairn_error *error),
      (history, desc, id, error), .on_host_of = history, .history = history, MOVES_WORLD,
      .error = error)

SWEPT(cairn_history_join, (cairn_history * history, const cairn_heads *version, cairn_error *error),
      (history, version, error), .on_host_of = history, .history = history, .error = error)

SWEPT(cairn_history_verify, (cairn_history * history, cairn_error *error), (history, error),
      .on_host_of = history, .history = history, .error = error)

SWEPT(cairn_history_cut, (cairn_history * history, const cairn_cid *change, cairn_error *error),
      (history, change, error), .on_host_of = history, .history = history, .error = error)

SWEPT(cairn_history_countersign,
      (cairn_history * history, const cairn_cid *change, cairn_error *error),
      (history, change, error), .on_host_of = history, .history = history, .error = error)

SWEPT(cairn_history_grant,
      (cairn_history * history, const cairn_grant *grant, const cairn_commit_desc *desc,
       cairn_cid *id, cairn_error *error),
      (history, grant, desc, id, error), .on_host_of = history, .history = history, MOVES_WORLD,
      .error = error)

SWEPT(cairn_history_revoke,
      (cairn_history * history, const cairn_grant *grant, const cairn_commit_desc *desc,
       cairn_cid *id, cairn_error *error),
      (history, grant, desc, id, error), .on_host_of = history, .history = history, MOVES_WORLD,
      .error = error)

SWEPT(cairn_history_access,
      (cairn_history * history, const cairn_access_question *question, cairn_access_answer *answer,
       cairn_error *error),
      (history, question, answer, error), .on_host_of = history, .history = history, .error = error)

SWEPT(cairn_history_commit,
      (cairn_history * history, const cairn_commit_desc *desc, cairn_cid *id, cairn_error *error),
      (history, desc, id, error), .on_host_of = history, .history = history,
      .is_spared = REPORTS_RULES(desc), MOVES_WORLD, .error = error)

SWEPT(cairn_history_export,
      (cairn_history * history, const cairn_history_export_desc *desc, cairn_buffer *bytes,
       size_t *left, cairn_error *error),
      (history, desc, bytes, left, error), .on_host_of = history, .history = history, .out = bytes,
      .is_spared = desc && (desc->on_change || desc->on_blob), .error = error)

/* The changes before a failure land, so the heads may move. */
SWEPT(cairn_history_import,
      (cairn_history * history, cairn_bytes bytes, const cairn_history_import_desc *desc,
       cairn_error *error),
      (history, bytes, desc, error), .on_host_of = history,
      .is_spared = desc && (desc->on_added || desc->on_refused), .error = error)

REHEARSED(cairn_history_log,
          (cairn_history * history, const cairn_heads *version, cairn_change_visit_fn *visit,
           void *context, cairn_error *error),
          (history, version, visit, context, error),
          (history, version, ignore_change, context, error), .on_host_of = history,
          .history = history, .error = error)

REHEARSED(cairn_history_blame,
          (cairn_history * history, const cairn_blame_desc *desc, cairn_change_visit_fn *visit,
           void *context, cairn_error *error),
          (history, desc, visit, context, error), (history, desc, ignore_change, context, error),
          .on_host_of = history, .history = history, .error = error)

REHEARSED(cairn_history_void_changes,
          (cairn_history * history, const cairn_heads *since, cairn_void_visit_fn *visit,
           void *context, cairn_error *error),
          (history, since, visit, context, error), (history, since, ignore_void, context, error),
          .on_host_of = history, .history = history, .error = error)

REHEARSED(cairn_history_grants,
          (cairn_history * history, const cairn_actor *actor, cairn_grant_visit_fn *visit,
           void *context, cairn_error *error),
          (history, actor, visit, context, error), (history, actor, ignore_grant, context, error),
          .on_host_of = history, .history = history, .error = error)
