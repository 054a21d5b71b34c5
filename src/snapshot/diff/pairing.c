/* Decides which vanished entities may be paired with which new ones, surest evidence first. */
#include "snapshot/diff/pairing.h"

#include "base/hash.h"
#include "base/sort.h"
#include "snapshot/diff/sketch.h"
#include "snapshot/diff/sort.h"

enum {
    COUNTER_BITS = 40,
    ATTEMPTS_TRIED = 4,
    UNNAMED_PERCENT = 50, /* Met by a lone component whose lone value was edited. */
    RENAMED_PERCENT = 80,
    NAMESAKE_PERCENT = 50,
    FEWEST_RENAMED_FEATURES = 2 /* A single tag is too little to know an entity by. */
};

typedef struct pool {
    cairn_diff_candidate *candidates; /* One for each met node, in their order. */
    size_t count;
    cairn_index first_children; /* By the parent's id. */
} pool;

typedef struct pairer {
    cairn_diff_run *run;
    bool follows_script;
    pool pools[CAIRN_DIFF_SIDES];
    cairn_diff_sketcher sketcher;
    cairn_diff_candidates lists[CAIRN_DIFF_SIDES];
    cairn_diff_candidates strays;          /* Earlier candidates for a rename or move. */
    CAIRN_ARRAY(const cairn_id *) parents; /* Earlier ids, whose children are still to be paired. */
} pairer;

typedef bool filter_fn(const cairn_diff_candidate *candidate);

/* ---- Who may be paired ---- */

bool cairn_id_looks_counted(const cairn_id *id) {
    return cairn_load_big_endian(id->bytes + sizeof *id / 2) >> COUNTER_BITS == 0;
}

static bool is_derived_from_name(const cairn_diff_run *run, const cairn_diff_node *node) {
    for (uint64_t attempt = 0; attempt < ATTEMPTS_TRIED; attempt++) {
        cairn_id derived = cairn_id_derive_from(run->reader.kernel, node->parent,
                                                CAIRN_ID_FROM_NAME, node->name, attempt);
        if (cairn_id_equal(&derived, node->id)) {
            return true;
        }
    }
    return false;
}

static bool has_lasting_parent(const cairn_diff_run *run, cairn_diff_side side,
                               const cairn_diff_node *node) {
    const cairn_diff_node *parent = cairn_diff_nodes_find(&run->met[side], node->parent);
    return !parent || parent->partner;
}

/* Whether something new at the top has an id that a script could have derived. */
static bool follows_script(const cairn_diff_run *run) {
    const cairn_diff_nodes *met = &run->met[CAIRN_DIFF_AFTER];
    for (size_t i = 0; i < met->all.count; i++) {
        const cairn_diff_node *node = met->all.items[i];
        if (!node->partner && !cairn_id_looks_counted(node->id) &&
            has_lasting_parent(run, CAIRN_DIFF_AFTER, node) &&
            (!node->name.size || is_derived_from_name(run, node))) {
            return true;
        }
    }
    return false;
}

/* A commit or a merge keeps a renamed entity's id, so that one no longer follows from its name. It
 * must still meet the script's next version. */
static bool has_replaceable_id(const pairer *pair, cairn_diff_side side,
                               const cairn_diff_node *node) {
    if (node->partner) {
        return false;
    }
    return side == CAIRN_DIFF_BEFORE && node->name.size && !pair->follows_script
               ? is_derived_from_name(pair->run, node)
               : !cairn_id_looks_counted(node->id);
}

/* Two ids that were both given, not derived, belong to two entities. */
static bool may_be_one(const cairn_diff_run *run, const cairn_diff_node *earlier,
                       const cairn_diff_node *later) {
    return !earlier->name.size || is_derived_from_name(run, earlier) ||
           is_derived_from_name(run, later);
}

static bool is_open(const cairn_diff_candidate *candidate) {
    return candidate->eligible && !candidate->node->partner;
}

