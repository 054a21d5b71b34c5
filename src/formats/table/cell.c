/* What the text of a CSV cell means. */
#include "formats/table/cell.h"

#include "base/buffer.h"
#include "formats/loose/read.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/scalar.h"

#include <math.h>

enum {
    /* Spreadsheets keep 15 digits, but Excel shows only this many characters of them, point
     * included, and CSV gets what is shown. */
    SPREADSHEET_WIDTH = 11,
    /* Spreadsheet programs cut a cell at 32,767 characters, and JSON that is cut is refused. */
    MAX_PLAIN_SIZE = 32000
};

static bool is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

static bool is_letter(uint8_t byte) {
    return (byte | 0x20U) - 'a' < 26;
}

/* Whether the word, in any case, is one of those between the spaces of `list`. With `as_start`, it
 * need only start one. */
static bool is_among(cairn_bytes word, const char *list, bool as_start) {
    while (*list) {
        size_t size = strcspn(list, " ");
        if ((as_start ? word.size <= size : word.size == size) &&
            cairn_text_is_like(word, cairn_bytes_at(list, word.size))) {
            return true;
        }
        list += size + (list[size] == ' ');
    }
    return false;
}

/* Spreadsheet programs save these in their user's language, and in capitals. */
static const char true_words[] =
    u8"true wahr vrai verdadero verdadeiro vero waar sant sann sand tosi prawda pravda igaz "
    u8"DO\u011eRU \u0418\u0421\u0422\u0418\u041d\u0410 \u0406\u0421\u0422\u0418\u041d\u0410";
static const char false_words[] =
    u8"false falsch faux falso onwaar falskt usann falsk EP\u00c4TOSI FA\u0141SZ nepravda hamis "
    u8"YANLI\u015e \u041b\u041e\u0416\u042c \u0425\u0418\u0411\u041d\u0406\u0421\u0422\u042c";

/* ---- Numerals ---- */

/* A sign, digits with at most one mark among them, and an exponent. */
typedef struct numeral {
    bool is_negative;
    cairn_bytes whole;
    uint8_t mark;
    cairn_bytes fraction;
    cairn_bytes exponent; /* With its letter. */
} numeral;

static cairn_bytes take_digits(cairn_bytes text, size_t *at) {
    size_t start = *at;
    while (*at < text.size && is_digit(text.data[*at])) {
        ++*at;
    }
    return cairn_bytes_at(text.data + start, *at - start);
}

static bool take_any_of(cairn_bytes text, size_t *at, uint8_t one, uint8_t other) {
    bool is_next = *at < text.size && (text.data[*at] == one || text.data[*at] == other);
    *at += is_next;
    return is_next;
}

static bool split_numeral(cairn_bytes text, numeral *parts) {
    size_t at = 0;
    *parts = (numeral){.is_negative = take_any_of(text, &at, '-', '+') && text.data[0] == '-'};
    parts->whole = take_digits(text, &at);
    if (take_any_of(text, &at, '.', ',')) {
        parts->mark = text.data[at - 1];
        parts->fraction = take_digits(text, &at);
    }
    parts->exponent = cairn_bytes_at(text.data + at, text.size - at);
    if (take_any_of(text, &at, 'e', 'E')) {
        (void)take_any_of(text, &at, '-', '+');
        if (!take_digits(text, &at).size) {
            return false;
        }
    }
    return at == text.size && parts->whole.size + parts->fraction.size;
}

/* As in 1,234 and 12.500. */
static bool may_group_thousands(const numeral *parts) {
    return parts->fraction.size == 3 && !parts->exponent.size && parts->whole.size &&
           parts->whole.size <= 3 && parts->whole.data[0] != '0';
}

void cairn_cell_note_decimal_mark(cairn_grid *grid, cairn_bytes text) {
    numeral parts;
    if (text.size && split_numeral(text, &parts) && parts.fraction.size &&
        !may_group_thousands(&parts)) {
        grid->has_decimal_point |= parts.mark == '.';
        grid->has_decimal_comma |= parts.mark == ',';
    }
}

