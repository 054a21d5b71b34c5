/* What observers hear, and what they may do. */
#include "ecs/fixture.h"
#include "support/sweep.h"

/* One letter for each event: a, s or r. */
typedef struct diary {
    char letters[32];
    size_t count;
    cairn_observer *observer;
    cairn_observer *rival;
    cairn_status last_status;
} diary;

static void note(void *context, cairn_world *heard_in, const cairn_event *event) {
    (void)heard_in;
    diary *d = context;
    assert_true(d->count + 1 < sizeof d->letters);
    d->letters[d->count++] = " as r"[event->kind];
}

static void observe(diary *d, cairn_part part, unsigned events, cairn_observer_fn *callback) {
    cairn_observer_desc desc = {.part = part, .events = events, .callback = callback, .context = d};
    must(cairn_observe(world, &desc, &d->observer));
}

static void events_come_in_the_order_of_the_changes(void **state) {
    (void)state;
    diary d = {0};
    observe(&d, (cairn_part){point_type, 0}, 0, note);
    cairn_entity entity = make(0, NULL);
    set_point(entity, 1);
    set_label(entity, "unheard");
    assert_non_null(cairn_get_mutable(world, entity, point_type));
    assert_string_equal(d.letters, "as");
    must(cairn_modified(world, entity, point_type));
    must(cairn_remove(world, entity, point_type));
    must(cairn_remove(world, entity, point_type));
    must_refuse(cairn_modified(world, entity, point_type), CAIRN_ERROR_NOT_FOUND, "no such part");
    assert_non_null(cairn_ensure(world, entity, point_type));
    must(cairn_unobserve(world, d.observer));
    set_point(entity, 2);
    assert_string_equal(d.letters, "assra");
}

static void wildcards_choose_among_pairs(void **state) {
    (void)state;
    cairn_entity likes = make(0, "Likes");
    cairn_entity eats = make(0, "Eats");
    cairn_entity apples = make(0, "Apples");
    diary by_relationship = {0};
    diary by_target = {0};
    observe(&by_relationship, (cairn_part){likes, CAIRN_WILDCARD}, 0, note);
    observe(&by_target, (cairn_part){CAIRN_WILDCARD, apples}, CAIRN_EVENT_REMOVE, note);
    cairn_entity bob = make(0, "bob");
    must(cairn_add(world, bob, likes));
    must(cairn_add_pair(world, bob, likes, eats));
    must(cairn_add_pair(world, bob, likes, apples));
    must(cairn_add_pair(world, bob, eats, apples));
    must_refuse(cairn_add_pair(world, bob, eats, CAIRN_WILDCARD), CAIRN_ERROR_ARGUMENT, "wildcard");
    must(cairn_entity_delete(world, apples));
    must(cairn_add_pair(world, bob, eats, make(0, "has the index of Apples")));
    must(cairn_remove_pair(world, bob, eats, CAIRN_WILDCARD));
    assert_false(cairn_has_pair(world, bob, eats, CAIRN_WILDCARD));
    assert_true(cairn_has_pair(world, bob, likes, CAIRN_WILDCARD));
    assert_string_equal(by_relationship.letters, "aar");
    assert_string_equal(by_target.letters, "rr");
}

static void swap_observers(void *context, cairn_world *heard_in, const cairn_event *event) {
    diary *d = context;
    note(context, heard_in, event);
    must(cairn_unobserve(world, d->observer));
    must(cairn_unobserve(world, d->rival));
    observe(d, event->part, 0, note);
}

static void a_callback_may_start_and_end_observers(void **state) {
    (void)state;
    diary first = {0};
    diary second = {0};
    observe(&first, (cairn_part){point_type, 0}, 0, swap_observers);
    observe(&second, (cairn_part){point_type, 0}, 0, note);
    first.rival = second.observer;
    cairn_entity entity = make(0, NULL);
    set_point(entity, 1);
    must(cairn_entity_delete(world, entity));
    assert_string_equal(first.letters, "ar");
    assert_string_equal(second.letters, "");
}

static void delete_it(void *context, cairn_world *heard_in, const cairn_event *event) {
    ((diary *)context)->last_status = cairn_entity_delete(heard_in, event->entity);
}

static void a_callback_may_delete_the_entity(void **state) {
    (void)state;
    diary deleter = {0};
    diary d = {0};
    observe(&deleter, (cairn_part){label_type, 0}, CAIRN_EVENT_ADD, delete_it);
    observe(&d, (cairn_part){label_type, 0}, 0, note);
    set_label(make(0, NULL), "short-lived");
    assert_string_equal(d.letters, "ar");
    assert_null(cairn_ensure(world, make(0, NULL), label_type));
    assert_int_equal(deleter.last_status, CAIRN_OK);
}

static void count_set(void *count, cairn_entity entity, cairn_part part) {
    assert_true(owns(entity, part.component, part.target));
    ++*(size_t *)count;
}

static void the_host_reports_sets_until_told_to_stop(void **state) {
    (void)state;
    const cairn_host *host = cairn_world_host(world);
    size_t count = 0;
    must(host->observe(world, count_set, &count, NULL));
    cairn_entity entity = make(0, NULL);
    set_point(entity, 1);
    cairn_column column = {.part = {point_type, entity}, .type = point_type};
    for (int keep = 0; keep < 2; keep++) {
        must(host->begin(world, NULL));
        must(host->write(world, &entity, 1, &column, 1, NULL, NULL, NULL));
        host->end(world, keep);
        assert_int_equal(count, 1 + keep);
    }
    host->unobserve(world, &count);
    set_point(entity, 2);
    assert_int_equal(count, 2);
}

static void a_bad_observer_is_refused(void **state) {
    (void)state;
    cairn_observer_desc desc = {.part = {point_type, 0}};
    must_refuse(cairn_observe(world, &desc, NULL), CAIRN_ERROR_ARGUMENT, "callback");
    desc.callback = note;
    desc.events = 8;
    must_refuse(cairn_observe(world, &desc, NULL), CAIRN_ERROR_ARGUMENT, "kinds of event");
    must_refuse(cairn_observe(world, NULL, NULL), CAIRN_ERROR_ARGUMENT, "not alive");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(events_come_in_the_order_of_the_changes),
        world_test(wildcards_choose_among_pairs),
        world_test(a_callback_may_start_and_end_observers),
        world_test(a_callback_may_delete_the_entity),
        world_test(the_host_reports_sets_until_told_to_stop),
        world_test(a_bad_observer_is_refused),
    };
    spare_calls(true); /* The callbacks make calls of their own. */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
