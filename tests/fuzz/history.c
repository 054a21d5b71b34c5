/* Changes and packs: importing them, and all that then reads them.
 *
 * After a byte that chooses, an input is a bundle. Either it ends in a pack for an empty history,
 * or each block is a change for a history of the scene, whose first change is block 0. */
#include "bundle.h"
#include "scene.h"

#include "cairn/access.h"
#include "cairn/ecs.h"
#include "history/change/block.h"

enum {
    PACK,
    OPEN,
    GUARDED,
    MODES
};

static const cairn_actor founder = {{1}};

static cairn_history *new_history(cairn_actor actor, bool is_guarded, const cairn_host *host) {
    cairn_error error;
    cairn_history *history;
    cairn_history_desc desc =
        CAIRN_DESC(cairn_history_desc, .actor = actor, .is_guarded = is_guarded, .host = host);
    fuzz_require_ok(cairn_history_new(&desc, &history, &error), &error);
    return history;
}

static cairn_buffer export_all(cairn_history *history, bool is_shallow) {
    cairn_error error;
    cairn_buffer pack = {0};
    cairn_history_export_desc desc =
        CAIRN_DESC(cairn_history_export_desc, .is_shallow = is_shallow);
    fuzz_require_ok(cairn_history_export(history, &desc, &pack, NULL, &error), &error);
    return pack;
}

static cairn_cid commit_edition(cairn_history *history, unsigned edition,
                                const cairn_heads *parents) {
    cairn_error error;
    cairn_cid id;
    cairn_cid root = fuzz_scene_root(edition);
    cairn_commit_desc desc = CAIRN_DESC(
        cairn_commit_desc, .store = fuzz_scene_blocks(edition), .root = &root, .parents = parents,
        .migration = edition == FUZZ_EDITIONS - 1 ? "Log: rename berth to dock" : NULL);
    fuzz_require_ok(cairn_history_commit(history, &desc, &id, &error), &error);
    return id;
}

static cairn_history *scene_history(unsigned mode) {
    cairn_history *history = new_history(founder, mode == GUARDED, NULL);
    (void)commit_edition(history, 0, NULL);
    return history;
}

static cairn_cid root_of(cairn_history *history) {
    cairn_error error;
    cairn_cid root;
    fuzz_require_ok(cairn_history_root(history, NULL, &root, &error), &error);
    return root;
}

/* ---- What must hold of a history ---- */

static bool check_change(void *context, const cairn_change *entry) {
    (void)context;
    cairn_error error;
    cairn_cid parents[CAIRN_MAX_PARENTS];
    cairn_change_block change;
    cairn_buffer again = {0};
    fuzz_require_ok(cairn_change_block_read(entry->block, parents, &change, &error), &error);
    cairn_change_block_write(&change, &again);
    fuzz_require(fuzz_same_bytes(fuzz_bytes(&again), entry->block));
    cairn_buffer_free(&again);
    return true;
}

static bool check_grant(void *context, const cairn_grant *grant) {
    (void)context;
    fuzz_require(grant->holder);
    return true;
}

static void check_state(cairn_history *history, cairn_cid root) {
    cairn_error error;
    cairn_snapshot *snapshot;
    cairn_conflicts *conflicts = NULL;
    const cairn_store *blocks = cairn_history_blocks(history);
    fuzz_require_ok(cairn_snapshot_new(blocks, &root, NULL, &snapshot, &error), &error);
    cairn_snapshot_free(snapshot);
    (void)fuzz_refused(cairn_conflicts_new(blocks, &root, NULL, &conflicts, &error), &error);
    cairn_conflicts_free(conflicts);
    fuzz_require_ok(cairn_history_log(history, NULL, check_change, NULL, &error), &error);
}

static void check_replica(cairn_history *history, cairn_cid root) {
    cairn_error error;
    cairn_history *replica = new_history(founder, false, NULL);
    cairn_buffer pack = export_all(history, false);
    fuzz_require_ok(cairn_history_import(replica, fuzz_bytes(&pack), NULL, &error), &error);
    fuzz_require(fuzz_same_cid(root_of(replica), root));
    cairn_buffer again = export_all(replica, false);
    fuzz_require(fuzz_same_bytes(fuzz_bytes(&again), fuzz_bytes(&pack)));
    cairn_buffer_free(&again);
    cairn_buffer_free(&pack);
    cairn_history_free(replica);
}

