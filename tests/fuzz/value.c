/* Layout records, the values of any layout, and checked sets. After a byte that chooses, an input
 * is a layout's record and then a value of it, or else a value to set in the scene. */
#include "scene.h"

#include "cairn/ecs.h"
#include "schema/codec.h"
#include "schema/lifetime.h"
#include "schema/record.h"

#include <stdlib.h>

enum {
    MAX_IDS = 64,
    MAX_VALUE_SIZE = 1 << 16
};

static const cairn_allocator allocator;

/* A handle is an index in `ids`, from 1. */
typedef struct id_table {
    cairn_id ids[MAX_IDS];
    size_t count;
    bool is_overfull;
} id_table;

static cairn_entity entity_of(void *context, const cairn_id *id) {
    id_table *table = context;
    for (size_t i = 0; i < table->count; i++) {
        if (memcmp(&table->ids[i], id, sizeof *id) == 0) {
            return i + 1;
        }
    }
    table->is_overfull = table->count == MAX_IDS;
    if (!table->is_overfull) {
        table->ids[table->count++] = *id;
    }
    return table->count;
}

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    const id_table *table = context;
    fuzz_require(entity >= 1 && entity <= table->count);
    *id = table->ids[entity - 1];
    return true;
}

/* Decodes twice, since the second time assigns to a value that owns memory, and encodes a copy. */
static void check_round_trip(const cairn_layout *layout, const cairn_codec *codec,
                             cairn_bytes encoded) {
    cairn_error error;
    id_table table = {0};
    cairn_codec_env env = {
        .id_of = id_of, .entity_of = entity_of, .context = &table, .allocator = &allocator};
    cairn_cursor in = cairn_cursor_over(encoded, &error);
    cairn_codec_check(codec, &in, &env);
    if (fuzz_refused(cairn_cbor_finish(&in), &error)) {
        return;
    }
    void *value = calloc(1, layout->size + !layout->size);
    void *copy = calloc(1, layout->size + !layout->size);
    fuzz_require(value && copy && cairn_value_construct(&allocator, layout, value));
    for (int i = 0; i < 2; i++) {
        in = cairn_cursor_over(encoded, &error);
        cairn_codec_decode(codec, &in, &env, value);
        fuzz_require_ok(cairn_cbor_finish(&in), &error);
    }
    cairn_buffer again = {0};
    fuzz_require(cairn_value_copy(&allocator, layout, copy, value));
    cairn_value_destroy(&allocator, layout, value);
    fuzz_require_ok(cairn_codec_encode(codec, copy, &env, &again, &error), &error);
    fuzz_require(table.is_overfull || fuzz_same_bytes(fuzz_bytes(&again), encoded));
    cairn_value_destroy(&allocator, layout, copy);
    cairn_buffer_free(&again);
    free(copy);
    free(value);
}

/* A new value, which has the layout's defaults, must be one that a reader accepts. */
static void check_new_value(const cairn_layout *layout, const cairn_codec *codec) {
    cairn_error error;
    cairn_buffer encoded = {0};
    id_table table = {0};
    cairn_codec_env env = {.id_of = id_of, .context = &table, .allocator = &allocator};
    void *value = calloc(1, layout->size + !layout->size);
    fuzz_require(value && cairn_value_construct(&allocator, layout, value));
    fuzz_require_ok(cairn_codec_encode(codec, value, &env, &encoded, &error), &error);
    cairn_cursor in = cairn_cursor_over(fuzz_bytes(&encoded), &error);
    cairn_codec_check(codec, &in, &env);
    fuzz_require_ok(cairn_cbor_finish(&in), &error);
    cairn_value_destroy(&allocator, layout, value);
    cairn_buffer_free(&encoded);
    free(value);
}

static void check_layout(cairn_bytes input, bool is_whole) {
    cairn_error error;
    cairn_arena arena = {0};
    cairn_buffer again = {0};
    const cairn_layout *layout;
    const cairn_codec *codec;
    cairn_cursor in = cairn_cursor_over(input, NULL);
    cairn_bytes record = cairn_cbor_read_value(&in);
    record = fuzz_take(&input, in.status == CAIRN_OK ? record.size : input.size);
    if (!fuzz_refused(cairn_layout_read_record(&arena, record, &layout, &error), &error)) {
        cairn_layout_write_record(layout, &again);
        fuzz_require(fuzz_same_bytes(fuzz_bytes(&again), record));
        cairn_status status = (is_whole ? cairn_codec_compile_whole
                                        : cairn_codec_compile)(&arena, layout, &codec, &error);
        if (!fuzz_refused(status, &error) && layout->size <= MAX_VALUE_SIZE) {
            check_new_value(layout, codec);
            check_round_trip(layout, codec, input);
        }
    }
    cairn_buffer_free(&again);
    cairn_arena_free(&arena);
}

