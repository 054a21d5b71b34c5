/* Spelling entities so that a script's search for a name finds the one that is meant. */
#include "ecs/authoring.h"
#include "script/source.h"
#include "script/write/writer.h"

/* ---- One name ---- */

static const char *const reserved_words[] = {
    "_",      "assembly", "auto_override", "const",  "continue", "else",    "export",
    "false",  "fn",       "for",           "if",     "in",       "include", "match",
    "module", "mut",      "new",           "prefab", "prop",     "slot",    "template",
    "this",   "true",     "using",         "with"};

static bool is_word_byte(uint8_t byte) {
    return cairn_is_letter(byte) || cairn_is_digit(byte);
}

bool cairn_is_identifier(cairn_bytes name) {
    for (size_t i = 0; i < name.size; i++) {
        if (!is_word_byte(name.data[i])) {
            return false;
        }
    }
    return name.size && cairn_is_letter(name.data[0]);
}

static bool is_reserved(cairn_bytes name) {
    for (size_t i = 0; name.data && i < CAIRN_COUNT(reserved_words); i++) {
        if (name.data[0] == (uint8_t)reserved_words[i][0] &&
            cairn_bytes_equal(name, cairn_text(reserved_words[i]))) {
            return true;
        }
    }
    return false;
}

bool cairn_is_plain_name(cairn_bytes name) {
    return cairn_is_identifier(name) && !is_reserved(name);
}

typedef enum style {
    BARE,   /* A backslash before all but letters and digits, which only ASCII may have. */
    QUOTED, /* Between the quotes of a name. */
    STRING  /* A path of cairn/host.h, between the quotes of a string. */
} style;

/* A dot does not end a step after a '<' that is still open. */
static bool has_open_angle(const char *name) {
    size_t angles = 0;
    for (; *name; name++) {
        angles += *name == '<';
        angles -= *name == '>' && angles;
    }
    return angles != 0;
}

static const char *escape_in_string(char byte, bool is_first) {
    if (byte == '\\') {
        return "\\\\\\";
    }
    if (byte == '.' || (byte == '#' && is_first)) {
        return "\\\\";
    }
    return strchr("\"{$", byte) ? "\\" : "";
}

static void emit_step(cairn_script_writer *writer, const char *name, style spelling) {
    const char *escaped = spelling == QUOTED && has_open_angle(name) ? ".\\\"{$<" : ".\\\"{$";
    for (const char *at = name; *at; at++) {
        if (!is_word_byte((uint8_t)*at) && spelling == STRING) {
            cairn_emit(writer, escape_in_string(*at, at == name));
        } else if (!is_word_byte((uint8_t)*at) && (spelling == BARE || strchr(escaped, *at))) {
            cairn_emit(writer, "\\");
        }
        cairn_buffer_append_byte(&writer->text, (uint8_t)*at);
    }
}

void cairn_emit_name(cairn_script_writer *writer, const char *name) {
    if (cairn_is_plain_name(cairn_text(name))) {
        cairn_emit(writer, name);
        return;
    }
    cairn_emit(writer, strcmp(name, "_") == 0 ? "\"\\" : "\"");
    emit_step(writer, name, QUOTED);
    cairn_emit(writer, "\"");
}

void cairn_emit_id(cairn_script_writer *writer, uint32_t node) {
    char text[CAIRN_ID_TEXT_SIZE];
    cairn_emit(writer, "#");
    cairn_emit(writer, cairn_id_format(&cairn_writer_node(writer, node)->id, text));
    if (!cairn_writer_is(writer, node, CAIRN_PLAN_PINNED | CAIRN_PLAN_KNOWN)) {
        cairn_writer_flag(writer, node, CAIRN_PLAN_PINNED);
        writer->has_new_pins |=
            !cairn_writer_is(writer, node, CAIRN_PLAN_STATED) || writer->plans[node].island;
    }
}

/* ---- What a search meets on its way ---- */

static bool is_taken(const cairn_script_writer *writer, uint32_t parent, cairn_bytes name) {
    cairn_entity built_in = writer->plans[parent].built_in;
    return cairn_model_find_name(&writer->model, parent, name) ||
           (built_in && cairn_entity_find_child(writer->blank, built_in, name));
}

