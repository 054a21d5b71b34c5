/* The digest of an entity's content, as docs/format.md defines it under "Stable ids". */
#ifndef CAIRN_SCRIPT_DIGEST_H
#define CAIRN_SCRIPT_DIGEST_H

#include "ipld/sha256.h"
#include "schema/codec.h"
#include "schema/keys.h"
#include "script/run.h"

typedef struct cairn_type_codec {
    cairn_entity type;
    const cairn_codec *codec;
} cairn_type_codec;

/* Fill in the first four fields, and leave the rest zero. */
typedef struct cairn_digester {
    cairn_run *run;
    const cairn_sha256_kernel *kernel;
    /* Its `id_of` is false for an entity whose id is not settled. */
    cairn_codec_env env;
    /* Told of the digest of each entity that is visited. */
    void (*note)(void *context, cairn_entity entity, const cairn_digest *digest);

    CAIRN_ARRAY(cairn_type_codec) codecs;
    cairn_index codecs_by_type;
    /* Stacks, with a stretch for each entity on the way down. */
    CAIRN_ARRAY(cairn_entity) children;
    CAIRN_ARRAY(cairn_key) items;
    cairn_buffer item_bytes;
    cairn_buffer message;
} cairn_digester;

/* Works out the digests of an entity and of all below it. */
cairn_status cairn_digest_entity(cairn_digester *digester, cairn_entity entity,
                                 cairn_digest *digest);

void cairn_digester_free(cairn_digester *digester);

#endif
