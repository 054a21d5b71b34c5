/* A compiled layout with all that its codec needs around it. */
#include "fixture.h"

#include "base/number.h"

#include <stdlib.h>

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    (void)context;
    memset(id, (int)entity, sizeof *id);
    return entity != DELETED;
}

static void on_reference(void *context, const cairn_id *id, cairn_cursor *in) {
    (void)context;
    if (id->bytes[0] == DELETED || memcmp(id->bytes, id->bytes + 1, sizeof *id - 1) != 0) {
        cairn_cursor_fail(in, CAIRN_ERROR_NOT_FOUND, "no such entity");
    }
}

static cairn_entity entity_of(void *context, const cairn_id *id) {
    (void)context;
    return id->bytes[0];
}

void fixture_start(fixture *self) {
    *self = (fixture){0};
    self->arena.allocator = test_heap_allocator(&self->heap);
    self->out.allocator = self->arena.allocator;
    self->env = (cairn_codec_env){.id_of = id_of,
                                  .on_reference = on_reference,
                                  .entity_of = entity_of,
                                  .context = self,
                                  .allocator = &self->arena.allocator};
}

void fixture_open(fixture *self, const cairn_layout *layout) {
    fixture_start(self);
    fixture_compile(self, layout);
}

void fixture_compile(fixture *self, const cairn_layout *layout) {
    cairn_error *error = &self->error;
    assert_ok(cairn_layout_normalize(&self->arena, layout, NULL, NULL, &self->layout, error),
              error);
    assert_ok(cairn_codec_compile(&self->arena, &self->layout, &self->codec, error), error);
}

void fixture_close(fixture *self) {
    cairn_buffer_free(&self->out);
    cairn_arena_free(&self->arena);
    assert_int_equal(self->heap.live, 0);
}

cairn_status fixture_encode(fixture *self, const void *value) {
    self->out.size = 0;
    CAIRN_TRY(cairn_codec_encode(self->codec, value, &self->env, &self->out, &self->error));
    return cairn_buffer_status(&self->out, &self->error);
}

cairn_status fixture_decode(fixture *self, cairn_bytes bytes, void *value) {
    uint8_t *copy = bytes.size ? malloc(bytes.size) : NULL;
    if (copy) {
        memcpy(copy, bytes.data, bytes.size);
    }
    cairn_cursor in = cairn_cursor_over(cairn_bytes_at(copy, bytes.size), &self->error);
    if (value) {
        cairn_codec_decode(self->codec, &in, &self->env, value);
    } else {
        cairn_codec_check(self->codec, &in, &self->env);
    }
    cairn_status status = cairn_cbor_finish(&in);
    free(copy);
    return status;
}

cairn_status fixture_check(fixture *self, cairn_bytes bytes) {
    return fixture_decode(self, bytes, NULL);
}

void fixture_round_trip(fixture *self, cairn_bytes bytes) {
    void *value = calloc(1, self->layout.size);
    assert_true(cairn_value_construct(self->env.allocator, &self->layout, value));
    assert_ok(cairn_value_check(bytes, &self->error), &self->error);
    assert_ok(fixture_check(self, bytes), &self->error);
    assert_ok(fixture_decode(self, bytes, value), &self->error);
    cairn_buffer again = {0};
    assert_ok(cairn_codec_encode(self->codec, value, &self->env, &again, &self->error),
              &self->error);
    assert_same_bytes(cairn_buffer_bytes(&again), bytes);
    cairn_buffer_free(&again);
    cairn_value_destroy(self->env.allocator, &self->layout, value);
    free(value);
}

static uint8_t hex_byte(const char *digits) {
    return (uint8_t)(cairn_hex_value(digits[0]) * 16 + cairn_hex_value(digits[1]));
}

cairn_bytes fixture_bytes(fixture *self, const char *notation) {
    uint8_t *bytes = cairn_arena_allocate(&self->arena, strlen(notation) + 1, 6);
    size_t size = 0;
    for (const char *at = notation; *at;) {
        if (*at == ' ') {
            at++;
        } else if (*at == '\'') {
            size_t length = strcspn(at + 1, "'");
            assert_true(length < 24);
            bytes[size] = (uint8_t)(0x60 + length);
            memcpy(bytes + size + 1, at + 1, length);
            size += 1 + length;
            at += 2 + length;
        } else if (*at == '#') {
            bytes[size] = 0x50;
            memset(bytes + size + 1, hex_byte(at + 1), 16);
            size += 17;
            at += 3;
        } else {
            bytes[size++] = hex_byte(at);
            at += 2;
        }
    }
    return cairn_bytes_at(bytes, size);
}

void assert_same_bytes(cairn_bytes a, cairn_bytes b) {
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
}