/* Whether a search from `scope` may stop before it comes to the children of `start`. */
static bool is_hidden(const cairn_script_writer *writer, uint32_t scope, uint32_t start,
                      cairn_bytes name) {
    const cairn_model *model = &writer->model;
    uint32_t meta = cairn_model_find_entity(model, model->words[CAIRN_MODEL_META]);
    if (cairn_entity_find_child(writer->blank, writer->blank_meta, name) ||
        (meta && is_taken(writer, meta, name)) ||
        cairn_model_at(model, scope)->depth >
            cairn_model_at(model, start)->depth + CAIRN_WRITER_PATH_DEPTH) {
        return true;
    }
    for (; scope != start; scope = cairn_model_at(model, scope)->parent) {
        if (is_taken(writer, scope, name)) {
            return true;
        }
    }
    return false;
}

/* Whether a name in flecs.core or sync, which are searched last, is found without its path. */
static bool is_found_last(const cairn_script_writer *writer, uint32_t scope, cairn_bytes name) {
    const cairn_model *model = &writer->model;
    uint32_t core = cairn_model_find_entity(model, model->words[CAIRN_MODEL_CORE]);
    const cairn_model_name *in_core = core ? cairn_model_find_name(model, core, name) : NULL;
    return cairn_is_plain_name(name) && !is_hidden(writer, scope, 0, name) &&
           !is_taken(writer, 0, name) &&
           (!in_core || cairn_writer_is(writer, in_core->node, CAIRN_PLAN_KNOWN));
}

void cairn_emit_built_in(cairn_script_writer *writer, uint32_t scope, const char *path) {
    static const char core[] = "flecs.core.";
    if (strncmp(path, core, sizeof core - 1) == 0 &&
        is_found_last(writer, scope, cairn_text(path + sizeof core - 1))) {
        path += sizeof core - 1;
    } else if (is_hidden(writer, scope, 0, cairn_bytes_at(path, strcspn(path, ".")))) {
        cairn_emit(writer, "#0.");
    }
    cairn_emit(writer, path);
}

/* ---- Paths ---- */

/* The named nodes from below `start` down to `target`. */
typedef struct route {
    uint32_t start;
    uint32_t target;
    cairn_bytes head;
    bool is_plain; /* Every step is an identifier. */
    bool is_ascii;
    bool has_control;
} route;

static route trace(const cairn_script_writer *writer, uint32_t start, uint32_t target) {
    route found = {.start = start, .target = target, .is_plain = true, .is_ascii = true};
    for (uint32_t node = target; node != start; node = cairn_writer_node(writer, node)->parent) {
        found.head = cairn_text(cairn_writer_node(writer, node)->name);
        found.is_plain &= cairn_is_identifier(found.head);
        for (size_t i = 0; !found.is_plain && i < found.head.size; i++) {
            found.is_ascii &= found.head.data[i] < 0x80;
            found.has_control |= found.head.data[i] < ' ';
        }
    }
    return found;
}

static void emit_steps(cairn_script_writer *writer, uint32_t start, uint32_t node, style spelling) {
    const cairn_model_node *at = cairn_writer_node(writer, node);
    if (at->parent != start) {
        emit_steps(writer, start, at->parent, spelling);
        cairn_emit(writer, ".");
    }
    emit_step(writer, at->name, spelling);
}

static void emit_route(cairn_script_writer *writer, const route *way, const char *prefix,
                       style spelling) {
    cairn_emit(writer, prefix);
    emit_steps(writer, way->start, way->target, spelling);
    cairn_emit(writer, spelling == BARE ? "" : "\"");
}

typedef struct mention {
    uint32_t scope;
    uint32_t target;
    uint32_t relationship; /* If the target is that of a pair, whose children may come first. */
    cairn_reference_place place;
} mention;

/* The added statements and values are spelled like paths that start with `sync`. */
static bool is_route_hidden(const cairn_script_writer *writer, mention use, const route *way) {
    return is_hidden(writer, use.scope, way->start, way->head) ||
           (use.relationship && is_taken(writer, use.relationship, way->head)) ||
           (cairn_bytes_equal(way->head, cairn_text("sync")) &&
            !cairn_writer_is(writer, use.target, CAIRN_PLAN_KNOWN));
}

/* False if no path from `start` will do. In a value, the name of an exported constant stands for
 * the constant's value. */
