/* A history that is kept in storage, and one that runs out of room or memory. */
#include "history/peer.h"
#include "support/sweep.h"

#include <stdio.h>
#include <string.h>

#include "base/buffer.h"

#define START                                                                                      \
    "struct C(n: i32)\nC { n { (Merge, Counter) } }\nstruct T(s: string)\n"                        \
    "T { s { (Merge, Text) } }\nstruct P(x: f32)\n"                                                \
    "l { OrderedChildren\n e { C: {0}\n T: {\"ab\"}\n P: {0} }\n f { P: {0} } }"

static shelf kept;

static int tear_down(void **state) {
    (void)state;
    shelf_empty(&kept);
    return 0;
}

static peer open_kept(void) {
    cairn_history_desc desc = shelf_desc(&kept);
    return peer_new(1, &desc);
}

static cairn_cid count_up(peer self) {
    int32_t *count = cairn_get_mutable(self.world, cairn_lookup(self.world, "l.e"),
                                       cairn_lookup(self.world, "C"));
    assert_non_null(count);
    ++*count;
    return commit(self, "");
}

/* Opens it anew, and returns how many changes that read. */
static size_t reopen(peer *self, const char *expected) {
    peer_free(*self);
    kept.reads = 0;
    *self = open_kept();
    assert_state(*self, START, expected);
    return kept.reads;
}

static void opening_reads_only_the_changes_since_a_checkpoint(void **state) {
    (void)state;
    spare_calls(true);
    peer self = open_kept();
    (void)commit(self, START);
    cairn_cid early = count_up(self);
    for (size_t i = 1; i < 3000; i++) {
        (void)count_up(self);
    }
    assert_in_range(kept.checkpoint_count, 2, 4);
    assert_true(reopen(&self, "l.e { C: {3000} }") < 1500);

    /* An old version is still at hand, and a change on it still merges. */
    must(cairn_history_checkout(self.history, &(cairn_heads){&early, 1}, NULL, &failure));
    (void)commit(self, "l.e { C: {6} }");
    (void)reopen(&self, "l.e { C: {3005} }");
    peer_free(self);
    spare_calls(false);
}

static void so_it_does_where_no_change_ever_stands_alone(void **state) {
    (void)state;
    spare_calls(true);
    peer self = open_kept();
    (void)commit(self, START);
    peer other = peer_clone(self, 2);
    cairn_cid since[2] = {cairn_history_first(self.history)};
    for (size_t i = 0; i < 1000; i++) {
        const peer both[] = {self, other};
        cairn_buffer packs[2] = {{0}, {0}};
        cairn_cid made[] = {count_up(self), count_up(other)};
        for (size_t k = 0; k < 2; k++) {
            must(cairn_history_export(
                both[k].history,
                &CAIRN_DESC(cairn_history_export_desc, .since = {since, i ? 2 : 1}), &packs[k],
                NULL, &failure));
        }
        for (size_t k = 0; k < 2; k++) {
            must(import(both[k], &packs[!k]));
            must(cairn_history_checkout(both[k].history, NULL, NULL, &failure));
            cairn_buffer_free(&packs[!k]);
        }
        memcpy(since, made, sizeof since);
    }
    assert_true(reopen(&self, "l.e { C: {2000} }") < 1300);
    peer_free(self);
    peer_free(other);
    spare_calls(false);
}

static void a_full_storage_leaves_all_as_it_was(void **state) {
    (void)state;
    spare_calls(true);
    peer self = open_kept();
    edit(self.world, START);
    kept.is_full = true;
    must_fail(cairn_history_commit(self.history, NULL, NULL, &failure), CAIRN_ERROR_IO,
              "the storage could not keep the changes");
    assert_int_equal(cairn_history_heads(self.history).count, 0);
    kept.is_full = false;
    cairn_cid first = commit(self, "");
    peer other = peer_clone(self, 2);
    cairn_cid change = count_up(self);
    (void)count_up(other);
    cairn_buffer pack = export_since(other, &first);

    kept.is_full = true;
    must_fail(import(self, &pack), CAIRN_ERROR_IO, "could not keep");
    must_fail(cairn_history_revert(self.history, &change, NULL, NULL, &failure), CAIRN_ERROR_IO,
              "could not keep");
    assert_state(self, START, "l.e { C: {1} }");
    assert_int_equal(commit(self, "").codec, 0);
    kept.is_full = false;
    must(import(self, &pack));
    (void)reopen(&self, "l.e { C: {2} }");
    cairn_buffer_free(&pack);
    peer_free(self);
    peer_free(other);
    spare_calls(false);
}

static void histories_on_one_storage_join_and_are_cut(void **state) {
    (void)state;
    spare_calls(true);
    peer self = open_kept();
    (void)commit(self, START);
    peer other = open_kept();
    must(cairn_history_checkout(other.history, NULL, NULL, &failure));
    (void)count_up(self);
    cairn_cid theirs = commit(other, "l.e { C: {10} }");
    must(cairn_history_join(self.history, &(cairn_heads){&theirs, 1}, &failure));
    must(cairn_history_checkout(self.history, NULL, NULL, &failure));
    cairn_cid base = count_up(self);
    must(cairn_history_cut(self.history, &base, &failure));
    assert_int_equal(reopen(&self, "l.e { C: {12} }"), 2);
    must(cairn_history_verify(self.history, &failure));
    must_fail(cairn_history_join(self.history, &(cairn_heads){&theirs, 1}, &failure),
              CAIRN_ERROR_NOT_FOUND, "since the history was cut");
    peer_free(self);
    peer_free(other);
    spare_calls(false);
}

