/* The public calls of undo, which keep a world, its shadow and its steps in agreement. */
#include "cairn/undo.h"

#include "base/descriptor.h"
#include "editor/bus.h"
#include "editor/undo/compare.h"
#include "editor/undo/replay.h"
#include "editor/undo/steps.h"

enum {
    SPARED_BY_EDITS = CAIRN_SPARE_LATEST_ONLY | CAIRN_SPARE_SUPPLIED
};

struct cairn_undo_stack {
    cairn_bus *bus;
    const cairn_host *host;
    cairn_shadow shadow;
    cairn_undo_steps steps;
    uint64_t revision; /* Of the registry, when the steps were encoded. */
};

/* ---- Recording ---- */

/* Captures what has changed as a step that leads back to the shadow, and from there along `then`.
 * The step is NULL if nothing differs. The caller commits or abandons the capture, unless this
 * fails. */
static cairn_status capture_step(cairn_undo_stack *stack, unsigned spared, const char *label,
                                 cairn_bytes then, cairn_undo_step **step, cairn_error *error) {
    CAIRN_TRY(cairn_shadow_capture(&stack->shadow, error));
    cairn_buffer patches = {.allocator = stack->host->allocator};
    size_t inverse_size = 0;
    cairn_status status =
        cairn_shadow_compare(&stack->shadow, spared, &patches, &inverse_size, error);
    *step = NULL;
    if (status == CAIRN_OK && patches.size) {
        if (then.size) {
            cairn_patch_write(&(cairn_patch_record){.head.actions = CAIRN_PATCH_BREAK}, &patches);
            cairn_buffer_append(&patches, then.data, then.size);
        }
        *step = patches.failed ? NULL
                               : cairn_undo_step_new(&patches.allocator, label,
                                                     cairn_buffer_bytes(&patches), inverse_size);
        status = *step ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
    }
    if (status != CAIRN_OK) {
        cairn_shadow_abandon(&stack->shadow);
    }
    cairn_buffer_free(&patches);
    return status;
}

/* Starts a history from the world as it is. */
static cairn_status restart(cairn_undo_stack *stack, cairn_error *error) {
    cairn_undo_steps_clear(&stack->steps);
    CAIRN_TRY(cairn_shadow_capture(&stack->shadow, error));
    cairn_shadow_commit(&stack->shadow);
    stack->revision = stack->bus->registry->revision;
    return CAIRN_OK;
}

static cairn_status end_step(void *context, const char *label, cairn_error *error) {
    cairn_undo_stack *stack = context;
    if (stack->revision != stack->bus->registry->revision) {
        return restart(stack, error);
    }
    cairn_undo_step *step = NULL;
    CAIRN_TRY(capture_step(stack, SPARED_BY_EDITS, label, (cairn_bytes){0}, &step, error));
    if (step && !cairn_undo_steps_push(&stack->steps, step)) {
        cairn_deallocate(&stack->host->allocator, step);
        cairn_shadow_abandon(&stack->shadow);
        return CAIRN_FAIL_MEMORY(error);
    }
    cairn_shadow_commit(&stack->shadow);
    return CAIRN_OK;
}

/* ---- Replaying ---- */

/* Applies a step, all or nothing, and commits the result to the shadow. */
static cairn_status apply(cairn_undo_stack *stack, const cairn_undo_step *step,
                          cairn_undo_step **inverse, cairn_error *error) {
    const cairn_host *host = stack->host;
    CAIRN_TRY(host->begin(host->world, error));
    stack->bus->is_replaying = true;
    cairn_status status = cairn_replay(host, step->patches, error);
    if (status == CAIRN_OK) {
        status = capture_step(stack, CAIRN_SPARE_LATEST_ONLY, step->label, (cairn_bytes){0},
                              inverse, error);
    }
    if (status == CAIRN_OK) {
        cairn_shadow_commit(&stack->shadow);
    }
    host->end(host->world, status == CAIRN_OK);
    stack->bus->is_replaying = false;
    return status;
}

/* The host has found each of these ids since it last made an entity, unless a subscriber has made
 * one. Only then can finding one fail, and that change go untold. */
static cairn_entity find(const cairn_host *host, const cairn_id *id) {
    cairn_entity entity = 0;
    bool is_found =
        !cairn_id_is_none(id) && host->find_ids(host->world, id, 1, &entity, NULL) == CAIRN_OK;
    return is_found ? entity : 0;
}

/* Subscribers hear of a replay once it is complete, so they never see one that is taken back. */
static void announce(cairn_bus *bus, cairn_bytes patches, cairn_cause cause) {
    const cairn_host *host = &bus->registry->host;
    bus->last_group += bus->group_depth == 0;
    cairn_bus_change change = {.group = bus->last_group, .cause = cause};
    cairn_patch_record record;
    while (bus->subscriptions.count && cairn_patch_take(&patches, &record)) {
        for (cairn_held_part part; cairn_held_part_take(&record.parts, &part);) {
            change.entity = part.flags & CAIRN_HELD_VALUE ? find(host, &record.head.id) : 0;
            if (change.entity) {
                change.component = find(host, &part.name.first);
                change.target = find(host, &part.name.second);
                cairn_bus_publish(bus, change);
            }
        }
    }
}

/* What observers and subscribers did on hearing of a replay belongs to it. As a step of its own it
 * would end all redo, and be made again by each undo. It still is one if there is no memory. */
