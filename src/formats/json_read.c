/* DAG-JSON to DAG-CBOR, by giving json-c a piece of the text at a time.
 *
 * json-c's tree takes many times the memory of its text, has no places, and keeps only the last
 * of repeated keys. So it gets each list or map that is small, such as an entity. One that is
 * large, or that did not come through whole, is split into its values, which also finds the place
 * of a fault. */
#include "cairn/json.h"

#include "base/buffer.h"
#include "formats/json_builder.h"

#include <json.h>

enum {
    MAX_PIECE_SIZE = 16 << 10,
    BYTES_DEPTH = 2 /* The maps in {"/": {"bytes": ""}}, which DAG-CBOR does not have. */
};

typedef struct reader {
    cairn_json_cursor cursor;
    cairn_json_builder builder;
    json_tokener *tokener;
    cairn_buffer joined;
    size_t keys_added;
} reader;

/* NULL if the text is not one sound list, map or string. */
static json_object *parse(reader *self, cairn_bytes text) {
    json_tokener_reset(self->tokener);
    return json_tokener_parse_ex(self->tokener, (const char *)text.data, (int)text.size);
}

static cairn_bytes text_of(json_object *string) {
    return cairn_bytes_at(json_object_get_string(string),
                          (size_t)json_object_get_string_len(string));
}

/* ---- Pieces ---- */

static cairn_status add_tree(reader *self, json_object *tree);

static cairn_status add_list(reader *self, json_object *list) {
    size_t count = json_object_array_length(list);
    CAIRN_TRY(cairn_json_add_item(&self->builder,
                                  (cairn_item){.kind = CAIRN_ITEM_LIST, .as.count = count}));
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(add_tree(self, json_object_array_get_idx(list, i)));
    }
    return CAIRN_OK;
}

static cairn_status add_map(reader *self, json_object *map) {
    cairn_json_mark start = cairn_json_mark_now(&self->builder);
    struct json_object_iterator end = json_object_iter_end(map);
    for (struct json_object_iterator at = json_object_iter_begin(map);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        CAIRN_TRY(
            cairn_json_add_key(&self->builder, cairn_text(json_object_iter_peek_name(&at)), 0));
        CAIRN_TRY(add_tree(self, json_object_iter_peek_value(&at)));
        cairn_json_end_entry(&self->builder);
        self->keys_added++;
    }
    return cairn_json_end_map(&self->builder, start);
}

static cairn_status add_tree(reader *self, json_object *tree) {
    cairn_item item = {.kind = CAIRN_ITEM_NULL};
    switch (json_object_get_type(tree)) {
    case json_type_array:
        return add_list(self, tree);
    case json_type_object:
        return add_map(self, tree);
    case json_type_string:
        item = (cairn_item){.kind = CAIRN_ITEM_TEXT, .as.bytes = text_of(tree)};
        break;
    case json_type_int: {
        int64_t value = json_object_get_int64(tree);
        item.kind = value < 0 ? CAIRN_ITEM_NEGATIVE : CAIRN_ITEM_UNSIGNED;
        item.as.integer = (uint64_t)(value < 0 ? -1 - value : value);
        break;
    }
    case json_type_double:
        item = cairn_json_item_of_double(json_object_get_double(tree));
        break;
    case json_type_boolean:
        item = (cairn_item){.kind = CAIRN_ITEM_BOOL, .as.boolean = json_object_get_boolean(tree)};
        break;
    case json_type_null:
        break;
    }
    return cairn_json_add_item(&self->builder, item);
}

/* Looks ahead from the bracket at `start` to the one that closes it. Returns an empty piece if what
 * lies between is not for json-c. */
