/* What each function of the host interface promises. */
#include "stage.h"

#include <string.h>

static const host_subject *subject;

#define CALL(self, function, ...) ((self)->host->function((self)->host->world, __VA_ARGS__))
#define WRITE(self, function, ...) must((self), CALL((self), function, __VA_ARGS__, &(self)->error))

static int open_stage(void **state) {
    stage *self = test_malloc(sizeof *self);
    stage_open(self, subject, 7);
    *state = self;
    return 0;
}

static int close_stage(void **state) {
    stage_close(*state);
    test_free(*state);
    return 0;
}

static void begin(stage *self) {
    must(self, CALL(self, begin, &self->error));
}

static bool is_alive(stage *self, cairn_entity entity) {
    cairn_id id = stage_describe(self, entity).id;
    return memcmp(&id, &(cairn_id){{0}}, sizeof id) != 0;
}

static cairn_entity create(stage *self, cairn_entity parent, const char *name) {
    cairn_entity made = 0;
    WRITE(self, create, &(cairn_entity_info){.parent = parent, .name = name}, 1, &made);
    return made;
}

static void write_tag(stage *self, cairn_entity entity, cairn_entity first, cairn_entity second) {
    WRITE(self, write, &entity, 1, &(cairn_column){.part = {first, second}}, 1, NULL, NULL);
}

static cairn_status fill_points(void *context, const cairn_batch *batch) {
    int32_t *next = context;
    for (size_t row = 0; row < batch->count; row++) {
        for (size_t i = 0; i < batch->column_count; i++) {
            *(Point *)cairn_column_value(&batch->columns[i], row) = (Point){(*next)++, 0};
        }
    }
    return CAIRN_OK;
}

static void write_point(stage *self, cairn_entity entity, cairn_entity type, int32_t x) {
    WRITE(self, write, &entity, 1, &(cairn_column){.part = {type, 0}, .type = type}, 1, fill_points,
          &x);
}

/* ---- Reading ---- */

static void entities_are_described_and_found(void **state) {
    stage *self = *state;
    cairn_entity ship = stage_spawn(self, 0, "ship", 1);
    cairn_entity mast = stage_spawn(self, ship, "mast.top", 2);
    cairn_entity crate = stage_spawn(self, ship, NULL, 3);
    cairn_entity_info info = stage_describe(self, mast);
    assert_int_equal(info.parent, ship);
    assert_string_equal(info.name, "mast.top");
    assert_int_equal(info.origin, CAIRN_ORIGIN_CONTENT);
    assert_null(info.layout);
    assert_null(stage_describe(self, crate).name);
    assert_int_equal(stage_find(self, "ship.mast\\.top"), mast);

    cairn_entity children[3] = {0};
    assert_int_equal(CALL(self, children, ship, children, 1), 2);
    assert_int_equal(children[1], 0);

    const cairn_id ids[] = {stage_describe(self, crate).id, {{9}}, info.id};
    cairn_entity found[3];
    WRITE(self, find_ids, ids, 3, found);
    assert_memory_equal(found, ((cairn_entity[]){crate, 0, mast}), sizeof found);

    self->subject->destroy(self->world, ship);
    assert_false(is_alive(self, mast));
    assert_false(is_alive(self, 0));
    WRITE(self, find_ids, ids, 3, found);
    assert_memory_equal(found, ((cairn_entity[]){0, 0, 0}), sizeof found);
}

