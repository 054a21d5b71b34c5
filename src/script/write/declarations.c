/* Writing the entities in an order in which each finds what it needs: types, then traits, then
 * bases, then all else as the hierarchy has it. */
#include "base/heap_sort.h"
#include "cairn/script_writer.h"
#include "schema/keys.h"
#include "schema/layout.h"
#include "script/write/writer.h"

enum {
    /* A longer chain of subtrees that should come before each other is cut, which costs only early
     * declarations. */
    MAX_HOIST_DEPTH = 64,
    /* Islands are sorted by so many of their first entities. */
    MAX_KEY_NODES = 8
};

/* ---- Parts ---- */

/* When an entity's parts are written. */
typedef enum moment {
    WITH_VOCABULARY,
    BEFORE_CHILDREN,
    AFTER_CHILDREN,
    NEVER /* The entity's first line has said it. */
} moment;

static bool names_descendant(const cairn_model *model, uint32_t node,
                             const cairn_model_part *part) {
    for (size_t i = part->first_reference; i < part->reference_end; i++) {
        uint32_t named = model->references.items[i];
        if (named != node && cairn_model_contains(model, node, named)) {
            return true;
        }
    }
    return false;
}

/* A literal Prefab tag waits for the children, since one that is made later would get it too. */
static moment moment_of(const cairn_script_writer *writer, uint32_t node,
                        const cairn_model_part *part) {
    const cairn_model *model = &writer->model;
    if (cairn_writer_is(writer, node, CAIRN_PLAN_VOCABULARY) &&
        cairn_writer_is_trait(writer, part)) {
        return WITH_VOCABULARY;
    }
    if (part->section == CAIRN_MODEL_TAG &&
        cairn_model_is(model, part->first, CAIRN_MODEL_PREFAB)) {
        if (cairn_writer_is(writer, node, CAIRN_PLAN_HAS_PREFAB | CAIRN_PLAN_LITERAL)) {
            return cairn_writer_is(writer, node, CAIRN_PLAN_LITERAL) ? AFTER_CHILDREN : NEVER;
        }
    }
    if (part->section == CAIRN_MODEL_BASE && cairn_writer_is(writer, node, CAIRN_PLAN_HAS_BASES)) {
        return NEVER;
    }
    return names_descendant(model, node, part) ? AFTER_CHILDREN : BEFORE_CHILDREN;
}

/* The block that a part must stand in, or NULL. */
static const char *block_of(const cairn_script_writer *writer, uint32_t node,
                            const cairn_model_part *part) {
    static const char off[] = "sync.Off {";
    static const char literal[] = "sync.Literal {";
    if (part->section == CAIRN_MODEL_OFF) {
        return off;
    }
    return cairn_writer_is(writer, node, CAIRN_PLAN_LITERAL) ? literal : NULL;
}

static void change_block(cairn_script_writer *writer, const char **open, const char *wanted) {
    if (*open && *open != wanted) {
        cairn_emit_block_end(writer, "}");
    }
    if (wanted && *open != wanted) {
        cairn_emit_line(writer);
        cairn_emit_block(writer, wanted);
    }
    *open = wanted;
}

static void write_parts(cairn_script_writer *writer, uint32_t node, moment now) {
    const char *block = NULL;
    for (size_t i = 0; i < cairn_writer_node(writer, node)->part_count; i++) {
        const cairn_model_part *part = cairn_model_part_at(&writer->model, node, i);
        if (moment_of(writer, node, part) != now) {
            continue;
        }
        cairn_emit_move_to(writer, node);
        change_block(writer, &block, block_of(writer, node, part));
        cairn_emit_line(writer);
        cairn_emit(writer, part->section == CAIRN_MODEL_OVERRIDE ? "auto_override | " : "");
        cairn_emit_part_name(writer, node, part);
        if (part->type) {
            cairn_emit(writer, ": ");
            cairn_emit_value(writer, node, part);
        }
    }
    change_block(writer, &block, NULL);
}

/* ---- Early declarations ---- */

