/* A recording of two people typing at once, replayed as one fold. */
#include "recording.h"
#include "sequence.h"

static cairn_error error;

typedef struct typist {
    uint32_t head;
    cairn_buffer text;
} typist;

/* The trace is ASCII, so its positions count bytes. */
static void replay(const json_object *transaction, cairn_ancestry *ancestry, cairn_weave *weave,
                   typist *author, cairn_buffer *spare) {
    const json_object *listed = json_object_object_get(transaction, "parents");
    uint32_t parents[2] = {0};
    size_t count = json_object_array_length(listed);
    assert_true(count <= 2);
    for (size_t i = 0; i < count; i++) {
        parents[i] = (uint32_t)number_at(listed, i) + 1;
    }
    uint32_t change;
    assert_ok(cairn_ancestry_add(ancestry, parents, count, &change, &error), &error);
    if (count == 2 || parents[0] != author->head) {
        author->text.size = 0;
        assert_ok(cairn_weave_read_at(weave, change, &author->text, &error), &error);
    }
    const json_object *patch =
        json_object_array_get_idx(json_object_object_get(transaction, "patches"), 0);
    cairn_splice splice = {number_at(patch, 0), number_at(patch, 1),
                           cairn_text(json_object_get_string(json_object_array_get_idx(patch, 2)))};
    cairn_weave_edit edit = {change, cairn_buffer_bytes(&author->text), &splice, 1, 0};
    assert_ok(cairn_weave_apply(weave, &edit, &error), &error);
    cairn_buffer after = *spare;
    after.size = 0;
    assert_ok(cairn_splices_apply(CAIRN_SPLICE_TEXT, edit.before, &splice, 1, &after, &error),
              &error);
    *spare = author->text;
    *author = (typist){change, after};
}

static void the_trace_replays_to_its_recorded_text(void **state) {
    (void)state;
    json_object *trace = read_trace();
    const json_object *transactions = json_object_object_get(trace, "txns");
    assert_int_equal(json_object_array_length(transactions), 26078);
    cairn_ancestry ancestry = {0};
    cairn_weave *weave;
    assert_ok(cairn_weave_new(&ancestry, CAIRN_SPLICE_TEXT, cairn_text(""), &weave, &error),
              &error);
    typist typists[2] = {0};
    cairn_buffer text = {0};
    for (size_t i = 0; i < json_object_array_length(transactions); i++) {
        const json_object *transaction = json_object_array_get_idx(transactions, i);
        bool is_second = json_object_get_int(json_object_object_get(transaction, "agent"));
        replay(transaction, &ancestry, weave, &typists[is_second], &text);
    }
    text.size = 0;
    assert_ok(cairn_weave_read(weave, &text, &error), &error);
    assert_holds(&text,
                 cairn_text(json_object_get_string(json_object_object_get(trace, "endContent"))));
    cairn_buffer_free(&text);
    cairn_buffer_free(&typists[0].text);
    cairn_buffer_free(&typists[1].text);
    cairn_weave_free(weave);
    cairn_ancestry_free(&ancestry);
    json_object_put(trace);
}

int run_trace_tests(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_trace_replays_to_its_recorded_text)};
    return cmocka_run_group_tests_name("trace", tests, NULL, NULL);
}
