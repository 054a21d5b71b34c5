/* Readers refuse, by name, whatever a writer would not have written. */
#include "snapshot/worlds.h"

#include "base/buffer.h"

static const char script[] = "struct Stats(level: u8, friend: entity)\n"
                             "struct Tint { (OnInstantiate, Inherit); shade = f32 }\n"
                             "Brave {}\n Knows {}\n"
                             "prefab Base { Tint: {0.5} }\n"
                             "party { OrderedChildren\n"
                             "  zed : Base { Brave; Stats: {7} }\n"
                             "  amy { Stats: {9, zed}; (Knows, zed) } }\n";

/* A string literal, which may hold NULs. */
#define LITERAL(text)                                                                              \
    { (const uint8_t *)(text), sizeof(text) - 1 }

static cairn_status open_only(cairn_bytes file, cairn_error *error) {
    cairn_snapshot *snapshot = NULL;
    cairn_status status = cairn_snapshot_open(file, NULL, &snapshot, error);
    assert_int_equal(snapshot != NULL, status == CAIRN_OK);
    cairn_snapshot_free(snapshot);
    return status;
}

static size_t find(cairn_bytes within, cairn_bytes wanted) {
    for (size_t at = 0; at + wanted.size <= within.size; at++) {
        if (memcmp(within.data + at, wanted.data, wanted.size) == 0) {
            return at;
        }
    }
    return SIZE_MAX;
}

/* Appends `bytes` with the first `from` replaced. False if there is none. */
static bool replace(cairn_bytes bytes, cairn_bytes from, cairn_bytes to, cairn_buffer *out) {
    size_t at = find(bytes, from);
    if (at == SIZE_MAX) {
        cairn_buffer_append(out, bytes.data, bytes.size);
        return false;
    }
    cairn_buffer_append(out, bytes.data, at);
    cairn_buffer_append(out, to.data, to.size);
    cairn_buffer_append(out, bytes.data + at + from.size, bytes.size - at - from.size);
    return true;
}

/* ---- Editing blocks, with every CID above them made right again ---- */

typedef struct forgery {
    cairn_store *store;
    void (*edit)(struct forgery *forger, cairn_bytes block, cairn_buffer *out);
    cairn_bytes from;
    cairn_bytes to;
    size_t countdown;
    uint64_t random;
    bool is_done;
} forgery;

static cairn_cid forge(forgery *forger, const cairn_cid *cid) {
    static const cairn_bytes link = LITERAL("\xd8\x2a\x58\x25\x00\x01\x71\x12\x20");
    cairn_bytes stored;
    cairn_buffer block = {0};
    cairn_buffer edited = {0};
    assert_int_equal(forger->store->get(forger->store->context, cid, &stored, NULL), CAIRN_OK);
    cairn_buffer_append(&block, stored.data, stored.size);
    for (size_t at = 0, skip;
         (skip = find(cairn_bytes_at(block.data + at, block.size - at), link)) != SIZE_MAX;) {
        cairn_cid child = {.codec = CAIRN_CODEC_DAG_CBOR};
        at += skip + link.size;
        memcpy(child.digest, block.data + at, sizeof child.digest);
        child = forge(forger, &child);
        memcpy(block.data + at, child.digest, sizeof child.digest);
    }
    forger->edit(forger, bytes_of(&block), &edited);
    cairn_block result = {cairn_cid_of(CAIRN_CODEC_DAG_CBOR, bytes_of(&edited)), bytes_of(&edited)};
    assert_int_equal(forger->store->put(forger->store->context, &result, 1, NULL), CAIRN_OK);
    cairn_buffer_free(&edited);
    cairn_buffer_free(&block);
    return result.cid;
}

static void replace_everywhere(forgery *forger, cairn_bytes block, cairn_buffer *out) {
    forger->is_done |= replace(block, forger->from, forger->to, out);
}

static void change_one_byte(forgery *forger, cairn_bytes block, cairn_buffer *out) {
    cairn_buffer_append(out, block.data, block.size);
    if (!forger->is_done && forger->countdown < block.size) {
        out->data[forger->countdown] ^= (uint8_t)(1U << random_below(&forger->random, 8));
        forger->is_done = true;
    }
    forger->countdown -= block.size;
}

static cairn_store *store_of(cairn_world *world, const cairn_selection *selection,
                             cairn_cid *root) {
    cairn_error error;
    cairn_store *store = NULL;
    assert_ok(cairn_memory_store_new(NULL, &store, &error), &error);
    assert_ok(cairn_root(cairn_world_host(world), selection, store, root, &error), &error);
    return store;
}

