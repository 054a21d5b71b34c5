/* Giving a world the entities that a patch asks for, each in its place. */
#include "base/hash.h"
#include "base/index.h"
#include "editor/undo/replay.h"
#include "schema/layout.h"

/* ---- Deleting ---- */

/* Once every entity that will move or be renamed has lost its old parent and name, the hierarchy is
 * a part of the wanted one. No later change can then meet a cycle, a taken name or a limit. */
static cairn_status set_aside(const cairn_replayer *replayer, const cairn_replay_target *target) {
    const cairn_host *host = replayer->host;
    cairn_entity_info info = cairn_host_describe(host, target->entity);
    info.name = NULL;
    info.parent = target->record.head.actions & CAIRN_PATCH_MOVE ? 0 : info.parent;
    return host->place(host->world, target->entity, &info, replayer->error);
}

typedef struct doomed_set {
    cairn_entity_list named; /* By the patch. */
    cairn_index index;       /* Over `named`. */
    cairn_entity_list all;   /* With all below them, parents first. */
} doomed_set;

static bool is_named(const doomed_set *doomed, cairn_entity entity) {
    cairn_index_search search = cairn_index_find(&doomed->index, cairn_hash_integer(entity));
    for (uint32_t item; cairn_index_next(&doomed->index, &search, &item);) {
        if (doomed->named.items[item] == entity) {
            return true;
        }
    }
    return false;
}

static bool has_named_ancestor(const cairn_host *host, const doomed_set *doomed,
                               cairn_entity entity) {
    do {
        entity = cairn_host_describe(host, entity).parent;
    } while (entity && !is_named(doomed, entity));
    return entity != 0;
}

static cairn_status list_doomed(const cairn_replayer *replayer, doomed_set *doomed) {
    const cairn_host *host = replayer->host;
    for (size_t i = 0; i < replayer->targets.count; i++) {
        const cairn_replay_target *target = &replayer->targets.items[i];
        if (target->entity && (target->record.head.actions & CAIRN_PATCH_DELETE) &&
            !(cairn_index_add(&host->allocator, &doomed->index, cairn_hash_integer(target->entity),
                              (uint32_t)doomed->named.count) &&
              CAIRN_PUSH(&host->allocator, &doomed->named, target->entity))) {
            return CAIRN_FAIL_MEMORY(replayer->error);
        }
    }
    for (size_t i = 0; i < doomed->named.count; i++) {
        if (!has_named_ancestor(host, doomed, doomed->named.items[i]) &&
            !CAIRN_PUSH(&host->allocator, &doomed->all, doomed->named.items[i])) {
            return CAIRN_FAIL_MEMORY(replayer->error);
        }
    }
    for (size_t i = 0; i < doomed->all.count; i++) {
        CAIRN_TRY(
            cairn_host_append_children(host, doomed->all.items[i], &doomed->all, replayer->error));
    }
    return CAIRN_OK;
}

static cairn_status destroy_doomed(cairn_replayer *replayer, doomed_set *doomed) {
    const cairn_host *host = replayer->host;
    CAIRN_TRY(list_doomed(replayer, doomed));
    cairn_entity *all = doomed->all.items;
    size_t count = doomed->all.count;
    if (count == 0) {
        return CAIRN_OK;
    }
    for (size_t i = 0; i < count / 2; i++) {
        cairn_entity swapped = all[i];
        all[i] = all[count - 1 - i];
        all[count - 1 - i] = swapped;
    }
    CAIRN_TRY(host->destroy(host->world, all, count, replayer->error));
    for (size_t i = 0; i < replayer->targets.count; i++) {
        cairn_replay_target *target = &replayer->targets.items[i];
        cairn_id id = cairn_host_describe(host, target->entity).id;
        target->entity = cairn_id_is_none(&id) ? 0 : target->entity;
    }
    return CAIRN_OK;
}

cairn_status cairn_replay_deletions(cairn_replayer *replayer) {
    const cairn_allocator *allocator = &replayer->host->allocator;
    for (size_t i = 0; i < replayer->targets.count; i++) {
        const cairn_replay_target *target = &replayer->targets.items[i];
        if (target->entity &&
            (target->record.head.actions & (CAIRN_PATCH_MOVE | CAIRN_PATCH_RENAME))) {
            CAIRN_TRY(set_aside(replayer, target));
        }
    }
    doomed_set doomed = {0};
    cairn_status status = destroy_doomed(replayer, &doomed);
    cairn_deallocate(allocator, doomed.named.items);
    cairn_deallocate(allocator, doomed.all.items);
    cairn_index_free(allocator, &doomed.index);
    return status;
}

/* ---- Creating ---- */

/* Each is made as an unnamed root, since its parent may come later in the patch. An entity may be
 * there already: the program may have registered a deleted type again. */
