/* Running a program over bytes, to check them or to fill a value in memory.
 *
 * One reader does both, so that they cannot disagree: `to` is NULL when it only checks. Every
 * function here is called with a sound cursor, so that only the first failure names its place. */
#include "schema/program.h"

#include "base/memory.h"
#include "schema/any.h"
#include "schema/custom.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/lifetime.h"
#include "schema/proxy.h"
#include "schema/quick.h"
#include "schema/scalar.h"

typedef struct decoder {
    cairn_cursor *in;
    const cairn_codec_env *env;
    size_t input_size;   /* From the start of the value, so at least the size of that. */
    uint64_t item_bytes; /* In the vectors and maps so far. */
} decoder;

static bool is_sound(const decoder *self) {
    return self->in->status == CAIRN_OK;
}

static uint8_t *inside(uint8_t *to, size_t offset) {
    return to ? to + offset : NULL;
}

/* ---- Numbers ---- */

static void store_integer(cairn_cursor *in, cairn_kind kind, uint64_t bits, uint8_t *to) {
    if (!to) {
        return;
    }
    if (!cairn_integer_fits(kind, bits)) {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT,
                          "the value is out of range for %s, which has %zu bits on this target",
                          cairn_kind_name(kind), 8 * cairn_layout_of_kind(kind)->size);
        return;
    }
    cairn_integer_store(kind, to, bits);
}

static const cairn_label *read_label(cairn_cursor *in, const cairn_labels *labels,
                                     const char *what) {
    cairn_bytes name = cairn_cbor_read_text(in);
    const cairn_key *key =
        cairn_keys_find(labels->by_name, labels->count, cairn_key_of_name(name, 0));
    if (!key) {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "unknown %s '%.*s'", what, CAIRN_QUOTE(name));
        return NULL;
    }
    return &labels->declared[key->item];
}

static uint64_t read_enum(cairn_cursor *in, const cairn_place *place) {
    const cairn_labels *labels = &place->labels;
    uint64_t bits;
    if (cairn_cbor_next_is(in, CAIRN_CBOR_TEXT)) {
        const cairn_label *label = read_label(in, labels, "constant");
        if (!label || !label->is_alias) {
            return label ? label->value : 0;
        }
        bits = label->value;
    } else {
        bits = cairn_integer_read(in, place->layout->base);
    }
    const cairn_label *first = cairn_labels_find_value(labels, bits);
    if (first) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "the value must be written as '%s'",
                          place->layout->constants[first - labels->declared].name);
    }
    return bits;
}

static uint64_t read_bitmask(cairn_cursor *in, const cairn_place *place) {
    const cairn_labels *labels = &place->labels;
    size_t count = cairn_cbor_read_list(in);
    size_t names = 0;
    uint64_t bits = 0;
    bool in_order = true;
    for (const cairn_label *previous = NULL;
         names < count && cairn_cbor_next_is(in, CAIRN_CBOR_TEXT); names++) {
        const cairn_label *label = read_label(in, labels, "constant");
        if (!label) {
            return 0;
        }
        in_order = in_order && label->value && (!previous || previous < label);
        bits |= label->value;
        previous = label;
    }
    uint64_t number = names < count ? cairn_integer_read(in, place->layout->base) : 0;
    uint64_t unnamed;
    bits |= number;
    if (!in_order || names != cairn_labels_count_set(labels, bits, &unnamed) || number != unnamed ||
        count != names + (unnamed != 0)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT,
                          "the bits 0x%llx must be written as the name of each constant that is "
                          "set, as declared, then any other bits as one integer",
                          (unsigned long long)bits);
    }
    return bits;
}

/* ---- References ---- */

static cairn_entity read_reference(const decoder *self, bool is_decoding) {
    const cairn_codec_env *env = self->env;
    const cairn_id *id = cairn_cbor_read_id(self->in);
    if (!is_sound(self)) {
        return 0;
    }
    if (is_decoding) {
        return env->entity_of(env->context, id);
    }
    if (env->on_reference) {
        env->on_reference(env->context, id, self->in);
    }
    return 0;
}

static void read_entity(const decoder *self, uint8_t *to) {
    bool is_null = cairn_cbor_accept_byte(self->in, CAIRN_CBOR_NULL);
    cairn_entity entity = is_null ? 0 : read_reference(self, to != NULL);
    cairn_quick_store(to, &entity, sizeof entity);
}

