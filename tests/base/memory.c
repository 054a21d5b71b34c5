/* The allocator and the containers built on it, against plain arrays. */
#include "support/sweep.h"

#include "base/arena.h"
#include "base/buffer.h"
#include "base/descriptor.h"
#include "base/hash.h"
#include "base/index.h"
#include "base/memory.h"
#include "base/platform.h"

static void assert_filled(const uint8_t *bytes, size_t size, uint8_t value) {
    size_t at = 0;
    while (at < size && bytes[at] == value) {
        at++;
    }
    assert_int_equal(at, size);
}

/* Runs `job`, which tries again where it is refused, once for each of its allocations. */
static void sweep_job(void (*job)(cairn_allocator allocator)) {
    test_heap heap = {0};
    for (sweep turns = SWEEP_OF(&heap, .is_brief = true); !turns.is_over;) {
        sweep_arm(&turns);
        job(test_heap_allocator(&heap));
        (void)sweep_judge(&turns, CAIRN_OK, NULL);
        assert_int_equal(heap.live, 0);
    }
    assert_true(heap.requests > 9);
}

static void sizes_that_overflow_never_reach_the_allocator(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_allocator allocator = test_heap_allocator(&heap);
    cairn_arena arena = {.allocator = allocator};
    cairn_buffer buffer = {.allocator = allocator};
    cairn_index index = {0};
    CAIRN_ARRAY(uint64_t) array = {0};
    assert_null(cairn_allocate(&allocator, SIZE_MAX / 2 + 2, 2));
    assert_null(cairn_allocate_zeroed(&allocator, 3, SIZE_MAX / 2));
    assert_null(cairn_arena_allocate(&arena, 1, SIZE_MAX - 8));
    assert_null(cairn_buffer_reserve(&buffer, SIZE_MAX));
    assert_false(cairn_index_reserve(&allocator, &index, SIZE_MAX));
    assert_false(CAIRN_RESERVE(&allocator, &array, SIZE_MAX / 8 + 2));
    assert_int_equal(heap.requests, 0);
}

static void a_request_for_nothing_succeeds(void **state) {
    (void)state;
    void *memory = cairn_allocate(NULL, 0, 8);
    assert_non_null(memory);
    cairn_deallocate(NULL, memory);

    char *copy = cairn_duplicate(NULL, cairn_text(NULL));
    assert_string_equal(copy, "");
    cairn_deallocate(NULL, copy);

    cairn_arena arena = {0};
    assert_non_null(cairn_arena_allocate(&arena, 0, 8));
    cairn_arena_free(&arena);
}

static void large_allocations_keep_their_bytes_as_they_grow(void **state) {
    (void)state;
    uint8_t *memory = NULL;
    for (size_t size = 1 << 20, kept = 0; size <= 16 << 20; kept = size, size *= 2) {
        memory = cairn_reallocate(NULL, memory, size, 1);
        assert_non_null(memory);
        assert_filled(memory, kept, 7);
        memset(memory, 7, size);
    }
    cairn_deallocate(NULL, memory);
}

static void random_numbers_differ(void **state) {
    (void)state;
    uint64_t first = 0;
    uint64_t second = 0;
    assert_true(cairn_platform_random(&first) && cairn_platform_random(&second));
    assert_int_not_equal(first, second);
}

static void fill_array(cairn_allocator allocator) {
    CAIRN_ARRAY(size_t) array = {0};
    for (size_t i = 0; i < 1000; i++) {
        assert_true(CAIRN_PUSH(&allocator, &array, i) || CAIRN_PUSH(&allocator, &array, i));
    }
    assert_int_equal(array.count, 1000);
    for (size_t i = 0; i < array.count; i++) {
        assert_int_equal(array.items[i], i);
    }
    cairn_deallocate(&allocator, array.items);
}

static void an_array_outlives_a_failed_push(void **state) {
    (void)state;
    sweep_job(fill_array);
}

