/* Writing the reference blocks: the definitions, which may use more, and then the outside entities.
 */
#include "host/path.h"
#include "schema/layout.h"
#include "snapshot/write/encoder.h"

typedef struct reference_pass {
    cairn_encoder *encoder;
    CAIRN_ARRAY(cairn_reference) written;
    cairn_buffer path;
} reference_pass;

/* A definition whose parts are being read. */
typedef struct definition {
    reference_pass *pass;
    uint32_t node;
    cairn_entity_block block;
} definition;

static cairn_status write_reference(reference_pass *pass, uint32_t node, const cairn_row *row,
                                    const cairn_entity_block *block) {
    cairn_encoder *encoder = pass->encoder;
    const cairn_outline *outline = &encoder->outline;
    cairn_node entity = outline->nodes.items[node];
    cairn_id parent = outline->nodes.items[entity.parent].id;
    cairn_digest *digest = cairn_arena_allocate(&encoder->planner.arena, 1, sizeof *digest);
    if (!digest || !CAIRN_PUSH(&outline->host.allocator, &pass->written,
                               (cairn_reference){entity.id, digest})) {
        return CAIRN_FAIL_MEMORY(outline->error);
    }
    pass->path.size = 0;
    CAIRN_TRY(cairn_path_write(&outline->host, entity.entity, &pass->path, outline->error));
    cairn_entity_block whole = *block;
    whole.path = cairn_buffer_bytes(&pass->path);
    whole.parent = entity.parent ? &parent : NULL;
    return cairn_encoder_write(encoder, node, row, &whole, digest);
}

static bool define_child(cairn_encoder *encoder, uint32_t child) {
    cairn_outline *outline = &encoder->outline;
    if (cairn_outline_is_selected(outline, child) ||
        cairn_outline_is_implied(outline, outline->nodes.items[child].entity)) {
        return false;
    }
    cairn_outline_define(outline, child);
    return true;
}

static bool define_unlisted_child(cairn_encoder *encoder, uint32_t child) {
    (void)define_child(encoder, child);
    return false;
}

static cairn_status write_with_parts(void *context, const cairn_batch *batch) {
    definition *read = context;
    cairn_encoder *encoder = read->pass->encoder;
    cairn_row row = {batch, 0, NULL};
    CAIRN_TRY(cairn_encoder_plan(encoder, &row));
    if (read->block.layout || row.plan->is_prefab) {
        CAIRN_TRY(cairn_encoder_order(encoder, read->node,
                                      row.plan->is_ordered ? define_child : define_unlisted_child,
                                      &read->block));
    }
    return write_reference(read->pass, read->node, &row, &read->block);
}

static cairn_status define_nested_type(void *context, const cairn_layout *nested) {
    cairn_outline *outline = context;
    cairn_entity type = 0;
    CAIRN_TRY(outline->host.find_ids(outline->host.world, &nested->id, 1, &type, outline->error));
    if (!type) {
        return CAIRN_FAIL(outline->error, CAIRN_ERROR_LAYOUT,
                          "a layout nests a type that the host does not have");
    }
    cairn_outline_define(outline, cairn_outline_find(outline, type));
    return outline->status;
}

static cairn_status write_definition(reference_pass *pass, uint32_t node) {
    cairn_outline *outline = &pass->encoder->outline;
    cairn_node entity = outline->nodes.items[node];
    cairn_entity_block block = {0};
    if (entity.flags & CAIRN_NODE_TYPE) {
        const cairn_saved_type *type = NULL;
        CAIRN_TRY(cairn_planner_type(&pass->encoder->planner, node, &type));
        CAIRN_TRY(cairn_layout_visit_types(type->layout, define_nested_type, outline));
        block.layout = &type->hash;
    }
    if (cairn_outline_is_selected(outline, node) || entity.flags & CAIRN_NODE_BUILT_IN) {
        return write_reference(pass, node, NULL, &block);
    }
    return outline->host.read(outline->host.world, &entity.entity, 1, write_with_parts,
                              &(definition){pass, node, block}, outline->error);
}

static cairn_status write_all(reference_pass *pass, cairn_bytes tops, cairn_digest *root) {
    cairn_outline *outline = &pass->encoder->outline;
    for (size_t i = 0; i < outline->definitions.count; i++) {
        CAIRN_TRY(write_definition(pass, outline->definitions.items[i]));
    }
    size_t defined = pass->written.count;
    for (uint32_t node = outline->selected_end; node < outline->nodes.count; node++) {
        uint32_t use =
            outline->nodes.items[node].flags & (CAIRN_NODE_MENTIONED | CAIRN_NODE_DEFINED);
        if (use == CAIRN_NODE_MENTIONED) {
            CAIRN_TRY(write_reference(pass, node, NULL, &(cairn_entity_block){0}));
        }
    }
    const cairn_reference *items = pass->written.items;
    cairn_references outside = {items ? items + defined : NULL, pass->written.count - defined};
    return cairn_root_compose(&pass->encoder->writer, tops, (cairn_references){items, defined},
                              outside, root);
}

cairn_status cairn_encode_references(cairn_encoder *encoder, cairn_bytes tops, cairn_digest *root) {
    const cairn_allocator *allocator = &encoder->outline.host.allocator;
    reference_pass pass = {.encoder = encoder, .path = {.allocator = *allocator}};
    cairn_status status = write_all(&pass, tops, root);
    cairn_buffer_free(&pass.path);
    cairn_deallocate(allocator, pass.written.items);
    return status;
}
