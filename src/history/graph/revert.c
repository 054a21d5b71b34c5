/* Commits the opposite of a change, or its edits anew, by a three-way merge with the parents. */
#include "history/graph/history.h"
#include "history/merge/three_way.h"
#include "ipld/cid.h"

typedef enum action {
    REVERT,
    CHERRY_PICK,
    UNDO,
    REDO
} action;

/* Gives `ours` what `base` and `theirs` differ by. */
static cairn_state merge(cairn_history *history, action what, const cairn_state *base,
                         const cairn_digest *ours, const cairn_digest *theirs,
                         const cairn_migrations *migrations) {
    cairn_three_way job = {*base, {*ours, *theirs}, .skips_latest_only = what >= UNDO};
    job.desc = CAIRN_DESC(cairn_merge_desc, .migrations = migrations,
                          .rejects = history->desc.rejects, .context = history->desc.context,
                          .winner = what >= UNDO ? CAIRN_SIDE_OURS : CAIRN_SIDE_NEITHER);
    return cairn_space_ok(&history->space) ? cairn_three_way_merge(&history->space, &job) : *base;
}

static cairn_bytes value_in(cairn_space *space, const cairn_clash *clash,
                            const cairn_facts *facts) {
    cairn_buffer value = cairn_space_buffer(space);
    (void)cairn_clash_write_live(clash, facts, &value);
    cairn_bytes kept = cairn_space_keep(space, &space->run.arena, &value);
    cairn_buffer_free(&value);
    return kept;
}

static void decide(cairn_space *space, const cairn_revision *revision, const cairn_facts *current,
                   cairn_bytes entry, cairn_decisions *decisions) {
    cairn_clash clash;
    if (!cairn_clash_read(entry, &clash) || cairn_facts_have_conflict(&revision->before, entry) ||
        (clash.kind != CAIRN_CONFLICT_VALUE && clash.kind != CAIRN_CONFLICT_NAME &&
         clash.kind != CAIRN_CONFLICT_PARENT)) {
        return;
    }
    cairn_bytes written = value_in(space, &clash, &revision->after);
    bool is_live = cairn_bytes_equal(written, value_in(space, &clash, current));
    if (!cairn_bytes_equal(written, value_in(space, &clash, &revision->before)) &&
        (is_live || cairn_bytes_equal(written, clash.other))) {
        CAIRN_SPACE_PUSH(space, decisions, (cairn_decision){revision->id, entry, is_live});
    }
}

/* Where what a change wrote is in conflict with another's value, taking it back leaves that one. */
static cairn_state concede(cairn_space *space, const cairn_state *state,
                           cairn_revisions revisions) {
    cairn_overlay overlay;
    cairn_decisions decisions = {0};
    cairn_overlay_open(&overlay, space, state);
    for (size_t i = 0; i < revisions.count; i++) {
        const cairn_facts *current = &cairn_overlay_get(&overlay, &revisions.items[i].id)->facts;
        for (size_t k = 0; k < current->conflicts.count; k++) {
            decide(space, &revisions.items[i], current, current->conflicts.items[k].bytes,
                   &decisions);
        }
    }
    cairn_overlay_close(&overlay);
    cairn_state conceded =
        decisions.count ? cairn_decisions_apply(space, state, &decisions, CAIRN_OK) : *state;
    cairn_deallocate(&space->run.allocator, decisions.items);
    return conceded;
}

static cairn_digest take_back(cairn_history *history, action what, const cairn_state *current,
                              cairn_vertex *vertex) {
    cairn_state before = cairn_history_state_before(history, vertex);
    cairn_state after = cairn_history_state_after(history, vertex);
    cairn_state ours = concede(&history->space, current, cairn_history_revisions(history, vertex));
    return merge(history, what, &after, &ours.root, &before.root, NULL).root;
}

static cairn_digest pick(cairn_history *history, cairn_proposal *proposal, cairn_vertex *vertex) {
    cairn_space *space = &history->space;
    cairn_state before = cairn_history_state_before(history, vertex);
    cairn_state after = cairn_history_state_after(history, vertex);
    cairn_migrations *migrations = NULL;
    if (vertex->change.migration.size && cairn_space_ok(space)) {
        (void)cairn_space_check(space,
                                cairn_history_add_migration(history, vertex->change.migration,
                                                            &migrations, space->run.error));
        proposal->desc.migration =
            (const char *)cairn_space_copy(space, &space->run.arena, vertex->change.migration).data;
    }
    cairn_state merged =
        merge(history, CHERRY_PICK, &before, &proposal->before.root, &after.root, migrations);
    cairn_migrations_free(migrations);
    return merged.root;
}

/* ---- The actor's own changes ---- */

