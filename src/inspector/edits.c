/* The routes that change which entities there are, where they stand and which parts they have.
 *
 * The built-in world is edited by its own calls, so that its traits act. Any other has only the
 * host's functions, which are literal. */
#include "inspector/edits.h"

#include "ecs/host.h"
#include "host/path.h"
#include "inspector/names.h"
#include "inspector/routes.h"
#include "inspector/steps.h"

static cairn_status from_world(const cairn_ask *ask, const cairn_world *world,
                               cairn_status status) {
    if (status != CAIRN_OK) {
        *ask->error = *cairn_world_error(world);
    }
    return status;
}

static cairn_status require(const cairn_ask *ask, bool is_offered) {
    return is_offered
               ? ask->host->begin(ask->host->world, ask->error)
               : CAIRN_FAIL(ask->error, CAIRN_ERROR_STATE, "this world's host cannot do that");
}

static cairn_status finish(const cairn_ask *ask, cairn_status status) {
    ask->host->end(ask->host->world, status == CAIRN_OK);
    return status;
}

static cairn_status find_subject(const cairn_ask *ask, cairn_entity *entity) {
    CAIRN_TRY(cairn_ask_find(ask, ask->given.entity, entity));
    if (cairn_host_describe(ask->host, *entity).origin == CAIRN_ORIGIN_BUILT_IN) {
        cairn_error_set(ask->error, CAIRN_ERROR_STATE, "it is built in, and cannot be edited");
        cairn_error_in_host_entity(ask->error, ask->host, *entity);
        return CAIRN_ERROR_STATE;
    }
    return CAIRN_OK;
}

cairn_status cairn_edit_find_part(const cairn_ask *ask, cairn_entity *entity, cairn_part *part) {
    CAIRN_TRY(find_subject(ask, entity));
    CAIRN_TRY(cairn_ask_find_part(ask, ask->given.component, &part->component));
    return cairn_ask_find_part(ask, ask->given.target, &part->target);
}

/* ---- Parts ---- */

static void warn_of_template(const cairn_ask *ask, cairn_world *world) {
    cairn_error failure;
    if (cairn_script_take_error(world, &failure) != CAIRN_OK) {
        cairn_reply_error(ask->out, "warning", &failure);
    }
}

void cairn_edit_run_template(const cairn_ask *ask, cairn_entity entity, cairn_part part) {
    cairn_world *world = cairn_host_built_in_world(ask->host);
    if (world && !part.target && cairn_script_defaults(world, part.component)) {
        /* The value has been set, so it is too late to fail. */
        if (cairn_modified(world, entity, part.component) != CAIRN_OK) {
            cairn_reply_error(ask->out, "warning", cairn_world_error(world));
        }
        warn_of_template(ask, world);
    }
}

static cairn_status add_part(const cairn_ask *ask, cairn_entity entity, cairn_part part) {
    const cairn_host *host = ask->host;
    cairn_registry *registry = ask->inspector->desc.registry;
    const cairn_component *entry =
        registry && !part.target ? cairn_registry_find(registry, part.component) : NULL;
    if (entry) {
        return cairn_registry_construct(registry, entity, entry->desc.name, ask->error)
                   ? CAIRN_OK
                   : ask->error->status;
    }
    cairn_world *world = cairn_host_built_in_world(host);
    const void *props = world && !part.target ? cairn_script_defaults(world, part.component) : NULL;
    if (props) {
        size_t size = cairn_type_layout(world, part.component)->size;
        CAIRN_TRY(from_world(ask, world, cairn_set(world, entity, part.component, props, size)));
        warn_of_template(ask, world);
        return CAIRN_OK;
    }
    CAIRN_TRY(require(ask, host->add != NULL));
    return finish(ask, host->add(host->world, entity, part, ask->error));
}

cairn_status cairn_route_add(cairn_ask *ask) {
    cairn_entity entity = 0;
    cairn_part part;
    cairn_owned owned;
    CAIRN_TRY(cairn_edit_find_part(ask, &entity, &part));
    CAIRN_TRY(cairn_ask_owned(ask, entity, &owned));
    if (cairn_owned_find(owned, part)) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_EXISTS, "the entity has %s already",
                          ask->given.component);
    }
    CAIRN_TRY(cairn_step_begin(ask, "Add", part.component));
    return cairn_step_end(ask, add_part(ask, entity, part));
}

static cairn_status remove_part(const cairn_ask *ask, cairn_entity entity, cairn_part part) {
    const cairn_host *host = ask->host;
    cairn_world *world = cairn_host_built_in_world(host);
    if (world) {
        return from_world(ask, world,
                          cairn_remove_pair(world, entity, part.component, part.target));
    }
    CAIRN_TRY(require(ask, host->remove != NULL));
    return finish(
        ask, host->remove(host->world, &entity, 1, &(cairn_column){.part = part}, 1, ask->error));
}

cairn_status cairn_route_remove(cairn_ask *ask) {
    cairn_entity entity = 0;
    cairn_part part;
    CAIRN_TRY(cairn_edit_find_part(ask, &entity, &part));
    CAIRN_TRY(cairn_step_begin(ask, "Remove", part.component));
    return cairn_step_end(ask, remove_part(ask, entity, part));
}

