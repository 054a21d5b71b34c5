/* Running a program from a value in memory to its bytes. */
#include "schema/program.h"

#include "base/memory.h"
#include "schema/any.h"
#include "schema/custom.h"
#include "schema/kind.h"
#include "schema/proxy.h"
#include "schema/real.h"
#include "schema/scalar.h"

/* A value of the type from memory that need not be aligned. */
#define LOAD(type, from) (*(type *)memcpy(&(type){0}, (from), sizeof(type)))

typedef struct encoder {
    const cairn_codec_env *env;
    cairn_buffer *out;
    cairn_error *error;
    uint64_t item_bytes; /* In the vectors and maps so far. */
} encoder;

/* ---- The inner loop, which writes into reserved room ---- */

CAIRN_INLINE uint8_t *put_integer(uint8_t *at, unsigned major, uint64_t value) {
    if (value > UINT8_MAX) {
        return cairn_cbor_put_head(at, major, value);
    }
    /* Small numbers fall on either side of 24 at random, so no branch depends on that. */
    at[0] = (uint8_t)(major | (value < 24 ? value : 24));
    at[1] = (uint8_t)value;
    return at + 1 + (value >= 24);
}

CAIRN_INLINE uint8_t *put_signed(uint8_t *at, int64_t value) {
    uint64_t sign = 0 - ((uint64_t)value >> 63);
    return put_integer(at, (unsigned)(sign & CAIRN_CBOR_NEGATIVE), (uint64_t)value ^ sign);
}

CAIRN_INLINE uint8_t *put_double(uint8_t *at, uint64_t real) {
    *at = CAIRN_CBOR_FLOAT;
    cairn_store_big_endian(at + 1, real);
    return at + 1 + sizeof real;
}

/* NULL for one that is written as text. */
CAIRN_INLINE uint8_t *put_real(uint8_t *at, uint64_t real) {
    if (CAIRN_UNLIKELY((real & ~CAIRN_REAL_SIGN) >= CAIRN_REAL_INFINITY ||
                       real == CAIRN_REAL_SIGN)) {
        return NULL;
    }
    uint64_t magnitude;
    if (!cairn_real_is_whole(real, &magnitude)) {
        return put_double(at, real);
    }
    unsigned is_negative = (unsigned)(real >> 63);
    return put_integer(at, is_negative * CAIRN_CBOR_NEGATIVE, magnitude - is_negative);
}

/* NULL for one that is subnormal, negative zero, or 2^23 or more in magnitude. The rest convert
 * exactly in any mode of the FPU. */
CAIRN_INLINE uint8_t *put_f32(uint8_t *at, uint32_t bits) {
    uint32_t exponent = bits >> 23 & 0xff;
    if (CAIRN_UNLIKELY(exponent - 1 >= 126 + 23)) {
        return bits ? NULL : put_integer(at, CAIRN_CBOR_UNSIGNED, 0);
    }
    float value = LOAD(float, &bits);
    bool is_whole = bits << ((exponent - 127 + 9) & 31) == 0 && exponent >= 127;
    return CAIRN_UNLIKELY(is_whole) ? put_signed(at, (int32_t)value)
                                    : put_double(at, cairn_real_bits(value));
}

CAIRN_INLINE uint8_t *put_scalar(uint8_t *at, unsigned operation, const uint8_t *from) {
    if (CAIRN_LIKELY(operation == CAIRN_DO_F32)) {
        return put_f32(at, LOAD(uint32_t, from));
    }
    switch (operation) {
    case CAIRN_DO_F64:
        return put_real(at, LOAD(uint64_t, from));
    case CAIRN_DO_U8:
        return put_integer(at, CAIRN_CBOR_UNSIGNED, *from);
    case CAIRN_DO_U16:
        return put_integer(at, CAIRN_CBOR_UNSIGNED, LOAD(uint16_t, from));
    case CAIRN_DO_U32:
        return put_integer(at, CAIRN_CBOR_UNSIGNED, LOAD(uint32_t, from));
    case CAIRN_DO_U64:
        return put_integer(at, CAIRN_CBOR_UNSIGNED, LOAD(uint64_t, from));
    case CAIRN_DO_I8:
        return put_signed(at, LOAD(int8_t, from));
    case CAIRN_DO_I16:
        return put_signed(at, LOAD(int16_t, from));
    case CAIRN_DO_I32:
        return put_signed(at, LOAD(int32_t, from));
    case CAIRN_DO_I64:
        return put_signed(at, LOAD(int64_t, from));
    case CAIRN_DO_BOOL:
        *at = (uint8_t)(CAIRN_CBOR_FALSE + (*from != 0));
        return at + 1;
    default:
        return at;
    }
}