static void verifying_finds_what_is_damaged(void **state) {
    (void)state;
    peer self = open_kept();
    (void)commit(self, START);
    (void)count_up(self);
    (void)count_up(self);
    must(cairn_history_verify(self.history, &failure));
    kept.changes[1].block.data[9] ^= 1;
    must_fail(cairn_history_verify(self.history, &failure), CAIRN_ERROR_DAMAGED,
              "its block does not match its id");
    kept.changes[1].block.data[9] ^= 1;
    cairn_buffer *car = &kept.checkpoints[0].car;
    car->data[car->size - 1] ^= 1;
    must_fail(cairn_history_verify(self.history, &failure), CAIRN_ERROR_DAMAGED, "change bafy");
    kept.checkpoint_count = 0;
    must_fail(cairn_history_verify(self.history, &failure), CAIRN_ERROR_DAMAGED,
              "the storage lacks its checkpoint");
    peer_free(self);
}

/* ---- Memory ---- */

typedef struct day {
    peer self;
    const cairn_buffer *packs;
    cairn_buffer out;
    messages blamed;
} day;

/* False once there are no more. */
static bool do_task(day *work, size_t task, cairn_status *status) {
    cairn_history *history = work->self.history;
    cairn_blame_desc blame =
        CAIRN_DESC(cairn_blame_desc, .entity = "l.e", .component = "P", .member = "x");
    switch (task) {
    case 0:
    case 3:
        *status = import(work->self, &work->packs[task / 3]);
        return true;
    case 1:
    case 4:
        *status = cairn_history_checkout(history, NULL, NULL, &failure);
        return true;
    case 2:
        edit(work->self.world, "l { e { C: {1}\n T: {\"axb\"}\n P: {1} }\n g {} }\nl.f { P: {2} }");
        *status = cairn_history_commit(history, NULL, NULL, &failure);
        return true;
    case 5:
        *status = cairn_history_undo(history, NULL, NULL, &failure);
        return true;
    case 6:
        *status = cairn_history_blame(history, &blame, note_message, &work->blamed, &failure);
        return true;
    case 7:
        work->out.failed = false;
        *status = cairn_history_export(history, NULL, &work->out, NULL, &failure);
        return true;
    case 8:
        *status = cairn_history_verify(history, &failure);
        return true;
    default:
        return false;
    }
}

/* A task that fails is done again. Returns the id of the last change. */
static cairn_cid spend_day(sweep *turns, const cairn_buffer *packs) {
    test_heap *heap = turns->heap;
    day work = {
        peer_new(2, &CAIRN_DESC(cairn_history_desc, .allocator = test_heap_allocator(heap))), packs,
        .out.allocator = test_heap_allocator(heap)};
    cairn_status status = CAIRN_OK;
    size_t task = 0;
    sweep_arm(turns);
    while (do_task(&work, task, &status) && status == CAIRN_OK) {
        task++;
    }
    (void)sweep_judge(turns, status, &failure);
    while (do_task(&work, task++, &status)) {
        assert_ok(status, &failure);
    }
    assert_int_equal(cairn_history_heads(work.self.history).count, 1);
    cairn_cid last = cairn_history_heads(work.self.history).ids[0];
    cairn_buffer_free(&work.out);
    peer_free(work.self);
    assert_int_equal(heap->live, 0);
    return last;
}

static void a_lack_of_memory_is_an_error_that_loses_nothing(void **state) {
    (void)state;
    peer other = peer_start(START);
    cairn_cid first = cairn_history_first(other.history);
    cairn_buffer packs[2] = {export_since(other, NULL)};
    (void)commit(other, "l { e { C: {2}\n T: {\"aby\"}\n P: {3} }\n h {} }~!delete l.f");
    packs[1] = export_since(other, &first);
    test_heap heap = {0};
    sweep turns = SWEEP_OF(&heap, .is_slow = true);
    cairn_cid expected = spend_day(&SWEEP_OF(&heap, .spared = SIZE_MAX), packs);
    while (!turns.is_over) {
        cairn_cid last = spend_day(&turns, packs);
        assert_memory_equal(&last, &expected, sizeof last);
    }
    cairn_buffer_free(&packs[0]);
    cairn_buffer_free(&packs[1]);
    peer_free(other);
}

int main(void) {
#define TEST(name) cmocka_unit_test_teardown(name, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(opening_reads_only_the_changes_since_a_checkpoint),
        TEST(so_it_does_where_no_change_ever_stands_alone),
        TEST(a_full_storage_leaves_all_as_it_was),
        TEST(histories_on_one_storage_join_and_are_cut),
        TEST(verifying_finds_what_is_damaged),
        TEST(a_lack_of_memory_is_an_error_that_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
