/* Whole worlds come back from an archive with their roots, as they do from a snapshot. */
#include "archive/fixture.h"
#include "archive/random_values.h"
#include "snapshot/scene.h"

#include <pthread.h>
#include <stdlib.h>

static cairn_error error;

/* Loads into `target`, which it frees. */
static void assert_arrives(const cairn_buffer *file, cairn_world *target, cairn_cid root) {
    cairn_bytes rest = bytes_of(file);
    cairn_cid stated;
    assert_ok(cairn_archive_load(cairn_world_host(target), cairn_archive_from_bytes(&rest), NULL,
                                 &stated, &error),
              &error);
    assert_int_equal(rest.size, 0);
    assert_same_root(stated, root);
    assert_same_root(root_of(target, NULL), root);
    cairn_world_free(target);
}

static void assert_travels(cairn_world *world, const cairn_selection *selection) {
    cairn_buffer file = archive_of(world, SAVING(.selection = selection));
    assert_arrives(&file, new_world(), root_of(world, selection));
    cairn_buffer_free(&file);
}

static void random_scenes_keep_their_content_whole_or_selected(void **state) {
    (void)state;
    cairn_world *empty = new_world();
    assert_travels(empty, NULL);
    cairn_world_free(empty);
    for (uint64_t seed = 0; seed < 16; seed++) {
        uint64_t random = seed;
        cairn_entity entities[SCENE_MAX];
        scene *content = scene_random(&random, 20 + 8 * (int)seed);
        cairn_world *world = scene_build(content, &random, entities);
        cairn_world *copy = new_world();
        cairn_buffer file = archive_of(world, NULL);
        load(copy, &file, NULL);
        scene_assert_held(content, copy);
        assert_same_root(root_of(copy, NULL), root_of(world, NULL));

        cairn_buffer path = {0};
        cairn_entity top = entities[random_below(&random, (size_t)content->count)];
        assert_ok(cairn_path_write(cairn_world_host(world), top, &path, &error), &error);
        assert_travels(world, ROOTS((const char *)path.data));
        assert_travels(world, &CAIRN_DESC(cairn_selection, .tag = entities[seed % SCENE_TAGS]));
        cairn_buffer_free(&path);
        cairn_buffer_free(&file);
        cairn_world_free(copy);
        cairn_world_free(world);
        free(content);
    }
}

static void a_load_in_place_takes_back_every_kind_of_change(void **state) {
    (void)state;
    for (int kind = 0; kind < SCENE_CHANGE_KINDS; kind++) {
        uint64_t random = (uint64_t)kind;
        cairn_entity entities[SCENE_MAX];
        scene *content = scene_random(&random, 60);
        cairn_world *before = scene_build(content, &random, entities);
        cairn_buffer file = archive_of(before, NULL);
        for (int i = 0; i < 4; i++) {
            (void)scene_change(content, (kind + i) % SCENE_CHANGE_KINDS, &random);
        }
        cairn_world *after = scene_build(content, &random, entities);
        assert_false(same_root(root_of(after, NULL), root_of(before, NULL)));
        load(after, &file, LOADING(.restore = IN_PLACE(NULL)));
        assert_same_root(root_of(after, NULL), root_of(before, NULL));
        cairn_buffer_free(&file);
        cairn_world_free(after);
        cairn_world_free(before);
        free(content);
    }
}

static void fresh_ids_make_a_copy_whose_references_follow_it(void **state) {
    (void)state;
    cairn_world *world = world_of_script(harbour);
    cairn_buffer file = archive_of(world, SAVING(.selection = ROOTS("town", "harbour")));
    run_script(world, "twin {}");
    load(world, &file,
         LOADING(.restore = &CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_FRESH_IDS,
                                        .parent = at_path(world, "twin"))));
    const cairn_entity *captain =
        cairn_get(world, at_path(world, "twin.harbour.tug"), at_path(world, "Crew"));
    assert_int_equal(*captain, at_path(world, "twin.town.ada"));
    cairn_buffer_free(&file);
    cairn_world_free(world);
}

/* ---- Layouts ---- */

