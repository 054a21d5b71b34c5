/* Transactions, and the changes that they are made of.
 *
 * Each change is made in Flecs at once, and leaves an entry that undoes it. Two things wait for the
 * end: OnSet, so that observers find every value and reference in place; and deleting, so that a
 * transaction that is taken back has lost nothing. */
#ifndef CAIRN_FLECS_JOURNAL_H
#define CAIRN_FLECS_JOURNAL_H

#include "survey.h"
#include "type.h"

typedef struct position {
    cairn_id id;
    ecs_entity_t parent;
    char *name;
    uint32_t previous;
    uint8_t origin;
    bool is_flat;
} position;

typedef enum entry_kind {
    ENTRY_MADE, /* The fresh entities from `first_fresh` on. */
    ENTRY_PLACED,
    ENTRY_DOOMED,
    ENTRY_DELETED, /* A doomed entity whose index was wanted. */
    ENTRY_ADDED,
    ENTRY_REMOVED,
    ENTRY_CHANGED,
    ENTRY_DECLARED, /* Its reflection was replaced too. */
    ENTRY_STATED
} entry_kind;

/* A value that is kept aside. One that cannot be copied is NULL. */
typedef struct kept_part {
    cairn_column column;
    const cairn_layout *layout;
    void *value;
} kept_part;

/* What there was before. */
typedef struct entry {
    entry_kind kind;
    ecs_entity_t entity;
    union {
        size_t first_fresh;
        position position;
        kept_part part;
        const statement *stated;
    } as;
} entry;

typedef struct announcement {
    ecs_entity_t entity;
    ecs_id_t id;
} announcement;

struct transaction {
    LIST(entry) entries;
    LIST(entry) replaced; /* Old values that an `on_replace` hook is to see. */
    LIST(announcement) sets;
    entity_list fresh;
    entity_list touched;
    entity_list doomed;
    entity_list muted;   /* Observers. */
    ecs_map_t refreshed; /* Bases whose instances' tables know what they have. */
    bool wants_silence;
    bool knows_queried;
    bool is_rewinding;
    bool is_undoing;
};

/* ---- journal.c ---- */

/* Fails unless a transaction is open. */
cairn_status cairn_flecs_require_open(const adapter *self, cairn_error *error);

/* Fails unless it is alive, and not Flecs's own. */
cairn_status cairn_flecs_require_changeable(adapter *self, ecs_entity_t entity, cairn_error *error);

/* Comes before any change to an entity. */
void cairn_flecs_touch(adapter *self, ecs_entity_t entity);

/* Takes over what the entry owns. */
void cairn_flecs_log(adapter *self, entry done);

/* Whether changes to the entity's parts need entries. */
bool cairn_flecs_logs_parts(adapter *self, ecs_entity_t entity);

/* With `may_move`, a value that cannot be copied is moved out, and a new one left. */
kept_part cairn_flecs_keep_part(adapter *self, ecs_entity_t entity, const cairn_column *column,
                                bool may_move);

/* Moves the kept value into the entity's. */
void cairn_flecs_put_back(adapter *self, ecs_entity_t entity, kept_part *kept);
void cairn_flecs_drop_part(adapter *self, kept_part *kept);

/* Has Flecs delete an entity that no part names, with no entry. */
void cairn_flecs_delete(adapter *self, ecs_entity_t entity);

/* ---- entities.c ---- */

/* The name is a copy. */
position cairn_flecs_position(adapter *self, ecs_entity_t entity);

/* Puts an entity in a position that is free, with no entry. */
void cairn_flecs_move(adapter *self, ecs_entity_t entity, const position *to);

/* Each leaves an entry. */
void cairn_flecs_change_storage(adapter *self, ecs_entity_t entity, bool is_flat);
void cairn_flecs_move_after(adapter *self, ecs_entity_t entity, uint32_t previous);

/* Finds the child, or makes it with the id that its name derives. */
cairn_status cairn_flecs_ensure_child(adapter *self, ecs_entity_t parent, const char *name,
                                      cairn_origin origin, ecs_entity_t *child, cairn_error *error);

/* Does not wait for the end of the transaction. */
void cairn_flecs_delete_doomed(adapter *self, ecs_entity_t entity);

/* Brings back what ENTRY_DELETED tells of, still doomed. */
void cairn_flecs_undelete(adapter *self, ecs_entity_t entity, const position *was);

/* ---- parts.c ---- */

/* Neither checks its arguments. */
cairn_status cairn_flecs_add_parts(adapter *self, const ecs_entity_t *entities, size_t count,
                                   const cairn_column *columns, size_t column_count,
                                   cairn_error *error);
cairn_status cairn_flecs_remove_part(adapter *self, ecs_entity_t entity, const cairn_column *column,
                                     cairn_error *error);

/* Removes each part that names the entity, from all others. `lifted` may be NULL, and otherwise
 * gets them, to be put back. */
typedef LIST(entry) entry_list;
cairn_status cairn_flecs_remove_mentions(adapter *self, ecs_entity_t named, entry_list *lifted,
                                         cairn_error *error);

/* ---- literal.c ---- */

/* Flecs gives the tag Prefab to all below an entity that has it. A change that may spread it comes
 * between these two, and the second takes it from those that the first listed. */
void cairn_flecs_list_non_prefabs(const adapter *self, ecs_entity_t top, entity_list *list);
void cairn_flecs_take_prefab_tags(adapter *self, entity_list *list);

/* Has Flecs order the children that an entity has already, by giving it one with `Parent` for a
 * moment. Told by OrderedChildren, Flecs 4.1.6 would not notice when those children leave, and any
 * Flecs would abort on a prefab that had them before it had its tag. */
void cairn_flecs_prepare_order(adapter *self, ecs_entity_t parent);

/* Each changes just that id, and no observer hears of it. */
void cairn_flecs_add_quietly(adapter *self, ecs_entity_t entity, ecs_id_t id);
void cairn_flecs_remove_quietly(adapter *self, ecs_entity_t entity, ecs_id_t id);

void cairn_flecs_sort_ids(entity_list *ids);

/* Adds just these ids, which are sorted, and are kept in tables. */
void cairn_flecs_add_literally(adapter *self, const ecs_entity_t *entities, size_t count,
                               const entity_list *ids);

/* ---- traits.c ---- */

/* Whether Flecs reads the part only before its entity is first used. */
bool cairn_flecs_is_trait(const cairn_column *column);

/* Whether some table has it as a part or a relationship, even an empty one. */
bool cairn_flecs_is_in_use(const adapter *self, ecs_entity_t entity);

/* Deletes those tables, unless an entity is in one. Returns whether they are gone. */
bool cairn_flecs_drop_uses(adapter *self, ecs_entity_t entity);

/* Fails where Flecs's traits forbid a part, as Flecs itself would abort. */
cairn_status cairn_flecs_check_part(adapter *self, const ecs_entity_t *entities, size_t count,
                                    const cairn_column *column, cairn_error *error);

/* ---- declare.c ---- */

/* Replaces an entity's reflection, with no entry. `stated` is NULL for no type. */
void cairn_flecs_redeclare(adapter *self, ecs_entity_t entity, const statement *stated);

/* Makes one of the types under `sync`, outside a transaction. */
cairn_status cairn_flecs_declare_built_in(adapter *self, ecs_entity_t entity,
                                          const cairn_layout *layout, cairn_error *error);

#endif