static bool is_named(const cairn_diff_candidate *candidate) {
    return is_open(candidate) && candidate->node->name.size;
}

static bool is_unnamed(const cairn_diff_candidate *candidate) {
    return is_open(candidate) && !candidate->node->name.size && !candidate->node->incidental;
}

static bool may_be_renamed(const cairn_diff_candidate *candidate) {
    return is_named(candidate) && !candidate->node->incidental;
}

static bool any_has_replaceable_id(const pairer *pair, cairn_diff_side side) {
    const cairn_diff_nodes *met = &pair->run->met[side];
    for (size_t i = 0; i < met->all.count; i++) {
        if (has_replaceable_id(pair, side, met->all.items[i])) {
            return true;
        }
    }
    return false;
}

static bool both_sides_have(const pairer *pair, filter_fn *filter) {
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        const pool *from = &pair->pools[side];
        size_t i = 0;
        while (i < from->count && !filter(&from->candidates[i])) {
            i++;
        }
        if (i == from->count) {
            return false;
        }
    }
    return true;
}

/* ---- Families ---- */

static cairn_diff_candidate *first_child(const pool *from, const cairn_id *parent) {
    cairn_index_search search = cairn_index_find(&from->first_children, cairn_hash_id(parent));
    for (uint32_t item; cairn_index_next(&from->first_children, &search, &item);) {
        if (cairn_id_equal(from->candidates[item].node->parent, parent)) {
            return &from->candidates[item];
        }
    }
    return NULL;
}

/* What lies below a spawned or despawned entity came or went with it, even if its own id is
 * derived, as those of an instance's children are. */
static void rule_out_descendants(const pool *from) {
    for (size_t i = 0; i < from->count; i++) {
        const cairn_diff_candidate *parent = &from->candidates[i];
        if (parent->eligible || parent->node->partner || parent->node->incidental) {
            continue;
        }
        for (cairn_diff_candidate *child = first_child(from, parent->node->id); child;
             child = child->next_sibling) {
            child->eligible = false;
        }
    }
}

static cairn_status fill_pool(pairer *pair, cairn_diff_side side) {
    cairn_diff_run *run = pair->run;
    pool *into = &pair->pools[side];
    into->count = run->met[side].all.count;
    into->candidates =
        cairn_allocate_zeroed(&run->allocator, into->count, sizeof *into->candidates);
    if (!into->candidates) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    for (size_t i = 0; i < into->count; i++) {
        cairn_diff_candidate *candidate = &into->candidates[i];
        candidate->node = run->met[side].all.items[i];
        candidate->eligible = has_replaceable_id(pair, side, candidate->node);
        cairn_diff_candidate *first = first_child(into, candidate->node->parent);
        if (first) {
            candidate->next_sibling = first->next_sibling;
            first->next_sibling = candidate;
        } else if (!cairn_index_add(&run->allocator, &into->first_children,
                                    cairn_hash_id(candidate->node->parent), (uint32_t)i)) {
            return CAIRN_FAIL_MEMORY(run->error);
        }
    }
    rule_out_descendants(into);
    return CAIRN_OK;
}

static cairn_status list(pairer *pair, cairn_diff_candidates *into,
                         cairn_diff_candidate *candidate) {
    candidate->proposal = NULL;
    return CAIRN_PUSH(&pair->run->allocator, into, candidate) ? CAIRN_OK
                                                              : CAIRN_FAIL_MEMORY(pair->run->error);
}