static void read_part(const decoder *self, uint8_t *to) {
    cairn_part part = {0};
    if (!cairn_cbor_accept_byte(self->in, CAIRN_CBOR_NULL)) {
        size_t count = cairn_cbor_read_list(self->in);
        if (count != 1 && count != 2) {
            cairn_cursor_fail(self->in, CAIRN_ERROR_FORMAT, "expected one id or two, found %zu",
                              count);
        }
        part.component = read_reference(self, to != NULL);
        part.target = count == 2 ? read_reference(self, to != NULL) : 0;
    }
    cairn_quick_store(to, &part, sizeof part);
}

/* ---- Strings and bytes ---- */

static void read_string(const decoder *self, uint8_t *to) {
    cairn_bytes text = cairn_string_read(self->in);
    if (!to || !is_sound(self)) {
        return;
    }
    char *string = text.data ? cairn_duplicate(self->env->allocator, text) : NULL;
    if (text.data && !string) {
        cairn_refuse_memory(self->in);
        return;
    }
    char *old;
    memcpy((void *)&old, to, sizeof old);
    memcpy(to, (const void *)&string, sizeof string);
    cairn_deallocate(self->env->allocator, old);
}

static bool check_count(const decoder *self, size_t count) {
    if (count != (uint32_t)count) {
        cairn_cursor_fail(self->in, CAIRN_ERROR_LIMIT, "a vector cannot hold %zu items", count);
    }
    return is_sound(self);
}

/* Gives the vector `count` items, of which at most `kept` are old ones. Returns where they are. */
static uint8_t *resize(const decoder *self, const cairn_place *place, uint8_t *to, size_t count,
                       size_t kept) {
    cairn_vector vector;
    memcpy(&vector, to, sizeof vector);
    cairn_vector_truncate(self->env->allocator, place->layout, &vector, kept);
    if (!cairn_vector_extend(self->env->allocator, place->layout, place->item_lifetime, &vector,
                             count)) {
        cairn_refuse_memory(self->in);
    }
    memcpy(to, &vector, sizeof vector);
    return vector.items;
}

static void store_bytes(const decoder *self, const cairn_place *place, cairn_bytes bytes,
                        uint8_t *to) {
    if (!check_count(self, bytes.size) || !to) {
        return;
    }
    uint8_t *items = resize(self, place, to, bytes.size, bytes.size);
    if (is_sound(self) && bytes.size) {
        memcpy(items, bytes.data, bytes.size);
    }
}

static CAIRN_NOINLINE void read_any(const decoder *self, const cairn_place *place, uint8_t *to) {
    const cairn_codec_env *env = self->env;
    cairn_cursor *in = self->in;
    if (!to) {
        cairn_any_check(in, env);
        return;
    }
    cairn_buffer room = {.allocator = env->allocator ? *env->allocator : (cairn_allocator){0}};
    cairn_bytes any = cairn_any_decode(in, env, &room);
    const cairn_serializer *serializer = place->layout->serializer;
    if (!serializer) {
        store_bytes(self, place, any, to);
    } else if (is_sound(self)) {
        cairn_cursor_adopt(in, cairn_custom_assign(serializer, any, env, to, in->error));
    }
    cairn_buffer_free(&room);
}

static void read_blob(cairn_cursor *in, uint8_t *to) {
    cairn_blob blob = {0};
    if (!cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL)) {
        blob.chunks.codec = CAIRN_CODEC_DAG_CBOR;
        memcpy(blob.chunks.digest, cairn_cbor_read_link(in), sizeof blob.chunks.digest);
    }
    cairn_quick_store(in->status == CAIRN_OK ? to : NULL, &blob, sizeof blob);
}

/* ---- Kinds that hold other layouts ---- */

static void resume(decoder *self, const cairn_codec *program, const cairn_step *step,
                   const uint8_t *start, uint8_t *to);

CAIRN_INLINE void run(decoder *self, const cairn_codec *program, uint8_t *to) {
    const uint8_t *start = self->in->at;
    const cairn_step *step = cairn_quick_run(program->steps, self->in, to);
    if (step->operation != CAIRN_DO_END) {
        resume(self, program, step, start, to);
    }
}

static CAIRN_NOINLINE void read_value(decoder *self, const cairn_codec *program, uint8_t *to) {
    run(self, program, to);
}

