/* A hash table whose items hold their own links. */
#include "snapshot/rollback/chains.h"

#include "base/memory.h"

bool cairn_chains_reserve(const cairn_allocator *allocator, cairn_chains *chains) {
    if (chains->count < chains->size) {
        return true;
    }
    cairn_chains grown = {.size = chains->size ? 2 * chains->size : 64};
    grown.heads = (cairn_chain_link **)cairn_allocate_zeroed(allocator, grown.size, sizeof(void *));
    if (!grown.heads) {
        return false;
    }
    for (size_t i = 0; i < chains->size; i++) {
        cairn_chain_link *next = NULL;
        for (cairn_chain_link *item = chains->heads[i]; item; item = next) {
            next = item->next;
            cairn_chains_add(&grown, item, item->hash);
        }
    }
    cairn_deallocate(allocator, (void *)chains->heads);
    *chains = grown;
    return true;
}

void cairn_chains_add(cairn_chains *chains, cairn_chain_link *item, uint32_t hash) {
    cairn_chain_link **head = &chains->heads[hash & (chains->size - 1)];
    *item = (cairn_chain_link){*head, hash};
    *head = item;
    chains->count++;
}

void cairn_chains_remove(cairn_chains *chains, const cairn_chain_link *item) {
    cairn_chain_link **link = &chains->heads[item->hash & (chains->size - 1)];
    while (*link != item) {
        link = &(*link)->next;
    }
    *link = item->next;
    chains->count--;
}
