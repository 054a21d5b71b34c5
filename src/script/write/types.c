/* Writing layouts: in Flecs's words where those say it all, or else as `sync.Layout`. */
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/record.h"
#include "script/write/writer.h"

/* ---- What Flecs's words can say ---- */

static bool has_extras(const cairn_layout *layout) {
    for (; layout->kind == CAIRN_KIND_PROXY; layout = layout->element) {
        if (layout->saved_default.size || layout->validator.name) {
            return true;
        }
    }
    return layout->saved_default.size || layout->validator.name;
}

static bool is_bare_anonymous(const cairn_layout *layout) {
    return cairn_id_is_none(&layout->id) && !has_extras(layout) && !layout->merge && !layout->sync;
}

static bool has_name(const cairn_layout *nested) {
    cairn_kind kind = cairn_layout_saved_as(nested)->kind;
    if (is_bare_anonymous(nested)) {
        return kind < CAIRN_KIND_BLOB;
    }
    return !cairn_id_is_none(&nested->id) && kind != CAIRN_KIND_RUNTIME;
}

/* The layout that a member's `count` makes, or NULL. */
static const cairn_layout *inline_array_of(const cairn_member *member) {
    const cairn_layout *shape = cairn_layout_saved_as(member->layout);
    return shape->kind == CAIRN_KIND_ARRAY && is_bare_anonymous(member->layout) ? shape : NULL;
}

static bool is_built_in_unit(const cairn_script_writer *writer, const char *unit) {
    static const char units[] = "flecs.units.";
    return strncmp(unit, units, sizeof units - 1) == 0 && !strchr(unit, '\\') &&
           cairn_lookup(writer->blank, unit);
}

static bool is_plain_member(const cairn_script_writer *writer, const cairn_member *member) {
    const cairn_layout *array = inline_array_of(member);
    return has_name(array ? array->element : member->layout) && !member->validator.name &&
           !member->min.kind && !member->max.kind && !member->catalogue && !member->non_zero &&
           (!member->unit || is_built_in_unit(writer, member->unit));
}

static bool is_plain(const cairn_script_writer *writer, const cairn_layout *layout) {
    const cairn_layout *shape = cairn_layout_saved_as(layout);
    if (has_extras(layout)) {
        return false;
    }
    switch (shape->kind) {
    case CAIRN_KIND_STRUCT:
        for (size_t i = 0; i < shape->member_count; i++) {
            if (!is_plain_member(writer, &shape->members[i])) {
                return false;
            }
        }
        return shape->member_count != 0;
    case CAIRN_KIND_ENUM:
    case CAIRN_KIND_BITMASK:
        return true;
    case CAIRN_KIND_ARRAY:
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_MAP:
        return has_name(shape->element) && (!shape->key || has_name(shape->key));
    default:
        return false;
    }
}

/* ---- Flecs's words ---- */

/* Names in flecs.meta are found first, so nothing hides them. */
static void emit_type_name(cairn_script_writer *writer, uint32_t scope,
                           const cairn_layout *nested) {
    cairn_kind kind = cairn_layout_saved_as(nested)->kind;
    if (!cairn_id_is_none(&nested->id)) {
        cairn_emit_reference(writer, scope, cairn_model_find_id(&writer->model, &nested->id),
                             CAIRN_IN_VALUE);
    } else if (kind == CAIRN_KIND_BYTES) {
        cairn_emit_built_in(writer, scope, "sync.Bytes");
    } else {
        cairn_emit(writer, cairn_kind_name(kind));
    }
}

static void emit_rule(cairn_script_writer *writer, uint32_t scope, const char *relationship,
                      const char *target) {
    if (target) {
        cairn_emit_line(writer);
        cairn_emit(writer, "(");
        cairn_emit_built_in(writer, scope, relationship);
        cairn_emit(writer, ", ");
        cairn_emit(writer, target);
        cairn_emit(writer, ")");
    }
}

