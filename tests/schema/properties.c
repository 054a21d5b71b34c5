/* Laws that hold for any layout and value, tried on seeded random ones. */
#include "generate.h"
#include "support/sweep.h"

#include "schema/kind.h"
#include "schema/real.h"
#include "schema/validation.h"

#include <stdlib.h>

/* A random value that can be encoded, with its bytes left in `out`. */
static void *encodable_value(fixture *f, uint64_t seed, uint8_t noise) {
    for (;; seed += 1000003) {
        void *value = random_value(f, seed, noise);
        cairn_status status = fixture_encode(f, value);
        if (status == CAIRN_OK) {
            return value;
        }
        assert_refused(status, &f->error, CAIRN_ERROR_LAYOUT, "have the same key");
        free_value(f, value);
    }
}

static cairn_bytes keep_output(fixture *f) {
    cairn_bytes bytes = cairn_buffer_bytes(&f->out);
    return cairn_bytes_at(cairn_arena_copy(&f->arena, bytes), bytes.size);
}

static cairn_bytes record_of(fixture *f, const cairn_layout *layout) {
    f->out.size = 0;
    cairn_layout_write_record(layout, &f->out);
    return keep_output(f);
}

static void assert_encodes_as(fixture *f, const void *value, cairn_bytes bytes) {
    assert_ok(fixture_encode(f, value), &f->error);
    assert_same_bytes(cairn_buffer_bytes(&f->out), bytes);
}

static void values_and_records_round_trip_wherever_they_lie_in_memory(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        fixture f;
        fixture scrambled;
        fixture_open_random(&f, seed, false);
        fixture_open_random(&scrambled, seed, true);
        void *value = encodable_value(&f, seed, 0x00);
        cairn_bytes bytes = keep_output(&f);
        free_value(&scrambled, encodable_value(&scrambled, seed, 0xa5));
        assert_same_bytes(cairn_buffer_bytes(&scrambled.out), bytes);
        fixture_round_trip(&f, bytes);
        fixture_round_trip(&scrambled, bytes);

        cairn_bytes record = record_of(&f, &f.layout);
        const cairn_layout *read;
        assert_ok(cairn_value_check(record, &f.error), &f.error);
        assert_same_bytes(record_of(&scrambled, &scrambled.layout), record);
        assert_ok(cairn_layout_read_record(&f.arena, record, &read, &f.error), &f.error);
        assert_same_bytes(record_of(&f, read), record);
        assert_true(cairn_layout_same_shape(read, &f.layout));
        free_value(&f, value);
        fixture_close(&f);
        fixture_close(&scrambled);
    }
}

static void decoding_replaces_a_value_and_leaves_its_copy_alone(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        fixture f;
        fixture_open_random(&f, seed, seed % 2);
        free_value(&f, encodable_value(&f, ~seed, 0));
        cairn_bytes other = keep_output(&f);
        void *value = encodable_value(&f, seed, 0xa5);
        cairn_bytes bytes = keep_output(&f);
        void *copy = malloc(f.layout.size);
        assert_true(cairn_value_copy(f.env.allocator, &f.layout, copy, value));
        void *moved = malloc(f.layout.size);
        cairn_value_move(&f.layout, moved, value);
        free(value);
        value = moved;
        assert_ok(fixture_decode(&f, other, value), &f.error);
        assert_encodes_as(&f, value, other);
        free_value(&f, value);
        assert_encodes_as(&f, copy, bytes);
        free_value(&f, copy);
        fixture_close(&f);
    }
}

static cairn_bytes mutate(fixture *f, cairn_bytes bytes, uint64_t *seed) {
    uint8_t *copy = (uint8_t *)cairn_arena_copy(&f->arena, bytes);
    size_t at = random_below(seed, bytes.size);
    switch (random_below(seed, 5)) {
    case 0:
        memmove(copy + at, copy + at + 1, bytes.size-- - at);
        break;
    case 1:
        memmove(copy + at + 1, copy + at, bytes.size++ - at);
        break;
    case 2:
        copy[at] ^= (uint8_t)(1U << random_below(seed, 8));
        break;
    case 3:
        copy[at] = (uint8_t)(copy[at] + 2 * random_below(seed, 2) - 1);
        break;
    default:
        copy[at] = (uint8_t)random_next(seed);
        break;
    }
    return cairn_bytes_at(copy, bytes.size);
}

