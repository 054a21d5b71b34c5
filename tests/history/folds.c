/* Random graphs of random edits, whose roots must not depend on how they are arrived at. */
#include "history/peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "history/graph/history.h"

enum {
    PEERS = 3,
    SEEDS = 40,
    STEPS = 45,
    MOST_ENTITIES = 256
};

static const char start[] =
    "struct P(x: f32, y: f32)\nstruct Link(to: entity, n: i32)\n"
    "struct C(n: u8, m: {i32, range: {0, 9}})\nC { (Merge, Counter) }\n"
    "struct W(n: i32)\nW { (Merge, LastWriter) }\n"
    "vector Ints(type: i32)\nstruct S(of: Ints)\nS { of { (Merge, AddWins) } }\n"
    "struct T(s: string)\nT { s { (Merge, Text) } }\nmap M(key_type: i32, type: i32)\n"
    "X {}\nLikes {}\nAt { Exclusive }\nprefab Kit { P: {7, 7}\n part { X } }\n"
    "w { l { OrderedChildren\n a { P: {0, 0}\n T: {\"ab\"} }\n b { C: {1, 1} }\n c {} }\n"
    " d { S: {[1]}\n M: [1: 1]\n e { Link: {w.l.a, 0}\n (Likes, w.l.b) } } }";

static size_t list_below(cairn_world *world, cairn_entity *entities) {
    size_t count = 1;
    entities[0] = cairn_lookup(world, "w");
    for (size_t i = 0; i < count; i++) {
        count += cairn_entity_children(world, entities[i], entities + count, MOST_ENTITIES - count);
        assert_true(count <= MOST_ENTITIES);
    }
    return count;
}

static void retype(cairn_world *world, cairn_entity entity, uint64_t *random) {
    cairn_entity type = cairn_lookup(world, "T");
    const char *const *held = cairn_get(world, entity, type);
    const char *old = held && *held ? *held : "";
    size_t at = random_below(random, strlen(old) + 1);
    char text[512];
    snprintf(text, sizeof text, "%.*s%c%s", (int)at, old, 'a' + (int)random_below(random, 26),
             old + at + (old[at] && random_below(random, 2)));
    const char *value = text;
    assert_done(world, cairn_set(world, entity, type, (const void *)&value, sizeof value));
}

/* It may name a type that is gone. */
static void try_script(cairn_world *world, const char *code) {
    (void)cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = code), NULL);
}

static void set_value(cairn_world *world, cairn_entity entity, uint64_t *random) {
    int a = (int)random_below(random, 3);
    int b = (int)random_below(random, 10);
    char values[10][64] = {
        [5] = "Disabled", "OrderedChildren", "Native: {3}", "(IsA, Kit)", "Outer: {{4}}"};
    snprintf(values[0], sizeof values[0], "P: {%d, %d.5}", a, b / 8);
    snprintf(values[1], sizeof values[1], "C: {%d, %d}", a * 120, b);
    snprintf(values[2], sizeof values[2], "W: {%d}", b);
    snprintf(values[3], sizeof values[3], "S: {[%d, %d]}", a, b / 4 + 3);
    snprintf(values[4], sizeof values[4], "M: [%d: %d]", a, b);
    cairn_buffer path = {0};
    must(cairn_path_write(cairn_world_host(world), entity, &path, &failure));
    char script[1024];
    snprintf(script, sizeof script, "%.*s { %s }", (int)path.size, (const char *)path.data,
             values[random_below(random, 10)]);
    cairn_buffer_free(&path);
    try_script(world, script);
}

static void edit_definitions(cairn_world *world, uint64_t *random) {
    static const char *const doomed[] = {"P", "X", "Likes", "Kit", "Kit.part", "Outer"};
    static const char *const scripts[] = {
        "struct P(x: f32, y: f32)", "struct P(x: f64)",    "X {}",
        "struct X(n: i32)",         "struct Outer(in: W)", "prefab Kit { part { W: {1} } }",
        "Likes { Acyclic }",        "Likes { Exclusive }", "w { Link: {sync.Conflicts, 0} }"};
    size_t which = random_below(random, 15);
    if (which < 6) {
        (void)cairn_entity_delete(world, cairn_lookup(world, doomed[which]));
    } else {
        try_script(world, scripts[which - 6]);
    }
}

