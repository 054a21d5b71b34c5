/* Taking back a transaction.
 *
 * The journal saves an entity the first time that a transaction changes it, and only lists those
 * that the transaction makes. Indexes of deleted entities stay out of use until the end, and no
 * array shrinks, so putting everything back needs no memory. */
#ifndef CAIRN_ECS_JOURNAL_H
#define CAIRN_ECS_JOURNAL_H

#include "ecs/tracking.h"
#include "ecs/type.h"

/* A transaction around a compound operation, unless the caller has one open:
 *
 *     bool outermost = cairn_journal_enter(world);
 *     return cairn_journal_leave(world, outermost, operate(world)); */
bool cairn_journal_enter(cairn_world *world);
cairn_status cairn_journal_leave(cairn_world *world, bool outermost, cairn_status status);

void cairn_journal_free(cairn_world *world);

/* Moving an entity touches itself, and a parent and two siblings at either end. */
enum {
    CAIRN_JOURNAL_TOUCHES = 8
};

cairn_status cairn_journal_grow(cairn_world *world);

/* Makes room for one new entity, and for the touches of one change to the hierarchy. */
static inline cairn_status cairn_journal_reserve(cairn_world *world) {
    const cairn_journal *journal = &world->journal;
    if (!journal->is_open ||
        (journal->entities.capacity - journal->entities.count >= CAIRN_JOURNAL_TOUCHES &&
         journal->created.count < journal->created.capacity)) {
        return CAIRN_OK;
    }
    return cairn_journal_grow(world);
}

static inline bool cairn_journal_lacks(const cairn_world *world, uint32_t entity, unsigned flag) {
    return world->journal.is_open && !(world->entities.flags[entity] & (CAIRN_FLAG_NEW | flag));
}

void cairn_journal_save_entity(cairn_world *world, uint32_t entity);
cairn_status cairn_journal_save_row(cairn_world *world, uint32_t entity);

/* Comes before a change to an entity's links to its siblings or children, which the watches do not
 * hear of: see cairn_track_order. There is room. */
static inline void cairn_journal_touch_links(cairn_world *world, uint32_t entity) {
    if (cairn_journal_lacks(world, entity, CAIRN_FLAG_SAVED)) {
        cairn_journal_save_entity(world, entity);
    }
}

/* Comes before a change to an entity's parent, name, id, origin or life, in a transaction or not,
 * and tells the watches. There is room. */
static inline void cairn_journal_touch(cairn_world *world, uint32_t entity) {
    cairn_journal_touch_links(world, entity);
    cairn_track_entity(world, entity);
}

/* Comes before a change to an entity's parts or values. */
static inline cairn_status cairn_journal_touch_row(cairn_world *world, uint32_t entity) {
    return CAIRN_UNLIKELY(cairn_journal_lacks(world, entity, CAIRN_FLAG_ROW_SAVED))
               ? cairn_journal_save_row(world, entity)
               : CAIRN_OK;
}

/* Lists an entity that has just been given its flags, and tells the watches. There is room. */
static inline void cairn_journal_add_created(cairn_world *world, uint32_t entity) {
    cairn_track_entity(world, entity);
    if (world->journal.is_open) {
        world->journal.created.items[world->journal.created.count++] = entity;
        world->entities.flags[entity] |= CAIRN_FLAG_NEW;
    }
}

/* Notes the prefab child that the newest entity copies. A transaction is open. */
cairn_status cairn_journal_add_copy(cairn_world *world, uint32_t prefab_child);

/* Whether the journal takes over the name that a touched entity is about to lose. */
bool cairn_journal_keep_name(cairn_world *world, uint32_t entity);

/* Comes before an entity becomes a type or changes its shape, and takes over the old shape's
 * memory. A transaction is open. */
cairn_status cairn_journal_touch_type(cairn_world *world, uint32_t entity, bool keeps_values);

#endif