/* Lists the children of an earlier parent and of its later self. */
static cairn_status list_children(pairer *pair, const cairn_id *parent, filter_fn *filter,
                                  bool *on_both_sides) {
    cairn_diff_candidate *children[CAIRN_DIFF_SIDES] = {
        first_child(&pair->pools[CAIRN_DIFF_BEFORE], parent),
        first_child(&pair->pools[CAIRN_DIFF_AFTER], cairn_diff_later_id(pair->run, parent))};
    *on_both_sides = children[CAIRN_DIFF_BEFORE] && children[CAIRN_DIFF_AFTER];
    for (size_t side = 0; side < CAIRN_DIFF_SIDES && *on_both_sides; side++) {
        pair->lists[side].count = 0;
        for (cairn_diff_candidate *child = children[side]; child; child = child->next_sibling) {
            CAIRN_TRY(filter(child) ? list(pair, &pair->lists[side], child) : CAIRN_OK);
        }
        *on_both_sides = pair->lists[side].count != 0;
    }
    return CAIRN_OK;
}

static cairn_status push_parent(pairer *pair, const cairn_id *parent) {
    return CAIRN_PUSH(&pair->run->allocator, &pair->parents, parent)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(pair->run->error);
}

static cairn_status accept_proposal(pairer *pair, const cairn_diff_candidate *earlier) {
    if (!earlier->proposal || earlier->node->partner || earlier->proposal->node->partner ||
        !may_be_one(pair->run, earlier->node, earlier->proposal->node)) {
        return CAIRN_OK;
    }
    earlier->node->partner = earlier->proposal->node;
    earlier->proposal->node->partner = earlier->node;
    pair->run->ids_changed = true;
    return push_parent(pair, earlier->node->id);
}

static cairn_status accept_proposals(pairer *pair) {
    for (size_t i = 0; i < pair->lists[CAIRN_DIFF_BEFORE].count; i++) {
        CAIRN_TRY(accept_proposal(pair, pair->lists[CAIRN_DIFF_BEFORE].items[i]));
    }
    return CAIRN_OK;
}

/* ---- Evidence ---- */

static uint64_t hash_name(const cairn_diff_run *run, cairn_diff_side side,
                          const cairn_diff_candidate *candidate) {
    (void)run, (void)side;
    return cairn_diff_fold(candidate->node->role == CAIRN_DIFF_CONTENT, candidate->node->name);
}

static uint64_t hash_content(const cairn_diff_run *run, cairn_diff_side side,
                             const cairn_diff_candidate *candidate) {
    (void)run, (void)side;
    return candidate->content + candidate->node->role;
}

static uint64_t hash_shape(const cairn_diff_run *run, cairn_diff_side side,
                           const cairn_diff_candidate *candidate) {
    (void)run, (void)side;
    return candidate->shape;
}

static uint64_t hash_content_and_name(const cairn_diff_run *run, cairn_diff_side side,
                                      const cairn_diff_candidate *candidate) {
    return cairn_diff_fold(hash_content(run, side, candidate), candidate->node->name);
}

static uint64_t hash_content_and_parent(const cairn_diff_run *run, cairn_diff_side side,
                                        const cairn_diff_candidate *candidate) {
    const cairn_id *parent = candidate->node->parent;
    parent = side == CAIRN_DIFF_BEFORE ? cairn_diff_later_id(run, parent) : parent;
    return cairn_diff_fold(hash_content(run, side, candidate),
                           cairn_bytes_at(parent, sizeof *parent));
}

/* Sketches all that lack a partner, children first, with what is known by now. */
static cairn_status sketch_all(pairer *pair, cairn_diff_strangers strangers) {
    cairn_diff_sketcher *sketcher = &pair->sketcher;
    cairn_arena_reset(&sketcher->arena);
    sketcher->strangers = strangers;
    for (cairn_diff_side side = CAIRN_DIFF_BEFORE; side < CAIRN_DIFF_SIDES; side++) {
        const pool *from = &pair->pools[side];
        sketcher->side = side;
        for (size_t i = from->count; i-- > 0;) {
            cairn_diff_candidate *candidate = &from->candidates[i];
            if (!candidate->node->partner && !candidate->node->incidental) {
                CAIRN_TRY(
                    cairn_diff_sketch(sketcher, candidate, first_child(from, candidate->node->id)));
            }
        }
    }
    return CAIRN_OK;
}