static CAIRN_NOINLINE void read_elements(decoder *self, const cairn_place *place, size_t count,
                                         uint8_t *to) {
    for (size_t i = 0; i < count && is_sound(self); i++) {
        run(self, place->inner, inside(to, i * place->item_size));
        if (!is_sound(self)) {
            cairn_error_in_element(self->in->error, i);
        }
    }
}

static void read_array(decoder *self, const cairn_place *place, uint8_t *to) {
    size_t count = cairn_cbor_read_list(self->in);
    if (count != place->layout->count) {
        cairn_cursor_fail(self->in, CAIRN_ERROR_LAYOUT, "expected %u elements, found %zu",
                          (unsigned)place->layout->count, count);
    }
    read_elements(self, place, count, to);
}

/* Reads the head of a vector or map. The count is zero unless its items are within the limits. */
static size_t read_item_count(decoder *self, const cairn_place *place) {
    cairn_cursor *in = self->in;
    size_t count = cairn_cbor_read_list(in);
    if (!check_count(self, count)) {
        return 0;
    }
    self->item_bytes += (uint64_t)count * place->item_size;
    cairn_cursor_adopt(in, cairn_expansion_check(self->item_bytes, self->input_size, in->error));
    return is_sound(self) ? count : 0;
}

static void read_vector(decoder *self, const cairn_place *place, uint8_t *to) {
    size_t count = read_item_count(self, place);
    uint8_t *items = to && is_sound(self) ? resize(self, place, to, count, count) : NULL;
    read_elements(self, place, count, items);
}

/* Returns the bytes of the key, which must come after `previous`. */
static cairn_bytes read_entry(decoder *self, const cairn_place *place, cairn_bytes previous,
                              uint8_t *to) {
    cairn_cursor *in = self->in;
    if (cairn_cbor_read_list(in) != 2) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "expected a list of a key and a value");
        return previous;
    }
    const uint8_t *start = in->at;
    if (cairn_map_drops_key(place->layout, cairn_cbor_peek(in))) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "a map's key cannot be a null reference");
        return previous;
    }
    read_value(self, &place->inner[1], to);
    cairn_bytes key = cairn_bytes_at(start, (size_t)(in->at - start));
    int order = cairn_bytes_compare(previous, key);
    if (order >= 0) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "the map's keys %s",
                          order ? "are out of order" : "repeat");
    }
    if (is_sound(self)) {
        read_value(self, place->inner, inside(to, place->value_offset));
    }
    return key;
}

static void read_map(decoder *self, const cairn_place *place, uint8_t *to) {
    size_t count = read_item_count(self, place);
    /* No old entry is kept, since what it does not save would end up under another key. */
    uint8_t *items = to && is_sound(self) ? resize(self, place, to, count, 0) : NULL;
    cairn_bytes key = {0};
    for (size_t i = 0; i < count && is_sound(self); i++) {
        key = read_entry(self, place, key, inside(items, i * place->item_size));
        if (!is_sound(self)) {
            cairn_error_in_element(self->in->error, i);
        }
    }
}

static void construct(const decoder *self, const cairn_layout *layout, uint8_t *to) {
    if (!cairn_value_prepare(self->env->allocator, layout, to)) {
        cairn_refuse_memory(self->in);
    }
}

static CAIRN_NOINLINE void read_proxy(decoder *self, const cairn_place *place, uint8_t *to) {
    if (!to) {
        read_value(self, place->inner, NULL);
        return;
    }
    const cairn_layout *saved = place->layout->element;
    cairn_scratch scratch;
    uint8_t *proxy = cairn_scratch_open(&scratch, self->env->allocator, saved);
    if (!proxy) {
        cairn_refuse_memory(self->in);
        return;
    }
    construct(self, saved, proxy);
    if (is_sound(self)) {
        read_value(self, place->inner, proxy);
    }
    if (is_sound(self)) {
        cairn_cursor_adopt(self->in,
                           cairn_proxy_to_value(place->layout, proxy, to, self->in->error));
    }
    cairn_value_destroy(self->env->allocator, saved, proxy);
    cairn_scratch_close(&scratch);
}

