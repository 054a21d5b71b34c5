/* Values of the kind any, whose references are handles in memory and ids when saved. */
#include "schema/any.h"

#include "schema/scalar.h"

_Static_assert(sizeof CAIRN_ENTITY_KEY - 1 == 7, "CAIRN_ANY_REFERENCE has the head of the key");

/* One pass over a value, which may copy it with its references replaced. */
typedef struct pass {
    /* Reads what a reference's key maps to, and writes the whole reference if there is an `out`. */
    void (*visit)(const struct pass *self);
    cairn_cursor *in;
    const cairn_codec_env *env;
    cairn_buffer *out;
    const uint8_t *copied; /* The input before this is in `out`, or has been replaced. */
} pass;

void cairn_any_write_handle(cairn_buffer *out, cairn_entity entity) {
    if (entity) {
        cairn_buffer_append(out, CAIRN_ANY_REFERENCE, CAIRN_ANY_REFERENCE_SIZE);
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, entity);
    } else {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    }
}

cairn_status cairn_any_refuse_depth(cairn_error *error) {
    return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT,
                      "a value of the kind any is nested more than %d deep", CAIRN_MAX_ANY_DEPTH);
}

static void copy_up_to(const pass *self, const uint8_t *end) {
    if (self->out) {
        cairn_buffer_append(self->out, self->copied, (size_t)(end - self->copied));
    }
}

/* `depth` counts the lists and maps around the value. */
static void walk(pass *self, unsigned depth) {
    cairn_cursor *in = self->in;
    const uint8_t *start = in->at;
    if (depth < CAIRN_MAX_ANY_DEPTH && cairn_any_accept_reference(in)) {
        copy_up_to(self, start);
        self->visit(self);
        self->copied = in->at;
        if (in->status != CAIRN_OK) {
            cairn_error_in_member(in->error, CAIRN_ENTITY_KEY);
        }
        return;
    }
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind == CAIRN_ITEM_LINK || item.kind == CAIRN_ITEM_FOREIGN_LINK) {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "a value of the kind any cannot hold a link");
    }
    if (item.kind != CAIRN_ITEM_LIST && item.kind != CAIRN_ITEM_MAP) {
        return;
    }
    if (depth == CAIRN_MAX_ANY_DEPTH) {
        (void)cairn_any_refuse_depth(cairn_cursor_stop(in, CAIRN_ERROR_LIMIT));
    }
    size_t count = item.kind == CAIRN_ITEM_MAP ? 2 * item.as.count : item.as.count;
    for (size_t i = 0; i < count && in->status == CAIRN_OK; i++) {
        walk(self, depth + 1);
    }
}

/* Returns the bytes that it read. */
static cairn_bytes run(pass *self) {
    cairn_cursor *in = self->in;
    const uint8_t *start = in->at;
    self->copied = start;
    walk(self, 0);
    if (in->status == CAIRN_OK) {
        in->at = start;
    }
    /* The second reading judges the keys of maps. */
    return cairn_cbor_read_value(in);
}

static void encode_reference(const pass *self) {
    cairn_entity entity = cairn_cbor_read_unsigned(self->in);
    cairn_id id;
    if (entity && self->env->id_of(self->env->context, entity, &id)) {
        cairn_buffer_append(self->out, CAIRN_ANY_REFERENCE, CAIRN_ANY_REFERENCE_SIZE);
        cairn_cbor_write_id(self->out, &id);
    } else {
        cairn_buffer_append_byte(self->out, CAIRN_CBOR_NULL);
    }
}

cairn_status cairn_any_encode(cairn_bytes value, const cairn_codec_env *env, cairn_buffer *out,
                              cairn_error *error) {
    if (!value.size) {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
        return CAIRN_OK;
    }
    cairn_cursor in = cairn_cursor_over(value, error);
    pass self = {.visit = encode_reference, .in = &in, .env = env, .out = out};
    (void)run(&self);
    if (cairn_cbor_finish(&in) != CAIRN_OK) {
        cairn_error_prefix(error, "not a valid value: ");
        return in.status;
    }
    copy_up_to(&self, in.end);
    return CAIRN_OK;
}

static void check_reference(const pass *self) {
    const cairn_id *id = cairn_cbor_read_id(self->in);
    if (self->in->status == CAIRN_OK && self->env->on_reference) {
        self->env->on_reference(self->env->context, id, self->in);
    }
}

void cairn_any_check(cairn_cursor *in, const cairn_codec_env *env) {
    (void)run(&(pass){.visit = check_reference, .in = in, .env = env});
}

static void decode_reference(const pass *self) {
    const cairn_id *id = cairn_cbor_read_id(self->in);
    if (self->in->status == CAIRN_OK) {
        cairn_any_write_handle(self->out, self->env->entity_of(self->env->context, id));
    }
}

cairn_bytes cairn_any_decode(cairn_cursor *in, const cairn_codec_env *env, cairn_buffer *room) {
    pass self = {.visit = decode_reference, .in = in, .env = env, .out = room};
    cairn_bytes value = run(&self);
    if (in->status == CAIRN_OK && self.copied != value.data) {
        copy_up_to(&self, in->at);
        value = cairn_buffer_bytes(room);
    }
    if (room->failed) {
        cairn_refuse_memory(in);
    }
    bool is_none = in->status != CAIRN_OK || !value.data || value.data[0] == CAIRN_CBOR_NULL;
    return is_none ? (cairn_bytes){0} : value;
}
