/* Opening and closing the scopes that a statement needs around it. */
#include "script/write/writer.h"

#include "cairn/script.h"

_Static_assert(CAIRN_WRITER_SCOPE_DEPTH + (3 * CAIRN_MAX_LAYOUT_DEPTH) + CAIRN_MAX_DEFAULT_DEPTH +
                       8 <=
                   CAIRN_MAX_SCRIPT_DEPTH,
               "the deepest layout fits in the deepest scope");

void cairn_emit_line(cairn_script_writer *writer) {
    cairn_emit(writer, writer->wants_gap && !writer->indent ? "\n\n" : "\n");
    size_t width = 2 * (size_t)writer->indent;
    uint8_t *room = cairn_buffer_reserve(&writer->text, width);
    if (room) {
        memset(room, ' ', width);
        writer->text.size += width;
    }
    writer->is_block_empty = false;
    writer->wants_gap = false;
}

void cairn_emit_block(cairn_script_writer *writer, const char *opener) {
    cairn_emit(writer, opener);
    writer->indent++;
    writer->is_block_empty = true;
}

void cairn_emit_block_end(cairn_script_writer *writer, const char *closer) {
    writer->indent--;
    if (!writer->is_block_empty) {
        writer->wants_gap = false;
        cairn_emit_line(writer);
        writer->wants_gap = true;
    }
    cairn_emit(writer, closer);
    writer->is_block_empty = false;
}

bool cairn_writer_has_declared(const cairn_script_writer *writer, uint32_t node) {
    if (!node || cairn_writer_is(writer, node, CAIRN_PLAN_OPENED | CAIRN_PLAN_KNOWN)) {
        return true;
    }
    return cairn_writer_is(writer, node, CAIRN_PLAN_IMPLIED) &&
           !cairn_writer_is(writer, node, CAIRN_PLAN_STATED) &&
           cairn_writer_is(writer, cairn_writer_node(writer, node)->parent, CAIRN_PLAN_HAS_LAYOUT);
}

/* ---- An entity's first line ---- */

/* Below a prefab, the tag goes without saying. */
static bool takes_prefab_keyword(cairn_script_writer *writer, uint32_t node) {
    const cairn_model_node *at = cairn_writer_node(writer, node);
    if (!at->is_prefab ||
        cairn_writer_is(writer, node, CAIRN_PLAN_LITERAL | CAIRN_PLAN_HAS_PREFAB)) {
        return false;
    }
    cairn_writer_flag(writer, node, CAIRN_PLAN_HAS_PREFAB);
    return !cairn_writer_is(writer, at->parent, CAIRN_PLAN_HAS_PREFAB);
}

/* Bases stand there only if they are complete, and have paths from the root. */
static bool takes_bases(const cairn_script_writer *writer, uint32_t node) {
    const cairn_model_node *at = cairn_writer_node(writer, node);
    if (!at->has_bases || cairn_writer_is(writer, node, CAIRN_PLAN_LITERAL | CAIRN_PLAN_OPENED)) {
        return false;
    }
    for (size_t i = 0; i < at->part_count; i++) {
        const cairn_model_part *part = cairn_model_part_at(&writer->model, node, i);
        const cairn_model_node *base = cairn_writer_node(writer, part->second);
        if (part->section == CAIRN_MODEL_BASE &&
            (!cairn_writer_is(writer, part->second, CAIRN_PLAN_DONE) ||
             (base->anchor && base->anchor != part->second))) {
            return false;
        }
    }
    return true;
}

static void emit_bases(cairn_script_writer *writer, uint32_t node) {
    const cairn_model_node *at = cairn_writer_node(writer, node);
    const char *separator = " : ";
    for (size_t i = 0; i < at->part_count; i++) {
        const cairn_model_part *part = cairn_model_part_at(&writer->model, node, i);
        if (part->section == CAIRN_MODEL_BASE) {
            cairn_emit(writer, separator);
            cairn_emit_reference(writer, at->parent, part->second, CAIRN_IN_BARE_PART);
            separator = ", ";
        }
    }
    cairn_writer_flag(writer, node, CAIRN_PLAN_HAS_BASES);
}