static void mutated_values_are_refused_or_canonical(void **state) {
    (void)state;
    size_t outcomes[2] = {0};
    for (uint64_t seed = 0; seed < 1000; seed++) {
        fixture f;
        fixture_open_random(&f, seed, false);
        void *value = encodable_value(&f, seed, 0);
        cairn_bytes bytes = keep_output(&f);
        uint64_t mutation_seed = seed;
        for (int i = 0; i < 60; i++) {
            cairn_bytes mutated = mutate(&f, bytes, &mutation_seed);
            bool passes = fixture_check(&f, mutated) == CAIRN_OK;
            outcomes[passes]++;
            if (passes) {
                fixture_round_trip(&f, mutated);
            } else {
                /* The value must stay one that can be destroyed. */
                fixture_decode(&f, mutated, value);
            }
        }
        free_value(&f, value);
        fixture_close(&f);
    }
    assert_true(outcomes[false] > 1000 && outcomes[true] > 1000);
}

static void mutated_records_are_refused_or_canonical(void **state) {
    (void)state;
    size_t outcomes[2] = {0};
    for (uint64_t seed = 0; seed < 400; seed++) {
        fixture f;
        fixture_open_random(&f, seed, false);
        cairn_bytes record = record_of(&f, &f.layout);
        uint64_t mutation_seed = seed;
        for (int i = 0; i < 40; i++) {
            cairn_bytes mutated = mutate(&f, record, &mutation_seed);
            const cairn_layout *read;
            bool passes = cairn_layout_read_record(&f.arena, mutated, &read, NULL) == CAIRN_OK;
            outcomes[passes]++;
            if (passes) {
                assert_same_bytes(record_of(&f, read), mutated);
            }
        }
        fixture_close(&f);
    }
    assert_true(outcomes[false] > 500 && outcomes[true] > 500);
}

/* Reads a record, then decodes, copies and encodes a value of it. */
static cairn_status use_everything(fixture *f, cairn_bytes record, cairn_bytes bytes) {
    const cairn_layout *read;
    CAIRN_TRY(cairn_layout_read_record(&f->arena, record, &read, &f->error));
    f->layout = *read;
    CAIRN_TRY(cairn_codec_compile(&f->arena, &f->layout, &f->codec, &f->error));
    void *value = calloc(1, read->size);
    void *copy = calloc(1, read->size);
    cairn_status status = cairn_value_construct(f->env.allocator, read, value)
                              ? fixture_decode(f, bytes, value)
                              : CAIRN_ERROR_MEMORY;
    if (status == CAIRN_OK) {
        bool copied = cairn_value_copy(f->env.allocator, read, copy, value);
        status = copied ? fixture_encode(f, copy) : CAIRN_ERROR_MEMORY;
    }
    free_value(f, value);
    free_value(f, copy);
    return status;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 250; seed++) {
        fixture source;
        fixture_open_random(&source, seed, false);
        free_value(&source, encodable_value(&source, seed, 0));
        cairn_bytes bytes = keep_output(&source);
        cairn_bytes record = record_of(&source, &source.layout);
        fixture f;
        for (sweep turns = SWEEP_OF(&f.heap, .is_strict = true); !turns.is_over;) {
            fixture_start(&f);
            if (sweep_try(&turns, use_everything(&f, record, bytes), NULL)) {
                assert_same_bytes(cairn_buffer_bytes(&f.out), bytes);
            }
            fixture_close(&f);
        }
        fixture_close(&source);
    }
}

static void a_failed_copy_leaves_nothing_behind_among_hooks(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        fixture f;
        fixture_open_random(&f, seed, true);
        void *value = random_value(&f, seed, 0);
        void *copy = malloc(f.layout.size);
        size_t live = f.heap.live;
        for (sweep turns = SWEEP_OF(&f.heap);;) {
            sweep_arm(&turns);
            bool is_copied = cairn_value_copy(f.env.allocator, &f.layout, copy, value);
            if (sweep_judge(&turns, is_copied ? CAIRN_OK : CAIRN_ERROR_MEMORY, NULL)) {
                break;
            }
            assert_int_equal(f.heap.live, live);
        }
        free_value(&f, copy);
        free_value(&f, value);
        fixture_close(&f);
    }
}

static cairn_bytes new_value_bytes(fixture *f) {
    void *value = calloc(1, f->layout.size);
    assert_true(cairn_value_construct(f->env.allocator, &f->layout, value));
    assert_ok(fixture_encode(f, value), &f->error);
    free_value(f, value);
    return keep_output(f);
}

static void a_record_gives_the_same_new_value_as_its_type(void **state) {
    (void)state;
    size_t with_default = 0;
    for (uint64_t seed = 0; seed < 600; seed++) {
        fixture f;
        fixture_open_random(&f, seed, seed % 2);
        cairn_bytes bytes = new_value_bytes(&f);
        const cairn_layout *read;
        assert_ok(cairn_layout_read_record(&f.arena, record_of(&f, &f.layout), &read, &f.error),
                  &f.error);
        fixture_compile(&f, read);
        assert_same_bytes(new_value_bytes(&f), bytes);
        with_default += read->saved_default.size != 0;
        fixture_close(&f);
    }
    assert_true(with_default > 30);
}

/* ---- Validation, against a plain walk. The catalogue has the even numbers and no text. ---- */

