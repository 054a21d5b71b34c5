/* Gathers the values of each type in a column of its own, until the page is full. */
#include "snapshot/pieces/write_pages.h"

#include "schema/migration/likeness.h"
#include "schema/packing.h"

enum {
    PAGE_ROWS = 1 << 15,
    SMALL_COLUMN = 1 << 12
};

typedef struct page_column {
    cairn_packing packing;
    bool has_blobs;
    bool is_listed;
    /* What each of the rows in hand adds to it, and how much of that has been packed. */
    size_t row_size;
    size_t packed_size;
    cairn_buffer bytes;
} page_column;

typedef struct page_writer {
    cairn_survey *survey;
    cairn_tracker *tracker;
    cairn_outlet *outlet;
    cairn_arena arena;
    page_column **columns; /* By the node of the type. */
    CAIRN_ARRAY(page_column *) listed;
    CAIRN_ARRAY(page_column *) of_steps;
    size_t row_count;
    size_t size;
} page_writer;

static cairn_status send_column(page_writer *writer, page_column *column) {
    size_t size = column->bytes.size;
    if (column->has_blobs) {
        CAIRN_TRY(cairn_outlet_note_links(writer->outlet, cairn_buffer_bytes(&column->bytes)));
    }
    CAIRN_TRY(cairn_outlet_send(writer->outlet, CAIRN_PIECE_COLUMN, column->packing.size,
                                &column->bytes));
    /* Memory is kept only for the columns of this page, and only as much as they used. */
    if (column->bytes.capacity > SMALL_COLUMN + 2 * size) {
        cairn_buffer_free(&column->bytes);
    }
    return CAIRN_OK;
}

static cairn_status send_page(page_writer *writer) {
    cairn_buffer *head = &writer->outlet->pending;
    size_t kept = 0;
    cairn_cbor_write_head(head, CAIRN_CBOR_UNSIGNED, writer->row_count);
    for (size_t i = 0; i < writer->listed.count; i++) {
        page_column *column = writer->listed.items[i];
        column->is_listed = column->bytes.size != 0;
        if (column->is_listed) {
            cairn_cbor_write_id(head, &column->packing.layout->id);
            writer->listed.items[kept++] = column;
        } else {
            cairn_buffer_free(&column->bytes);
        }
    }
    writer->listed.count = kept;
    writer->row_count = 0;
    writer->size = 0;
    CAIRN_TRY(cairn_outlet_send(writer->outlet, CAIRN_PIECE_PAGE, 0, head));
    for (size_t i = 0; i < kept; i++) {
        CAIRN_TRY(send_column(writer, writer->listed.items[i]));
    }
    return CAIRN_OK;
}

/* NULL when there is no memory. */
static page_column *list_column(page_writer *writer, cairn_entity type) {
    uint32_t node = cairn_node_for(writer->tracker, type);
    page_column *column = writer->columns[node];
    if (!column) {
        const cairn_layout *layout = cairn_node_detail_of(writer->tracker, node)->type->layout;
        column = cairn_arena_allocate(&writer->arena, 1, sizeof *column);
        if (!column) {
            return NULL;
        }
        column->packing = cairn_packing_of(layout);
        column->has_blobs = cairn_layout_holds(layout, CAIRN_KIND_BIT(CAIRN_KIND_BLOB));
        column->bytes.allocator = writer->arena.allocator;
        writer->columns[node] = column;
    }
    column->is_listed =
        column->is_listed || CAIRN_PUSH(&writer->arena.allocator, &writer->listed, column);
    return column->is_listed ? column : NULL;
}

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    *id = cairn_host_describe(context, entity).id;
    return !cairn_id_is_none(id);
}

static cairn_status encode_row(page_writer *writer, const cairn_plan *plan,
                               const cairn_batch *batch, size_t row) {
    cairn_codec_env env = {.id_of = id_of, .context = &writer->tracker->host};
    for (size_t i = 0; i < plan->step_count; i++) {
        page_column *column = writer->of_steps.items[i];
        size_t before = column->bytes.size;
        if (!column->packing.size) {
            CAIRN_TRY(cairn_survey_encode(writer->survey, &plan->steps[i], batch, row, env,
                                          &column->bytes));
            writer->size += column->bytes.size - before;
        }
    }
    return CAIRN_OK;
}

static void pack_column(const cairn_packing *packing, const cairn_column *from, size_t first,
                        size_t count, cairn_strided to) {
    size_t together = from->is_indirect ? 1 : count;
    for (size_t row = 0; row < count; row += together) {
        cairn_pack(packing, (cairn_strided){cairn_column_value(from, first + row), from->stride},
                   (cairn_strided){to.first + row * to.stride, to.stride}, together);
    }
}

