/* Taking back a transaction. */
#include "ecs/journal.h"

#include "ecs/call.h"
#include "ecs/dependent.h"
#include "ecs/events.h"
#include "ecs/failure.h"
#include "ecs/hierarchy.h"
#include "ecs/ids.h"
#include "ecs/ranking.h"
#include "ecs/recycling.h"
#include "ecs/rules.h"
#include "ecs/saved_row.h"
#include "ecs/store.h"

typedef struct cairn_saved_copy {
    uint32_t entity;
    cairn_entity prefab_child;
} saved_copy;

typedef struct cairn_saved_entity {
    uint32_t entity;
    cairn_entity_node node;
    uint32_t first_child;
    uint32_t child_count;
    uint32_t generation;
    uint32_t generation_offset;
    uint8_t flags;
    char *name;
    cairn_id id;
} saved_entity;

typedef struct cairn_saved_type {
    uint32_t entity;
    bool was_type;
    bool keeps_values;
    cairn_type before;
} saved_type;

/* One large transaction, such as a load, gives its memory back. Those that recur, such as a merge
 * in each frame, keep it until so many small ones have come in a row. */
enum {
    LARGE_TRANSACTION = 4096, /* Entities. */
    PATIENCE = 1024
};

/* ---- Saving ---- */

cairn_status cairn_journal_grow(cairn_world *world) {
    if (!CAIRN_RESERVE(&world->allocator, &world->journal.entities, CAIRN_JOURNAL_TOUCHES) ||
        !CAIRN_RESERVE(&world->allocator, &world->journal.created, 1)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    return CAIRN_OK;
}

void cairn_journal_save_entity(cairn_world *world, uint32_t entity) {
    const cairn_entity_detail *detail = cairn_detail_of(world, entity);
    world->journal.entities.items[world->journal.entities.count++] =
        (saved_entity){.entity = entity,
                       .node = world->entities.nodes[entity],
                       .first_child = detail->first_child,
                       .child_count = detail->child_count,
                       .generation = world->entities.records[entity].generation,
                       .generation_offset = detail->generation_offset,
                       .flags = world->entities.flags[entity],
                       .name = detail->name,
                       .id = world->entities.ids[entity]};
    world->entities.flags[entity] |= CAIRN_FLAG_SAVED;
}

/* A recycled entity counts as created, though a rollback does not unmake it. */
static uint32_t created_at(const cairn_journal *journal, size_t position) {
    return journal->recycler ? cairn_index_of(journal->recycler->made.items[position])
                             : journal->created.items[position];
}

cairn_status cairn_journal_add_copy(cairn_world *world, uint32_t prefab_child) {
    cairn_journal *journal = &world->journal;
    saved_copy copy = {created_at(journal, cairn_world_created_count(world) - 1),
                       cairn_handle_of(world, prefab_child)};
    return CAIRN_PUSH(&world->allocator, &journal->copies, copy) ? CAIRN_OK
                                                                 : CAIRN_WORLD_FAIL_MEMORY(world);
}

bool cairn_journal_keep_name(cairn_world *world, uint32_t entity) {
    if (!cairn_journal_lacks(world, entity, CAIRN_FLAG_RENAMED)) {
        return false;
    }
    world->entities.flags[entity] |= CAIRN_FLAG_RENAMED;
    return true;
}

cairn_status cairn_journal_touch_type(cairn_world *world, uint32_t entity, bool keeps_values) {
    cairn_track_entity(world, entity);
    const cairn_type *type = cairn_type_of(world, entity);
    saved_type saved = {.entity = entity, .was_type = type != NULL, .keeps_values = keeps_values};
    if (type) {
        saved.before = *type;
    }
    return CAIRN_PUSH(&world->allocator, &world->journal.types, saved)
               ? CAIRN_OK
               : CAIRN_WORLD_FAIL_MEMORY(world);
}

/* ---- Ending ---- */

typedef void entity_fn(cairn_world *world, uint32_t entity);

/* Visits the entities that were made, newest first, and then those that were saved. */
CAIRN_INLINE void visit_changed(cairn_world *world, entity_fn *visit) {
    const cairn_journal *journal = &world->journal;
    for (size_t i = journal->created.count; i-- > 0;) {
        visit(world, journal->created.items[i]);
    }
    for (size_t i = 0; i < journal->entities.count; i++) {
        visit(world, journal->entities.items[i].entity);
    }
}

static bool was_deleted(const cairn_world *world, uint32_t entity) {
    return entity && !cairn_table_of(world, entity);
}

static void unnest_if_deleted(cairn_world *world, uint32_t entity) {
    if (was_deleted(world, entity) && cairn_type_of(world, entity)) {
        cairn_type_count_nested(cairn_type_of(world, entity), -1);
    }
}

static void settle(cairn_world *world, uint32_t entity) {
    world->entities.flags[entity] &= CAIRN_FLAG_ORIGIN;
    if (was_deleted(world, entity)) {
        cairn_store_release(world, entity);
    }
}

static void commit(cairn_world *world) {
    const cairn_journal *journal = &world->journal;
    cairn_saved_rows_commit(world);
    for (size_t i = 0; i < journal->types.count; i++) {
        cairn_arena_free(&journal->types.items[i].before.memory);
    }
    for (size_t i = 0; i < journal->entities.count; i++) {
        const saved_entity *saved = &journal->entities.items[i];
        if (world->entities.flags[saved->entity] & CAIRN_FLAG_RENAMED) {
            cairn_deallocate(&world->allocator, saved->name);
        }
    }
    /* A deleted type may nest another, so all let go before any is freed. */
    visit_changed(world, unnest_if_deleted);
    visit_changed(world, settle);
}

static void unindex(cairn_world *world, uint32_t entity) {
    if (cairn_table_of(world, entity)) {
        cairn_rules_withdraw(world, entity);
        cairn_hierarchy_unlist_name(world, entity);
        cairn_ids_withdraw(world, entity);
    }
}

static void restore_type(cairn_world *world, const saved_type *saved) {
    cairn_type *type = cairn_type_of(world, saved->entity);
    cairn_type_count_nested(type, -1);
    cairn_track_entity(world, saved->entity);
    if (saved->was_type) {
        cairn_type_restore(world, type, &saved->before, saved->keeps_values);
        cairn_type_count_nested(type, 1);
    } else {
        cairn_type_free(world, type);
        cairn_detail_of(world, saved->entity)->type = NULL;
    }
}

static void unmake(cairn_world *world, uint32_t entity) {
    world->entities.records[entity].table = NULL;
    world->entities.flags[entity] = 0;
    cairn_store_give_back(world, entity);
}

/* It differs if cairn_spawn_again has given the index to another entity. */
static void restore_generation(cairn_world *world, const saved_entity *saved) {
    world->entities.records[saved->entity].generation = saved->generation;
    if (world->entities.nodes[saved->entity].detail) {
        cairn_detail_of(world, saved->entity)->generation_offset = saved->generation_offset;
    }
}

static void restore_entity(cairn_world *world, const saved_entity *saved) {
    cairn_entity_node *node = &world->entities.nodes[saved->entity];
    node->parent = saved->node.parent;
    node->previous = saved->node.previous;
    node->next = saved->node.next;
    if (node->detail) {
        cairn_entity_detail *detail = cairn_detail_of(world, saved->entity);
        if (world->entities.flags[saved->entity] & CAIRN_FLAG_RENAMED) {
            cairn_deallocate(&world->allocator, detail->name);
        }
        detail->name = saved->name;
        detail->first_child = saved->first_child;
        detail->child_count = saved->child_count;
    }
    world->entities.flags[saved->entity] = saved->flags;
    if (saved->entity) {
        cairn_ids_assign(world, saved->entity, &saved->id);
        cairn_hierarchy_list_name(world, saved->entity);
    }
}

static void republish_rules(cairn_world *world) {
    const cairn_journal *journal = &world->journal;
    for (size_t i = 0; i < journal->entities.count; i++) {
        if (journal->entities.items[i].entity) {
            cairn_rules_publish(world, journal->entities.items[i].entity);
        }
    }
    for (size_t i = 0; i < journal->types.count; i++) {
        if (cairn_type_of(world, journal->types.items[i].entity)) {
            cairn_rules_refresh(world, journal->types.items[i].entity);
        }
    }
}

static void roll_back(cairn_world *world) {
    const cairn_journal *journal = &world->journal;
    /* A watch may have asked during the transaction, and seen what now goes away. */
    visit_changed(world, cairn_track_entity);
    visit_changed(world, unindex);
    cairn_events_discard(world, journal->event_count);
    cairn_saved_rows_take_out(world);
    while (world->tables.newest->serial > journal->table_serial) {
        cairn_table_free(world, world->tables.newest);
    }
    for (size_t i = journal->types.count; i-- > 0;) {
        restore_type(world, &journal->types.items[i]);
    }
    for (size_t i = journal->created.count; i-- > 0;) {
        unmake(world, journal->created.items[i]);
    }
    for (size_t i = 0; i < journal->entities.count; i++) {
        restore_generation(world, &journal->entities.items[i]);
    }
    cairn_saved_rows_restore(world);
    for (size_t i = 0; i < journal->entities.count; i++) {
        restore_entity(world, &journal->entities.items[i]);
    }
    republish_rules(world);
    cairn_hierarchy_forget_depths(world);
    cairn_ranking_forget(world);
    cairn_store_truncate(world, journal->entity_count);
    world->ids.counter = journal->id_counter;
    if (world->ids.indexed_count > journal->entity_count) {
        world->ids.indexed_count = journal->entity_count;
    }
}

void cairn_journal_free(cairn_world *world) {
    cairn_journal *journal = &world->journal;
    cairn_deallocate(&world->allocator, journal->created.items);
    cairn_deallocate(&world->allocator, journal->copies.items);
    cairn_deallocate(&world->allocator, journal->entities.items);
    cairn_deallocate(&world->allocator, journal->rows.items);
    cairn_deallocate(&world->allocator, journal->types.items);
    cairn_deallocate(&world->allocator, journal->kept.slots);
    cairn_arena_free(&journal->values);
    *journal = (cairn_journal){0};
}

static void empty_lists(cairn_world *world) {
    cairn_journal *journal = &world->journal;
    bool is_large = journal->created.count + journal->entities.count > LARGE_TRANSACTION;
    uint32_t patience = journal->patience;
    if (is_large ? patience == 0 : patience == 1) {
        cairn_journal_free(world);
    }
    journal->patience = is_large ? PATIENCE : patience - (patience > 0);
    journal->created.count = 0;
    journal->copies.count = 0;
    journal->entities.count = 0;
    journal->rows.count = 0;
    journal->types.count = 0;
    cairn_arena_reset(&journal->values);
}

static void close_journal(cairn_world *world, bool keep) {
    world->journal.is_open = false;
    world->journal.is_authored = false;
    world->sharing.is_rewinding = false;
    world->queue.observed |= world->sharing.muted_events;
    world->sharing.muted_events = 0;
    world->journal.recycler = NULL;
    if (keep) {
        commit(world);
    } else {
        roll_back(world);
    }
    empty_lists(world);
}

void cairn_world_end(cairn_world *world, bool keep) {
    if (world->journal.is_open) {
        cairn_dependents_end_transaction(world);
        close_journal(world, keep);
        (void)cairn_call_end(world, keep ? CAIRN_OK : CAIRN_ERROR_STATE);
    }
}

/* ---- Starting ---- */

bool cairn_journal_enter(cairn_world *world) {
    cairn_journal *journal = &world->journal;
    if (journal->is_open) {
        return false;
    }
    journal->is_open = true;
    journal->entity_count = world->entities.count;
    journal->id_counter = world->ids.counter;
    journal->table_serial = world->tables.last_serial;
    journal->event_count = world->queue.events.count;
    journal->values.allocator = world->allocator;
    return true;
}

cairn_status cairn_journal_leave(cairn_world *world, bool outermost, cairn_status status) {
    if (outermost) {
        close_journal(world, status == CAIRN_OK);
    }
    return status;
}

cairn_status cairn_world_begin(cairn_world *world) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    if (!cairn_journal_enter(world)) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_STATE, "a transaction is open already");
    }
    world->journal.is_authored = true;
    return CAIRN_OK;
}