static void types_and_built_ins_are_not_content(void **state) {
    stage *self = *state;
    cairn_entity content[MOST_ENTITIES];
    assert_int_equal(stage_content(self, content), 0);
    cairn_entity_info type = stage_describe(self, self->label);
    assert_int_equal(type.origin, CAIRN_ORIGIN_OUTSIDE);
    assert_true(type.is_registered);
    assert_memory_equal(&type.layout->id, &type.id, sizeof type.id);
    assert_int_equal(type.layout->members[2].offset, offsetof(Label, link));
    assert_int_equal(type.layout->members[0].layout->kind, CAIRN_KIND_STRING);

    cairn_id flecs = cairn_id_derive(NULL, (cairn_bytes){(const uint8_t *)"flecs", 5}, 0);
    cairn_id core = cairn_id_derive(&flecs, (cairn_bytes){(const uint8_t *)"core", 4}, 0);
    cairn_id is_a = cairn_id_derive(&core, (cairn_bytes){(const uint8_t *)"IsA", 3}, 0);
    cairn_entity_info built_in = stage_describe(self, self->is_a);
    assert_int_equal(built_in.origin, CAIRN_ORIGIN_BUILT_IN);
    assert_memory_equal(&built_in.id, &is_a, sizeof is_a);

    stage_set(self, self->point, self->point, 4);
    assert_int_equal(stage_describe(self, self->point).origin, CAIRN_ORIGIN_CONTENT);
    self->subject->remove(self->world, self->point, (cairn_part){self->point, 0});
    assert_int_equal(stage_describe(self, self->point).origin, CAIRN_ORIGIN_OUTSIDE);
}

typedef struct reading {
    const stage *self;
    int32_t seen[16];
    size_t count;
} reading;

static cairn_status read_points(void *context, const cairn_batch *batch) {
    reading *job = context;
    for (size_t row = 0; row < batch->count; row++, job->count++) {
        for (size_t i = 0; i < batch->column_count; i++) {
            const cairn_column *column = &batch->columns[i];
            job->seen[job->count] +=
                column->type ? ((Point *)cairn_column_value(column, row))->x : 0;
        }
    }
    return job->count < 6 ? CAIRN_OK : CAIRN_ERROR_IO;
}

static void values_are_read_in_the_order_given(void **state) {
    stage *self = *state;
    cairn_entity made[5];
    for (int32_t i = 0; i < 5; i++) {
        made[i] = stage_spawn(self, 0, NULL, i + 1);
    }
    stage_set(self, made[1], self->apart, 100);
    stage_set(self, made[4], self->sparse, 1000);
    (void)stage_describe(self, 0);
    const cairn_entity order[] = {made[3], made[0], made[1], made[2], made[4], made[0], made[4]};
    reading job = {.self = self};
    WRITE(self, read, order, 5, read_points, &job);
    assert_memory_equal(job.seen, ((int32_t[]){4, 1, 102, 3, 1005}), 5 * sizeof(int32_t));
    job = (reading){.self = self};
    assert_int_equal(CALL(self, read, order, 7, read_points, &job, NULL), CAIRN_ERROR_IO);
    assert_int_equal(job.count, 6);
}

/* ---- Writing ---- */

static void writing_needs_a_transaction(void **state) {
    stage *self = *state;
    cairn_entity made = 0;
    assert_refused(CALL(self, create, &(cairn_entity_info){0}, 1, &made, &self->error),
                   &self->error, CAIRN_ERROR_STATE, "between begin and end");
}

static void what_is_written_is_the_programs(void **state) {
    stage *self = *state;
    begin(self);
    cairn_entity made[2] = {0};
    const cairn_entity_info infos[] = {{.id = {{1, 2}}, .name = "dock"}, {.name = "quay"}};
    WRITE(self, create, infos, 2, made);
    const cairn_column columns[] = {{.part = {self->apart, 0}, .type = self->apart},
                                    {.part = {self->point, 0}, .type = self->point}};
    WRITE(self, write, made, 2, columns, 2, fill_points, &(int32_t){10});
    WRITE(self, remove, made, 1, columns, 1);
    WRITE(self, place, made[1],
          &(cairn_entity_info){.id = {{3}}, .parent = made[0], .name = "pier"});
    CALL(self, end, true);

    assert_int_equal(stage_find(self, "dock.pier"), made[1]);
    assert_int_equal(stage_describe(self, made[0]).id.bytes[1], 2);
    assert_int_equal(stage_describe(self, made[1]).id.bytes[0], 3);
    assert_int_equal(stage_point(self, made[0])->x, 11);
    assert_int_equal(stage_point(self, made[1])->x, 13);
    assert_false(stage_owns(self, made[0], columns[0].part));
    assert_true(stage_owns(self, made[1], columns[0].part));
}

