/* Sweeps of the calls that change the built-in world. */
#include "faults/injection.h"

SWEPT(cairn_world_end_prelude, (cairn_world * world), (world), .host = HOST_OF(world),
      .error = cairn_world_error(world))

SWEPT(cairn_type_register, (cairn_world * world, const cairn_layout *layout, cairn_entity *type),
      (world, layout, type), .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_world_use_id_component, (cairn_world * world, cairn_entity type), (world, type),
      .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_entity_new, (cairn_world * world, const cairn_entity_desc *desc, cairn_entity *entity),
      (world, desc, entity), .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_entity_new_many,
      (cairn_world * world, cairn_entity parent, const cairn_part *parts, size_t part_count,
       size_t count, cairn_entity *entities),
      (world, parent, parts, part_count, count, entities), .host = HOST_OF(world),
      .error = cairn_world_error(world))

SWEPT(cairn_entity_clear, (cairn_world * world, cairn_entity entity), (world, entity),
      .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_entity_delete, (cairn_world * world, cairn_entity entity), (world, entity),
      .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_entity_rename, (cairn_world * world, cairn_entity entity, const char *name),
      (world, entity, name), .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_entity_reparent, (cairn_world * world, cairn_entity entity, cairn_entity parent),
      (world, entity, parent), .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_entity_reorder, (cairn_world * world, cairn_entity entity, cairn_entity before),
      (world, entity, before), .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_add, (cairn_world * world, cairn_entity entity, cairn_entity component),
      (world, entity, component), .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_add_pair,
      (cairn_world * world, cairn_entity entity, cairn_entity relationship, cairn_entity target),
      (world, entity, relationship, target), .host = HOST_OF(world),
      .error = cairn_world_error(world))

SWEPT(cairn_remove, (cairn_world * world, cairn_entity entity, cairn_entity component),
      (world, entity, component), .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_remove_pair,
      (cairn_world * world, cairn_entity entity, cairn_entity relationship, cairn_entity target),
      (world, entity, relationship, target), .host = HOST_OF(world),
      .error = cairn_world_error(world))

SWEPT(cairn_set,
      (cairn_world * world, cairn_entity entity, cairn_entity component, const void *value,
       size_t size),
      (world, entity, component, value, size), .host = HOST_OF(world),
      .error = cairn_world_error(world))

SWEPT(cairn_set_pair,
      (cairn_world * world, cairn_entity entity, cairn_entity relationship, cairn_entity target,
       const void *value, size_t size),
      (world, entity, relationship, target, value, size), .host = HOST_OF(world),
      .error = cairn_world_error(world))

SWEPT(cairn_auto_override, (cairn_world * world, cairn_entity prefab, cairn_part part),
      (world, prefab, part), .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_observe,
      (cairn_world * world, const cairn_observer_desc *desc, cairn_observer **observer),
      (world, desc, observer), .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_query_new, (cairn_world * world, const cairn_query_desc *desc, cairn_query **query),
      (world, desc, query), .host = HOST_OF(world), .error = cairn_world_error(world))

SWEPT(cairn_path_find,
      (const cairn_host *host, const char *path, cairn_entity *entity, cairn_error *error),
      (host, path, entity, error), .host = host, .error = error)

SWEPT(cairn_path_write,
      (const cairn_host *host, cairn_entity entity, cairn_buffer *path, cairn_error *error),
      (host, entity, path, error), .host = host, .out = path, .error = error)

SWEPT(cairn_layout_new,
      (const cairn_layout *given, const cairn_layout_desc *desc, cairn_layout **layout,
       cairn_error *error),
      (given, desc, layout, error), .error = error)