/* Commits the world's script with one member changed, unless it lacks that or then does not run. */
static void change_layout(peer author, uint64_t *random, uint64_t time) {
    static const char *const edits[][2] = {{"y = f32", "y = f64"},
                                           {"x = f32", "x = i8"},
                                           {"struct W {", "struct W {\n  extra = i32"},
                                           {"struct Link {", "struct Link {\n  from = entity"}};
    const char *const *words = edits[random_below(random, 4)];
    cairn_buffer old = {0};
    cairn_buffer code = {0};
    cairn_status status = cairn_script_write(cairn_world_host(author.world), NULL, &old, NULL);
    const char *text = cairn_buffer_terminate(&old);
    const char *at = status == CAIRN_OK ? strstr(text, words[0]) : NULL;
    cairn_world *world = new_world(9);
    if (at) {
        cairn_buffer_append(&code, text, (size_t)(at - text));
        cairn_buffer_append_text(&code, words[1]);
        cairn_buffer_append_text(&code, at + strlen(words[0]));
        try_script(world, cairn_buffer_terminate(&code));
    }
    if (cairn_lookup(world, "w")) {
        const cairn_store *store = cairn_history_blocks(author.history);
        cairn_cid root = root_of(world, store);
        must(cairn_history_commit(
            author.history,
            &CAIRN_DESC(cairn_commit_desc, .time = time, .store = store, .root = &root), NULL,
            &failure));
    }
    cairn_world_free(world);
    cairn_buffer_free(&old);
    cairn_buffer_free(&code);
}

/* An edit that the world refuses, as it does a cycle or a name that is taken, is none. */
static void edit_at_random(cairn_world *world, uint64_t *random) {
    static const char *const names[] = {"a", "b", "c", "d", "e", "f"};
    static const char *const parts[] = {"P", "C", "S", "T", "M", "X", "Link"};
    cairn_entity entities[MOST_ENTITIES];
    size_t count = list_below(world, entities);
    cairn_entity other = entities[random_below(random, count)];
    cairn_entity entity = entities[random_below(random, count)];
    const char *name = names[random_below(random, 6)];
    cairn_entity relationship = cairn_lookup(world, random_below(random, 2) ? "At" : "Likes");
    struct {
        cairn_entity to;
        int32_t n;
    } link = {other, (int32_t)random_below(random, 2)};
    switch (random_below(random, entity == entities[0] ? 1 : 22)) {
    case 0:
    case 1:
        (void)cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .name = name, .parent = other),
                               &entity);
        break;
    case 2:
        (void)cairn_entity_delete(world, entity);
        break;
    case 3:
        (void)cairn_entity_rename(world, entity, name);
        break;
    case 4:
        (void)cairn_entity_reparent(world, entity, other);
        break;
    case 5:
        (void)cairn_entity_reorder(world, entity, other);
        break;
    case 6:
        (void)cairn_add_pair(world, entity, relationship, other);
        break;
    case 7:
        (void)cairn_remove_pair(world, entity, relationship, other);
        break;
    case 8:
        (void)cairn_add(world, entity, cairn_lookup(world, "X"));
        break;
    case 9:
        (void)cairn_remove(world, entity, cairn_lookup(world, parts[random_below(random, 7)]));
        break;
    case 10:
        (void)cairn_set(world, entity, cairn_lookup(world, "Link"), &link, sizeof link);
        break;
    case 11:
    case 12:
    case 13:
        retype(world, entity, random);
        break;
    case 14:
        edit_definitions(world, random);
        break;
    default:
        set_value(world, entity, random);
    }
}

/* Returns how many versions there were to start from. */
static size_t fold_from_each_critical_version(peer self) {
    cairn_history *history = self.history;
    cairn_cid expected = head_root(self);
    for (size_t skipped = 0;; skipped++) {
        cairn_vertices starts = {0};
        (void)cairn_history_begin(history, &failure);
        cairn_vertices region =
            cairn_graph_region(history, cairn_history_heads(history), skipped, &starts);
        bool is_earliest = starts.count < skipped;
        cairn_state state = cairn_history_fold(history, &region, &starts);
        CAIRN_HISTORY_FREE(history, &starts);
        CAIRN_HISTORY_FREE(history, &region);
        must(cairn_history_end(history));
        cairn_cid found = cairn_cid_from_digest(&state.root);
        assert_same_content(cairn_history_blocks(history), &found, &expected);
        assert_same_root(&found, &expected);
        if (is_earliest) {
            return skipped;
        }
    }
}

static void meet(const peer *peers) {
    for (size_t i = 1; i < PEERS; i++) {
        pull(peers[0], peers[i]);
    }
    for (size_t i = 1; i < PEERS; i++) {
        (void)converge(peers[0], peers[i]);
    }
}

static size_t play(uint64_t random, shelf *kept) {
    cairn_history_desc desc = shelf_desc(kept);
    peer peers[PEERS] = {peer_new(1, &desc)};
    static const cairn_member member = {.name = "n", .kind = CAIRN_KIND_I32};
    static const cairn_layout native = {CAIRN_LAYOUT_SIZES, .path = "Native",
                                        .kind = CAIRN_KIND_STRUCT, .members = &member,
                                        .member_count = 1};
    assert_true(cairn_type_for(peers[0].world, &native) != 0);
    (void)commit(peers[0], start);
    for (size_t i = 1; i < PEERS; i++) {
        peers[i] = peer_clone(peers[0], (uint8_t)(i + 1));
    }
    for (size_t step = 1; step <= STEPS; step++) {
        peer author = peers[random_below(&random, PEERS)];
        for (size_t left = 1 + random_below(&random, 3); left; left--) {
            edit_at_random(author.world, &random);
        }
        (void)commit_at(author, "", step + random_below(&random, 4));
        size_t luck = random_below(&random, 8);
        if (luck < PEERS) {
            pull(author, peers[luck]);
        } else if (luck == PEERS) {
            meet(peers);
        } else if (luck == PEERS + 1 && random_below(&random, 2)) {
            change_layout(author, &random, step);
        } else if (luck == PEERS + 1) {
            must(cairn_history_undo(author.history, NULL, NULL, &failure));
        }
    }
    meet(peers);
    size_t starts = fold_from_each_critical_version(peers[1]);

    /* A history that is opened anew has no state but the first. */
    desc = shelf_desc(kept);
    peer reopened = peer_new(9, &desc);
    cairn_cid roots[] = {head_root(reopened), head_root(peers[0])};
    assert_same_root(&roots[0], &roots[1]);
    peer_free(reopened);
    for (size_t i = 0; i < PEERS; i++) {
        peer_free(peers[i]);
    }
    shelf_empty(kept);
    return starts;
}

