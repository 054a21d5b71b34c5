/* Running the passes that apply a patch, in the order that lets each succeed. */
#include "editor/undo/replay.h"

#include "editor/undo/order.h"

/* Takes records up to the next break. */
static cairn_status list_targets(cairn_replayer *replayer, cairn_bytes *patches) {
    cairn_replay_target target = {0};
    replayer->targets.count = 0;
    while (cairn_patch_take(patches, &target.record) &&
           !(target.record.head.actions & CAIRN_PATCH_BREAK)) {
        CAIRN_TRY(cairn_replay_find(replayer, &target.record.head.id, &target.entity));
        if (!CAIRN_PUSH(&replayer->host->allocator, &replayer->targets, target)) {
            return CAIRN_FAIL_MEMORY(replayer->error);
        }
    }
    return CAIRN_OK;
}

static cairn_status expand_orders(cairn_replayer *replayer, cairn_entity_list *children) {
    children->count = 0;
    for (size_t i = 0; i < replayer->targets.count; i++) {
        cairn_replay_target *target = &replayer->targets.items[i];
        target->order_start = children->count;
        if (target->record.order.size) {
            CAIRN_TRY(cairn_order_expand(replayer->host, target->entity, target->record.order,
                                         children, replayer->error));
        }
    }
    return CAIRN_OK;
}

static cairn_status impose_orders(const cairn_replayer *replayer, cairn_entity_list *children) {
    for (size_t i = 0; i < replayer->targets.count; i++) {
        const cairn_replay_target *target = &replayer->targets.items[i];
        if (target->record.order.size && target->entity) {
            CAIRN_TRY(cairn_order_impose(replayer->host, target->entity, target->record.order,
                                         children->items + target->order_start, replayer->error));
        }
    }
    return CAIRN_OK;
}

static cairn_status replay_one(cairn_replayer *replayer, cairn_bytes *patches,
                               cairn_entity_list *children) {
    CAIRN_TRY(list_targets(replayer, patches));
    CAIRN_TRY(expand_orders(replayer, children));
    CAIRN_TRY(cairn_replay_removals(replayer, CAIRN_PARTS_ORDINARY));
    CAIRN_TRY(cairn_replay_deletions(replayer));
    CAIRN_TRY(cairn_replay_removals(replayer, CAIRN_PARTS_BUILT_IN));
    CAIRN_TRY(cairn_replay_creations(replayer));
    CAIRN_TRY(cairn_replay_writes(replayer, CAIRN_PARTS_BUILT_IN));
    CAIRN_TRY(cairn_replay_writes(replayer, CAIRN_PARTS_ORDINARY));
    return impose_orders(replayer, children);
}

cairn_status cairn_replay(const cairn_host *host, cairn_bytes patches, cairn_error *error) {
    cairn_replayer replayer = {.host = host, .error = error};
    cairn_entity_list children = {0};
    cairn_status status = CAIRN_OK;
    while (status == CAIRN_OK && patches.size) {
        status = replay_one(&replayer, &patches, &children);
    }
    cairn_deallocate(&host->allocator, children.items);
    cairn_deallocate(&host->allocator, replayer.targets.items);
    return status;
}
