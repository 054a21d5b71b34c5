/* Making an image of the reference blocks, the rows and the orders. */
#include "base/utf8.h"
#include "snapshot/compose.h"
#include "snapshot/pieces/intake.h"
#include "snapshot/read/loader.h"

enum {
    ROW_WEIGHT = 64, /* What a row counts for against the limit, however few bytes it has. */
    ROWS_AT_ONCE = 1 << 10,
    MAX_ROWS = 1000000000,
    TRUSTED_ROWS = 1 << 21 /* Room is made for no more than these before they have come. */
};

typedef struct outline_reader {
    cairn_intake *intake;
    cairn_loader *loader;
    uint64_t stated_count;
    cairn_last_id last_id;
    cairn_last_id last_parent;
    cairn_buffer orders;
} outline_reader;

/* The copy lasts as long as the image. */
static bool keep_block(const outline_reader *reader, cairn_bytes *block) {
    block->data = (const uint8_t *)cairn_arena_copy(&reader->intake->image->arena, *block);
    return block->data != NULL;
}

static cairn_status read_long_row(outline_reader *reader, cairn_cursor *in) {
    cairn_intake *intake = reader->intake;
    cairn_bytes bytes = cairn_cbor_read_value(in);
    cairn_entity_block block;
    CAIRN_TRY(in->status);
    if (!keep_block(reader, &bytes)) {
        return CAIRN_FAIL_MEMORY(intake->error);
    }
    CAIRN_TRY(cairn_entity_block_read(bytes, &block, intake->error));
    if (block.children.size || block.order.size) {
        return CAIRN_FAIL(intake->error, CAIRN_ERROR_FORMAT, "it has 'children' or 'order'");
    }
    CAIRN_TRY(cairn_loader_add_row(reader->loader, bytes, &block));
    reader->last_id = cairn_last_id_of(block.id);
    uint32_t shape = reader->loader->last_shape;
    bool goes_on = intake->runs.count && intake->runs.items[intake->runs.count - 1].shape == shape;
    return goes_on || CAIRN_PUSH(&intake->bytes.allocator, &intake->runs,
                                 (cairn_row_run){.shape = shape})
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(intake->error);
}

static cairn_status read_name(const outline_reader *reader, cairn_cursor *in,
                              cairn_record *record) {
    cairn_buffer *scratch = &reader->loader->scratch;
    cairn_entity_block block = {.id = &record->id, .name = cairn_cbor_read_text(in)};
    CAIRN_TRY(in->status);
    CAIRN_TRY(cairn_name_check(block.name, CAIRN_ERROR_FORMAT, in->error));
    scratch->size = 0;
    cairn_entity_block_write(&block, scratch);
    cairn_bytes bytes = cairn_buffer_bytes(scratch);
    uint32_t number = (uint32_t)(record - reader->intake->image->records.items);
    if (scratch->failed || !keep_block(reader, &bytes) ||
        !CAIRN_PUSH(&scratch->allocator, &reader->loader->named, number)) {
        return CAIRN_FAIL_MEMORY(in->error);
    }
    record->block = bytes.data;
    record->block_size = (uint32_t)bytes.size;
    record->flags |= CAIRN_RECORD_NAMED;
    return CAIRN_OK;
}

/* There is room for its record. */
CAIRN_INLINE cairn_status read_row(outline_reader *reader, cairn_cursor *in) {
    cairn_intake *intake = reader->intake;
    cairn_snapshot *image = intake->image;
    uint32_t number = (uint32_t)image->records.count;
    if (CAIRN_UNLIKELY(cairn_cbor_next_is(in, CAIRN_CBOR_MAP) || !intake->runs.count)) {
        CAIRN_TRY(read_long_row(reader, in));
    } else {
        cairn_record *record = &image->records.items[image->records.count++];
        *record = (cairn_record){.shape = reader->loader->last_shape,
                                 .role = CAIRN_ROLE_CONTENT,
                                 .flags = CAIRN_RECORD_APART};
        cairn_read_near_id(in, &reader->last_id, &record->id);
        CAIRN_TRY(cairn_cbor_next_is(in, CAIRN_CBOR_TEXT) ? read_name(reader, in, record)
                                                          : CAIRN_OK);
    }
    if (!cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL)) {
        cairn_mention parent = {.record = number};
        cairn_read_near_id(in, &reader->last_parent, &parent.id);
        if (!CAIRN_PUSH(&image->arena.allocator, &reader->loader->parents, parent)) {
            return CAIRN_FAIL_MEMORY(intake->error);
        }
    }
    CAIRN_TRY(in->status);
    intake->runs.items[intake->runs.count - 1].end = ++intake->row_count;
    return CAIRN_OK;
}

