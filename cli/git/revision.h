/* One version of a file that git hands over, as a world.
 *
 * A script is run with the --with files and includes of its own commit, where that can be told. The
 * work tree has those of one side only, which may lack a type that the other side added. */
#ifndef CAIRN_CLI_GIT_REVISION_H
#define CAIRN_CLI_GIT_REVISION_H

#include "merging.h"

typedef struct revision {
    input file;  /* Named by its real path. */
    text commit; /* Empty for the work tree. */
    /* For the merge of three revisions, those. Its other files are merged by lines. */
    const struct revision *merged_from;
} revision;

/* Reads `copy` as the file `path`. Reports a failure. Either way, revision_free must follow. */
bool revision_read(revision *self, const char *copy, const char *path);
void revision_free(revision *self);

/* Sets the format from the contents. */
void revision_recognise(revision *self);

/* Takes `commit` to be the revision's if it has just this file at that path. */
void revision_try_commit(revision *self, const char *commit);

/* The same for the three versions of a merge that git is in the middle of. */
void revision_find_commits(revision sides[VERSION_COUNT], const char *their_copy);

/* False for, say, a JSON file of some other program's. */
bool revision_is_world(const revision *self);

/* True if writing it anew would lose something: a script that Cairn did not write, a manifest whose
 * tables are files of their own, or a format that is only read. */
bool revision_keeps_its_lines(const revision *self);

/* Puts the world's blocks in the store, or reports why not. An empty file is an empty world. */
bool revision_load(revision *self, const cairn_store *store, cairn_cid *root);

#endif
