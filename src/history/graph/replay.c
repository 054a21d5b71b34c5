/* Makes the state of a version: by replaying a run of changes, or by folding concurrent ones. */
#include "history/fold/fold.h"
#include "history/graph/history.h"

enum {
    WORK_OF_CHANGE = 8,
    WORK_OF_ENTITY = 6,
    WORK_OF_FOLDING = 2,
    BYTES_PER_WORK = 512
};

void cairn_history_count_work(cairn_history *history, cairn_revisions revisions) {
    history->work += WORK_OF_CHANGE + WORK_OF_ENTITY * (uint64_t)revisions.count;
    for (size_t i = 0; i < revisions.count; i++) {
        const cairn_revision *revision = &revisions.items[i];
        size_t size = revision->order_after.size;
        for (size_t k = 0; k < revision->after.parts.count; k++) {
            size += revision->after.parts.items[k].value.size;
        }
        history->work += size / BYTES_PER_WORK;
    }
}

/* The state at a change's parents, or after it. */
typedef struct goal {
    cairn_vertex *vertex;
    bool is_after;
} goal;

typedef CAIRN_ARRAY(goal) goals;

/* The same state, as that after a change unless it is a merge. */
static goal simplified(cairn_history *history, goal wanted) {
    cairn_vertex *parent = wanted.is_after || wanted.vertex->change.merged
                               ? NULL
                               : cairn_graph_parent(history, wanted.vertex, 0);
    return parent ? (goal){parent, true} : wanted;
}

static const cairn_digest *root_of(goal wanted) {
    const cairn_change_block *change = &wanted.vertex->change;
    return wanted.is_after || !change->merged ? change->root : change->merged;
}

static const cairn_known_state *find(cairn_history *history, goal wanted) {
    return cairn_states_find(history, root_of(simplified(history, wanted)));
}

static cairn_state known(cairn_history *history, goal wanted) {
    const cairn_known_state *found = find(history, wanted);
    return found && cairn_space_ok(&history->space) ? found->state : (cairn_state){0};
}

/* ---- Runs ---- */

/* Applies changes, the last listed first, without writing the states between them. */
static void replay(cairn_history *history, cairn_vertex *const *run, size_t count) {
    cairn_space *space = &history->space;
    cairn_error *error = space->run.error;
    cairn_state state = known(history, (goal){run[count - 1], false});
    if (!cairn_space_ok(space)) {
        return;
    }
    cairn_overlay overlay;
    cairn_overlay_open(&overlay, space, &state);
    cairn_revisions revisions = {0};
    for (size_t i = count; i-- && cairn_space_ok(space);) {
        revisions = cairn_operations_read(&overlay, run[i]->change.operations);
        cairn_revisions_assign(&overlay, revisions);
        cairn_overlay_settle(&overlay);
        cairn_history_count_work(history, revisions);
    }
    state = cairn_overlay_write(&overlay);
    cairn_overlay_close(&overlay);
    if (!cairn_digest_equal(&state.root, run[0]->change.root)) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_DAMAGED, "replaying it does not give its root");
    }
    if (count == 1 && cairn_space_ok(space)) {
        run[0]->revisions = revisions;
        run[0]->has_revisions = true;
    }
    cairn_states_add(history, &state, false);
    cairn_history_name(history, &run[0]->id, error);
}

/* Goes back to a state that is known or stored, and replays from there; or else adds a goal. */
static void pursue_run(cairn_history *history, cairn_vertex *last, goals *stack) {
    cairn_space *space = &history->space;
    cairn_vertices run = {0};
    for (cairn_vertex *vertex = last; vertex && cairn_space_ok(space);
         vertex = cairn_graph_parent(history, vertex, 0)) {
        bool has_start = vertex != history->base && find(history, (goal){vertex, false});
        if (!has_start && cairn_states_load(history, vertex->change.root)) {
            break;
        }
        if (vertex == history->base) {
            CAIRN_SPACE_FAIL(space, CAIRN_ERROR_DAMAGED,
                             "the storage lacks the checkpoint that the history starts from");
            break;
        }
        CAIRN_SPACE_PUSH(space, &run, vertex);
        if (has_start) {
            break;
        }
        if (vertex->change.merged) {
            CAIRN_SPACE_PUSH(space, stack, (goal){vertex, false});
            run.count = 0;
            break;
        }
    }
    if (run.count && cairn_space_ok(space)) {
        replay(history, run.items, run.count);
    }
    CAIRN_HISTORY_FREE(history, &run);
}