static void a_place_that_is_taken_or_below_itself_is_refused(void **state) {
    stage *self = *state;
    cairn_entity ship = stage_spawn(self, 0, "ship", 1);
    cairn_entity mast = stage_spawn(self, ship, "mast", 1);
    cairn_entity_info info = stage_describe(self, mast);
    cairn_entity_info cycle = stage_describe(self, ship);
    info.parent = 0;
    info.name = "ship";
    cycle.parent = mast;
    begin(self);
    assert_int_equal(CALL(self, place, mast, &info, NULL), CAIRN_ERROR_EXISTS);
    assert_int_equal(CALL(self, place, ship, &cycle, NULL), CAIRN_ERROR_ARGUMENT);
    CALL(self, end, false);
    assert_int_equal(stage_find(self, "ship.mast"), mast);
}

static void writes_are_literal(void **state) {
    stage *self = *state;
    cairn_entity needs_red = self->subject->spawn(self->world, 0, "NeedsRed");
    self->subject->add(self->world, needs_red,
                       (cairn_part){stage_find(self, "flecs.core.With"), self->red});
    cairn_entity prefab = stage_spawn(self, 0, "Cart", 1);
    self->subject->add(self->world, prefab, (cairn_part){self->prefab, 0});
    stage_set(self, prefab, self->apart, 2);
    (void)stage_spawn(self, prefab, "wheel", 3);

    begin(self);
    cairn_entity cart = create(self, 0, "cart");
    cairn_entity spare = create(self, prefab, "spare");
    write_tag(self, cart, self->is_a, prefab);
    write_tag(self, cart, needs_red, 0);
    CALL(self, end, true);

    assert_true(stage_owns(self, cart, (cairn_part){self->is_a, prefab}));
    assert_int_equal(CALL(self, children, cart, NULL, 0), 0);
    assert_null(stage_point(self, cart));
    assert_false(stage_owns(self, cart, (cairn_part){self->apart, 0}));
    assert_false(stage_owns(self, cart, (cairn_part){self->red, 0}));
    assert_false(stage_owns(self, spare, (cairn_part){self->prefab, 0}));
    assert_true(stage_owns(self, prefab, (cairn_part){self->prefab, 0}));
}

static void a_new_part_brings_the_ephemeral_ones_that_go_with_it(void **state) {
    stage *self = *state;
    cairn_entity with = stage_find(self, "flecs.core.With");
    cairn_part ephemeral = {stage_find(self, "sync.Sync"), stage_find(self, "sync.Ephemeral")};
    cairn_entity drawn = self->subject->spawn(self->world, 0, "Drawn");
    cairn_entity cached = self->subject->spawn(self->world, 0, "Cached");
    self->subject->add(self->world, cached, ephemeral);
    self->subject->add(self->world, self->sparse, ephemeral);
    self->subject->add(self->world, drawn, (cairn_part){with, cached});
    self->subject->add(self->world, drawn, (cairn_part){with, self->sparse});
    self->subject->add(self->world, drawn, (cairn_part){with, self->red});
    cairn_entity ship = stage_spawn(self, 0, "ship", 1);

    for (int keep = 0; keep <= 1; keep++) {
        begin(self);
        write_tag(self, ship, drawn, 0);
        CALL(self, end, keep);
        assert_int_equal(stage_owns(self, ship, (cairn_part){cached, 0}), keep);
        assert_int_equal(stage_owns(self, ship, (cairn_part){self->sparse, 0}), keep);
        assert_false(stage_owns(self, ship, (cairn_part){self->red, 0}));
    }

    self->subject->remove(self->world, ship, (cairn_part){cached, 0});
    begin(self);
    write_tag(self, ship, drawn, 0);
    CALL(self, end, true);
    assert_false(stage_owns(self, ship, (cairn_part){cached, 0}));
}

