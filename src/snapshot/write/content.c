/* Writing the selected entities a level at a time, deepest first, so that hash batches stay full.
 */
#include "base/sort.h"
#include "snapshot/levels.h"
#include "snapshot/write/encoder.h"

enum {
    READ_BATCH = 1024
};

/* The arrays are indexed by selected node. Node zero is the parent of the top entities. */
typedef struct content_pass {
    cairn_encoder *encoder;
    cairn_digest *digests;
    uint32_t *children;
    uint32_t *child_starts;
    cairn_levels levels;
    const uint32_t *next;     /* The node of the next row that the host visits. */
    const uint32_t *siblings; /* Those whose keys are being listed. */
    cairn_buffer key;
    cairn_buffer listed;
} content_pass;

static cairn_status group_children(content_pass *pass) {
    const cairn_outline *outline = &pass->encoder->outline;
    uint32_t end = outline->selected_end;
    uint32_t *parents = cairn_allocate(&outline->host.allocator, end, sizeof *parents);
    if (!parents) {
        return CAIRN_FAIL_MEMORY(outline->error);
    }
    parents[0] = end; /* Nobody's child. */
    for (uint32_t node = 1; node < end; node++) {
        uint32_t parent = outline->nodes.items[node].parent;
        parents[node] = parent < end ? parent : 0;
    }
    cairn_sort_into_groups(parents, sizeof *parents, end, pass->children, pass->child_starts,
                           (size_t)end + 1);
    cairn_deallocate(&outline->host.allocator, parents);
    return CAIRN_OK;
}

static void write_key(const cairn_outline *outline, uint32_t child, cairn_buffer *key) {
    const cairn_node *node = &outline->nodes.items[child];
    bool names_parent = node->parent >= outline->selected_end;
    cairn_child_key_write(key, names_parent ? &outline->nodes.items[node->parent].id : NULL,
                          cairn_text(node->name), &node->id);
}

static cairn_bytes key_to_sort(void *context, uint32_t child) {
    content_pass *pass = context;
    pass->key.size = 0;
    write_key(&pass->encoder->outline, child, &pass->key);
    return cairn_buffer_bytes(&pass->key);
}

static const cairn_digest *sibling_entry(void *context, size_t index, cairn_buffer *key) {
    const content_pass *pass = context;
    write_key(&pass->encoder->outline, pass->siblings[index], key);
    return &pass->digests[pass->siblings[index]];
}

/* Unnamed entities that were made one after another need no sorting, and big families are such. */
static bool are_unnamed_in_order(const cairn_node *nodes, const uint32_t *siblings, size_t count) {
    const cairn_node *previous = NULL;
    for (size_t i = 0; i < count; i++) {
        const cairn_node *node = &nodes[siblings[i]];
        if (node->name || (previous && (previous->parent != node->parent ||
                                        cairn_id_compare(&previous->id, &node->id) > 0))) {
            return false;
        }
        previous = node;
    }
    return true;
}

static cairn_status compose_children(content_pass *pass, uint32_t parent, cairn_buffer *out) {
    cairn_encoder *encoder = pass->encoder;
    uint32_t *siblings = pass->children + pass->child_starts[parent];
    size_t count = pass->child_starts[parent + 1] - pass->child_starts[parent];
    if (!are_unnamed_in_order(encoder->outline.nodes.items, siblings, count) &&
        !(cairn_buffer_reserve(&pass->key, CAIRN_MST_MAX_KEY_SIZE + 1) &&
          cairn_sort_by_key(&out->allocator, siblings, count, key_to_sort, pass))) {
        return CAIRN_FAIL_MEMORY(encoder->outline.error);
    }
    pass->siblings = siblings;
    return cairn_children_compose(&encoder->writer, sibling_entry, pass, count, out);
}

static bool is_selected(cairn_encoder *encoder, uint32_t child) {
    return cairn_outline_is_selected(&encoder->outline, child);
}

