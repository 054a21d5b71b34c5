/* Deciding which entity of a script's last run each one of its next run is.
 *
 * Ids pair all that has not changed. The rest is paired a level at a time, since only children of
 * partners can be partners: first those that are most alike, found through the features that few
 * have, and then, in their order, those with the same outline. */
#include "script/managed_pairing.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "base/index.h"
#include "base/memory.h"
#include "base/sort.h"

/* A feature that more siblings have says little, and following it up would take quadratic time. */
enum {
    MAX_HOLDERS = 4,
    LIKENESS_STEPS = 256
};

/* The old entities that have one key, as a list of postings. */
typedef struct holders {
    uint64_t key;
    uint32_t first; /* One more than the index of a posting, or zero. */
    uint32_t count;
} holders;

typedef struct posting {
    cairn_portrait *portrait;
    uint32_t next;
} posting;

typedef struct proposal {
    cairn_portrait *before;
    cairn_portrait *after;
    uint8_t distance; /* Zero if they have all their features in common. */
} proposal;

typedef struct matcher {
    const cairn_allocator *allocator;
    cairn_gallery before;
    cairn_gallery after;
    cairn_index before_by_id;
    cairn_index after_by_entity;
    CAIRN_ARRAY(holders) lists;
    cairn_index lists_by_key;
    CAIRN_ARRAY(posting) postings;
    CAIRN_ARRAY(proposal) proposals;
} matcher;

static bool is_single(const cairn_portrait *portrait) {
    return portrait->entity && !portrait->partner;
}

static void join(cairn_portrait *before, cairn_portrait *after) {
    if (is_single(before) && is_single(after)) {
        before->partner = after;
        after->partner = before;
    }
}

