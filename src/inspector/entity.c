/* The route that tells all about one entity. */
#include "inspector/bases.h"
#include "inspector/routes.h"
#include "inspector/values.h"

/* `from` is the position in the lineage of the entity that has the column. */
static cairn_status reply_column(cairn_ask *ask, cairn_lineage lineage, size_t from,
                                 const cairn_column *column) {
    cairn_buffer *out = ask->out;
    cairn_reply_object(out, NULL);
    CAIRN_TRY(cairn_ask_reply_part(ask, column->part));
    if (column->mark) {
        cairn_reply_text(out, "mark", column->mark == CAIRN_MARK_OFF ? "off" : "auto_override");
    }
    if (from) {
        CAIRN_TRY(cairn_ask_reply_path(ask, "inherited", lineage.items[from].entity));
    }
    if (column->type) {
        const cairn_layout *layout = cairn_host_describe(ask->host, column->type).layout;
        CAIRN_TRY(cairn_ask_reply_layout(ask, "layout", layout));
        CAIRN_TRY(cairn_ask_reply_value(ask, lineage.items[from].entity, column));
    }
    size_t base = column->type && !from ? cairn_lineage_find(lineage, 1, column->part) : SIZE_MAX;
    const cairn_column *overridden =
        base < lineage.count ? cairn_owned_find(lineage.items[base].owned, column->part) : NULL;
    if (overridden && overridden->type) {
        cairn_reply_object(out, "overrides");
        CAIRN_TRY(cairn_ask_reply_path(ask, "base", lineage.items[base].entity));
        CAIRN_TRY(cairn_ask_reply_value(ask, lineage.items[base].entity, overridden));
        cairn_reply_end_object(out);
    }
    cairn_reply_end_object(out);
    return CAIRN_OK;
}

static cairn_status reply_parts_from(cairn_ask *ask, cairn_lineage lineage, size_t from) {
    cairn_owned owned = lineage.items[from].owned;
    for (size_t i = 0; i < owned.count; i++) {
        const cairn_column *column = &owned.columns[i];
        bool is_had = from == 0;
        if (from && !column->mark && cairn_lineage_find(lineage, 0, column->part) == from) {
            CAIRN_TRY(cairn_ask_is_inherited(ask, column->part, &is_had));
        }
        CAIRN_TRY(is_had ? reply_column(ask, lineage, from, column) : CAIRN_OK);
    }
    return CAIRN_OK;
}

static void reply_ancestors(const cairn_ask *ask, cairn_entity parent) {
    cairn_reply_list(ask->out, "ancestors");
    while (parent) {
        cairn_entity_info info = cairn_host_describe(ask->host, parent);
        cairn_reply_id(ask->out, NULL, &info.id);
        parent = info.parent;
    }
    cairn_reply_end_list(ask->out);
}

cairn_status cairn_route_entity(cairn_ask *ask) {
    static const char *const origins[] = {"content", "outside", "built-in", "placeholder", "local"};
    cairn_buffer *out = ask->out;
    cairn_entity entity = 0;
    cairn_lineage lineage;
    CAIRN_TRY(cairn_ask_find(ask, ask->given.entity, &entity));
    CAIRN_TRY(cairn_ask_lineage(ask, entity, &lineage));
    cairn_entity_info info = cairn_host_describe(ask->host, entity);
    cairn_reply_id(out, "id", &info.id);
    cairn_reply_text(out, "name", info.name);
    CAIRN_TRY(cairn_ask_reply_path(ask, "path", entity));
    CAIRN_TRY(cairn_ask_reply_path(ask, "parent", info.parent));
    reply_ancestors(ask, info.parent);
    cairn_reply_text(out, "origin", origins[info.origin]);
    cairn_reply_number(out, "children", ask->host->children(ask->host->world, entity, NULL, 0));
    CAIRN_TRY(info.layout ? cairn_ask_reply_layout(ask, "layout", info.layout) : CAIRN_OK);
    cairn_reply_list(out, "parts");
    for (size_t from = 0; from < lineage.count; from++) {
        CAIRN_TRY(reply_parts_from(ask, lineage, from));
    }
    cairn_reply_end_list(out);
    return CAIRN_OK;
}