static cairn_bytes find_piece(const reader *self, size_t start, size_t depth, size_t *key_count) {
    cairn_json_cursor ahead = {.text = self->cursor.text, .at = start};
    if (ahead.text.size - start > MAX_PIECE_SIZE) {
        ahead.text.size = start + MAX_PIECE_SIZE;
    }
    size_t open = 0;
    do {
        cairn_json_token token;
        if (cairn_json_take(&ahead, &token) != CAIRN_OK || token.kind == CAIRN_JSON_END ||
            token.is_delicate || depth + open > CAIRN_MAX_VALUE_DEPTH) {
            return (cairn_bytes){0};
        }
        open += token.kind == '[' || token.kind == '{';
        open -= token.kind == ']' || token.kind == '}';
        *key_count += token.kind == ':';
    } while (open);
    return cairn_bytes_at(ahead.text.data + start, ahead.at - start);
}

/* Reads the list or map at `start` in one piece, or else adds nothing and clears `*is_read`. */
static cairn_status try_piece(reader *self, size_t start, size_t depth, bool *is_read) {
    size_t key_count = 0;
    cairn_bytes piece = find_piece(self, start, depth, &key_count);
    json_object *tree = piece.size ? parse(self, piece) : NULL;
    cairn_json_mark before = cairn_json_mark_now(&self->builder);
    self->keys_added = 0;
    cairn_status status = tree ? add_tree(self, tree) : CAIRN_ERROR_FORMAT;
    json_object_put(tree);
    if (status == CAIRN_ERROR_MEMORY) {
        return status;
    }
    *is_read = status == CAIRN_OK && self->keys_added == key_count;
    if (*is_read) {
        self->cursor.at = start + piece.size;
    } else {
        cairn_json_rewind(&self->builder, before);
    }
    return CAIRN_OK;
}

/* ---- Splitting. Each function is given the first token of what it reads. ---- */

static cairn_status read_value(reader *self, const cairn_json_token *first, size_t depth);

static cairn_status refuse_token(reader *self, const cairn_json_token *token, const char *wanted) {
    return CAIRN_JSON_FAIL(&self->cursor, token->start, CAIRN_ERROR_FORMAT,
                           "the JSON is %s: expected %s",
                           token->kind == CAIRN_JSON_END ? "cut short" : "malformed", wanted);
}

static cairn_status read_string(reader *self, const cairn_json_token *token, bool is_key) {
    cairn_bytes text =
        cairn_bytes_at(self->cursor.text.data + token->start, self->cursor.at - token->start);
    if (token->is_delicate) {
        self->joined.size = 0;
        cairn_json_join_pairs(&self->joined, text);
        CAIRN_TRY(cairn_buffer_status(&self->joined, self->cursor.error));
        text = cairn_buffer_bytes(&self->joined);
    }
    json_object *string = parse(self, text);
    if (!string) {
        return CAIRN_FAIL_MEMORY(self->cursor.error);
    }
    cairn_status status = is_key ? cairn_json_add_key(&self->builder, text_of(string), token->start)
                                 : add_tree(self, string);
    json_object_put(string);
    return status;
}

static cairn_status read_entry(reader *self, const cairn_json_token *key, size_t depth) {
    if (key->kind != CAIRN_JSON_STRING) {
        return refuse_token(self, key, "a key in double quotes");
    }
    CAIRN_TRY(read_string(self, key, true));
    cairn_json_token token;
    CAIRN_TRY(cairn_json_take(&self->cursor, &token));
    if (token.kind != ':') {
        return refuse_token(self, &token, "':'");
    }
    CAIRN_TRY(cairn_json_take(&self->cursor, &token));
    CAIRN_TRY(read_value(self, &token, depth));
    cairn_json_end_entry(&self->builder);
    return CAIRN_OK;
}

/* Moves from the end of a list's or map's member to the start of the next, or to `closing`. */
static cairn_status take_separator(reader *self, int closing, cairn_json_token *token) {
    CAIRN_TRY(cairn_json_take(&self->cursor, token));
    if (token->kind == closing) {
        return CAIRN_OK;
    }
    if (token->kind != ',') {
        return refuse_token(self, token, closing == '}' ? "',' or '}'" : "',' or ']'");
    }
    size_t comma = token->start;
    CAIRN_TRY(cairn_json_take(&self->cursor, token));
    if (token->kind == closing) {
        return CAIRN_JSON_FAIL(&self->cursor, comma, CAIRN_ERROR_FORMAT,
                               "JSON has no trailing commas");
    }
    return CAIRN_OK;
}