static void check_history(cairn_history *history, unsigned choice) {
    cairn_error error;
    cairn_cid root = root_of(history);
    check_state(history, root);
    if (choice % 4 == 1) {
        check_replica(history, root);
    } else if (choice % 4 == 2) {
        cairn_blame_desc desc = CAIRN_DESC(cairn_blame_desc, .entity = "port.tug",
                                           .component = "Log", .member = "at.x");
        (void)fuzz_refused(cairn_history_blame(history, &desc, check_change, NULL, &error), &error);
        (void)fuzz_refused(cairn_history_grants(history, NULL, check_grant, NULL, &error), &error);
        (void)fuzz_refused(cairn_history_undo(history, NULL, NULL, &error), &error);
    } else if (choice % 4 == 3) {
        fuzz_require_ok(cairn_history_verify(history, &error), &error);
    }
}

/* ---- Importing ---- */

static cairn_status import_change(cairn_history *history, cairn_bytes block, cairn_error *error) {
    cairn_buffer pack = {0};
    cairn_buffer_append_text(&pack, "\xa2\x67"
                                    "changes\x81\x82");
    cairn_cbor_write_bytes(&pack, block);
    cairn_buffer_append_text(&pack, "\x40\x67"
                                    "version\x01");
    cairn_status status = cairn_history_import(history, fuzz_bytes(&pack), NULL, error);
    cairn_buffer_free(&pack);
    return status;
}

/* No mutation leaves a change's roots right, but the refusal says what they should be. */
static bool correct_root(cairn_block *block, const cairn_error *error) {
    const char *found = strrchr(error->message, ' ');
    cairn_cid root;
    cairn_change_block change;
    if (!strstr(error->message, "wrong root") || !cairn_cid_parse(found + 1, &root)) {
        return false;
    }
    fuzz_require(cairn_change_block_read(block->bytes, NULL, &change, NULL) == CAIRN_OK);
    const cairn_digest *stated = strstr(error->message, "merge to") ? change.merged : change.root;
    memcpy((void *)stated, root.digest, sizeof root.digest);
    block->cid = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, block->bytes);
    return true;
}

static bool add_to_bundle(void *context, const cairn_change *change) {
    fuzz_bundle_add(context, change->block);
    return true;
}

static void add_change(fuzz_bundle *bundle, cairn_history *history, cairn_cid id) {
    cairn_error error;
    fuzz_require_ok(cairn_history_find(history, &id, add_to_bundle, bundle, &error), &error);
}

static void check_changes(unsigned mode, unsigned choice, cairn_bytes input) {
    cairn_error error;
    fuzz_bundle bundle = {0};
    cairn_history *history = NULL;
    /* The history is made only for an input that is worth the time. */
    cairn_bytes ahead = input;
    cairn_change_block change;
    fuzz_bundle_add(&bundle, fuzz_text("stands for the first change"));
    const cairn_block *opening = fuzz_bundle_take(&bundle, &ahead);
    if (opening &&
        !fuzz_refused(cairn_change_block_read(opening->bytes, NULL, &change, &error), &error)) {
        history = scene_history(mode);
    }
    fuzz_bundle_free(&bundle);
    if (!history) {
        return;
    }
    add_change(&bundle, history, cairn_history_first(history));
    bool has_news = false;
    for (cairn_block *block; bundle.count < 12 && (block = fuzz_bundle_take(&bundle, &input));) {
        cairn_cid before = root_of(history);
        bool is_refused;
        do {
            is_refused = fuzz_refused(import_change(history, block->bytes, &error), &error);
        } while (is_refused && correct_root(block, &error));
        fuzz_require(!is_refused || fuzz_same_cid(root_of(history), before));
        has_news |= !is_refused;
    }
    if (has_news) {
        check_history(history, choice);
    }
    cairn_history_free(history);
    fuzz_bundle_free(&bundle);
}

static void check_pack(unsigned choice, cairn_bytes input) {
    cairn_error error;
    fuzz_bundle bundle = {0};
    cairn_history *history = new_history(founder, false, NULL);
    cairn_bytes pack = fuzz_bundle_take_all(&bundle, input).bytes;
    (void)fuzz_refused(cairn_history_import(history, pack, NULL, &error), &error);
    if (cairn_history_heads(history).count) {
        check_history(history, choice);
    }
    cairn_history_free(history);
    fuzz_bundle_free(&bundle);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cairn_bytes input = {data, size};
    uint8_t first = fuzz_take_byte(&input);
    if (first % MODES == PACK) {
        check_pack(first / MODES, input);
    } else {
        check_changes(first % MODES, first / MODES, input);
    }
    return 0;
}

