/* Splices from comparing, and three-way merges of texts and orders. */
#include "sequence.h"
#include "support/sweep.h"

#include "base/utf8.h"

#include <stdio.h>

static cairn_error error;

static void assert_merges(cairn_bytes base, cairn_bytes ours, cairn_bytes theirs,
                          cairn_bytes expected) {
    cairn_buffer merged = {0};
    assert_ok(cairn_text_merge(base, ours, theirs, &merged, &error), &error);
    assert_holds(&merged, expected);
    merged.size = 0;
    assert_ok(cairn_text_merge(base, theirs, ours, &merged, &error), &error);
    assert_holds(&merged, expected);
    cairn_buffer_free(&merged);
}

static void texts_merge_as_their_authors_meant(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"hello", "hallo", "hello!", "hallo!"},
        {"abcdef", "aXbcdeYf", "abcZdef", "aXbcZdeYf"},
        {"abc", "XbY", "ac", "XY"},
        {"", "milk\n", "eggs\n", "eggs\nmilk\n"},
        {"one two three.", "one three.", "three.", "three."},
        {"a cat", "a big cat", "a dog", "a big dog"},
        {"teh end", "the end", "the end.", "the end."},
        {"ab", "aXb", "aX", "aX"},
        {"foo\nbar\n", "foo\nbaz\nbar\n", "foo\ncar\n", "foo\nbaz\ncar\n"},
        {"the thing", "the other thing", "the king", "the other king"},
        {"[the quick brown fox]", "[a slow red dog]", "[my big fat cat]",
         "[a slow red dogmy big fat cat]"},
        {"quick brown", "lazy brown", "lazy pink", "lazy pink"},
        {"é", "è", "ê", "èê"},
        {"中文", "中丰文", "中文字", "中丰文字"},
        {"😀😀", "😀😁", "😂😀", "😂😁"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        assert_merges(cairn_text(cases[i][0]), cairn_text(cases[i][1]), cairn_text(cases[i][2]),
                      cairn_text(cases[i][3]));
    }
}

/* Few letters, which share bytes, so that much matches by chance. */
static cairn_buffer random_text(uint64_t *random, size_t most, size_t kinds) {
    static const char *const letters[] = {"a", "b",  " ", "中",   "丰",
                                          "é", "\n", "😀", "\x80", "\xe4"};
    cairn_buffer text = {0};
    for (size_t left = random_below(random, most); left; left--) {
        cairn_buffer_append_text(&text, letters[random_below(random, kinds)]);
    }
    return text;
}

static void assert_splices_lead(cairn_splice_unit unit, cairn_bytes before, cairn_bytes after) {
    cairn_splices splices = {0};
    cairn_buffer result = {0};
    assert_ok(cairn_splices_find(NULL, unit, before, after, &splices, &error), &error);
    assert_ok(cairn_splices_apply(unit, before, splices.items, splices.count, &result, &error),
              &error);
    assert_holds(&result, after);
    cairn_buffer_free(&result);
    cairn_deallocate(NULL, splices.items);
}

static void any_texts_keep_the_laws(void **state) {
    (void)state;
    uint64_t random = 1;
    for (size_t round = 0; round < 2000; round++) {
        size_t kinds = 2 + random_below(&random, 9);
        cairn_buffer texts[4] = {0};
        for (size_t i = 0; i < 3; i++) {
            texts[i] = random_text(&random, round % 400 ? 14 : 700, kinds);
        }
        cairn_bytes base = cairn_buffer_bytes(&texts[0]);
        cairn_bytes ours = cairn_buffer_bytes(&texts[1]);
        cairn_bytes theirs = cairn_buffer_bytes(&texts[2]);
        assert_splices_lead(CAIRN_SPLICE_TEXT, base, ours);
        assert_merges(base, ours, base, ours);
        assert_merges(base, ours, ours, ours);
        assert_ok(cairn_text_merge(base, ours, theirs, &texts[3], &error), &error);
        assert_merges(base, ours, theirs, cairn_buffer_bytes(&texts[3]));
        assert_true(kinds > 8 || cairn_utf8_is_valid(cairn_buffer_bytes(&texts[3])));
        for (size_t i = 0; i < 4; i++) {
            cairn_buffer_free(&texts[i]);
        }
    }
}

