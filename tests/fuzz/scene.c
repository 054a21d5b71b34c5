/* The world that seeds are made from, and that inputs are applied to. */
#include "scene.h"

#include "base/buffer.h"
#include "cairn/ecs.h"

#include <stdlib.h>

static const char original[] =
    "enum Berth { North, South }\n"
    "bitmask Signal { Horn, Lamp }\n"
    "vector Words(type: string)\n"
    "map Fares(key_type: i32, type: f32)\n"
    "struct Spot(x: f32, y: f64)\n"
    "struct Log(note: string, berth: Berth, signal: Signal, at: Spot, crew: Words, fares: Fares,\n"
    "  trips: {i32, range: {0, 99}}, tows: entity, seal: sync.Bytes, hue: {u8, count: 2})\n"
    "Log { note { (Merge, Text) }; trips { (Merge, Counter) } }\n"
    "Hold { sync.Layout: {kind: \"struct\", members: [\n"
    "  {name: \"spare\", layout: {kind: \"option\", element: {kind: \"f16\"}}},\n"
    "  {name: \"cargo\", layout: {kind: \"union\", members: [\n"
    "    {name: \"crates\", layout: {kind: \"u64\"}}, {name: \"live\", layout: {kind: "
    "\"bool\"}}]}},\n"
    "  {name: \"memo\", layout: {kind: \"any\"}}, {name: \"part\", layout: {kind: \"id\"}},\n"
    "  {name: \"chart\", layout: {kind: \"blob\"}}]} }\n"
    "Afloat {}\n"
    "Moored { Exclusive }\n"
    "prefab Boat { auto_override | Spot: {1, 2}; mast {} }\n"
    "port {\n"
    "  OrderedChildren\n"
    "  pier { Spot: {0.5, 3} }\n"
    "  tug : Boat { (Moored, pier); (Spot, pier): {4, 5}\n"
    "    Log: {\"all well\", South, Horn, {1, 2}, [\"Ada\"], [1: 2.5], 7, pier, [9], [1, 2]} }\n"
    "  barge { Afloat\n"
    "    Hold: {spare: [5], cargo: {crates: 3}, memo: {a: [1, \"b\"]}, part: [Moored, pier]} }\n"
    "}\n";

enum {
    MOVED = 4,
    DELETED,
    RENAMED
};

/* What each edition has in place of a piece of the original. */
static const char *const edits[FUZZ_EDITIONS][2] = {
    {"", ""},
    {"all well\", South, Horn, {1, 2}, [\"Ada\"], [1: 2.5], 7, pier, [9], [1, 2]",
     "all is well\", North, Lamp, {0.1, 2}, [\"Ada\", \"Bo\"], [2: 1], 8, Boat, [9, 8], [1, 3]"},
    {"spare: [5], cargo: {crates: 3}, memo: {a: [1, \"b\"]}",
     "spare: [], cargo: {live: true}, memo: 1.5"},
    {"tug : Boat { (Moored, pier); (Spot, pier): {4, 5}\n    Log: {\"all well\", South, Horn, {1,",
     "buoy { Spot }; tug { Afloat; (Moored, buoy); Log: {\"well\", South, Horn, {3,"},
    [MOVED] = {"{0.5, 3}", "{0.5, 4}"},
    [DELETED] = {"", ""},
    [RENAMED] = {"{0.5, 3}", "{0.25, 5}"},
    {"Spot(x: f32, y: f64)", "Spot(x: f64, y: i16, z: u8)"},
    {"North, South }\nbitmask Signal { Horn, Lamp }\nvector Words(type: string)",
     "East, South }\nbitmask Signal { Flag, Horn }\narray Words(type: string, count: 2)"},
    {"berth: Berth", "dock: Berth"},
};

const char fuzz_crowd[] = "struct P(x: i8)\nc { OrderedChildren\nfor i in 0..34 { \"$i\" { P } } }";

static char *script_of(unsigned edition) {
    const char *old = strstr(original, edits[edition][0]);
    fuzz_require(old);
    cairn_buffer script = {0};
    cairn_buffer_append(&script, original, (size_t)(old - original));
    cairn_buffer_append_text(&script, edits[edition][1]);
    cairn_buffer_append_text(&script, old + strlen(edits[edition][0]));
    char *text = fuzz_string(fuzz_bytes(&script));
    cairn_buffer_free(&script);
    return text;
}

char *fuzz_scene_types(unsigned edition) {
    char *script = script_of(edition);
    *strstr(script, "prefab") = '\0';
    return script;
}

