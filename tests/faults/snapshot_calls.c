/* Sweeps of the calls that save, read and restore a world. */
#include "faults/injection.h"

#include "snapshot/read/image.h"

SWEPT(cairn_root,
      (const cairn_host *host, const cairn_selection *selection, const cairn_store *store,
       cairn_cid *root, cairn_error *error),
      (host, selection, store, root, error), .host = host, .error = error)

SWEPT(cairn_ephemeral_read,
      (const cairn_host *host, const cairn_selection *selection, cairn_buffer *value,
       cairn_error *error),
      (host, selection, value, error), .host = host, .out = value, .error = error)

SWEPT(cairn_unload, (const cairn_host *host, const cairn_selection *selection, cairn_error *error),
      (host, selection, error), .host = host, .error = error)

SWEPT(cairn_value_encode,
      (const cairn_host *host, cairn_entity type, const void *value, cairn_entity owner,
       cairn_buffer *encoded, cairn_error *error),
      (host, type, value, owner, encoded, error), .host = host, .out = encoded, .error = error)

SWEPT(cairn_record_check, (cairn_bytes encoded, cairn_error *error), (encoded, error),
      .error = error)

SWEPT(cairn_layout_hash,
      (const cairn_layout *layout, const cairn_allocator *allocator, cairn_cid *hash,
       cairn_error *error),
      (layout, allocator, hash, error), .error = error)

SWEPT(cairn_car_read,
      (const cairn_store *store, cairn_bytes car, cairn_cid *root, cairn_error *error),
      (store, car, root, error), .error = error)

SWEPT(cairn_car_write,
      (const cairn_store *store, const cairn_cid *root, cairn_buffer *car, cairn_error *error),
      (store, root, car, error), .out = car, .error = error)

SWEPT(cairn_blocks_since,
      (const cairn_store *store, const cairn_cid *before, const cairn_cid *after,
       const cairn_allocator *allocator, const cairn_store *target, cairn_error *error),
      (store, before, after, allocator, target, error), .error = error)

SWEPT(cairn_blob_write,
      (const cairn_store *store, cairn_bytes data, const cairn_allocator *allocator,
       cairn_blob *blob, cairn_error *error),
      (store, data, allocator, blob, error), .error = error)

SWEPT(cairn_blob_read,
      (const cairn_store *store, const cairn_blob *blob, uint64_t offset, uint64_t size,
       cairn_buffer *data, cairn_error *error),
      (store, blob, offset, size, data, error), .out = data, .error = error)

SWEPT(cairn_migrate,
      (const cairn_host *host, const cairn_migrations *migrations, cairn_error *error),
      (host, migrations, error), .host = host, .error = error)

SWEPT(cairn_migrations_add,
      (cairn_migrations * migrations, const char *name, const char *rules, size_t size,
       cairn_error *error),
      (migrations, name, rules, size, error), .error = error)

SWEPT(cairn_migrations_add_function,
      (cairn_migrations * migrations, const char *name, cairn_migration_fn *function, void *context,
       cairn_error *error),
      (migrations, name, function, context, error), .error = error)

SWEPT(cairn_tracker_new,
      (const cairn_host *host, const cairn_tracker_desc *desc, cairn_tracker **tracker,
       cairn_error *error),
      (host, desc, tracker, error), .host = host, .error = error)

SWEPT(cairn_tracker_root,
      (cairn_tracker * tracker, const cairn_store *store, cairn_cid *root, cairn_error *error),
      (tracker, store, root, error), .error = error)

SWEPT(cairn_snapshot_check_layouts,
      (const cairn_snapshot *snapshot, const cairn_cid *known, size_t count, cairn_error *error),
      (snapshot, known, count, error), .error = error)

SWEPT(cairn_validate,
      (const cairn_host *host, const cairn_selection *selection, const cairn_rule_desc *rules,
       cairn_cid *root, cairn_error *error),
      (host, selection, rules, root, error), .host = host, .is_spared = rules && rules->on_broken,
      .error = error)

SWEPT(cairn_save,
      (const cairn_host *host, const cairn_save_desc *desc, cairn_buffer *file, cairn_cid *root,
       cairn_error *error),
      (host, desc, file, root, error), .host = host, .out = file, .is_spared = REPORTS_RULES(desc),
      .error = error)

/* The values of an archive come from a stream, which cannot be read again. */
SWEPT(cairn_restore,
      (const cairn_host *host, const cairn_snapshot *snapshot, const cairn_restore_desc *desc,
       cairn_error *error),
      (host, snapshot, desc, error), .host = host,
      .is_spared = REPORTS_RULES(desc) || (snapshot && snapshot->supply), .error = error)

SWEPT(cairn_set_checked, (const cairn_host *host, const cairn_set_desc *desc, cairn_error *error),
      (host, desc, error), .host = host, .is_spared = REPORTS_RULES(desc), .error = error)

SWEPT(cairn_snapshot_open,
      (cairn_bytes file, const cairn_snapshot_desc *desc, cairn_snapshot **snapshot,
       cairn_error *error),
      (file, desc, snapshot, error), .is_spared = desc && desc->on_finding, .error = error)

SWEPT(cairn_snapshot_new,
      (const cairn_store *store, const cairn_cid *root, const cairn_snapshot_desc *desc,
       cairn_snapshot **snapshot, cairn_error *error),
      (store, root, desc, snapshot, error), .is_spared = desc && desc->on_finding, .error = error)

SWEPT(cairn_layout_compare,
      (const cairn_layout *before, const cairn_layout *after, const cairn_compare_desc *desc,
       cairn_verdict *verdict, cairn_error *error),
      (before, after, desc, verdict, error), .is_spared = desc && desc->on_difference,
      .error = error)