static void fill_buffer(cairn_allocator allocator) {
    cairn_buffer buffer = {.allocator = allocator};
    char model[3001] = "";
    for (size_t size = 0; size + 1 < sizeof model; size += 3) {
        cairn_buffer_append_text(&buffer, "abc");
        if (buffer.failed) {
            cairn_buffer_append_byte(&buffer, '!');
            assert_int_equal(buffer.size, size);
            assert_int_equal(cairn_buffer_status(&buffer, NULL), CAIRN_ERROR_MEMORY);
            assert_string_equal(cairn_buffer_terminate(&buffer), "");
            buffer.failed = false;
            cairn_buffer_append_text(&buffer, "abc");
        }
        memcpy(model + size, "abc", sizeof "abc");
    }
    assert_string_equal(cairn_buffer_terminate(&buffer), model);
    cairn_buffer_free(&buffer);
    assert_int_equal(buffer.size, 0);
    assert_ptr_equal(buffer.allocator.context, allocator.context);
}

static void a_buffer_stays_failed_until_it_is_cleared(void **state) {
    (void)state;
    sweep_job(fill_buffer);
}

static uint8_t *take_piece(cairn_arena *arena, size_t size, bool aligned) {
    static const uint8_t zeros[1 << 16];
    if (!aligned) {
        return (uint8_t *)cairn_arena_copy(arena, cairn_bytes_at(zeros, size - 1));
    }
    uint8_t *piece = cairn_arena_allocate(arena, size, 1);
    assert_int_equal((uintptr_t)piece % _Alignof(max_align_t), 0);
    return piece;
}

static void fill_arena(cairn_allocator allocator) {
    cairn_arena arena = {.allocator = allocator};
    uint64_t seed = 1;
    for (int use = 0; use < 3; use++) {
        cairn_bytes pieces[250] = {{0}};
        for (size_t i = 0; i < CAIRN_COUNT(pieces); i++) {
            size_t size = 1 + random_below(&seed, i % 25 == 9 ? 1 << 16 : 100);
            uint8_t *piece = take_piece(&arena, size, random_below(&seed, 2));
            if (piece) {
                assert_filled(piece, size, 0);
                pieces[i] = cairn_bytes_at(memset(piece, (int)i, size), size);
            }
        }
        for (size_t i = 0; i < CAIRN_COUNT(pieces); i++) {
            assert_filled(pieces[i].data, pieces[i].size, (uint8_t)i);
        }
        cairn_arena_reset(&arena);
    }
    cairn_arena_free(&arena);
}

static void arena_pieces_are_zeroed_aligned_and_apart(void **state) {
    (void)state;
    sweep_job(fill_arena);
}

static void a_reset_arena_uses_its_memory_again(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_arena arena = {.allocator = test_heap_allocator(&heap)};
    for (int use = 0; use < 100; use++) {
        assert_non_null(cairn_arena_allocate(&arena, 10, 10));
        cairn_arena_reset(&arena);
    }
    assert_int_equal(heap.requests, 1);
    cairn_arena_free(&arena);
}

/* Few distinct hashes, near the end of any table, so that runs are long and wrap around. */
static uint32_t crowded_hash(uint32_t item) {
    return 8 - item % 23;
}

static size_t times_found(const cairn_index *index, uint32_t wanted) {
    size_t times = 0;
    cairn_index_search search = cairn_index_find(index, crowded_hash(wanted));
    for (uint32_t item; cairn_index_next(index, &search, &item);) {
        times += item == wanted;
    }
    return times;
}

static void churn_index(cairn_allocator allocator) {
    cairn_index index = {0};
    bool present[100] = {false};
    uint64_t seed = 2;
    for (int step = 0; step < 500; step++) {
        uint32_t item = (uint32_t)random_below(&seed, CAIRN_COUNT(present));
        if (present[item] || step % 7 == 0) {
            cairn_index_remove(&index, crowded_hash(item), item);
            present[item] = false;
        } else {
            present[item] = cairn_index_add(&allocator, &index, crowded_hash(item), item);
        }
        size_t count = 0;
        for (uint32_t other = 0; other < CAIRN_COUNT(present); other++) {
            assert_int_equal(times_found(&index, other), present[other]);
            count += present[other];
        }
        assert_int_equal(index.count, count);
    }
    cairn_index_free(&allocator, &index);
}

