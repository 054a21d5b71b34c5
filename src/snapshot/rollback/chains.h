/* A hash table whose items hold their own links, so that they can come and go without memory. */
#ifndef CAIRN_SNAPSHOT_ROLLBACK_CHAINS_H
#define CAIRN_SNAPSHOT_ROLLBACK_CHAINS_H

#include "cairn/core.h"

/* The first field of an item. */
typedef struct cairn_chain_link {
    struct cairn_chain_link *next;
    uint32_t hash;
} cairn_chain_link;

/* All zero is empty. */
typedef struct cairn_chains {
    cairn_chain_link **heads;
    size_t size;
    size_t count;
} cairn_chains;

/* The chain that has the items of this hash, among others. */
static inline cairn_chain_link *cairn_chains_find(const cairn_chains *chains, uint32_t hash) {
    return chains->size ? chains->heads[hash & (chains->size - 1)] : NULL;
}

/* Makes room for one more item. False when there is no memory. */
bool cairn_chains_reserve(const cairn_allocator *allocator, cairn_chains *chains);

/* Room has been made at least once. A table with too little is only slower. */
void cairn_chains_add(cairn_chains *chains, cairn_chain_link *item, uint32_t hash);
void cairn_chains_remove(cairn_chains *chains, const cairn_chain_link *item);

#endif
