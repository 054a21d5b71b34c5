/* A world's root hash, and saving and restoring the content that it stands for. */
#ifndef CAIRN_SNAPSHOT_H
#define CAIRN_SNAPSHOT_H

#include "cairn/blob.h"
#include "cairn/host.h"
#include "cairn/migration.h"
#include "cairn/value.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- From a world ---- */

typedef enum cairn_form {
    CAIRN_FORM_CAR,     /* The Merkle DAG, as a CARv1 file. */
    CAIRN_FORM_DOCUMENT /* One DAG-CBOR value. */
} cairn_form;

/* Computes the root. Its blocks go to `store`, or are not kept at all if that is NULL. */
CAIRN_API cairn_status cairn_root(const cairn_host *host, const cairn_selection *selection,
                                  const cairn_store *store, cairn_cid *root, cairn_error *error);

/* How the logical rules of layouts are enforced. By default the first broken one fails the call
 * with CAIRN_ERROR_RULE, naming the entity, the member and the rule. */
typedef struct cairn_rule_desc {
    size_t struct_size;
    /* If set, it is told of each broken rule, and the call goes on. */
    cairn_finding_fn *on_broken;
    /* True only if the program has the catalogue and the key, an integer or text, is not in it. */
    bool (*lacks_key)(void *context, const char *catalogue, const cairn_item *key);
    void *context;
} cairn_rule_desc;

/* Judges every value that a snapshot would hold, as cairn_save does. `root` may be NULL. */
CAIRN_API cairn_status cairn_validate(const cairn_host *host, const cairn_selection *selection,
                                      const cairn_rule_desc *rules, cairn_cid *root,
                                      cairn_error *error);

typedef struct cairn_save_desc {
    size_t struct_size;
    const cairn_selection *selection;
    cairn_form form;
    const cairn_rule_desc *rules;
    const cairn_store *blobs; /* Where a CAR takes its blobs' chunks from. A document has none. */
} cairn_save_desc;

/* Appends a snapshot to `file`. The same root always gives the same bytes. `root` may be NULL. */
CAIRN_API cairn_status cairn_save(const cairn_host *host, const cairn_save_desc *desc,
                                  cairn_buffer *file, cairn_cid *root, cairn_error *error);

/* Appends the Ephemeral parts and members of the selected entities, which no snapshot has, as one
 * DAG-CBOR value. */
CAIRN_API cairn_status cairn_ephemeral_read(const cairn_host *host,
                                            const cairn_selection *selection, cairn_buffer *value,
                                            cairn_error *error);

/* ---- Reading ---- */

/* A snapshot that has been checked from end to end. Making one needs no world. */
typedef struct cairn_snapshot cairn_snapshot;

typedef struct cairn_snapshot_desc {
    size_t struct_size;
    cairn_allocator allocator;
    /* If set, it is told of each damaged block, or else of the fault that ended the reading. */
    cairn_finding_fn *on_finding;
    void *context;
} cairn_snapshot_desc;

/* Reads a file of either form. Its bytes must outlive the snapshot. */
CAIRN_API cairn_status cairn_snapshot_open(cairn_bytes file, const cairn_snapshot_desc *desc,
                                           cairn_snapshot **snapshot, cairn_error *error);

/* Reads the blocks under `root`. The store is not needed afterwards. */
CAIRN_API cairn_status cairn_snapshot_new(const cairn_store *store, const cairn_cid *root,
                                          const cairn_snapshot_desc *desc,
                                          cairn_snapshot **snapshot, cairn_error *error);

CAIRN_API void cairn_snapshot_free(cairn_snapshot *snapshot);

CAIRN_API cairn_cid cairn_snapshot_root(const cairn_snapshot *snapshot);

/* Fails with CAIRN_ERROR_LAYOUT, naming the type, unless the cairn_layout_hash of each is among
 * these. */
CAIRN_API cairn_status cairn_snapshot_check_layouts(const cairn_snapshot *snapshot,
                                                    const cairn_cid *known, size_t count,
                                                    cairn_error *error);

