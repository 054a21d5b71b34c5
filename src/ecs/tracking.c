/* Telling the world's watches what may have changed. */
#include "ecs/tracking.h"

#include "ecs/box.h"
#include "ecs/row.h"

void cairn_track_box(cairn_world *world, uint32_t entity, void *value) {
    cairn_box *box = cairn_box_of(value);
    if (box->lent_link) {
        return;
    }
    box->entity = entity;
    box->lent_link = &world->tracking.lent;
    box->next_lent = world->tracking.lent;
    if (box->next_lent) {
        box->next_lent->lent_link = &box->next_lent;
    }
    world->tracking.lent = box;
}

static void lend_boxes(cairn_world *world, cairn_table *table) {
    for (uint32_t i = 0; i < table->valued_count; i++) {
        const cairn_table_column *column = table->valued[i];
        for (uint32_t row = 0; column->is_indirect && row < table->count; row++) {
            cairn_track_box(world, cairn_index_of(table->entities[row]),
                            cairn_row_value(column, row));
        }
    }
    table->is_lent = true;
}

void cairn_track_table(cairn_world *world, cairn_table *table) {
    cairn_tracking *tracking = &world->tracking;
    if (!table->is_lent) {
        lend_boxes(world, table);
    }
    if (table->suspect_at > tracking->clock) {
        return;
    }
    cairn_untrack_table(table);
    table->suspect_at = tracking->clock + 1;
    table->suspect_link = &tracking->suspects;
    table->next_suspect = tracking->suspects;
    if (table->next_suspect) {
        table->next_suspect->suspect_link = &table->next_suspect;
    }
    tracking->suspects = table;
}

void cairn_untrack_table(cairn_table *table) {
    if (!table->suspect_link) {
        return;
    }
    *table->suspect_link = table->next_suspect;
    if (table->next_suspect) {
        table->next_suspect->suspect_link = table->suspect_link;
    }
}

bool cairn_tracking_reserve(cairn_world *world, uint32_t capacity) {
    cairn_tracking *tracking = &world->tracking;
    if (!tracking->watches || capacity <= tracking->capacity) {
        return true;
    }
    uint32_t *list = cairn_reallocate(&world->allocator, tracking->recent, capacity, sizeof *list);
    if (!list) {
        return false;
    }
    tracking->recent = list;
    size_t had = cairn_set_words(tracking->capacity);
    size_t words = cairn_set_words(capacity);
    uint64_t *set = cairn_reallocate(&world->allocator, tracking->recent_set, words, sizeof *set);
    if (!set) {
        return false;
    }
    memset(set + had, 0, (words - had) * sizeof *set);
    tracking->recent_set = set;
    tracking->capacity = capacity;
    return true;
}

void cairn_tracking_stop(cairn_world *world) {
    cairn_tracking *tracking = &world->tracking;
    cairn_deallocate(&world->allocator, tracking->recent);
    cairn_deallocate(&world->allocator, tracking->recent_set);
    tracking->recent = NULL;
    tracking->recent_set = NULL;
    tracking->recent_count = 0;
    tracking->capacity = 0;
}