static cairn_status split(reader *self, const cairn_json_token *opening, size_t depth) {
    bool is_map = opening->kind == '{';
    if (depth >= CAIRN_MAX_VALUE_DEPTH + (is_map ? BYTES_DEPTH : 0)) {
        return CAIRN_JSON_FAIL(&self->cursor, opening->start, CAIRN_ERROR_LIMIT,
                               "lists and maps are nested more than %d deep",
                               CAIRN_MAX_VALUE_DEPTH);
    }
    int closing = is_map ? '}' : ']';
    cairn_json_mark start = cairn_json_mark_now(&self->builder);
    size_t count = 0;
    cairn_json_token token;
    CAIRN_TRY(cairn_json_take(&self->cursor, &token));
    for (; token.kind != closing; count++) {
        CAIRN_TRY(is_map ? read_entry(self, &token, depth + 1)
                         : read_value(self, &token, depth + 1));
        CAIRN_TRY(take_separator(self, closing, &token));
    }
    return is_map ? cairn_json_end_map(&self->builder, start)
                  : cairn_json_end_list(&self->builder, start, count);
}

/* `depth` counts the lists and maps around the value. */
static cairn_status read_value(reader *self, const cairn_json_token *first, size_t depth) {
    if (first->kind == CAIRN_JSON_WORD) {
        return cairn_json_add_item(&self->builder, first->word);
    }
    if (first->kind == CAIRN_JSON_STRING) {
        return read_string(self, first, false);
    }
    if (first->kind != '[' && first->kind != '{') {
        return refuse_token(self, first, "a value");
    }
    bool is_read = false;
    CAIRN_TRY(try_piece(self, first->start, depth, &is_read));
    return is_read ? CAIRN_OK : split(self, first, depth);
}

static cairn_status read_text(reader *self) {
    cairn_buffer *output = self->builder.output;
    size_t start = output->size;
    cairn_json_token token;
    CAIRN_TRY(cairn_json_take(&self->cursor, &token));
    CAIRN_TRY(read_value(self, &token, 0));
    CAIRN_TRY(cairn_json_take(&self->cursor, &token));
    if (token.kind != CAIRN_JSON_END) {
        return CAIRN_JSON_FAIL(&self->cursor, token.start, CAIRN_ERROR_FORMAT,
                               "more text follows the JSON value");
    }
    /* This refuses a plain map at a depth that was allowed for the sake of links and bytes. */
    return cairn_value_check(cairn_bytes_at(output->data + start, output->size - start),
                             self->cursor.error);
}

cairn_status cairn_json_to_cbor(cairn_bytes json, cairn_buffer *cbor, cairn_error *error) {
    cairn_buffer empty = {.allocator = cbor->allocator};
    cairn_buffer decoded = empty;
    reader self = {
        .cursor.error = error, .builder = {.output = cbor, .scratch = empty}, .joined = empty};
    self.builder.cursor = &self.cursor;
    self.tokener = json_tokener_new_ex(CAIRN_MAX_VALUE_DEPTH + 1);
    if (!self.tokener) {
        return CAIRN_FAIL_MEMORY(error);
    }
    json_tokener_set_flags(self.tokener, JSON_TOKENER_STRICT);

    cairn_buffer before = *cbor;
    cairn_status status = cairn_unicode_decode(json, &decoded, &self.cursor.text, error);
    if (status == CAIRN_OK) {
        status = read_text(&self);
    }
    if (status != CAIRN_OK) {
        cbor->size = before.size;
        cbor->failed = before.failed;
    }
    json_tokener_free(self.tokener);
    cairn_json_builder_free(&self.builder);
    cairn_buffer_free(&self.joined);
    cairn_buffer_free(&decoded);
    return status;
}
