/* Recording why a call on a world failed. */
#include "ecs/failure.h"

#include "host/path.h"

void cairn_failure_locate(cairn_world *world, uint32_t entity, cairn_part_key key) {
    cairn_failure_locate_in(world, entity, key, &world->error);
}

void cairn_failure_locate_in(const cairn_world *world, uint32_t entity, cairn_part_key key,
                             cairn_error *error) {
    if (entity) {
        cairn_error_in_host_entity(error, &world->host, cairn_handle_of(world, entity));
    }
    if (key) {
        cairn_part part = {cairn_handle_of(world, cairn_key_first(key)),
                           cairn_handle_of(world, cairn_key_second(key))};
        cairn_error_in_host_part(error, &world->host, part);
    }
}

cairn_status cairn_failure_export(const cairn_world *world, cairn_status status,
                                  cairn_error *error) {
    if (status != CAIRN_OK && error && error != &world->error) {
        *error = *cairn_world_error(world);
    }
    return status;
}