static bool shows_mark(const cairn_grid *grid, uint8_t mark) {
    return mark == '.' ? grid->has_decimal_point : grid->has_decimal_comma;
}

/* An integer's mark groups thousands if the file's fractions all have the other one. */
static bool groups_thousands(const cairn_grid *grid, const numeral *parts, cairn_kind kind) {
    return cairn_kind_is_integer(kind) && may_group_thousands(parts) &&
           !shows_mark(grid, parts->mark) && shows_mark(grid, parts->mark == '.' ? ',' : '.');
}

static bool is_ambiguous(const cairn_grid *grid, const numeral *parts, cairn_kind kind) {
    if (!may_group_thousands(parts)) {
        return false;
    }
    if (cairn_kind_is_integer(kind) && !shows_mark(grid, parts->mark) &&
        cairn_bytes_equal(parts->fraction, cairn_text("000"))) {
        return true;
    }
    if (parts->mark == '.') {
        return grid->has_decimal_point ? grid->has_decimal_comma && grid->separator != ','
                                       : grid->has_decimal_comma || grid->separator == ';';
    }
    return grid->has_decimal_point || !(grid->has_decimal_comma || grid->separator == ';');
}

/* Spells the numeral as JSON does, and reads that. It stays text if it is out of range. */
static cairn_status read_numeral(const numeral *parts, cairn_arena *scratch, cairn_loose *value,
                                 cairn_error *error) {
    cairn_bytes whole = parts->whole.size ? parts->whole : cairn_text("0");
    while (whole.size > 1 && whole.data[0] == '0') {
        whole = cairn_bytes_at(whole.data + 1, whole.size - 1);
    }
    cairn_buffer json = {.allocator = scratch->allocator};
    cairn_buffer_append(&json, "-", parts->is_negative);
    cairn_buffer_append(&json, whole.data, whole.size);
    cairn_buffer_append(&json, ".", parts->fraction.size != 0);
    cairn_buffer_append(&json, parts->fraction.data, parts->fraction.size);
    cairn_buffer_append(&json, parts->exponent.data, parts->exponent.size);
    (void)cairn_loose_parse_number(cairn_buffer_bytes(&json), value);
    cairn_status status = cairn_buffer_status(&json, error);
    cairn_buffer_free(&json);
    return status;
}

/* A spreadsheet program shows an integer of 12 digits or more as 1.23457E+11, and saves it so. */
static bool has_lost_digits(const numeral *parts, const cairn_loose *value) {
    return parts->exponent.size && value->kind == CAIRN_LOOSE_REAL &&
           fabs(value->as.real) >= 1e11 && fabs(value->as.real) < 0x1p64 &&
           fabs(value->as.real) >= pow(10, (double)(parts->whole.size + parts->fraction.size));
}

/* The size of the mark at `at` that may group thousands, or zero. */
static size_t group_mark_at(cairn_bytes text, size_t at) {
    static const char *const marks[] = {",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf"};
    for (size_t i = 0; i < CAIRN_COUNT(marks); i++) {
        size_t size = strlen(marks[i]);
        if (size <= text.size - at && memcmp(text.data + at, marks[i], size) == 0) {
            return size;
        }
    }
    return 0;
}

/* For a numeral such as 1,234.5 or 1 234,5, whose marks leave no doubt. `digits` has room for the
 * text, and gets those of the whole part. */
