/* Deriving stable ids. */
#ifndef CAIRN_HOST_IDENTITY_H
#define CAIRN_HOST_IDENTITY_H

#include "cairn/host.h"
#include "ipld/sha256.h"

/* What an id is derived from, besides its parent's. The value is the byte that is hashed. */
typedef enum cairn_id_source {
    CAIRN_ID_FROM_NAME = 'n',    /* The entity's name. */
    CAIRN_ID_FROM_CONTENT = 'c', /* The digest of an unnamed entity's content. */
    CAIRN_ID_FROM_PREFAB = 'p'   /* The id of the prefab's unnamed child that it copies. */
} cairn_id_source;

/* The message that is hashed: the parent's id, the source, the attempt and the material. */
enum {
    CAIRN_ID_ATTEMPT_AT = sizeof(cairn_id) + 1,
    CAIRN_ID_MATERIAL_AT = CAIRN_ID_ATTEMPT_AT + sizeof(uint64_t)
};

/* Writes that message, and returns its size. The id is the start of its SHA-256. */
size_t cairn_id_write_message(uint8_t *message, const cairn_id *parent, cairn_id_source source,
                              cairn_bytes material, uint64_t attempt);

/* `parent` is NULL or none for a root. `material` is at most CAIRN_MAX_NAME_SIZE bytes. */
cairn_id cairn_id_derive_from(const cairn_sha256_kernel *kernel, const cairn_id *parent,
                              cairn_id_source source, cairn_bytes material, uint64_t attempt);

/* The built-in entities whose meaning the snapshot format knows. */
typedef struct cairn_known_ids {
    cairn_id is_a;
    cairn_id prefab;
    cairn_id ordered_children;
    cairn_id on_instantiate;
    cairn_id inherit;
    cairn_id merge;
    cairn_id sync;
    cairn_id ephemeral;
} cairn_known_ids;

cairn_known_ids cairn_known_ids_derive(const cairn_sha256_kernel *kernel);

#endif