/* ---- Seeds ---- */

static cairn_history *begin_seed(fuzz_bundle *bundle, unsigned mode) {
    cairn_history *history = scene_history(mode);
    add_change(bundle, history, cairn_history_first(history));
    bundle->input.size = 0;
    return history;
}

/* Two editions side by side, and then a change that follows both. */
static void seed_editions(unsigned ours, unsigned theirs) {
    fuzz_bundle bundle = {0};
    cairn_history *history = begin_seed(&bundle, OPEN);
    cairn_cid first = cairn_history_first(history);
    add_change(&bundle, history, commit_edition(history, ours, &(cairn_heads){&first, 1}));
    fuzz_seed_in_mode(OPEN, fuzz_bytes(&bundle.input));
    add_change(&bundle, history, commit_edition(history, theirs, &(cairn_heads){&first, 1}));
    fuzz_seed_in_mode((uint8_t)(OPEN + MODES * theirs), fuzz_bytes(&bundle.input));
    add_change(&bundle, history, commit_edition(history, ours, NULL));
    fuzz_bundle_seed(&bundle, (uint8_t)(OPEN + MODES * ours));
    cairn_history_free(history);
}

/* A grant, an edit by its holder, and a revocation that has not seen the edit. */
static void seed_access(void) {
    cairn_error error;
    cairn_cid id;
    char holder[CAIRN_ACTOR_TEXT_SIZE];
    const cairn_actor guest = {{2}};
    cairn_grant grant = {cairn_actor_format(&guest, holder), CAIRN_GRANT_WRITE, "port", NULL};
    fuzz_bundle bundle = {0};
    cairn_history *history = begin_seed(&bundle, GUARDED);
    fuzz_require_ok(cairn_history_grant(history, &grant, NULL, &id, &error), &error);
    add_change(&bundle, history, id);

    cairn_world *world = fuzz_world(NULL);
    cairn_history *replica = new_history(guest, false, cairn_world_host(world));
    cairn_buffer pack = export_all(history, false);
    fuzz_require_ok(cairn_history_import(replica, fuzz_bytes(&pack), NULL, &error), &error);
    fuzz_require_ok(cairn_history_checkout(replica, NULL, NULL, &error), &error);
    fuzz_require(cairn_entity_rename(world, cairn_lookup(world, "port.tug"), "ark") == CAIRN_OK);
    fuzz_require_ok(cairn_history_commit(replica, NULL, &id, &error), &error);
    add_change(&bundle, replica, id);

    fuzz_require_ok(cairn_history_revoke(history, &grant, NULL, &id, &error), &error);
    add_change(&bundle, history, id);
    fuzz_bundle_seed(&bundle, GUARDED + MODES * 2);
    cairn_buffer_free(&pack);
    cairn_history_free(replica);
    cairn_history_free(history);
    cairn_world_free(world);
}

static void seed_pack(bool is_shallow) {
    cairn_error error;
    fuzz_bundle bundle = {0};
    cairn_world *world = fuzz_world("struct P(x: f32)\na { P; b {} }");
    cairn_history *history = new_history(founder, false, cairn_world_host(world));
    for (int i = 0; i < 3; i++) {
        cairn_cid id;
        cairn_entity made;
        fuzz_require(cairn_entity_new(world, NULL, &made) == CAIRN_OK);
        fuzz_require_ok(cairn_history_commit(
                            history, &CAIRN_DESC(cairn_commit_desc, .message = "m"), &id, &error),
                        &error);
        if (i == (is_shallow ? 2 : 0)) {
            cairn_cid root = root_of(history);
            fuzz_bundle_add_tree(&bundle, cairn_history_blocks(history), root, NULL);
        }
        add_change(&bundle, history, id);
    }
    cairn_buffer pack = export_all(history, is_shallow);
    fuzz_bundle_add(&bundle, fuzz_bytes(&pack));
    fuzz_bundle_seed(&bundle, PACK + MODES);
    cairn_buffer_free(&pack);
    cairn_history_free(history);
    cairn_world_free(world);
}

void fuzz_seeds(void) {
    for (unsigned edition = 1; edition < FUZZ_EDITIONS; edition++) {
        seed_editions(edition, edition == 1 ? 3 : edition > 7 ? 1 : edition - 1);
    }
    seed_access();
    seed_pack(false);
    seed_pack(true);
    cairn_buffer golden = fuzz_read_file("tests/golden/history.pack");
    fuzz_seed_in_mode(PACK, fuzz_bytes(&golden));
    cairn_buffer_free(&golden);
}
