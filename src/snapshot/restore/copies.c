/* Choosing which records a restore with fresh ids copies, and which all the copies share. */
#include "snapshot/restore/restore.h"

/* A record that has nothing but shared children, as `game` has `game.Position`, is no use alone. */
static bool is_namespace(const cairn_restorer *restorer, uint32_t record) {
    return restorer->standings[record] & CAIRN_STANDING_HOUSES &&
           cairn_image_shape(restorer->image, record)->part_count == 0;
}

void cairn_restore_choose_copies(cairn_restorer *restorer) {
    const cairn_record *records = restorer->image->records.items;
    const cairn_levels *levels = &restorer->image->levels;
    const uint32_t *first = levels->items + levels->starts[1];
    const uint32_t *end = levels->items + levels->starts[CAIRN_MAX_HIERARCHY_DEPTH + 1];
    uint8_t *standings = restorer->standings;
    for (const uint32_t *at = first; at < end; at++) {
        const cairn_record *saved = &records[*at];
        bool is_in_definition = records[saved->parent].role == CAIRN_ROLE_CONTENT &&
                                !(standings[saved->parent] & CAIRN_STANDING_COPIED);
        if (saved->role == CAIRN_ROLE_CONTENT && !(saved->flags & CAIRN_RECORD_DEFINED) &&
            !is_in_definition) {
            standings[*at] = CAIRN_STANDING_COPIED;
        }
    }
    /* Children first. No duty is set yet, so that array notes who has a copied child. */
    uint8_t *has_copied_child = restorer->duties;
    for (const uint32_t *at = end; at-- > first;) {
        if (!has_copied_child[*at] && is_namespace(restorer, *at)) {
            standings[*at] = CAIRN_STANDING_HOUSES;
        }
        has_copied_child[records[*at].parent] |= standings[*at] & CAIRN_STANDING_COPIED;
        if (standings[*at] != CAIRN_STANDING_COPIED) {
            standings[records[*at].parent] |= CAIRN_STANDING_HOUSES;
        }
    }
    memset(has_copied_child, 0, restorer->image->records.count);
}