static void set_presence(const decoder *self, const cairn_place *option, bool is_present,
                         uint8_t *to) {
    const cairn_layout *element = option->layout->element;
    uint8_t *value = to + option->value_offset;
    if (*to && !is_present) {
        cairn_value_destroy(self->env->allocator, element, value);
    } else if (!*to && is_present) {
        construct(self, element, memset(value, 0, element->size));
    }
    *to = is_present;
}

static void set_tag(const decoder *self, const cairn_layout *layout, uint64_t tag, uint8_t *to) {
    uint64_t old = cairn_integer_load(layout->base, to);
    if (old == tag) {
        return;
    }
    if (old < layout->member_count) {
        const cairn_member *member = &layout->members[old];
        cairn_value_destroy(self->env->allocator, member->layout, to + member->offset);
    }
    const cairn_member *member = &layout->members[tag];
    cairn_integer_store(layout->base, to, tag);
    construct(self, member->layout, memset(to + member->offset, 0, member->layout->size));
}

static void read_option(decoder *self, const cairn_place *place, uint8_t *to) {
    size_t count = cairn_cbor_read_list(self->in);
    if (count > 1) {
        cairn_cursor_fail(self->in, CAIRN_ERROR_LAYOUT, "expected one value or none, found %zu",
                          count);
    }
    if (!is_sound(self)) {
        return;
    }
    if (to) {
        set_presence(self, place, count != 0, to);
    }
    if (count && is_sound(self)) {
        read_value(self, place->inner, inside(to, place->value_offset));
    }
}

static void read_union(decoder *self, const cairn_place *place, uint8_t *to) {
    const cairn_layout *layout = place->layout;
    size_t count = cairn_cbor_read_map(self->in);
    if (count != 1) {
        cairn_cursor_fail(self->in, CAIRN_ERROR_LAYOUT,
                          "expected one member of the union, found %zu", count);
    }
    const cairn_label *label = read_label(self->in, &place->labels, "member");
    if (!label) {
        return;
    }
    if (to) {
        set_tag(self, layout, label->value, to);
    }
    const cairn_member *member = &layout->members[label->value];
    if (is_sound(self)) {
        read_value(self, &place->inner[label->value], inside(to, member->offset));
    }
    if (!is_sound(self)) {
        cairn_error_in_member(self->in->error, member->name);
    }
}

static void read_kind(decoder *self, const cairn_place *place, uint8_t *to) {
    cairn_cursor *in = self->in;
    const cairn_layout *layout = place->layout;
    switch (layout->kind) {
    case CAIRN_KIND_BOOL:
        store_integer(in, CAIRN_KIND_U8, cairn_bool_read(in), to);
        break;
    case CAIRN_KIND_F16:
    case CAIRN_KIND_BF16:
    case CAIRN_KIND_F32:
    case CAIRN_KIND_F64:
        store_integer(in, cairn_real_storage(layout->kind), cairn_real_read(in, layout->kind), to);
        break;
    case CAIRN_KIND_STRING:
        read_string(self, to);
        break;
    case CAIRN_KIND_ENTITY:
        read_entity(self, to);
        break;
    case CAIRN_KIND_ID:
        read_part(self, to);
        break;
    case CAIRN_KIND_BYTES:
        store_bytes(self, place, cairn_cbor_read_bytes(in), to);
        break;
    case CAIRN_KIND_ANY:
    case CAIRN_KIND_CUSTOM:
        read_any(self, place, to);
        break;
    case CAIRN_KIND_PROXY:
        read_proxy(self, place, to);
        break;
    case CAIRN_KIND_BLOB:
        read_blob(in, to);
        break;
    case CAIRN_KIND_RUNTIME:
        if (!cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL)) {
            cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT,
                              "a value of an undescribed type must be null");
        }
        break;
    case CAIRN_KIND_ENUM:
        store_integer(in, layout->base, read_enum(in, place), to);
        break;
    case CAIRN_KIND_BITMASK:
        store_integer(in, layout->base, read_bitmask(in, place), to);
        break;
    case CAIRN_KIND_ARRAY:
        read_array(self, place, to);
        break;
    case CAIRN_KIND_VECTOR:
        read_vector(self, place, to);
        break;
    case CAIRN_KIND_OPTION:
        read_option(self, place, to);
        break;
    case CAIRN_KIND_UNION:
        read_union(self, place, to);
        break;
    case CAIRN_KIND_MAP:
        read_map(self, place, to);
        break;
    default:
        store_integer(in, layout->kind, cairn_integer_read(in, layout->kind), to);
        break;
    }
}