/* Runs steps, in room for the program, up to the first that it cannot. It returns that one, whose
 * prefix is still to be written at `*end`. It makes no call, so that few registers need saving. */
CAIRN_INLINE const cairn_step *run_scalars(const cairn_step *step, const uint8_t *value,
                                           uint8_t **end) {
    uint8_t *at = *end;
    for (; step->operation < CAIRN_DO_KIND; step++) {
        unsigned operation = step->operation;
        const uint8_t *from = value + step->offset;
        uint8_t *scalar = at + step->prefix_size;
        memcpy(at, step->prefix, sizeof step->prefix);
        uint8_t *next = put_scalar(scalar, operation, from);
        if (CAIRN_UNLIKELY(!next)) {
            break;
        }
        at = next;
    }
    *end = at;
    return step;
}

size_t cairn_codec_plain_room(const cairn_codec *codec) {
    const cairn_step *step = codec->steps;
    while (step->operation < CAIRN_DO_KIND) {
        step++;
    }
    return step->operation == CAIRN_DO_END ? codec->room : 0;
}

uint8_t *cairn_codec_put(const cairn_codec *codec, const void *value, uint8_t *at) {
    return run_scalars(codec->steps, value, &at)->operation == CAIRN_DO_END ? at : NULL;
}

/* Runs them at the end of a buffer that has the room. */
CAIRN_INLINE const cairn_step *put_scalars(const cairn_step *step, const uint8_t *value,
                                           cairn_buffer *out) {
    uint8_t *at = out->data + out->size;
    step = run_scalars(step, value, &at);
    out->size = (size_t)(at - out->data);
    return step;
}

/* The same in any buffer. NULL when there is no memory. */
CAIRN_INLINE const cairn_step *write_scalars(const cairn_codec *program, const cairn_step *step,
                                             const uint8_t *value, cairn_buffer *out) {
    return cairn_buffer_reserve(out, program->room) ? put_scalars(step, value, out) : NULL;
}

/* ---- Kinds that hold no other layout ---- */

static bool find_id(const encoder *self, cairn_entity entity, cairn_id *id) {
    return entity && self->env->id_of(self->env->context, entity, id);
}

static void write_entity(const encoder *self, cairn_entity entity) {
    cairn_id id;
    if (find_id(self, entity, &id)) {
        cairn_cbor_write_id(self->out, &id);
    } else {
        cairn_buffer_append_byte(self->out, CAIRN_CBOR_NULL);
    }
}

static void write_part(const encoder *self, cairn_part part) {
    cairn_id ids[2];
    const cairn_codec_env *env = self->env;
    bool lacks_target = part.target && env->has_id && !env->has_id(env->context, part.target);
    if (lacks_target || !find_id(self, part.component, &ids[0]) ||
        (part.target && !find_id(self, part.target, &ids[1]))) {
        cairn_buffer_append_byte(self->out, CAIRN_CBOR_NULL);
        return;
    }
    cairn_cbor_write_head(self->out, CAIRN_CBOR_LIST, part.target ? 2 : 1);
    cairn_cbor_write_id(self->out, &ids[0]);
    if (part.target) {
        cairn_cbor_write_id(self->out, &ids[1]);
    }
}

static cairn_status write_blob(const encoder *self, const cairn_blob *blob) {
    if (blob->chunks.codec == CAIRN_CODEC_DAG_CBOR) {
        cairn_cbor_write_link(self->out, &LOAD(cairn_digest, blob->chunks.digest));
    } else if (memcmp(blob, &(cairn_blob){0}, sizeof *blob) == 0) {
        cairn_buffer_append_byte(self->out, CAIRN_CBOR_NULL);
    } else {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT,
                          "a blob must be all zero or link to a DAG-CBOR block");
    }
    return CAIRN_OK;
}

