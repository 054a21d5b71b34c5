/* What becomes of edits that were built on a change which a revocation voids. */
#include "history/peer.h"

#include <string.h>

#include "cairn/access.h"

#define START                                                                                      \
    "struct P(x: f32, y: f32)\nstruct C(n: i32)\nC { n { (Merge, Counter) } }\n"                   \
    "struct T(s: string)\nT { s { (Merge, Text) } }\n"                                             \
    "l { OrderedChildren\n e { P: {0, 0}\n C: {0}\n T: {\"<>\"} }\n f {} }"

typedef struct sequel {
    const char *name;
    const char *voided;
    const char *built; /* By an actor who has seen that, and not the revocation. */
    const char *live;
    const char *conflicts;
} sequel;

static sequel sequels[] = {
    {"nothing", "l.e { P: {1, 1}\n T: {\"\"} }\nl.g {}~!delete l.f", "l.e { C: {1} }",
     "l.e { C: {1} }", ""},
    {"text", "l.e { T: {\"<abc>\"} }", "l.e { T: {\"<aXbcY>\"} }", "l.e { T: {\"<XY>\"} }", ""},
    {"an order", "l.g {}~!before l.g l.f", "l.h {}~!before l.h l.g", "l.h {}~!before l.h l.f", ""},
    {"a counter", "l.e { C: {5} }", "l.e { C: {7} }", "l.e { C: {2} }", ""},
    {"a member", "l.e { P: {1, 1} }", "l.e { P: {2, 1} }", "l.e { P: {2, 0} }",
     "value l.e P x 2 0\n"},
    {"a component", "l.f { C: {1} }", "l.f { C: {2} }", "l.f { C: {2} }", "removed l.f C\n"},
    {"an entity", "l.g { C: {1} }", "l.g { P: {3, 3} }", "l.g { P: {3, 3} }", "deleted l.g\n"},
    {"a type", "struct N(n: i32)", "l.f { N: {1} }", "struct N(n: i32)\nl.f { N: {1} }",
     "deleted N\n"},
    {"a name", "!delete l.f", "!new l f", NULL, "name-taken l.f_"},
};

static cairn_status change_grant(peer admin, uint8_t holder, uint64_t time) {
    char key[CAIRN_ACTOR_TEXT_SIZE];
    cairn_actor actor;
    memset(&actor, holder, sizeof actor);
    cairn_grant grant = {.holder = cairn_actor_format(&actor, key), .level = CAIRN_GRANT_WRITE};
    return (time ? cairn_history_revoke : cairn_history_grant)(
        admin.history, &grant, &CAIRN_DESC(cairn_commit_desc, .time = time), NULL, &failure);
}

static void play(const sequel *test, uint64_t revoked_at) {
    peer admin = peer_new(1, &CAIRN_DESC(cairn_history_desc, .is_guarded = true));
    (void)commit(admin, START);
    must(change_grant(admin, 2, 0));
    must(change_grant(admin, 3, 0));
    peer ousted = peer_clone(admin, 2);
    (void)commit_at(ousted, test->voided, 20);
    peer builder = peer_clone(ousted, 3);
    (void)commit_at(builder, test->built, 40);
    must(change_grant(admin, 2, revoked_at));
    (void)converge(admin, builder);
    if (test->live) {
        assert_string_equal(conflicts_of(admin), test->conflicts);
        messages blamed = {""};
        must(cairn_history_blame(admin.history, &CAIRN_DESC(cairn_blame_desc, .entity = "l.e"),
                                 note_message, &blamed, &failure));
        assert_null(strstr(blamed.text, test->voided));
        (void)commit(admin, "!delete access");
        assert_state(admin, START, test->live);
    } else {
        assert_non_null(strstr(conflicts_of(admin), test->conflicts));
    }
    peer_free(admin);
    peer_free(ousted);
    peer_free(builder);
}

/* The revocation comes before both in the fold, between them, or after both. */
static void a_sequel_holds(void **state) {
    for (uint64_t time = 10; time <= 50; time += 20) {
        play(*state, time);
    }
}

int main(void) {
    struct CMUnitTest tests[sizeof sequels / sizeof *sequels];
    for (size_t i = 0; i < sizeof sequels / sizeof *sequels; i++) {
        tests[i] =
            (struct CMUnitTest){sequels[i].name, a_sequel_holds, .initial_state = &sequels[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
