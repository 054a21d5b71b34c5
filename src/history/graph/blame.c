/* Finds the changes that wrote a place, from their operations alone. */
#include "base/descriptor.h"
#include "history/graph/history.h"

static cairn_place find_place(cairn_space *space, const cairn_state *state,
                              const cairn_blame_desc *desc) {
    cairn_overlay overlay;
    cairn_overlay_open(&overlay, space, state);
    const cairn_overlay_entity *entity = cairn_overlay_find_path(&overlay, desc->entity);
    cairn_place place = {.entity = entity->id};
    const char *paths[] = {desc->component, desc->target};
    for (size_t i = 0; i < CAIRN_COUNT(paths) && paths[i]; i++) {
        const cairn_overlay_entity *named = cairn_overlay_find_path(&overlay, paths[i]);
        *(i ? &place.key.second : &place.key.first) = named->id;
        place.key.layout = place.key.layout ? place.key.layout : named->facts.layout;
    }
    if (desc->member && *desc->member && !place.key.layout) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_LAYOUT, "the part has no value, so no member '%s'",
                         desc->member);
    } else if (place.key.layout) {
        cairn_rule_place type = cairn_rule_of_type(place.key.layout->layout);
        (void)cairn_member_path(&overlay, desc->member, &type, &place.path);
    }
    cairn_overlay_close(&overlay);
    return place;
}

static bool base_has(cairn_history *history, const cairn_place *place) {
    cairn_state state = cairn_history_state_after(history, history->base);
    cairn_overlay overlay;
    cairn_overlay_open(&overlay, &history->space, &state);
    const cairn_facts *facts = &cairn_overlay_get(&overlay, &place->entity)->facts;
    const cairn_diff_part *part = cairn_facts_find(facts, &place->key);
    const cairn_layout *layout = part && part->layout ? part->layout->layout : NULL;
    bool has = cairn_id_is_none(&place->key.first)
                   ? facts->standing != CAIRN_STANDING_ABSENT
                   : part && (!layout || cairn_encoded_get(&layout, part->value, place->path).size);
    cairn_overlay_close(&overlay);
    return has && cairn_space_ok(&history->space);
}

static void blame(cairn_history *history, const cairn_blame_desc *desc, const cairn_place *place,
                  cairn_change_visit_fn *visit, void *context) {
    cairn_space *space = &history->space;
    cairn_vertices list =
        cairn_graph_since(history, desc->version ? *desc->version : cairn_history_heads(history),
                          (cairn_heads){&history->base->id, 1});
    size_t *voided_by = cairn_guard_find_void(history, &list);
    bool goes_on = true;
    for (size_t i = list.count; i-- && goes_on && cairn_space_ok(space);) {
        if (!(voided_by && voided_by[i]) &&
            cairn_operations_touch(space, list.items[i]->change.operations, place)) {
            cairn_change entry = cairn_vertex_entry(list.items[i]);
            goes_on = visit(context, &entry);
        }
    }
    if (goes_on && base_has(history, place)) {
        cairn_change entry = cairn_vertex_entry(history->base);
        (void)visit(context, &entry);
    }
    cairn_deallocate(&space->run.allocator, voided_by);
    CAIRN_HISTORY_FREE(history, &list);
}

cairn_status cairn_history_blame(cairn_history *history, const cairn_blame_desc *desc,
                                 cairn_change_visit_fn *visit, void *context, cairn_error *error) {
    cairn_blame_desc options;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &options, error));
    if (!visit || !options.entity || (options.target && !options.component)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "blame needs a visitor, an entity, and for a target its relationship");
    }
    cairn_space *space = cairn_history_begin(history, error);
    cairn_state state = cairn_history_state(history, options.version);
    cairn_place place = find_place(space, &state, &options);
    if (cairn_space_ok(space)) {
        blame(history, &options, &place, visit, context);
    }
    return cairn_history_end(history);
}