static cairn_status write_row(content_pass *pass, uint32_t node, const cairn_row *row) {
    cairn_encoder *encoder = pass->encoder;
    cairn_entity_block block;
    block.parent = NULL;
    block.layout = NULL;
    block.path = block.order = block.children = (cairn_bytes){0};
    if (encoder->outline.nodes.items[node].flags & CAIRN_NODE_TYPE) {
        const cairn_saved_type *type = NULL;
        CAIRN_TRY(cairn_planner_type(&encoder->planner, node, &type));
        block.layout = &type->hash;
    }
    if (block.layout || row->plan->is_prefab) {
        cairn_outline_define(&encoder->outline, node);
    }
    if (pass->child_starts[node] != pass->child_starts[node + 1]) {
        CAIRN_TRY(compose_children(pass, node, &pass->listed));
        block.children = cairn_buffer_bytes(&pass->listed);
        if (row->plan->is_ordered) {
            CAIRN_TRY(cairn_encoder_order(encoder, node, is_selected, &block));
        }
    }
    return cairn_encoder_write(encoder, node, row, &block, &pass->digests[node]);
}

static cairn_status write_batch(void *context, const cairn_batch *batch) {
    content_pass *pass = context;
    bool plans_vary = cairn_encoder_plans_vary(pass->encoder, batch);
    for (cairn_row row = {batch, 0, NULL}; row.index < batch->count; row.index++) {
        if (!row.plan || plans_vary) {
            CAIRN_TRY(cairn_encoder_plan(pass->encoder, &row));
        }
        CAIRN_TRY(write_row(pass, *pass->next++, &row));
    }
    return CAIRN_OK;
}

static cairn_status write_level(content_pass *pass, size_t depth) {
    const cairn_outline *outline = &pass->encoder->outline;
    const uint32_t *end = pass->levels.items + pass->levels.starts[depth + 1];
    for (pass->next = pass->levels.items + pass->levels.starts[depth]; pass->next < end;) {
        cairn_entity entities[READ_BATCH];
        size_t count = cairn_smaller((size_t)(end - pass->next), READ_BATCH);
        for (size_t i = 0; i < count; i++) {
            entities[i] = outline->nodes.items[pass->next[i]].entity;
        }
        CAIRN_TRY(outline->host.read(outline->host.world, entities, count, write_batch, pass,
                                     outline->error));
    }
    return cairn_block_writer_flush(&pass->encoder->writer);
}

static cairn_status write_all(content_pass *pass, cairn_buffer *tops) {
    const cairn_outline *outline = &pass->encoder->outline;
    CAIRN_TRY(cairn_levels_build(&outline->host.allocator, &outline->nodes.items->parent,
                                 sizeof(cairn_node), outline->nodes.count, outline->selected_end,
                                 &pass->levels, outline->error));
    CAIRN_TRY(group_children(pass));
    for (size_t depth = CAIRN_MAX_HIERARCHY_DEPTH; depth > 0; depth--) {
        if (pass->levels.starts[depth] != pass->levels.starts[depth + 1]) {
            CAIRN_TRY(write_level(pass, depth));
        }
    }
    return compose_children(pass, 0, tops);
}

cairn_status cairn_encode_content(cairn_encoder *encoder, cairn_buffer *tops) {
    const cairn_allocator *allocator = &encoder->outline.host.allocator;
    size_t count = encoder->outline.selected_end;
    content_pass pass = {.encoder = encoder,
                         .digests = cairn_allocate(allocator, count, sizeof(cairn_digest)),
                         .children = cairn_allocate(allocator, count + 1, 2 * sizeof(uint32_t)),
                         .key = {.allocator = *allocator},
                         .listed = {.allocator = *allocator}};
    cairn_status status;
    if (pass.digests && pass.children) {
        pass.child_starts = pass.children + count;
        status = write_all(&pass, tops);
    } else {
        status = CAIRN_FAIL_MEMORY(encoder->outline.error);
    }
    cairn_buffer_free(&pass.listed);
    cairn_buffer_free(&pass.key);
    cairn_deallocate(allocator, pass.levels.items);
    cairn_deallocate(allocator, pass.children);
    cairn_deallocate(allocator, pass.digests);
    return status;
}
