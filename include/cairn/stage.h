/* Changes to the built-in world that are recorded now and made later.
 *
 * A stage is how structure changes from inside a query or an observer. Recording reads the world
 * and writes only to the stage, so each thread may record in its own. It allocates through the
 * world's allocator and copies values through their hooks, which must then be thread-safe. */
#ifndef CAIRN_STAGE_H
#define CAIRN_STAGE_H

#include "cairn/entity.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cairn_stage cairn_stage;

/* A stage may be freed before or after its world. What it has not merged is lost. */
CAIRN_API cairn_status cairn_stage_new(cairn_world *world, cairn_stage **stage);
CAIRN_API void cairn_stage_free(cairn_stage *stage);

/* ---- Recording ----
 *
 * Each call stands for the world's call of that name. After one fails, the rest fail alike and so
 * does the merge, so it is enough to check the merge. A dead entity is the exception: its command
 * is refused and nothing else is, just as the merge would have skipped it. */

/* Stands for cairn_entity_new. Returns a staged handle, or zero on failure. Until the merge, this
 * stage takes it wherever it takes an entity, also inside a value. It is dead to the world. */
CAIRN_API cairn_entity cairn_stage_spawn(cairn_stage *stage, const cairn_entity_desc *desc);

CAIRN_API cairn_status cairn_stage_delete(cairn_stage *stage, cairn_entity entity);
CAIRN_API cairn_status cairn_stage_clear(cairn_stage *stage, cairn_entity entity);
CAIRN_API cairn_status cairn_stage_rename(cairn_stage *stage, cairn_entity entity,
                                          const char *name);
CAIRN_API cairn_status cairn_stage_reparent(cairn_stage *stage, cairn_entity entity,
                                            cairn_entity parent);

CAIRN_API cairn_status cairn_stage_add(cairn_stage *stage, cairn_entity entity,
                                       cairn_entity component);
CAIRN_API cairn_status cairn_stage_add_pair(cairn_stage *stage, cairn_entity entity,
                                            cairn_entity relationship, cairn_entity target);
CAIRN_API cairn_status cairn_stage_remove(cairn_stage *stage, cairn_entity entity,
                                          cairn_entity component);
CAIRN_API cairn_status cairn_stage_remove_pair(cairn_stage *stage, cairn_entity entity,
                                               cairn_entity relationship, cairn_entity target);

/* The value is copied now, with its strings and vectors. */
CAIRN_API cairn_status cairn_stage_set(cairn_stage *stage, cairn_entity entity,
                                       cairn_entity component, const void *value, size_t size);
CAIRN_API cairn_status cairn_stage_set_pair(cairn_stage *stage, cairn_entity entity,
                                            cairn_entity relationship, cairn_entity target,
                                            const void *value, size_t size);

/* The world that the stage records for, or NULL once that is freed. */
CAIRN_API const cairn_world *cairn_stage_world(const cairn_stage *stage);

/* Why recording or the last merge failed. */
CAIRN_API const cairn_error *cairn_stage_error(const cairn_stage *stage);

/* ---- Merging ---- */

/* Makes the changes in the order of recording, all or none, and empties the stage either way. A
 * command is skipped if an entity that it names is dead by its turn. A failure is also the world's.
 * While a query's loop is open, it fails with CAIRN_ERROR_STATE and keeps the commands. */
CAIRN_API cairn_status cairn_stage_merge(cairn_stage *stage);

/* The same for several stages of one world, first to last, as one change. */
CAIRN_API cairn_status cairn_stage_merge_all(cairn_stage *const *stages, size_t count);

/* Empties the stage and forgets its failure. */
CAIRN_API void cairn_stage_discard(cairn_stage *stage);

/* The entity that the stage's last merge made for a staged handle, or zero if it made none. Any
 * other handle is returned as it is. */
CAIRN_API cairn_entity cairn_stage_resolve(const cairn_stage *stage, cairn_entity entity);

#ifdef __cplusplus
}
#endif

#endif
