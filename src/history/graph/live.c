/* Keeps track of the live world: its root, the version that it shows, and bringing it to another.
 */
#include "base/descriptor.h"
#include "history/graph/history.h"
#include "host/access.h"
#include "host/path.h"
#include "snapshot/patch/delta.h"
#include "snapshot/rules.h"

/* ---- The selection ---- */

static const char **allocate_roots(cairn_history *history, size_t count) {
    cairn_live_world *world = &history->world;
    const char **roots =
        (const char **)cairn_space_allocate(&history->space, &world->arena, count, sizeof *roots);
    world->selection.roots = roots;
    world->selection.root_count = roots ? count : 0;
    return roots;
}

static const char *copy_path(cairn_history *history, cairn_bytes path) {
    return (const char *)cairn_space_copy(&history->space, &history->world.arena, path).data;
}

void cairn_live_open(cairn_history *history) {
    cairn_space *space = &history->space;
    cairn_live_world *world = &history->world;
    world->arena.allocator = space->run.allocator;
    if (!cairn_space_check(
            space, CAIRN_READ_DESC(history->desc.selection, &world->selection, space->run.error))) {
        return;
    }
    const char *const *given = world->selection.roots;
    const char **roots = allocate_roots(history, world->selection.root_count);
    for (size_t i = 0; i < world->selection.root_count; i++) {
        if (!given || !given[i]) {
            CAIRN_SPACE_FAIL(space, CAIRN_ERROR_ARGUMENT, "a root of the selection is NULL");
            return;
        }
        roots[i] = copy_path(history, cairn_text(given[i]));
    }
    if (world->selection.tag && !history->desc.host) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_ARGUMENT, "a selection by tag needs a live world");
    }
}

void cairn_live_close(cairn_history *history) {
    cairn_tracker_free(history->world.tracker);
    cairn_arena_free(&history->world.arena);
    CAIRN_HISTORY_FREE(history, &history->world.version);
}

void cairn_live_describe(cairn_history *history, cairn_change_block *change) {
    cairn_space *space = &history->space;
    const cairn_selection *selection = &history->world.selection;
    cairn_buffer out = cairn_space_buffer(space);
    if (selection->tag) {
        cairn_id tag = cairn_host_describe(history->desc.host, selection->tag).id;
        change->tag = (const cairn_id *)cairn_space_copy(space, &space->run.arena,
                                                         cairn_bytes_at(&tag, sizeof tag))
                          .data;
    }
    if (selection->root_count) {
        cairn_cbor_write_head(&out, CAIRN_CBOR_LIST, selection->root_count);
    }
    for (size_t i = 0; i < selection->root_count; i++) {
        cairn_cbor_write_text(&out, cairn_text(selection->roots[i]));
    }
    change->roots = cairn_space_keep(space, &space->run.arena, &out);
    cairn_buffer_free(&out);
}

/* Takes the first change's selection, for a world that is not bound. False if the world lacks its
 * tag. */
static bool adopt_selection(cairn_history *history) {
    cairn_live_world *world = &history->world;
    cairn_tracker_free(world->tracker);
    world->tracker = NULL;
    if (!history->first) {
        return true;
    }
    const cairn_change_block *first = &history->first->change;
    cairn_arena_reset(&world->arena);
    cairn_cursor in = cairn_cursor_over(first->roots, NULL);
    const char **roots = allocate_roots(history, cairn_cbor_read_list(&in));
    for (size_t i = 0; i < world->selection.root_count; i++) {
        roots[i] = copy_path(history, cairn_cbor_read_text(&in));
    }
    const cairn_host *host = history->desc.host;
    world->selection.tag = 0;
    if (first->tag && cairn_space_ok(&history->space)) {
        (void)cairn_space_check(&history->space,
                                host->find_ids(host->world, first->tag, 1, &world->selection.tag,
                                               history->space.run.error));
    }
    return !first->tag || world->selection.tag;
}

static bool is_partial(const cairn_live_world *world) {
    return world->selection.root_count || world->selection.tag;
}

/* ---- Reading the world ---- */

cairn_digest cairn_live_root(cairn_history *history) {
    cairn_space *space = &history->space;
    cairn_live_world *world = &history->world;
    if (!history->desc.host) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_STATE, "the history has no live world");
    } else if ((!world->is_bound || !world->tracker) && !adopt_selection(history)) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_NOT_FOUND,
                         "the world lacks the tag that the history selects by");
    }
    if (!world->tracker && cairn_space_ok(space)) {
        cairn_tracker_desc desc = CAIRN_DESC(cairn_tracker_desc, .selection = &world->selection);
        (void)cairn_space_check(
            space, cairn_tracker_new(history->desc.host, &desc, &world->tracker, space->run.error));
    }
    cairn_cid root;
    if (cairn_space_ok(space) &&
        cairn_space_check(
            space, cairn_tracker_root(world->tracker, &space->blocks, &root, space->run.error))) {
        world->tracked = *cairn_digest_in(&root);
    }
    return world->tracked;
}

