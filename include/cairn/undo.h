/* Undo and redo of every kind of edit to a world.
 *
 * A step is a group of the bus, or one call that changes the world outside any group. A step that
 * changes nothing is not kept. LatestOnly and Ephemeral data are in no step, except that an
 * undeleted entity has its LatestOnly data back. Nor is the making of an entity that is not
 * content, such as a type that the program registers, or any change to a local entity. */
#ifndef CAIRN_UNDO_H
#define CAIRN_UNDO_H

#include "cairn/bus.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cairn_undo_stack cairn_undo_stack;

#define CAIRN_DEFAULT_UNDO_BUDGET ((size_t)64 << 20)

typedef struct cairn_undo_desc {
    size_t struct_size;
    /* Bytes for the steps. The oldest go first, and a step that is larger empties the history. The
     * stack also holds one encoded copy of the world, which does not count. */
    size_t budget;
} cairn_undo_desc;

/* The history starts from the world as it is now. A bus has at most one stack. Free it before the
 * bus, and not from a callback. */
CAIRN_API cairn_status cairn_undo_new(cairn_bus *bus, const cairn_undo_desc *desc,
                                      cairn_undo_stack **stack, cairn_error *error);
CAIRN_API void cairn_undo_free(cairn_undo_stack *stack);

/* Each does all of a step or nothing, then tells subscribers of the values that it set. They fail
 * with CAIRN_ERROR_STATE if there is no step, or inside a group, a callback or Play mode. */
CAIRN_API cairn_status cairn_undo(cairn_undo_stack *stack, cairn_error *error);
CAIRN_API cairn_status cairn_redo(cairn_undo_stack *stack, cairn_error *error);

/* Takes back all that is not yet a step, LatestOnly data included: what Play mode or the open group
 * has changed so far. The mode, the group and the history stay as they are. */
CAIRN_API cairn_status cairn_undo_discard(cairn_undo_stack *stack, cairn_error *error);

/* Forgets every step. It is refused inside a callback. */
CAIRN_API cairn_status cairn_undo_clear(cairn_undo_stack *stack, cairn_error *error);

CAIRN_API size_t cairn_undo_count(const cairn_undo_stack *stack);
CAIRN_API size_t cairn_redo_count(const cairn_undo_stack *stack);

/* The label of a step, of which number zero is the next to be undone or redone. It is empty if the
 * step has none, NULL if there is no such step, and lasts until the history next changes. */
CAIRN_API const char *cairn_undo_label(const cairn_undo_stack *stack, size_t index);
CAIRN_API const char *cairn_redo_label(const cairn_undo_stack *stack, size_t index);

/* How much of the budget is in use. */
CAIRN_API size_t cairn_undo_size(const cairn_undo_stack *stack);

#ifdef __cplusplus
}
#endif

#endif