/* ---- Checked sets ---- */

static const struct place {
    const char *entity;
    const char *component;
} places[] = {{"port.tug", "Log"}, {"port.barge", "Hold"}, {"port.pier", "Spot"}};

static void encode_place(cairn_world *world, struct place place, cairn_buffer *out) {
    cairn_error error;
    cairn_entity owner = cairn_lookup(world, place.entity);
    cairn_entity type = cairn_lookup(world, place.component);
    fuzz_require_ok(cairn_value_encode(cairn_world_host(world), type, cairn_get(world, owner, type),
                                       owner, out, &error),
                    &error);
}

/* One world serves every input, since making it takes far longer than a set. Each ends by setting
 * the old value again. */
static void check_set(struct place place, cairn_bytes value) {
    static cairn_world *world;
    world = world ? world : fuzz_scene(0);
    const cairn_host *host = cairn_world_host(world);
    cairn_error error;
    cairn_store *blobs = fuzz_store();
    cairn_buffer values[3] = {{0}};
    cairn_set_desc desc = CAIRN_DESC(cairn_set_desc, .entity = place.entity,
                                     .component = place.component, .value = value, .blobs = blobs);
    encode_place(world, place, &values[0]);
    bool is_refused = fuzz_refused(cairn_set_checked(host, &desc, &error), &error);
    encode_place(world, place, &values[1]);
    if (is_refused) {
        fuzz_require(fuzz_same_bytes(fuzz_bytes(&values[1]), fuzz_bytes(&values[0])));
    }
    for (size_t i = is_refused ? 0 : 2; i--;) {
        desc.value = fuzz_bytes(&values[i]);
        fuzz_require_ok(cairn_set_checked(host, &desc, &error), &error);
        values[2].size = 0;
        encode_place(world, place, &values[2]);
        fuzz_require(fuzz_same_bytes(fuzz_bytes(&values[2]), desc.value));
    }
    for (size_t i = 0; i < CAIRN_COUNT(values); i++) {
        cairn_buffer_free(&values[i]);
    }
    cairn_memory_store_free(blobs);
}

enum {
    LAYOUT = CAIRN_COUNT(places),
    WHOLE_LAYOUT,
    MODES
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cairn_bytes input = {data, size};
    unsigned mode = fuzz_take_byte(&input) % MODES;
    if (mode < LAYOUT) {
        check_set(places[mode], input);
    } else {
        check_layout(input, mode == WHOLE_LAYOUT);
    }
    return 0;
}

/* ---- Seeds ---- */

static void seed_layout(cairn_world *world, struct place place) {
    cairn_buffer input = {0};
    cairn_layout_write_record(cairn_type_layout(world, cairn_lookup(world, place.component)),
                              &input);
    encode_place(world, place, &input);
    fuzz_seed_in_mode(LAYOUT, fuzz_bytes(&input));
    fuzz_seed_in_mode(WHOLE_LAYOUT, fuzz_bytes(&input));
    cairn_buffer_free(&input);
}

void fuzz_seeds(void) {
    for (unsigned edition = 0; edition < 3; edition++) {
        cairn_world *world = fuzz_scene(edition);
        for (unsigned mode = 0; mode < LAYOUT; mode++) {
            cairn_buffer value = {0};
            encode_place(world, places[mode], &value);
            fuzz_seed_in_mode((uint8_t)mode, fuzz_bytes(&value));
            cairn_buffer_free(&value);
            seed_layout(world, places[mode]);
        }
        cairn_world_free(world);
    }
    cairn_world *world = fuzz_world(
        "T { sync.Layout: {kind: \"struct\", validate: \"v\", merge: \"LastWriter\", members: [\n"
        "  {name: \"a\", layout: {kind: \"bf16\"}, min: -1, max: 2, unit: \"u\"},\n"
        "  {name: \"b\", layout: {kind: \"i64\", default: 3}, nonZero: true, catalogue: \"c\"},\n"
        "  {name: \"c\", layout: {kind: \"char\"}, sync: \"Ephemeral\"}]} }\n"
        "template U { prop s: \"x\"; prop v: 1.5 }\n"
        "e { T; U }");
    seed_layout(world, (struct place){"e", "T"});
    seed_layout(world, (struct place){"e", "U"});
    cairn_world_free(world);
}
