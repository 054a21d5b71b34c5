/* Entities that are types. */
#include "ecs/type.h"

#include "ecs/call.h"
#include "ecs/callbacks.h"
#include "ecs/column.h"
#include "ecs/dependent.h"
#include "ecs/entity.h"
#include "ecs/events.h"
#include "ecs/failure.h"
#include "ecs/ids.h"
#include "ecs/journal.h"
#include "ecs/rules.h"
#include "ecs/store.h"
#include "ecs/table.h"
#include "schema/layout.h"

static cairn_status count_one(void *context, const cairn_layout *nested) {
    ((cairn_type *)nested)->nested_in += *(const int *)context;
    return CAIRN_OK;
}

cairn_status cairn_type_follow_singleton(cairn_world *world, uint32_t entity) {
    cairn_type *type = cairn_type_of(world, entity);
    if (!type || type->layout.sync == CAIRN_SYNC_EPHEMERAL) {
        return CAIRN_OK;
    }
    if (!cairn_owns(world, entity, cairn_key_of(entity, 0))) {
        return type->was_outside ? cairn_set_origin(world, entity, CAIRN_ORIGIN_OUTSIDE) : CAIRN_OK;
    }
    type->was_outside |= cairn_origin_of(world, entity) == CAIRN_ORIGIN_OUTSIDE;
    return cairn_set_origin(world, entity, CAIRN_ORIGIN_CONTENT);
}

void cairn_type_count_nested(const cairn_type *type, int change) {
    (void)cairn_layout_visit_types(&type->layout, count_one, &change);
}

/* Comes before a type is freed, or changes in a way that its values would not survive. */
static void end_shape(cairn_world *world, cairn_type *type) {
    cairn_dependents_end_type(world, type);
    cairn_type_forget(world, type);
}

void cairn_type_free(cairn_world *world, cairn_type *type) {
    if (!type) {
        return;
    }
    end_shape(world, type);
    if (world->queue.is_pending) {
        type->next_dead = world->queue.dead_types;
        world->queue.dead_types = type;
        return;
    }
    cairn_arena_free(&type->memory);
    cairn_deallocate(&world->allocator, type);
}

/* Returns whether a table has a column of the type, and brings each that has up to date. */
static bool refresh_tables(const cairn_world *world, const cairn_type *type) {
    bool is_used = false;
    for (int side = 0; side < 2; side++) {
        const cairn_part_use *use = cairn_detail_of(world, type->entity)->uses[side];
        for (; use; use = use->next[side]) {
            for (cairn_table_column *at = use->columns; use->type == type && at; at = at->next) {
                cairn_column_set_shape(at, at->is_indirect);
                cairn_table_summarize(at->table);
                is_used = true;
            }
        }
    }
    return is_used;
}

void cairn_type_restore(cairn_world *world, cairn_type *type, const cairn_type *before,
                        bool kept_values) {
    if (!kept_values) {
        end_shape(world, type);
    }
    bool is_known = type->is_known;
    cairn_arena_free(&type->memory);
    *type = *before;
    type->is_known = is_known;
    (void)refresh_tables(world, type);
}

const cairn_layout *cairn_type_layout(const cairn_world *world, cairn_entity type) {
    const cairn_type *found =
        cairn_is_alive(world, type) ? cairn_type_of(world, cairn_index_of(type)) : NULL;
    return found ? &found->layout : NULL;
}

static bool needs_more_than_bytes(const cairn_layout *layout) {
    return !cairn_layout_is_plain(layout) ||
           (cairn_layout_lifetime(layout) & (CAIRN_LIFETIME_MOVES | CAIRN_LIFETIME_UNCOPYABLE));
}

bool cairn_type_is_in_use(cairn_world *world, const cairn_type *type) {
    cairn_tables_drop_unused(world, type->entity);
    return refresh_tables(world, type);
}

void cairn_type_note_hooks(cairn_world *world, cairn_type *type) {
    cairn_dependents_end_type(world, type);
    type->lifetime = cairn_layout_lifetime(&type->layout);
    type->owns_memory = needs_more_than_bytes(&type->layout);
    (void)refresh_tables(world, type);
}

static void set_shape(cairn_world *world, cairn_type *type, uint32_t entity,
                      const cairn_layout *layout) {
    type->layout = *layout;
    type->entity = entity;
    type->lifetime = cairn_layout_lifetime(layout);
    type->owns_memory = needs_more_than_bytes(layout);
    type->layout.path = NULL;
    type->layout.id = world->entities.ids[entity];
    cairn_detail_of(world, entity)->type = type;
    cairn_type_count_nested(type, 1);
}

