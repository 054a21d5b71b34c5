/* Making entities. */
#include "ecs/entity.h"

#include "base/descriptor.h"
#include "base/utf8.h"
#include "ecs/call.h"
#include "ecs/failure.h"
#include "ecs/hierarchy.h"
#include "ecs/ids.h"
#include "ecs/ranking.h"
#include "ecs/recycling.h"
#include "ecs/store.h"
#include "ecs/traits.h"
#include "host/path.h"

static cairn_status prepare_parent(cairn_world *world, uint32_t parent) {
    CAIRN_TRY(cairn_detail_ensure(world, parent));
    return cairn_hierarchy_require_depth(world, parent, 1);
}

/* Brings an index that has just been taken to life. Nothing here can fail. */
CAIRN_INLINE void start_life(cairn_world *world, uint32_t entity, const cairn_spawn_desc *desc) {
    world->entities.records[entity].table = world->tables.empty;
    world->entities.records[entity].row = 0;
    world->entities.flags[entity] = (uint8_t)(desc->origin & CAIRN_FLAG_ORIGIN);
    cairn_journal_add_created(world, entity);
    cairn_ids_assign(world, entity, desc->id);
    cairn_hierarchy_link(world, entity, desc->parent, 0);
}

static void give_name(cairn_world *world, uint32_t entity, char *name) {
    if (!world->entities.nodes[entity].detail) {
        cairn_detail_take(world, entity);
    }
    cairn_detail_of(world, entity)->name = name;
    cairn_hierarchy_list_name(world, entity);
}

/* `handle` is zero, or its index is free. */
CAIRN_INLINE cairn_status spawn_new(cairn_world *world, const cairn_spawn_desc *desc,
                                    cairn_entity handle, uint32_t *entity) {
    if (desc->parent) {
        CAIRN_TRY(prepare_parent(world, desc->parent));
    }
    uint32_t made = cairn_index_of(handle);
    CAIRN_TRY(handle ? cairn_store_reserve_below(world, made + 1) : cairn_store_reserve(world));
    CAIRN_TRY(cairn_journal_reserve(world));
    if (handle || desc->name.data) {
        CAIRN_TRY(cairn_detail_reserve(world, 1));
    }
    char *name = NULL;
    if (desc->name.data) {
        CAIRN_TRY(cairn_hierarchy_prepare_name(world, desc->parent, desc->name, &name));
    }

    if (handle) {
        cairn_store_take_handle(world, handle);
    } else {
        made = cairn_store_take(world, desc->origin);
    }
    start_life(world, made, desc);
    if (name) {
        give_name(world, made, name);
    }
    *entity = made;
    return CAIRN_OK;
}

static cairn_status reuse(cairn_world *world, const cairn_spawn_desc *desc, cairn_entity entity) {
    char name[CAIRN_MAX_NAME_SIZE + 1] = {0};
    if (desc->name.data) {
        CAIRN_TRY(cairn_name_check(desc->name, CAIRN_ERROR_ARGUMENT, &world->error));
        memcpy(name, desc->name.data, desc->name.size);
    }
    uint32_t index = cairn_index_of(entity);
    CAIRN_TRY(cairn_entity_set_id(world, entity, desc->id));
    CAIRN_TRY(cairn_hierarchy_place(world, index, desc->parent, desc->name.data ? name : NULL));
    CAIRN_TRY(cairn_hierarchy_reorder(world, index, 0));
    return cairn_set_origin(world, index, desc->origin);
}