/* A scrambled layout has gaps, hooks and proxies, as another platform's or program's might. */
static void random_layouts_load_however_they_lie_in_memory(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 96; seed++) {
        fixture types[2];
        fixture_open_random(&types[0], seed, seed % 2);
        fixture_open_random(&types[1], seed, !(seed % 2));
        cairn_world *world = world_of_values(&types[0], seed, seed % 8 ? 3 : 40);
        cairn_cid root = root_of(world, NULL);
        cairn_rule_desc rules = CAIRN_DESC(cairn_rule_desc, .on_broken = let_pass);
        cairn_buffer file = archive_of(world, SAVING(.root = &root, .rules = &rules));
        for (int knows_type = 0; knows_type < 2; knows_type++) {
            cairn_world *other = knows_type ? world_for(&types[1]) : new_world();
            cairn_restore_desc desc = CAIRN_DESC(cairn_restore_desc, .rules = &rules);
            for (; desc.mode <= CAIRN_RESTORE_IN_PLACE; desc.mode++) {
                load(other, &file, LOADING(.restore = &desc));
                assert_same_root(root_of(other, NULL), root);
            }
            cairn_world_free(other);
        }
        cairn_buffer_free(&file);
        cairn_world_free(world);
        fixture_close(&types[0]);
        fixture_close(&types[1]);
    }
}

typedef struct padded {
    uint8_t small;
    double large;
    bool flag;
} padded;

static const cairn_member padded_members[] = {
    {.name = "small", .kind = CAIRN_KIND_U8, .offset = offsetof(padded, small)},
    {.name = "large", .kind = CAIRN_KIND_F64, .offset = offsetof(padded, large)},
    {.name = "flag", .kind = CAIRN_KIND_BOOL, .offset = offsetof(padded, flag)}};
static const cairn_layout padded_layout = {CAIRN_LAYOUT_SIZES,        .path = "Padded",
                                           .kind = CAIRN_KIND_STRUCT, .size = sizeof(padded),
                                           .members = padded_members, .member_count = 3};
static const cairn_layout text_layout = {CAIRN_LAYOUT_SIZES, .path = "Text",
                                         .kind = CAIRN_KIND_STRING};

static void a_packed_value_is_its_leaves_little_endian_without_padding(void **state) {
    (void)state;
    cairn_world *world = world_with(&padded_layout, NULL);
    padded value;
    memset(&value, 0xee, sizeof value);
    value.small = 7;
    value.large = -2;
    value.flag = true;
    (void)spawn_with(world, at_path(world, "Padded"), &value, sizeof value);
    piece_list pieces;
    pieces_take(&pieces, world);
    size_t column = pieces_find(&pieces, CAIRN_PIECE_COLUMN);
    assert_int_equal(pieces.heads[column].width, 10);
    assert_same_bytes(bytes_of(&pieces.bytes[column]),
                      cairn_bytes_at("\7\0\0\0\0\0\0\0\xc0\1", 10));
    pieces_free(&pieces);
    cairn_world_free(world);
}

static void rows_of_mixed_shapes_span_pages(void **state) {
    (void)state;
    cairn_world *world = world_with(&padded_layout, &text_layout);
    cairn_entity type = at_path(world, "Padded");
    cairn_entity text = at_path(world, "Text");
    run_script(world, "Near {}\nFar {}");
    cairn_entity targets[] = {at_path(world, "Near"), at_path(world, "Far")};
    for (uint32_t i = 0; i < 34000; i++) {
        padded value = {(uint8_t)i, i / 3.0, i % 3 == 0};
        cairn_entity entity = spawn_with(world, type, &value, sizeof value);
        for (int pair = 0; i % 16 == 0 && pair < 2; pair++) {
            value.large++;
            assert_done(world,
                        cairn_set_pair(world, entity, type, targets[pair], &value, sizeof value));
            assert_done(world, cairn_set(world, entity, text, &(const char *){pair ? "a" : NULL},
                                         sizeof(char *)));
        }
    }
    /* The world that it goes into is far smaller, but has one of its entities. */
    cairn_world *small = world_of_script("Near {}\nGone {}");
    cairn_entity near = at_path(small, "Near");
    cairn_cid root = root_of(world, NULL);
    cairn_buffer file = archive_of(world, SAVING(.root = &root));
    load(small, &file, LOADING(.restore = IN_PLACE(NULL)));
    assert_same_root(root_of(small, NULL), root);
    assert_int_equal(at_path(small, "Near"), near);
    cairn_buffer_free(&file);
    cairn_world_free(small);
    cairn_world_free(world);
}

/* ---- Streams ---- */

static bool give_a_few_bytes(void *context, void *data, size_t *size) {
    *size = *size < 7 ? *size : 7;
    return cairn_archive_from_bytes(context).read(context, data, size);
}