/* Each line is edited by one side, both alike, or neither, so the merge is known line by line. */
static void long_texts_with_many_edits_merge_line_by_line(void **state) {
    (void)state;
    uint64_t random = 2;
    cairn_buffer texts[4] = {0};
    for (size_t line = 0; line < 1500; line++) {
        size_t editors = random_below(&random, 8);
        size_t kind = random_below(&random, 2);
        unsigned long long word = random_next(&random);
        for (size_t i = 0; i < 4; i++) {
            char text[80];
            const char *edited = kind ? "QUITE SOMETHING" : "plain and simple";
            (void)snprintf(text, sizeof text, "%llx is %s, says line %zu\n", word,
                           editors < 4 && (editors & i) ? edited : "plain", line);
            cairn_buffer_append_text(&texts[i], text);
        }
    }
    assert_merges(cairn_buffer_bytes(&texts[0]), cairn_buffer_bytes(&texts[1]),
                  cairn_buffer_bytes(&texts[2]), cairn_buffer_bytes(&texts[3]));
    for (size_t i = 0; i < 4; i++) {
        cairn_buffer_free(&texts[i]);
    }
}

static cairn_buffer merge_orders(const char *base, const char *ours, const char *theirs,
                                 const char *children) {
    cairn_buffer orders[] = {
        order_of(base), order_of(ours), order_of(theirs), order_of(children), {0}};
    cairn_buffer kept = {0};
    assert_splices_lead(CAIRN_SPLICE_ORDER, cairn_buffer_bytes(&orders[0]),
                        cairn_buffer_bytes(&orders[1]));
    assert_ok(cairn_order_merge(cairn_buffer_bytes(&orders[0]), cairn_buffer_bytes(&orders[1]),
                                cairn_buffer_bytes(&orders[2]), &orders[4], &error),
              &error);
    assert_ok(cairn_order_keep(cairn_buffer_bytes(&orders[4]), cairn_buffer_bytes(&orders[3]),
                               &kept, &error),
              &error);
    for (size_t i = 0; i < CAIRN_COUNT(orders); i++) {
        cairn_buffer_free(&orders[i]);
    }
    return kept;
}

static void assert_orders_merge(const char *base, const char *ours, const char *theirs,
                                const char *expected) {
    cairn_buffer one_way = merge_orders(base, ours, theirs, expected);
    cairn_buffer other_way = merge_orders(base, theirs, ours, expected);
    assert_order(&one_way, expected);
    assert_order(&other_way, expected);
    cairn_buffer_free(&one_way);
    cairn_buffer_free(&other_way);
}

static void orders_keep_every_insert_and_move(void **state) {
    (void)state;
    assert_orders_merge("abc", "abcyx", "abcqp", "abcqpyx");
    assert_orders_merge("abcde", "eabcd", "abxcde", "eabxcd");
    assert_orders_merge("abcdef", "bcadef", "bcdefa", "bcadef");
    assert_orders_merge("abcde", "eabcd", "eabcdx", "eabcdx");
    assert_orders_merge("abc", "ac", "abxc", "axc");
    assert_orders_merge("abc", "ac", "abc", "abc");
    cairn_buffer strays = merge_orders("ba", "ba", "ba", "zaxby");
    assert_order(&strays, "baxyz");
    cairn_buffer_free(&strays);
}

