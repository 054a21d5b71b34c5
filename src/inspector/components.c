/* The route that lists what can be added to an entity. */
#include "inspector/names.h"
#include "inspector/routes.h"
#include "schema/layout.h"

static cairn_status reply_offer(cairn_ask *ask, cairn_entity component, const char *name) {
    const cairn_layout *layout = cairn_host_describe(ask->host, component).layout;
    const char *path = NULL;
    CAIRN_TRY(cairn_ask_path(ask, component, &path));
    cairn_reply_object(ask->out, NULL);
    cairn_reply_text(ask->out, "name", name ? name : path);
    cairn_reply_text(ask->out, "component", path);
    cairn_reply_text(ask->out, "kind",
                     layout ? cairn_kind_name(cairn_layout_saved_as(layout)->kind) : "tag");
    cairn_reply_end_object(ask->out);
    return CAIRN_OK;
}

static cairn_status reply_entries(cairn_ask *ask, const cairn_registry *registry) {
    for (size_t i = 0; i < cairn_registry_count(registry); i++) {
        const cairn_component_desc *entry = &cairn_registry_at(registry, i)->desc;
        cairn_entity_info info = cairn_host_describe(ask->host, entry->component);
        CAIRN_TRY(cairn_id_is_none(&info.id) ? CAIRN_OK
                                             : reply_offer(ask, entry->component, entry->name));
    }
    return CAIRN_OK;
}

static cairn_status reply_types(cairn_ask *ask) {
    cairn_entity *entities = NULL;
    size_t count = 0;
    CAIRN_TRY(cairn_ask_everyone(ask, &entities, &count));
    for (size_t i = 0; i < count; i++) {
        cairn_entity_info info = cairn_host_describe(ask->host, entities[i]);
        if (info.layout && info.origin != CAIRN_ORIGIN_BUILT_IN) {
            CAIRN_TRY(reply_offer(ask, entities[i], NULL));
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_route_components(cairn_ask *ask) {
    const cairn_registry *registry = ask->inspector->desc.registry;
    cairn_reply_list(ask->out, "components");
    CAIRN_TRY(registry && cairn_registry_count(registry) ? reply_entries(ask, registry)
                                                         : reply_types(ask));
    cairn_reply_end_list(ask->out);
    cairn_reply_list(ask->out, "presets");
    for (size_t i = 0; registry && i < cairn_preset_count(registry); i++) {
        cairn_reply_text(ask->out, NULL, cairn_preset_name(registry, i));
    }
    cairn_reply_end_list(ask->out);
    return CAIRN_OK;
}
