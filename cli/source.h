/* Making a world of scripts and snapshot files. A function that takes no error reports its own
 * failure, and returns false or NULL. */
#ifndef CAIRN_CLI_SOURCE_H
#define CAIRN_CLI_SOURCE_H

#include "input.h"

#include "cairn/patch.h"
#include "cairn/script.h"

/* A world in which the prelude has run, and then each source in turn. */
cairn_world *source_load(input_list prelude, input_list sources);

/* The same for one source, without the prelude if it has types of its own. A snapshot so keeps the
 * definitions that it was saved with. A segment does without those that it needs. */
cairn_world *source_load_alone(input_list prelude, input *source);

/* The same for a source that `edits` is about to change, which may need the prelude's types. */
cairn_world *source_load_for_edits(input_list prelude, input *source, const input *edits);

/* The same for the files of a command line. */
cairn_world *source_load_arguments(const arguments *given);

typedef cairn_status script_fn(void *context, const cairn_script_desc *script, cairn_error *error);

/* Hands a script to `use`, with a loader for the files that it includes. */
bool source_use_script(const input *file, script_fn *use, void *context);

/* Runs a script or restores a snapshot. */
bool source_add(cairn_world *world, const input *file);

/* Checks a snapshot file from end to end, and restores it unless `world` is NULL. `root` may be
 * NULL. A broken rule is a warning, so that the file can be looked at and mended. With a `desc`,
 * missing chunks are findings, and the rules are left to the caller. */
cairn_status source_restore(cairn_world *world, const input *file, const cairn_snapshot_desc *desc,
                            cairn_cid *root, cairn_error *error);

/* The first of the files, with any that must be loaded along with it, as manifests are. */
input_list source_first_run(input_list files);

/* source_restore for such files. */
cairn_status source_restore_run(cairn_world *world, input_list run, const cairn_snapshot_desc *desc,
                                cairn_error *error);

/* Whether the only operand is a patch. */
bool source_is_patch(const inputs *files);
cairn_patch *source_open_patch(const input *file);

/* The entity at a path from the root or else, as in a script, from flecs.core. */
cairn_status source_find_tag(cairn_world *world, const char *path, cairn_entity *tag,
                             cairn_error *error);

/* What --root and --tagged choose in a world. */
bool source_select(cairn_world *world, const arguments *given, cairn_selection *selection);

#endif