/* ---- Siblings ---- */

static cairn_bytes id_of(const void *item, cairn_diff_key *room) {
    (void)room;
    const cairn_diff_candidate *const *candidate = (const cairn_diff_candidate *const *)item;
    return cairn_bytes_at((*candidate)->node->id, sizeof(cairn_id));
}

static cairn_bytes position_of(const void *item, cairn_diff_key *room) {
    const cairn_diff_candidate *const *candidate = (const cairn_diff_candidate *const *)item;
    return cairn_diff_number_key((*candidate)->position, room);
}

/* Notes the position of the listed sibling with this id, if there is one. They are in id order. */
static void note_position(const cairn_diff_candidates *siblings, const uint8_t *id,
                          size_t position) {
    for (size_t low = 0, high = siblings->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = memcmp(siblings->items[middle]->node->id, id, sizeof(cairn_id));
        if (order == 0) {
            siblings->items[middle]->position = (uint32_t)position;
            return;
        }
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
}

/* Identical siblings are paired in turn, which looks like a reordering unless that is their order.
 */
static cairn_status sort_as_ordered(pairer *pair, cairn_diff_side side) {
    cairn_diff_run *run = pair->run;
    cairn_diff_candidates *siblings = &pair->lists[side];
    const cairn_id *parent = siblings->items[0]->node->parent;
    cairn_bytes order = cairn_diff_node_block(cairn_diff_nodes_find(&run->met[side], parent)).order;
    if (siblings->count < 2 || !order.size) {
        return CAIRN_OK;
    }
    CAIRN_TRY(CAIRN_DIFF_SORT(run, siblings, id_of));
    cairn_buffer ids = {.allocator = run->allocator};
    cairn_status status = cairn_order_read(&run->reader, order, UINT32_MAX, &ids, run->error);
    for (size_t i = 0; i < ids.size / sizeof(cairn_id); i++) {
        note_position(siblings, ids.data + i * sizeof(cairn_id), i);
    }
    cairn_buffer_free(&ids);
    CAIRN_TRY(status);
    return CAIRN_DIFF_SORT(run, siblings, position_of);
}

static cairn_status pair_named_children(pairer *pair, const cairn_id *parent) {
    bool on_both_sides;
    CAIRN_TRY(list_children(pair, parent, is_named, &on_both_sides));
    if (!on_both_sides) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_diff_propose_equal(pair->run, pair->lists, hash_name, CAIRN_DIFF_LEAVE_TIES));
    return accept_proposals(pair);
}

static cairn_status pair_unnamed_children(pairer *pair, const cairn_id *parent) {
    cairn_diff_run *run = pair->run;
    bool on_both_sides;
    CAIRN_TRY(list_children(pair, parent, is_unnamed, &on_both_sides));
    if (!on_both_sides) {
        return CAIRN_OK;
    }
    CAIRN_TRY(sort_as_ordered(pair, CAIRN_DIFF_BEFORE));
    CAIRN_TRY(sort_as_ordered(pair, CAIRN_DIFF_AFTER));
    CAIRN_TRY(
        cairn_diff_propose_equal(run, pair->lists, hash_content, CAIRN_DIFF_PAIR_TIES_IN_ORDER));
    CAIRN_TRY(cairn_diff_propose_alike(run, pair->lists, UNNAMED_PERCENT));
    CAIRN_TRY(cairn_diff_propose_equal(run, pair->lists, hash_shape, CAIRN_DIFF_LEAVE_TIES));
    return accept_proposals(pair);
}

/* Pairs the children of the waiting parents, then theirs. */
static cairn_status pair_downwards(pairer *pair, bool also_unnamed) {
    while (pair->parents.count) {
        const cairn_id *parent = pair->parents.items[--pair->parents.count];
        CAIRN_TRY(pair_named_children(pair, parent));
        CAIRN_TRY(also_unnamed ? pair_unnamed_children(pair, parent) : CAIRN_OK);
    }
    return CAIRN_OK;
}