/* Takes the root, and returns what that failed with in place of failing the space. */
static cairn_status take_root_quietly(cairn_history *history) {
    cairn_space *space = &history->space;
    cairn_error *error = space->run.error;
    space->run.error = NULL;
    (void)cairn_live_root(history);
    cairn_status status = space->status;
    space->status = CAIRN_OK;
    space->run.error = error;
    return status;
}

bool cairn_live_try_root(cairn_history *history, cairn_digest *root) {
    cairn_status status = take_root_quietly(history);
    *root = history->world.tracked;
    return cairn_space_got_memory(&history->space, status != CAIRN_ERROR_MEMORY) &&
           status == CAIRN_OK;
}

void cairn_live_demand_clean(cairn_history *history) {
    if (history->world.is_bound) {
        cairn_digest root = cairn_live_root(history);
        if (!cairn_digest_equal(&root, &history->world.clean)) {
            CAIRN_SPACE_FAIL(&history->space, CAIRN_ERROR_STATE,
                             "the world has edits that have not been committed");
        }
    }
}

typedef struct judging {
    cairn_judge judge;
    cairn_arena arena;
    cairn_error *error;
    const cairn_revision *revision;
} judging;

/* Only the values that differ are judged, so an old fault does not stop other work. */
static cairn_status judge_batch(void *context, const cairn_batch *batch) {
    judging *self = context;
    const cairn_host *host = self->judge.host;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        cairn_diff_part key = {column->mark, cairn_host_describe(host, column->part.component).id,
                               .second = cairn_host_describe(host, column->part.target).id};
        const cairn_diff_part *after = cairn_facts_find(&self->revision->after, &key);
        const cairn_validation *validation = NULL;
        if (column->type && after &&
            !cairn_part_same(after, cairn_facts_find(&self->revision->before, &key))) {
            cairn_arena_reset(&self->arena);
            CAIRN_TRY(cairn_validation_compile(&self->arena,
                                               cairn_host_describe(host, column->type).layout,
                                               &validation, self->error));
        }
        CAIRN_TRY(validation
                      ? cairn_judge_value(&self->judge, validation, batch->entities[0],
                                          column->part, cairn_column_value(column, 0), self->error)
                      : CAIRN_OK);
    }
    return CAIRN_OK;
}

static cairn_status judge_revisions(judging *self, cairn_revisions revisions) {
    const cairn_host *host = self->judge.host;
    for (size_t i = 0; i < revisions.count; i++) {
        cairn_entity entity = 0;
        self->revision = &revisions.items[i];
        if (self->revision->after.parts.count) {
            CAIRN_TRY(host->find_ids(host->world, &self->revision->id, 1, &entity, self->error));
        }
        CAIRN_TRY(entity ? host->read(host->world, &entity, 1, judge_batch, self, self->error)
                         : CAIRN_OK);
    }
    return CAIRN_OK;
}

void cairn_live_judge(cairn_history *history, const cairn_revisions *revisions,
                      const cairn_rule_desc *rules) {
    cairn_space *space = &history->space;
    const cairn_host *host = history->desc.host;
    judging self = {.arena.allocator = space->run.allocator, .error = space->run.error};
    if (cairn_space_ok(space) &&
        cairn_space_check(space, cairn_judge_init(&self.judge, host, rules, self.error))) {
        (void)cairn_space_check(space, revisions ? judge_revisions(&self, *revisions)
                                                 : cairn_validate(host, &history->world.selection,
                                                                  rules, NULL, self.error));
    }
    cairn_arena_free(&self.arena);
}

/* ---- Changing it ---- */

/* A version is what it is, whatever rule a merge has broken. */
static void let_pass(void *context, const cairn_error *finding) {
    (void)context, (void)finding;
}

static const cairn_rule_desc leniency = {sizeof leniency, .on_broken = let_pass};

/* The world has changed, so it is too late to fail. If its root cannot be had now, the version's
 * stands for it: at worst, the world then seems to have been edited. */
static void note_arrival(cairn_history *history, const cairn_digest *root) {
    if (cairn_space_ok(&history->space) && take_root_quietly(history) != CAIRN_OK) {
        cairn_tracker_free(history->world.tracker);
        history->world.tracker = NULL;
        history->world.tracked = *root;
    }
}