static bool emit_path(cairn_script_writer *writer, mention use, uint32_t start) {
    if (cairn_writer_node(writer, use.target)->depth >
        cairn_writer_node(writer, start)->depth + CAIRN_WRITER_PATH_DEPTH) {
        return false;
    }
    route way = trace(writer, start, use.target);
    bool is_value = use.place >= CAIRN_IN_VALUE;
    bool is_found = !is_route_hidden(writer, use, &way);
    bool may_be_bare =
        way.is_ascii && !way.has_control &&
        !(is_value && cairn_model_has_tag(&writer->model, use.target, CAIRN_MODEL_EXPORTED));
    bool starts_well = cairn_is_letter(way.head.data[0]) && !is_reserved(way.head);
    bool prefers_bare = way.is_plain || use.place != CAIRN_IN_PART;
    bool may_be_rooted = !start && may_be_bare;
    if (is_found && may_be_bare && starts_well && prefers_bare) {
        emit_route(writer, &way, "", BARE);
    } else if (is_found && !is_value && (use.place == CAIRN_IN_PART || !may_be_rooted)) {
        emit_route(writer, &way, "\"", QUOTED);
    } else if (may_be_rooted) {
        emit_route(writer, &way, "#0.", BARE);
    } else if (!start && use.place == CAIRN_IN_VALUE && !way.has_control) {
        emit_route(writer, &way, "\"", STRING);
    } else {
        return false;
    }
    return true;
}

static bool is_found_by_name(const cairn_script_writer *writer, mention use) {
    const cairn_model *model = &writer->model;
    const cairn_model_node *target = cairn_model_at(model, use.target);
    cairn_bytes name = cairn_text(target->name);
    if (!cairn_is_plain_name(name)) {
        return false;
    }
    if (cairn_model_is(model, use.relationship, CAIRN_MODEL_MERGE) ||
        cairn_model_is(model, use.relationship, CAIRN_MODEL_SYNC)) {
        return cairn_model_is(model, target->parent, CAIRN_MODEL_SYNC_MODULE);
    }
    if (use.relationship && is_taken(writer, use.relationship, name)) {
        const cairn_layout *layout = cairn_model_at(model, use.relationship)->layout;
        return target->parent == use.relationship &&
               ((layout && layout->kind == CAIRN_KIND_ENUM) ||
                cairn_model_has_tag(model, use.relationship, CAIRN_MODEL_ONE_OF));
    }
    if (!cairn_writer_is(writer, use.target, CAIRN_PLAN_KNOWN)) {
        return false;
    }
    return cairn_model_is(model, target->parent, CAIRN_MODEL_META) ||
           ((cairn_model_is(model, target->parent, CAIRN_MODEL_CORE) ||
             cairn_model_is(model, use.target, CAIRN_MODEL_MERGE) ||
             cairn_model_is(model, use.target, CAIRN_MODEL_SYNC)) &&
            is_found_last(writer, use.scope, name));
}

/* A path starts in the scope itself, at the unnamed entity around both, or at the root. The scope
 * of a member's type is not the same in every spelling, so no path starts there. */
static bool emit_any_path(cairn_script_writer *writer, mention use) {
    const cairn_model *model = &writer->model;
    const cairn_model_node *scope = cairn_model_at(model, use.scope);
    uint32_t anchor = cairn_model_at(model, use.target)->anchor;
    if (anchor == use.target || !cairn_model_contains(model, anchor, use.scope)) {
        return false;
    }
    bool is_below = use.scope != use.target && cairn_model_contains(model, use.scope, use.target) &&
                    !scope->layout && !cairn_model_at(model, scope->parent)->layout &&
                    !cairn_writer_is(writer, use.scope, CAIRN_PLAN_KNOWN);
    return (is_below && emit_path(writer, use, use.scope)) || emit_path(writer, use, anchor);
}

static void emit_mention(cairn_script_writer *writer, mention use) {
    if (is_found_by_name(writer, use)) {
        cairn_emit(writer, cairn_writer_node(writer, use.target)->name);
    } else if (!emit_any_path(writer, use)) {
        cairn_emit_id(writer, use.target);
    }
}

void cairn_emit_reference(cairn_script_writer *writer, uint32_t scope, uint32_t target,
                          cairn_reference_place place) {
    emit_mention(writer, (mention){scope, target, 0, place});
}

void cairn_emit_part_name(cairn_script_writer *writer, uint32_t scope,
                          const cairn_model_part *part) {
    cairn_reference_place place =
        part->section == CAIRN_MODEL_OVERRIDE ? CAIRN_IN_BARE_PART : CAIRN_IN_PART;
    cairn_emit(writer, part->second ? "(" : "");
    cairn_emit_reference(writer, scope, part->first, place);
    if (part->second) {
        cairn_emit(writer, ", ");
        emit_mention(writer, (mention){scope, part->second, part->first, place});
        cairn_emit(writer, ")");
    }
}
