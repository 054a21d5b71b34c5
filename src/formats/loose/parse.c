/* From JSON text to a loose value.
 *
 * json-c's tree would lose the lines, the repeated keys and the integers past 63 bits, so the
 * screened tokens build the tree here, and json-c undoes the escapes in strings. */
#include "base/buffer.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/sort.h"
#include "formats/json_token.h"
#include "formats/loose/value.h"
#include "schema/scalar.h"

#include <json.h>

typedef struct parser {
    cairn_json_cursor cursor;
    cairn_json_token token;
    cairn_arena *arena;
    uint32_t line;
    CAIRN_ARRAY(cairn_loose) open; /* The items of every list and map that has not ended. */
    CAIRN_ARRAY(uint32_t) order;
    json_tokener *tokener;
    cairn_buffer joined;
} parser;

static cairn_status advance(parser *self) {
    size_t from = self->cursor.at;
    CAIRN_TRY(cairn_json_take(&self->cursor, &self->token));
    for (size_t i = from; i < self->token.start; i++) {
        self->line += cairn_ends_line(self->cursor.text, i);
    }
    return CAIRN_OK;
}

static cairn_bytes spelling_of(const cairn_json_cursor *cursor, const cairn_json_token *token) {
    return cairn_bytes_at(cursor->text.data + token->start, cursor->at - token->start);
}

static cairn_loose value_of_word(cairn_bytes word, const cairn_item *item) {
    cairn_loose value = {.kind = CAIRN_LOOSE_REAL};
    if (item->kind == CAIRN_ITEM_NULL) {
        return (cairn_loose){.kind = CAIRN_LOOSE_NULL};
    }
    if (item->kind == CAIRN_ITEM_BOOL) {
        return (cairn_loose){.kind = CAIRN_LOOSE_BOOL, .as.boolean = item->as.boolean};
    }
    bool is_real = item->kind == CAIRN_ITEM_FLOAT;
    for (size_t i = 0; i < word.size; i++) {
        is_real |= word.data[i] == '.' || (word.data[i] | 0x20) == 'e';
    }
    if (is_real || cairn_bytes_equal(word, cairn_text("-0"))) {
        (void)cairn_double_parse(word, &value.as.real);
    } else {
        value.kind =
            item->kind == CAIRN_ITEM_NEGATIVE ? CAIRN_LOOSE_NEGATIVE : CAIRN_LOOSE_UNSIGNED;
        value.as.integer = item->as.integer;
    }
    return value;
}

bool cairn_loose_parse_number(cairn_bytes text, cairn_loose *value) {
    cairn_json_cursor cursor = {.text = text, .is_loose = true};
    cairn_json_token token;
    if (!text.size || (text.data[0] != '-' && (text.data[0] < '0' || text.data[0] > '9')) ||
        cairn_json_take(&cursor, &token) != CAIRN_OK || cursor.at != text.size) {
        return false;
    }
    *value = value_of_word(text, &token.word);
    return true;
}

static cairn_status read_string(parser *self, cairn_bytes *text) {
    cairn_bytes quoted = spelling_of(&self->cursor, &self->token);
    *text = cairn_bytes_at(quoted.data + 1, quoted.size - 2);
    if (!memchr(text->data, '\\', text->size)) {
        return CAIRN_OK;
    }
    if (self->token.is_delicate) {
        self->joined.size = 0;
        cairn_json_join_pairs(&self->joined, quoted);
        quoted = cairn_buffer_bytes(&self->joined);
    }
    self->tokener = self->tokener ? self->tokener : json_tokener_new();
    if (!self->tokener || self->joined.failed) {
        return CAIRN_FAIL_MEMORY(self->cursor.error);
    }
    json_tokener_reset(self->tokener);
    json_object *string =
        json_tokener_parse_ex(self->tokener, (const char *)quoted.data, (int)quoted.size);
    size_t size = (size_t)json_object_get_string_len(string);
    const char *copy =
        string ? cairn_arena_copy(self->arena, cairn_bytes_at(json_object_get_string(string), size))
               : NULL;
    json_object_put(string);
    *text = cairn_bytes_at(copy, size);
    return copy ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->cursor.error);
}

static cairn_status refuse_token(parser *self, const char *wanted) {
    return CAIRN_JSON_FAIL(&self->cursor, self->token.start, CAIRN_ERROR_FORMAT,
                           "the JSON is %s: expected %s",
                           self->token.kind == CAIRN_JSON_END ? "cut short" : "malformed", wanted);
}

static cairn_status read_value(parser *self, size_t depth, cairn_loose *value);