static void any_orders_keep_the_laws(void **state) {
    (void)state;
    uint64_t random = 3;
    for (size_t round = 0; round < 1000; round++) {
        char orders[3][9] = {"abcdefgh", "abcdefgh", "abcdefgh"};
        for (size_t i = 0; i < 3; i++) {
            for (size_t swaps = random_below(&random, 5); swaps; swaps--) {
                char *a = &orders[i][random_below(&random, 8)];
                char *b = &orders[i][random_below(&random, 8)];
                char letter = *a;
                *a = *b;
                *b = letter;
            }
            orders[i][random_below(&random, 9)] = '\0';
        }
        assert_orders_merge(orders[0], orders[1], orders[0], orders[1]);
        assert_orders_merge(orders[0], orders[1], orders[1], orders[1]);
        cairn_buffer one_way = merge_orders(orders[0], orders[1], orders[2], "abcdefgh");
        cairn_buffer other_way = merge_orders(orders[0], orders[2], orders[1], "hgfedcba");
        assert_int_equal(one_way.size, 8 * sizeof(cairn_id));
        assert_holds(&one_way, cairn_buffer_bytes(&other_way));
        cairn_buffer_free(&one_way);
        cairn_buffer_free(&other_way);
    }
}

static void malformed_splices_are_refused(void **state) {
    (void)state;
    static const struct {
        cairn_splice_unit unit;
        cairn_splice splices[2];
        const char *words;
    } cases[] = {
        {CAIRN_SPLICE_TEXT, {{.at = 0}, {.at = 17}}, "past the end"},
        {CAIRN_SPLICE_TEXT, {{.at = 0}, {.at = 3, .removed = SIZE_MAX}}, "past the end"},
        {CAIRN_SPLICE_TEXT, {{.at = 3, .removed = 2}, {.at = 4}}, "before the end"},
        {CAIRN_SPLICE_TEXT, {{.at = 0}, {.at = 1}}, "cuts a character"},
        {CAIRN_SPLICE_TEXT, {{.at = 0}, {.at = 0, .removed = 2}}, "cuts a character"},
        {CAIRN_SPLICE_ORDER, {{.at = 0}, {.at = 8}}, "cuts an id"},
        {CAIRN_SPLICE_ORDER, {{.at = 0}, {.inserted = {(const uint8_t *)"x", 1}}}, "part of an id"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        assert_refused(cairn_splices_apply(cases[i].unit, cairn_text("中 and so on..."),
                                           cases[i].splices, 2, NULL, &error),
                       &error, CAIRN_ERROR_FORMAT, cases[i].words);
    }
}

static void a_merge_survives_each_failed_allocation(void **state) {
    (void)state;
    cairn_buffer orders[] = {order_of("abcde"), order_of("eabcd"), order_of("abxdc")};
    test_heap heap = {0};
    for (sweep turns = SWEEP_OF(&heap, .is_strict = true); !turns.is_over;) {
        cairn_buffer merged = {.allocator = test_heap_allocator(&heap)};
        sweep_arm(&turns);
        cairn_status status = cairn_text_merge(cairn_text("a cat"), cairn_text("the cat"),
                                               cairn_text("a dog"), &merged, &error);
        if (status == CAIRN_OK) {
            status =
                cairn_order_merge(cairn_buffer_bytes(&orders[0]), cairn_buffer_bytes(&orders[1]),
                                  cairn_buffer_bytes(&orders[2]), &merged, &error);
        }
        if (status == CAIRN_OK) {
            status = cairn_order_keep(cairn_buffer_bytes(&orders[0]),
                                      cairn_buffer_bytes(&orders[2]), &merged, &error);
        }
        (void)sweep_judge(&turns, status, &error);
        cairn_buffer_free(&merged);
        assert_int_equal(heap.live, 0);
    }
    for (size_t i = 0; i < CAIRN_COUNT(orders); i++) {
        cairn_buffer_free(&orders[i]);
    }
}

int run_three_way_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texts_merge_as_their_authors_meant),
        cmocka_unit_test(any_texts_keep_the_laws),
        cmocka_unit_test(long_texts_with_many_edits_merge_line_by_line),
        cmocka_unit_test(orders_keep_every_insert_and_move),
        cmocka_unit_test(any_orders_keep_the_laws),
        cmocka_unit_test(malformed_splices_are_refused),
        cmocka_unit_test(a_merge_survives_each_failed_allocation)};
    return cmocka_run_group_tests_name("three-way", tests, NULL, NULL);
}