static void write_label(cairn_buffer *out, const cairn_label *label) {
    cairn_bytes encoded = label->encoded;
    uint8_t *at = cairn_buffer_reserve(out, encoded.size + CAIRN_PREFIX_SIZE);
    if (at) {
        for (size_t done = 0; done < encoded.size; done += CAIRN_PREFIX_SIZE) {
            memcpy(at + done, encoded.data + done, CAIRN_PREFIX_SIZE);
        }
        out->size += encoded.size;
    }
}

static void write_enum(cairn_buffer *out, const cairn_place *place, const uint8_t *from) {
    uint64_t bits = cairn_integer_load(place->layout->base, from);
    const cairn_label *label = cairn_labels_find_value(&place->labels, bits);
    if (label) {
        write_label(out, label);
    } else if (cairn_kind_is_signed(place->layout->base)) {
        cairn_cbor_write_signed(out, (int64_t)bits);
    } else {
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, bits);
    }
}

static void write_bitmask(cairn_buffer *out, const cairn_place *place, const uint8_t *from) {
    const cairn_labels *labels = &place->labels;
    uint64_t bits = cairn_integer_load(place->layout->base, from);
    uint64_t unnamed;
    size_t count = cairn_labels_count_set(labels, bits, &unnamed);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count + (unnamed != 0));
    for (const cairn_label *label = labels->declared; count; label++) {
        if (cairn_label_is_set(label, bits)) {
            write_label(out, label);
            count--;
        }
    }
    if (unnamed) {
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, unnamed);
    }
}

/* ---- Kinds that hold other layouts ---- */

static cairn_status resume(encoder *self, const cairn_codec *program, const cairn_step *step,
                           const uint8_t *value);

CAIRN_INLINE cairn_status run(encoder *self, const cairn_codec *program, const uint8_t *value) {
    const cairn_step *step = write_scalars(program, program->steps, value, self->out);
    return step && step->operation == CAIRN_DO_END ? CAIRN_OK : resume(self, program, step, value);
}

static CAIRN_NOINLINE cairn_status write_value(encoder *self, const cairn_codec *program,
                                               const uint8_t *value) {
    return run(self, program, value);
}

static cairn_status in_element(const encoder *self, size_t index, cairn_status status) {
    if (status != CAIRN_OK) {
        cairn_error_in_element(self->error, index);
    }
    return status;
}

static CAIRN_NOINLINE cairn_status write_list(encoder *self, const cairn_place *place,
                                              const uint8_t *items, size_t count) {
    cairn_cbor_write_head(self->out, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(in_element(self, i, run(self, place->inner, items + i * place->item_size)));
    }
    return CAIRN_OK;
}

static cairn_status write_option(encoder *self, const cairn_place *place, const uint8_t *from) {
    cairn_cbor_write_head(self->out, CAIRN_CBOR_LIST, *from != 0);
    return *from ? write_value(self, place->inner, from + place->value_offset) : CAIRN_OK;
}

static CAIRN_NOINLINE cairn_status write_proxy(encoder *self, const cairn_place *place,
                                               const uint8_t *from) {
    cairn_scratch scratch;
    const uint8_t *proxy = NULL;
    cairn_status status = cairn_proxy_from_value(&scratch, self->env->allocator, place->layout,
                                                 from, &proxy, self->error);
    if (status == CAIRN_OK) {
        status = write_value(self, place->inner, proxy);
    }
    cairn_scratch_close(&scratch);
    return status;
}

