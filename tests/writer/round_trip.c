/* Taking worlds through written scripts. */
#include "writer/round_trip.h"

static char *script_of(cairn_world *world, const cairn_selection *selection) {
    cairn_buffer script = {0};
    cairn_error error;
    assert_ok(cairn_script_write(cairn_world_host(world), selection, &script, &error), &error);
    return (char *)script.data;
}

char *written(cairn_world *world, const cairn_selection *selection) {
    char *script = script_of(world, selection);
    cairn_world *copy = world_of_script(script);
    assert_same_root(root_of(copy, NULL), root_of(world, selection));
    cairn_buffer again = {.data = (uint8_t *)script_of(copy, NULL)};
    assert_string_equal((char *)again.data, script);
    cairn_buffer_free(&again);
    cairn_world_free(copy);
    return script;
}
