/* Keeping the entries of a registry. */
#include "editor/registry.h"

#include "base/buffer.h"
#include "base/descriptor.h"
#include "base/hash.h"
#include "base/suggest.h"
#include "editor/bus.h"
#include "host/access.h"
#include "host/path.h"

/* ---- Names ---- */

static bool find_name(const cairn_name_table *table, const char *name, uint32_t *item) {
    cairn_index_search search =
        cairn_index_find(&table->index, cairn_hash_bytes(0, cairn_text(name)));
    while (name && cairn_index_next(&table->index, &search, item)) {
        if (strcmp(table->names.items[*item], name) == 0) {
            return true;
        }
    }
    return false;
}

static cairn_status require_name(const cairn_name_table *table, const char *what, const char *name,
                                 uint32_t *item, cairn_error *error) {
    if (find_name(table, name, item)) {
        return CAIRN_OK;
    }
    cairn_error_set(error, CAIRN_ERROR_NOT_FOUND, "no %s is registered as '%s'", what,
                    name ? name : "");
    cairn_suggestion suggestion = {.typed = cairn_text(name)};
    for (size_t i = 0; i < table->names.count; i++) {
        cairn_suggestion_offer(&suggestion, table->names.items[i]);
    }
    cairn_suggestion_add_to(&suggestion, error);
    return CAIRN_ERROR_NOT_FOUND;
}

/* Checks a new name, replaces it with a copy, and makes the room that add_name needs. */
static cairn_status prepare_name(cairn_registry *registry, cairn_name_table *table,
                                 const char *what, const char **name, cairn_error *error) {
    const cairn_allocator *allocator = &registry->host.allocator;
    uint32_t item = 0;
    if (!*name || !**name) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "a %s needs a name", what);
    }
    if (find_name(table, *name, &item)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_EXISTS, "a %s is registered as '%s' already", what,
                          *name);
    }
    *name = cairn_arena_copy(&registry->arena, cairn_text(*name));
    if (!*name || !CAIRN_RESERVE(allocator, &table->names, 1) ||
        !cairn_index_reserve(allocator, &table->index, 1)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    return CAIRN_OK;
}

static void add_name(const cairn_registry *registry, cairn_name_table *table, const char *name) {
    (void)cairn_index_add(&registry->host.allocator, &table->index,
                          cairn_hash_bytes(0, cairn_text(name)), (uint32_t)table->names.count);
    table->names.items[table->names.count++] = name;
}

static void free_names(const cairn_allocator *allocator, cairn_name_table *table) {
    cairn_deallocate(allocator, (void *)table->names.items);
    cairn_index_free(allocator, &table->index);
}

/* ---- Registries ---- */

cairn_status cairn_registry_new(const cairn_host *host, cairn_registry **registry,
                                cairn_error *error) {
    *registry = NULL;
    cairn_host local;
    CAIRN_TRY(cairn_host_open(host, &local, error));
    CAIRN_TRY(cairn_host_check_writable(&local, error));
    if (!local.remove || !local.redescribe || !local.spawn || !local.add) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the host lacks a function for editing");
    }
    *registry = cairn_allocate(&local.allocator, 1, sizeof **registry);
    if (!*registry) {
        return CAIRN_FAIL_MEMORY(error);
    }
    **registry = (cairn_registry){.host = local,
                                  .known = cairn_sync_entities_find(&local),
                                  .arena = {.allocator = local.allocator}};
    return CAIRN_OK;
}

void cairn_registry_free(cairn_registry *registry) {
    if (!registry) {
        return;
    }
    cairn_allocator allocator = registry->host.allocator;
    free_names(&allocator, &registry->component_names);
    free_names(&allocator, &registry->preset_names);
    cairn_index_free(&allocator, &registry->components_by_id);
    cairn_deallocate(&allocator, (void *)registry->components.items);
    cairn_deallocate(&allocator, registry->presets.items);
    cairn_arena_free(&registry->arena);
    cairn_deallocate(&allocator, registry);
}

/* ---- Having the world save a component as its entry says ---- */