static bool split_grouped(cairn_bytes text, uint8_t *digits, numeral *parts) {
    size_t at = 0;
    *parts = (numeral){.is_negative = take_any_of(text, &at, '-', '+') && text.data[0] == '-',
                       .whole.data = digits};
    cairn_bytes group = take_digits(text, &at);
    cairn_bytes mark = cairn_bytes_at(text.data + at, group_mark_at(text, at));
    if (!group.size || group.size > 3 || group.data[0] == '0' || !mark.size) {
        return false;
    }
    for (;;) {
        memcpy(digits + parts->whole.size, group.data, group.size);
        parts->whole.size += group.size;
        if (!cairn_bytes_equal(cairn_bytes_at(text.data + at, group_mark_at(text, at)), mark)) {
            break;
        }
        at += mark.size;
        group = take_digits(text, &at);
        if (group.size != 3) {
            return false;
        }
    }
    if (take_any_of(text, &at, '.', ',')) {
        parts->fraction = take_digits(text, &at);
    }
    return at == text.size;
}

static cairn_status read_grouped(cairn_bytes text, cairn_arena *scratch, cairn_loose *value,
                                 cairn_error *error) {
    numeral parts;
    uint8_t *digits = cairn_arena_allocate(scratch, text.size, 1);
    if (!digits) {
        return CAIRN_FAIL_MEMORY(error);
    }
    return split_grouped(text, digits, &parts) ? read_numeral(&parts, scratch, value, error)
                                               : CAIRN_OK;
}

static cairn_status read_number(const cairn_grid *grid, cairn_bytes text, cairn_kind kind,
                                cairn_arena *scratch, cairn_loose *value, cairn_error *error) {
    numeral parts;
    bool is_wanted = cairn_kind_is_integer(kind) || cairn_kind_is_real(kind);
    if (!split_numeral(text, &parts) || groups_thousands(grid, &parts, kind)) {
        return is_wanted ? read_grouped(text, scratch, value, error) : CAIRN_OK;
    }
    /* Where any value will do, what JSON would not take for a number is a plain string. */
    bool is_localised = parts.mark == ',' && grid->separator != ',' && parts.fraction.size;
    bool is_json = cairn_loose_parse_number(text, value);
    if (!is_wanted && !is_localised && !is_json) {
        return CAIRN_OK;
    }
    if ((is_wanted || grid->separator != ',') && is_ambiguous(grid, &parts, kind)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT,
                          "'%.*s' is ambiguous: its '%c' may be a decimal mark or may group "
                          "thousands; leave it out, or add a fourth decimal",
                          CAIRN_QUOTE(text), parts.mark);
    }
    CAIRN_TRY(is_json ? CAIRN_OK : read_numeral(&parts, scratch, value, error));
    if (cairn_kind_is_integer(kind) && has_lost_digits(&parts, value)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT,
                          "'%.*s' has been rounded, as a spreadsheet does to a long integer; type "
                          "all its digits between double quotes",
                          CAIRN_QUOTE(text));
    }
    return CAIRN_OK;
}

/* The size of the mark that starts or else ends the text, if a numeral may be dressed in it: an
 * apostrophe, a space that does not break, or what a spreadsheet program makes of a typed quote. */
static size_t dressing_of(cairn_bytes text, bool is_at_end) {
    static const char *const marks[] = {"'",        u8"\u00a0", u8"\u202f", u8"\u201c",
                                        u8"\u201d", u8"\u201e", u8"\u00ab", u8"\u00bb"};
    for (size_t i = 0; i < CAIRN_COUNT(marks); i++) {
        size_t size = strlen(marks[i]);
        if (size < text.size &&
            memcmp(text.data + (is_at_end ? text.size - size : 0), marks[i], size) == 0) {
            return size;
        }
    }
    return 0;
}

/* Also gives a hyphen for the minus sign that Nordic locales write. */
static cairn_status undress(cairn_bytes *text, cairn_arena *scratch, cairn_error *error) {
    static const char minus[] = u8"\u2212";
    if (is_digit(text->data[text->data[0] == '-' && text->size > 1]) &&
        is_digit(text->data[text->size - 1])) {
        return CAIRN_OK;
    }
    for (size_t size; (size = dressing_of(*text, false));) {
        *text = cairn_bytes_at(text->data + size, text->size - size);
    }
    for (size_t size; (size = dressing_of(*text, true));) {
        text->size -= size;
    }
    size_t size = sizeof minus - 1;
    if (text->size <= size || memcmp(text->data, minus, size) != 0) {
        return CAIRN_OK;
    }
    uint8_t *copy = cairn_arena_allocate(scratch, text->size, 1);
    if (!copy) {
        return CAIRN_FAIL_MEMORY(error);
    }
    copy[0] = '-';
    memcpy(copy + 1, text->data + size, text->size - size);
    *text = cairn_bytes_at(copy, 1 + text->size - size);
    return CAIRN_OK;
}