/* ---- Structs whose constant bytes are not as they should be ---- */

static void refuse_member(cairn_cursor *in, const cairn_place *place, cairn_bytes found) {
    const cairn_member *member = cairn_layout_find_member(place->layout, found);
    if (member) {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "the member '%s' is never saved", member->name);
    } else {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "unknown member '%.*s'", CAIRN_QUOTE(found));
    }
}

/* Walks the tree of places over bytes whose keys are known to be in order, to the first fault. */
static void explain(cairn_cursor *in, const cairn_place *place) {
    if (place->layout->kind != CAIRN_KIND_STRUCT) {
        cairn_cbor_read_value(in);
        return;
    }
    const cairn_place *missing = NULL;
    const cairn_place *member = place->members;
    const cairn_place *end = member + place->member_count;
    /* An unknown member comes before a missing one, since a misspelling makes both. */
    for (size_t left = cairn_cbor_read_map(in); left && in->status == CAIRN_OK; left--) {
        cairn_bytes key = cairn_cbor_read_text(in);
        for (; member < end && cairn_cbor_compare_keys(cairn_text(member->name), key) < 0;
             member++) {
            missing = missing ? missing : member;
        }
        if (member == end || !cairn_bytes_equal(cairn_text(member->name), key)) {
            refuse_member(in, place, key);
            return;
        }
        explain(in, member);
        if (in->status != CAIRN_OK) {
            cairn_error_in_member(in->error, member->name);
        }
        member++;
    }
    if (missing || member < end) {
        cairn_cursor_fail(in, CAIRN_ERROR_LAYOUT, "missing member '%s'",
                          (missing ? missing : member)->name);
    }
}

static CAIRN_COLD void refuse_prefix(cairn_cursor *in, const cairn_codec *program,
                                     const uint8_t *start) {
    in->at = start;
    cairn_cbor_read_value(in);
    if (in->status == CAIRN_OK) {
        in->at = start;
        explain(in, &program->root);
    }
}

/* ---- Programs ---- */

/* Goes on from a step that the inner loop left. The program's value begins at `start`. */
static CAIRN_NOINLINE void resume(decoder *self, const cairn_codec *program, const cairn_step *step,
                                  const uint8_t *start, uint8_t *to) {
    cairn_cursor *in = self->in;
    for (; step->operation != CAIRN_DO_END; step = cairn_quick_run(step + 1, in, to)) {
        if (in->end - in->at < step->prefix_size || !cairn_quick_has_prefix(step, in->at)) {
            refuse_prefix(in, program, start);
            return;
        }
        if (step->prefix_size) {
            in->at += step->prefix_size;
        }
        if (step->operation != CAIRN_DO_PREFIX) {
            read_kind(self, step->place, inside(to, step->offset));
        }
        if (!is_sound(self)) {
            cairn_error_in_place(in->error, step->place);
            return;
        }
    }
}

static CAIRN_NOINLINE void finish(const cairn_codec *codec, const cairn_step *step,
                                  const uint8_t *start, cairn_cursor *in,
                                  const cairn_codec_env *env, uint8_t *to) {
    decoder self = {.in = in, .env = env, .input_size = (size_t)(in->end - start)};
    if (is_sound(&self)) {
        resume(&self, codec, step, start, to);
    }
    if (is_sound(&self)) {
        cairn_cursor_adopt(
            in, cairn_expansion_check(self.item_bytes, (size_t)(in->at - start), in->error));
    }
}

CAIRN_INLINE void begin(const cairn_codec *codec, cairn_cursor *in, const cairn_codec_env *env,
                        uint8_t *to) {
    const uint8_t *start = in->at;
    const cairn_step *step = cairn_quick_run(codec->steps, in, to);
    if (CAIRN_UNLIKELY(step->operation != CAIRN_DO_END)) {
        finish(codec, step, start, in, env, to);
    }
}

void cairn_codec_check(const cairn_codec *codec, cairn_cursor *in, const cairn_codec_env *env) {
    begin(codec, in, env, NULL);
}

void cairn_codec_decode(const cairn_codec *codec, cairn_cursor *in, const cairn_codec_env *env,
                        void *value) {
    begin(codec, in, env, value);
}