static size_t broken_by_scalar(const cairn_member *rules, cairn_kind kind, const uint8_t *value) {
    if (kind == CAIRN_KIND_STRING) {
        const char *text = *(char *const *)value;
        return text ? rules->catalogue != NULL : rules->non_zero;
    }
    if (kind == CAIRN_KIND_ENTITY) {
        return rules->non_zero && !*(const cairn_entity *)value;
    }
    bool is_real = cairn_kind_is_real(kind);
    uint64_t bits = cairn_integer_load(is_real ? cairn_real_storage(kind) : kind, value);
    double number = cairn_kind_is_signed(kind) ? (double)(int64_t)bits : (double)bits;
    number = is_real ? cairn_real_value(cairn_real_widen(kind, bits)) : number;
    bool is_outside = (rules->min.kind && !(number >= rules->min.real)) ||
                      (rules->max.kind && !(number <= rules->max.real));
    return (size_t)is_outside + (rules->non_zero && number == 0) + (rules->catalogue && bits % 2);
}

static size_t broken(const cairn_layout *layout, const cairn_member *rules, const uint8_t *value);

static size_t broken_by_items(const cairn_layout *layout, const cairn_member *rules,
                              const uint8_t *items, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *item = items + i * cairn_layout_item_size(layout);
        total += layout->key
                     ? broken(layout->key, NULL, item) +
                           broken(layout->element, NULL, item + cairn_layout_value_offset(layout))
                     : broken(layout->element, rules, item);
    }
    return total;
}

static size_t broken(const cairn_layout *layout, const cairn_member *rules, const uint8_t *value) {
    if (layout->kind == CAIRN_KIND_VECTOR || layout->kind == CAIRN_KIND_MAP) {
        const cairn_vector *vector = (const cairn_vector *)value;
        return broken_by_items(layout, rules, vector->items, vector->count);
    }
    if (layout->kind == CAIRN_KIND_OPTION) {
        return broken_by_items(layout, rules, value + layout->element->alignment, *value != 0);
    }
    if (layout->kind == CAIRN_KIND_ARRAY) {
        return broken_by_items(layout, rules, value, layout->count);
    }
    if (rules && (rules->min.kind || rules->max.kind || rules->non_zero || rules->catalogue)) {
        return broken_by_scalar(rules, layout->kind, value);
    }
    size_t total = 0;
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        if (layout->kind == CAIRN_KIND_UNION ? cairn_integer_load(layout->base, value) == i
                                             : member->sync != CAIRN_SYNC_EPHEMERAL) {
            total += broken(member->layout, member, value + member->offset);
        }
    }
    return total;
}

static bool lacks_key(void *context, const char *catalogue, const cairn_item *key) {
    (void)context;
    assert_string_equal(catalogue, "items");
    return key->kind == CAIRN_ITEM_TEXT ||
           key->as.integer % 2 == (key->kind == CAIRN_ITEM_UNSIGNED);
}

static bool count_finding(void *context, const cairn_error *finding) {
    assert_int_equal(finding->status, CAIRN_ERROR_RULE);
    ++*(size_t *)context;
    return true;
}

static void validation_finds_each_broken_rule_wherever_it_lies(void **state) {
    (void)state;
    size_t total = 0;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        size_t expected = 0;
        for (int is_scrambled = 0; is_scrambled < 2; is_scrambled++) {
            fixture f;
            fixture_open_random(&f, seed, is_scrambled);
            void *value = random_value(&f, seed, 0xa5);
            expected = is_scrambled ? expected : broken(&f.layout, NULL, value);
            const cairn_validation *validation;
            assert_ok(cairn_validation_compile(&f.arena, &f.layout, &validation, &f.error),
                      &f.error);
            size_t found = 0;
            cairn_validation_env env = {
                .lacks_key = lacks_key, .on_finding = count_finding, .context = &found};
            assert_ok(cairn_validation_run(validation, value, &env, &f.error), &f.error);
            assert_int_equal(found, expected);
            env.on_finding = NULL;
            assert_int_equal(cairn_validation_run(validation, value, &env, NULL),
                             expected ? CAIRN_ERROR_RULE : CAIRN_OK);
            free_value(&f, value);
            fixture_close(&f);
        }
        total += expected;
    }
    assert_true(total > 300);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_and_records_round_trip_wherever_they_lie_in_memory),
        cmocka_unit_test(decoding_replaces_a_value_and_leaves_its_copy_alone),
        cmocka_unit_test(mutated_values_are_refused_or_canonical),
        cmocka_unit_test(mutated_records_are_refused_or_canonical),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(a_failed_copy_leaves_nothing_behind_among_hooks),
        cmocka_unit_test(a_record_gives_the_same_new_value_as_its_type),
        cmocka_unit_test(validation_finds_each_broken_rule_wherever_it_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
