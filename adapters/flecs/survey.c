/* Finding what has changed, by comparing each table with its mirror. */
#include "survey.h"

#include "ids.h"
#include "type.h"

/* Rows of a mirror whose entities have changed in more than their values. */
typedef struct span {
    const mirror *table;
    size_t first;
    size_t end;
} span;

typedef struct survey {
    adapter *self;
    entity_list left; /* They are no longer in the rows that they had. */
    LIST(span) arrived;
    entity_list changed;
} survey;

enum {
    STRIDE = 64
};

static void note_arrival(survey *job, const mirror *table, size_t first, size_t end) {
    if (job->arrived.count) {
        span *last = &job->arrived.items[job->arrived.count - 1];
        if (last->table == table && last->end == first) {
            last->end = end;
            return;
        }
    }
    PUSH(&job->arrived, (span){table, first, end});
}

static void compare_rows(survey *job, mirror *table, const ecs_entity_t *rows, size_t count) {
    entity_list *known = &table->rows;
    size_t common = count < known->count ? count : known->count;
    for (size_t first = 0; first < common; first += STRIDE) {
        size_t end = first + STRIDE < common ? first + STRIDE : common;
        if (memcmp(rows + first, known->items + first, (end - first) * sizeof *rows) == 0) {
            continue;
        }
        for (size_t row = first; row < end; row++) {
            if (rows[row] != known->items[row]) {
                PUSH(&job->left, known->items[row]);
                known->items[row] = rows[row];
                note_arrival(job, table, row, row + 1);
            }
        }
    }
    for (size_t row = common; row < known->count; row++) {
        PUSH(&job->left, known->items[row]);
    }
    if (count > common) {
        RESERVE(known, count);
        memcpy(known->items + common, rows + common, (count - common) * sizeof *rows);
        note_arrival(job, table, common, count);
    }
    known->count = count;
}

static void visit_table(survey *job, ecs_table_t *found) {
    mirror *table = cairn_flecs_mirror(job->self, found);
    if (table->seen_at != job->self->clock) {
        table->seen_at = job->self->clock;
        compare_rows(job, table, ecs_table_entities(found), (size_t)ecs_table_count(found));
        cairn_flecs_compare_identities(job->self, table, &job->changed);
    }
}

/* Every entity has a parent in one of the two storages, or none. */
static void visit_tables(survey *job) {
    ecs_world_t *world = job->self->world;
    const ecs_id_t families[] = {ecs_pair(EcsChildOf, 0), ecs_pair(EcsChildOf, EcsWildcard),
                                 ecs_id(EcsParent)};
    visit_table(job, ecs_table_find(world, NULL, 0));
    for (size_t i = 0; i < COUNT(families); i++) {
        for (ecs_iter_t found = ecs_each_id(world, families[i]); ecs_each_next(&found);) {
            visit_table(job, found.table);
        }
    }
}

/* Their tables are empty, or gone. */
static void drop_unseen_mirrors(survey *job) {
    adapter *self = job->self;
    size_t kept = 0;
    for (size_t i = 0; i < self->mirrors.count; i++) {
        mirror *table = self->mirrors.items[i];
        if (table->seen_at == self->clock) {
            self->mirrors.items[kept++] = table;
            continue;
        }
        compare_rows(job, table, NULL, 0);
        if (table->table) {
            (void)ecs_map_remove(&self->mirrors_by_table, (uintptr_t)table->table);
        }
        cairn_flecs_free_mirror(table);
    }
    self->mirrors.count = kept;
}

static void retire_dead(adapter *self, entity_list *suspects) {
    for (size_t i = 0; i < suspects->count; i++) {
        record *item = record_at(self, suspects->items[i]);
        if (item->entity && !ecs_is_alive(self->world, item->entity)) {
            cairn_flecs_retire(self, item);
        }
    }
    FREE_LIST(suspects);
}

static void settle(adapter *self, record *item) {
    cairn_flecs_note(self, item->entity, false);
    if (self->ids.component && !(item->flags & RECORD_DOOMED)) {
        (void)cairn_flecs_adopt_id(self, item);
    }
}

static void settle_changed(const survey *job) {
    adapter *self = job->self;
    for (size_t i = 0; i < job->arrived.count; i++) {
        span rows = job->arrived.items[i];
        for (size_t row = rows.first; row < rows.end; row++) {
            settle(self, cairn_flecs_settle_in(self, rows.table->rows.items[row], rows.table));
        }
    }
    for (size_t i = 0; i < job->changed.count; i++) {
        settle(self, cairn_flecs_settle(self, job->changed.items[i]));
    }
}

cairn_status cairn_flecs_survey(adapter *self, bool compares_values, cairn_error *error) {
    if (ecs_stage_is_readonly(self->world) && ecs_get_stage_count(self->world) > 1) {
        return FAIL(error, CAIRN_ERROR_STATE, NOWHERE,
                    "the Flecs world is read-only while systems run on several threads, so Cairn "
                    "cannot read it: call this outside ecs_progress");
    }
    if (self->visit_depth) {
        return CAIRN_OK;
    }
    cairn_flecs_review_keepers(self);
    survey job = {.self = self};
    self->clock++;
    self->type_epoch++;
    cairn_flecs_reset_arena(&self->cells);
    visit_tables(&job);
    drop_unseen_mirrors(&job);
    retire_dead(self, &job.left);
    retire_dead(self, &self->strays);
    settle_changed(&job);
    cairn_flecs_follow_orders(self);
    cairn_flecs_check_types(self);
    cairn_flecs_survey_side_parts(self, compares_values);
    cairn_flecs_identify_newcomers(self);
    for (size_t i = 0; compares_values && i < self->mirrors.count; i++) {
        cairn_flecs_compare_values(self, self->mirrors.items[i]);
    }
    FREE_LIST(&job.arrived);
    FREE_LIST(&job.changed);
    cairn_flecs_publish_ids(self);
    return CAIRN_OK;
}
