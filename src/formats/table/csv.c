/* CSV, through libcsv. */
#include "base/buffer.h"
#include "base/memory.h"
#include "formats/loose/read.h"
#include "formats/table/cell.h"
#include "schema/scalar.h"

#include <csv.h>

enum {
    MAX_TITLE_LINES = 100,
    FIELD_GROWTH = 1 << 16 /* libcsv grows a field's memory by this much at a time. */
};

static int is_space(unsigned char byte) {
    return byte == ' ';
}

static void start_parser(struct csv_parser *parser, uint8_t separator) {
    (void)csv_init(parser, CSV_REPALL_NL);
    csv_set_delim(parser, separator);
    csv_set_space_func(parser, is_space);
    csv_set_blk_size(parser, FIELD_GROWTH);
}

/* Takes a line off the front of the text. Its ending is taken too, and is not part of it. */
static cairn_bytes take_line(cairn_bytes *text) {
    size_t size = 0;
    while (size < text->size && text->data[size] != '\n' && text->data[size] != '\r') {
        size++;
    }
    cairn_bytes line = cairn_bytes_at(text->data, size);
    size += size + 1 < text->size && text->data[size] == '\r' && text->data[size + 1] == '\n';
    size += size < text->size;
    *text = cairn_bytes_at(text->data + size, text->size - size);
    return line;
}

/* ---- Quotes ---- */

typedef struct quoting {
    bool is_open; /* The last line ended inside a quoted cell. */
    size_t column;
} quoting;

static size_t skip_spaces(cairn_bytes line, size_t at) {
    while (at < line.size && is_space(line.data[at])) {
        at++;
    }
    return at;
}

/* Follows a line's cells, and returns false at one that goes on after its closing quote. libcsv
 * would take all up to some later quote for that cell, other rows too. Its strict mode is no
 * answer, since it also refuses a quote within an unquoted cell, as in 5" nail. */
static bool follow_quotes(quoting *state, cairn_bytes line, uint8_t separator) {
    state->column = state->is_open ? state->column : 0;
    for (size_t at = 0;; at++, state->column++) {
        at = skip_spaces(line, at);
        if (!state->is_open && at < line.size && line.data[at] == '"') {
            state->is_open = true;
            at++;
        }
        bool is_quoted = state->is_open;
        for (; at < line.size && (is_quoted ? state->is_open : line.data[at] != separator); at++) {
            if (is_quoted && line.data[at] == '"') {
                state->is_open = at + 1 < line.size && line.data[at + 1] == '"';
                at += state->is_open;
            }
        }
        at = skip_spaces(line, at);
        if (at == line.size || line.data[at] != separator) {
            return at == line.size;
        }
    }
}

/* ---- Finding the header ---- */

typedef struct candidate {
    uint8_t separator;
    size_t field_count;
    size_t width; /* Up to the last field that is not blank. */
    bool has_key;
} candidate;

static void note_header(void *field, size_t size, void *context) {
    candidate *self = context;
    cairn_bytes name = cairn_text_trim(cairn_bytes_at(field, size));
    self->field_count++;
    self->width = name.size ? self->field_count : self->width;
    self->has_key |=
        cairn_text_is_like(name, cairn_text("id")) || cairn_text_is_like(name, cairn_text("path"));
}

/* The line as a header, by the one of the separators that gives it the most columns. All zero if
 * none makes a header of it. */
static candidate read_as_header(cairn_bytes line, const char *separators) {
    candidate best = {0};
    for (; *separators; separators++) {
        struct csv_parser parser;
        candidate found = {.separator = (uint8_t)*separators};
        start_parser(&parser, found.separator);
        (void)csv_parse(&parser, line.data, line.size, note_header, NULL, &found);
        (void)csv_fini(&parser, note_header, NULL, &found);
        csv_free(&parser);
        best = found.has_key && found.field_count > best.field_count ? found : best;
    }
    return best;
}

/* Moves the text on to the header. A title may have a cell "id" or "path" too, and gives way to a
 * header below it that is too wide to be one of its rows. */
