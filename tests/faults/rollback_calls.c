/* Sweeps of the calls of a ring of checkpoints. */
#include "faults/injection.h"

STAND_IN(cairn_status, cairn_rollback_new,
         (const cairn_host *host, const cairn_rollback_desc *desc, cairn_rollback **ring,
          cairn_error *error)) {
    cairn_status status;
    SWEEP_CALL(status, cairn_rollback_new, REAL(cairn_rollback_new)(host, desc, ring, error),
               .host = host, .error = error);
    note_host(status == CAIRN_OK ? *ring : NULL, host);
    return status;
}

SWEPT(cairn_rollback_checkpoint, (cairn_rollback * ring, uint64_t frame, cairn_error *error),
      (ring, frame, error), .on_host_of = ring, .error = error)

SWEPT(cairn_rollback_rewind, (cairn_rollback * ring, uint64_t frame, cairn_error *error),
      (ring, frame, error), .on_host_of = ring, .error = error)

SWEPT(cairn_rollback_view,
      (cairn_rollback * ring, uint64_t frame, const cairn_host **view, cairn_error *error),
      (ring, frame, view, error), .on_host_of = ring, .error = error)

SWEPT(cairn_rollback_root,
      (cairn_rollback * ring, uint64_t frame, const cairn_store *store, cairn_cid *root,
       cairn_error *error),
      (ring, frame, store, root, error), .on_host_of = ring, .error = error)

SWEPT(cairn_rollback_export,
      (cairn_rollback * ring, uint64_t frame, cairn_buffer *bytes, cairn_error *error),
      (ring, frame, bytes, error), .on_host_of = ring, .out = bytes, .error = error)

SWEPT(cairn_rollback_import,
      (cairn_rollback * ring, cairn_bytes bytes, uint64_t *frame, cairn_error *error),
      (ring, bytes, frame, error), .on_host_of = ring, .error = error)
