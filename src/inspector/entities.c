/* The routes that list entities, a page at a time. */
#include "inspector/listing.h"
#include "inspector/names.h"
#include "inspector/routes.h"
#include "inspector/values.h"

/* A row names so many of its parts. */
#define SUMMARY_SIZE 6

static cairn_status reply_summary(cairn_ask *ask, cairn_owned owned) {
    cairn_entity is_a = cairn_ask_core(ask, "IsA");
    cairn_entity base = 0;
    size_t named = 0;
    cairn_reply_list(ask->out, "has");
    for (size_t i = 0; i < owned.count; i++) {
        cairn_part part = owned.columns[i].part;
        cairn_entity_info info = cairn_host_describe(ask->host, part.component);
        if (part.component == is_a) {
            base = base ? base : part.target;
        } else if (info.origin != CAIRN_ORIGIN_BUILT_IN && info.name && !owned.columns[i].mark &&
                   named++ < SUMMARY_SIZE) {
            cairn_reply_text(ask->out, NULL, info.name);
        }
    }
    cairn_reply_end_list(ask->out);
    return base ? cairn_ask_reply_path(ask, "base", base) : CAIRN_OK;
}

static const char *role_of(const cairn_ask *ask, const cairn_entity_info *info, cairn_owned owned) {
    if (info->layout) {
        return "type";
    }
    if (cairn_owned_find(owned, (cairn_part){cairn_ask_core(ask, "Prefab"), 0})) {
        return "prefab";
    }
    return info->origin == CAIRN_ORIGIN_CONTENT || info->origin == CAIRN_ORIGIN_LOCAL ? "entity"
                                                                                      : "outside";
}

/* Writes what every row starts with, and leaves its object open. */
static cairn_status start_row(cairn_ask *ask, cairn_entity entity, cairn_entity_info *info,
                              cairn_owned *owned) {
    *info = cairn_host_describe(ask->host, entity);
    CAIRN_TRY(cairn_ask_owned(ask, entity, owned));
    cairn_reply_object(ask->out, NULL);
    cairn_reply_id(ask->out, "id", &info->id);
    cairn_reply_text(ask->out, "name", info->name);
    return cairn_ask_reply_path(ask, "path", entity);
}

static cairn_status reply_position(cairn_ask *ask, const cairn_entity_list *entities) {
    cairn_entity wanted = 0;
    cairn_status status = cairn_ask_find(ask, ask->given.locate, &wanted);
    for (size_t i = 0; wanted && i < entities->count; i++) {
        if (entities->items[i] == wanted) {
            cairn_reply_number(ask->out, "located", i);
            break;
        }
    }
    return status == CAIRN_ERROR_NOT_FOUND ? CAIRN_OK : status;
}

cairn_status cairn_route_entities(cairn_ask *ask) {
    const cairn_listing *listing = &ask->inspector->listing;
    cairn_buffer *out = ask->out;
    cairn_inspector_terms terms;
    CAIRN_TRY(cairn_inspector_terms_read(ask, ask->given.terms, &terms));
    CAIRN_TRY(cairn_ask_list(ask, &terms));
    cairn_page page = cairn_ask_page(ask, listing->entities.count);
    CAIRN_TRY(reply_position(ask, &listing->entities));
    cairn_reply_list(out, "entities");
    for (size_t i = page.start; i < page.end; i++) {
        cairn_entity entity = listing->entities.items[i];
        cairn_entity_info info;
        cairn_owned owned;
        CAIRN_TRY(start_row(ask, entity, &info, &owned));
        cairn_reply_text(out, "role", role_of(ask, &info, owned));
        cairn_reply_number(out, "depth", cairn_ask_lists_tree(ask) ? listing->depths.items[i] : 0);
        cairn_reply_number(out, "children", ask->host->children(ask->host->world, entity, NULL, 0));
        CAIRN_TRY(reply_summary(ask, owned));
        cairn_reply_end_object(out);
    }
    cairn_reply_end_list(out);
    return CAIRN_OK;
}

static cairn_status reply_match(cairn_ask *ask, const cairn_inspector_terms *terms,
                                cairn_entity entity) {
    cairn_entity_info info;
    cairn_owned owned;
    CAIRN_TRY(start_row(ask, entity, &info, &owned));
    cairn_reply_list(ask->out, "parts");
    for (size_t i = 0; i < owned.count; i++) {
        const cairn_column *column = &owned.columns[i];
        if (cairn_inspector_terms_want(terms, column)) {
            cairn_reply_object(ask->out, NULL);
            CAIRN_TRY(cairn_ask_reply_part(ask, column->part));
            CAIRN_TRY(column->type ? cairn_ask_reply_value(ask, entity, column) : CAIRN_OK);
            cairn_reply_end_object(ask->out);
        }
    }
    cairn_reply_end_list(ask->out);
    cairn_reply_end_object(ask->out);
    return CAIRN_OK;
}

cairn_status cairn_route_query(cairn_ask *ask) {
    const cairn_entity_list *entities = &ask->inspector->listing.entities;
    cairn_inspector_terms terms;
    CAIRN_TRY(cairn_inspector_terms_read(ask, ask->given.terms, &terms));
    CAIRN_TRY(cairn_ask_list(ask, &terms));
    cairn_page page = cairn_ask_page(ask, entities->count);
    cairn_reply_list(ask->out, "entities");
    for (size_t i = page.start; i < page.end; i++) {
        CAIRN_TRY(reply_match(ask, &terms, entities->items[i]));
    }
    cairn_reply_end_list(ask->out);
    return CAIRN_OK;
}
