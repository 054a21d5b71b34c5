/* The data of a registry. */
#ifndef CAIRN_EDITOR_REGISTRY_H
#define CAIRN_EDITOR_REGISTRY_H

#include "base/arena.h"
#include "base/index.h"
#include "base/memory.h"
#include "cairn/bus.h"
#include "editor/sync_mode.h"

typedef struct cairn_preset {
    const cairn_component **components;
    size_t count;
} cairn_preset;

/* Names in the order of adding, each of which stands for the item of the same number. */
typedef struct cairn_name_table {
    CAIRN_ARRAY(const char *) names;
    cairn_index index;
} cairn_name_table;

struct cairn_registry {
    cairn_host host;
    cairn_sync_entities known;
    cairn_arena arena;

    CAIRN_ARRAY(const cairn_component *) components;
    cairn_name_table component_names;
    cairn_index components_by_id;
    CAIRN_ARRAY(cairn_preset) presets;
    cairn_name_table preset_names;

    /* Constructions nest, since a default may construct, and share the outermost's transaction. */
    size_t construction_depth;
    cairn_status construction_status;

    cairn_bus *bus;
    uint64_t revision; /* Goes up whenever an entry changes how its component is saved. */
};

/* Each fails with CAIRN_ERROR_NOT_FOUND, and the nearest name as a hint, for an unknown name. */
cairn_status cairn_registry_require(const cairn_registry *registry, const char *name,
                                    const cairn_component **component, cairn_error *error);
cairn_status cairn_preset_require(const cairn_registry *registry, const char *name,
                                  cairn_preset *preset, cairn_error *error);

#endif