cairn_world *fuzz_scene(unsigned edition) {
    char *script = script_of(edition);
    cairn_world *world = fuzz_world(script);
    free(script);
    const cairn_error *error = cairn_world_error(world);
    cairn_entity pier = cairn_lookup(world, "port.pier");
    cairn_entity barge = cairn_lookup(world, "port.barge");
    if (edition == MOVED) {
        fuzz_require_ok(cairn_entity_reparent(world, barge, pier), error);
        fuzz_require_ok(cairn_entity_reorder(world, pier, 0), error);
    } else if (edition == DELETED) {
        fuzz_require_ok(cairn_entity_delete(world, pier), error);
    } else if (edition == RENAMED) {
        fuzz_require_ok(cairn_entity_rename(world, barge, "raft"), error);
        fuzz_require_ok(cairn_entity_reorder(world, barge, pier), error);
    }
    return world;
}

cairn_store *fuzz_store(void) {
    cairn_error error;
    cairn_store *store;
    fuzz_require_ok(cairn_memory_store_new(NULL, &store, &error), &error);
    return store;
}

typedef struct saved_edition {
    cairn_store *blocks;
    cairn_cid root;
    cairn_snapshot *snapshot;
} saved_edition;

static const saved_edition *saved(unsigned edition) {
    static saved_edition all[FUZZ_EDITIONS];
    saved_edition *one = &all[edition];
    if (!one->blocks) {
        cairn_error error;
        cairn_world *world = fuzz_scene(edition);
        one->blocks = fuzz_store();
        fuzz_require_ok(cairn_root(cairn_world_host(world), NULL, one->blocks, &one->root, &error),
                        &error);
        fuzz_require_ok(cairn_snapshot_new(one->blocks, &one->root, NULL, &one->snapshot, &error),
                        &error);
        cairn_world_free(world);
    }
    return one;
}

const cairn_store *fuzz_scene_blocks(unsigned edition) {
    return saved(edition)->blocks;
}

cairn_cid fuzz_scene_root(unsigned edition) {
    return saved(edition)->root;
}

const cairn_snapshot *fuzz_scene_snapshot(unsigned edition) {
    return saved(edition)->snapshot;
}

void fuzz_put_scene(unsigned edition, const cairn_store *store) {
    cairn_error error;
    cairn_cid root = fuzz_scene_root(edition);
    cairn_buffer car = {0};
    fuzz_require_ok(cairn_car_write(fuzz_scene_blocks(edition), &root, &car, &error), &error);
    fuzz_require_ok(cairn_car_read(store, fuzz_bytes(&car), &root, &error), &error);
    cairn_buffer_free(&car);
}

static cairn_status get_over_scene(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                                   cairn_error *error) {
    const cairn_store *store = context;
    cairn_status status = store->get(store->context, cid, bytes, error);
    for (unsigned edition = 0; status != CAIRN_OK && edition < 2; edition++) {
        store = fuzz_scene_blocks(edition);
        status = store->get(store->context, cid, bytes, error);
    }
    return status;
}

static cairn_status put_over_scene(void *context, const cairn_block *blocks, size_t count,
                                   cairn_error *error) {
    const cairn_store *store = context;
    return store->put(store->context, blocks, count, error);
}

cairn_store fuzz_store_over_scene(cairn_store *own) {
    return CAIRN_DESC(cairn_store, .context = own, .get = get_over_scene, .put = put_over_scene);
}

cairn_cid fuzz_check_world(cairn_world *world) {
    cairn_error error;
    cairn_cid root;
    cairn_snapshot *snapshot;
    cairn_store *store = fuzz_store();
    fuzz_require_ok(cairn_root(cairn_world_host(world), NULL, store, &root, &error), &error);
    fuzz_require_ok(cairn_snapshot_new(store, &root, NULL, &snapshot, &error), &error);
    cairn_snapshot_free(snapshot);
    cairn_memory_store_free(store);
    return root;
}

void fuzz_check_restore(const cairn_snapshot *snapshot) {
    cairn_error error;
    cairn_world *world = fuzz_world(NULL);
    cairn_cid empty = fuzz_root(world);
    cairn_status status = cairn_restore(cairn_world_host(world), snapshot, NULL, &error);
    cairn_cid wanted = fuzz_refused(status, &error) ? empty : cairn_snapshot_root(snapshot);
    fuzz_require(fuzz_same_cid(fuzz_root(world), wanted));
    cairn_world_free(world);
}