static cairn_status write_union(encoder *self, const cairn_place *place, const uint8_t *from) {
    const cairn_layout *layout = place->layout;
    uint64_t tag = cairn_integer_load(layout->base, from);
    if (tag >= layout->member_count) {
        bool is_negative = cairn_kind_is_signed(layout->base) && tag > INT64_MAX;
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT,
                          "the union's tag is %s%llu, but it has %zu members",
                          is_negative ? "-" : "", (unsigned long long)(is_negative ? 0 - tag : tag),
                          layout->member_count);
    }
    cairn_buffer_append_byte(self->out, CAIRN_CBOR_MAP | 1);
    write_label(self->out, &place->labels.declared[tag]);
    cairn_status status = write_value(self, &place->inner[tag], from + layout->members[tag].offset);
    if (status != CAIRN_OK) {
        cairn_error_in_member(self->error, layout->members[tag].name);
    }
    return status;
}

/* Appends each entry's key to the output, and lists those that are kept in their order. The keys
 * point into the output, and hold until it next grows. */
static cairn_status sort_entries(encoder *self, const cairn_place *place, cairn_vector map,
                                 cairn_key *keys, size_t *count) {
    cairn_buffer *out = self->out;
    for (size_t i = 0; i < map.count; i++) {
        size_t start = out->size;
        const uint8_t *entry = (const uint8_t *)map.items + i * place->item_size;
        CAIRN_TRY(in_element(self, i, write_value(self, &place->inner[1], entry)));
        CAIRN_TRY(cairn_buffer_status(out, self->error));
        if (!cairn_map_drops_key(place->layout, out->data[start])) {
            keys[(*count)++] = (cairn_key){start, {NULL, out->size - start}, i};
        }
    }
    for (size_t i = 0; i < *count; i++) {
        keys[i].bytes.data = out->data + keys[i].number;
        keys[i].number = 0;
    }
    cairn_keys_sort(keys, *count);
    const cairn_key *repeat = cairn_keys_find_repeat(keys, *count);
    if (repeat) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT,
                          "the map's entries %zu and %zu have the same key", repeat[-1].item,
                          repeat->item);
    }
    return CAIRN_OK;
}

/* The keys are encoded first, to be sorted. The list is written after them, then moved over them.
 */
static cairn_status write_entries(encoder *self, const cairn_place *place, cairn_vector map,
                                  cairn_key *keys) {
    cairn_buffer *out = self->out;
    size_t start = out->size;
    size_t count = 0;
    CAIRN_TRY(sort_entries(self, place, map, keys, &count));
    for (size_t i = 0; i < count; i++) {
        keys[i].number = (uint64_t)(keys[i].bytes.data - out->data);
    }
    size_t list_start = out->size;
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        uint8_t *at = cairn_buffer_reserve(out, 1 + keys[i].bytes.size);
        if (!at) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
        *at = CAIRN_CBOR_LIST | 2;
        memcpy(at + 1, out->data + keys[i].number, keys[i].bytes.size);
        out->size += 1 + keys[i].bytes.size;
        const uint8_t *entry = (const uint8_t *)map.items + keys[i].item * place->item_size;
        CAIRN_TRY(in_element(self, keys[i].item,
                             write_value(self, place->inner, entry + place->value_offset)));
    }
    CAIRN_TRY(cairn_buffer_status(out, self->error));
    memmove(out->data + start, out->data + list_start, out->size - list_start);
    out->size -= list_start - start;
    self->item_bytes += (uint64_t)count * place->item_size;
    return CAIRN_OK;
}

static cairn_status write_map(encoder *self, const cairn_place *place, cairn_vector map) {
    cairn_key few[16];
    if (map.count <= CAIRN_COUNT(few)) {
        return write_entries(self, place, map, few);
    }
    cairn_key *keys = cairn_allocate(self->env->allocator, map.count, sizeof *keys);
    if (!keys) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    cairn_status status = write_entries(self, place, map, keys);
    cairn_deallocate(self->env->allocator, keys);
    return status;
}

static cairn_status write_vector(encoder *self, const cairn_place *place, cairn_vector vector) {
    if (vector.count && !vector.items) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT,
                          "the count is %u, but the items are NULL", (unsigned)vector.count);
    }
    switch (place->layout->kind) {
    case CAIRN_KIND_BYTES:
        cairn_cbor_write_bytes(self->out, cairn_bytes_at(vector.items, vector.count));
        return CAIRN_OK;
    case CAIRN_KIND_ANY:
        return cairn_any_encode(cairn_bytes_at(vector.items, vector.count), self->env, self->out,
                                self->error);
    case CAIRN_KIND_MAP:
        return write_map(self, place, vector);
    default:
        self->item_bytes += (uint64_t)vector.count * place->item_size;
        return write_list(self, place, vector.items, vector.count);
    }
}

