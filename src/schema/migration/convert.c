/* Running a converter on a value that holds others. */
#include "schema/any.h"
#include "schema/migration/recipe.h"
#include "schema/scalar.h"

static void copy_value(cairn_cursor *in, cairn_buffer *out) {
    cairn_bytes value = cairn_cbor_read_value(in);
    cairn_buffer_append(out, value.data, value.size);
}

static cairn_bytes written_since(const cairn_buffer *out, size_t start) {
    return out->failed ? (cairn_bytes){0} : cairn_bytes_at(out->data + start, out->size - start);
}

/* ---- Lists ---- */

/* A value that is no list stands for a list of itself, or if it is null for an empty one. */
static size_t read_length(const cairn_converter *converter, cairn_cursor *in) {
    if (!converter->wraps && cairn_cbor_next_is(in, CAIRN_CBOR_LIST)) {
        return cairn_cbor_read_list(in);
    }
    return !cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL);
}

/* The most elements that the new value has room for. */
static size_t capacity_of(const cairn_converter *converter) {
    if (converter->unwraps || converter->to->kind == CAIRN_KIND_OPTION) {
        return 1;
    }
    return converter->to->kind == CAIRN_KIND_ARRAY ? converter->to->count : SIZE_MAX;
}

/* An element past the end of the new list may go only if it is an array's, and says nothing. */
static void shed(const cairn_converter *converter, size_t start, size_t length, cairn_cursor *in,
                 cairn_buffer *out) {
    bool is_blank = converter->from->kind == CAIRN_KIND_ARRAY && out->data &&
                    cairn_bytes_equal(written_since(out, start), converter->fallback);
    if (!is_blank && !out->failed) {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "there is room for only %zu of the %zu elements",
                          capacity_of(converter), length);
    }
    cairn_buffer_roll_back(out, start);
}

static void convert_list(cairn_migrator *self, const cairn_converter *converter, cairn_cursor *in,
                         cairn_buffer *out) {
    size_t length = read_length(converter, in);
    size_t capacity = capacity_of(converter);
    bool is_filled = converter->unwraps || converter->to->kind == CAIRN_KIND_ARRAY;
    size_t new_length = is_filled ? capacity : cairn_smaller(length, capacity);
    if (!converter->unwraps) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, new_length);
    }
    for (size_t i = 0; i < length && in->status == CAIRN_OK; i++) {
        size_t start = out->size;
        cairn_converter_run(self, converter->element, in, out);
        if (i >= capacity) {
            shed(converter, start, length, in, out);
        }
        if (in->status != CAIRN_OK) {
            cairn_error_in_element(in->error, i);
        }
    }
    for (size_t i = length; i < new_length; i++) {
        cairn_buffer_append(out, converter->fallback.data, converter->fallback.size);
    }
}

/* ---- Maps ---- */

/* Takes the converted entry out of `out`. Its key is `entry->bytes`, and `item` is its size. */
static void convert_entry(cairn_migrator *self, const cairn_converter *converter, cairn_cursor *in,
                          cairn_buffer *out, cairn_key *entry) {
    size_t start = out->size;
    if (cairn_cbor_read_list(in) != 2) {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "an entry of a map is a key and a value");
        return;
    }
    cairn_converter_run(self, converter->key, in, out);
    size_t key_size = out->size - start;
    if (in->status == CAIRN_OK) {
        cairn_converter_run(self, converter->element, in, out);
    }
    cairn_bytes whole = written_since(out, start);
    *entry = (cairn_key){0, cairn_bytes_at(cairn_arena_copy(&self->scratch, whole), key_size),
                         whole.size};
    if (!entry->bytes.data || out->failed) {
        cairn_refuse_memory(in);
    }
    cairn_buffer_roll_back(out, start);
}