/* ---- Folds ---- */

/* The state before it is known. */
static cairn_revisions revisions_of(cairn_history *history, cairn_vertex *vertex) {
    if (!vertex->has_revisions) {
        cairn_state before = known(history, (goal){vertex, false});
        cairn_overlay overlay;
        cairn_overlay_open(&overlay, &history->space, &before);
        vertex->revisions = cairn_operations_read(&overlay, vertex->change.operations);
        cairn_overlay_close(&overlay);
        vertex->has_revisions = cairn_space_ok(&history->space);
    }
    return vertex->revisions;
}

cairn_status cairn_history_add_migration(const cairn_history *history, cairn_bytes rules,
                                         cairn_migrations **migrations, cairn_error *error) {
    cairn_migrations_desc desc =
        CAIRN_DESC(cairn_migrations_desc, .allocator = history->space.run.allocator);
    CAIRN_TRY(*migrations ? CAIRN_OK : cairn_migrations_new(&desc, migrations, error));
    return cairn_migrations_add(*migrations, "migration",
                                rules.size ? (const char *)rules.data : "", rules.size, error);
}

typedef struct rule_book {
    cairn_migrations *migrations;
    CAIRN_ARRAY(cairn_bytes) texts;
} rule_book;

/* Two changes with one migration convert a value once. Rules past the limit convert nothing. */
static void learn_rules(cairn_history *history, cairn_fold *fold, rule_book *book,
                        cairn_bytes rules) {
    for (size_t i = 0; i < book->texts.count; i++) {
        if (cairn_bytes_equal(book->texts.items[i], rules)) {
            return;
        }
    }
    cairn_overlay_forget_conversions(&fold->overlay);
    CAIRN_SPACE_PUSH(fold->space, &book->texts, rules);
    (void)cairn_space_got_memory(
        fold->space,
        cairn_history_add_migration(history, rules, &book->migrations, NULL) != CAIRN_ERROR_MEMORY);
    fold->overlay.migrations = book->migrations;
}

static void forget_rules(cairn_fold *fold, rule_book *book) {
    cairn_overlay_forget_conversions(&fold->overlay);
    cairn_migrations_free(book->migrations);
    fold->overlay.migrations = book->migrations = NULL;
    book->texts.count = 0;
}

/* Of a long fold that only extends the last, just the new changes count. */
static void note_fold(cairn_history *history, const cairn_vertices *region,
                      const cairn_state *state) {
    uint64_t start = region->count < CAIRN_LONG_FOLD ? 0 : region->items[0]->change.clock + 1;
    size_t counted = start == history->fold_start ? history->fold_size : 0;
    history->fold_start = start;
    history->fold_size = region->count > counted ? region->count : counted;
    if (start) {
        history->fold_work += (WORK_OF_CHANGE + WORK_OF_ENTITY) * (history->fold_size - counted);
    } else {
        history->work += WORK_OF_FOLDING * (uint64_t)region->count;
    }
    cairn_known_state *made = cairn_states_find(history, &state->root);
    if (made) {
        made->fold_start = start;
    }
}

static void open_fold(cairn_history *history, cairn_fold *fold, const cairn_state *base,
                      const cairn_vertices *changes) {
    cairn_fold_open(fold, &history->space, base);
    fold->has_clock = true;
    fold->rejects = history->desc.rejects;
    fold->context = history->desc.context;
    for (size_t i = 0; i < changes->count && cairn_space_ok(fold->space); i++) {
        cairn_fold_expect(fold, revisions_of(history, changes->items[i]));
    }
    cairn_graph_number(history, changes);
}

static void apply_to_fold(const cairn_history *history, cairn_fold *fold,
                          const cairn_vertex *vertex) {
    uint32_t parents[CAIRN_MAX_PARENTS];
    size_t count = cairn_graph_parent_numbers(history, vertex, parents);
    (void)cairn_fold_apply(fold, vertex->revisions, parents, count);
}

