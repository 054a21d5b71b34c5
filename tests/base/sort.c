/* Sorting by keys, against the C library's qsort. */
#include "support/support.h"

#include "base/bytes.h"
#include "base/heap_sort.h"
#include "base/sort.h"

#include <stdlib.h>

enum {
    MOST = 3000,
    LONGEST = 24
};

typedef struct keyed {
    uint8_t key[LONGEST];
    size_t size;
    uint32_t number;
} keyed;

static cairn_bytes key_of(void *context, uint32_t item) {
    const keyed *items = context;
    return cairn_bytes_at(items[item].key, items[item].size);
}

static int by_key_then_number(const void *a, const void *b) {
    const keyed *first = a;
    const keyed *second = b;
    int order = cairn_bytes_compare(cairn_bytes_at(first->key, first->size),
                                    cairn_bytes_at(second->key, second->size));
    return order ? order : (first->number > second->number) - (first->number < second->number);
}

static void keys_with_ties_zeroes_and_prefixes_sort_stably(void **state) {
    (void)state;
    static keyed items[MOST];
    static uint32_t sorted[MOST];
    uint64_t random = 1;
    for (int round = 0; round < 60; round++) {
        size_t count = random_below(&random, round % 2 ? MOST : 60);
        size_t shared = random_below(&random, LONGEST);
        for (size_t i = 0; i < count; i++) {
            items[i] = (keyed){.size = random_below(&random, LONGEST + 1), .number = (uint32_t)i};
            for (size_t at = shared; at < LONGEST; at++) {
                items[i].key[at] = (uint8_t)random_below(&random, round % 3 ? 2 : 256);
            }
        }
        assert_true(cairn_sort_numbers_by_key(NULL, sorted, count, key_of, items));
        qsort(items, count, sizeof *items, by_key_then_number);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(sorted[i], items[i].number);
        }
    }
}

static void groups_keep_their_members_in_order(void **state) {
    (void)state;
    const uint32_t groups[] = {2, 0, 2, 3, 0};
    const uint32_t expected_items[] = {1, 4, 0, 2, 3};
    const uint32_t expected_starts[] = {0, 2, 2, 4, 5};
    uint32_t items[5];
    uint32_t starts[5];
    cairn_sort_into_groups(groups, sizeof *groups, 5, items, starts, 4);
    assert_memory_equal(items, expected_items, sizeof items);
    assert_memory_equal(starts, expected_starts, sizeof starts);
}

static bool is_less(const void *a, const void *b) {
    return *(const uint16_t *)a < *(const uint16_t *)b;
}

static int by_value(const void *a, const void *b) {
    return is_less(b, a) - is_less(a, b);
}

static void a_heap_sort_agrees_with_qsort(void **state) {
    (void)state;
    uint64_t random = 1;
    for (size_t count = 0; count < 200; count++) {
        uint16_t items[200] = {0};
        uint16_t expected[200] = {0};
        for (size_t i = 0; i < count; i++) {
            items[i] = expected[i] = (uint16_t)random_below(&random, count);
        }
        uint16_t spare = 0;
        cairn_heap_sort((cairn_heap_order){sizeof spare, is_less, &spare}, items, count);
        qsort(expected, count, sizeof *expected, by_value);
        assert_memory_equal(items, expected, sizeof items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_with_ties_zeroes_and_prefixes_sort_stably),
        cmocka_unit_test(a_heap_sort_agrees_with_qsort),
        cmocka_unit_test(groups_keep_their_members_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