static void any_earlier_critical_version_gives_the_same_root(void **state) {
    const uint64_t *seed = *state;
    static shelf kept;
    size_t starts = 0;
    for (uint64_t i = 1; i <= (*seed ? 1 : SEEDS); i++) {
        starts += play(*seed ? *seed : i, &kept);
    }
    assert_true(*seed || starts > 4 * (size_t)SEEDS);
}

/* ---- Replicas that are never all up to date ---- */

static void edit_own(peer self, size_t number, size_t turn) {
    char script[128];
    snprintf(script, sizeof script, "own%zu { P: {%zu, 1}\n C: {%zu, 1}\n T: {\"a%zub\"} }", number,
             turn, turn % 200, turn);
    try_script(self.world, script);
}

/* Now and then it edits the first one's entity, anything at all, or one that all share. */
static void take_turn(peer self, size_t number, size_t turn, size_t luck, uint64_t *random) {
    edit_own(self, luck ? number : 0, turn);
    for (size_t left = luck == 1 ? 1 + random_below(random, 4) : 0; left; left--) {
        edit_at_random(self.world, random);
    }
    if (luck == 2) {
        set_value(self.world, cairn_lookup(self.world, "w"), random);
    }
}

/* Each hears of the others' changes a turn late. Returns how many merges took a short cut. */
static size_t lag_behind(uint64_t random) {
    enum {
        TURNS = CAIRN_LONG_FOLD / PEERS + 25
    };
    peer peers[PEERS] = {peer_new(1, NULL)};
    cairn_buffer packs[2][PEERS] = {{{0}}};
    size_t shortened = 0;
    size_t calm = 8 + random_below(&random, 32);
    edit(peers[0].world, start);
    for (size_t i = 0; i < PEERS; i++) {
        edit_own(peers[0], i, 0);
    }
    cairn_cid first = commit(peers[0], "");
    for (size_t i = 1; i < PEERS; i++) {
        peers[i] = peer_clone(peers[0], (uint8_t)(i + 1));
    }
    for (size_t turn = 1; turn <= TURNS; turn++) {
        for (size_t i = 0; i < PEERS; i++) {
            for (size_t other = 0; other < PEERS && turn > 2; other++) {
                must(import(peers[i], &packs[turn % 2][other]));
            }
            must(cairn_history_checkout(peers[i].history, NULL, NULL, &failure));
        }
        cairn_history *watched = peers[turn % PEERS].history;
        if (turn > CAIRN_LONG_FOLD / PEERS + 4) {
            cairn_cid root = head_root(peers[turn % PEERS]);
            shortened += !cairn_states_find(watched, cairn_digest_in(&root))->fold_start;
            assert_int_not_equal(fold_from_each_critical_version(peers[turn % PEERS]), 0);
        }
        for (size_t i = 0; i < PEERS; i++) {
            take_turn(peers[i], i, PEERS * turn + i, random_below(&random, calm), &random);
            (void)commit_at(peers[i], "", 4 * turn + random_below(&random, 8));
            cairn_buffer_free(&packs[turn % 2][i]);
            packs[turn % 2][i] = export_since(peers[i], &first);
        }
    }
    meet(peers);
    for (size_t i = 0; i < PEERS; i++) {
        cairn_buffer_free(&packs[0][i]);
        cairn_buffer_free(&packs[1][i]);
        peer_free(peers[i]);
    }
    return shortened;
}

static void a_shortened_fold_gives_what_the_whole_one_does(void **state) {
    const uint64_t *seed = *state;
    size_t shortened = 0;
    for (uint64_t i = 1; i <= (*seed ? 1 : 3); i++) {
        shortened += lag_behind(*seed ? *seed : i);
    }
    assert_true(*seed || (shortened > 10 && shortened < 60));
}

/* An argument is the one seed to play. */
int main(int count, char **words) {
    uint64_t seed = count > 1 ? strtoull(words[1], NULL, 10) : 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(any_earlier_critical_version_gives_the_same_root, &seed),
        cmocka_unit_test_prestate(a_shortened_fold_gives_what_the_whole_one_does, &seed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
