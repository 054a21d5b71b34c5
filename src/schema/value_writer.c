/* The writer of serializer callbacks, which puts what they give it in canonical form. */
#include "schema/custom.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "schema/any.h"
#include "schema/keys.h"
#include "schema/scalar.h"

/* A list or map that is still open. One byte is kept for its head. */
typedef struct container {
    size_t head;
    size_t count;
    size_t last; /* Where its latest value starts, with any key. */
    bool is_map;
} container;

struct cairn_value_writer {
    cairn_buffer out; /* An `any` as it is in memory. */
    container *open;  /* Room for CAIRN_MAX_ANY_DEPTH. */
    size_t depth;
    CAIRN_ARRAY(cairn_key) entries; /* Of the open maps. Each `item` is where one starts. */
    cairn_entity owner;
    cairn_status status;
    cairn_error *error;
};

static cairn_bytes key_at(const cairn_value_writer *self, size_t start) {
    cairn_cursor in =
        cairn_cursor_over(cairn_bytes_at(self->out.data + start, self->out.size - start), NULL);
    return cairn_cbor_read_text(&in);
}

static bool is_sound(const cairn_value_writer *self) {
    return self->status == CAIRN_OK && !self->out.failed;
}

/* Keeps a failure whose error is filled in, and adds the path to the innermost open container. */
static CAIRN_COLD void stop(cairn_value_writer *self, cairn_status status) {
    self->status = status;
    for (size_t i = self->depth; i-- > 1;) {
        const container *outer = &self->open[i - 1];
        if (outer->is_map) {
            cairn_error_in_key(self->error, key_at(self, outer->last));
        } else {
            cairn_error_in_element(self->error, outer->count - 1);
        }
    }
}

#define FAIL(self, ...) stop((self), CAIRN_FAIL((self)->error, CAIRN_ERROR_LAYOUT, __VA_ARGS__))

void cairn_write_fail(cairn_value_writer *out, const char *reason) {
    if (is_sound(out)) {
        FAIL(out, "%s", reason ? reason : "the serializer failed");
    }
}

cairn_entity cairn_write_owner(const cairn_value_writer *out) {
    return out->owner;
}

static void write_key(cairn_value_writer *self, const char *key) {
    cairn_bytes text = cairn_text(key);
    if (!key || !cairn_utf8_is_valid(text)) {
        FAIL(self, "a value in a map needs a key that is UTF-8");
    } else if (CAIRN_PUSH(&self->out.allocator, &self->entries,
                          (cairn_key){.item = self->out.size})) {
        cairn_cbor_write_text(&self->out, text);
    } else {
        self->status = CAIRN_FAIL_MEMORY(self->error);
    }
}

/* Does what comes before any value. False if that is not to be written. */
static bool begin_value(cairn_value_writer *self, const char *key) {
    if (!is_sound(self)) {
        return false;
    }
    if (self->depth) {
        container *inner = &self->open[self->depth - 1];
        inner->count++;
        inner->last = self->out.size;
        if (inner->is_map) {
            write_key(self, key);
        }
    } else if (self->out.size) {
        FAIL(self, "the serializer wrote more than one value; put them in a list or map");
    }
    return is_sound(self);
}

/* ---- Scalars ---- */

void cairn_write_null(cairn_value_writer *out, const char *key) {
    if (begin_value(out, key)) {
        cairn_buffer_append_byte(&out->out, CAIRN_CBOR_NULL);
    }
}

void cairn_write_bool(cairn_value_writer *out, const char *key, bool value) {
    if (begin_value(out, key)) {
        cairn_buffer_append_byte(&out->out, value ? CAIRN_CBOR_TRUE : CAIRN_CBOR_FALSE);
    }
}

void cairn_write_signed(cairn_value_writer *out, const char *key, int64_t value) {
    if (begin_value(out, key)) {
        cairn_cbor_write_signed(&out->out, value);
    }
}

void cairn_write_unsigned(cairn_value_writer *out, const char *key, uint64_t value) {
    if (begin_value(out, key)) {
        cairn_cbor_write_head(&out->out, CAIRN_CBOR_UNSIGNED, value);
    }
}

void cairn_write_number(cairn_value_writer *out, const char *key, double value) {
    if (begin_value(out, key)) {
        cairn_real_write(&out->out, CAIRN_KIND_F64, &value);
    }
}

void cairn_write_bytes(cairn_value_writer *out, const char *key, cairn_bytes value) {
    if (value.size && !value.data) {
        cairn_write_fail(out, "bytes are counted, but NULL");
    }
    if (begin_value(out, key)) {
        cairn_cbor_write_bytes(&out->out, value);
    }
}

