/* Layouts as JSON: what an editor needs to know of a type. */
#include "inspector/names.h"
#include "inspector/values.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/rule.h"

/* A unit's entity has a component with its symbol. Without one, the unit's own name will do. */
static cairn_status reply_unit(cairn_ask *ask, const char *unit) {
    const char *dot = strrchr(unit, '.');
    const char *symbol = dot ? dot + 1 : unit;
    cairn_entity entity = 0;
    cairn_owned owned = {0};
    if (cairn_path_find(ask->host, unit, &entity, NULL) == CAIRN_OK) {
        CAIRN_TRY(cairn_ask_owned(ask, entity, &owned));
    }
    for (size_t i = 0; i < owned.count; i++) {
        const cairn_column *column = &owned.columns[i];
        const cairn_layout *layout = cairn_host_describe(ask->host, column->type).layout;
        const cairn_member *member = layout && layout->kind == CAIRN_KIND_STRUCT
                                         ? cairn_layout_find_member(layout, cairn_text("symbol"))
                                         : NULL;
        const char *stated = NULL;
        if (member && member->kind == CAIRN_KIND_STRING) {
            memcpy((void *)&stated, (const char *)column->values + member->offset, sizeof stated);
        }
        symbol = stated && *stated ? stated : symbol;
    }
    cairn_reply_text(ask->out, "unit", unit);
    cairn_reply_text(ask->out, "symbol", symbol);
    return CAIRN_OK;
}

/* As text, since a bound may be infinite or need all of 64 bits. */
static void reply_bound(cairn_buffer *out, const char *key, const cairn_member *member,
                        const cairn_bound *bound) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    if (bound->kind) {
        cairn_kind kind = cairn_rule_subject(member->layout)->kind;
        cairn_reply_text(out, key, cairn_bound_format(bound, kind, digits));
    }
}

static void reply_modes(cairn_buffer *out, cairn_merge_rule merge, cairn_sync_mode sync) {
    static const char *const rules[] = {NULL,      "KeepBoth", "LastWriter",
                                        "Counter", "AddWins",  "Text"};
    if (merge && (size_t)merge < CAIRN_COUNT(rules)) {
        cairn_reply_text(out, "merge", rules[merge]);
    }
    if (sync) {
        cairn_reply_text(out, "sync", sync == CAIRN_SYNC_EPHEMERAL ? "Ephemeral" : "LatestOnly");
    }
}

static cairn_status reply_member(cairn_ask *ask, const cairn_member *member) {
    cairn_buffer *out = ask->out;
    cairn_reply_object(out, NULL);
    cairn_reply_text(out, "name", member->name);
    CAIRN_TRY(cairn_ask_reply_layout(ask, "layout", member->layout));
    CAIRN_TRY(member->unit ? reply_unit(ask, member->unit) : CAIRN_OK);
    reply_bound(out, "min", member, &member->min);
    reply_bound(out, "max", member, &member->max);
    if (member->non_zero) {
        cairn_reply_flag(out, "nonZero", true);
    }
    reply_modes(out, member->merge, member->sync);
    cairn_reply_end_object(out);
    return CAIRN_OK;
}

static cairn_status reply_shape(cairn_ask *ask, const cairn_layout *shape) {
    cairn_buffer *out = ask->out;
    cairn_kind kind = shape->kind == CAIRN_KIND_CUSTOM ? CAIRN_KIND_ANY : shape->kind;
    unsigned fields = cairn_kind_fields(kind);
    cairn_reply_text(out, "kind", cairn_kind_name(kind));
    if (fields & CAIRN_HAS_MEMBERS) {
        cairn_reply_list(out, "members");
        for (size_t i = 0; i < shape->member_count; i++) {
            CAIRN_TRY(reply_member(ask, &shape->members[i]));
        }
        cairn_reply_end_list(out);
    }
    if (fields & CAIRN_HAS_CONSTANTS) {
        cairn_reply_list(out, "constants");
        for (size_t i = 0; i < shape->constant_count; i++) {
            cairn_reply_text(out, NULL, shape->constants[i].name);
        }
        cairn_reply_end_list(out);
    }
    if (fields & CAIRN_HAS_COUNT) {
        cairn_reply_number(out, "count", shape->count);
    }
    CAIRN_TRY(fields & CAIRN_HAS_KEY ? cairn_ask_reply_layout(ask, "key", shape->key) : CAIRN_OK);
    return fields & CAIRN_HAS_ELEMENT ? cairn_ask_reply_layout(ask, "element", shape->element)
                                      : CAIRN_OK;
}

cairn_status cairn_ask_reply_layout(cairn_ask *ask, const char *key, const cairn_layout *layout) {
    cairn_reply_object(ask->out, key);
    CAIRN_TRY(reply_shape(ask, cairn_layout_saved_as(layout)));
    reply_modes(ask->out, layout->merge, layout->sync);
    if (layout->saved_default.size) {
        CAIRN_TRY(cairn_ask_reply_encoded(ask, "default", layout, layout->saved_default));
    }
    cairn_reply_end_object(ask->out);
    return CAIRN_OK;
}