/* ---- Reading ---- */

/* The kind of what the cell spells, inside any options and structs with one member. */
static cairn_kind subject_of(const cairn_layout *layout, bool *is_wrapped) {
    for (; layout; *is_wrapped = true) {
        layout = cairn_layout_saved_as(layout);
        if (layout->kind == CAIRN_KIND_OPTION) {
            layout = layout->element;
        } else if (layout->kind == CAIRN_KIND_STRUCT && layout->member_count == 1) {
            layout = layout->members->layout;
        } else {
            return layout->kind == CAIRN_KIND_CUSTOM ? CAIRN_KIND_ANY : layout->kind;
        }
    }
    return CAIRN_KIND_ANY;
}

bool cairn_cell_is_blank(const cairn_grid *grid, const cairn_loose *cell) {
    return grid->separator && !cairn_text_trim(cell->as.text).size;
}

/* What is no JSON after all stays a plain string, if the layout has a use for one. */
static cairn_status read_json(cairn_bytes text, cairn_kind kind, bool is_wrapped,
                              cairn_arena *scratch, cairn_loose *value, cairn_error *error) {
    cairn_loose parsed;
    cairn_status status = cairn_loose_parse_json(scratch, text, &parsed, error);
    bool takes_text = kind == CAIRN_KIND_STRING || kind == CAIRN_KIND_ANY;
    if (status != CAIRN_OK) {
        return takes_text && status != CAIRN_ERROR_MEMORY ? CAIRN_OK : status;
    }
    if (kind != CAIRN_KIND_STRING || parsed.kind == CAIRN_LOOSE_TEXT ||
        (is_wrapped && parsed.kind == CAIRN_LOOSE_MAP) ||
        cairn_loose_unwrap(&parsed, CAIRN_LOOSE_BYTES)) {
        *value = parsed;
    }
    return CAIRN_OK;
}

cairn_status cairn_cell_read(const cairn_grid *grid, const cairn_loose *cell,
                             const cairn_layout *layout, cairn_arena *scratch, cairn_loose *value,
                             cairn_error *error) {
    *value = *cell;
    if (!grid->separator) {
        return CAIRN_OK;
    }
    cairn_bytes text = cairn_text_trim(cell->as.text);
    if (!text.size || cairn_bytes_equal(text, cairn_text("null"))) {
        value->kind = CAIRN_LOOSE_NULL;
        return CAIRN_OK;
    }
    bool is_wrapped = false;
    cairn_kind kind = subject_of(layout, &is_wrapped);
    if (text.data[0] == '"' || text.data[0] == '[' || text.data[0] == '{') {
        return read_json(text, kind, is_wrapped, scratch, value, error);
    }
    if (kind == CAIRN_KIND_STRING) {
        return CAIRN_OK;
    }
    value->as.text = kind == CAIRN_KIND_ANY ? value->as.text : text;
    if (cairn_kind_is_integer(kind) || cairn_kind_is_real(kind)) {
        CAIRN_TRY(undress(&text, scratch, error));
    }
    if (kind == CAIRN_KIND_BOOL || kind == CAIRN_KIND_ANY) {
        bool is_true = is_among(text, kind == CAIRN_KIND_BOOL ? true_words : "true", false);
        if (is_true || is_among(text, kind == CAIRN_KIND_BOOL ? false_words : "false", false)) {
            *value = (cairn_loose){.kind = CAIRN_LOOSE_BOOL, .as.boolean = is_true};
            return CAIRN_OK;
        }
    }
    return is_letter(text.data[0]) ? CAIRN_OK
                                   : read_number(grid, text, kind, scratch, value, error);
}

