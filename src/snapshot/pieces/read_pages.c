/* Cutting pages into slices of checked values. */
#include "base/hash.h"
#include "snapshot/pieces/intake.h"

enum {
    SMALL_COLUMN = 1 << 12
};

/* Names the column and the rows from `first` up to `end` as the place of a failure. */
static cairn_status locate(const cairn_intake *intake, cairn_status status,
                           const cairn_saved_column *column, uint32_t first, uint32_t end) {
    const cairn_snapshot *image = intake->image;
    if (status == CAIRN_OK) {
        return CAIRN_OK;
    }
    if (end - first == 1) {
        cairn_error_prefix(intake->error, "row %u: ", (unsigned)end);
        (void)cairn_error_in_record(intake->error, status, image,
                                    cairn_intake_record(intake, first));
    } else {
        cairn_error_prefix(intake->error, "rows %u to %u: ", (unsigned)first + 1, (unsigned)end);
    }
    (void)cairn_error_in_type(intake->error, status, image,
                              cairn_image_find(image, &column->layout->layout->id));
    return status;
}

static cairn_status refuse(const cairn_intake *intake, const cairn_saved_column *column,
                           uint32_t row, const char *cause) {
    return locate(intake, CAIRN_FAIL(intake->error, CAIRN_ERROR_FORMAT, "%s", cause), column, row,
                  row + 1);
}

/* ---- Pages ---- */

static cairn_saved_column *find_column(const cairn_intake *intake, const cairn_id *type) {
    cairn_index_search search = cairn_index_find(&intake->columns_by_id, cairn_hash_id(type));
    for (uint32_t item; cairn_index_next(&intake->columns_by_id, &search, &item);) {
        if (cairn_id_equal(&intake->columns[item].layout->layout->id, type)) {
            return &intake->columns[item];
        }
    }
    return NULL;
}

static void mark_needed_columns(cairn_intake *intake) {
    uint32_t row = intake->row;
    for (const cairn_row_run *run = &intake->runs.items[intake->run]; row < intake->page_end;
         run++) {
        uint32_t end = run->end < intake->page_end ? run->end : intake->page_end;
        while (row < end && !cairn_intake_record(intake, row)) {
            row++;
        }
        for (size_t i = 0; row < end && i < run->slot_count; i++) {
            run->slots[i].column->needed_on = intake->page;
        }
        row = end;
    }
}

/* Frees the memory of the last page's columns, but for as much as this one uses of it. */
static void release_columns(cairn_intake *intake) {
    for (size_t i = 0; i < intake->held.count; i++) {
        cairn_saved_column *column = intake->held.items[i];
        if (column->needed_on != intake->page ||
            column->bytes.capacity > SMALL_COLUMN + 2 * column->bytes.size) {
            cairn_buffer_free(&column->bytes);
        }
    }
    intake->held.count = 0;
}

static cairn_status read_column(cairn_intake *intake, cairn_saved_column *column) {
    CAIRN_TRY(cairn_intake_next(intake));
    CAIRN_TRY(cairn_intake_expect(intake, CAIRN_PIECE_COLUMN));
    if (column->needed_on != intake->page) {
        return CAIRN_OK;
    }
    if (column->read_on == intake->page ||
        (intake->piece.width && intake->piece.width != column->packing.size)) {
        return CAIRN_FAIL(intake->error, CAIRN_ERROR_FORMAT,
                          "the column comes twice, or its width is not that of its layout");
    }
    column->read_on = intake->page;
    column->is_packed = intake->piece.width != 0;
    column->taken = 0;
    return CAIRN_PUSH(&intake->bytes.allocator, &intake->held, column)
               ? cairn_intake_take(intake, CAIRN_PIECE_COLUMN, &column->bytes)
               : CAIRN_FAIL_MEMORY(intake->error);
}

