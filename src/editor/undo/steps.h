/* The steps of a history, within a budget. */
#ifndef CAIRN_EDITOR_UNDO_STEPS_H
#define CAIRN_EDITOR_UNDO_STEPS_H

#include "base/memory.h"

/* A step holds only the way to the state that the world is not in. Taking that way replaces the
 * step with its inverse, so it is charged for the larger of the two from the start. */
typedef struct cairn_undo_step {
    size_t cost;
    cairn_bytes patches; /* In the same allocation, after the label. */
    char label[];
} cairn_undo_step;

/* NULL when there is no memory. */
cairn_undo_step *cairn_undo_step_new(const cairn_allocator *allocator, const char *label,
                                     cairn_bytes patches, size_t inverse_size);

/* Start from `{.allocator = ..., .budget = ...}`. */
typedef struct cairn_undo_steps {
    const cairn_allocator *allocator;
    size_t budget;
    size_t cost;
    CAIRN_ARRAY(cairn_undo_step *) all; /* Oldest first. */
    size_t first;                       /* Those before it have been dropped. */
    size_t present;                     /* Those from it on can be redone. */
} cairn_undo_steps;

/* Takes over a new step, in place of all that could be redone. False when there is no memory. */
bool cairn_undo_steps_push(cairn_undo_steps *steps, cairn_undo_step *step);

/* Moves past the next step in one direction, and gives it up for its inverse. */
void cairn_undo_steps_turn(cairn_undo_steps *steps, bool forward, cairn_undo_step *inverse);

/* The step that is `index` away from the present in one direction, or NULL. */
const cairn_undo_step *cairn_undo_steps_get(const cairn_undo_steps *steps, bool forward,
                                            size_t index);

/* Frees every step, and leaves the history ready for use. */
void cairn_undo_steps_clear(cairn_undo_steps *steps);

#endif