static CAIRN_NOINLINE cairn_status spawn_recycled(cairn_world *world, const cairn_spawn_desc *desc,
                                                  uint32_t *entity) {
    cairn_recycler *recycler = world->journal.recycler;
    cairn_entity parent = desc->parent ? cairn_handle_of(world, desc->parent) : 0;
    cairn_entity old = 0;
    if (!CAIRN_RESERVE(&world->allocator, &recycler->made, 1) ||
        !recycler->choose(recycler->context, parent, desc->name, &old)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    *entity = cairn_index_of(old);
    CAIRN_TRY(old ? reuse(world, desc, old) : spawn_new(world, desc, 0, entity));
    recycler->made.items[recycler->made.count++] = cairn_handle_of(world, *entity);
    return CAIRN_OK;
}

CAIRN_INLINE cairn_status spawn(cairn_world *world, const cairn_spawn_desc *desc,
                                cairn_entity handle, uint32_t *entity) {
    return CAIRN_UNLIKELY(world->journal.recycler) ? spawn_recycled(world, desc, entity)
                                                   : spawn_new(world, desc, handle, entity);
}

cairn_status cairn_spawn(cairn_world *world, const cairn_spawn_desc *desc, uint32_t *entity) {
    return spawn(world, desc, 0, entity);
}

/* The parent is prepared. */
CAIRN_INLINE cairn_status spawn_unnamed(cairn_world *world, uint32_t parent, cairn_entity *handle) {
    cairn_origin origin = cairn_origin_under(world, parent);
    cairn_id id;
    CAIRN_TRY(cairn_ids_next_for(world, origin, &id));
    CAIRN_TRY(cairn_store_reserve(world));
    CAIRN_TRY(cairn_journal_reserve(world));
    uint32_t made = cairn_store_take(world, origin);
    start_life(world, made, &(cairn_spawn_desc){.parent = parent, .id = &id, .origin = origin});
    *handle = cairn_handle_of(world, made);
    return CAIRN_OK;
}

cairn_status cairn_spawn_many(cairn_world *world, uint32_t parent, size_t count,
                              cairn_entity *handles) {
    CAIRN_TRY(prepare_parent(world, parent));
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(spawn_unnamed(world, parent, &handles[i]));
    }
    return CAIRN_OK;
}

/* The lowest generation that a free index has not had. */
static uint32_t due_generation(const cairn_world *world, uint32_t entity) {
    return entity < world->entities.count ? world->entities.records[entity].generation : 0;
}

/* The lowest generation that the index of an entity deleted in this transaction has not had. */
static uint32_t generation_after(const cairn_world *world, uint32_t entity) {
    uint32_t offset = cairn_detail_of(world, entity)->generation_offset;
    return world->entities.records[entity].generation + (offset ? offset : 1);
}

/* Tables that the journal keeps may still name the deleted entity. They must mean the same for the
 * next one, as they do if they name it only as a target and neither is a type. */
static bool can_take_over(const cairn_world *world, cairn_entity handle, bool for_type) {
    uint32_t entity = cairn_index_of(handle);
    if (entity == 0 || cairn_store_is_free(world, entity) || cairn_table_of(world, entity) ||
        !(world->entities.flags[entity] & CAIRN_FLAG_ROW_SAVED)) {
        return false;
    }
    const cairn_entity_detail *detail = cairn_detail_of(world, entity);
    return !detail->type && !(detail->uses[1] && for_type) &&
           (world->sharing.is_rewinding ||
            (!detail->uses[0] &&
             cairn_entity_generation(handle) < generation_after(world, entity)));
}

/* The journal has saved the deleted entity, and sees the new one as a change to that. */
static cairn_status take_over(cairn_world *world, const cairn_spawn_desc *desc,
                              cairn_entity handle) {
    uint32_t entity = cairn_index_of(handle);
    CAIRN_TRY(cairn_detail_ensure(world, entity));
    CAIRN_TRY(cairn_journal_reserve(world));
    cairn_entity_detail *detail = cairn_detail_of(world, entity);
    if (!cairn_journal_keep_name(world, entity)) {
        cairn_deallocate(&world->allocator, detail->name);
    }
    detail->name = NULL;
    detail->generation_offset = generation_after(world, entity) - cairn_entity_generation(handle);
    world->entities.records[entity] =
        (cairn_entity_record){world->tables.empty, 0, cairn_entity_generation(handle)};
    world->entities.flags[entity] |= CAIRN_FLAG_REPLACED;
    cairn_ids_assign(world, entity, desc->id);
    cairn_ranking_note_id(world, entity);
    cairn_hierarchy_link(world, entity, 0, 0);
    cairn_track_entity(world, entity);
    CAIRN_TRY(cairn_set_origin(world, entity, desc->origin));
    return cairn_hierarchy_place(world, entity, desc->parent, (const char *)desc->name.data);
}

cairn_status cairn_spawn_again(cairn_world *world, const cairn_spawn_desc *desc,
                               cairn_entity handle, bool for_type, uint32_t *entity) {
    uint32_t index = cairn_index_of(handle);
    if (can_take_over(world, handle, for_type)) {
        *entity = index;
        return take_over(world, desc, handle);
    }
    bool can_return = cairn_store_is_free(world, index) &&
                      (world->sharing.is_rewinding ||
                       cairn_entity_generation(handle) < due_generation(world, index));
    return spawn(world, desc, can_return ? handle : 0, entity);
}