static void a_source_may_dribble_and_hold_more_than_one_archive(void **state) {
    (void)state;
    cairn_world *world = world_of_script(harbour);
    cairn_buffer file = archive_of(world, SAVING(.selection = ROOTS("town")));
    assert_ok(cairn_archive_save(cairn_world_host(world),
                                 SAVING(.selection = ROOTS("harbour"), .level = 19),
                                 cairn_archive_to_buffer(&file), NULL, &error),
              &error);
    cairn_bytes rest = bytes_of(&file);
    cairn_cid stated;
    assert_ok(cairn_archive_root(cairn_archive_from_bytes(&rest), &stated, &error), &error);
    assert_same_root(stated, root_of(world, ROOTS("town")));

    cairn_world *copy = new_world();
    rest = bytes_of(&file);
    for (int i = 0; i < 2; i++) {
        assert_ok(cairn_archive_load(cairn_world_host(copy),
                                     (cairn_archive_source){give_a_few_bytes, &rest}, NULL, NULL,
                                     &error),
                  &error);
    }
    assert_same_root(root_of(copy, NULL), root_of(world, ROOTS("town", "harbour")));
    cairn_buffer_free(&file);
    cairn_world_free(copy);
    cairn_world_free(world);
}

/* Keeps each size in front of its memory, to know how much is in use. */
typedef struct gauge {
    size_t used;
    size_t peak;
} gauge;

static void *resize_gauged(void *context, void *memory, size_t size) {
    gauge *self = context;
    max_align_t *start = memory ? (max_align_t *)memory - 1 : NULL;
    self->used += size - (start ? *(size_t *)start : 0);
    self->peak = self->used > self->peak ? self->used : self->peak;
    if (!size) {
        free(start);
        return NULL;
    }
    max_align_t *moved = realloc(start, sizeof *start + size);
    assert_non_null(moved);
    *(size_t *)moved = size;
    return moved + 1;
}

static void working_memory_does_not_grow_with_the_values(void **state) {
    (void)state;
    enum {
        VALUE_SIZE = 1 << 16,
        COUNT = 400
    };
    gauge meter = {0};
    cairn_world_desc desc = CAIRN_DESC(cairn_world_desc, .allocator = {resize_gauged, &meter});
    cairn_world *worlds[2];
    for (size_t i = 0; i < 2; i++) {
        assert_ok(cairn_world_new(&desc, &worlds[i], &error), &error);
    }
    cairn_vector value = {calloc(VALUE_SIZE, 1), VALUE_SIZE, VALUE_SIZE};
    for (size_t i = 0; i < COUNT; i++) {
        (void)spawn_with(worlds[0], at_path(worlds[0], "sync.Bytes"), &value, sizeof value);
    }
    cairn_cid root = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, cairn_text("any will do"));
    cairn_buffer file = archive_of(worlds[0], SAVING(.root = &root));
    assert_true(meter.peak - meter.used < 8 << 20);
    load(worlds[1], &file, NULL);
    assert_true(meter.used > (size_t)2 * COUNT * VALUE_SIZE);
    assert_true(meter.peak - meter.used < 8 << 20);
    free(value.items);
    cairn_buffer_free(&file);
    cairn_world_free(worlds[0]);
    cairn_world_free(worlds[1]);
}

/* ---- Captures ---- */

typedef struct background_save {
    cairn_archive_capture *capture;
    cairn_buffer file;
    cairn_cid root;
    cairn_status status;
    cairn_error error;
} background_save;

static void *write_capture(void *context) {
    background_save *save = context;
    save->status = cairn_archive_capture_write(save->capture, cairn_archive_to_buffer(&save->file),
                                               &save->root, &save->error);
    return NULL;
}

static void a_capture_is_written_while_its_world_changes_and_ends(void **state) {
    (void)state;
    for (int has_root = 0; has_root < 2; has_root++) {
        cairn_world *world = world_of_script(harbour);
        const cairn_selection *selection = ROOTS("harbour");
        cairn_cid root = root_of(world, selection);
        const cairn_archive_save_desc *desc =
            SAVING(.selection = selection, .root = has_root ? &root : NULL);
        cairn_buffer direct = archive_of(world, desc);
        background_save save = {0};
        assert_ok(cairn_archive_capture_new(cairn_world_host(world), desc, &save.capture, &error),
                  &error);
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, write_capture, &save), 0);
        run_script(world, "harbour.tug { Place: {0, 0} }");
        cairn_world_free(world);
        assert_int_equal(pthread_join(thread, NULL), 0);

        assert_ok(save.status, &save.error);
        assert_same_root(save.root, root);
        assert_same_bytes(bytes_of(&save.file), bytes_of(&direct));
        cairn_archive_capture_free(save.capture);
        cairn_buffer_free(&save.file);
        cairn_buffer_free(&direct);
    }
}

/* ---- Migration and blobs ---- */