cairn_status cairn_type_adopt(cairn_world *world, uint32_t entity, const cairn_layout *layout) {
    cairn_type *type = cairn_allocate_zeroed(&world->allocator, 1, sizeof *type);
    if (!type) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    set_shape(world, type, entity, layout);
    return CAIRN_OK;
}

/* ---- Declaring ---- */

typedef enum purpose {
    DECLARE,
    REGISTER, /* Nested types are made from their paths, and no type changes shape. */
    REDESCRIBE
} purpose;

typedef struct declaration {
    cairn_world *world;
    uint32_t entity;
    purpose purpose;
    int depth; /* How many declarations wait for this one. */
} declaration;

static cairn_status register_type(cairn_world *world, const cairn_layout *layout, int depth,
                                  uint32_t *entity);

static cairn_status resolve_nested(void *context, const cairn_layout *nested,
                                   const cairn_layout **normal, cairn_error *error) {
    const declaration *outer = context;
    cairn_world *world = outer->world;
    uint32_t entity = 0;
    if (nested->path && (outer->purpose == REGISTER || cairn_id_is_none(&nested->id))) {
        CAIRN_TRY(register_type(world, nested, outer->depth + 1, &entity));
    } else {
        CAIRN_TRY(cairn_ids_find(world, &nested->id, &entity));
    }
    if (entity == outer->entity) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "a type cannot contain itself");
    }
    const cairn_type *type = cairn_type_of(world, entity);
    if (!type) {
        char text[CAIRN_ID_TEXT_SIZE];
        return CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND, "no type has the id %s",
                          cairn_id_format(&nested->id, text));
    }
    bool is_primitive = cairn_is_built_in(world, entity) && type->layout.kind <= CAIRN_KIND_ANY;
    *normal = is_primitive ? cairn_layout_of_kind(type->layout.kind) : &type->layout;
    return CAIRN_OK;
}

/* Whether the type's values, if it has any, would be valid under the layout and managed alike. */
static bool keeps_values(const declaration *job, const cairn_type *type,
                         const cairn_layout *layout) {
    unsigned changed = type->lifetime ^ cairn_layout_lifetime(layout);
    return job->purpose == REDESCRIBE && type->owns_memory == needs_more_than_bytes(layout) &&
           !(changed & CAIRN_LIFETIME_MOVES);
}

static cairn_status require_reshapable(const declaration *job, const cairn_layout *layout) {
    cairn_world *world = job->world;
    uint32_t entity = job->entity;
    const cairn_type *type = cairn_type_of(world, entity);
    if (type && job->purpose == REGISTER && !cairn_layout_same_shape(&type->layout, layout)) {
        return CAIRN_WORLD_FAIL(world, entity, 0, CAIRN_ERROR_LAYOUT,
                                "the type exists already, with a different layout");
    }
    if (type && job->purpose == REDESCRIBE &&
        (type->layout.size != layout->size || type->layout.alignment != layout->alignment)) {
        return CAIRN_WORLD_FAIL(world, entity, 0, CAIRN_ERROR_LAYOUT,
                                "the new layout must have the type's size and alignment");
    }
    CAIRN_TRY(cairn_require_changeable(world, entity, "given a layout"));
    cairn_tables_drop_unused(world, entity);
    if (!type && cairn_part_map_get(&world->tables.uses, cairn_key_of(entity, 0))) {
        return CAIRN_WORLD_FAIL(world, entity, 0, CAIRN_ERROR_STATE,
                                "it is in use as a tag, so it cannot become a type");
    }
    bool is_in_use = type && !keeps_values(job, type, layout) &&
                     (refresh_tables(world, type) || cairn_events_need_type(world, type));
    if (is_in_use || (type && type->nested_in)) {
        return CAIRN_WORLD_FAIL(world, entity, 0, CAIRN_ERROR_STATE,
                                "the layout cannot change while %s uses it",
                                type->nested_in ? "another type" : "a value");
    }
    return CAIRN_OK;
}