cairn_status cairn_spawn_named(cairn_world *world, uint32_t parent, cairn_bytes name,
                               cairn_origin origin, uint32_t *entity) {
    *entity = cairn_hierarchy_find(world, parent, name);
    if (*entity) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_name_check(name, CAIRN_ERROR_ARGUMENT, &world->error));
    cairn_id id;
    CAIRN_TRY(cairn_ids_derive(world, parent, CAIRN_ID_FROM_NAME, name, &id));
    return cairn_spawn(world, &(cairn_spawn_desc){parent, name, &id, origin}, entity);
}

cairn_status cairn_spawn_path(cairn_world *world, const char *path, cairn_origin origin,
                              uint32_t *entity) {
    const char *rest = path;
    *entity = 0;
    do {
        char name[CAIRN_MAX_NAME_SIZE];
        size_t size = 0;
        cairn_id id;
        if (!cairn_path_take_step(&rest, name, &size, &id) || size == 0) {
            return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "'%s' is not a path of names",
                              path);
        }
        CAIRN_TRY(cairn_spawn_named(world, *entity, cairn_bytes_at(name, size), origin, entity));
    } while (*rest);
    return CAIRN_OK;
}

cairn_status cairn_set_origin(cairn_world *world, uint32_t entity, cairn_origin origin) {
    if (cairn_is_built_in(world, entity) || cairn_origin_of(world, entity) == origin ||
        (cairn_is_local(world, entity) && cairn_table_of(world, entity) != world->tables.empty)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_journal_reserve(world));
    cairn_journal_touch(world, entity);
    uint8_t *flags = &world->entities.flags[entity];
    *flags = (uint8_t)((*flags & ~(unsigned)CAIRN_FLAG_ORIGIN) | (origin & CAIRN_FLAG_ORIGIN));
    return CAIRN_OK;
}

cairn_status cairn_entity_claim(cairn_world *world, cairn_entity entity) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    CAIRN_TRY(cairn_require_alive(world, entity, "entity"));
    cairn_type *type = cairn_type_of(world, cairn_index_of(entity));
    if (type) {
        type->was_outside = false;
    }
    return cairn_set_origin(world, cairn_index_of(entity), CAIRN_ORIGIN_CONTENT);
}

cairn_status cairn_entity_disown(cairn_world *world, cairn_entity entity) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    CAIRN_TRY(cairn_require_alive(world, entity, "entity"));
    return cairn_set_origin(world, cairn_index_of(entity), CAIRN_ORIGIN_OUTSIDE);
}

cairn_status cairn_entity_disclaim(cairn_world *world, cairn_entity entity) {
    return cairn_set_origin(world, cairn_index_of(entity), CAIRN_ORIGIN_OUTSIDE);
}

static cairn_status check_chosen_handle(cairn_world *world, cairn_entity handle) {
    uint32_t index = cairn_index_of(handle);
    if (index == 0) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "a handle's index cannot be zero");
    }
    if (!cairn_store_is_free(world, index)) {
        return CAIRN_WORLD_FAIL(world, cairn_table_of(world, index) ? index : 0, 0,
                                CAIRN_ERROR_EXISTS, "the index %u is taken", index);
    }
    uint32_t highest = world->entities.count - 1;
    if (index > highest && index - highest > CAIRN_MAX_INDEX_GAP) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_LIMIT,
                          "the index %u lies more than %d beyond the highest so far, which is %u",
                          index, CAIRN_MAX_INDEX_GAP, highest);
    }
    /* A frame that is simulated again chooses the same handles. */
    if (cairn_entity_generation(handle) < due_generation(world, index) && !world->sharing.is_on) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT,
                          "the index %u has been used, so its generation must be %u or more", index,
                          due_generation(world, index));
    }
    return CAIRN_OK;
}

static cairn_status spawn_described(cairn_world *world, const cairn_entity_desc *desc,
                                    uint32_t *entity) {
    if (desc->handle) {
        CAIRN_TRY(check_chosen_handle(world, desc->handle));
    }
    cairn_origin origin = desc->is_local ? CAIRN_ORIGIN_LOCAL
                                         : cairn_origin_under(world, cairn_index_of(desc->parent));
    cairn_id id = desc->id;
    CAIRN_TRY(cairn_id_is_none(&id) ? cairn_ids_next_for(world, origin, &id)
                                    : cairn_ids_require_free(world, &id));
    cairn_spawn_desc described = {cairn_index_of(desc->parent), cairn_text(desc->name), &id,
                                  origin};
    return spawn(world, &described, desc->handle, entity);
}