static cairn_status create_missing(cairn_replayer *replayer) {
    const cairn_host *host = replayer->host;
    for (size_t i = 0; i < replayer->targets.count; i++) {
        cairn_replay_target *target = &replayer->targets.items[i];
        const cairn_patch_head *head = &target->record.head;
        if ((head->actions & CAIRN_PATCH_CREATE) && !target->entity) {
            cairn_entity_info info = {
                .id = head->id, .layout = head->layout, .origin = (cairn_origin)head->origin};
            target->entity = head->handle;
            CAIRN_TRY(host->create(host->world, &info, 1, &target->entity, replayer->error));
        }
    }
    return CAIRN_OK;
}

/* Takes an entity out of an index over the targets. NULL if it is not there. */
static const cairn_replay_target *take_target(const cairn_replayer *replayer, cairn_index *index,
                                              cairn_entity entity) {
    uint32_t hash = cairn_hash_integer(entity);
    cairn_index_search search = cairn_index_find(index, hash);
    for (uint32_t item; cairn_index_next(index, &search, &item);) {
        if (replayer->targets.items[item].entity == entity) {
            cairn_index_remove(index, hash, item);
            return &replayer->targets.items[item];
        }
    }
    return NULL;
}

/* Its parent goes first, as an entity that moves with all below it would have to be measured
 * against the limit on depth. */
static cairn_status place(const cairn_replayer *replayer, cairn_index *unplaced,
                          cairn_entity entity, size_t depth) {
    const cairn_replay_target *target =
        depth <= CAIRN_MAX_HIERARCHY_DEPTH ? take_target(replayer, unplaced, entity) : NULL;
    if (!target) {
        return CAIRN_OK;
    }
    const cairn_patch_record *record = &target->record;
    cairn_entity_info info = {.id = record->head.id,
                              .name = record->name.size ? (const char *)record->name.data : NULL,
                              .origin = (cairn_origin)record->head.origin};
    CAIRN_TRY(cairn_replay_find(replayer, &record->head.parent, &info.parent));
    CAIRN_TRY(place(replayer, unplaced, info.parent, depth + 1));
    return replayer->host->place(replayer->host->world, entity, &info, replayer->error);
}

static cairn_status place_all(const cairn_replayer *replayer, cairn_index *unplaced) {
    const cairn_replay_target *targets = replayer->targets.items;
    for (size_t i = 0; i < replayer->targets.count; i++) {
        if (targets[i].entity &&
            (targets[i].record.head.actions &
             (CAIRN_PATCH_CREATE | CAIRN_PATCH_MOVE | CAIRN_PATCH_RENAME)) &&
            !cairn_index_add(&replayer->host->allocator, unplaced,
                             cairn_hash_integer(targets[i].entity), (uint32_t)i)) {
            return CAIRN_FAIL_MEMORY(replayer->error);
        }
    }
    for (size_t i = 0; i < replayer->targets.count; i++) {
        CAIRN_TRY(place(replayer, unplaced, targets[i].entity, 1));
    }
    return CAIRN_OK;
}

static cairn_status measure_nested(void *context, const cairn_layout *nested);

/* How deep types lie within a layout, which is more than for any of those. */
static unsigned height_of(const cairn_layout *layout) {
    unsigned height = 0;
    (void)cairn_layout_visit_types(layout, measure_nested, &height);
    return height;
}

static cairn_status measure_nested(void *context, const cairn_layout *nested) {
    unsigned *tallest = context;
    unsigned height = height_of(nested) + 1;
    *tallest = height > *tallest ? height : *tallest;
    return CAIRN_OK;
}

static bool needs_declaring(const cairn_host *host, const cairn_replay_target *target) {
    return (target->record.head.actions & CAIRN_PATCH_CREATE) && target->record.head.layout &&
           !cairn_host_describe(host, target->entity).layout;
}

static cairn_status declare_types(const cairn_replayer *replayer) {
    const cairn_host *host = replayer->host;
    bool any_waits = true;
    for (unsigned height = 0; any_waits; height++) {
        any_waits = false;
        for (size_t i = 0; i < replayer->targets.count; i++) {
            const cairn_replay_target *target = &replayer->targets.items[i];
            const cairn_layout *layout = target->record.head.layout;
            unsigned turn = needs_declaring(host, target) ? height_of(layout) + 1 : 0;
            any_waits |= turn > height + 1;
            if (turn == height + 1) {
                CAIRN_TRY(host->declare(host->world, target->entity, layout, replayer->error));
            }
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_replay_creations(cairn_replayer *replayer) {
    CAIRN_TRY(create_missing(replayer));
    cairn_index unplaced = {0};
    cairn_status status = place_all(replayer, &unplaced);
    cairn_index_free(&replayer->host->allocator, &unplaced);
    return status == CAIRN_OK ? declare_types(replayer) : status;
}