static void want(cairn_script_writer *writer, uint32_t node) {
    if (!cairn_writer_has_declared(writer, node)) {
        (void)CAIRN_MODEL_PUSH(&writer->model, &writer->wanted, node);
    }
}

static bool node_precedes(const void *left, const void *right) {
    return *(const uint32_t *)left < *(const uint32_t *)right;
}

/* Declares the nodes that are wanted from `first` on, with no parts. */
static void declare_wanted(cairn_script_writer *writer, size_t first) {
    if (writer->wanted.count == first) {
        return;
    }
    uint32_t spare;
    cairn_heap_sort((cairn_heap_order){sizeof spare, node_precedes, &spare},
                    writer->wanted.items + first, writer->wanted.count - first);
    for (size_t i = first; i < writer->wanted.count; i++) {
        if (!cairn_writer_has_declared(writer, writer->wanted.items[i])) {
            cairn_emit_move_to(writer, writer->wanted.items[i]);
        }
    }
    writer->wanted.count = first;
}

static void declare_early_in_island(cairn_script_writer *writer, uint32_t island) {
    size_t first = writer->wanted.count;
    for (uint32_t node = island + 1; node < cairn_writer_node(writer, island)->end;) {
        bool is_inner = cairn_writer_is_island(writer, node);
        if (!is_inner && cairn_writer_is(writer, node, CAIRN_PLAN_EARLY)) {
            want(writer, node);
        }
        node = is_inner ? cairn_writer_node(writer, node)->end : node + 1;
    }
    declare_wanted(writer, first);
}

/* ---- The hierarchy ---- */

static void write_subtree(cairn_script_writer *writer, uint32_t node);

static bool is_loose_island(const cairn_script_writer *writer, uint32_t node) {
    return cairn_writer_is_island(writer, node) && !cairn_writer_node(writer, node)->keeps_place;
}

/* An edit changes an island's id, so its content makes the steadier order. */
static void append_island_key(cairn_script_writer *writer, uint32_t island) {
    cairn_model *model = &writer->model;
    size_t end = cairn_smaller(cairn_model_at(model, island)->end, (size_t)island + MAX_KEY_NODES);
    for (uint32_t node = island; node < end; node++) {
        for (size_t i = 0; i < cairn_model_at(model, node)->part_count; i++) {
            const cairn_model_part *part = cairn_model_part_at(model, node, i);
            cairn_buffer_append(&writer->encoded, &cairn_model_at(model, part->first)->id,
                                sizeof(cairn_id));
            cairn_buffer_append(&writer->encoded, &cairn_model_at(model, part->second)->id,
                                part->second ? sizeof(cairn_id) : 0);
            if (part->type) {
                cairn_model_encode(model, node, part, NULL, &writer->encoded);
            }
        }
    }
}

static bool sort_islands(cairn_script_writer *writer, uint32_t *islands, size_t count) {
    cairn_key *keys = cairn_allocate(&writer->model.host.allocator, count, sizeof *keys);
    writer->encoded.size = 0;
    for (size_t i = 0; keys && i < count; i++) {
        size_t start = writer->encoded.size;
        append_island_key(writer, islands[i]);
        keys[i] = (cairn_key){0, {NULL, writer->encoded.size - start}, islands[i]};
    }
    const uint8_t *at = cairn_buffer_reserve(&writer->encoded, 1) ? writer->encoded.data : NULL;
    bool has_keys = keys && at && !writer->encoded.failed;
    if (has_keys) {
        for (size_t i = 0; i < count; at += keys[i++].bytes.size) {
            keys[i].bytes.data = at;
        }
        cairn_keys_sort(keys, count);
        for (size_t i = 0; i < count; i++) {
            islands[i] = (uint32_t)keys[i].item;
        }
    }
    cairn_deallocate(&writer->model.host.allocator, keys);
    return has_keys;
}

