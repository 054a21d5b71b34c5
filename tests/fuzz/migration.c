/* Migration rules: reading them, and converting the scene by them.
 *
 * An input is the rules and, after a NUL, a script with today's types. The scene is restored into a
 * world that has those. After another NUL, they are added to the living scene, which is migrated.
 */
#include "scene.h"

#include "base/buffer.h"
#include "cairn/script.h"

#include <stdlib.h>

static void copy_node(const cairn_value_node *in, const char *key, cairn_value_writer *out) {
    cairn_node_kind kind = cairn_read_kind(in);
    if (kind == CAIRN_NODE_LIST || kind == CAIRN_NODE_MAP) {
        (kind == CAIRN_NODE_MAP ? cairn_write_map : cairn_write_list)(out, key);
        for (size_t i = 0; i < cairn_read_count(in); i++) {
            const cairn_value_node *child = cairn_read_at(in, i);
            const char *name = cairn_read_key(child);
            fuzz_require(kind == CAIRN_NODE_MAP ? name != NULL : name == NULL);
            copy_node(child, name, out);
        }
        cairn_write_end(out);
    } else if (kind == CAIRN_NODE_BOOL) {
        cairn_write_bool(out, key, cairn_read_bool(in, false));
    } else if (kind == CAIRN_NODE_INTEGER || kind == CAIRN_NODE_FLOAT) {
        cairn_write_number(out, key, cairn_read_number(in, 0));
    } else if (kind == CAIRN_NODE_BYTES) {
        cairn_write_bytes(out, key, cairn_read_bytes(in));
    } else if (kind == CAIRN_NODE_ENTITY) {
        cairn_write_entity(out, key, cairn_read_entity(in));
    } else {
        cairn_write_text(out, key, cairn_read_text(in, NULL));
    }
}

static void copy_value(void *context, const cairn_value_node *in, cairn_value_writer *out) {
    (void)context;
    copy_node(in, NULL, out);
}

static void check_migration(const cairn_migrations *migrations, cairn_bytes types, bool is_live) {
    cairn_error error;
    cairn_world *world = is_live ? fuzz_scene(0) : fuzz_world(NULL);
    const cairn_host *host = cairn_world_host(world);
    cairn_script_desc script =
        CAIRN_DESC(cairn_script_desc, .code = (const char *)types.data, .code_size = types.size,
                   .budgets = {.steps = 20000, .entities = 300, .memory = 1 << 18, .depth = 64});
    cairn_cid before;
    if (cairn_script_run(world, &script, NULL) == CAIRN_OK &&
        (is_live || cairn_world_end_prelude(world) == CAIRN_OK) &&
        cairn_root(host, NULL, NULL, &before, NULL) == CAIRN_OK) {
        cairn_restore_desc desc = CAIRN_DESC(cairn_restore_desc, .migrations = migrations);
        cairn_status status = is_live ? cairn_migrate(host, migrations, &error)
                                      : cairn_restore(host, fuzz_scene_snapshot(0), &desc, &error);
        if (fuzz_refused(status, &error)) {
            fuzz_require(fuzz_same_cid(fuzz_root(world), before));
        } else {
            (void)fuzz_check_world(world);
        }
    }
    cairn_world_free(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cairn_bytes rest = {data, size};
    cairn_bytes rules = fuzz_take_until(&rest, 0);
    cairn_bytes types = fuzz_take_until(&rest, 0);
    cairn_error error;
    cairn_migrations *migrations;
    cairn_migrations_desc desc = CAIRN_DESC(
        cairn_migrations_desc, .unknown_types = size % 5 ? CAIRN_UNKNOWN_KEEP : CAIRN_UNKNOWN_DROP);
    fuzz_require_ok(cairn_migrations_new(&desc, &migrations, &error), &error);
    fuzz_require_ok(cairn_migrations_add_function(migrations, "copy", copy_value, NULL, &error),
                    &error);
    cairn_status status = cairn_migrations_add(
        migrations, "fuzz.rules", rules.size ? (const char *)rules.data : "", rules.size, &error);
    if (!fuzz_refused(status, &error) && types.size) {
        check_migration(migrations, types, rest.size > 0);
    }
    cairn_migrations_free(migrations);
    return 0;
}

void fuzz_seeds(void) {
    static const char *const seeds[][3] = {
        {"Spot: rename x to u\nSpot: drop y\nSpot: default z = 3", "struct Spot(u: f64, z: u8)"},
        {"Spot: scale y by 9/5 plus 32 if y is f64 and has x\n# c", "struct Spot(x: f32, y: i32)"},
        {"Spot: convert x from f32 or i8 to string\nSpot: convert y to vector",
         "vector V(type: f64)\nstruct Spot(x: string, y: V)"},
        {"Spot: split y as h into Up\nSpot: split x to f32", "struct Up(h: f64)"},
        {"Spot: rename to m.At\nAfloat: drop\nMoored: rename to Tied",
         "m { struct At(x: f64, y: f64) }\nTied {}", "live"},
        {"Berth: rename South to \"S p\"\nBerth: drop North\nSignal: convert to u8",
         "enum Berth { East, \"S p\" }\nprimitive Signal(U8)"},
        {"Log: call copy if has note\nLog: default at = {x: 1, y: [true, null]} if lacks at",
         "vector W(type: string)\nstruct Log(crew: W, trips: f32, tows: entity)"},
        {"Hold: call copy from memo, spare to memo\nHold: convert cargo to any\nHold: drop part",
         "Hold { sync.Layout: {kind: \"struct\", members: [{name: \"memo\", layout: {kind: "
         "\"any\"}},\n{name: \"cargo\", layout: {kind: \"any\"}},\n"
         "{name: \"chart\", layout: {kind: \"blob\"}}]} }"},
        {"Log: split trips, berth, hue into Trip\nTrip: convert berth to string\n"
         "Log: drop if layout bafyreiabcdefgh",
         "struct Trip(trips: u8, berth: string, hue: {i16, count: 3})"},
        {"Log: split tows, at, crew as men into Tow\nLog: drop\nTow: convert men to string",
         "struct Tow(tows: entity, at: Spot, men: string)", "live"},
        {"Log: rename note to text\nLog: rename to Book\nMoored: rename to Afloat",
         "struct Book(text: string) { text { Afloat } }\nBoat {}"},
        {"Fares: convert to option\nWords: convert to string", "primitive Words(String)"},
    };
    cairn_buffer input = {0};
    for (size_t i = 0; i < CAIRN_COUNT(seeds); i++) {
        for (size_t k = input.size = 0; k < 3 && seeds[i][k]; k++) {
            cairn_buffer_append(&input, seeds[i][k], strlen(seeds[i][k]) + 1);
        }
        fuzz_seed(fuzz_bytes(&input));
    }
    for (unsigned edition = 7; edition < FUZZ_EDITIONS; edition++) {
        char *types = fuzz_scene_types(edition);
        input.size = 0;
        cairn_buffer_append_text(&input, "Log: rename berth to dock if signal is bitmask\n");
        cairn_buffer_append_byte(&input, 0);
        cairn_buffer_append_text(&input, types);
        fuzz_seed(fuzz_bytes(&input));
        free(types);
    }
    cairn_buffer_free(&input);
}