static void emit_rules(cairn_script_writer *writer, uint32_t scope, cairn_merge_rule merge,
                       cairn_sync_mode sync) {
    static const char *const rules[] = {NULL,      "KeepBoth", "LastWriter",
                                        "Counter", "AddWins",  "Text"};
    static const char *const modes[] = {NULL, "LatestOnly", "Ephemeral"};
    emit_rule(writer, scope, "sync.Merge", rules[merge]);
    emit_rule(writer, scope, "sync.Sync", modes[sync]);
}

/* The node whose children a search from within a member or constant meets first. */
static uint32_t scope_of_field(const cairn_script_writer *writer, uint32_t type, const char *name) {
    uint32_t node = cairn_model_find_name(&writer->model, type, cairn_text(name))->node;
    return node ? node : type;
}

static void emit_member(cairn_script_writer *writer, uint32_t type, const cairn_member *member) {
    const cairn_layout *array = inline_array_of(member);
    uint32_t scope = scope_of_field(writer, type, member->name);
    bool has_rules = member->merge || member->sync;
    bool is_short = !array && !member->unit && !has_rules;
    cairn_emit_line(writer);
    cairn_emit(writer, is_short ? "" : "member ");
    cairn_emit_name(writer, member->name);
    cairn_emit(writer, is_short ? " = " : "(");
    emit_type_name(writer, is_short ? scope : type, array ? array->element : member->layout);
    if (array) {
        cairn_emit(writer, ", count: ");
        cairn_emit_integer(writer, CAIRN_KIND_U32, array->count);
    }
    if (member->unit) {
        cairn_emit(writer, ", unit: ");
        cairn_emit_built_in(writer, type, member->unit);
    }
    cairn_emit(writer, is_short ? "" : ")");
    if (has_rules) {
        cairn_emit_block(writer, " {");
        emit_rules(writer, scope, member->merge, member->sync);
        cairn_emit_block_end(writer, "}");
    }
}

/* A constant goes without its value while all so far count up from zero, or bit by bit. */
static void emit_constants(cairn_script_writer *writer, uint32_t type, const cairn_layout *layout) {
    bool is_regular = true;
    for (size_t i = 0; i < layout->constant_count; i++) {
        const cairn_constant *constant = &layout->constants[i];
        uint64_t value = (uint64_t)constant->value;
        is_regular &= layout->kind == CAIRN_KIND_ENUM ? value == i : i < 31 && value == 1U << i;
        cairn_emit_line(writer);
        cairn_emit_name(writer, constant->name);
        if (is_regular) {
            cairn_emit(writer, " {}");
            continue;
        }
        cairn_emit(writer, " { (");
        cairn_emit_built_in(writer, scope_of_field(writer, type, constant->name),
                            "flecs.core.constant");
        cairn_emit(writer, ", ");
        cairn_emit(writer, cairn_kind_name(layout->base));
        cairn_emit(writer, "): {");
        cairn_emit_integer(writer, layout->base, value);
        cairn_emit(writer, "} }");
    }
}

static void open_enum(cairn_script_writer *writer, uint32_t type, const cairn_layout *layout) {
    char arguments[32] = "(underlying_type: ";
    const char *base = cairn_kind_name(layout->base);
    size_t size = strlen(arguments);
    memcpy(arguments + size, base, strlen(base) + 1);
    arguments[size + strlen(base)] = ')';
    cairn_kind usual = layout->kind == CAIRN_KIND_ENUM ? CAIRN_KIND_I32 : CAIRN_KIND_U32;
    cairn_emit_open(writer, type, cairn_kind_name(layout->kind),
                    layout->base == usual ? NULL : arguments);
}

static void emit_collection(cairn_script_writer *writer, uint32_t type,
                            const cairn_layout *layout) {
    cairn_emit_line(writer);
    cairn_emit(writer, cairn_kind_name(layout->kind));
    cairn_emit(writer, ": {");
    if (layout->key) {
        cairn_emit(writer, "key_type: ");
        emit_type_name(writer, type, layout->key);
        cairn_emit(writer, ", ");
    }
    cairn_emit(writer, "type: ");
    emit_type_name(writer, type, layout->element);
    if (layout->kind == CAIRN_KIND_ARRAY) {
        cairn_emit(writer, ", count: ");
        cairn_emit_integer(writer, CAIRN_KIND_U32, layout->count);
    }
    cairn_emit(writer, "}");
}