static cairn_undo_step *add_reactions(cairn_undo_stack *stack, cairn_undo_step *inverse) {
    cairn_undo_step *longer = NULL;
    if (capture_step(stack, SPARED_BY_EDITS, inverse->label, inverse->patches, &longer, NULL) !=
        CAIRN_OK) {
        return inverse;
    }
    cairn_shadow_commit(&stack->shadow);
    if (!longer) {
        return inverse;
    }
    cairn_deallocate(&stack->host->allocator, inverse);
    return longer;
}

static cairn_status take_step(cairn_undo_stack *stack, bool forward, cairn_error *error) {
    const char *action = forward ? "redo" : "undo";
    const cairn_allocator *allocator = &stack->host->allocator;
    CAIRN_TRY(cairn_bus_require_idle(stack->bus, action, error));
    CAIRN_TRY(cairn_bus_end_step(stack->bus, error));
    const cairn_undo_step *step = cairn_undo_steps_get(&stack->steps, forward, 0);
    if (!step) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "there is nothing to %s", action);
    }
    /* A step can turn out to change nothing, if all its data has since become Ephemeral. */
    cairn_undo_step *blank = cairn_undo_step_new(allocator, step->label, (cairn_bytes){0}, 0);
    cairn_undo_step *inverse = NULL;
    cairn_status status = blank ? apply(stack, step, &inverse, error) : CAIRN_FAIL_MEMORY(error);
    if (status != CAIRN_OK || inverse) {
        cairn_deallocate(allocator, blank);
    }
    CAIRN_TRY(status);
    announce(stack->bus, step->patches, forward ? CAIRN_CAUSE_REDO : CAIRN_CAUSE_UNDO);
    cairn_undo_steps_turn(&stack->steps, forward, add_reactions(stack, inverse ? inverse : blank));
    return CAIRN_OK;
}

cairn_status cairn_undo(cairn_undo_stack *stack, cairn_error *error) {
    return take_step(stack, false, error);
}

cairn_status cairn_redo(cairn_undo_stack *stack, cairn_error *error) {
    return take_step(stack, true, error);
}

cairn_status cairn_undo_discard(cairn_undo_stack *stack, cairn_error *error) {
    CAIRN_TRY(cairn_bus_require_quiet(stack->bus, "discard changes", error));
    if (stack->revision != stack->bus->registry->revision) {
        return restart(stack, error);
    }
    cairn_undo_step *step = NULL;
    CAIRN_TRY(capture_step(stack, CAIRN_SPARE_SUPPLIED, "", (cairn_bytes){0}, &step, error));
    cairn_shadow_abandon(&stack->shadow);
    if (!step) {
        return CAIRN_OK;
    }
    cairn_undo_step *inverse = NULL;
    cairn_status status = apply(stack, step, &inverse, error);
    if (status == CAIRN_OK) {
        announce(stack->bus, step->patches, CAIRN_CAUSE_UNDO);
    }
    cairn_deallocate(&stack->host->allocator, inverse);
    cairn_deallocate(&stack->host->allocator, step);
    return status;
}

/* ---- The history ---- */

cairn_status cairn_undo_clear(cairn_undo_stack *stack, cairn_error *error) {
    CAIRN_TRY(cairn_bus_require_quiet(stack->bus, "clear the history", error));
    CAIRN_TRY(cairn_bus_end_step(stack->bus, error));
    cairn_undo_steps_clear(&stack->steps);
    return CAIRN_OK;
}

size_t cairn_undo_count(const cairn_undo_stack *stack) {
    return stack->steps.present - stack->steps.first;
}

size_t cairn_redo_count(const cairn_undo_stack *stack) {
    return stack->steps.all.count - stack->steps.present;
}

static const char *label_of(const cairn_undo_step *step) {
    return step ? step->label : NULL;
}

const char *cairn_undo_label(const cairn_undo_stack *stack, size_t index) {
    return label_of(cairn_undo_steps_get(&stack->steps, false, index));
}

const char *cairn_redo_label(const cairn_undo_stack *stack, size_t index) {
    return label_of(cairn_undo_steps_get(&stack->steps, true, index));
}

size_t cairn_undo_size(const cairn_undo_stack *stack) {
    return stack->steps.cost;
}

/* ---- Life ---- */

static cairn_status start(cairn_undo_stack *stack, cairn_error *error) {
    CAIRN_TRY(cairn_shadow_start(&stack->shadow, stack->host, &stack->bus->registry->known, error));
    return restart(stack, error);
}

cairn_status cairn_undo_new(cairn_bus *bus, const cairn_undo_desc *desc, cairn_undo_stack **stack,
                            cairn_error *error) {
    const cairn_host *host = &bus->registry->host;
    *stack = NULL;
    cairn_undo_desc local;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &local, error));
    if (!host->watch || !host->unwatch || !host->changes || !host->destroy) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the host lacks a function that undo needs");
    }
    if (bus->recorder.end_step) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "the bus has an undo stack already");
    }
    cairn_undo_stack *made = cairn_allocate(&host->allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    *made = (cairn_undo_stack){
        .bus = bus,
        .host = host,
        .steps = {.allocator = &host->allocator,
                  .budget = local.budget ? local.budget : CAIRN_DEFAULT_UNDO_BUDGET}};
    cairn_status status = start(made, error);
    if (status != CAIRN_OK) {
        cairn_undo_free(made);
        return status;
    }
    bus->recorder = (cairn_recorder){end_step, made};
    *stack = made;
    return CAIRN_OK;
}

void cairn_undo_free(cairn_undo_stack *stack) {
    if (!stack) {
        return;
    }
    stack->bus->recorder = (cairn_recorder){0};
    cairn_undo_steps_clear(&stack->steps);
    cairn_shadow_free(&stack->shadow);
    cairn_deallocate(&stack->host->allocator, stack);
}
