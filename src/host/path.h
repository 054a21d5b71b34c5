/* Spelling paths. cairn/host.h has the rules. */
#ifndef CAIRN_HOST_PATH_H
#define CAIRN_HOST_PATH_H

#include "base/error.h"
#include "cairn/host.h"

/* Appends one step, after a dot unless `path` is empty. An empty name stands for an unnamed entity,
 * and only then is `id` read. */
void cairn_path_append(cairn_buffer *path, cairn_bytes name, const cairn_id *id);

/* Takes the first step off `*path`, with the dot after it. The step is a name, which is unescaped
 * into `name` and whose size is returned in `*size`, or else an id, and `*size` is zero. Returns
 * false if the step is empty, too long or otherwise malformed. */
bool cairn_path_take_step(const char **path, char name[CAIRN_MAX_NAME_SIZE], size_t *size,
                          cairn_id *id);

static inline cairn_status cairn_fail_too_deep(cairn_error *error) {
    return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "the hierarchy is deeper than the limit of %d",
                      CAIRN_MAX_HIERARCHY_DEPTH);
}

/* Names the entity or the part as the error's place. */
void cairn_error_in_host_entity(cairn_error *error, const cairn_host *host, cairn_entity entity);
void cairn_error_in_host_part(cairn_error *error, const cairn_host *host, cairn_part part);

#endif