/* The latest that there is to undo or redo, other than those in `passed`. NULL if there is none. */
static cairn_vertex *find_own(cairn_history *history, action what, cairn_heads version,
                              cairn_cid_set *passed) {
    cairn_descent descent = {.history = history};
    cairn_descent_add(&descent, version, false);
    cairn_vertex *vertex;
    while ((vertex = cairn_descent_next(&descent)) != NULL && vertex != history->base) {
        const cairn_change_block *change = &vertex->change;
        const cairn_digest *cancelled = what == UNDO ? change->undoes : change->redoes;
        if (memcmp(&change->actor, &history->desc.actor, sizeof change->actor) != 0 ||
            cairn_cid_set_has(passed, &vertex->id)) {
            continue;
        }
        if (cancelled) {
            cairn_cid id = cairn_cid_from_digest(cancelled);
            (void)cairn_space_got_memory(
                &history->space, cairn_cid_set_has(passed, &id) ||
                                     cairn_cid_set_add(&history->space.run.allocator, passed, &id));
        } else if (change->operations.size || change->undoes) {
            break;
        }
    }
    CAIRN_HISTORY_FREE(history, &descent.queue);
    return vertex == history->base ? NULL : vertex;
}

static bool is_latest_only(cairn_history *history, cairn_vertex *vertex) {
    cairn_state before = cairn_history_state_before(history, vertex);
    cairn_state after = cairn_history_state_after(history, vertex);
    cairn_state undone = merge(history, UNDO, &after, &after.root, &before.root, NULL);
    return cairn_digest_equal(&undone.root, &after.root);
}

static cairn_vertex *choose(cairn_history *history, action what, cairn_heads version) {
    cairn_space *space = &history->space;
    cairn_cid_set passed = {0};
    cairn_vertex *vertex;
    while ((vertex = find_own(history, what, version, &passed)) != NULL && !vertex->change.undoes &&
           is_latest_only(history, vertex)) {
        (void)cairn_space_got_memory(
            space, cairn_cid_set_add(&space->run.allocator, &passed, &vertex->id));
    }
    cairn_cid_set_free(&space->run.allocator, &passed);
    return vertex && what == REDO && !vertex->change.undoes ? NULL : vertex;
}

/* ---- All four ---- */

static cairn_status act(cairn_history *history, action what, const cairn_cid *change,
                        const cairn_commit_desc *desc, cairn_cid *id, cairn_error *error) {
    cairn_space *space = cairn_history_begin(history, error);
    cairn_cid target = change ? *change : (cairn_cid){0};
    if (id) {
        *id = (cairn_cid){0};
    }
    cairn_proposal proposal = cairn_proposal_open(history, desc);
    proposal.desc = CAIRN_DESC(cairn_commit_desc, .message = proposal.desc.message,
                               .time = proposal.desc.time, .allow_empty = what >= UNDO);
    cairn_live_demand_clean(history);
    cairn_vertex *vertex = what >= UNDO ? choose(history, what, cairn_cids_view(&proposal.parents))
                                        : cairn_graph_get(history, &target);
    if (vertex && vertex == history->base) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_STATE,
                         "the history starts there, so what it changed is not known");
        cairn_history_name(history, &target, error);
    } else if (vertex) {
        cairn_digest root = what == CHERRY_PICK
                                ? pick(history, &proposal, vertex)
                                : take_back(history, what, &proposal.before, vertex);
        proposal.undoes = what == UNDO ? cairn_digest_in(&vertex->id) : NULL;
        proposal.redoes = what == REDO ? cairn_digest_in(&vertex->id) : NULL;
        cairn_proposal_commit(history, &proposal, &root, id);
    }
    CAIRN_HISTORY_FREE(history, &proposal.parents);
    return cairn_history_end(history);
}

cairn_status cairn_history_revert(cairn_history *history, const cairn_cid *change,
                                  const cairn_commit_desc *desc, cairn_cid *id,
                                  cairn_error *error) {
    return act(history, REVERT, change, desc, id, error);
}

cairn_status cairn_history_cherry_pick(cairn_history *history, const cairn_cid *change,
                                       const cairn_commit_desc *desc, cairn_cid *id,
                                       cairn_error *error) {
    return act(history, CHERRY_PICK, change, desc, id, error);
}

cairn_status cairn_history_undo(cairn_history *history, const cairn_commit_desc *desc,
                                cairn_cid *id, cairn_error *error) {
    return act(history, UNDO, NULL, desc, id, error);
}

cairn_status cairn_history_redo(cairn_history *history, const cairn_commit_desc *desc,
                                cairn_cid *id, cairn_error *error) {
    return act(history, REDO, NULL, desc, id, error);
}