static void emit_identity(cairn_script_writer *writer, uint32_t node) {
    const cairn_model_node *at = cairn_writer_node(writer, node);
    if (at->name && cairn_writer_is(writer, node, CAIRN_PLAN_STATED)) {
        char text[CAIRN_ID_TEXT_SIZE];
        cairn_emit_line(writer);
        cairn_emit_built_in(writer, node, "sync.Id");
        cairn_emit(writer, ": ");
        cairn_emit_string(writer, cairn_text(cairn_id_format(&at->id, text)));
    }
    if (at->role != CAIRN_MODEL_CONTENT &&
        !cairn_writer_is(writer, node, CAIRN_PLAN_KNOWN | CAIRN_PLAN_IMPLIED)) {
        cairn_emit_line(writer);
        cairn_emit(writer, "sync.Outside");
    }
}

static void push_scope(cairn_script_writer *writer, uint32_t node) {
    cairn_emit_block(writer, " {");
    writer->scopes[writer->scope_count++] = node;
}

/* The innermost scope is that of the node's parent. */
static void open_child(cairn_script_writer *writer, uint32_t node, const char *kind,
                       const char *arguments) {
    const cairn_model_node *at = cairn_writer_node(writer, node);
    bool has_bases = !kind && takes_bases(writer, node);
    kind = !kind && takes_prefab_keyword(writer, node) ? "prefab" : kind;
    cairn_emit_line(writer);
    if (kind) {
        cairn_emit(writer, kind);
        cairn_emit(writer, " ");
    }
    if (at->name) {
        cairn_emit_name(writer, at->name);
    } else if (cairn_writer_is_island(writer, node)) {
        cairn_emit(writer, "_");
    } else {
        char text[CAIRN_ID_TEXT_SIZE];
        cairn_emit(writer, "#");
        cairn_emit(writer, cairn_id_format(&at->id, text));
    }
    cairn_emit(writer, arguments ? arguments : "");
    if (has_bases) {
        emit_bases(writer, node);
    }
    push_scope(writer, node);
    if (!cairn_writer_is(writer, node, CAIRN_PLAN_OPENED)) {
        cairn_writer_flag(writer, node, CAIRN_PLAN_OPENED);
        emit_identity(writer, node);
    }
}

/* ---- Moving about ---- */

void cairn_emit_close(cairn_script_writer *writer) {
    writer->scope_count--;
    cairn_emit_block_end(writer, "}");
}

static uint32_t innermost(const cairn_script_writer *writer) {
    return writer->scope_count ? writer->scopes[writer->scope_count - 1] : 0;
}

/* Comes back to an entity without the scopes between, which leaves room for more below it. */
static void reopen_by_id(cairn_script_writer *writer, uint32_t node) {
    while (writer->scope_count > CAIRN_WRITER_PATH_DEPTH) {
        cairn_emit_close(writer);
    }
    cairn_emit_line(writer);
    cairn_emit_id(writer, node);
    push_scope(writer, node);
}

/* Ordered children take their places as they are made. */
static void declare_siblings_before(cairn_script_writer *writer, uint32_t node) {
    uint32_t *next = &writer->plans[cairn_writer_node(writer, node)->parent].next_child;
    for (; *next < node; *next = cairn_writer_node(writer, *next)->end) {
        if (!cairn_writer_has_declared(writer, *next) && !cairn_writer_is_island(writer, *next)) {
            open_child(writer, *next, NULL, NULL);
            cairn_emit_close(writer);
        }
    }
}

void cairn_emit_open(cairn_script_writer *writer, uint32_t node, const char *kind,
                     const char *arguments) {
    const cairn_model_node *at = cairn_writer_node(writer, node);
    cairn_emit_move_to(writer, at->parent);
    if (writer->scope_count == CAIRN_WRITER_SCOPE_DEPTH) {
        reopen_by_id(writer, at->parent);
    }
    if (at->keeps_place) {
        declare_siblings_before(writer, node);
    }
    open_child(writer, node, kind, arguments);
}

void cairn_emit_move_to(cairn_script_writer *writer, uint32_t node) {
    while (!cairn_model_contains(&writer->model, innermost(writer), node)) {
        cairn_emit_close(writer);
    }
    const cairn_model_node *at = cairn_writer_node(writer, node);
    if (innermost(writer) == node) {
        return;
    }
    if (at->depth > CAIRN_WRITER_PATH_DEPTH && innermost(writer) != at->parent &&
        cairn_writer_is(writer, node, CAIRN_PLAN_OPENED)) {
        reopen_by_id(writer, node);
    } else {
        cairn_emit_open(writer, node, NULL, NULL);
    }
}