static void pass_over(void *context, const cairn_value_node *in, void *value) {
    (void)context;
    (void)in;
    (void)value;
}

static cairn_status save_by_callbacks(const cairn_host *host, const cairn_component_desc *desc,
                                      cairn_error *error) {
    cairn_serializer serializer = {sizeof serializer, desc->context, desc->serialize,
                                   desc->deserialize ? desc->deserialize : pass_over};
    cairn_layout layout = *cairn_host_describe(host, desc->component).layout;
    layout.kind = CAIRN_KIND_CUSTOM;
    layout.serializer = &serializer;
    return host->redescribe(host->world, desc->component, &layout, error);
}

static cairn_status make_ephemeral(const cairn_registry *registry, cairn_entity component,
                                   cairn_error *error) {
    cairn_part pair = {registry->known.sync, registry->known.modes[CAIRN_SYNC_EPHEMERAL]};
    return registry->host.add(registry->host.world, component, pair, error);
}

static cairn_status change_saving(cairn_registry *registry, const cairn_component *component,
                                  cairn_error *error) {
    const cairn_host *host = &registry->host;
    if (registry->bus) {
        CAIRN_TRY(cairn_bus_require_idle(registry->bus, "change how a component is saved", error));
    }
    CAIRN_TRY(host->begin(host->world, error));
    cairn_status status = component->serializable
                              ? save_by_callbacks(host, &component->desc, error)
                              : make_ephemeral(registry, component->desc.component, error);
    registry->revision += status == CAIRN_OK;
    host->end(host->world, status == CAIRN_OK);
    return status;
}

static cairn_status settle_saving(cairn_registry *registry, cairn_component *component,
                                  const cairn_layout *layout, cairn_error *error) {
    const cairn_component_desc *desc = &component->desc;
    cairn_sync_mode mode = layout ? layout->sync : CAIRN_SYNC_SYNCED;
    if (!layout) {
        CAIRN_TRY(
            cairn_sync_mode_of(&registry->host, &registry->known, desc->component, &mode, error));
    }
    if (mode == CAIRN_SYNC_EPHEMERAL) {
        return CAIRN_OK;
    }
    bool needs_callbacks = layout && layout->kind == CAIRN_KIND_RUNTIME;
    component->serializable = !desc->not_serializable && (desc->serialize || !needs_callbacks);
    return component->serializable && !desc->serialize ? CAIRN_OK
                                                       : change_saving(registry, component, error);
}

/* ---- Components ---- */

static cairn_status check_component(const cairn_registry *registry,
                                    const cairn_component_desc *desc, const cairn_layout *layout,
                                    cairn_error *error) {
    const cairn_component *existing = cairn_registry_find(registry, desc->component);
    if (existing) {
        return CAIRN_FAIL(error, CAIRN_ERROR_EXISTS, "it is registered already, as '%s'",
                          existing->desc.name);
    }
    size_t size = layout ? layout->size : 0;
    if (desc->size && desc->size != size) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the entry's size is %zu bytes, and the component's is %zu", desc->size,
                          size);
    }
    bool takes_callbacks =
        layout && (layout->kind == CAIRN_KIND_RUNTIME || layout->kind == CAIRN_KIND_CUSTOM);
    if ((desc->serialize || desc->deserialize) && !takes_callbacks) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "%s, so it takes no serialize or deserialize callback",
                          layout ? "its layout says how it is saved" : "a tag has no value");
    }
    return CAIRN_OK;
}