size_t cairn_world_created_count(const cairn_world *world) {
    const cairn_recycler *recycler = world->journal.recycler;
    return recycler ? recycler->made.count : world->journal.created.count;
}

size_t cairn_world_copy_count(const cairn_world *world) {
    return world->journal.copies.count;
}

cairn_creation cairn_world_copy(const cairn_world *world, size_t position) {
    const saved_copy *copy = &world->journal.copies.items[position];
    return (cairn_creation){cairn_handle_of(world, copy->entity), copy->prefab_child};
}

cairn_status cairn_world_visit_created(cairn_world *world,
                                       cairn_status (*visit)(void *context, cairn_creation made),
                                       void *context) {
    const cairn_journal *journal = &world->journal;
    size_t next_copy = 0;
    for (size_t i = 0; i < cairn_world_created_count(world); i++) {
        uint32_t entity = created_at(journal, i);
        cairn_creation made = {.entity = cairn_handle_of(world, entity)};
        if (next_copy < journal->copies.count &&
            journal->copies.items[next_copy].entity == entity) {
            made.prefab_child = journal->copies.items[next_copy++].prefab_child;
        }
        if (cairn_table_of(world, entity)) {
            CAIRN_TRY(visit(context, made));
        }
    }
    return CAIRN_OK;
}
