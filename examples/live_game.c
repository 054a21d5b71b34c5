/* A game that serves the inspector while it runs. Open the URL that it prints.
 *
 * Usage: live_game [FRAMES] */
#include "check.h"

#include <cairn/cairn.h>
#include <cairn/inspector_server.h>

CAIRN_STRUCT(Position, (f32, x), (f32, y));
CAIRN_STRUCT(Velocity, (f32, x), (f32, y));

static cairn_status set_sail(void *world, cairn_entity entity, cairn_entity component) {
    return cairn_set(world, entity, component, &(Velocity){1, 0}, sizeof(Velocity));
}

/* All of this is optional: it gives the page defaults, presets, undo and the Play switch. */
static cairn_inspector_desc make_editor(cairn_world *world) {
    static const char *const boat[] = {"Position", "Velocity"};
    cairn_inspector_desc desc =
        CAIRN_DESC(cairn_inspector_desc, .title = "Regatta", .allow_edits = true);
    cairn_component_desc position =
        CAIRN_DESC(cairn_component_desc, .component = CAIRN_TYPE(world, Position));
    cairn_component_desc velocity =
        CAIRN_DESC(cairn_component_desc, .component = CAIRN_TYPE(world, Velocity), .context = world,
                   .set_default = set_sail);
    CHECK(cairn_registry_new(cairn_world_host(world), &desc.registry, NULL) == CAIRN_OK);
    CHECK(cairn_registry_add(desc.registry, &position, NULL) == CAIRN_OK);
    CHECK(cairn_registry_add(desc.registry, &velocity, NULL) == CAIRN_OK);
    CHECK(cairn_preset_add(desc.registry, "Boat", boat, 2, NULL) == CAIRN_OK);
    CHECK(cairn_preset_spawn(desc.registry, "Boat", 0, "sloop", NULL, NULL) == CAIRN_OK);
    CHECK(cairn_preset_spawn(desc.registry, "Boat", 0, "ketch", NULL, NULL) == CAIRN_OK);
    CHECK(cairn_bus_new(cairn_world_host(world), desc.registry, &desc.bus, NULL) == CAIRN_OK);
    CHECK(cairn_undo_new(desc.bus, NULL, &desc.undo, NULL) == CAIRN_OK);
    CHECK(cairn_bus_set_mode(desc.bus, CAIRN_MODE_PLAY, NULL) == CAIRN_OK);
    return desc;
}

static void sail(cairn_world *world) {
    cairn_query_desc boats =
        CAIRN_DESC(cairn_query_desc,
                   .terms = {{.component = CAIRN_TYPE(world, Position), .flags = CAIRN_TERM_WRITE},
                             {.component = CAIRN_TYPE(world, Velocity)}});
    CAIRN_EACH(it, cairn_query_once(world, &boats)) {
        Position *positions = cairn_field_mutable(&it, 0, sizeof *positions);
        const Velocity *velocities = cairn_field(&it, 1, sizeof *velocities);
        for (size_t i = 0; i < it.count; i++) {
            positions[i].x += velocities[i].x / 60;
            positions[i].y += velocities[i].y / 60;
        }
    }
}

int main(int count, char **arguments) {
    long frames = count > 1 ? strtol(arguments[1], NULL, 10) : -1;
    cairn_world *world = NULL;
    CHECK(cairn_world_new(NULL, &world, NULL) == CAIRN_OK);
    cairn_inspector_desc desc = make_editor(world);

    cairn_inspector_server *server = NULL;
    CHECK(cairn_inspector_server_new(cairn_world_host(world), NULL, &desc, &server, NULL) ==
          CAIRN_OK);
    puts(cairn_inspector_server_url(server));
    fflush(stdout);

    for (long frame = 0; frame != frames; frame++) {
        if (cairn_bus_mode(desc.bus) == CAIRN_MODE_PLAY) {
            sail(world);
        }
        /* A game that waits for its display passes zero. This one has nothing else to wait for. */
        cairn_inspector_server_poll(server, 16);
    }

    cairn_inspector_server_free(server);

    cairn_undo_free(desc.undo);
    cairn_bus_free(desc.bus);
    cairn_registry_free(desc.registry);
    cairn_world_free(world);
    return EXIT_SUCCESS;
}