static cairn_status write_kind(encoder *self, const cairn_place *place, const uint8_t *from) {
    switch (place->layout->kind) {
    case CAIRN_KIND_F16:
    case CAIRN_KIND_BF16:
    case CAIRN_KIND_F32:
    case CAIRN_KIND_F64:
        cairn_real_write(self->out, place->layout->kind, from);
        return CAIRN_OK;
    case CAIRN_KIND_STRING:
        cairn_string_write(self->out, LOAD(const char *, from));
        return CAIRN_OK;
    case CAIRN_KIND_ENTITY:
        write_entity(self, LOAD(cairn_entity, from));
        return CAIRN_OK;
    case CAIRN_KIND_ID:
        write_part(self, LOAD(cairn_part, from));
        return CAIRN_OK;
    case CAIRN_KIND_BLOB:
        return write_blob(self, (const cairn_blob *)from);
    case CAIRN_KIND_RUNTIME:
        cairn_buffer_append_byte(self->out, CAIRN_CBOR_NULL);
        return CAIRN_OK;
    case CAIRN_KIND_ENUM:
        write_enum(self->out, place, from);
        return CAIRN_OK;
    case CAIRN_KIND_BITMASK:
        write_bitmask(self->out, place, from);
        return CAIRN_OK;
    case CAIRN_KIND_ARRAY:
        return write_list(self, place, from, place->layout->count);
    case CAIRN_KIND_OPTION:
        return write_option(self, place, from);
    case CAIRN_KIND_PROXY:
        return write_proxy(self, place, from);
    case CAIRN_KIND_CUSTOM:
        return cairn_custom_encode(place->layout->serializer, from, self->env, self->out,
                                   self->error);
    case CAIRN_KIND_UNION:
        return write_union(self, place, from);
    default:
        return write_vector(self, place, LOAD(cairn_vector, from));
    }
}

/* Goes on from what write_scalars returned, whose reservation has room for that prefix. */
static CAIRN_NOINLINE cairn_status resume(encoder *self, const cairn_codec *program,
                                          const cairn_step *step, const uint8_t *value) {
    while (step && step->operation != CAIRN_DO_END) {
        memcpy(self->out->data + self->out->size, step->prefix, sizeof step->prefix);
        self->out->size += step->prefix_size;
        cairn_status status = write_kind(self, step->place, value + step->offset);
        if (status != CAIRN_OK) {
            cairn_error_in_place(self->error, step->place);
            return status;
        }
        step = write_scalars(program, step + 1, value, self->out);
    }
    return step ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

/* Goes on with a value that began at `start`, from `step`, or from its beginning if that is NULL.
 */
static CAIRN_NOINLINE cairn_status finish(encoder *self, const cairn_codec *codec,
                                          const cairn_step *step, const void *value, size_t start) {
    cairn_buffer *out = self->out;
    cairn_status status = step ? resume(self, codec, step, value) : write_value(self, codec, value);
    if (status == CAIRN_OK) {
        status = cairn_expansion_check(self->item_bytes, out->size - start, self->error);
    }
    if (status != CAIRN_OK && !out->failed) {
        out->size = start;
    }
    return status;
}

cairn_status cairn_codec_encode(const cairn_codec *codec, const void *value,
                                const cairn_codec_env *env, cairn_buffer *out, cairn_error *error) {
    size_t start = out->size;
    const cairn_step *step = NULL;
    if (CAIRN_LIKELY(out->capacity - start > codec->room)) {
        step = put_scalars(codec->steps, value, out);
        if (CAIRN_LIKELY(step->operation == CAIRN_DO_END)) {
            return CAIRN_OK;
        }
    }
    return finish(&(encoder){.env = env, .out = out, .error = error}, codec, step, value, start);
}
