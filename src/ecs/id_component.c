/* The component whose values are their entities' stable ids. */
#include "ecs/id_component.h"

#include "ecs/call.h"
#include "ecs/cell.h"
#include "ecs/journal.h"
#include "ecs/row.h"
#include "ecs/rules.h"
#include "ecs/traits.h"
#include "schema/kind.h"

/* The integer kind that a layout is or wraps, or none. */
static cairn_kind integer_kind(const cairn_layout *layout) {
    const cairn_layout *inner = layout;
    while (inner->kind == CAIRN_KIND_STRUCT && inner->member_count == 1) {
        inner = inner->members->layout;
    }
    return cairn_kind_is_integer(inner->kind) && inner->size == layout->size ? inner->kind
                                                                             : CAIRN_KIND_NONE;
}

/* How many of a layout's bytes are integers. */
static size_t count_integer_bytes(const cairn_layout *layout) {
    if (layout->kind == CAIRN_KIND_ARRAY) {
        return layout->count * count_integer_bytes(layout->element);
    }
    size_t count = cairn_kind_is_integer(layout->kind) ? layout->size : 0;
    for (size_t i = 0; layout->kind == CAIRN_KIND_STRUCT && i < layout->member_count; i++) {
        count += count_integer_bytes(layout->members[i].layout);
    }
    return count;
}

static bool can_be_id(const cairn_layout *layout) {
    return layout && (integer_kind(layout) || (layout->size == sizeof(cairn_id) &&
                                               count_integer_bytes(layout) == sizeof(cairn_id)));
}

/* NULL if there is no such component, or no longer one. */
static const cairn_layout *id_layout(const cairn_world *world) {
    const cairn_layout *layout = cairn_type_layout(world, world->ids.component);
    return can_be_id(layout) ? layout : NULL;
}

static cairn_id id_of_value(const cairn_layout *layout, const void *value) {
    cairn_id id = {{0}};
    if (integer_kind(layout)) {
        cairn_store_big_endian(id.bytes + 8, cairn_integer_load(integer_kind(layout), value));
    } else {
        memcpy(&id, value, sizeof id);
    }
    return id;
}

/* Writes the value that stands for the id, or else zero and returns false. */
static bool value_of_id(const cairn_layout *layout, const cairn_id *id, void *value) {
    cairn_kind kind = integer_kind(layout);
    if (!kind) {
        memcpy(value, id, sizeof *id);
        return true;
    }
    uint64_t bits = cairn_load_big_endian(id->bytes + 8);
    bool fits = !cairn_load_big_endian(id->bytes) && cairn_integer_fits(kind, bits);
    cairn_integer_store(kind, value, fits ? bits : 0);
    return fits;
}

static cairn_part_key id_key(const cairn_world *world) {
    return cairn_key_of(cairn_index_of(world->ids.component), 0);
}

cairn_status cairn_id_component_apply(cairn_world *world, uint32_t entity) {
    const cairn_layout *layout = id_layout(world);
    void *value = layout ? cairn_row_find_value(world, entity, id_key(world)) : NULL;
    cairn_id id = value ? id_of_value(layout, value) : (cairn_id){{0}};
    if (!value || cairn_id_is_none(&id)) {
        return CAIRN_OK;
    }
    cairn_status status = cairn_entity_set_id(world, cairn_handle_of(world, entity), &id);
    if (status != CAIRN_OK) {
        (void)value_of_id(layout, &world->entities.ids[entity], value);
    }
    return status;
}

cairn_status cairn_id_component_fill(cairn_world *world, uint32_t entity) {
    const cairn_layout *layout = id_layout(world);
    if (!layout || cairn_origin_of(world, entity) != CAIRN_ORIGIN_CONTENT) {
        return CAIRN_OK;
    }
    cairn_id wanted;
    bool fits = value_of_id(layout, &world->entities.ids[entity], &wanted);
    const void *held = cairn_row_find_value(world, entity, id_key(world));
    if (held ? memcmp(held, &wanted, layout->size) == 0 : !fits) {
        return CAIRN_OK;
    }
    CAIRN_TRY(held ? cairn_journal_touch_row(world, entity)
                   : cairn_row_toggle(world, entity, id_key(world)));
    cairn_cell cell = cairn_cell_find(world, entity, id_key(world));
    CAIRN_TRY(cairn_events_queue(world, CAIRN_EVENT_SET, entity, cell.column));
    CAIRN_TRY(cairn_cell_save(world, entity, cell));
    cairn_track_entity(world, entity);
    memcpy(cairn_row_value(cell.column, cell.row), &wanted, layout->size);
    return CAIRN_OK;
}

static cairn_status give_traits(cairn_world *world, uint32_t type) {
    CAIRN_TRY(cairn_rules_state(world, type, CAIRN_MERGE_UNSTATED, CAIRN_SYNC_EPHEMERAL));
    return cairn_traits_add(world, type, cairn_key_of(CAIRN_ON_INSTANTIATE, CAIRN_DONT_INHERIT));
}

cairn_status cairn_world_use_id_component(cairn_world *world, cairn_entity type) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    CAIRN_TRY(cairn_require_alive(world, type, "type"));
    uint32_t index = cairn_index_of(type);
    CAIRN_TRY(cairn_require_changeable(world, index, "the id component"));
    if (!can_be_id(cairn_type_layout(world, type))) {
        return CAIRN_WORLD_FAIL(world, index, 0, CAIRN_ERROR_LAYOUT,
                                "an id component is one integer, or 16 bytes of integers");
    }
    if (id_layout(world) || cairn_type_is_in_use(world, cairn_type_of(world, index))) {
        return CAIRN_WORLD_FAIL(world, index, 0, CAIRN_ERROR_STATE,
                                "a world's id component is chosen once, before any entity has it");
    }
    bool outermost = cairn_journal_enter(world);
    cairn_status status = cairn_journal_leave(world, outermost, give_traits(world, index));
    if (status == CAIRN_OK) {
        world->ids.component = type;
        cairn_type_of(world, index)->is_registered = true;
    }
    return cairn_call_end(world, status);
}