static void restore(cairn_history *history, const cairn_digest *root,
                    const cairn_migrations *migrations) {
    cairn_space *space = &history->space;
    cairn_cid cid = cairn_cid_from_digest(root);
    cairn_snapshot *snapshot = NULL;
    cairn_restore_desc desc =
        CAIRN_DESC(cairn_restore_desc, .rules = &leniency, .migrations = migrations);
    if (adopt_selection(history)) {
        desc.mode = CAIRN_RESTORE_IN_PLACE;
        desc.selection = &history->world.selection;
    }
    cairn_snapshot_desc reading =
        CAIRN_DESC(cairn_snapshot_desc, .allocator = space->run.allocator);
    if (cairn_space_ok(space) &&
        cairn_space_check(
            space, cairn_snapshot_new(space->own, &cid, &reading, &snapshot, space->run.error))) {
        (void)cairn_space_check(
            space, cairn_restore(history->desc.host, snapshot, &desc, space->run.error));
    }
    cairn_snapshot_free(snapshot);
    note_arrival(history, root);
}

static bool changes_layouts(const cairn_patch *difference) {
    bool changes = false;
    for (size_t i = 0; i < difference->delta.records.count; i++) {
        const cairn_delta_head *heads = difference->delta.records.items[i].heads;
        const cairn_stored_layout *before = heads[CAIRN_DIFF_BEFORE].layout;
        changes |= before && !cairn_delta_same_type(before, heads[CAIRN_DIFF_AFTER].layout);
    }
    return changes;
}

/* Some new layouts are beyond a patch, as a type that becomes a plain entity is. A restore makes
 * such types anew. */
static void patch(cairn_history *history, const cairn_digest *from, const cairn_digest *to) {
    cairn_space *space = &history->space;
    cairn_cid roots[] = {cairn_cid_from_digest(from), cairn_cid_from_digest(to)};
    cairn_patch *difference = NULL;
    if (cairn_digest_equal(from, to) ||
        !cairn_space_check(space, cairn_patch_between(&space->run.reader, &roots[0], &roots[1],
                                                      &space->run.allocator, &difference,
                                                      space->run.error))) {
        return;
    }
    cairn_status status = cairn_patch_apply(history->desc.host, difference,
                                            &CAIRN_DESC(cairn_patch_apply_desc, .rules = &leniency),
                                            space->run.error);
    if (status == CAIRN_ERROR_STATE && changes_layouts(difference)) {
        restore(history, to, NULL);
    } else {
        (void)cairn_space_check(space, status);
    }
    cairn_patch_free(difference);
}

void cairn_live_bring(cairn_history *history, const cairn_digest *from, const cairn_digest *to,
                      const cairn_migrations *migrations) {
    if (!cairn_space_ok(&history->space)) {
        return;
    }
    if (!from) {
        restore(history, to, migrations);
        return;
    }
    patch(history, from, to);
    if (is_partial(&history->world) && !cairn_digest_equal(from, to)) {
        note_arrival(history, to);
    }
}

void cairn_live_bind(cairn_history *history, cairn_heads version, const cairn_digest *root) {
    cairn_live_world *world = &history->world;
    memmove(world->version.items, version.ids, version.count * sizeof *version.ids);
    world->version.count = version.count;
    world->shown = *root;
    world->clean = is_partial(world) ? world->tracked : *root;
    world->is_bound = true;
}

cairn_status cairn_history_checkout(cairn_history *history, const cairn_heads *version,
                                    const cairn_checkout_desc *desc, cairn_error *error) {
    cairn_checkout_desc options;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &options, error));
    if (!history->desc.host) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "the history has no live world");
    }
    cairn_space *space = cairn_history_begin(history, error);
    cairn_live_world *world = &history->world;
    cairn_digest from = world->shown;
    if (!options.discard_edits) {
        cairn_live_demand_clean(history);
    }
    cairn_state state = cairn_history_state(history, version);
    cairn_cids heads = {0};
    if (version) {
        heads = cairn_graph_reduce(history, *version);
    } else {
        cairn_cids_append(history, &heads, cairn_history_heads(history));
    }
    (void)cairn_space_got_memory(
        space, CAIRN_RESERVE(&space->run.allocator, &world->version, heads.count));
    if (options.discard_edits && world->is_bound && cairn_space_ok(space)) {
        cairn_digest edited = cairn_live_root(history);
        if (is_partial(world)) {
            cairn_live_bring(history, &edited, &world->clean, NULL);
        } else {
            from = edited;
        }
    }
    cairn_live_bring(history, world->is_bound ? &from : NULL, &state.root, options.migrations);
    if (cairn_space_ok(space)) {
        cairn_live_bind(history, cairn_cids_view(&heads), &state.root);
    }
    CAIRN_HISTORY_FREE(history, &heads);
    cairn_states_tidy(history, true);
    return cairn_history_end(history);
}