static bool pair_by_id(matcher *self) {
    for (uint32_t i = 0; i < self->before.count; i++) {
        const cairn_portrait *old = &self->before.items[i];
        if (old->entity &&
            !cairn_index_add(self->allocator, &self->before_by_id, cairn_hash_id(&old->id), i)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < self->after.count; i++) {
        cairn_portrait *made = &self->after.items[i];
        cairn_index_search search = cairn_index_find(&self->before_by_id, cairn_hash_id(&made->id));
        for (uint32_t item; cairn_index_next(&self->before_by_id, &search, &item);) {
            if (cairn_id_equal(&self->before.items[item].id, &made->id)) {
                join(&self->before.items[item], made);
            }
        }
        if (made->entity && !cairn_index_add(self->allocator, &self->after_by_entity,
                                             cairn_hash_integer(made->entity), i)) {
            return false;
        }
    }
    return true;
}

/* ---- Old entities by parent and feature ---- */

static uint64_t key_of(cairn_entity parent, uint64_t feature) {
    return cairn_hash_mix(cairn_hash_mix(parent) ^ feature);
}

static holders *find_holders(const matcher *self, uint64_t key) {
    cairn_index_search search = cairn_index_find(&self->lists_by_key, cairn_hash_integer(key));
    for (uint32_t item; cairn_index_next(&self->lists_by_key, &search, &item);) {
        if (self->lists.items[item].key == key) {
            return &self->lists.items[item];
        }
    }
    return NULL;
}

static bool post(matcher *self, cairn_portrait *old, uint64_t feature) {
    uint64_t key = key_of(old->parent, feature);
    holders *list = find_holders(self, key);
    if (!list) {
        uint32_t item = (uint32_t)self->lists.count;
        if (!CAIRN_PUSH(self->allocator, &self->lists, (holders){.key = key}) ||
            !cairn_index_add(self->allocator, &self->lists_by_key, cairn_hash_integer(key), item)) {
            return false;
        }
        list = &self->lists.items[item];
    }
    if (!CAIRN_PUSH(self->allocator, &self->postings, (posting){old, list->first})) {
        return false;
    }
    list->first = (uint32_t)self->postings.count;
    list->count++;
    return true;
}

/* Backwards, so that each list has the oldest first. */
static bool post_singles(matcher *self) {
    bool ok = true;
    for (size_t i = self->before.count; ok && i-- > 0;) {
        cairn_portrait *old = &self->before.items[i];
        if (is_single(old)) {
            ok = post(self, old, old->outline);
            for (size_t k = 0; ok && k < old->feature_count; k++) {
                ok = post(self, old, old->features[k]);
            }
        }
    }
    return ok;
}

/* The parent that a partner must have. If the entity's own is new, no old entity has that. */
static cairn_entity former_parent(const matcher *self, const cairn_portrait *made) {
    cairn_index_search search =
        cairn_index_find(&self->after_by_entity, cairn_hash_integer(made->parent));
    for (uint32_t item; cairn_index_next(&self->after_by_entity, &search, &item);) {
        const cairn_portrait *parent = &self->after.items[item];
        if (parent->entity == made->parent && parent->partner) {
            return parent->partner->entity;
        }
    }
    return made->parent;
}

/* ---- Likeness ---- */

/* Entities with other parts must share half the features of the smaller. */
static bool propose(matcher *self, cairn_portrait *old, cairn_portrait *made) {
    size_t shared =
        cairn_count_shared(old->features, old->feature_count, made->features, made->feature_count);
    if (!shared || (old->outline != made->outline &&
                    2 * shared < cairn_smaller(old->feature_count, made->feature_count))) {
        return true;
    }
    size_t all = old->feature_count + made->feature_count - shared;
    uint8_t distance = (uint8_t)((LIKENESS_STEPS - 1) * (all - shared) / all);
    return CAIRN_PUSH(self->allocator, &self->proposals, (proposal){old, made, distance});
}

static bool propose_for(matcher *self, cairn_portrait *made) {
    cairn_entity parent = former_parent(self, made);
    const cairn_portrait *last = NULL;
    for (size_t i = 0; i < made->feature_count; i++) {
        const holders *list = find_holders(self, key_of(parent, made->features[i]));
        uint32_t at = list && list->count <= MAX_HOLDERS ? list->first : 0;
        for (; at; at = self->postings.items[at - 1].next) {
            cairn_portrait *old = self->postings.items[at - 1].portrait;
            if (old != last && !propose(self, old, made)) {
                return false;
            }
            last = old;
        }
    }
    return true;
}

static cairn_bytes distance_of(void *proposals, uint32_t item) {
    return (cairn_bytes){&((const proposal *)proposals)[item].distance, 1};
}

static bool accept_proposals(matcher *self) {
    size_t count = self->proposals.count;
    uint32_t *order = cairn_allocate(self->allocator, count, sizeof *order);
    bool ok = order && cairn_sort_numbers_by_key(self->allocator, order, count, distance_of,
                                                 self->proposals.items);
    for (size_t i = 0; ok && i < count; i++) {
        join(self->proposals.items[order[i]].before, self->proposals.items[order[i]].after);
    }
    cairn_deallocate(self->allocator, order);
    self->proposals.count = 0;
    return ok;
}

static void pair_by_outline(matcher *self, cairn_portrait *made) {
    holders *list = find_holders(self, key_of(former_parent(self, made), made->outline));
    while (list && list->first && is_single(made)) {
        const posting *next = &self->postings.items[list->first - 1];
        join(next->portrait, made);
        list->first = next->next;
    }
}

/* ---- Level by level ---- */

static bool pair_level(matcher *self, const uint32_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cairn_portrait *made = &self->after.items[numbers[i]];
        if (is_single(made) && !propose_for(self, made)) {
            return false;
        }
    }
    if (self->proposals.count && !accept_proposals(self)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        pair_by_outline(self, &self->after.items[numbers[i]]);
    }
    return true;
}

static bool pair_levels(matcher *self) {
    enum {
        LEVELS = CAIRN_MAX_HIERARCHY_DEPTH
    };
    if (!self->lists.items || !self->postings.items) {
        return true;
    }
    size_t count = self->after.count;
    uint32_t *numbers = cairn_allocate(self->allocator, count + LEVELS + 1, sizeof *numbers);
    if (!numbers) {
        return false;
    }
    uint32_t *starts = numbers + count;
    cairn_sort_into_groups(&self->after.items->depth, sizeof(cairn_portrait), count, numbers,
                           starts, LEVELS);
    bool ok = true;
    for (size_t level = 0; ok && level < LEVELS; level++) {
        ok = pair_level(self, numbers + starts[level], starts[level + 1] - starts[level]);
    }
    cairn_deallocate(self->allocator, numbers);
    return ok;
}

bool cairn_portraits_pair(const cairn_allocator *allocator, cairn_gallery before,
                          cairn_gallery after) {
    matcher self = {.allocator = allocator, .before = before, .after = after};
    bool ok = !after.count || (pair_by_id(&self) && post_singles(&self) && pair_levels(&self));
    cairn_index_free(allocator, &self.before_by_id);
    cairn_index_free(allocator, &self.after_by_entity);
    cairn_deallocate(allocator, self.lists.items);
    cairn_index_free(allocator, &self.lists_by_key);
    cairn_deallocate(allocator, self.postings.items);
    cairn_deallocate(allocator, self.proposals.items);
    return ok;
}