static cairn_status find_header(cairn_bytes *text, cairn_grid *grid, cairn_error *error) {
    candidate best = {0};
    quoting quotes = {0};
    cairn_bytes rest = *text;
    for (uint32_t number = 1; rest.size && number <= MAX_TITLE_LINES; number++) {
        cairn_bytes start = rest;
        cairn_bytes line = take_line(&rest);
        char known[] = {(char)best.separator, '\0'};
        candidate found = read_as_header(line, best.field_count > 1 ? known : ",;\t|");
        if (found.width > best.width && !quotes.is_open) {
            best = found;
            grid->separator = found.separator;
            grid->header_row = number;
            *text = start;
        }
        if (best.separator) {
            (void)follow_quotes(&quotes, line, best.separator);
        }
    }
    if (best.separator) {
        return CAIRN_OK;
    }
    cairn_error_set(error, CAIRN_ERROR_FORMAT,
                    "there is no header: none of the first %d rows has a column 'id'",
                    MAX_TITLE_LINES);
    return cairn_error_in_grid(error, CAIRN_ERROR_FORMAT, grid, CAIRN_NOWHERE, CAIRN_NOWHERE);
}

/* ---- Rows ---- */

typedef struct reader {
    cairn_arena *arena;
    cairn_grid *grid;
    cairn_error *error;
    cairn_status status;
    uint32_t line; /* At which the row in hand starts. */
    uint32_t row_number;
    bool has_ended_row;
    CAIRN_ARRAY(cairn_loose) cells;
    CAIRN_ARRAY(uint32_t) row_numbers;
} reader;

static void add_field(void *field, size_t size, void *context) {
    reader *self = context;
    const char *copy = size ? cairn_arena_copy(self->arena, cairn_bytes_at(field, size)) : "";
    cairn_loose cell = cairn_loose_of_text(cairn_bytes_at(copy, size));
    cell.line = self->line;
    if (!copy || !CAIRN_PUSH(&self->arena->allocator, &self->cells, cell)) {
        self->status = CAIRN_FAIL_MEMORY(self->error);
    }
}

static cairn_status take_header(reader *self) {
    cairn_grid *grid = self->grid;
    grid->headers = cairn_arena_allocate(self->arena, self->cells.count, sizeof *grid->headers);
    if (!grid->headers) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < self->cells.count; i++) {
        grid->headers[i] = cairn_text_trim(self->cells.items[i].as.text);
        grid->column_count = grid->headers[i].size ? i + 1 : grid->column_count;
    }
    self->cells.count = 0;
    return CAIRN_OK;
}

/* Names the row in hand, which the grid does not have yet, as the place of the error. */
static cairn_status refuse_row(const reader *self, size_t column) {
    cairn_grid row = *self->grid;
    uint32_t number = self->row_number;
    row.cells = cairn_arena_allocate(self->arena, row.column_count + 1, sizeof *row.cells);
    row.row_numbers = &number;
    if (!row.cells) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    bool is_named = column < row.column_count;
    row.cells[is_named ? column : 0].line = self->line;
    return cairn_error_in_grid(self->error, CAIRN_ERROR_FORMAT, &row, 0,
                               is_named ? column : CAIRN_NOWHERE);
}

static cairn_status take_row(reader *self) {
    cairn_grid *grid = self->grid;
    size_t first = grid->row_count * grid->column_count;
    size_t count = self->cells.count - first;
    size_t used = count;
    while (used && !cairn_text_trim(self->cells.items[first + used - 1].as.text).size) {
        used--;
    }
    self->cells.count = first;
    if (!used) {
        return CAIRN_OK;
    }
    if (count < grid->column_count || used > grid->column_count) {
        bool is_short = count < grid->column_count;
        cairn_error_set(self->error, CAIRN_ERROR_FORMAT,
                        "the row is too %s: it has %zu cells, and the header has %zu",
                        is_short ? "short" : "long", is_short ? count : used, grid->column_count);
        return refuse_row(self, is_short ? count : CAIRN_NOWHERE);
    }
    self->cells.count += grid->column_count;
    grid->row_count++;
    return CAIRN_PUSH(&self->arena->allocator, &self->row_numbers, self->row_number)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->error);
}