static void a_load_migrates_as_a_restore_does(void **state) {
    (void)state;
    static const char rules[] = "Place: rename x to east\nCrew: drop motto";
    cairn_migrations *migrations = NULL;
    assert_ok(cairn_migrations_new(NULL, &migrations, &error), &error);
    assert_ok(cairn_migrations_add(migrations, "rules", rules, strlen(rules), &error), &error);
    cairn_restore_desc desc = CAIRN_DESC(cairn_restore_desc, .migrations = migrations);
    cairn_world *old = world_of_script(harbour);
    cairn_world *worlds[3];
    for (size_t i = 0; i < 3; i++) {
        worlds[i] =
            world_of_script("struct Place(east: f64, y: f32, z: i8)\nstruct Crew(captain: entity)");
        assert_done(worlds[i], cairn_world_end_prelude(worlds[i]));
    }
    cairn_snapshot *snapshot = snapshot_of(old, NULL);
    cairn_buffer file = archive_of(old, NULL);
    restore(worlds[0], snapshot, &desc);
    assert_refused(try_load(worlds[1], bytes_of(&file), NULL, &error), &error, CAIRN_ERROR_LAYOUT,
                   "");
    load(worlds[1], &file, LOADING(.restore = &desc));
    assert_same_root(root_of(worlds[1], NULL), root_of(worlds[0], NULL));
    load(worlds[2], &file, LOADING(.restore = &desc, WITH_ROOTS("harbour.tug")));
    const double *east =
        cairn_get(worlds[2], at_path(worlds[2], "harbour.tug"), at_path(worlds[2], "Place"));
    assert_true(*east == 1);

    for (size_t i = 0; i < 3; i++) {
        cairn_world_free(worlds[i]);
    }
    cairn_buffer_free(&file);
    cairn_snapshot_free(snapshot);
    cairn_world_free(old);
    cairn_migrations_free(migrations);
}

static void the_chunks_of_blobs_come_along_if_their_store_is_given(void **state) {
    (void)state;
    cairn_store *stores[2];
    cairn_blob blobs[2];
    cairn_buffer data = {0};
    for (uint64_t random = 1; data.size < 200000;) {
        cairn_buffer_append(&data, &(uint64_t){random_next(&random)}, sizeof random);
    }
    cairn_world *world = world_of_script("prefab Base {}\nland : Base {}");
    for (size_t i = 0; i < 2; i++) {
        assert_ok(cairn_memory_store_new(NULL, &stores[i], &error), &error);
        assert_ok(cairn_blob_write(stores[0], cairn_bytes_at(data.data, data.size >> i), NULL,
                                   &blobs[i], &error),
                  &error);
        assert_done(world, cairn_set(world, at_path(world, i ? "Base" : "land"),
                                     at_path(world, "sync.Blob"), &blobs[i], sizeof *blobs));
    }
    assert_travels(world, NULL);
    cairn_buffer file = {0};
    assert_refused(cairn_archive_save(cairn_world_host(world), SAVING(.blobs = stores[1]),
                                      cairn_archive_to_buffer(&file), NULL, &error),
                   &error, CAIRN_ERROR_NOT_FOUND, "the chunks of a blob are missing");
    cairn_buffer_free(&file);

    file = archive_of(world, SAVING(.selection = ROOTS("land"), .blobs = stores[0]));
    assert_arrives(&file, new_world(), root_of(world, ROOTS("land")));
    load(world, &file, LOADING(.restore = IN_PLACE(ROOTS("land")), .blobs = stores[1]));
    for (size_t i = 0; i < 2; i++) {
        cairn_buffer read = {0};
        assert_ok(cairn_blob_read(stores[1], &blobs[i], 0, UINT64_MAX, &read, &error), &error);
        assert_same_bytes(bytes_of(&read), cairn_bytes_at(data.data, data.size >> i));
        cairn_buffer_free(&read);
    }
    cairn_memory_store_free(stores[0]);
    cairn_memory_store_free(stores[1]);
    cairn_buffer_free(&file);
    cairn_buffer_free(&data);
    cairn_world_free(world);
}

int run_round_trips(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_scenes_keep_their_content_whole_or_selected),
        cmocka_unit_test(a_load_in_place_takes_back_every_kind_of_change),
        cmocka_unit_test(fresh_ids_make_a_copy_whose_references_follow_it),
        cmocka_unit_test(random_layouts_load_however_they_lie_in_memory),
        cmocka_unit_test(a_packed_value_is_its_leaves_little_endian_without_padding),
        cmocka_unit_test(rows_of_mixed_shapes_span_pages),
        cmocka_unit_test(a_source_may_dribble_and_hold_more_than_one_archive),
        cmocka_unit_test(working_memory_does_not_grow_with_the_values),
        cmocka_unit_test(a_capture_is_written_while_its_world_changes_and_ends),
        cmocka_unit_test(a_load_migrates_as_a_restore_does),
        cmocka_unit_test(the_chunks_of_blobs_come_along_if_their_store_is_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