static void an_index_holds_what_a_set_would(void **state) {
    (void)state;
    sweep_job(churn_index);
}

static void a_reserved_index_takes_items_without_allocating(void **state) {
    (void)state;
    test_heap heap = {.fail_at = 2, .keep_failing = true};
    cairn_allocator allocator = test_heap_allocator(&heap);
    cairn_index index = {0};
    assert_true(cairn_index_reserve(&allocator, &index, 128));
    for (int use = 0; use < 2; use++) {
        for (uint32_t item = 0; item < 128; item++) {
            assert_true(cairn_index_add(&allocator, &index, crowded_hash(item), item));
        }
        cairn_index_clear(&index);
        assert_int_equal(times_found(&index, 5), 0);
    }
    cairn_index_free(&allocator, &index);
}

/* Random hashes would put about 4 of these texts in a bucket, and hardly ever 20. */
static void texts_that_differ_in_one_byte_spread_over_buckets(void **state) {
    (void)state;
    for (size_t size = 1; size <= 33; size++) {
        for (size_t at = 0; at < size; at++) {
            uint8_t text[33] = {0};
            int buckets[64] = {0};
            for (int byte = 0; byte < 256; byte++) {
                text[at] = (uint8_t)byte;
                assert_true(++buckets[cairn_hash_bytes(0, cairn_bytes_at(text, size)) % 64] < 20);
            }
        }
    }
}

static void descriptors_of_other_releases_are_read_or_refused(void **state) {
    (void)state;
    struct {
        size_t struct_size, first, second, third;
    } given = {0, 1, 2, 0};
    size_t local[3];
    const size_t oldest = 2 * sizeof(size_t);
    cairn_error error;

    assert_ok(cairn_descriptor_read(&given, oldest, local, sizeof local, &error), &error);
    assert_true(local[1] == 1 && local[2] == 0);
    given.struct_size = sizeof given;
    assert_ok(cairn_descriptor_read(&given, oldest, local, sizeof local, &error), &error);
    assert_true(local[1] == 1 && local[2] == 2);
    assert_ok(cairn_descriptor_read(NULL, oldest, local, sizeof local, &error), &error);
    assert_true(local[1] == 0 && local[2] == 0);

    given.third = 3;
    assert_refused(cairn_descriptor_read(&given, oldest, local, sizeof local, &error), &error,
                   CAIRN_ERROR_VERSION, "sets a field");
    const size_t wrong_sizes[] = {oldest - 1, SIZE_MAX};
    for (size_t i = 0; i < CAIRN_COUNT(wrong_sizes); i++) {
        given.struct_size = wrong_sizes[i];
        assert_refused(cairn_descriptor_read(&given, oldest, local, sizeof local, &error), &error,
                       CAIRN_ERROR_ARGUMENT, "struct_size");
    }
}

static void the_numbers_of_the_version_spell_its_text(void **state) {
    (void)state;
    assert_string_equal(cairn_version(), CAIRN_VERSION);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_that_overflow_never_reach_the_allocator),
        cmocka_unit_test(a_request_for_nothing_succeeds),
        cmocka_unit_test(large_allocations_keep_their_bytes_as_they_grow),
        cmocka_unit_test(random_numbers_differ),
        cmocka_unit_test(an_array_outlives_a_failed_push),
        cmocka_unit_test(a_buffer_stays_failed_until_it_is_cleared),
        cmocka_unit_test(arena_pieces_are_zeroed_aligned_and_apart),
        cmocka_unit_test(a_reset_arena_uses_its_memory_again),
        cmocka_unit_test(an_index_holds_what_a_set_would),
        cmocka_unit_test(a_reserved_index_takes_items_without_allocating),
        cmocka_unit_test(texts_that_differ_in_one_byte_spread_over_buckets),
        cmocka_unit_test(descriptors_of_other_releases_are_read_or_refused),
        cmocka_unit_test(the_numbers_of_the_version_spell_its_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
