/* Worlds of a random layout's values. */
#include "archive/random_values.h"

#include <stdio.h>

/* The ids of a random layout are those of no world. What has one lies in the fixture's arena. */
static void forget_ids(const cairn_layout *layout) {
    if (!layout) {
        return;
    }
    if (!cairn_id_is_none(&layout->id)) {
        ((cairn_layout *)layout)->id = (cairn_id){{0}};
    }
    for (size_t i = 0; i < layout->member_count; i++) {
        forget_ids(layout->members[i].layout);
    }
    forget_ids(layout->element);
    forget_ids(layout->key);
}

cairn_world *world_for(const fixture *type) {
    cairn_layout layout = type->layout;
    layout.path = "Value";
    forget_ids(&layout);
    cairn_world *world = new_world();
    assert_done(world, cairn_type_register(world, &layout, NULL));
    return world;
}

void let_pass(void *context, const cairn_error *finding) {
    (void)context;
    (void)finding;
}

cairn_world *world_of_values(fixture *type, uint64_t seed, size_t count) {
    cairn_world *world = world_for(type);
    for (size_t i = 0; i < count; i++) {
        char script[32];
        int size = snprintf(script, sizeof script, "e%zu {}", i);
        run_script(world, script);
        script[size - 3] = '\0';
        void *value = random_value(type, seed + i, 0xa5);
        /* A random map may have a key twice, and then no format can hold it. */
        if (fixture_encode(type, value) == CAIRN_OK) {
            assert_done(world, cairn_set(world, at_path(world, script), at_path(world, "Value"),
                                         value, type->layout.size));
        }
        free_value(type, value);
    }
    return world;
}
