/* Entities that are types. */
#include "ecs/type.h"

#include "ecs/dependent.h"
#include "ecs/entity.h"
#include "ecs/failure.h"
#include "ecs/ids.h"
#include "ecs/journal.h"
#include "ecs/rules.h"
#include "ecs/store.h"
#include "ecs/table.h"
#include "schema/layout.h"
#include "schema/lifetime.h"

static cairn_status count_one(void *context, const cairn_layout *nested) {
    ((cairn_type *)nested)->nested_in += *(const int *)context;
    return CAIRN_OK;
}

void cairn_type_count_nested(const cairn_type *type, int change) {
    (void)cairn_layout_visit_types(&type->layout, count_one, &change);
}

void cairn_type_free(cairn_world *world, cairn_type *type) {
    if (type) {
        cairn_dependents_end_type(world, type);
        cairn_arena_free(&type->memory);
        cairn_deallocate(&world->allocator, type);
    }
}

const cairn_layout *cairn_type_layout(const cairn_world *world, cairn_entity type) {
    const cairn_type *found =
        cairn_is_alive(world, type) ? cairn_type_of(world, cairn_index_of(type)) : NULL;
    return found ? &found->layout : NULL;
}

static void set_shape(cairn_world *world, cairn_type *type, uint32_t entity,
                      const cairn_layout *layout) {
    *type = (cairn_type){
        .layout = *layout, .entity = entity, .owns_memory = !cairn_layout_is_plain(layout)};
    type->layout.path = NULL;
    type->layout.id = world->entities.ids[entity];
    cairn_detail_of(world, entity)->type = type;
    cairn_type_count_nested(type, 1);
}

cairn_status cairn_type_adopt(cairn_world *world, uint32_t entity, const cairn_layout *layout) {
    cairn_type *type = cairn_allocate(&world->allocator, 1, sizeof *type);
    if (!type) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    set_shape(world, type, entity, layout);
    return CAIRN_OK;
}

/* ---- Declaring ---- */

typedef struct declaration {
    cairn_world *world;
    uint32_t entity;
    bool registers; /* Nested types are made from their paths, and no type changes shape. */
    int depth;      /* How many declarations wait for this one. */
} declaration;

static cairn_status register_type(cairn_world *world, const cairn_layout *layout, int depth,
                                  uint32_t *entity);

static cairn_status resolve_nested(void *context, const cairn_layout *nested,
                                   const cairn_layout **normal, cairn_error *error) {
    const declaration *outer = context;
    cairn_world *world = outer->world;
    uint32_t entity = 0;
    if (nested->path && (outer->registers || cairn_id_is_none(&nested->id))) {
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

static bool has_values(const cairn_world *world, const cairn_type *type) {
    for (int side = 0; side < 2; side++) {
        const cairn_part_use *use = cairn_detail_of(world, type->entity)->uses[side];
        for (; use; use = use->next[side]) {
            if (use->type == type) {
                return true;
            }
        }
    }
    return false;
}

static cairn_status require_reshapable(const declaration *job) {
    cairn_world *world = job->world;
    uint32_t entity = job->entity;
    const cairn_type *type = cairn_type_of(world, entity);
    if (type && job->registers) {
        return CAIRN_WORLD_FAIL(world, entity, 0, CAIRN_ERROR_LAYOUT,
                                "the type exists already, with a different layout");
    }
    CAIRN_TRY(cairn_require_changeable(world, entity, "given a layout"));
    cairn_tables_drop_unused(world, entity);
    if (!type && cairn_part_map_get(&world->tables.uses, cairn_key_of(entity, 0))) {
        return CAIRN_WORLD_FAIL(world, entity, 0, CAIRN_ERROR_STATE,
                                "it is in use as a tag, so it cannot become a type");
    }
    if (type && (type->nested_in || has_values(world, type))) {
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
    CAIRN_TRY(require_reshapable(job));
    CAIRN_TRY(cairn_detail_ensure(world, job->entity));
    cairn_type *old = cairn_type_of(world, job->entity);
    cairn_type *type = old ? old : cairn_allocate(&world->allocator, 1, sizeof *type);
    if (!type || cairn_journal_touch_type(world, job->entity) != CAIRN_OK) {
        cairn_deallocate(&world->allocator, old ? NULL : type);
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    if (old) {
        cairn_dependents_end_type(world, old);
        cairn_type_count_nested(old, -1);
    }
    set_shape(world, type, job->entity, layout);
    type->memory = *memory;
    *memory = (cairn_arena){0};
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
    const cairn_type *type = cairn_type_of(world, job->entity);
    bool is_new_shape = !type || !cairn_layout_same_shape(&type->layout, &layout);
    if (is_new_shape) {
        CAIRN_TRY(install(job, &layout, memory));
    }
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
    return declare((declaration){world, *entity, true, depth}, layout);
}

cairn_status cairn_type_declare(cairn_world *world, cairn_entity type, const cairn_layout *layout) {
    CAIRN_TRY(cairn_require_alive(world, type, "type"));
    if (!layout) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "the layout is NULL");
    }
    declaration job = {.world = world, .entity = cairn_index_of(type)};
    bool outermost = cairn_journal_enter(world);
    return cairn_journal_leave(world, outermost, declare(job, layout));
}

cairn_status cairn_type_register(cairn_world *world, const cairn_layout *layout,
                                 cairn_entity *type) {
    if (!layout || !layout->path) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT,
                          "a layout needs a path to be registered");
    }
    uint32_t entity = 0;
    bool outermost = cairn_journal_enter(world);
    CAIRN_TRY(cairn_journal_leave(world, outermost, register_type(world, layout, 0, &entity)));
    if (type) {
        *type = cairn_handle_of(world, entity);
    }
    return CAIRN_OK;
}