/* `path` is working memory. */
static cairn_status add_component(cairn_registry *registry, cairn_component_desc desc,
                                  cairn_buffer *path, cairn_error *error) {
    const cairn_allocator *allocator = &registry->host.allocator;
    const cairn_layout *layout = cairn_host_describe(&registry->host, desc.component).layout;
    CAIRN_TRY(check_component(registry, &desc, layout, error));
    desc.size = layout ? layout->size : 0;
    if (!desc.name) {
        CAIRN_TRY(cairn_path_write(&registry->host, desc.component, path, error));
        desc.name = (const char *)path->data;
    }
    CAIRN_TRY(prepare_name(registry, &registry->component_names, "component", &desc.name, error));
    cairn_component *component = cairn_arena_allocate(&registry->arena, 1, sizeof *component);
    if (!component || !CAIRN_RESERVE(allocator, &registry->components, 1) ||
        !cairn_index_reserve(allocator, &registry->components_by_id, 1)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    component->desc = desc;
    CAIRN_TRY(settle_saving(registry, component, layout, error));
    (void)cairn_index_add(allocator, &registry->components_by_id,
                          cairn_hash_integer(desc.component), (uint32_t)registry->components.count);
    registry->components.items[registry->components.count++] = component;
    add_name(registry, &registry->component_names, desc.name);
    return CAIRN_OK;
}

cairn_status cairn_registry_add(cairn_registry *registry, const cairn_component_desc *desc,
                                cairn_error *error) {
    cairn_component_desc local;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &local, error));
    cairn_entity_info info = cairn_host_describe(&registry->host, local.component);
    if (cairn_id_is_none(&info.id)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the component is not alive");
    }
    cairn_buffer path = {.allocator = registry->host.allocator};
    cairn_status status = add_component(registry, local, &path, error);
    cairn_buffer_free(&path);
    if (status != CAIRN_OK) {
        cairn_error_in_host_part(error, &registry->host, (cairn_part){local.component, 0});
    }
    return status;
}

size_t cairn_registry_count(const cairn_registry *registry) {
    return registry->components.count;
}

const cairn_component *cairn_registry_at(const cairn_registry *registry, size_t index) {
    return index < registry->components.count ? registry->components.items[index] : NULL;
}

const cairn_component *cairn_registry_find(const cairn_registry *registry, cairn_entity component) {
    const cairn_index *index = &registry->components_by_id;
    cairn_index_search search = cairn_index_find(index, cairn_hash_integer(component));
    for (uint32_t item; cairn_index_next(index, &search, &item);) {
        if (registry->components.items[item]->desc.component == component) {
            return registry->components.items[item];
        }
    }
    return NULL;
}

const cairn_component *cairn_registry_find_by_name(const cairn_registry *registry,
                                                   const char *name) {
    uint32_t item = 0;
    return find_name(&registry->component_names, name, &item) ? registry->components.items[item]
                                                              : NULL;
}

cairn_status cairn_registry_require(const cairn_registry *registry, const char *name,
                                    const cairn_component **component, cairn_error *error) {
    uint32_t item = 0;
    CAIRN_TRY(require_name(&registry->component_names, "component", name, &item, error));
    *component = registry->components.items[item];
    return CAIRN_OK;
}

/* ---- Presets ---- */

cairn_status cairn_preset_add(cairn_registry *registry, const char *preset,
                              const char *const *components, size_t count, cairn_error *error) {
    if (count && !components) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the list of components is NULL");
    }
    CAIRN_TRY(prepare_name(registry, &registry->preset_names, "preset", &preset, error));
    cairn_preset made = {cairn_arena_allocate(&registry->arena, count, sizeof *made.components),
                         count};
    if (!made.components || !CAIRN_RESERVE(&registry->host.allocator, &registry->presets, 1)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(cairn_registry_require(registry, components[i], &made.components[i], error));
    }
    registry->presets.items[registry->presets.count++] = made;
    add_name(registry, &registry->preset_names, preset);
    return CAIRN_OK;
}

size_t cairn_preset_count(const cairn_registry *registry) {
    return registry->presets.count;
}

const char *cairn_preset_name(const cairn_registry *registry, size_t index) {
    return index < registry->presets.count ? registry->preset_names.names.items[index] : NULL;
}

cairn_status cairn_preset_require(const cairn_registry *registry, const char *name,
                                  cairn_preset *preset, cairn_error *error) {
    uint32_t item = 0;
    CAIRN_TRY(require_name(&registry->preset_names, "preset", name, &item, error));
    *preset = registry->presets.items[item];
    return CAIRN_OK;
}