void cairn_write_text(cairn_value_writer *out, const char *key, const char *value) {
    if (begin_value(out, key)) {
        cairn_string_write(&out->out, value);
    }
}

void cairn_write_entity(cairn_value_writer *out, const char *key, cairn_entity value) {
    if (begin_value(out, key)) {
        cairn_any_write_handle(&out->out, value);
    }
}

/* ---- Lists and maps ---- */

static void open_container(cairn_value_writer *self, const char *key, bool is_map) {
    if (!begin_value(self, key)) {
        return;
    }
    if (self->depth == CAIRN_MAX_ANY_DEPTH) {
        stop(self, cairn_any_refuse_depth(self->error));
        return;
    }
    self->open[self->depth++] = (container){.head = self->out.size, .is_map = is_map};
    cairn_buffer_append_byte(&self->out, 0);
}

void cairn_write_list(cairn_value_writer *out, const char *key) {
    open_container(out, key, false);
}

void cairn_write_map(cairn_value_writer *out, const char *key) {
    open_container(out, key, true);
}

static void check_keys(cairn_value_writer *self, const cairn_key *sorted, size_t count) {
    cairn_bytes previous = key_at(self, sorted[0].item);
    if (count == 1 && cairn_bytes_equal(previous, cairn_text(CAIRN_ENTITY_KEY))) {
        FAIL(self, "a map whose only key is '" CAIRN_ENTITY_KEY "' is reserved for references");
    }
    for (size_t i = 1; i < count && is_sound(self); i++) {
        cairn_bytes key = key_at(self, sorted[i].item);
        if (cairn_bytes_equal(key, previous)) {
            FAIL(self, "the key '%.*s' is written twice", CAIRN_QUOTE(key));
        }
        previous = key;
    }
}

/* The entries are sorted into the room after them, then moved back. A key's head holds its length,
 * so the byte order of whole entries is the order of their keys. */
static void sort_entries(cairn_value_writer *self, cairn_key *entries, size_t count) {
    cairn_buffer *out = &self->out;
    size_t start = entries[0].item;
    uint8_t *room = cairn_buffer_reserve(out, out->size - start);
    if (!room) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        size_t end = i + 1 < count ? entries[i + 1].item : out->size;
        entries[i].bytes = cairn_bytes_at(out->data + entries[i].item, end - entries[i].item);
    }
    cairn_keys_sort(entries, count);
    check_keys(self, entries, count);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(room + size, entries[i].bytes.data, entries[i].bytes.size);
        size += entries[i].bytes.size;
    }
    memcpy(out->data + start, room, size);
}

static void write_head(cairn_buffer *out, const container *closed) {
    uint8_t head[CAIRN_CBOR_MAX_HEAD_SIZE];
    unsigned major = closed->is_map ? CAIRN_CBOR_MAP : CAIRN_CBOR_LIST;
    size_t size = (size_t)(cairn_cbor_put_head(head, major, closed->count) - head);
    if (!cairn_buffer_reserve(out, size)) {
        return;
    }
    uint8_t *at = out->data + closed->head;
    if (size > 1) {
        memmove(at + size, at + 1, out->size - closed->head - 1);
        out->size += size - 1;
    }
    memcpy(at, head, size);
}

void cairn_write_end(cairn_value_writer *out) {
    if (!out->depth) {
        cairn_write_fail(out, "the serializer ended a list or map that it had not begun");
    }
    if (!is_sound(out)) {
        return;
    }
    const container *closed = &out->open[out->depth - 1];
    if (closed->is_map && closed->count) {
        out->entries.count -= closed->count;
        sort_entries(out, out->entries.items + out->entries.count, closed->count);
    }
    write_head(&out->out, closed);
    out->depth--;
}

static cairn_status finish(cairn_value_writer *self, const cairn_codec_env *env,
                           cairn_buffer *out) {
    if (self->depth) {
        cairn_write_fail(self, "the serializer did not end this list or map");
    }
    CAIRN_TRY(self->status);
    CAIRN_TRY(cairn_buffer_status(&self->out, self->error));
    return cairn_any_encode(cairn_buffer_bytes(&self->out), env, out, self->error);
}

cairn_status cairn_custom_encode(const cairn_serializer *serializer, const void *value,
                                 const cairn_codec_env *env, cairn_buffer *out,
                                 cairn_error *error) {
    container open[CAIRN_MAX_ANY_DEPTH];
    cairn_value_writer self = {.open = open, .owner = env->owner, .error = error};
    if (env->allocator) {
        self.out.allocator = *env->allocator;
    }
    serializer->serialize(serializer->context, value, &self);
    cairn_status status = finish(&self, env, out);
    cairn_deallocate(env->allocator, self.entries.items);
    cairn_buffer_free(&self.out);
    return status;
}