static void convert_map(cairn_migrator *self, const cairn_converter *converter, cairn_cursor *in,
                        cairn_buffer *out) {
    size_t count = cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL) ? 0 : cairn_cbor_read_list(in);
    cairn_key *entries = cairn_arena_allocate(&self->scratch, count, sizeof *entries);
    if (!entries) {
        cairn_refuse_memory(in);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        convert_entry(self, converter, in, out, &entries[i]);
        if (in->status != CAIRN_OK) {
            cairn_error_in_element(in->error, i);
            return;
        }
    }
    cairn_keys_sort(entries, count);
    if (cairn_keys_find_repeat(entries, count)) {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "two keys of the map would become the same");
    }
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 2);
        cairn_buffer_append(out, entries[i].bytes.data, entries[i].item);
    }
}

/* ---- References, which an `any` marks and other kinds do not ---- */

typedef struct marking {
    const uint8_t *copied;
    cairn_buffer *out;
} marking;

static void mark_reference(void *context, const cairn_id *id, cairn_cursor *in) {
    (void)in;
    marking *self = context;
    const uint8_t *head = id->bytes - 1;
    size_t size = (size_t)(head - self->copied);
    cairn_buffer_append(self->out, self->copied, size);
    if (size < CAIRN_ANY_REFERENCE_SIZE ||
        memcmp(head - CAIRN_ANY_REFERENCE_SIZE, CAIRN_ANY_REFERENCE, CAIRN_ANY_REFERENCE_SIZE) !=
            0) {
        cairn_buffer_append(self->out, CAIRN_ANY_REFERENCE, CAIRN_ANY_REFERENCE_SIZE);
    }
    self->copied = head;
}

static void convert_to_any(const cairn_migrator *self, const cairn_converter *converter,
                           cairn_cursor *in, cairn_buffer *out) {
    marking marks = {in->at, out};
    cairn_codec_env env = {
        .on_reference = mark_reference, .context = &marks, .allocator = self->env.allocator};
    cairn_codec_check(converter->codec, in, &env);
    cairn_buffer_append(out, marks.copied, (size_t)(in->at - marks.copied));
}

static void convert_reference(const cairn_converter *converter, cairn_cursor *in,
                              cairn_buffer *out) {
    if (cairn_cbor_peek(in) == CAIRN_CBOR_NULL) {
        copy_value(in, out);
        return;
    }
    size_t count = 1;
    if (converter->to->kind == CAIRN_KIND_ID) {
        count = cairn_cbor_next_is(in, CAIRN_CBOR_LIST) ? cairn_cbor_read_list(in) : 1;
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (count > 2 || !cairn_any_accept_reference(in)) {
            cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "expected a reference");
            return;
        }
        copy_value(in, out);
    }
}

static void convert_by_recipe(cairn_migrator *self, cairn_recipe *recipe, cairn_cursor *in,
                              cairn_buffer *out) {
    cairn_recipe_run(self, recipe, in, out);
    cairn_bytes result = recipe->cells.items[recipe->result];
    cairn_buffer_append(out, result.data, result.size);
}

void cairn_converter_run(cairn_migrator *self, const cairn_converter *converter, cairn_cursor *in,
                         cairn_buffer *out) {
    switch (converter->form) {
    case CAIRN_CONVERT_COPY:
        copy_value(in, out);
        break;
    case CAIRN_CONVERT_SCALAR:
        cairn_converter_run_scalar(self, converter, in, out);
        break;
    case CAIRN_CONVERT_LIST:
        convert_list(self, converter, in, out);
        break;
    case CAIRN_CONVERT_MAP:
        convert_map(self, converter, in, out);
        break;
    case CAIRN_CONVERT_RECIPE:
        convert_by_recipe(self, converter->recipe, in, out);
        break;
    case CAIRN_CONVERT_TO_ANY:
        convert_to_any(self, converter, in, out);
        break;
    case CAIRN_CONVERT_REFERENCE:
        convert_reference(converter, in, out);
        break;
    }
}
