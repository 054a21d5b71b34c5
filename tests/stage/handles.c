/* A staged handle becomes the real one wherever in a value it lies. */
#include "support/support.h"

#include "cairn/cairn.h"

CAIRN_VECTOR_OF(Crew, entity);
CAIRN_MAP_OF(Debts, entity, i32);
CAIRN_MAP_OF(Seats, i32, entity);
CAIRN_OPTION_OF(MaybeEntity, entity);
CAIRN_UNION(Aim, u8, (i32, bearing), (entity, foe));
CAIRN_STRUCT(Ship, ((entity, 2), escorts), ((i32, 2), size), (Crew, crew), (Debts, debts),
             (Seats, seats), (MaybeEntity, captain), (MaybeEntity, mate), (Aim, aim), (id, flag));

#define must(call) assert_ok((call), cairn_world_error(world))

static void each_kind_of_container_is_searched(void **state) {
    (void)state;
    cairn_world *world = NULL;
    cairn_stage *stage = NULL;
    assert_int_equal(cairn_world_new(NULL, &world, NULL), CAIRN_OK);
    cairn_entity type = CAIRN_TYPE(world, Ship);
    must(cairn_stage_new(world, &stage));
    cairn_entity staged = cairn_stage_spawn(stage, &CAIRN_DESC(cairn_entity_desc, .name = "ship"));
    Ship given = {.escorts = {0, staged},
                  .crew = {(cairn_entity[]){staged, type}, 2, 2},
                  .debts = {&(Debts_entry){staged, 3}, 1, 1},
                  .seats = {&(Seats_entry){1, staged}, 1, 1},
                  .captain = {true, staged},
                  .aim = {Aim_foe, .foe = staged},
                  .flag = {type, staged}};
    must(cairn_stage_set(stage, staged, type, &given, sizeof given));
    must(cairn_stage_merge(stage));

    cairn_entity ship = cairn_lookup(world, "ship");
    const Ship *held = CAIRN_GET(world, ship, Ship);
    const cairn_entity found[] = {
        held->escorts[1],    held->crew.items[0], held->debts.items->key, held->seats.items->value,
        held->captain.value, held->aim.foe,       held->flag.target};
    for (size_t i = 0; i < sizeof found / sizeof *found; i++) {
        assert_int_equal(found[i], ship);
    }
    assert_int_equal(held->flag.component, type);
    assert_false(held->mate.present);
    cairn_stage_free(stage);
    cairn_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_kind_of_container_is_searched)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