static cairn_status read_item(parser *self, size_t depth, bool has_key) {
    cairn_bytes key = {0};
    if (has_key) {
        CAIRN_TRY(self->token.kind == CAIRN_JSON_STRING
                      ? read_string(self, &key)
                      : refuse_token(self, "a key in double quotes"));
        CAIRN_TRY(advance(self));
        CAIRN_TRY(self->token.kind == ':' ? advance(self) : refuse_token(self, "':'"));
    }
    cairn_loose item = {0};
    CAIRN_TRY(read_value(self, depth + 1, &item));
    item.key = key;
    return CAIRN_PUSH(&self->arena->allocator, &self->open, item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->cursor.error);
}

static cairn_bytes key_at(void *entries, uint32_t item) {
    return ((const cairn_loose *)entries)[item].key;
}

static cairn_status check_keys(parser *self, cairn_loose *entries, size_t count) {
    const cairn_allocator *allocator = &self->arena->allocator;
    if (!CAIRN_RESERVE(allocator, &self->order, count) ||
        !cairn_sort_numbers_by_key(allocator, self->order.items, count, key_at, entries)) {
        return CAIRN_FAIL_MEMORY(self->cursor.error);
    }
    for (size_t i = 1; i < count; i++) {
        const cairn_loose *entry = &entries[self->order.items[i]];
        if (cairn_bytes_equal(entry->key, entries[self->order.items[i - 1]].key)) {
            cairn_error_set(self->cursor.error, CAIRN_ERROR_FORMAT, "the key '%.*s' is repeated",
                            CAIRN_QUOTE(entry->key));
            cairn_error_in_file(self->cursor.error, "", entry->line, 1);
            return CAIRN_ERROR_FORMAT;
        }
    }
    return CAIRN_OK;
}

static cairn_status read_items(parser *self, size_t depth, cairn_loose *value) {
    bool is_map = self->token.kind == '{';
    int closing = is_map ? '}' : ']';
    if (depth >= CAIRN_MAX_VALUE_DEPTH) {
        return CAIRN_JSON_FAIL(&self->cursor, self->token.start, CAIRN_ERROR_LIMIT,
                               "lists and maps are nested more than %d deep",
                               CAIRN_MAX_VALUE_DEPTH);
    }
    size_t first = self->open.count;
    CAIRN_TRY(advance(self));
    while (self->token.kind != closing) {
        if (self->open.count > first) {
            CAIRN_TRY(self->token.kind == ','
                          ? advance(self)
                          : refuse_token(self, is_map ? "',' or '}'" : "',' or ']'"));
        }
        CAIRN_TRY(read_item(self, depth, is_map));
    }
    size_t count = self->open.count - first;
    cairn_loose *items = cairn_arena_allocate(self->arena, count, sizeof *items);
    if (!items) {
        return CAIRN_FAIL_MEMORY(self->cursor.error);
    }
    for (size_t i = 0; i < count; i++) {
        items[i] = self->open.items[first + i];
    }
    self->open.count = first;
    *value = (cairn_loose){.kind = is_map ? CAIRN_LOOSE_MAP : CAIRN_LOOSE_LIST,
                           .as.list = {items, count}};
    return is_map && count > 1 ? check_keys(self, items, count) : CAIRN_OK;
}

/* Reads from the token in hand, and takes the one after the value. */
static cairn_status read_value(parser *self, size_t depth, cairn_loose *value) {
    uint32_t line = self->line;
    switch (self->token.kind) {
    case CAIRN_JSON_WORD:
        *value = value_of_word(spelling_of(&self->cursor, &self->token), &self->token.word);
        break;
    case CAIRN_JSON_STRING:
        *value = (cairn_loose){.kind = CAIRN_LOOSE_TEXT};
        CAIRN_TRY(read_string(self, &value->as.text));
        break;
    case '[':
    case '{':
        CAIRN_TRY(read_items(self, depth, value));
        break;
    default:
        return refuse_token(self, "a value");
    }
    value->line = line;
    return advance(self);
}

cairn_status cairn_loose_parse_json(cairn_arena *arena, cairn_bytes text, cairn_loose *value,
                                    cairn_error *error) {
    parser self = {.cursor = {.text = text, .error = error, .is_loose = true},
                   .arena = arena,
                   .line = 1,
                   .joined.allocator = arena->allocator};
    cairn_status status = advance(&self);
    status = status == CAIRN_OK ? read_value(&self, 0, value) : status;
    if (status == CAIRN_OK && self.token.kind != CAIRN_JSON_END) {
        status = CAIRN_JSON_FAIL(&self.cursor, self.token.start, CAIRN_ERROR_FORMAT,
                                 "more text follows the JSON value");
    }
    if (self.tokener) {
        json_tokener_free(self.tokener);
    }
    cairn_buffer_free(&self.joined);
    cairn_deallocate(&arena->allocator, self.order.items);
    cairn_deallocate(&arena->allocator, self.open.items);
    return status;
}
