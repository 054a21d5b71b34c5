/* The components that an editor offers, by name, with their defaults and the presets made of them.
 */
#ifndef CAIRN_REGISTRY_H
#define CAIRN_REGISTRY_H

#include "cairn/host.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cairn_registry cairn_registry;

/* Make one for each world, and free it before the world. It uses the host's allocator. */
CAIRN_API cairn_status cairn_registry_new(const cairn_host *host, cairn_registry **registry,
                                          cairn_error *error);
CAIRN_API void cairn_registry_free(cairn_registry *registry);

/* ---- Components ---- */

/* Only `component` is required. */
typedef struct cairn_component_desc {
    size_t struct_size;
    cairn_entity component; /* A type or a tag. */
    const char *name;       /* The entity's path if NULL. It is copied. */
    size_t size;            /* If not zero, it must be the type's. */
    void *context;          /* The first argument of each callback. */

    /* For a type that is not described, that is, of CAIRN_KIND_RUNTIME. Without `serialize` it is
     * not serializable; without `deserialize` its saved values are passed over. The world keeps
     * these two and the context after the registry is freed. See cairn/serializer.h. */
    void (*serialize)(void *context, const void *value, cairn_value_writer *out);
    void (*deserialize)(void *context, const cairn_value_node *in, void *value);

    /* For the editor to call, with whatever its user interface needs. */
    void (*draw)(void *context, void *interface_state, cairn_entity entity, cairn_entity component);

    /* Sets the default on an entity that has just been given the component. It may construct other
     * components. A status other than CAIRN_OK takes the whole construction back. */
    cairn_status (*set_default)(void *context, cairn_entity entity, cairn_entity component);

    /* Makes the component Ephemeral: in no file, hash, change or undo step. */
    bool not_serializable;
} cairn_component_desc;

/* An entry, which lasts as long as the registry. */
typedef struct cairn_component {
    bool serializable;         /* Whether files held it once it was registered. */
    cairn_component_desc desc; /* As given, with the name and size filled in. */
} cairn_component;

/* No two entries have the same component or name. An entry that changes how its component is saved
 * empties the undo history, and is refused inside a group or Play mode: register first, then edit.
 */
CAIRN_API cairn_status cairn_registry_add(cairn_registry *registry,
                                          const cairn_component_desc *desc, cairn_error *error);

/* Entries are numbered as they were added. Each search gives NULL for none. */
CAIRN_API size_t cairn_registry_count(const cairn_registry *registry);
CAIRN_API const cairn_component *cairn_registry_at(const cairn_registry *registry, size_t index);
CAIRN_API const cairn_component *cairn_registry_find(const cairn_registry *registry,
                                                     cairn_entity component);
CAIRN_API const cairn_component *cairn_registry_find_by_name(const cairn_registry *registry,
                                                             const char *name);

/* Adds the component as the world's own add does, then has `set_default` called. Without one, a new
 * value is the type's constructed or zero value. Returns false for an unknown name
 * (CAIRN_ERROR_NOT_FOUND) or any other failure. */
CAIRN_API bool cairn_registry_construct(cairn_registry *registry, cairn_entity entity,
                                        const char *name, cairn_error *error);

/* ---- Presets ---- */

/* Names a list of registered components, such as "Camera" for a transform and a lens. */
CAIRN_API cairn_status cairn_preset_add(cairn_registry *registry, const char *preset,
                                        const char *const *components, size_t count,
                                        cairn_error *error);

/* Presets are numbered as they were added. The name is NULL past the last. */
CAIRN_API size_t cairn_preset_count(const cairn_registry *registry);
CAIRN_API const char *cairn_preset_name(const cairn_registry *registry, size_t index);

/* Makes an entity and constructs the preset's components on it in turn: all, or on failure nothing.
 * `parent` may be zero, and `name` and `entity` NULL. */
CAIRN_API cairn_status cairn_preset_spawn(cairn_registry *registry, const char *preset,
                                          cairn_entity parent, const char *name,
                                          cairn_entity *entity, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