static cairn_status refuse_count(const outline_reader *reader) {
    const cairn_intake *intake = reader->intake;
    return CAIRN_FAIL(intake->error, CAIRN_ERROR_FORMAT, "the archive claims %llu rows, and has %s",
                      (unsigned long long)reader->stated_count,
                      intake->row_count < reader->stated_count ? "fewer" : "more");
}

static cairn_status read_some_rows(outline_reader *reader, cairn_cursor *in) {
    cairn_intake *intake = reader->intake;
    if (!CAIRN_RESERVE(&intake->bytes.allocator, &intake->image->records, ROWS_AT_ONCE)) {
        return CAIRN_FAIL_MEMORY(intake->error);
    }
    for (size_t i = 0; i < ROWS_AT_ONCE && in->at != in->end; i++) {
        cairn_status status = read_row(reader, in);
        if (CAIRN_UNLIKELY(status != CAIRN_OK)) {
            cairn_error_prefix(intake->error, "row %u: ", (unsigned)intake->row_count + 1);
            return status;
        }
    }
    return intake->row_count > reader->stated_count ? refuse_count(reader) : CAIRN_OK;
}

static cairn_status read_order(outline_reader *reader, cairn_cursor *in) {
    cairn_id child;
    cairn_read_near_id(in, &reader->last_id, &child);
    if (reader->orders.size / sizeof(cairn_id) == reader->intake->row_count) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "an order has too many children");
    }
    cairn_buffer_append(&reader->orders, &child, sizeof child);
    return in->status == CAIRN_OK ? cairn_buffer_status(&reader->orders, in->error) : in->status;
}

static cairn_status read_all(outline_reader *reader, cairn_piece_kind kind,
                             cairn_status (*read)(outline_reader *reader, cairn_cursor *in)) {
    cairn_intake *intake = reader->intake;
    while (intake->piece.kind == kind) {
        CAIRN_TRY(cairn_intake_take(intake, kind, &intake->bytes));
        cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(&intake->bytes), intake->error);
        while (in.at != in.end) {
            CAIRN_TRY(read(reader, &in));
        }
        CAIRN_TRY(cairn_intake_next(intake));
    }
    return CAIRN_OK;
}

static cairn_status add_rows(void *context, cairn_loader *loader) {
    outline_reader *reader = context;
    reader->loader = loader;
    reader->intake->first_record = (uint32_t)loader->image->records.count;
    /* The spare room also serves the definitions, which come after the rows. */
    if (!CAIRN_RESERVE(&loader->image->arena.allocator, &loader->image->records,
                       cairn_smaller((size_t)reader->stated_count, TRUSTED_ROWS) + ROWS_AT_ONCE)) {
        return CAIRN_FAIL_MEMORY(loader->error);
    }
    CAIRN_TRY(read_all(reader, CAIRN_PIECE_ROWS, read_some_rows));
    CAIRN_TRY(reader->intake->row_count == reader->stated_count ? CAIRN_OK : refuse_count(reader));
    CAIRN_TRY(read_all(reader, CAIRN_PIECE_ORDERS, read_order));
    loader->orders = cairn_buffer_bytes(&reader->orders);
    return CAIRN_OK;
}

cairn_status cairn_intake_read_outline(cairn_intake *intake) {
    cairn_snapshot *image = intake->image;
    CAIRN_TRY(cairn_memory_store_new(&image->arena.allocator, &image->own_store, intake->error));
    CAIRN_TRY(cairn_intake_next(intake));
    CAIRN_TRY(cairn_intake_blocks(intake, CAIRN_PIECE_BLOCKS, image->own_store));
    CAIRN_TRY(cairn_intake_take(intake, CAIRN_PIECE_TREES, &intake->bytes));
    cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(&intake->bytes), intake->error);
    cairn_digest definitions = *cairn_cbor_read_link(&in);
    cairn_digest outside = *cairn_cbor_read_link(&in);
    uint64_t count = cairn_cbor_read_unsigned(&in);
    CAIRN_TRY(cairn_cbor_finish(&in));
    if (count > MAX_ROWS) {
        return CAIRN_FAIL(intake->error, CAIRN_ERROR_LIMIT,
                          "the archive claims %llu entities, past the limit of %d",
                          (unsigned long long)count, MAX_ROWS);
    }
    CAIRN_TRY(cairn_intake_count(intake, count * ROW_WEIGHT));
    CAIRN_TRY(cairn_intake_next(intake));

    outline_reader reader = {
        .intake = intake, .stated_count = count, .orders.allocator = image->arena.allocator};
    cairn_root_block trees = {.definitions = &definitions, .outside = &outside};
    cairn_status status =
        cairn_image_load_apart(image, image->own_store, &trees, add_rows, &reader, intake->error);
    cairn_buffer_free(&reader.orders);
    return status;
}