typedef struct fault {
    cairn_bytes from;
    cairn_bytes to;
    cairn_status status;
    const char *words;
} fault;

static void faults_in_sound_blocks_are_named(void **state) {
    (void)state;
    static const fault faults[] = {
        {LITERAL("version\x01"), LITERAL("version\x02"), CAIRN_ERROR_VERSION, "version 2"},
        {LITERAL("outside"), LITERAL("outsid3"), CAIRN_ERROR_FORMAT, "outsid"},
        {LITERAL("\x64tags"), LITERAL("\x64togs"), CAIRN_ERROR_FORMAT, "unknown key 'togs'"},
        {LITERAL("level\x09"), LITERAL("level\x19\x01\x00"), CAIRN_ERROR_LAYOUT,
         "entity party.amy, component Stats, member level"},
        {LITERAL("level\x09"), LITERAL("level\x18\x09"), CAIRN_ERROR_FORMAT, "member level"},
        {LITERAL("level\x09"), LITERAL("lever\x09"), CAIRN_ERROR_LAYOUT, "lever"},
        {LITERAL("\x63"
                 "amy"),
         LITERAL("\x63"
                 "bob"),
         CAIRN_ERROR_FORMAT, "key that is not its own"},
        {LITERAL("\x43"
                 "amy"),
         LITERAL("\x43zzz"), CAIRN_ERROR_FORMAT, "key"},
        {LITERAL("path\x65"
                 "Brave"),
         LITERAL("path\x65"
                 "Crave"),
         CAIRN_ERROR_FORMAT, "entity Brave: its 'path'"},
        {LITERAL("friend\xf6"),
         LITERAL("friend\x50"
                 "0123456789abcdef"),
         CAIRN_ERROR_FORMAT, "entity party.zed: it refers to #30313233343536373839616263646566"},
    };
    cairn_world *world = world_of_script(script);
    cairn_cid root;
    cairn_store *store = store_of(world, NULL, &root);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        cairn_error error;
        cairn_snapshot *snapshot = NULL;
        forgery forger = {store, replace_everywhere, faults[i].from, faults[i].to, 0, 0, false};
        cairn_cid forged = forge(&forger, &root);
        assert_true(forger.is_done);
        assert_refused(cairn_snapshot_new(store, &forged, NULL, &snapshot, &error), &error,
                       faults[i].status, faults[i].words);
    }
    cairn_memory_store_free(store);
    cairn_world_free(world);
}

static void faults_in_a_document_are_named(void **state) {
    (void)state;
    static const fault faults[] = {
        {LITERAL("version\x01"), LITERAL("version\x07"), CAIRN_ERROR_VERSION, "version 7"},
        {LITERAL("\x64tags"), LITERAL("\x64togs"), CAIRN_ERROR_FORMAT, "togs"},
        {LITERAL("\x67"
                 "content"),
         LITERAL("\x67"
                 "contest"),
         CAIRN_ERROR_FORMAT, "role 'contest'"},
        {LITERAL("\x65shade"), LITERAL("\x65shape"), CAIRN_ERROR_DAMAGED, "component Tint"},
        {LITERAL("party.amy"), LITERAL("party.bob"), CAIRN_ERROR_FORMAT, "must be 'party.amy'"},
        {LITERAL("\x63"
                 "amy"),
         LITERAL("\x63zed"), CAIRN_ERROR_FORMAT, "the same name"},
        {LITERAL("\x63"
                 "amy"),
         LITERAL("\x63zoe"), CAIRN_ERROR_FORMAT, "out of order"},
        {LITERAL("isa\x80"), LITERAL("isa\x81\x01"), CAIRN_ERROR_FORMAT, "'isa' does not follow"},
        {LITERAL("inherited\x80"), LITERAL("inherited\x81\x01"), CAIRN_ERROR_FORMAT, "'inherited'"},
        {LITERAL("\x64path\x65Stats"), LITERAL("\x64path\x65State"), CAIRN_ERROR_FORMAT,
         "'layouts'"},
        {LITERAL("level\x09"), LITERAL("level\x61x"), CAIRN_ERROR_FORMAT,
         "entity party.amy, component Stats, member level"},
        {LITERAL("order\x80"),
         LITERAL("order\x81\x50"
                 "0123456789abcdef"),
         CAIRN_ERROR_FORMAT, "without OrderedChildren"},
    };
    cairn_world *world = world_of_script(script);
    cairn_buffer file = file_of(world, NULL, CAIRN_FORM_DOCUMENT);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        cairn_error error;
        cairn_buffer edited = {0};
        assert_true(replace(bytes_of(&file), faults[i].from, faults[i].to, &edited));
        assert_refused(open_only(bytes_of(&edited), &error), &error, faults[i].status,
                       faults[i].words);
        cairn_buffer_free(&edited);
    }
    cairn_buffer_free(&file);
    cairn_world_free(world);
}

