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