/* A row may have several values of one type, which lie side by side. */
static cairn_status pack_rows(page_writer *writer, const cairn_plan *plan, const cairn_batch *batch,
                              size_t first, size_t count) {
    for (size_t i = 0; i < plan->step_count; i++) {
        page_column *column = writer->of_steps.items[i];
        if (!column->packing.size) {
            continue;
        }
        uint8_t *at = cairn_buffer_reserve(&column->bytes, count * column->row_size);
        if (!at) {
            return CAIRN_FAIL_MEMORY(writer->tracker->error);
        }
        pack_column(&column->packing, &batch->columns[plan->steps[i].column], first, count,
                    (cairn_strided){at + column->packed_size, column->row_size});
        column->packed_size += column->packing.size;
        if (column->packed_size == column->row_size) {
            column->bytes.size += count * column->row_size;
            column->packed_size = column->row_size = 0;
        }
    }
    return CAIRN_OK;
}

/* Adds as many of the rows from `*next` on as the page has room for, and at least one. */
static cairn_status add_rows(page_writer *writer, const cairn_plan *plan, const cairn_batch *batch,
                             size_t *next) {
    size_t row_size = 0;
    bool is_all_packed = true;
    writer->of_steps.count = 0;
    for (size_t i = 0; i < plan->step_count; i++) {
        page_column *column = list_column(writer, batch->columns[plan->steps[i].column].type);
        if (!column || !CAIRN_PUSH(&writer->arena.allocator, &writer->of_steps, column)) {
            return CAIRN_FAIL_MEMORY(writer->tracker->error);
        }
        column->row_size += column->packing.size;
        row_size += column->packing.size;
        is_all_packed &= column->packing.size != 0;
    }
    size_t most = cairn_smaller(batch->count - *next, PAGE_ROWS - writer->row_count);
    size_t count = 0;
    if (is_all_packed) {
        count = row_size ? cairn_smaller(most, (CAIRN_PIECE_FILL - writer->size - 1) / row_size + 1)
                         : most;
        writer->size += count * row_size;
    }
    for (; count < most && writer->size < CAIRN_PIECE_FILL; count++) {
        CAIRN_TRY(encode_row(writer, plan, batch, *next + count));
        writer->size += row_size;
    }
    CAIRN_TRY(pack_rows(writer, plan, batch, *next, count));
    *next += count;
    writer->row_count += count;
    return CAIRN_OK;
}

/* Rows of one batch whose plans differ have the same values all the same. */
static cairn_status add_batch(void *context, const cairn_batch *batch) {
    page_writer *writer = context;
    uint32_t plan = cairn_plan_find(writer->tracker, batch, 0);
    CAIRN_TRY(writer->tracker->outline.status);
    for (size_t next = 0; next < batch->count;) {
        CAIRN_TRY(add_rows(writer, cairn_plan_at(writer->tracker, plan), batch, &next));
        if (writer->row_count == PAGE_ROWS || writer->size >= CAIRN_PIECE_FILL) {
            CAIRN_TRY(send_page(writer));
        }
    }
    return CAIRN_OK;
}

static cairn_status add_all(page_writer *writer) {
    const cairn_survey *survey = writer->survey;
    const cairn_host *host = &writer->tracker->host;
    for (size_t i = 0; i < survey->stretches.count; i++) {
        const cairn_stretch *stretch = &survey->stretches.items[i];
        CAIRN_TRY(host->read(host->world, survey->selected.items + stretch->first, stretch->count,
                             add_batch, writer, writer->tracker->error));
    }
    return writer->row_count ? send_page(writer) : CAIRN_OK;
}

cairn_status cairn_pages_write(cairn_survey *survey, cairn_outlet *outlet) {
    cairn_tracker *tracker = &survey->scope.tracker;
    const cairn_allocator *allocator = &tracker->host.allocator;
    page_writer writer = {survey, tracker, outlet, .arena.allocator = *allocator};
    writer.columns = (page_column **)cairn_arena_allocate(
        &writer.arena, tracker->outline.nodes.count, sizeof *writer.columns);
    cairn_status status = writer.columns ? add_all(&writer) : CAIRN_FAIL_MEMORY(tracker->error);
    for (size_t i = 0; i < writer.listed.count; i++) {
        cairn_buffer_free(&writer.listed.items[i]->bytes);
    }
    cairn_deallocate(allocator, (void *)writer.listed.items);
    cairn_deallocate(allocator, (void *)writer.of_steps.items);
    cairn_arena_free(&writer.arena);
    return status;
}