/* ---- Spelling ---- */

/* Next to a digit, the start of one of these may make a date, a time or a sum of money. */
static const char date_words[] =
    "january february march april may june july august september october november december "
    "monday tuesday wednesday thursday friday saturday sunday januar februar mai juni juli oktober "
    "dezember mrz janvier mars avril juin juillet septembre octobre novembre enero febrero marzo "
    "abril mayo junio julio agosto septiembre octubre noviembre diciembre gennaio maggio giugno "
    "luglio settembre ottobre outubro maart mei maj";

static bool may_be_date_or_money(cairn_bytes text) {
    size_t letters = 0;
    while (letters < text.size && is_letter(text.data[letters])) {
        letters++;
    }
    bool has_digit = false;
    bool is_ascii = true;
    for (size_t i = 0; i < text.size; i++) {
        has_digit |= is_digit(text.data[i]);
        is_ascii &= text.data[i] < 0x80;
    }
    if (!has_digit) {
        return false;
    }
    bool is_code = letters <= 3 &&
                   (text.data[letters] == ' ' || text.data[letters] == '$' || text.data[0] < 'a');
    return !is_ascii || is_code ||
           (letters >= 3 && is_among(cairn_bytes_at(text.data, letters), date_words, true));
}

/* `text` is what stands between a JSON string's quotes. */
static bool is_plain(cairn_bytes text) {
    if (!text.size || text.size > MAX_PLAIN_SIZE || text.data[text.size - 1] == ' ' ||
        memchr(text.data, '\\', text.size)) {
        return false;
    }
    uint8_t first = text.data[0];
    /* The other first bytes are those of signs, spaces and the wide forms of '=' and digits. */
    bool is_word =
        is_letter(first) || first == '_' || (first >= 0xc3 && first != 0xe2 && first != 0xef);
    if (first == '#' && text.size > 2 * sizeof(cairn_id)) {
        return true;
    }
    return is_word && !may_be_date_or_money(text) && !is_among(text, true_words, false) &&
           !is_among(text, false_words, false) &&
           !is_among(text, "null nan inf infinity " CAIRN_CELL_REMOVE, false);
}

static bool survives_spreadsheet(const numeral *parts) {
    bool is_whole = cairn_bytes_equal(parts->fraction, cairn_text("0")) || !parts->mark;
    bool is_zero = is_whole && cairn_bytes_equal(parts->whole, cairn_text("0"));
    size_t width = parts->whole.size + (is_whole ? 0 : 1 + parts->fraction.size);
    return width <= SPREADSHEET_WIDTH && !parts->exponent.size && !(is_zero && parts->is_negative);
}

void cairn_cell_spell(cairn_cell_style style, const cairn_layout *layout, cairn_bytes json,
                      cairn_buffer *out) {
    numeral parts;
    if (json.size > 1 && json.data[0] == '"' &&
        is_plain(cairn_bytes_at(json.data + 1, json.size - 2))) {
        cairn_buffer_append(out, json.data + 1, json.size - 2);
        return;
    }
    bool is_number = json.size && style.for_spreadsheet && split_numeral(json, &parts);
    if (is_number && !survives_spreadsheet(&parts)) {
        bool is_wrapped = false;
        bool is_any = subject_of(layout, &is_wrapped) == CAIRN_KIND_ANY;
        cairn_buffer_append_text(out, is_any ? "{\"" CAIRN_LOOSE_NUMBER "\":" : "\"");
        cairn_buffer_append(out, json.data, json.size);
        cairn_buffer_append_text(out, is_any ? "}" : "\"");
        return;
    }
    size_t start = out->size;
    cairn_buffer_append(out, json.data, json.size);
    if (is_number && parts.mark && style.has_decimal_comma && !out->failed) {
        out->data[start + parts.is_negative + parts.whole.size] = ',';
    }
}
