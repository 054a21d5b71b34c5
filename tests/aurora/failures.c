/* Damage and a lack of memory are errors that leave the world as it was. */
#include "aurora/fixture.h"

#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

static cairn_error error;

#define TYPES                                                                                      \
    "struct Hull(hits: {u8, range: {1, 100}}, motto: string, escort: entity)\n"                    \
    "Hull { motto { (Merge, Text) } }\n"                                                           \
    "Likes {}\n"

static const char before[] = TYPES "fleet { OrderedChildren\n"
                                   "  tug { Hull: {9, \"pull\"} }\n"
                                   "  ferry { Hull: {50, \"carry\", tug}\n (Likes, tug) }\n"
                                   "}\n";

static const char after[] = TYPES "struct Tide(height: f32)\n"
                                  "$ { Tide: {1.5} }\n"
                                  "fleet { OrderedChildren\n"
                                  "  skiff { Hull: {2, \"\\\"row\\\"\"} }\n"
                                  "  tug { Hull: {7, \"pull\", skiff}\n (Likes, skiff) }\n"
                                  "}\n";

static const char foreign[] = "[[world.archetypes]]\n"
                              "components = ['Cargo', 'ChildOf']\n"
                              "source = 'embed://a'\n"
                              "[world.embed.a]\n"
                              "format = 'csv'\n"
                              "data = '''\n"
                              "id,Cargo.kinds,Cargo.tonnes,ChildOf\n"
                              "1,\"[\"\"tea\"\"]\",2.5,2\n"
                              "2,[],,\n"
                              ",[],1,2\n"
                              "'''\n";

typedef struct sample {
    const char *script; /* Of the world that it goes into. */
    cairn_status (*load)(cairn_world *world, cairn_bytes file, cairn_error *error);
    cairn_buffer file;
} sample;

enum {
    SAMPLE_COUNT = 5
};

static void replace(cairn_buffer *file, const char *old, const char *other) {
    cairn_buffer_append(file, "", 1);
    char *found = strstr((char *)file->data, old);
    assert_non_null(found);
    for (size_t i = 0; other[i]; i++) {
        found[i] = other[i];
    }
    file->size--;
}

static void make_samples(sample samples[SAMPLE_COUNT]) {
    cairn_world *first = world_of_script(before);
    cairn_world *second = world_of_script(after);
    samples[0] = (sample){"other {}", try_manifest, manifest_of(second, NULL, 0)};
    samples[1] =
        (sample){"other {}", try_manifest, manifest_of(first, NULL, AS_JSON | WITH_JSON_TABLES)};
    samples[2] = (sample){before, try_manifest, patch_between(first, second, 0)};
    samples[3] = (sample){before, try_manifest, {0}};
    cairn_buffer_append(&samples[3].file, foreign, sizeof foreign - 1);
    samples[4] = (sample){TYPES "fleet { tug { Hull: {9, \"we pull\"} }\n ferry {} }", try_sheet,
                          sheet_of(first, ',')};
    replace(&samples[4].file, "fleet.tug,9,pull", "fleet.tub,8,pulp");
    cairn_world_free(first);
    cairn_world_free(second);
}

static cairn_status load_sample(cairn_world *world, const void *context, cairn_error *failure) {
    const sample *self = context;
    return self->load(world, bytes_of(&self->file), failure);
}

static void each_allocation_of_a_load_may_fail(void **state) {
    (void)state;
    sample samples[SAMPLE_COUNT];
    make_samples(samples);
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        sweep_allocations(samples[i].script, load_sample, &samples[i]);
        cairn_buffer_free(&samples[i].file);
    }
}

typedef struct saving {
    bool is_sheet;
    cairn_buffer expected;
} saving;

static cairn_status save(cairn_world *world, const void *context, cairn_error *failure) {
    const saving *self = context;
    const cairn_host *host = cairn_world_host(world);
    cairn_buffer file = {.allocator = host->allocator};
    cairn_status status = self->is_sheet
                              ? cairn_sheet_export(host, NULL, &file, NULL, failure)
                              : cairn_aurora_save(host, NULL, NULL, &file, NULL, failure);
    assert_int_equal(file.size, status == CAIRN_OK ? self->expected.size : 0);
    assert_true(!file.size || memcmp(file.data, self->expected.data, file.size) == 0);
    cairn_buffer_free(&file);
    return status;
}

static void each_allocation_of_a_save_may_fail(void **state) {
    (void)state;
    cairn_world *world = world_of_script(after);
    saving ways[] = {{false, manifest_of(world, NULL, 0)}, {true, sheet_of(world, ',')}};
    for (size_t i = 0; i < 2; i++) {
        sweep_allocations(after, save, &ways[i]);
        cairn_buffer_free(&ways[i].expected);
    }
    cairn_world_free(world);
}

/* Cuts the file short, or changes one byte to one that means something. */
static cairn_bytes damage(cairn_bytes file, uint64_t *random) {
    static const char marks[] = "09,;\"'[]{}.\n-#a\xff";
    size_t at = random_below(random, file.size - 1) + 1;
    size_t size = random_below(random, 8) ? file.size : at;
    uint8_t *copy = malloc(size);
    assert_non_null(copy);
    memcpy(copy, file.data, size);
    copy[at - 1] = (uint8_t)marks[random_below(random, sizeof marks)];
    return (cairn_bytes){copy, size};
}

static void a_damaged_file_loads_or_names_itself_and_changes_nothing(void **state) {
    (void)state;
    const char *rounds = getenv("CAIRN_TEST_ROUNDS");
    size_t tries = 300 * (rounds ? strtoul(rounds, NULL, 10) : 1);
    sample samples[SAMPLE_COUNT];
    make_samples(samples);
    uint64_t random = 1;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        cairn_world *world = world_of_script(samples[i].script);
        cairn_cid root = root_of(world, NULL);
        size_t count = count_entities(world);
        size_t refused = 0;
        for (size_t left = tries; left; left--) {
            cairn_bytes file = damage(bytes_of(&samples[i].file), &random);
            cairn_status status = samples[i].load(world, file, &error);
            free((void *)file.data);
            if (status == CAIRN_OK) {
                (void)root_of(world, NULL);
                cairn_world_free(world);
                world = world_of_script(samples[i].script);
                continue;
            }
            if (!error.file[0] || status == CAIRN_ERROR_MEMORY) {
                fail_msg("no place for: %s", error.message);
            }
            assert_same_root(root_of(world, NULL), root);
            assert_int_equal(count_entities(world), count);
            refused++;
        }
        assert_true(refused > tries / 4);
        cairn_world_free(world);
        cairn_buffer_free(&samples[i].file);
    }
}

int run_failures(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_of_a_load_may_fail),
        cmocka_unit_test(each_allocation_of_a_save_may_fail),
        cmocka_unit_test(a_damaged_file_loads_or_names_itself_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
