/* Giving entities registered components with their defaults, all or nothing. */
#include "editor/registry.h"
#include "host/path.h"

static cairn_status enter(cairn_registry *registry, cairn_error *error) {
    if (registry->construction_depth == 0) {
        CAIRN_TRY(registry->host.begin(registry->host.world, error));
        registry->construction_status = CAIRN_OK;
    }
    registry->construction_depth++;
    return CAIRN_OK;
}

static const char *cause_of(cairn_status status) {
    return status == CAIRN_ERROR_MEMORY ? ": out of memory" : "";
}

/* An inner construction that fails may be half done, so it fails the outermost even if the default
 * that started it says nothing. */
static cairn_status leave(cairn_registry *registry, cairn_status status, cairn_error *error) {
    if (status == CAIRN_OK && registry->construction_status != CAIRN_OK) {
        status = CAIRN_FAIL(error, registry->construction_status,
                            "a default could not construct another component%s",
                            cause_of(registry->construction_status));
    }
    registry->construction_status = status;
    if (--registry->construction_depth == 0) {
        registry->host.end(registry->host.world, status == CAIRN_OK);
    }
    return status;
}

static cairn_status construct(const cairn_host *host, cairn_entity entity,
                              const cairn_component_desc *entry, cairn_error *error) {
    cairn_part part = {entry->component, 0};
    CAIRN_TRY(host->add(host->world, entity, part, error));
    cairn_status status = entry->set_default
                              ? entry->set_default(entry->context, entity, entry->component)
                              : CAIRN_OK;
    if (status != CAIRN_OK) {
        cairn_error_set(error, status, "its default could not be set%s", cause_of(status));
        cairn_error_in_host_entity(error, host, entity);
        cairn_error_in_host_part(error, host, part);
    }
    return status;
}

bool cairn_registry_construct(cairn_registry *registry, cairn_entity entity, const char *name,
                              cairn_error *error) {
    const cairn_component *component = NULL;
    if (cairn_registry_require(registry, name, &component, error) != CAIRN_OK ||
        enter(registry, error) != CAIRN_OK) {
        return false;
    }
    cairn_status status = construct(&registry->host, entity, &component->desc, error);
    return leave(registry, status, error) == CAIRN_OK;
}

cairn_status cairn_preset_spawn(cairn_registry *registry, const char *preset, cairn_entity parent,
                                const char *name, cairn_entity *entity, cairn_error *error) {
    const cairn_host *host = &registry->host;
    cairn_preset found;
    CAIRN_TRY(cairn_preset_require(registry, preset, &found, error));
    CAIRN_TRY(enter(registry, error));
    cairn_entity made = 0;
    cairn_status status = host->spawn(host->world, parent, name, &made, error);
    for (size_t i = 0; status == CAIRN_OK && i < found.count; i++) {
        status = construct(host, made, &found.components[i]->desc, error);
    }
    status = leave(registry, status, error);
    if (entity) {
        *entity = status == CAIRN_OK ? made : 0;
    }
    return status;
}
