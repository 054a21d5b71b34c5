/* Gives entities other ids throughout a state, so that those which a script's edit renumbered meet
 * again. */
#include "history/merge/three_way.h"
#include "history/state/revision.h"
#include "snapshot/diff/pairing.h"

/* ---- Mapping an overlay ---- */

static cairn_id map_layout_id(void *context, const cairn_layout *layout) {
    const cairn_id_mapping *mapping = context;
    return mapping->map(mapping->context, &layout->id);
}

static cairn_bytes map_order(cairn_overlay *overlay, cairn_bytes order, cairn_id_mapping mapping) {
    cairn_buffer ids = cairn_space_buffer(overlay->space);
    for (size_t at = 0; at < order.size; at += sizeof(cairn_id)) {
        cairn_id id = mapping.map(mapping.context, (const cairn_id *)(order.data + at));
        cairn_buffer_append(&ids, &id, cairn_id_is_none(&id) ? 0 : sizeof id);
    }
    order = cairn_space_keep(overlay->space, &overlay->arena, &ids);
    cairn_buffer_free(&ids);
    return order;
}

/* `layouts` has the new layout of each type, by the number of its entity. */
static void map_entity(cairn_overlay *overlay, cairn_overlay_entity *entity,
                       cairn_id_mapping mapping, const cairn_stored_layout *const *layouts,
                       size_t count) {
    cairn_space *space = overlay->space;
    cairn_id id = mapping.map(mapping.context, &entity->id);
    const cairn_facts *old = &entity->facts;
    cairn_facts facts = cairn_facts_copy(space, &overlay->arena, old);
    facts.layout = layouts[entity->number];
    facts.parts.count = 0;
    facts.parent =
        cairn_id_is_none(&old->parent) ? old->parent : mapping.map(mapping.context, &old->parent);
    for (size_t i = 0; i < old->parts.count; i++) {
        cairn_diff_part part = old->parts.items[i];
        size_t type =
            part.layout ? cairn_overlay_get(overlay, cairn_part_type_id(&part))->number : count;
        cairn_diff_part *slot = cairn_part_map_ids(space, &overlay->arena, mapping, &part)
                                    ? CAIRN_ARENA_INSERT(space, &overlay->arena, &facts.parts,
                                                         cairn_facts_seek(&facts, &part))
                                    : NULL;
        if (slot) {
            *slot = part;
            slot->layout = type < count && layouts[type] ? layouts[type] : part.layout;
        }
    }
    if (!cairn_id_equal(&id, &entity->id)) {
        cairn_overlay_set_standing(overlay, entity, CAIRN_STANDING_ABSENT);
    }
    cairn_overlay_entity *heir = cairn_overlay_get(overlay, &id);
    cairn_overlay_assign(overlay, heir, &facts);
    if (old->order.size || entity->order.size) {
        cairn_overlay_set_order(overlay, heir,
                                map_order(overlay, cairn_overlay_order(overlay, entity), mapping));
    }
}

void cairn_overlay_map_ids(cairn_overlay *overlay, cairn_id_mapping mapping) {
    size_t count = overlay->all.count;
    const cairn_stored_layout **layouts =
        cairn_space_allocate(overlay->space, &overlay->arena, count, sizeof *layouts);
    for (size_t i = 0; layouts && i < count; i++) {
        const cairn_overlay_entity *type = overlay->all.items[i];
        cairn_id id = mapping.map(mapping.context, &type->id);
        if (type->facts.layout && !cairn_id_is_none(&id)) {
            layouts[i] =
                cairn_overlay_relabel(overlay, type->facts.layout, map_layout_id, &mapping);
        }
    }
    for (size_t i = 0; layouts && i < count && cairn_space_ok(overlay->space); i++) {
        if (overlay->all.items[i]->facts.standing) {
            map_entity(overlay, overlay->all.items[i], mapping, layouts, count);
        }
    }
}

cairn_state cairn_state_map_ids(cairn_space *space, const cairn_state *state,
                                cairn_id_mapping mapping) {
    cairn_overlay overlay;
    cairn_overlay_open(&overlay, space, state);
    cairn_overlay_load_all(&overlay);
    cairn_overlay_map_ids(&overlay, mapping);
    cairn_state mapped = cairn_overlay_write(&overlay);
    cairn_overlay_close(&overlay);
    return mapped;
}

/* ---- Pairing ---- */

typedef struct renumbering {
    cairn_id_set from;
    CAIRN_ARRAY(cairn_id) to;
} renumbering;

static void renumber_as(cairn_space *space, renumbering *ids, const cairn_id *from,
                        const cairn_id *to) {
    if (!cairn_id_equal(from, to) && cairn_id_set_add(space, &ids->from, from) == ids->to.count) {
        CAIRN_SPACE_PUSH(space, &ids->to, *to);
    }
}

static cairn_id new_id(void *context, const cairn_id *id) {
    const renumbering *ids = context;
    size_t number = cairn_id_set_find(&ids->from, id);
    return number < ids->to.count ? ids->to.items[number] : *id;
}

/* It frees `ids`. */
static cairn_state renumber(cairn_space *space, cairn_state state, renumbering *ids) {
    if (ids->to.count && cairn_space_ok(space)) {
        state = cairn_state_map_ids(space, &state, (cairn_id_mapping){new_id, ids});
    }
    cairn_id_set_free(space, &ids->from);
    cairn_deallocate(&space->run.allocator, ids->to.items);
    return state;
}

static cairn_digest renumber_root(cairn_space *space, const cairn_digest *root, renumbering *ids) {
    return renumber(space,
                    ids->to.count ? cairn_state_survey(space, root) : (cairn_state){.root = *root},
                    ids)
        .root;
}