/* Swaps one entity's id for another's wherever it follows `key`. */
static void assert_refused_with_id(const char *code, const char *key, const char *old_path,
                                   const char *new_path, const char *words) {
    cairn_error error;
    cairn_world *world = world_of_script(code);
    cairn_buffer file = file_of(world, NULL, CAIRN_FORM_DOCUMENT);
    cairn_buffer sides[2] = {{0}};
    cairn_buffer edited = {0};
    for (int side = 0; side < 2; side++) {
        cairn_id id = cairn_entity_id(world, at_path(world, side ? new_path : old_path));
        cairn_buffer_append_text(&sides[side], key);
        cairn_buffer_append(&sides[side], &id, sizeof id);
    }
    assert_true(replace(bytes_of(&file), bytes_of(&sides[0]), bytes_of(&sides[1]), &edited));
    assert_refused(open_only(bytes_of(&edited), &error), &error, CAIRN_ERROR_FORMAT, words);
    cairn_buffer_free(&edited);
    cairn_buffer_free(&sides[0]);
    cairn_buffer_free(&sides[1]);
    cairn_buffer_free(&file);
    cairn_world_free(world);
}

static void entities_that_contradict_each_other_are_named(void **state) {
    (void)state;
    assert_refused_with_id("a {}\n b {}", "\x62id\x50", "b", "a", "used twice");
    assert_refused_with_id("prefab A {}\n prefab B : A {}", "bases\x81\x50", "A", "B", "own base");
    assert_refused_with_id("l { OrderedChildren; a {}; b {} }", "order\x82\x50", "l.a", "l.b",
                           "repeats a child");
    assert_refused_with_id("l { OrderedChildren; a {} }\n b {}", "order\x81\x50", "l.a", "b",
                           "not its child");
    assert_refused_with_id("T {}\n e { Disabled }", "tags\x81\x50", "flecs.core.Disabled", "T",
                           "nothing uses it");
}

static void every_cut_and_every_flipped_byte_of_a_car_is_refused(void **state) {
    (void)state;
    cairn_error error;
    cairn_world *world = world_of_script(script);
    cairn_buffer file = file_of(world, NULL, CAIRN_FORM_CAR);
    for (size_t at = 0; at<file.size; at += at> 120 ? 7 : 1) {
        assert_int_not_equal(open_only(cairn_bytes_at(file.data, at), &error), CAIRN_OK);
        file.data[at] ^= 0x10;
        assert_int_not_equal(open_only(bytes_of(&file), &error), CAIRN_OK);
        file.data[at] ^= 0x10;
    }
    assert_refused(open_only(cairn_bytes_at(file.data, file.size - 1), &error), &error,
                   CAIRN_ERROR_FORMAT, "truncated");
    cairn_buffer_free(&file);
    cairn_world_free(world);
}

static void count_finding(void *context, const cairn_error *finding) {
    assert_int_equal(finding->status, CAIRN_ERROR_DAMAGED);
    assert_non_null(strstr(finding->message, "bafyrei"));
    ++*(int *)context;
}

static void each_damaged_block_is_a_finding(void **state) {
    (void)state;
    cairn_world *world = world_of_script(script);
    cairn_buffer file = file_of(world, NULL, CAIRN_FORM_CAR);
    file.data[find(bytes_of(&file), (cairn_bytes)LITERAL("level\x07"))] ^= 1;
    file.data[find(bytes_of(&file), (cairn_bytes)LITERAL("level\x09"))] ^= 1;
    int findings = 0;
    cairn_snapshot *snapshot = NULL;
    cairn_snapshot_desc desc =
        CAIRN_DESC(cairn_snapshot_desc, .on_finding = count_finding, .context = &findings);
    assert_int_equal(cairn_snapshot_open(bytes_of(&file), &desc, &snapshot, NULL),
                     CAIRN_ERROR_DAMAGED);
    assert_int_equal(findings, 2);
    cairn_buffer_free(&file);
    cairn_world_free(world);
}