static void deleting_takes_parts_but_no_other_entity(void **state) {
    stage *self = *state;
    cairn_entity needs = self->subject->spawn(self->world, 0, "Needs");
    cairn_part cascade = {stage_find(self, "flecs.core.OnDeleteTarget"),
                          stage_find(self, "flecs.core.Delete")};
    self->subject->add(self->world, needs, cascade);
    cairn_entity host = stage_spawn(self, 0, "host", 1);
    cairn_entity guest = stage_spawn(self, 0, "guest", 2);
    self->subject->add(self->world, guest, (cairn_part){needs, host});
    begin(self);
    WRITE(self, destroy, &host, 1);
    assert_false(is_alive(self, host));
    assert_false(stage_owns(self, guest, (cairn_part){needs, host}));
    cairn_entity heir = create(self, 0, "host");
    CALL(self, end, true);
    assert_true(is_alive(self, guest));
    assert_int_equal(stage_find(self, "host"), heir);
}

static void children_are_put_in_order(void **state) {
    stage *self = *state;
    cairn_entity list = self->subject->spawn(self->world, 0, "list");
    self->subject->add(self->world, list, (cairn_part){self->ordered, 0});
    cairn_entity made[4];
    for (int32_t i = 0; i < 4; i++) {
        made[i] = stage_spawn(self, list, NULL, i);
    }
    begin(self);
    WRITE(self, reorder, list, (cairn_entity[]){made[2], made[0]}, 2);
    CALL(self, end, true);
    cairn_entity children[4];
    (void)stage_describe(self, 0);
    assert_int_equal(CALL(self, children, list, children, 4), 4);
    assert_memory_equal(children, ((cairn_entity[]){made[1], made[3], made[2], made[0]}),
                        sizeof children);
}

static void a_declared_type_holds_values(void **state) {
    stage *self = *state;
    const cairn_member members[] = {
        {.name = "flag", .kind = CAIRN_KIND_BOOL},
        {.name = "at", .layout = stage_describe(self, self->point).layout},
        {.name = "text", .kind = CAIRN_KIND_STRING, .merge = CAIRN_MERGE_TEXT}};
    const cairn_layout layout = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_STRUCT, .members = members,
                                 .member_count = 3};
    begin(self);
    cairn_entity type = create(self, 0, "Sign");
    cairn_entity sign = create(self, 0, "sign");
    WRITE(self, declare, type, &layout);
    WRITE(self, write, &sign, 1, &(cairn_column){.part = {type, 0}, .type = type}, 1, NULL, NULL);
    CALL(self, end, true);

    cairn_entity_info info = stage_describe(self, type);
    assert_false(info.is_registered);
    assert_int_equal(info.origin, CAIRN_ORIGIN_CONTENT);
    assert_int_equal(info.layout->members[1].offset, 4);
    assert_int_equal(info.layout->members[2].merge, CAIRN_MERGE_TEXT);
    const uint8_t zero[32] = {0};
    assert_memory_equal(self->subject->lend(self->world, sign, (cairn_part){type, 0}), zero,
                        info.layout->size);
}

static void a_transaction_is_taken_back(void **state) {
    stage *self = *state;
    uint64_t random = 11;
    stage_edit(self, &random, 80);
    cairn_entity kept = stage_spawn(self, 0, "kept", 5);
    cairn_entity lost = stage_spawn(self, kept, "lost", 6);
    stage_set(self, lost, self->apart, 7);
    self->subject->add(self->world, kept, (cairn_part){self->likes, lost});
    cairn_cid before = stage_root(self);

    begin(self);
    cairn_entity type = create(self, 0, "Byte");
    WRITE(self, declare, type, cairn_layout_of_kind(CAIRN_KIND_U8));
    WRITE(self, write, &kept, 1, &(cairn_column){.part = {type, 0}, .type = type}, 1, NULL, NULL);
    write_point(self, kept, self->point, 50);
    write_point(self, kept, self->sparse, 51);
    WRITE(self, destroy, &lost, 1);
    cairn_entity heir = create(self, kept, "lost");
    WRITE(self, place, kept, &(cairn_entity_info){.id = {{5}}, .name = "moved"});
    CALL(self, end, false);

    assert_same_root(stage_root(self), before);
    assert_int_equal(stage_find(self, "kept.lost"), lost);
    assert_false(is_alive(self, heir));
    assert_false(is_alive(self, type));
}

/* ---- Watching ---- */

typedef struct report {
    cairn_entity wanted;
    bool has_values;
    bool has_all;
} report;

