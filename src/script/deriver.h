/* Giving entities the lowest free ids that derive from their parents' ids, in batches. */
#ifndef CAIRN_SCRIPT_DERIVER_H
#define CAIRN_SCRIPT_DERIVER_H

#include "host/identity.h"
#include "script/run.h"

enum {
    CAIRN_DERIVER_BATCH = 64
};

/* Fill in the first two fields, and leave the rest zero. */
typedef struct cairn_deriver {
    cairn_run *run;
    const cairn_sha256_kernel *kernel;

    cairn_entity entities[CAIRN_DERIVER_BATCH];
    size_t ends[CAIRN_DERIVER_BATCH];
    size_t count;
    cairn_buffer messages;
    CAIRN_ARRAY(struct cairn_rivalry) rivalries;
    cairn_index rivalries_by_id;
} cairn_deriver;

/* The entity gets its id by the next flush at the latest, after those that were added before it.
 * Its parent has its id already. */
cairn_status cairn_deriver_add(cairn_deriver *deriver, cairn_entity entity, cairn_id_source source,
                               cairn_bytes material);
cairn_status cairn_deriver_flush(cairn_deriver *deriver);
void cairn_deriver_free(cairn_deriver *deriver);

#endif