static void emit_plain(cairn_script_writer *writer, uint32_t type, const cairn_layout *layout) {
    const cairn_layout *shape = cairn_layout_saved_as(layout);
    if (shape->kind == CAIRN_KIND_STRUCT) {
        cairn_emit_open(writer, type, "struct", NULL);
        for (size_t i = 0; i < shape->member_count; i++) {
            emit_member(writer, type, &shape->members[i]);
        }
    } else if (shape->element) {
        cairn_emit_move_to(writer, type);
        emit_collection(writer, type, shape);
    } else {
        open_enum(writer, type, shape);
        emit_constants(writer, type, shape);
    }
    emit_rules(writer, type, layout->merge, layout->sync);
}

/* ---- Records ---- */

/* Of layouts, members and constants together, in the order that reads best. */
static const char *const record_keys[] = {"name",     "kind",    "value",   "base",     "count",
                                          "key",      "element", "layout",  "unit",     "merge",
                                          "sync",     "min",     "max",     "nonZero",  "catalogue",
                                          "validate", "default", "members", "constants"};

static void emit_record(cairn_script_writer *writer, uint32_t type, cairn_cursor *in,
                        bool is_nested);

static void emit_record_value(cairn_script_writer *writer, uint32_t type, const char *key,
                              cairn_cursor *in) {
    if (strcmp(key, "members") == 0 || strcmp(key, "constants") == 0) {
        cairn_emit_block(writer, "[");
        for (size_t left = cairn_cbor_read_list(in); left; left--) {
            cairn_emit_line(writer);
            emit_record(writer, type, in, true);
            cairn_emit(writer, ",");
        }
        cairn_emit_block_end(writer, "]");
    } else if (strcmp(key, "default") != 0 && cairn_cbor_next_is(in, CAIRN_CBOR_MAP)) {
        emit_record(writer, type, in, true);
    } else {
        cairn_emit_any(writer, 0, in);
    }
}

static void emit_record_entries(cairn_script_writer *writer, uint32_t type, size_t first) {
    const char *separator = "{";
    for (size_t i = 0; i < CAIRN_COUNT(record_keys); i++) {
        cairn_cursor value =
            cairn_cursor_over(cairn_writer_find_entry(writer, first, record_keys[i]), NULL);
        if (value.at) {
            cairn_emit(writer, separator);
            cairn_emit(writer, record_keys[i]);
            cairn_emit(writer, ": ");
            emit_record_value(writer, type, record_keys[i], &value);
            separator = ", ";
        }
    }
    cairn_emit(writer, "}");
}

/* A nested layout that is a type's is written as that type. */
static void emit_record(cairn_script_writer *writer, uint32_t type, cairn_cursor *in,
                        bool is_nested) {
    size_t first = cairn_writer_push_entries(writer, in);
    cairn_cursor id = cairn_cursor_over(cairn_writer_find_entry(writer, first, "type"), NULL);
    if (is_nested && id.at) {
        uint32_t nested = cairn_model_find_id(&writer->model, cairn_cbor_read_id(&id));
        cairn_emit_reference(writer, type, nested, CAIRN_IN_ANY);
    } else {
        emit_record_entries(writer, type, first);
    }
    writer->entries.count = first;
}

void cairn_emit_type(cairn_script_writer *writer, uint32_t type) {
    const cairn_layout *layout = cairn_writer_node(writer, type)->layout;
    if (!cairn_writer_is(writer, type, CAIRN_PLAN_LITERAL) && is_plain(writer, layout)) {
        emit_plain(writer, type, layout);
        return;
    }
    cairn_emit_move_to(writer, type);
    writer->encoded.size = 0;
    cairn_layout_write_record(layout, &writer->encoded);
    if (cairn_model_got_memory(&writer->model, !writer->encoded.failed)) {
        cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(&writer->encoded), NULL);
        cairn_emit_line(writer);
        cairn_emit(writer, "sync.Layout: ");
        emit_record(writer, type, &in, false);
    }
}
