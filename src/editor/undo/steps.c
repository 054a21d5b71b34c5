/* The steps of a history, within a budget. */
#include "editor/undo/steps.h"

#include "base/bytes.h"

cairn_undo_step *cairn_undo_step_new(const cairn_allocator *allocator, const char *label,
                                     cairn_bytes patches, size_t inverse_size) {
    size_t label_size = strlen(label) + 1;
    size_t head_size = sizeof(cairn_undo_step) + label_size;
    cairn_undo_step *step = cairn_allocate(allocator, 1, head_size + patches.size);
    if (!step) {
        return NULL;
    }
    step->cost = head_size + (patches.size > inverse_size ? patches.size : inverse_size);
    step->patches = cairn_bytes_at(step->label + label_size, patches.size);
    memcpy(step->label, label, label_size);
    if (patches.size) {
        memcpy(step->label + label_size, patches.data, patches.size);
    }
    return step;
}

static void free_step(cairn_undo_steps *steps, cairn_undo_step *step) {
    steps->cost -= step->cost;
    cairn_deallocate(steps->allocator, step);
}

static void drop_newest(cairn_undo_steps *steps) {
    free_step(steps, steps->all.items[--steps->all.count]);
}

/* Only the ends of a history can go, since each step starts from where its neighbour ends. */
static void keep_to_budget(cairn_undo_steps *steps) {
    while (steps->cost > steps->budget && steps->first < steps->present) {
        free_step(steps, steps->all.items[steps->first++]);
    }
    while (steps->cost > steps->budget) {
        drop_newest(steps);
    }
    if (steps->first > steps->all.count / 2) {
        steps->all.count -= steps->first;
        steps->present -= steps->first;
        memmove((void *)steps->all.items, (void *)(steps->all.items + steps->first),
                steps->all.count * sizeof *steps->all.items);
        steps->first = 0;
    }
}

bool cairn_undo_steps_push(cairn_undo_steps *steps, cairn_undo_step *step) {
    if (!CAIRN_RESERVE(steps->allocator, &steps->all, 1)) {
        return false;
    }
    while (steps->all.count > steps->present) {
        drop_newest(steps);
    }
    steps->all.items[steps->all.count++] = step;
    steps->present++;
    steps->cost += step->cost;
    keep_to_budget(steps);
    return true;
}

void cairn_undo_steps_turn(cairn_undo_steps *steps, bool forward, cairn_undo_step *inverse) {
    cairn_undo_step **place = &steps->all.items[forward ? steps->present++ : --steps->present];
    free_step(steps, *place);
    *place = inverse;
    steps->cost += inverse->cost;
    keep_to_budget(steps);
}

const cairn_undo_step *cairn_undo_steps_get(const cairn_undo_steps *steps, bool forward,
                                            size_t index) {
    if (index >= (forward ? steps->all.count - steps->present : steps->present - steps->first)) {
        return NULL;
    }
    return steps->all.items[forward ? steps->present + index : steps->present - 1 - index];
}

void cairn_undo_steps_clear(cairn_undo_steps *steps) {
    while (steps->all.count > steps->first) {
        drop_newest(steps);
    }
    cairn_deallocate(steps->allocator, (void *)steps->all.items);
    *steps = (cairn_undo_steps){.allocator = steps->allocator, .budget = steps->budget};
}
