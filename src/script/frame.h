/* Going into other code: a file, a template's body or a function's. */
#ifndef CAIRN_SCRIPT_FRAME_H
#define CAIRN_SCRIPT_FRAME_H

#include "script/code.h"

/* All that cairn_frame_leave needs. */
typedef struct cairn_frame_mark {
    cairn_frame outer;
    cairn_scope_mark scope;
    uint32_t offset;
    unsigned depth;
} cairn_frame_mark;

/* The code sees nothing of its caller, and `definition` may be NULL. cairn_frame_leave must follow,
 * even if this fails. */
cairn_status cairn_frame_enter(cairn_run *run, cairn_script_file *file,
                               cairn_definition *definition, cairn_frame_mark *mark);

/* Adds to the error that a template, a function or (for NULL) a file was reached from this place.
 */
CAIRN_COLD void cairn_chain_add(cairn_run *run, const cairn_definition *definition,
                                const cairn_source *source, uint32_t offset);

/* Takes and returns how the code fared. A failure, unless a template's, gets its step of the chain.
 */
cairn_status cairn_frame_leave(cairn_run *run, const cairn_frame_mark *mark, cairn_status status);

/* Runs a file's statements below `run->scope.parent`. */
cairn_status cairn_run_file(cairn_run *run, cairn_script_file *file);

cairn_status cairn_run_include(cairn_run *run, const cairn_statement *statement);

#endif