static void write_children(cairn_script_writer *writer, uint32_t parent) {
    cairn_model *model = &writer->model;
    size_t first = writer->wanted.count;
    CAIRN_EACH_CHILD(model, child, parent) {
        if (is_loose_island(writer, child)) {
            (void)CAIRN_MODEL_PUSH(model, &writer->wanted, child);
        } else {
            write_subtree(writer, child);
        }
    }
    size_t end = writer->wanted.count;
    if (end - first > 1) {
        (void)cairn_model_got_memory(
            model, sort_islands(writer, writer->wanted.items + first, end - first));
    }
    for (size_t i = first; i < end; i++) {
        write_subtree(writer, writer->wanted.items[i]);
    }
    writer->wanted.count = first;
}

static void write_subtree(cairn_script_writer *writer, uint32_t node) {
    if (cairn_writer_is(writer, node, CAIRN_PLAN_DONE | CAIRN_PLAN_COPY)) {
        return;
    }
    if (!cairn_writer_has_declared(writer, node)) {
        cairn_emit_move_to(writer, node);
    }
    if (cairn_writer_is_island(writer, node)) {
        declare_early_in_island(writer, node);
    }
    write_parts(writer, node, BEFORE_CHILDREN);
    write_children(writer, node);
    write_parts(writer, node, AFTER_CHILDREN);
    cairn_writer_flag(writer, node, CAIRN_PLAN_DONE);
}

/* ---- Subtrees that go first ---- */

static void write_unit(cairn_script_writer *writer, uint32_t unit, unsigned depth);

static void hoist_bases(cairn_script_writer *writer, uint32_t node, unsigned depth) {
    const cairn_model_node *at = cairn_writer_node(writer, node);
    for (size_t i = 0; at->has_bases && i < at->part_count; i++) {
        const cairn_model_part *part = cairn_model_part_at(&writer->model, node, i);
        if (part->section == CAIRN_MODEL_BASE) {
            write_unit(writer, part->second, depth + 1);
        }
    }
}

/* Before a node is declared out of turn come the bases of those on its path, whose instantiation
 * may make it, and any islands that must be made before it. */
static void prepare(cairn_script_writer *writer, uint32_t node, unsigned depth) {
    for (; node && !cairn_writer_is(writer, node, CAIRN_PLAN_PREPARED);
         node = cairn_writer_node(writer, node)->parent) {
        cairn_writer_flag(writer, node, CAIRN_PLAN_PREPARED);
        hoist_bases(writer, node, depth);
        if (cairn_writer_is(writer, node, CAIRN_PLAN_BLOCKED)) {
            write_unit(writer, cairn_writer_node(writer, node)->parent, depth + 1);
        }
    }
}

/* Wants what the node names and the unit will not have made by then. */
static void want_references(cairn_script_writer *writer, uint32_t unit, uint32_t node) {
    const cairn_model *model = &writer->model;
    for (size_t i = 0; i < cairn_model_at(model, node)->part_count; i++) {
        const cairn_model_part *part = cairn_model_part_at(model, node, i);
        for (size_t at = part->first_reference; at < part->reference_end; at++) {
            uint32_t named = model->references.items[at];
            if ((named < unit || named >= cairn_model_at(model, node)->end) &&
                !writer->plans[named].island) {
                want(writer, named);
            }
        }
    }
}

/* Writes a subtree, after all that it needs. */
static void write_unit(cairn_script_writer *writer, uint32_t unit, unsigned depth) {
    if (cairn_writer_is(writer, unit, CAIRN_PLAN_STARTED | CAIRN_PLAN_DONE) ||
        writer->plans[unit].island || depth > MAX_HOIST_DEPTH) {
        return;
    }
    cairn_writer_flag(writer, unit, CAIRN_PLAN_STARTED);
    prepare(writer, unit, depth);
    size_t first = writer->wanted.count;
    for (uint32_t node = unit; node < cairn_writer_node(writer, unit)->end;) {
        if (cairn_writer_is(writer, node, CAIRN_PLAN_DONE | CAIRN_PLAN_COPY)) {
            node = cairn_writer_node(writer, node)->end;
            continue;
        }
        hoist_bases(writer, node, depth);
        want_references(writer, unit, node++);
    }
    for (size_t i = first; i < writer->wanted.count; i++) {
        prepare(writer, writer->wanted.items[i], depth);
    }
    declare_wanted(writer, first);
    write_subtree(writer, unit);
}