/* The state before each change is known. */
CAIRN_NOINLINE static cairn_state fold_known(cairn_history *history, const cairn_vertices *region,
                                             cairn_vertices *starts) {
    cairn_space *space = &history->space;
    cairn_vertex *first = region->items[0];
    size_t *voided_by = cairn_guard_find_void(history, region);
    bool starts_after_first = !voided_by && find(history, (goal){first, true}) &&
                              cairn_revisions_are_plain(revisions_of(history, first));
    cairn_state state = known(history, (goal){first, starts_after_first});
    rule_book book = {0};
    cairn_fold fold;
    open_fold(history, &fold, &state, region);
    fold.starts_after_first = starts_after_first;
    fold.has_revocations = voided_by != NULL;
    for (size_t i = 0; i < region->count && cairn_space_ok(space); i++) {
        cairn_vertex *vertex = region->items[i];
        fold.voided_by = voided_by ? (uint32_t)voided_by[i] : 0;
        if (starts && starts->count && starts->items[starts->count - 1] == vertex) {
            starts->count--;
            cairn_fold_unweave(&fold);
            forget_rules(&fold, &book);
        }
        if (vertex->change.migration.size && !fold.voided_by) {
            learn_rules(history, &fold, &book, vertex->change.migration);
        }
        apply_to_fold(history, &fold, vertex);
    }
    state = cairn_fold_write(&fold);
    forget_rules(&fold, &book);
    cairn_fold_close(&fold);
    CAIRN_HISTORY_FREE(history, &book.texts);
    cairn_deallocate(&space->run.allocator, voided_by);
    cairn_states_add(history, &state, false);
    note_fold(history, region, &state);
    return state;
}

/* The same, from the state after a window's start. False if the whole fold might differ. */
CAIRN_NOINLINE static bool fold_window(cairn_history *history, const cairn_window *window,
                                       cairn_state *state) {
    cairn_fold fold;
    open_fold(history, &fold, state, &window->changes);
    for (size_t i = 0; i < window->changes.count && cairn_space_ok(fold.space); i++) {
        apply_to_fold(history, &fold, window->changes.items[i]);
        cairn_history_count_work(history, window->changes.items[i]->revisions);
    }
    bool holds = cairn_space_ok(fold.space) && cairn_window_was_enough(window, &fold);
    if (holds) {
        *state = cairn_fold_write(&fold);
        cairn_states_add(history, state, false);
    }
    cairn_fold_close(&fold);
    return holds;
}

/* Adds goals for the states that a fold needs, the earliest on top. False if there are none. */
static bool add_needs(cairn_history *history, const cairn_vertices *region, goals *stack) {
    size_t count = stack->count;
    for (size_t i = region->count; i--;) {
        goal before = {region->items[i], false};
        if ((!i || !before.vertex->has_revisions) && !find(history, before)) {
            CAIRN_SPACE_PUSH(&history->space, stack, before);
        }
    }
    return stack->count > count || !cairn_space_ok(&history->space);
}

/* Gives the state of a reduced version. False if it has added goals instead, or needs the whole
 * fold. */
static bool try_window(cairn_history *history, cairn_heads version, goals *stack,
                       cairn_state *state) {
    size_t count = stack->count;
    cairn_window window = {0};
    bool is_sound = false;
    while (!is_sound && cairn_window_widen(history, version, &window)) {
        goal start = {window.start, true};
        if (!find(history, start)) {
            CAIRN_SPACE_PUSH(&history->space, stack, start);
        }
        if (add_needs(history, &window.changes, stack) || stack->count > count) {
            break;
        }
        *state = known(history, start);
        is_sound = cairn_window_is_sound(history, &window, state);
    }
    bool is_made = is_sound && fold_window(history, &window, state);
    cairn_window_free(history, &window);
    return is_made;
}

/* The same by any means. False if it has added goals. */
static bool try_merge(cairn_history *history, cairn_heads version, goals *stack,
                      cairn_state *state) {
    size_t count = stack->count;
    cairn_vertices region = cairn_graph_short_region(history, version, CAIRN_LONG_FOLD);
    bool is_made = !region.count && try_window(history, version, stack, state);
    if (!region.count && !is_made && stack->count == count) {
        CAIRN_HISTORY_FREE(history, &region);
        region = cairn_graph_region(history, version, 0, NULL);
    }
    if (region.count && !add_needs(history, &region, stack)) {
        *state = fold_known(history, &region, NULL);
    }
    CAIRN_HISTORY_FREE(history, &region);
    return stack->count == count;
}