typedef struct leaky_store {
    const cairn_store *inner;
    size_t countdown;
    char lost[CAIRN_CID_TEXT_SIZE];
} leaky_store;

static cairn_status get_all_but_one(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                                    cairn_error *error) {
    leaky_store *store = context;
    if (store->countdown-- == 0) {
        cairn_cid_format(cid, store->lost);
        return CAIRN_ERROR_NOT_FOUND;
    }
    return store->inner->get(store->inner->context, cid, bytes, error);
}

static void any_missing_block_is_named(void **state) {
    (void)state;
    cairn_world *world = world_of_script(script);
    cairn_cid root;
    cairn_store *whole = store_of(world, NULL, &root);
    cairn_snapshot *snapshot = NULL;
    size_t lost = 0;
    for (; !snapshot; lost++) {
        cairn_error error;
        leaky_store leaky = {whole, lost, ""};
        cairn_store store = CAIRN_DESC(cairn_store, .context = &leaky, .get = get_all_but_one);
        cairn_status status = cairn_snapshot_new(&store, &root, NULL, &snapshot, &error);
        if (leaky.lost[0]) {
            assert_refused(status, &error, CAIRN_ERROR_NOT_FOUND, leaky.lost);
        } else {
            assert_ok(status, &error);
        }
    }
    assert_true(lost > 15);
    cairn_snapshot_free(snapshot);
    cairn_memory_store_free(whole);
    cairn_world_free(world);
}

static void whatever_is_accepted_restores_to_its_own_root(void **state) {
    (void)state;
    cairn_world *world = world_of_script(script);
    cairn_cid root;
    cairn_store *store = store_of(world, NULL, &root);
    size_t accepted = 0;
    forgery forger = {store, change_one_byte, .random = 1, .is_done = true};
    for (size_t at = 0; forger.is_done; at += 3) {
        cairn_snapshot *snapshot = NULL;
        forger.countdown = at;
        forger.is_done = false;
        cairn_cid forged = forge(&forger, &root);
        if (cairn_snapshot_new(store, &forged, NULL, &snapshot, NULL) == CAIRN_OK) {
            cairn_error error;
            cairn_world *copy = new_world();
            assert_ok(cairn_restore(cairn_world_host(copy), snapshot, NULL, &error), &error);
            assert_same_root(root_of(copy, NULL), forged);
            cairn_world_free(copy);
            accepted++;
        }
        cairn_snapshot_free(snapshot);
    }
    assert_true(accepted > 1);
    cairn_memory_store_free(store);
    cairn_world_free(world);
}

static void a_huge_claim_or_nesting_allocates_little(void **state) {
    (void)state;
    static const cairn_bytes claims[] = {
        LITERAL("\xa3\x67layouts\x80\x67version\x01\x68"
                "entities\x9b\x00\x00\x01\x00\x00\x00\x00\x00"),
        LITERAL("\xa3\x67layouts\x9a\xff\xff\xff\xff"),
        LITERAL("\xff\xff\xff\xff\xff\xff\xff\x7f"),
    };
    cairn_buffer nested = {0};
    cairn_buffer_append_text(&nested, "\xa3\x67layouts");
    for (int i = 0; i < 100000; i++) {
        cairn_buffer_append_byte(&nested, 0x81);
    }
    for (size_t i = 0; i <= sizeof claims / sizeof *claims; i++) {
        cairn_error error;
        test_heap heap = {0};
        cairn_snapshot *snapshot = NULL;
        cairn_snapshot_desc desc =
            CAIRN_DESC(cairn_snapshot_desc, .allocator = test_heap_allocator(&heap));
        cairn_status status =
            cairn_snapshot_open(i ? claims[i - 1] : bytes_of(&nested), &desc, &snapshot, &error);
        assert_true(status == CAIRN_ERROR_LIMIT || (i && status == CAIRN_ERROR_FORMAT));
        assert_true(heap.largest < 1 << 20);
        assert_int_equal(heap.live, 0);
    }
    cairn_buffer_free(&nested);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_in_sound_blocks_are_named),
        cmocka_unit_test(faults_in_a_document_are_named),
        cmocka_unit_test(entities_that_contradict_each_other_are_named),
        cmocka_unit_test(every_cut_and_every_flipped_byte_of_a_car_is_refused),
        cmocka_unit_test(each_damaged_block_is_a_finding),
        cmocka_unit_test(any_missing_block_is_named),
        cmocka_unit_test(whatever_is_accepted_restores_to_its_own_root),
        cmocka_unit_test(a_huge_claim_or_nesting_allocates_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
