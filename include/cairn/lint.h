/* Keeping hand-written scripts fit for version control: plain declarations, with lasting ids. */
#ifndef CAIRN_LINT_H
#define CAIRN_LINT_H

#include "cairn/script.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Finds all in a script but declarations, types, prefabs, pairs and literals, and runs nothing.
 * Each finding has a file, a line and a column, and they come in the order of the text. They are no
 * failure, but a syntax error is. */
CAIRN_API cairn_status cairn_script_lint(const cairn_script_desc *desc,
                                         const cairn_allocator *allocator,
                                         cairn_finding_fn *on_finding, void *context,
                                         cairn_error *error);

/* Appends to `pinned` the script with a `sync.Id` for each unnamed entity that states none, and
 * with no other change. The ids are those that a run in `world` gives; the run is then taken back.
 * A statement that makes several entities cannot be pinned, and is a finding. `on_finding` may be
 * NULL. */
CAIRN_API cairn_status cairn_script_pin(cairn_world *world, const cairn_script_desc *desc,
                                        cairn_finding_fn *on_finding, void *context,
                                        cairn_buffer *pinned, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