/* ---- Entities ---- */

static const char *name_given(const cairn_ask *ask) {
    return ask->given.name && *ask->given.name ? ask->given.name : NULL;
}

static cairn_status spawn(const cairn_ask *ask, cairn_entity parent, cairn_entity *entity) {
    const cairn_host *host = ask->host;
    cairn_registry *registry = ask->inspector->desc.registry;
    if (ask->given.preset) {
        return registry ? cairn_preset_spawn(registry, ask->given.preset, parent, name_given(ask),
                                             entity, ask->error)
                        : CAIRN_FAIL(ask->error, CAIRN_ERROR_NOT_FOUND, "there are no presets");
    }
    CAIRN_TRY(require(ask, host->spawn != NULL));
    return finish(ask, host->spawn(host->world, parent, name_given(ask), entity, ask->error));
}

cairn_status cairn_route_create(cairn_ask *ask) {
    cairn_entity parent = 0;
    cairn_entity entity = 0;
    CAIRN_TRY(cairn_ask_find(ask, ask->given.parent, &parent));
    CAIRN_TRY(cairn_step_begin(ask, "Create an entity", 0));
    CAIRN_TRY(cairn_step_end(ask, spawn(ask, parent, &entity)));
    cairn_entity_info info = cairn_host_describe(ask->host, entity);
    cairn_reply_id(ask->out, "id", &info.id);
    return CAIRN_OK;
}

/* Level by level and then backwards, each entity comes after its children. */
static cairn_status destroy_subtree(const cairn_ask *ask, cairn_entity top,
                                    cairn_entity_list *doomed) {
    const cairn_host *host = ask->host;
    if (!CAIRN_PUSH(&host->allocator, doomed, top)) {
        return CAIRN_FAIL_MEMORY(ask->error);
    }
    for (size_t i = 0; i < doomed->count; i++) {
        CAIRN_TRY(cairn_host_append_children(host, doomed->items[i], doomed, ask->error));
    }
    for (size_t low = 0, high = doomed->count - 1; low < high; low++, high--) {
        cairn_entity swapped = doomed->items[low];
        doomed->items[low] = doomed->items[high];
        doomed->items[high] = swapped;
    }
    CAIRN_TRY(require(ask, host->destroy != NULL));
    return finish(ask, host->destroy(host->world, doomed->items, doomed->count, ask->error));
}

cairn_status cairn_route_delete(cairn_ask *ask) {
    cairn_world *world = cairn_host_built_in_world(ask->host);
    cairn_entity entity = 0;
    cairn_entity_list doomed = {0};
    CAIRN_TRY(find_subject(ask, &entity));
    CAIRN_TRY(cairn_step_begin(ask, "Delete", entity));
    cairn_status status = world ? from_world(ask, world, cairn_entity_delete(world, entity))
                                : destroy_subtree(ask, entity, &doomed);
    cairn_deallocate(&ask->host->allocator, doomed.items);
    return cairn_step_end(ask, status);
}

static cairn_status place(const cairn_ask *ask, cairn_entity entity,
                          const cairn_entity_info *info) {
    const cairn_host *host = ask->host;
    cairn_entity holder =
        info->name ? host->find_child(host->world, info->parent, cairn_text(info->name)) : 0;
    if (holder && holder != entity) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_EXISTS, "a sibling has the name '%s'",
                          info->name);
    }
    for (cairn_entity up = info->parent; up; up = cairn_host_describe(host, up).parent) {
        if (up == entity) {
            return CAIRN_FAIL(ask->error, CAIRN_ERROR_ARGUMENT, "it would be its own ancestor");
        }
    }
    CAIRN_TRY(require(ask, host->place != NULL));
    return finish(ask, host->place(host->world, entity, info, ask->error));
}

cairn_status cairn_route_rename(cairn_ask *ask) {
    cairn_world *world = cairn_host_built_in_world(ask->host);
    cairn_entity entity = 0;
    CAIRN_TRY(find_subject(ask, &entity));
    cairn_entity_info info = cairn_host_describe(ask->host, entity);
    info.name = name_given(ask);
    CAIRN_TRY(cairn_step_begin(ask, "Rename", entity));
    return cairn_step_end(
        ask, world ? from_world(ask, world, cairn_entity_rename(world, entity, info.name))
                   : place(ask, entity, &info));
}

cairn_status cairn_route_move(cairn_ask *ask) {
    cairn_world *world = cairn_host_built_in_world(ask->host);
    cairn_entity entity = 0;
    CAIRN_TRY(find_subject(ask, &entity));
    cairn_entity_info info = cairn_host_describe(ask->host, entity);
    if (info.name && !(info.name = cairn_arena_copy(&ask->arena, cairn_text(info.name)))) {
        return CAIRN_FAIL_MEMORY(ask->error);
    }
    CAIRN_TRY(cairn_ask_find(ask, ask->given.parent, &info.parent));
    CAIRN_TRY(cairn_step_begin(ask, "Move", entity));
    return cairn_step_end(
        ask, world ? from_world(ask, world, cairn_entity_reparent(world, entity, info.parent))
                   : place(ask, entity, &info));
}