static void pursue_merge(cairn_history *history, const cairn_vertex *vertex, goals *stack) {
    if (cairn_states_load(history, vertex->change.merged)) {
        return;
    }
    cairn_error *error = history->space.run.error;
    cairn_state state;
    if (try_merge(history, vertex->change.parents, stack, &state)) {
        if (!cairn_states_find(history, vertex->change.merged)) {
            CAIRN_SPACE_FAIL(&history->space, CAIRN_ERROR_DAMAGED,
                             "its parents do not merge to the root that it states");
        }
        cairn_history_name(history, &vertex->id, error);
    }
}

/* Merges rest on earlier merges, to any depth, so this keeps a stack of its own. It frees that. */
static void pursue(cairn_history *history, goals *stack) {
    while (stack->count && cairn_space_ok(&history->space)) {
        goal wanted = simplified(history, stack->items[stack->count - 1]);
        if (find(history, wanted) || !cairn_space_ok(&history->space)) {
            stack->count--;
        } else if (wanted.is_after) {
            pursue_run(history, wanted.vertex, stack);
        } else {
            pursue_merge(history, wanted.vertex, stack);
        }
    }
    CAIRN_HISTORY_FREE(history, stack);
    *stack = (goals){0};
}

static cairn_state attain(cairn_history *history, goal wanted) {
    if (!wanted.vertex || !cairn_space_ok(&history->space)) {
        return (cairn_state){0};
    }
    if (!find(history, wanted)) {
        goals stack = {0};
        CAIRN_SPACE_PUSH(&history->space, &stack, wanted);
        pursue(history, &stack);
    }
    return known(history, wanted);
}

cairn_state cairn_history_state_before(cairn_history *history, cairn_vertex *vertex) {
    return attain(history, (goal){vertex, false});
}

cairn_state cairn_history_state_after(cairn_history *history, cairn_vertex *vertex) {
    return attain(history, (goal){vertex, true});
}

cairn_revisions cairn_history_revisions(cairn_history *history, cairn_vertex *vertex) {
    if (!vertex->has_revisions) {
        (void)cairn_history_state_before(history, vertex);
    }
    return cairn_space_ok(&history->space) ? revisions_of(history, vertex) : (cairn_revisions){0};
}

cairn_state cairn_history_fold(cairn_history *history, const cairn_vertices *region,
                               cairn_vertices *starts) {
    goals stack = {0};
    (void)add_needs(history, region, &stack);
    pursue(history, &stack);
    return region->count && cairn_space_ok(&history->space) ? fold_known(history, region, starts)
                                                            : (cairn_state){0};
}

static cairn_state merge(cairn_history *history, cairn_heads version) {
    cairn_cids heads = cairn_graph_reduce(history, version);
    cairn_state state = {0};
    if (heads.count == 1) {
        state = cairn_history_state_after(history, cairn_graph_get(history, heads.items));
    }
    goals stack = {0};
    while (heads.count > 1 && cairn_space_ok(&history->space) &&
           !try_merge(history, cairn_cids_view(&heads), &stack, &state)) {
        pursue(history, &stack);
    }
    CAIRN_HISTORY_FREE(history, &stack);
    CAIRN_HISTORY_FREE(history, &heads);
    return cairn_space_ok(&history->space) ? state : (cairn_state){0};
}

cairn_state cairn_history_state(cairn_history *history, const cairn_heads *version) {
    cairn_space *space = &history->space;
    cairn_heads heads = version ? *version : cairn_history_heads(history);
    if (!heads.count) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_STATE, "the %s has no changes",
                         version ? "version" : "history");
        return (cairn_state){0};
    }
    if (heads.count == 1) {
        return cairn_history_state_after(history, cairn_graph_get(history, heads.ids));
    }
    cairn_digest key = cairn_sha256(space->run.reader.kernel,
                                    cairn_bytes_at(heads.ids, heads.count * sizeof *heads.ids));
    for (size_t i = 0; i < CAIRN_REMEMBERED_MERGES; i++) {
        const cairn_known_state *found = cairn_digest_equal(&history->merges[i].version, &key)
                                             ? cairn_states_find(history, &history->merges[i].root)
                                             : NULL;
        if (found) {
            return found->state;
        }
    }
    cairn_state state = merge(history, heads);
    if (cairn_space_ok(space)) {
        size_t slot = history->merge_count++ % CAIRN_REMEMBERED_MERGES;
        history->merges[slot].version = key;
        history->merges[slot].root = state.root;
    }
    return state;
}