static cairn_status pair_siblings(pairer *pair, bool also_unnamed) {
    const pool *from = &pair->pools[CAIRN_DIFF_BEFORE];
    for (size_t i = 0; i < from->count; i++) {
        const cairn_id *parent = from->candidates[i].node->parent;
        if (first_child(from, parent) == &from->candidates[i]) {
            CAIRN_TRY(push_parent(pair, parent));
        }
    }
    return pair_downwards(pair, also_unnamed);
}

static cairn_status pair_unnamed(pairer *pair) {
    if (!both_sides_have(pair, is_unnamed)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(sketch_all(pair, CAIRN_DIFF_STRANGERS_BY_NAME));
    return pair_siblings(pair, true);
}

/* ---- Renames and moves ---- */

/* One with few features is known by its name, unless it came or went with its parent. */
static cairn_status list_slight(pairer *pair, cairn_diff_side side) {
    const pool *from = &pair->pools[side];
    pair->lists[side].count = 0;
    for (size_t i = 0; i < from->count; i++) {
        cairn_diff_candidate *candidate = &from->candidates[i];
        if (!may_be_renamed(candidate) || candidate->feature_count >= FEWEST_RENAMED_FEATURES) {
            continue;
        }
        if (has_lasting_parent(pair->run, side, candidate->node)) {
            CAIRN_TRY(list(pair, &pair->lists[side], candidate));
        }
    }
    return CAIRN_OK;
}

/* It goes by the sketches that pair_renamed made. */
static cairn_status pair_slight_moves(pairer *pair) {
    if (!both_sides_have(pair, may_be_renamed)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(list_slight(pair, CAIRN_DIFF_BEFORE));
    CAIRN_TRY(list_slight(pair, CAIRN_DIFF_AFTER));
    CAIRN_TRY(cairn_diff_propose_equal(pair->run, pair->lists, hash_content_and_name,
                                       CAIRN_DIFF_LEAVE_TIES));
    CAIRN_TRY(accept_proposals(pair));
    return pair_downwards(pair, false);
}

static cairn_status list_strays(pairer *pair, cairn_diff_side side, cairn_diff_candidates *into) {
    const pool *from = &pair->pools[side];
    into->count = 0;
    for (size_t i = 0; i < from->count; i++) {
        cairn_diff_candidate *candidate = &from->candidates[i];
        if (may_be_renamed(candidate) && candidate->feature_count >= FEWEST_RENAMED_FEATURES) {
            CAIRN_TRY(list(pair, into, candidate));
        }
    }
    return CAIRN_OK;
}

static cairn_status pair_renamed(pairer *pair, cairn_diff_strangers strangers) {
    static cairn_diff_hash_fn *const hashes[] = {hash_content_and_name, hash_content_and_parent,
                                                 hash_content};
    if (!both_sides_have(pair, may_be_renamed)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(sketch_all(pair, strangers));
    CAIRN_TRY(list_strays(pair, CAIRN_DIFF_BEFORE, &pair->strays));
    CAIRN_TRY(list_strays(pair, CAIRN_DIFF_AFTER, &pair->lists[CAIRN_DIFF_AFTER]));
    cairn_diff_candidates lists[CAIRN_DIFF_SIDES] = {pair->strays, pair->lists[CAIRN_DIFF_AFTER]};
    for (size_t i = 0; i < CAIRN_COUNT(hashes); i++) {
        CAIRN_TRY(cairn_diff_propose_equal(pair->run, lists, hashes[i], CAIRN_DIFF_LEAVE_TIES));
    }
    CAIRN_TRY(cairn_diff_propose_alike(pair->run, lists, RENAMED_PERCENT));
    /* Parents come first, so a child's name under a paired parent overrules its own proposal. */
    for (size_t i = 0; i < pair->strays.count; i++) {
        CAIRN_TRY(accept_proposal(pair, pair->strays.items[i]));
        CAIRN_TRY(pair_downwards(pair, false));
    }
    return CAIRN_OK;
}

static bool is_moved_namesake(const pairer *pair, const cairn_diff_candidate *earlier) {
    const cairn_diff_candidate *later = earlier->proposal;
    size_t shared = cairn_count_shared(earlier->features, earlier->feature_count, later->features,
                                       later->feature_count);
    bool is_alike =
        earlier->shape == later->shape ||
        2 * shared * 100 >= NAMESAKE_PERCENT * (earlier->feature_count + later->feature_count);
    return is_alike && (has_lasting_parent(pair->run, CAIRN_DIFF_BEFORE, earlier->node) ||
                        has_lasting_parent(pair->run, CAIRN_DIFF_AFTER, later->node));
}

/* What is moved is often edited too, if only in its position. A name that only one entity lost and
 * only one gained makes up for that. It goes by the sketches that pair_renamed made. */
static cairn_status pair_edited_moves(pairer *pair) {
    if (!both_sides_have(pair, may_be_renamed)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(list_strays(pair, CAIRN_DIFF_BEFORE, &pair->strays));
    CAIRN_TRY(list_strays(pair, CAIRN_DIFF_AFTER, &pair->lists[CAIRN_DIFF_AFTER]));
    cairn_diff_candidates lists[CAIRN_DIFF_SIDES] = {pair->strays, pair->lists[CAIRN_DIFF_AFTER]};
    CAIRN_TRY(cairn_diff_propose_equal(pair->run, lists, hash_name, CAIRN_DIFF_LEAVE_TIES));
    for (size_t i = 0; i < pair->strays.count; i++) {
        const cairn_diff_candidate *earlier = pair->strays.items[i];
        if (earlier->proposal && is_moved_namesake(pair, earlier)) {
            CAIRN_TRY(accept_proposal(pair, earlier));
            CAIRN_TRY(pair_downwards(pair, false));
        }
    }
    return CAIRN_OK;
}

static cairn_status pair_all(pairer *pair) {
    CAIRN_TRY(fill_pool(pair, CAIRN_DIFF_BEFORE));
    CAIRN_TRY(fill_pool(pair, CAIRN_DIFF_AFTER));
    CAIRN_TRY(pair_siblings(pair, false));
    CAIRN_TRY(pair_unnamed(pair));
    CAIRN_TRY(pair_renamed(pair, CAIRN_DIFF_STRANGERS_BY_NAME));
    CAIRN_TRY(pair_renamed(pair, CAIRN_DIFF_STRANGERS_ALIKE));
    CAIRN_TRY(pair_edited_moves(pair));
    CAIRN_TRY(pair_slight_moves(pair));
    /* Some may lie below a renamed entity, or use one. */
    return pair->run->ids_changed ? pair_unnamed(pair) : CAIRN_OK;
}

cairn_status cairn_diff_pair(cairn_diff_run *run) {
    pairer pair = {.run = run,
                   .follows_script = follows_script(run),
                   .sketcher = {.parts = {.run = run}, .arena = {.allocator = run->allocator}}};
    if (!any_has_replaceable_id(&pair, CAIRN_DIFF_AFTER) ||
        !any_has_replaceable_id(&pair, CAIRN_DIFF_BEFORE)) {
        return CAIRN_OK;
    }
    cairn_status status = pair_all(&pair);
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        cairn_deallocate(&run->allocator, pair.pools[side].candidates);
        cairn_index_free(&run->allocator, &pair.pools[side].first_children);
        cairn_deallocate(&run->allocator, (void *)pair.lists[side].items);
    }
    cairn_deallocate(&run->allocator, (void *)pair.strays.items);
    cairn_deallocate(&run->allocator, (void *)pair.parents.items);
    cairn_diff_sketcher_free(&pair.sketcher);
    return status;
}
