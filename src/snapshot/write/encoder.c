/* Writing the block of one entity of a host. */
#include "snapshot/write/encoder.h"

#include "host/path.h"

static bool mention_entity(void *context, cairn_entity entity, cairn_id *id) {
    cairn_outline *outline = context;
    uint32_t node = cairn_outline_find(outline, entity);
    cairn_outline_mention(outline, node);
    *id = outline->nodes.items[node].id;
    return node != 0;
}

static bool is_alive(void *context, cairn_entity entity) {
    return cairn_outline_find(context, entity) != 0;
}

cairn_status cairn_encoder_open(cairn_encoder *encoder, const cairn_host *host,
                                const cairn_selection *selection, const cairn_store *store,
                                cairn_error *error) {
    CAIRN_TRY(cairn_host_open(host, &encoder->outline.host, error));
    const cairn_allocator *allocator = &encoder->outline.host.allocator;
    cairn_block_writer_init(&encoder->writer, allocator, store, error);
    encoder->planner = (cairn_planner){.outline = &encoder->outline,
                                       .writer = &encoder->writer,
                                       .arena = {.allocator = *allocator}};
    encoder->env = (cairn_codec_env){.id_of = mention_entity,
                                     .has_id = is_alive,
                                     .context = &encoder->outline,
                                     .allocator = allocator};
    encoder->pairs.allocator = *allocator;
    encoder->order.allocator = *allocator;
    CAIRN_TRY(encoder->writer.status);
    return cairn_outline_select(&encoder->outline, selection, encoder->writer.kernel, error);
}

void cairn_encoder_free(cairn_encoder *encoder) {
    const cairn_allocator *allocator = &encoder->outline.host.allocator;
    cairn_deallocate(allocator, encoder->ids.items);
    cairn_deallocate(allocator, encoder->children.items);
    cairn_buffer_free(&encoder->order);
    cairn_buffer_free(&encoder->pairs);
    cairn_planner_free(&encoder->planner);
    cairn_block_writer_free(&encoder->writer);
    cairn_outline_free(&encoder->outline);
}

bool cairn_encoder_plans_vary(const cairn_encoder *encoder, const cairn_batch *batch) {
    for (size_t i = 0; i < batch->column_count; i++) {
        if (cairn_outline_is_rule(&encoder->outline, &batch->columns[i])) {
            return true;
        }
    }
    return false;
}

cairn_status cairn_encoder_plan(cairn_encoder *encoder, cairn_row *row) {
    bool omits_rules =
        cairn_encoder_plans_vary(encoder, row->batch) &&
        cairn_outline_has_rules_in_layout(&encoder->outline, row->batch->entities[row->index]);
    return cairn_planner_plan(&encoder->planner, row->batch, omits_rules, &row->plan);
}

cairn_status cairn_encoder_order(cairn_encoder *encoder, uint32_t node,
                                 bool (*is_listed)(cairn_encoder *encoder, uint32_t child),
                                 cairn_entity_block *block) {
    cairn_outline *outline = &encoder->outline;
    encoder->children.count = 0;
    encoder->ids.count = 0;
    CAIRN_TRY(cairn_host_append_children(&outline->host, outline->nodes.items[node].entity,
                                         &encoder->children, outline->error));
    for (size_t i = 0; i < encoder->children.count; i++) {
        uint32_t child = cairn_outline_find(outline, encoder->children.items[i]);
        if (child && is_listed(encoder, child) &&
            !CAIRN_PUSH(&outline->host.allocator, &encoder->ids, outline->nodes.items[child].id)) {
            return CAIRN_FAIL_MEMORY(outline->error);
        }
    }
    CAIRN_TRY(outline->status);
    CAIRN_TRY(cairn_order_compose(&encoder->writer, encoder->ids.items, encoder->ids.count,
                                  &encoder->order));
    block->order = cairn_buffer_bytes(&encoder->order);
    return CAIRN_OK;
}

/* Appends all of a section that follows its head. */
CAIRN_INLINE cairn_status write_values(cairn_encoder *encoder, const cairn_row *row,
                                       cairn_section section, cairn_buffer *out) {
    const cairn_section_plan *plan = &row->plan->sections[section];
    cairn_error *error = encoder->outline.error;
    for (size_t i = 0; i < plan->step_count; i++) {
        const cairn_plan_step *step = &plan->steps[i];
        const cairn_column *column = &row->batch->columns[step->column];
        const void *value = cairn_column_value(column, row->index);
        cairn_status status = cairn_codec_encode(step->codec, value, &encoder->env, out, error);
        if (CAIRN_UNLIKELY(status != CAIRN_OK)) {
            cairn_error_in_host_part(error, &encoder->outline.host, column->part);
            return status;
        }
        if (step->after.size) {
            cairn_buffer_append(out, step->after.data, step->after.size);
        }
    }
    return CAIRN_OK;
}

CAIRN_INLINE cairn_status write_with_parts(cairn_encoder *encoder, const cairn_row *row,
                                           cairn_entity_block *block) {
    for (int section = 0; section < CAIRN_SECTION_COUNT; section++) {
        block->sections[section] = row->plan->sections[section].head;
    }
    if (row->plan->sections[CAIRN_SECTION_PAIRS].step_count) {
        cairn_bytes *pairs = &block->sections[CAIRN_SECTION_PAIRS];
        encoder->pairs.size = 0;
        cairn_buffer_append(&encoder->pairs, pairs->data, pairs->size);
        CAIRN_TRY(write_values(encoder, row, CAIRN_SECTION_PAIRS, &encoder->pairs));
        CAIRN_TRY(cairn_buffer_status(&encoder->pairs, encoder->outline.error));
        *pairs = cairn_buffer_bytes(&encoder->pairs);
    }
    cairn_entity_block_write(block, &encoder->writer.pending);
    return write_values(encoder, row, CAIRN_SECTION_COMPONENTS, &encoder->writer.pending);
}

cairn_status cairn_encoder_write(cairn_encoder *encoder, uint32_t node, const cairn_row *row,
                                 cairn_entity_block *block, cairn_digest *digest) {
    cairn_outline *outline = &encoder->outline;
    cairn_buffer *out = &encoder->writer.pending;
    /* A copy, since a value may mention a new entity and so move the nodes. */
    cairn_id id = outline->nodes.items[node].id;
    block->id = &id;
    block->name = cairn_text(outline->nodes.items[node].name);
    size_t start = out->size;
    cairn_status status = CAIRN_OK;
    if (row) {
        status = write_with_parts(encoder, row, block);
    } else {
        cairn_entity_block_write(block, out);
    }
    block->id = NULL;
    if (status == CAIRN_OK && out->size - start > CAIRN_MAX_BLOCK_SIZE) {
        status = CAIRN_FAIL(outline->error, CAIRN_ERROR_LIMIT,
                            "its block is larger than the limit of %u bytes", CAIRN_MAX_BLOCK_SIZE);
    }
    if (CAIRN_UNLIKELY(status != CAIRN_OK)) {
        cairn_error_in_host_entity(outline->error, &outline->host,
                                   outline->nodes.items[node].entity);
        return status;
    }
    cairn_block_writer_end(&encoder->writer, digest);
    return outline->status != CAIRN_OK ? outline->status : encoder->writer.status;
}
