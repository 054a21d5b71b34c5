/* The digests of entities' content, as docs/format.md defines them under "Stable ids". */
#ifndef CAIRN_SCRIPT_DIGEST_H
#define CAIRN_SCRIPT_DIGEST_H

#include "ipld/sha256.h"
#include "script/run.h"

typedef struct cairn_digest_job {
    const cairn_sha256_kernel *kernel;
    /* False for an entity whose id is not settled. */
    bool (*id_of)(void *context, cairn_entity entity, cairn_id *id);
    /* Told of the digest of each entity. */
    void (*note)(void *context, cairn_entity entity, const cairn_digest *digest);
    void *context;
} cairn_digest_job;

/* Works out the digests of these entities, none of which lies below another, and of all below
 * them. They lie in `*digests`, which the caller frees, even after a failure. */
cairn_status cairn_digest_trees(cairn_run *run, const cairn_digest_job *job,
                                const cairn_entity *tops, size_t count, cairn_digest **digests);

#endif
