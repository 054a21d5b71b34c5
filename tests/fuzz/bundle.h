/* Blocks that refer to each other by number, so that hashes and lengths stay right however a fuzzer
 * mutates them.
 *
 * An input is the blocks' bytes, among which these stand for something else:
 *
 *     FC FA      the end of a block
 *     FC FB n    the digest of the earlier block n
 *     FC FD n    its bytes
 *     FC FE n    its bytes as a DAG-CBOR byte string */
#ifndef CAIRN_TESTS_FUZZ_BUNDLE_H
#define CAIRN_TESTS_FUZZ_BUNDLE_H

#include "fuzz.h"

enum {
    FUZZ_ESCAPE = 0xfc,
    FUZZ_END = 0xfa,
    FUZZ_DIGEST = 0xfb,
    FUZZ_BYTES = 0xfd,
    FUZZ_STRING = 0xfe,

    FUZZ_MAX_BLOCKS = 256
};

/* Start from all zero. Each block has an allocation of just its size. */
typedef struct fuzz_bundle {
    cairn_block blocks[FUZZ_MAX_BLOCKS];
    size_t count;
    cairn_buffer input; /* What stands for the blocks that were added. */
} fuzz_bundle;

void fuzz_bundle_free(fuzz_bundle *bundle);

/* ---- From an input ---- */

/* Takes one block from the front of `input`. NULL if the bundle is full, or there is none. */
cairn_block *fuzz_bundle_take(fuzz_bundle *bundle, cairn_bytes *input);

/* Takes all the blocks, and returns the last. */
cairn_block fuzz_bundle_take_all(fuzz_bundle *bundle, cairn_bytes input);

/* Puts the blocks in `store`, under both codecs. */
void fuzz_bundle_put(const fuzz_bundle *bundle, const cairn_store *store);

/* ---- To a seed ---- */

/* Does nothing if the bundle has the block. */
void fuzz_bundle_add(fuzz_bundle *bundle, cairn_bytes block);

/* Adds what `root` leads to and then its own block, less those that `known` has unless it is NULL.
 */
void fuzz_bundle_add_tree(fuzz_bundle *bundle, const cairn_store *store, cairn_cid root,
                          const cairn_store *known);

/* Adds only those of them that `whole` contains. */
void fuzz_bundle_add_within(fuzz_bundle *bundle, const cairn_store *store, cairn_cid root,
                            cairn_bytes whole);

/* Seeds `mode` and then the input, and empties the bundle. */
void fuzz_bundle_seed(fuzz_bundle *bundle, uint8_t mode);

#endif
