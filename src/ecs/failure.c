/* Recording why a call on a world failed. */
#include "ecs/failure.h"

#include "host/path.h"

void cairn_failure_locate(cairn_world *world, uint32_t entity, cairn_part_key key) {
    if (entity) {
        cairn_error_in_host_entity(&world->error, &world->host, cairn_handle_of(world, entity));
    }
    if (key) {
        cairn_part part = {cairn_handle_of(world, cairn_key_first(key)),
                           cairn_handle_of(world, cairn_key_second(key))};
        cairn_error_in_host_part(&world->error, &world->host, part);
    }
}

cairn_status cairn_failure_export(const cairn_world *world, cairn_status status,
                                  cairn_error *error) {
    if (status != CAIRN_OK && error && error != &world->error) {
        *error = world->error;
    }
    return status;
}