static void end_row(int terminator, void *context) {
    reader *self = context;
    (void)terminator;
    if (self->status == CAIRN_OK) {
        self->status = self->grid->headers ? take_row(self) : take_header(self);
    }
    self->row_number++;
    self->has_ended_row = true;
}

/* Each line is given to libcsv with a plain newline, so a cell's own line breaks become those. */
static cairn_status read_rows(reader *self, struct csv_parser *parser, cairn_bytes text) {
    quoting quotes = {0};
    for (uint32_t number = self->line; text.size && self->status == CAIRN_OK; number++) {
        cairn_bytes line = take_line(&text);
        self->line = self->has_ended_row ? number : self->line;
        self->has_ended_row = false;
        if (!follow_quotes(&quotes, line, self->grid->separator)) {
            cairn_error_set(self->error, CAIRN_ERROR_FORMAT,
                            "the cell goes on after its closing quote; double each quote within "
                            "it, and put it all in quotes");
            return refuse_row(self, quotes.column);
        }
        if (csv_parse(parser, line.data, line.size, add_field, end_row, self) != line.size ||
            csv_parse(parser, "\n", 1, add_field, end_row, self) != 1) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
    }
    if (self->status == CAIRN_OK && !self->has_ended_row) {
        cairn_error_set(self->error, CAIRN_ERROR_FORMAT,
                        "a cell lacks its closing quote, or the file is cut short");
        return refuse_row(self, quotes.column);
    }
    return self->status;
}

static cairn_status keep_rows(reader *self) {
    cairn_grid *grid = self->grid;
    grid->cells = cairn_arena_allocate(self->arena, self->cells.count, sizeof *grid->cells);
    grid->row_numbers = cairn_arena_allocate(self->arena, grid->row_count, sizeof(uint32_t));
    if (!grid->cells || !grid->row_numbers) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < self->cells.count; i++) {
        grid->cells[i] = self->cells.items[i];
        cairn_cell_note_decimal_mark(grid, grid->cells[i].as.text);
    }
    for (size_t i = 0; i < self->row_numbers.count; i++) {
        grid->row_numbers[i] = self->row_numbers.items[i];
    }
    return CAIRN_OK;
}

cairn_status cairn_grid_read_csv(cairn_arena *arena, cairn_bytes text, cairn_grid *grid,
                                 cairn_error *error) {
    CAIRN_TRY(find_header(&text, grid, error));
    reader self = {.arena = arena,
                   .grid = grid,
                   .error = error,
                   .line = grid->header_row,
                   .row_number = grid->header_row};
    struct csv_parser parser;
    start_parser(&parser, grid->separator);
    cairn_status status = read_rows(&self, &parser, text);
    status = status == CAIRN_OK ? keep_rows(&self) : status;
    csv_free(&parser);
    cairn_deallocate(&arena->allocator, self.cells.items);
    cairn_deallocate(&arena->allocator, self.row_numbers.items);
    return status;
}

/* Spreadsheet programs offer to split at commas, semicolons and tabs all at once. */
void cairn_csv_write_field(cairn_bytes text, cairn_buffer *out) {
    bool needs_quotes = cairn_text_trim(text).size != text.size;
    for (size_t i = 0; i < text.size && !needs_quotes; i++) {
        needs_quotes = strchr(",;\t\"\n\r", text.data[i]) != NULL;
    }
    if (!needs_quotes) {
        cairn_buffer_append(out, text.data, text.size);
        return;
    }
    size_t room = (2 * text.size) + 2;
    uint8_t *end = cairn_buffer_reserve(out, room);
    out->size += end ? csv_write(end, room, text.data, text.size) : 0;
}

void cairn_csv_write_mark(cairn_bytes text, cairn_buffer *out) {
    size_t at = 0;
    while (at < text.size && text.data[at] < 0x80) {
        at++;
    }
    cairn_buffer_append_text(out, at < text.size ? "\xef\xbb\xbf" : "");
}
