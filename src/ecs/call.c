/* What waits for the end of a call. */
#include "ecs/call.h"

#include "ecs/events.h"
#include "ecs/storage.h"

void cairn_call_settle(cairn_world *world, cairn_status status) {
    if (world->journal.is_open) {
        return;
    }
    /* The caller is about to read the error of a call that failed, so nothing may overwrite it. */
    if (world->tables.has_stale_storage && status == CAIRN_OK) {
        cairn_storage_settle(world);
    }
    if (world->queue.is_pending && !world->queue.is_delivering) {
        cairn_events_deliver(world);
    }
}

void cairn_call_follow_up(cairn_world *world, cairn_status status) {
    cairn_call_settle(world, status);
    if (status == CAIRN_OK) {
        cairn_call_report_edit(world);
    }
}