/* Ends the making of a child, which is a prefab if its parent is. */
static cairn_status finish_child(cairn_world *world, bool outermost, cairn_status status,
                                 uint32_t child, cairn_entity *handle) {
    if (status == CAIRN_OK) {
        status = cairn_traits_adopt(world, child);
    }
    *handle = status == CAIRN_OK ? cairn_handle_of(world, child) : 0;
    return cairn_call_end(world, cairn_journal_leave(world, outermost, status));
}

static CAIRN_NOINLINE cairn_status make_described(cairn_world *world, const cairn_entity_desc *desc,
                                                  cairn_entity *entity) {
    cairn_entity_desc local;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &local, &world->error));
    CAIRN_TRY(cairn_require_parent(world, local.parent));
    uint32_t parent = cairn_index_of(local.parent);
    bool gets_tag =
        local.is_local || cairn_is_local(world, parent) || cairn_is_prefab(world, parent);
    bool outermost = gets_tag && cairn_journal_enter(world);
    uint32_t made = 0;
    cairn_status status = spawn_described(world, &local, &made);
    return finish_child(world, outermost, status, made, entity);
}

cairn_status cairn_entity_new(cairn_world *world, const cairn_entity_desc *desc,
                              cairn_entity *entity) {
    cairn_entity made = 0;
    cairn_status status = cairn_call_begin(world, __func__);
    if (CAIRN_LIKELY(status == CAIRN_OK)) {
        status = desc ? make_described(world, desc, &made)
                      : cairn_call_end(world, spawn_unnamed(world, 0, &made));
    }
    if (entity) {
        *entity = made;
    }
    return status;
}

cairn_status cairn_entity_new_child(cairn_world *world, cairn_entity parent, cairn_entity *child) {
    uint32_t index = cairn_index_of(parent);
    if (world->journal.recycler || (parent && !cairn_is_alive(world, parent)) ||
        cairn_is_local(world, index) || cairn_is_prefab(world, index)) {
        return cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .parent = parent), child);
    }
    CAIRN_TRY(cairn_call_begin(world, __func__));
    CAIRN_TRY(parent ? prepare_parent(world, index) : CAIRN_OK);
    CAIRN_TRY(spawn_unnamed(world, index, child));
    /* To index an id and take it out again would cost more than making the entity does. */
    uint32_t made = cairn_index_of(*child);
    cairn_ids_withdraw(world, made);
    world->entities.ids[made] = cairn_ids_stand_in(made);
    return cairn_call_end(world, CAIRN_OK);
}

cairn_status cairn_entity_ensure_child(cairn_world *world, cairn_entity parent, cairn_bytes name,
                                       cairn_entity *child) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    CAIRN_TRY(cairn_require_parent(world, parent));
    *child = cairn_entity_find_child(world, parent, name);
    if (*child) {
        return CAIRN_OK;
    }
    bool outermost = cairn_journal_enter(world);
    uint32_t made = 0;
    cairn_status status =
        cairn_spawn_named(world, cairn_index_of(parent), name,
                          cairn_origin_under(world, cairn_index_of(parent)), &made);
    return finish_child(world, outermost, status, made, child);
}

cairn_status cairn_entity_clear(cairn_world *world, cairn_entity entity) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    CAIRN_TRY(cairn_require_alive(world, entity, "entity"));
    CAIRN_TRY(cairn_require_changeable(world, cairn_index_of(entity), "cleared"));
    return cairn_call_end(world, cairn_traits_clear(world, cairn_index_of(entity)));
}

bool cairn_entity_is_alive(const cairn_world *world, cairn_entity entity) {
    return cairn_is_alive(world, entity);
}

cairn_location cairn_entity_location(const cairn_world *world, cairn_entity entity) {
    if (!cairn_is_alive(world, entity)) {
        return (cairn_location){0};
    }
    const cairn_entity_record *record = &world->entities.records[cairn_index_of(entity)];
    const cairn_table *table = record->table;
    return (cairn_location){table->serial, record->row, table->count, table->capacity};
}