/* ---- Types and traits ---- */

/* Whether the node's traits name nothing that is still to be declared. The rest is then wanted. */
static bool want_trait_targets(cairn_script_writer *writer, uint32_t node) {
    size_t count = writer->wanted.count;
    for (size_t i = 0; i < cairn_writer_node(writer, node)->part_count; i++) {
        const cairn_model_part *part = cairn_model_part_at(&writer->model, node, i);
        if (cairn_writer_is_trait(writer, part) && !writer->plans[part->second].island) {
            want(writer, part->second);
        }
    }
    return writer->wanted.count == count;
}

static void write_traits(cairn_script_writer *writer, uint32_t node) {
    write_parts(writer, node, WITH_VOCABULARY);
    cairn_writer_flag(writer, node, CAIRN_PLAN_HAS_TRAITS);
}

static void write_type(cairn_script_writer *writer, uint32_t type);

static cairn_status write_nested_type(void *context, const cairn_layout *nested) {
    cairn_script_writer *writer = context;
    if (nested->kind != CAIRN_KIND_RUNTIME) {
        write_type(writer, cairn_model_find_id(&writer->model, &nested->id));
    }
    return CAIRN_OK;
}

static void write_type(cairn_script_writer *writer, uint32_t type) {
    const cairn_model_node *at = cairn_writer_node(writer, type);
    if (!at->layout || cairn_writer_is(writer, type, CAIRN_PLAN_KNOWN | CAIRN_PLAN_HAS_LAYOUT)) {
        return;
    }
    (void)cairn_layout_visit_types(at->layout, write_nested_type, writer);
    /* The layout would make its members in its own order. */
    CAIRN_EACH_CHILD(&writer->model, child, type) {
        if (cairn_writer_node(writer, child)->keeps_place &&
            !cairn_writer_is_island(writer, child)) {
            want(writer, child);
        }
    }
    declare_wanted(writer, 0);
    cairn_emit_type(writer, type);
    cairn_writer_flag(writer, type, CAIRN_PLAN_HAS_LAYOUT);
    if (want_trait_targets(writer, type)) {
        write_traits(writer, type);
    }
    writer->wanted.count = 0;
    /* In this scope, a child would be taken for a member. */
    cairn_emit_close(writer);
}

static bool lacks_traits(const cairn_script_writer *writer, uint32_t node) {
    return cairn_writer_is(writer, node, CAIRN_PLAN_VOCABULARY) &&
           !cairn_writer_is(writer, node, CAIRN_PLAN_HAS_TRAITS);
}

static void write_vocabulary(cairn_script_writer *writer) {
    uint32_t count = (uint32_t)writer->model.nodes.count;
    for (uint32_t node = 1; node < count; node++) {
        write_type(writer, node);
    }
    for (uint32_t node = 1; node < count; node++) {
        if (lacks_traits(writer, node)) {
            (void)want_trait_targets(writer, node);
        }
    }
    declare_wanted(writer, 0);
    for (uint32_t node = 1; node < count; node++) {
        if (lacks_traits(writer, node)) {
            write_traits(writer, node);
        }
    }
}

void cairn_writer_draft(cairn_script_writer *writer) {
    writer->text.size = 0;
    writer->has_new_pins = false;
    cairn_emit(writer, CAIRN_SCRIPT_HEADING " It may be overwritten while this line is here.");
    writer->wants_gap = true;
    write_vocabulary(writer);
    write_unit(writer, 0, 0);
    cairn_emit_move_to(writer, 0);
    cairn_emit(writer, "\n");
    (void)cairn_model_got_memory(&writer->model, !writer->text.failed && !writer->encoded.failed);
}