static void open_pairing(cairn_space *space, const cairn_digest *before, const cairn_digest *after,
                         cairn_diff_run *run) {
    cairn_comparison_open(space, before, after, run);
    if (cairn_space_ok(space)) {
        (void)cairn_space_check(space, cairn_diff_pair(run));
    }
}

cairn_digest cairn_keep_paired_ids(cairn_space *space, const cairn_digest *before,
                                   const cairn_digest *after) {
    cairn_diff_run run;
    open_pairing(space, before, after, &run);
    renumbering ids = {0};
    const cairn_diff_nodes *met = &run.met[CAIRN_DIFF_AFTER];
    for (size_t i = 0; i < met->all.count; i++) {
        const cairn_diff_node *node = met->all.items[i];
        renumber_as(space, &ids, node->id, node->partner ? node->partner->id : node->id);
    }
    cairn_diff_run_close(&run);
    return renumber_root(space, after, &ids);
}

/* A new id is of no use if the other side gave it to another entity. */
static cairn_id common_id(const cairn_diff_run *runs, const cairn_id *old) {
    const cairn_id *best = old;
    for (size_t side = 0; side < CAIRN_BOTH_SIDES; side++) {
        const cairn_id *id = cairn_diff_later_id(&runs[side], old);
        const cairn_diff_run *other = &runs[!side];
        bool is_free = !cairn_diff_nodes_find(&other->met[CAIRN_DIFF_AFTER], id) ||
                       cairn_id_equal(cairn_diff_later_id(other, old), id);
        if (is_free && !cairn_id_equal(id, old) &&
            (best == old || cairn_id_compare(id, best) > 0)) {
            best = id;
        }
    }
    return *best;
}

static bool is_unpaired(const cairn_diff_node *node) {
    return node && node->role == CAIRN_DIFF_CONTENT && !node->partner && !node->name.size &&
           !cairn_id_looks_counted(node->id);
}

/* Both sides lost an unnamed entity whose id came from its content, and each has a new one there.
 */
static void find_doubtful(cairn_space *space, const cairn_diff_run *runs, cairn_id_set *doubtful) {
    cairn_id_set parents[1 + CAIRN_BOTH_SIDES] = {0};
    const cairn_diff_nodes *lost = &runs[CAIRN_OURS].met[CAIRN_DIFF_BEFORE];
    for (size_t i = 0; i < lost->all.count; i++) {
        const cairn_diff_node *node = lost->all.items[i];
        if (is_unpaired(node) && is_unpaired(cairn_diff_nodes_find(
                                     &runs[CAIRN_THEIRS].met[CAIRN_DIFF_BEFORE], node->id))) {
            (void)cairn_id_set_add(space, &parents[0], node->parent);
        }
    }
    /* The first two turns narrow the parents down, and the last two list the children. */
    for (size_t turn = 0; turn < 2 * (size_t)CAIRN_BOTH_SIDES; turn++) {
        size_t side = turn % CAIRN_BOTH_SIDES;
        bool lists = turn >= CAIRN_BOTH_SIDES;
        const cairn_diff_nodes *made = &runs[side].met[CAIRN_DIFF_AFTER];
        for (size_t i = 0; i < made->all.count; i++) {
            const cairn_diff_node *node = made->all.items[i];
            if (is_unpaired(node) &&
                cairn_id_set_has(&parents[lists ? CAIRN_BOTH_SIDES : side], node->parent) &&
                !cairn_diff_nodes_find(&runs[!side].met[CAIRN_DIFF_AFTER], node->id)) {
                (void)cairn_id_set_add(space, lists ? &doubtful[side] : &parents[side + 1],
                                       lists ? node->id : node->parent);
            }
        }
    }
    for (size_t i = 0; i < CAIRN_COUNT(parents); i++) {
        cairn_id_set_free(space, &parents[i]);
    }
}

void cairn_three_way_pair(cairn_space *space, cairn_three_way *job) {
    cairn_diff_run runs[CAIRN_BOTH_SIDES];
    renumbering of_base = {0};
    renumbering of_side[CAIRN_BOTH_SIDES] = {0};
    for (size_t side = 0; side < CAIRN_BOTH_SIDES; side++) {
        open_pairing(space, &job->base.root, &job->sides[side], &runs[side]);
    }
    for (size_t side = 0; side < CAIRN_BOTH_SIDES; side++) {
        const cairn_diff_nodes *met = &runs[side].met[CAIRN_DIFF_BEFORE];
        for (size_t i = 0; runs[side].ids_changed && i < met->all.count; i++) {
            const cairn_id *old = met->all.items[i]->id;
            cairn_id id = common_id(runs, old);
            renumber_as(space, &of_base, old, &id);
            for (size_t each = 0; each < CAIRN_BOTH_SIDES; each++) {
                renumber_as(space, &of_side[each], cairn_diff_later_id(&runs[each], old), &id);
            }
        }
    }
    find_doubtful(space, runs, job->doubtful);
    for (size_t side = 0; of_base.to.count && side < CAIRN_BOTH_SIDES; side++) {
        cairn_derivations_note(space, &job->sides[side], (cairn_id_mapping){new_id, &of_side[side]},
                               &job->origins);
    }
    job->base = renumber(space, job->base, &of_base);
    for (size_t side = 0; side < CAIRN_BOTH_SIDES; side++) {
        cairn_diff_run_close(&runs[side]);
        job->sides[side] = renumber_root(space, &job->sides[side], &of_side[side]);
    }
}