static cairn_status open_page(cairn_intake *intake) {
    CAIRN_TRY(cairn_intake_take(intake, CAIRN_PIECE_PAGE, &intake->bytes));
    cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(&intake->bytes), intake->error);
    uint64_t row_count = cairn_cbor_read_unsigned(&in);
    if (row_count == 0 || row_count > intake->row_count - intake->row) {
        cairn_cursor_fail(&in, CAIRN_ERROR_FORMAT, "a page claims %llu rows, and %u are left",
                          (unsigned long long)row_count,
                          (unsigned)(intake->row_count - intake->row));
    }
    CAIRN_TRY(in.status);
    intake->page++;
    intake->page_end = intake->row + (uint32_t)row_count;
    mark_needed_columns(intake);
    release_columns(intake);
    while (in.at != in.end) {
        cairn_saved_column *column = find_column(intake, cairn_cbor_read_id(&in));
        if (!column) {
            cairn_cursor_fail(&in, CAIRN_ERROR_FORMAT, "a page has a column that is of no type");
            return in.status;
        }
        CAIRN_TRY(
            locate(intake, read_column(intake, column), column, intake->row, intake->page_end));
    }
    return cairn_intake_next(intake);
}

static cairn_status close_page(const cairn_intake *intake) {
    for (size_t i = 0; i < intake->held.count; i++) {
        const cairn_saved_column *column = intake->held.items[i];
        if (column->taken != column->bytes.size) {
            return refuse(intake, column, intake->row - 1, "the column goes on after its last row");
        }
    }
    return CAIRN_OK;
}

/* ---- Slices ---- */

static bool is_held(const cairn_intake *intake, const cairn_saved_column *column) {
    return column->read_on == intake->page;
}

static cairn_status check_packed(const cairn_intake *intake, const cairn_saved_column *column,
                                 const cairn_cells *cells, uint32_t count) {
    for (uint32_t i = 0; column->packing.has_bool && i < count; i++) {
        if (!cairn_packed_is_valid(&column->packing, cairn_cells_packed(cells, i))) {
            return refuse(intake, column, intake->row + i, "a bool is neither 0 nor 1");
        }
    }
    return CAIRN_OK;
}

/* A row may have several values of one type, which lie side by side. */
static cairn_status cut_packed(cairn_intake *intake, const cairn_row_run *run, uint32_t count) {
    for (size_t i = 0; i < run->slot_count; i++) {
        cairn_saved_column *column = run->slots[i].column;
        column->row_size += is_held(intake, column) && column->is_packed ? column->packing.size : 0;
    }
    for (size_t i = 0; i < run->slot_count; i++) {
        cairn_saved_column *column = run->slots[i].column;
        if (!column->row_size) {
            continue;
        }
        size_t rows_left = (column->bytes.size - column->taken) / column->row_size;
        if (rows_left < count) {
            return refuse(intake, column, intake->row + (uint32_t)rows_left,
                          "the column ends before this row");
        }
        cairn_cells *cells = &intake->cells.items[run->slots[i].part];
        uint8_t *first = column->bytes.data + column->taken + column->cut_size;
        *cells = (cairn_cells){.packing = &column->packing, .packed = {first, column->row_size}};
        CAIRN_TRY(check_packed(intake, column, cells, count));
        column->cut_size += column->packing.size;
        if (column->cut_size == column->row_size) {
            column->taken += count * column->row_size;
            column->cut_size = column->row_size = 0;
        }
    }
    return CAIRN_OK;
}

static void check_reference(void *context, const cairn_id *id, cairn_cursor *in) {
    char digits[CAIRN_ID_TEXT_SIZE];
    if (!cairn_image_find(context, id)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "it refers to #%s, which is not in the archive",
                          cairn_id_format(id, digits));
    }
}

