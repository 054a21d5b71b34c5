/* The JSON that Flecs 4 writes, in libcairn-formats, which does not link Flecs. docs/flecs-json.md
 * says what is read, and what such a file lacks. */
#ifndef CAIRN_FLECS_JSON_H
#define CAIRN_FLECS_JSON_H

#include "cairn/aurora.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cairn_flecs_json_desc {
    size_t struct_size;
    const cairn_rule_desc *rules;
    cairn_finding_fn *on_warning;
    void *context;
} cairn_flecs_json_desc;

/* Brings a world, the results of a query or one entity into a world: all of it, or on failure none.
 * Entities that the world has at those paths keep their other parts. `desc` may be NULL.
 *
 * A type is as the file describes it, or else the world's at that path, or else is inferred from
 * its values. Where the file and the world agree, the world's is kept, with its rules. */
CAIRN_API cairn_status cairn_flecs_json_load(const cairn_host *host, const cairn_text_file *file,
                                             const cairn_flecs_json_desc *desc, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
