/* Keeping a ref's address up to date. */
#include "cairn/ref.h"

#include "ecs/tracking.h"

enum {
    STAMP_LENT = 1
};

/* `value` is the entity's own, or NULL. */
static void remember(const cairn_world *world, cairn_ref *ref, void *value, uint64_t lent) {
    ref->value = value;
    if (value) {
        uint64_t serial = cairn_table_of(world, cairn_index_of(ref->entity))->serial;
        ref->version = &world->tables.versions[serial % CAIRN_TABLE_VERSIONS];
        ref->stamp = *ref->version << 1 | lent;
    }
}

const void *cairn_ref_look_up(const cairn_world *world, cairn_ref *ref) {
    const void *value = cairn_get_pair(world, ref->entity, ref->part.component, ref->part.target);
    /* No version tells when an inherited value is moved, overridden or cut off. */
    bool is_owned = value && cairn_part_is_owned(world, ref->entity, ref->part);
    remember(world, ref, is_owned ? (void *)value : NULL, 0);
    return value;
}

/* Whether lending the value again takes no more than telling the watches. A transaction has to save
 * it first, and a singleton makes its entity content. */
static bool is_quick_to_lend(const cairn_world *world, const cairn_ref *ref) {
    return ref->value && ref->stamp == (*ref->version << 1 | STAMP_LENT) &&
           !world->journal.is_open && !world->readers && ref->entity != ref->part.component;
}

void *cairn_ref_get_mutable(cairn_world *world, cairn_ref *ref) {
    if (CAIRN_LIKELY(is_quick_to_lend(world, ref))) {
        cairn_track_entity(world, cairn_index_of(ref->entity));
        return ref->value;
    }
    void *value = cairn_get_mutable_pair(world, ref->entity, ref->part.component, ref->part.target);
    remember(world, ref, value, STAMP_LENT);
    return value;
}
