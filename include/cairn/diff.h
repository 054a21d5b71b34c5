/* What differs between two roots. The cost follows the difference, not the size of the worlds. */
#ifndef CAIRN_DIFF_H
#define CAIRN_DIFF_H

#include "cairn/blocks.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cairn_difference_kind {
    CAIRN_DIFFERENCE_ADDED,
    CAIRN_DIFFERENCE_REMOVED,
    CAIRN_DIFFERENCE_CHANGED,
    CAIRN_DIFFERENCE_MOVED,    /* It has another parent. */
    CAIRN_DIFFERENCE_RENAMED,  /* It has another name under the same parent. */
    CAIRN_DIFFERENCE_REORDERED /* Its ordered children are in another order. */
} cairn_difference_kind;

/* One difference within an entity.
 *
 *     part                      member            before and after
 *     Position, (Owes,bob)      route[2].x        the leaf that differs
 *     Scores                    ["bob"]           the map's element under that key
 *     Enemy, (Likes,bob)                          true; a base is (flecs.core.IsA,base)
 *     auto_override|X, off|X                      true
 *     (Likes,*)                                   the target, if one replaced another
 *     layout                    members.x.merge   that key of a type's layout record
 *     order                     a child's path    its position, if it changed places
 *     id                                          the stable id, if nothing explains its change
 *
 * A member that only one side's layout has is a difference of the entity only if it is not zero. */
typedef struct cairn_field_difference {
    const char *part;   /* "Position", "(Likes,bob)" */
    const char *member; /* "route[2].x", or "" for the whole part */
    /* Values as JSON text, with references as paths and bytes in hexadecimal. NULL on the side that
     * lacks the part or member. */
    const char *before;
    const char *after;
} cairn_field_difference;

/* One entity that differs. It is reported once, under the first kind that applies of: added,
 * removed, moved, renamed, changed, reordered. What lies below a moved or renamed entity is
 * reported only if it differs itself; what lies below an added or removed one always is. A prefab,
 * type or parent outside the selection is reported if both sides mention it and it differs.
 *
 * Entities are matched by stable id. Editing a script can change derived ids, so a vanished one is
 * also paired with a new one that has the same path or clearly the most alike content. Ids from a
 * world's counter never are. */
typedef struct cairn_difference {
    cairn_difference_kind kind;
    cairn_id id;          /* The later one, if it has two. */
    const char *path;     /* Where it is now; for a removed entity, where it was. */
    const char *old_path; /* NULL unless it was moved or renamed. */
    const cairn_field_difference *fields;
    size_t field_count;
} cairn_difference;

typedef struct cairn_diff_desc {
    size_t struct_size;
    cairn_allocator allocator;
    /* A changed reference to an entity that did not itself change is spelled '#' and its id, since
     * finding its path means reading the whole snapshot. Set this to pay for the path. */
    bool find_all_paths;
} cairn_diff_desc;

typedef struct cairn_diff cairn_diff;

/* Compares two roots, reading only the blocks that differ, through `store->get`. */
CAIRN_API cairn_status cairn_diff_new(const cairn_store *store, const cairn_cid *before,
                                      const cairn_cid *after, const cairn_diff_desc *desc,
                                      cairn_diff **diff, cairn_error *error);
CAIRN_API void cairn_diff_free(cairn_diff *diff);

/* The differences are in the order of their paths, and there are none only if the roots are equal.
 */
CAIRN_API size_t cairn_diff_count(const cairn_diff *diff);

/* NULL past the end. */
CAIRN_API const cairn_difference *cairn_diff_at(const cairn_diff *diff, size_t index);

#ifdef __cplusplus
}
#endif

#endif
