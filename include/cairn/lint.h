/* Keeping hand-written scripts fit for version control: plain declarations, with lasting ids. */
#ifndef CAIRN_LINT_H
#define CAIRN_LINT_H

#include "cairn/script.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A finding has a file, a line, a column and a message. It lasts for the call. */
typedef void cairn_finding_fn(void *context, const cairn_error *finding);

typedef struct cairn_findings {
    size_t struct_size;
    cairn_finding_fn *report; /* Called in the order of the text. May be NULL. */
    void *context;
    size_t count; /* Goes up by one for each. */
} cairn_findings;

/* Finds all in a script but declarations, types, prefabs, pairs and literals, and runs nothing.
 * Findings are no failure, but a syntax error is. `allocator` may be NULL. */
CAIRN_API cairn_status cairn_script_lint(const cairn_allocator *allocator,
                                         const cairn_script_desc *desc, cairn_findings *findings,
                                         cairn_error *error);

/* Appends to `pinned` the script with a `sync.Id` for each unnamed entity that states none, and
 * with no other change. The ids are those that a run in `world` gives; the run is then taken back.
 * A statement that makes several entities cannot be pinned, and is a finding. */
CAIRN_API cairn_status cairn_script_pin(cairn_world *world, const cairn_script_desc *desc,
                                        cairn_buffer *pinned, cairn_findings *findings,
                                        cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
