/* The steps of merging files, for the commands that do. Each reports its own failure, and returns
 * false or NULL. */
#ifndef CAIRN_CLI_MERGING_H
#define CAIRN_CLI_MERGING_H

#include "output.h"
#include "report.h"
#include "source.h"

#include "cairn/merge.h"

/* In the order in which git and `cairn merge` name them. */
typedef enum version {
    VERSION_BASE,
    VERSION_OURS,
    VERSION_THEIRS,
    VERSION_COUNT
} version;

/* `name`, which may be NULL, is the file to blame. */
bool merging_succeeded(cairn_status status, const cairn_error *error, const char *name);

/* Free it with cairn_memory_store_free. */
cairn_store *merging_new_store(void);

/* Puts a source's blocks in the store. With `given`, only what --root and --tagged choose. */
bool merging_load(const cairn_store *store, input_list prelude, input *source,
                  const arguments *given, cairn_cid *root);

/* Which side's value each conflict of a merge left live. A conflict itself does not say. */
typedef struct live_sides {
    const char *names[2]; /* Of ours and theirs. */
    text notes; /* For each conflict, a byte for the side and its line, with a terminator. */
    size_t count;
} live_sides;

/* A `choose` for cairn_merge that only notes the side. Its context is a live_sides. */
cairn_merge_side merging_note_side(void *context, const cairn_conflict *conflict,
                                   cairn_merge_side live);

/* A line for each on standard error. `sides` may be NULL. */
void merging_report_conflicts(const cairn_conflicts *conflicts, const live_sides *sides);

cairn_conflicts *merging_find_conflicts(const cairn_store *store, const cairn_cid *root);

/* Saves the world that has the root, and then tells of its conflicts on standard error. `name` is
 * what the user calls the file, or NULL if there is none to resolve them in. */
outcome merging_save(const cairn_store *store, const cairn_cid *root, const output *target,
                     const char *name, const live_sides *sides);

#endif