/* Told of a blob, with the paths of the first entity and type that hold it. */
typedef void cairn_blob_fn(void *context, const cairn_blob *blob, const char *entity,
                           const char *component);

/* Tells of each blob that is not empty, once. cairn_car_read puts a file's chunks in a store. */
CAIRN_API cairn_status cairn_snapshot_blobs(const cairn_snapshot *snapshot, cairn_blob_fn *on_blob,
                                            void *context, cairn_error *error);

/* ---- Into a world ---- */

typedef enum cairn_restore_mode {
    /* Adds the snapshot's entities. One whose id or path is taken by content is refused. */
    CAIRN_RESTORE_BESIDE,
    /* Makes the selection what was saved, changing only what differs. Entities that survive keep
     * their handles, Ephemeral parts and runtime members. */
    CAIRN_RESTORE_IN_PLACE,
    /* Adds a copy with new ids, whose references follow it. Definitions are shared, not copied. */
    CAIRN_RESTORE_FRESH_IDS
} cairn_restore_mode;

typedef struct cairn_restore_desc {
    size_t struct_size;
    const cairn_rule_desc *rules;
    const cairn_migrations *migrations; /* See cairn/migration.h. */
    cairn_restore_mode mode;

    /* In place: what the snapshot replaces. Its roots need not exist. */
    const cairn_selection *selection;

    /* Fresh ids: where the copy's top entities go. One whose name is taken there is unnamed.
     * `on_copy` is told of each once the restore has succeeded. */
    cairn_entity parent;
    void (*on_copy)(void *context, cairn_entity top);
    void *context;
} cairn_restore_desc;

/* Brings a snapshot into a world: all of it, or on failure none.
 *
 * Definitions and outside entities bind to those that the world has, by id or else by path, and are
 * otherwise made as placeholders. A definition that the world has as outside gains the saved parts
 * that it lacks, and in place it becomes just as saved. Unselected content is left as it is.
 *
 * Unless that differs from what was saved, or a type was migrated, a world that was empty or a
 * selection that was restored in place then has the snapshot's root. */
CAIRN_API cairn_status cairn_restore(const cairn_host *host, const cairn_snapshot *snapshot,
                                     const cairn_restore_desc *desc, cairn_error *error);

/* Takes a selection out of the world without breaking references into it. Each entity that the rest
 * still needs stays as a placeholder, with its handle and id, until a restore brings it back.
 * Placeholders that nothing needs are deleted, earlier ones too. It reads the whole world. */
CAIRN_API cairn_status cairn_unload(const cairn_host *host, const cairn_selection *selection,
                                    cairn_error *error);

/* ---- One value ---- */

typedef struct cairn_set_desc {
    size_t struct_size;
    const char *entity; /* Paths. With a target, `component` is the pair's relationship. */
    const char *component;
    const char *target;
    /* DAG-CBOR, as a snapshot has it or more freely: any number for a float, a path for a
     * reference, a number for a constant, a map's entries in any order, a blob's bytes. */
    cairn_bytes value;
    const cairn_rule_desc *rules;
    const cairn_store *blobs; /* Where the bytes of a blob go. */
} cairn_set_desc;

/* Sets one whole value, adding the part if need be, unless it does not fit its layout or rules. The
 * trait Exclusive is honoured, and no trait adds a part. */
CAIRN_API cairn_status cairn_set_checked(const cairn_host *host, const cairn_set_desc *desc,
                                         cairn_error *error);

/* Appends a value of the host's `type` as DAG-CBOR, with its Ephemeral members, so that
 * cairn_set_checked takes it back. `owner` is the entity that has it, or zero. */
CAIRN_API cairn_status cairn_value_encode(const cairn_host *host, cairn_entity type,
                                          const void *value, cairn_entity owner,
                                          cairn_buffer *encoded, cairn_error *error);

/* Checks the form of an entity block, a reference block or a document's record. Whether its values
 * fit their layouts, and what its ids and links lead to, only a whole snapshot can show. */
CAIRN_API cairn_status cairn_record_check(cairn_bytes encoded, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
