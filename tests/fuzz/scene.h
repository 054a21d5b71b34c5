/* A small world with one of everything, in several editions, and what must hold of any world. */
#ifndef CAIRN_TESTS_FUZZ_SCENE_H
#define CAIRN_TESTS_FUZZ_SCENE_H

#include "cairn/snapshot.h"
#include "fuzz.h"

/* The first is the original, and each other is an edit of it. */
enum {
    FUZZ_EDITIONS = 10
};

cairn_world *fuzz_scene(unsigned edition);

/* Its types alone, as a script to free(). */
char *fuzz_scene_types(unsigned edition);

/* These last as long as the process, and must not be changed. */
const cairn_store *fuzz_scene_blocks(unsigned edition);
cairn_cid fuzz_scene_root(unsigned edition);
const cairn_snapshot *fuzz_scene_snapshot(unsigned edition);

/* Puts an edition's blocks in `store`. */
void fuzz_put_scene(unsigned edition, const cairn_store *store);

/* A world with more ordered children than fit in a block. */
extern const char fuzz_crowd[];

/* An empty memory store. */
cairn_store *fuzz_store(void);

/* A store that puts in `own`, and gets from that or else from the first two editions. */
cairn_store fuzz_store_over_scene(cairn_store *own);

/* Requires that a reader accepts what the world saves, and returns its root. */
cairn_cid fuzz_check_world(cairn_world *world);

/* Restores a snapshot into an empty world, which must stay empty or else have its root. */
void fuzz_check_restore(const cairn_snapshot *snapshot);

#endif