/* On success the type has taken over `memory`, which is left empty. */
static cairn_status install(const declaration *job, const cairn_layout *layout,
                            cairn_arena *memory) {
    cairn_world *world = job->world;
    CAIRN_TRY(require_reshapable(job, layout));
    CAIRN_TRY(cairn_detail_ensure(world, job->entity));
    cairn_type *old = cairn_type_of(world, job->entity);
    bool keeps = old && keeps_values(job, old, layout);
    cairn_type *type = old ? old : cairn_allocate_zeroed(&world->allocator, 1, sizeof *type);
    if (!type || cairn_journal_touch_type(world, job->entity, keeps) != CAIRN_OK) {
        cairn_deallocate(&world->allocator, old ? NULL : type);
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    if (old && !keeps) {
        end_shape(world, old);
    }
    if (old) {
        cairn_type_count_nested(old, -1);
    }
    set_shape(world, type, job->entity, layout);
    type->memory = *memory;
    *memory = (cairn_arena){0};
    (void)refresh_tables(world, type);
    return CAIRN_OK;
}

static cairn_status add_children(cairn_world *world, uint32_t type, const cairn_layout *layout,
                                 bool is_new_shape) {
    cairn_origin origin = cairn_origin_of(world, type);
    uint32_t child = 0;
    for (size_t i = 0; i < layout->member_count; i++) {
        cairn_member member = layout->members[i];
        if (is_new_shape || member.merge || member.sync) {
            CAIRN_TRY(cairn_spawn_named(world, type, cairn_text(member.name), origin, &child));
            CAIRN_TRY(cairn_rules_state(world, child, member.merge, member.sync));
        }
    }
    for (size_t i = 0; is_new_shape && i < layout->constant_count; i++) {
        cairn_bytes name = cairn_text(layout->constants[i].name);
        CAIRN_TRY(cairn_spawn_named(world, type, name, origin, &child));
    }
    return CAIRN_OK;
}

static cairn_status declare_in(declaration *job, const cairn_layout *given, cairn_arena *memory) {
    cairn_world *world = job->world;
    cairn_layout layout;
    cairn_status status =
        cairn_layout_normalize(memory, given, resolve_nested, job, &layout, &world->error);
    if (status != CAIRN_OK) {
        cairn_failure_locate(world, job->entity, 0);
        return status;
    }
    cairn_type *type = cairn_type_of(world, job->entity);
    bool is_new_shape =
        !type || job->purpose == REDESCRIBE || !cairn_layout_same_shape(&type->layout, &layout);
    CAIRN_TRY(is_new_shape ? install(job, &layout, memory)
                           : cairn_type_adopt_callbacks(world, type, &layout));
    cairn_type_of(world, job->entity)->is_registered |= job->purpose == REGISTER;
    CAIRN_TRY(add_children(world, job->entity, &layout, is_new_shape));
    CAIRN_TRY(cairn_rules_state(world, job->entity, layout.merge, layout.sync));
    if (is_new_shape) {
        cairn_rules_refresh(world, job->entity);
    }
    return CAIRN_OK;
}

static cairn_status declare(declaration job, const cairn_layout *given) {
    cairn_arena memory = {.allocator = job.world->allocator};
    cairn_status status = declare_in(&job, given, &memory);
    cairn_arena_free(&memory);
    return status;
}

static cairn_status register_type(cairn_world *world, const cairn_layout *layout, int depth,
                                  uint32_t *entity) {
    if (depth >= CAIRN_MAX_LAYOUT_DEPTH) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_LIMIT, "types are nested more than %d deep",
                          CAIRN_MAX_LAYOUT_DEPTH);
    }
    CAIRN_TRY(cairn_spawn_path(world, layout->path, CAIRN_ORIGIN_OUTSIDE, entity));
    return declare((declaration){world, *entity, REGISTER, depth}, layout);
}

static cairn_status declare_for(cairn_world *world, cairn_entity type, const cairn_layout *layout,
                                purpose why) {
    CAIRN_TRY(cairn_require_alive(world, type, "type"));
    if (!layout) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "the layout is NULL");
    }
    if (why == REDESCRIBE && !cairn_type_layout(world, type)) {
        return CAIRN_WORLD_FAIL(world, cairn_index_of(type), 0, CAIRN_ERROR_ARGUMENT,
                                "it is not a type");
    }
    declaration job = {.world = world, .entity = cairn_index_of(type), .purpose = why};
    bool outermost = cairn_journal_enter(world);
    return cairn_journal_leave(world, outermost, declare(job, layout));
}

cairn_status cairn_type_declare(cairn_world *world, cairn_entity type, const cairn_layout *layout) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    return cairn_call_end(world, declare_for(world, type, layout, DECLARE));
}

cairn_status cairn_type_redescribe(cairn_world *world, cairn_entity type,
                                   const cairn_layout *layout) {
    return declare_for(world, type, layout, REDESCRIBE);
}

cairn_status cairn_type_register(cairn_world *world, const cairn_layout *layout,
                                 cairn_entity *type) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    if (!layout || !layout->path) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT,
                          "a layout needs a path to be registered");
    }
    uint32_t entity = 0;
    bool outermost = cairn_journal_enter(world);
    cairn_status status =
        cairn_journal_leave(world, outermost, register_type(world, layout, 0, &entity));
    if (type && status == CAIRN_OK) {
        *type = cairn_handle_of(world, entity);
    }
    return cairn_call_end(world, status);
}
