/* Cairn on an application's own Flecs world: libcairn-flecs. docs/flecs.md is the manual.
 *
 *     const cairn_host *host;
 *     cairn_flecs_attach(world, NULL, &host, &error);
 *     cairn_save(host, NULL, &file, NULL, &error);
 *
 * A cairn_entity of that host is the ecs_entity_t. Whatever changes the world through the host is
 * refused while the world is deferred or read-only. Memory comes from Flecs's OS API, and to run
 * out of it is fatal, as it is in Flecs. */
#ifndef CAIRN_FLECS_H
#define CAIRN_FLECS_H

#include "cairn/host.h"

#ifdef __cplusplus
extern "C" {
#endif

struct ecs_world_t;

typedef struct cairn_flecs_desc {
    size_t struct_size;
    /* The first half of each stable id that is handed out. Random if zero. Only peers in lockstep
     * share one. */
    uint64_t id_seed;
    /* If set, only the entities that own this tag, and all below them, are content. */
    cairn_entity tag;
    /* Values count as changed only after ecs_set or ecs_modified, so none is compared. A write
     * without either leaves the root stale, which cairn_tracker_verify finds. */
    bool trust_modified;
    /* Makes it content that a child uses the `Parent` component, and so also the order of such
     * children. Otherwise the two storages give one root, and only OrderedChildren saves an order.
     */
    bool save_parent_storage;
} cairn_flecs_desc;

/* Gives the world's host, which lasts until ecs_fini. Free trackers, rings and registries before
 * that. A world is attached once: a later call gives the same host, and takes no descriptor. */
CAIRN_API cairn_status cairn_flecs_attach(struct ecs_world_t *world, const cairn_flecs_desc *desc,
                                          const cairn_host **host, cairn_error *error);

/* ---- All that follows needs an attached world. ---- */

/* Makes a type of cairn/describe.h a component, with Flecs reflection and hooks, and its nested
 * types too. `*type` is the component to describe, or zero for the one at the layout's path, which
 * is made if need be. A layout with no kind makes a tag. */
CAIRN_API cairn_status cairn_flecs_register(struct ecs_world_t *world, const cairn_layout *layout,
                                            cairn_entity *type, cairn_error *error);

/* Keeps a component, tag or relationship out of every snapshot, so that it needs no reflection. It
 * adds (sync.Sync, sync.Ephemeral). */
CAIRN_API cairn_status cairn_flecs_exclude(struct ecs_world_t *world, cairn_entity part,
                                           cairn_error *error);

/* Gives a type, or its `member` unless that is NULL, the rules that Flecs's reflection has no word
 * for. Zero is the default of each. */
CAIRN_API cairn_status cairn_flecs_set_rules(struct ecs_world_t *world, cairn_entity type,
                                             const char *member, cairn_merge_rule merge,
                                             cairn_sync_mode sync, cairn_error *error);

/* Takes every entity so far, but for singletons, out of the content: call it after the code and the
 * scripts that supply types and prefabs. */
CAIRN_API cairn_status cairn_flecs_end_prelude(struct ecs_world_t *world, cairn_error *error);

/* Has the values of a component, which is one integer or 16 bytes, be their entities' stable ids.
 * Zero, or an id that is taken, changes none. The component is excluded, and a restore fills it in
 * wherever a value can stand for the id. Other entities keep theirs in the component sync.Id. */
CAIRN_API cairn_status cairn_flecs_use_id_component(struct ecs_world_t *world, cairn_entity type,
                                                    cairn_error *error);

/* For a hook or an observer: whether a load, a patch, a rewind, an undo or another write of Cairn's
 * has set it off. What it would spawn or add is then being put back already. It takes a stage too.
 */
CAIRN_API bool cairn_flecs_is_writing(const struct ecs_world_t *world);

/* An entity's stable id, which it gets now if it has none. None if it is dead. */
CAIRN_API cairn_id cairn_flecs_entity_id(struct ecs_world_t *world, cairn_entity entity);

/* The reverse. Zero if no living entity has the id. */
CAIRN_API cairn_entity cairn_flecs_entity_find(struct ecs_world_t *world, const cairn_id *id);

/* ---- The first hour ---- */

typedef enum cairn_flecs_finding_kind {
    CAIRN_FLECS_UNREFLECTED, /* A save would fail on this component. */
    CAIRN_FLECS_UNDESCRIBED, /* No member covers these bytes, so they would not be saved. */
    CAIRN_FLECS_PADDING,     /* The same, but alignment would explain them. */
    CAIRN_FLECS_UNSAVED,     /* A timer of content, or a value on a system, a type or a built-in. */
    CAIRN_FLECS_PARENT_STORAGE /* Some child has `Parent`, and `save_parent_storage` is off. */
} cairn_flecs_finding_kind;

/* It lasts for the callback. */
typedef struct cairn_flecs_finding {
    cairn_flecs_finding_kind kind;
    cairn_entity type;
    size_t offset;
    size_t size;
    const char *text; /* "Ship: bytes 8 to 15, after the member 'hull', are not described" */
} cairn_flecs_finding;

typedef void cairn_flecs_finding_fn(void *context, const cairn_flecs_finding *finding);

/* Tells of each finding in the types that the selection holds values of, and in those that they
 * nest. It then fails with CAIRN_ERROR_LAYOUT, naming the first, if any is unreflected. `selection`
 * and `on_finding` may be NULL. */
CAIRN_API cairn_status cairn_flecs_audit(struct ecs_world_t *world,
                                         const cairn_selection *selection,
                                         cairn_flecs_finding_fn *on_finding, void *context,
                                         cairn_error *error);

/* Appends a script that declares the program's reflected types and its tags, for `cairn --with`. A
 * terminator follows it, which `size` does not count. */
CAIRN_API cairn_status cairn_flecs_write_types(struct ecs_world_t *world, cairn_buffer *script,
                                               cairn_error *error);

/* ---- The paths of two tags, for ecs_lookup ---- */

/* For an entity that is one peer's own, with all below it: in no snapshot and no checkpoint. */
#define CAIRN_FLECS_LOCAL "sync.Local"

/* For an opaque vector type that never has more than one element, which is then saved as an option.
 * It may be made before the world is attached. */
#define CAIRN_FLECS_OPTIONAL "sync.Optional"

#ifdef __cplusplus
}
#endif

#endif