/* The value of an unwanted row is only passed over. */
static cairn_status cut_value(cairn_intake *intake, cairn_saved_column *column, uint32_t row) {
    if (!is_held(intake, column) || column->taken == column->bytes.size) {
        return refuse(intake, column, row, "the column ends before this row");
    }
    const uint8_t *start = column->bytes.data + column->taken;
    cairn_cursor in =
        cairn_cursor_over(cairn_bytes_at(start, column->bytes.size - column->taken), intake->error);
    if (cairn_intake_record(intake, row)) {
        cairn_codec_env env = {.on_reference = check_reference,
                               .context = intake->image,
                               .allocator = &intake->bytes.allocator};
        cairn_codec_check(column->layout->codec, &in, &env);
    } else {
        (void)cairn_cbor_read_value(&in);
    }
    CAIRN_TRY(locate(intake, in.status, column, row, row + 1));
    cairn_bytes value = cairn_bytes_at(start, (size_t)(in.at - start));
    column->taken += value.size;
    return CAIRN_PUSH(&intake->bytes.allocator, &intake->encoded, value)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(intake->error);
}

/* One that is needed and missing counts too, to be refused. */
static bool is_encoded(const cairn_intake *intake, const cairn_saved_column *column) {
    return is_held(intake, column) ? !column->is_packed : column->needed_on == intake->page;
}

static cairn_status cut_encoded(cairn_intake *intake, const cairn_row_run *run, uint32_t count) {
    size_t step = 0;
    for (size_t i = 0; i < run->slot_count; i++) {
        step += is_encoded(intake, run->slots[i].column);
    }
    intake->encoded.count = 0;
    for (uint32_t row = intake->row; step && row < intake->row + count; row++) {
        for (size_t i = 0; i < run->slot_count; i++) {
            cairn_saved_column *column = run->slots[i].column;
            CAIRN_TRY(is_encoded(intake, column) ? cut_value(intake, column, row) : CAIRN_OK);
        }
    }
    for (size_t i = 0, next = 0; i < run->slot_count; i++) {
        if (is_encoded(intake, run->slots[i].column)) {
            intake->cells.items[run->slots[i].part] =
                (cairn_cells){.encoded = intake->encoded.items + next++, .encoded_step = step};
        }
    }
    return CAIRN_OK;
}

/* Takes some rows of one run and page, whose records follow each other or are all unwanted. */
static cairn_status cut_slice(cairn_intake *intake, cairn_slice *slice) {
    intake->run += intake->row == intake->runs.items[intake->run].end;
    CAIRN_TRY(intake->row == intake->page_end ? open_page(intake) : CAIRN_OK);
    const cairn_row_run *run = &intake->runs.items[intake->run];
    uint32_t end = run->end < intake->page_end ? run->end : intake->page_end;
    uint32_t count = (uint32_t)cairn_smaller(end - intake->row, CAIRN_SLICE_SIZE);
    uint32_t first = cairn_intake_record(intake, intake->row);
    for (uint32_t i = 1; intake->records && i < count; i++) {
        count = intake->records[intake->row + i] == (first ? first + i : 0) ? count : i;
    }
    if (!CAIRN_RESERVE(&intake->bytes.allocator, &intake->cells, run->part_count)) {
        return CAIRN_FAIL_MEMORY(intake->error);
    }
    CAIRN_TRY(cut_packed(intake, run, count));
    CAIRN_TRY(cut_encoded(intake, run, count));
    bool starts_run = intake->row == (intake->run ? run[-1].end : 0);
    bool is_whole_run = starts_run && !intake->desc.root_count;
    *slice = (cairn_slice){first, first ? count : 0, is_whole_run ? run->end - intake->row : 0,
                           intake->cells.items};
    intake->row += count;
    return intake->row == intake->page_end ? close_page(intake) : CAIRN_OK;
}

cairn_status cairn_intake_next_slice(void *context, cairn_slice *slice) {
    cairn_intake *intake = context;
    slice->count = 0;
    while (!slice->count && intake->row < intake->row_count) {
        CAIRN_TRY(cut_slice(intake, slice));
    }
    if (slice->count) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_intake_blocks(intake, CAIRN_PIECE_CHUNKS, intake->desc.blobs));
    return cairn_intake_expect(intake, CAIRN_PIECE_END);
}