static cairn_status note(void *context, const cairn_entity *entities, size_t count,
                         bool values_only) {
    report *job = context;
    for (size_t i = 0; i < count; i++) {
        bool is_wanted = (uint32_t)entities[i] == (uint32_t)job->wanted;
        job->has_values |= is_wanted;
        job->has_all |= is_wanted && !values_only;
    }
    return CAIRN_OK;
}

static report ask(stage *self, cairn_watch *watch, cairn_entity wanted) {
    report job = {wanted, false, false};
    WRITE(self, changes, watch, note, &job);
    return job;
}

static void each_watch_hears_of_each_change(void **state) {
    stage *self = *state;
    const host_subject *calls = self->subject;
    cairn_entity other = stage_spawn(self, 0, "other", 1);
    cairn_entity ship = stage_spawn(self, 0, "ship", 2);
    cairn_watch *watch = NULL;
    cairn_watch *idle = NULL;
    WRITE(self, watch, &watch);
    WRITE(self, watch, &idle);
    assert_false(ask(self, watch, ship).has_values);
    stage_point(self, ship)->x++;
    assert_true(ask(self, watch, ship).has_values);
    assert_false(ask(self, watch, ship).has_values);
    calls->rename(self->world, ship, "boat");
    assert_true(ask(self, watch, ship).has_all);
    calls->reparent(self->world, ship, other);
    assert_true(ask(self, watch, ship).has_all);
    stage_set(self, ship, self->apart, 3);
    assert_true(ask(self, watch, ship).has_all);
    ((Point *)calls->lend(self->world, ship, (cairn_part){self->apart, 0}))->x++;
    assert_true(ask(self, watch, ship).has_values);
    calls->destroy(self->world, other);
    assert_true(ask(self, watch, ship).has_all);
    assert_true(ask(self, idle, ship).has_all);
    CALL(self, unwatch, watch);
    CALL(self, unwatch, idle);
}

typedef struct hearing {
    cairn_entity entity;
    cairn_part part;
    size_t count;
} hearing;

static void hear(void *context, cairn_entity entity, cairn_part part) {
    hearing *heard = context;
    *heard = (hearing){entity, part, heard->count + 1};
}

static void sets_are_observed_once_they_are_kept(void **state) {
    stage *self = *state;
    cairn_entity ship = stage_spawn(self, 0, "ship", 1);
    hearing heard = {0};
    WRITE(self, observe, hear, &heard);
    self->subject->set(self->world, ship, (cairn_part){self->distance, ship}, &(Point){0},
                       sizeof(Point));
    assert_int_equal(heard.count, 1);
    assert_int_equal(heard.part.target, ship);
    for (size_t keep = 0; keep < 2; keep++) {
        begin(self);
        write_point(self, ship, self->point, 9);
        CALL(self, end, keep);
        assert_int_equal(heard.count, 1 + keep);
    }
    assert_int_equal(heard.entity, ship);
    assert_int_equal(heard.part.component, self->point);
    CALL(self, unobserve, &heard);
    stage_set(self, ship, self->point, 2);
    assert_int_equal(heard.count, 2);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_stage, close_stage)

int host_suite_run(const host_subject *given) {
    const struct CMUnitTest tests[] = {
        TEST(entities_are_described_and_found),
        TEST(types_and_built_ins_are_not_content),
        TEST(values_are_read_in_the_order_given),
        TEST(writing_needs_a_transaction),
        TEST(what_is_written_is_the_programs),
        TEST(a_place_that_is_taken_or_below_itself_is_refused),
        TEST(writes_are_literal),
        TEST(a_new_part_brings_the_ephemeral_ones_that_go_with_it),
        TEST(deleting_takes_parts_but_no_other_entity),
        TEST(children_are_put_in_order),
        TEST(a_declared_type_holds_values),
        TEST(a_transaction_is_taken_back),
        TEST(each_watch_hears_of_each_change),
        TEST(sets_are_observed_once_they_are_kept),
    };
    subject = given;
    return cmocka_run_group_tests_name(given->name, tests, NULL, NULL) + services_run(given);
}
