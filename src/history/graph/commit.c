/* Makes a change of the difference between a root and the state at its parents. */
#include "base/descriptor.h"
#include "base/utf8.h"
#include "history/access/access.h"
#include "history/graph/history.h"
#include "history/merge/three_way.h"

static void check_desc(cairn_space *space, const cairn_commit_desc *desc) {
    if (!cairn_utf8_is_valid(cairn_text(desc->message))) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_ARGUMENT, "the message is not UTF-8");
    }
    if (desc->time > CAIRN_MAX_TIME) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_ARGUMENT,
                         "the time is past the year 10000; it counts milliseconds");
    }
    if (!desc->store != !desc->root || (desc->splice_count && !desc->splices)) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_ARGUMENT,
                         "the store, the root or the splices are NULL");
    }
}

cairn_proposal cairn_proposal_open(cairn_history *history, const cairn_commit_desc *desc) {
    cairn_space *space = &history->space;
    cairn_live_world *world = &history->world;
    cairn_proposal proposal = {.moves_world = history->desc.host != NULL};
    if (!cairn_space_check(space, CAIRN_READ_DESC(desc, &proposal.desc, space->run.error))) {
        return proposal;
    }
    check_desc(space, &proposal.desc);
    if (proposal.desc.parents) {
        proposal.parents = cairn_graph_reduce(history, *proposal.desc.parents);
    } else {
        cairn_cids_append(history, &proposal.parents,
                          cairn_cids_view(world->is_bound ? &world->version : &history->heads));
    }
    cairn_heads parents = cairn_cids_view(&proposal.parents);
    if (parents.count > CAIRN_MAX_PARENTS) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_LIMIT,
                         "a change may have %d parents; first commit on some of the heads",
                         CAIRN_MAX_PARENTS);
    }
    (void)cairn_space_got_memory(
        space, CAIRN_RESERVE(&space->run.allocator, &world->version, parents.count + 1));
    if (history->base && cairn_space_ok(space)) {
        proposal.before = cairn_history_state(history, &parents);
    }
    return proposal;
}

static cairn_change_block describe(cairn_history *history, const cairn_proposal *proposal,
                                   const cairn_digest *root) {
    cairn_change_block change = {.parents = cairn_cids_view(&proposal->parents),
                                 .actor = history->desc.actor,
                                 .clock = proposal->desc.time,
                                 .message = cairn_text(proposal->desc.message),
                                 .merged =
                                     proposal->parents.count > 1 ? &proposal->before.root : NULL,
                                 .root = root,
                                 .undoes = proposal->undoes,
                                 .redoes = proposal->redoes};
    for (size_t i = 0; i < change.parents.count; i++) {
        const cairn_vertex *parent = cairn_graph_get(history, &change.parents.ids[i]);
        if (parent && parent->change.clock >= change.clock) {
            change.clock = parent->change.clock + 1;
        }
    }
    return change;
}

/* Encodes and signs a change. NULL on failure. */
static cairn_vertex *seal(cairn_history *history, const cairn_change_block *change) {
    cairn_space *space = &history->space;
    if (!cairn_space_ok(space)) {
        return NULL;
    }
    cairn_buffer block = cairn_space_buffer(space);
    cairn_buffer signature = block;
    cairn_change_block_write(change, &block);
    cairn_vertex unsigned_change = {.change = *change, .block = cairn_buffer_bytes(&block)};
    cairn_digest digest = cairn_sha256(space->run.reader.kernel, unsigned_change.block);
    unsigned_change.id = cairn_cid_from_digest(&digest);
    cairn_change entry = cairn_vertex_entry(&unsigned_change);
    (void)cairn_space_got_memory(space, !block.failed);
    CAIRN_HISTORY_CALL(history, "the change could not be signed", history->desc.sign,
                       history->desc.context, &entry, &signature);
    cairn_vertex *vertex =
        cairn_space_got_memory(space, !signature.failed) && cairn_space_ok(space)
            ? cairn_vertex_new(history, &entry.id, entry.block, cairn_buffer_bytes(&signature))
            : NULL;
    cairn_buffer_free(&block);
    cairn_buffer_free(&signature);
    return vertex;
}

/* ---- Moving the live world ----
 *
 * It goes just before the change is stored, since it can be taken back and that cannot. */

typedef struct world_move {
    cairn_history *history;
    const cairn_digest *shown; /* NULL if the world is bound to no version. */
    const cairn_digest *root;
    bool has_moved;
    bool knows_earlier;
    cairn_digest earlier; /* The root of a world that is not bound. */
} world_move;

static void move_world(void *context) {
    world_move *move = context;
    cairn_history *history = move->history;
    if (!move->shown && history->desc.storage) {
        move->knows_earlier = cairn_live_try_root(history, &move->earlier);
    }
    cairn_live_bring(history, move->shown, move->root, NULL);
    move->has_moved = cairn_space_ok(&history->space);
}

static void end_move(const world_move *move, cairn_heads version) {
    cairn_history *history = move->history;
    cairn_space *space = &history->space;
    cairn_status status = space->status;
    if (status == CAIRN_OK) {
        cairn_live_bind(history, version, move->root);
        return;
    }
    space->status = CAIRN_OK;
    if (move->has_moved && move->shown) {
        cairn_live_bring(history, move->root, move->shown, NULL);
    } else if (move->has_moved && move->knows_earlier) {
        cairn_live_bring(history, NULL, &move->earlier, NULL);
    }
    if (!cairn_space_ok(space) && history->world.is_bound) {
        /* What could not be taken back is no edit, and the next checkout will take it. */
        cairn_live_bind(history, cairn_cids_view(&history->world.version), move->root);
    }
    space->status = status;
}

/* ---- Committing ---- */

static void commit_first(cairn_history *history, const cairn_proposal *proposal,
                         const cairn_digest *root, cairn_cid *id) {
    cairn_space *space = &history->space;
    cairn_change_block change = describe(history, proposal, root);
    change.is_guarded = history->desc.is_guarded;
    cairn_live_describe(history, &change);
    if (proposal->desc.root) {
        cairn_states_check(history, &space->blocks, root);
    } else {
        cairn_live_judge(history, NULL, proposal->desc.rules);
    }
    world_move move = {.history = history, .root = root};
    bool moves = proposal->desc.root && proposal->moves_world;
    cairn_vertex *vertex = seal(history, &change);
    if (vertex) {
        cairn_history_found(history, vertex, vertex,
                            moves ? &(cairn_last_step){move_world, &move} : NULL);
    }
    if (history->base) {
        *id = history->base->id;
    }
    if (proposal->moves_world) {
        end_move(&move, (cairn_heads){id, 1});
    }
}

static cairn_id unless_deleted(void *context, const cairn_id *id) {
    const cairn_revision *revision = cairn_revisions_find(*(const cairn_revisions *)context, id);
    return revision && revision->before.standing == CAIRN_STANDING_CONTENT &&
                   !revision->after.standing
               ? (cairn_id){{0}}
               : *id;
}

/* The facts before a revision, less the references that its change's deletes take: nobody writes
 * those. */
static cairn_facts after_deletes(cairn_space *space, cairn_revisions *revisions,
                                 const cairn_facts *before) {
    cairn_facts facts = cairn_facts_copy(space, &space->run.arena, before);
    for (size_t i = facts.parts.count; i--;) {
        if (!cairn_part_map_ids(space, &space->run.arena,
                                (cairn_id_mapping){unless_deleted, revisions},
                                &facts.parts.items[i])) {
            CAIRN_ARRAY_ERASE(&facts.parts, i);
        }
    }
    return facts;
}

/* Gives the root without the conflicts on what the revisions overwrite, and makes them lead there.
 */
static cairn_digest drop_conflicts(cairn_space *space, const cairn_state *before,
                                   const cairn_digest *root, cairn_revisions *revisions) {
    bool drops = false;
    for (size_t i = 0; i < revisions->count; i++) {
        cairn_revision *revision = &revisions->items[i];
        size_t count = revision->after.conflicts.count;
        if (count) {
            cairn_facts earlier = after_deletes(space, revisions, &revision->before);
            cairn_clashes_drop_overwritten(space, &earlier, &revision->after);
        }
        drops |= revision->after.conflicts.count < count;
    }
    if (!drops) {
        return *root;
    }
    cairn_state after = cairn_revisions_apply(space, before, *revisions);
    *revisions = cairn_revisions_between(space, before, &after.root);
    return after.root;
}

/* Checks a change as a receiver will. NULL on failure. */
static cairn_vertex *make(cairn_history *history, const cairn_proposal *proposal,
                          cairn_revisions revisions, const cairn_digest *root) {
    cairn_space *space = &history->space;
    cairn_revisions_add_typing(space, &proposal->before, revisions, proposal->desc.splices,
                               proposal->desc.splice_count);
    cairn_change_block change = describe(history, proposal, root);
    change.first = cairn_digest_in(&history->first->id);
    change.migration = cairn_text(proposal->desc.migration);
    change.operations = cairn_operations_write(space, revisions);
    revisions = cairn_change_try(history, &change, &proposal->before, true);
    cairn_vertex *vertex = seal(history, &change);
    if (!vertex) {
        return NULL;
    }
    cairn_change_admit(history, vertex, &proposal->before.root);
    cairn_vertex *twin = cairn_graph_find(history, &vertex->id);
    if (twin || !cairn_space_ok(space)) {
        cairn_vertex_free(history, vertex);
        return twin;
    }
    vertex->revisions = revisions;
    vertex->has_revisions = true;
    return cairn_graph_add(history, vertex) ? vertex : NULL;
}

/* `shown` is the state that the world shows, or NULL. */
static void keep(cairn_history *history, const cairn_proposal *proposal, const cairn_vertex *vertex,
                 const cairn_digest *shown, const cairn_digest *root) {
    world_move move = {.history = history, .shown = shown, .root = root};
    cairn_last_step last = {move_world, &move};
    cairn_heads version =
        vertex ? (cairn_heads){&vertex->id, 1} : cairn_cids_view(&proposal->parents);
    if (!cairn_space_ok(&history->space)) {
        return;
    }
    if (vertex) {
        cairn_history_extend(history, version, NULL, proposal->moves_world ? &last : NULL);
    } else if (proposal->moves_world) {
        move_world(&move);
    }
    if (proposal->moves_world) {
        end_move(&move, version);
    }
}

static void commit_later(cairn_history *history, const cairn_proposal *proposal, cairn_digest root,
                         bool is_live, cairn_cid *id) {
    cairn_space *space = &history->space;
    const cairn_live_world *world = &history->world;
    cairn_digest shown = is_live ? root : world->shown;
    if (proposal->desc.pair_ids) {
        root = cairn_keep_paired_ids(space, &proposal->before.root, &root);
    }
    cairn_revisions revisions = cairn_revisions_between(space, &proposal->before, &root);
    if (is_live) {
        cairn_live_judge(history, &revisions, proposal->desc.rules);
    }
    cairn_state carried;
    bool may_lack_grants =
        is_live ? world->selection.root_count || world->selection.tag : proposal->desc.root != NULL;
    const cairn_change_block *first = &history->first->change;
    /* A live world has its conflicts in view, so its author is taken to mean what it ends. */
    cairn_act act = {first->is_guarded && !is_live ? &first->actor : &history->desc.actor,
                     &history->desc.actor, .before = proposal->before, .revisions = revisions};
    if (may_lack_grants && cairn_access_carry(space, &act, &carried)) {
        root = carried.root;
        shown = is_live && !proposal->desc.pair_ids ? root : shown;
        revisions = cairn_revisions_between(space, &proposal->before, &root);
    }
    root = drop_conflicts(space, &proposal->before, &root, &revisions);
    const cairn_vertex *vertex = revisions.count || proposal->desc.allow_empty
                                     ? make(history, proposal, revisions, &root)
                                     : NULL;
    if (!vertex && !cairn_digest_equal(&root, &proposal->before.root)) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_FORMAT,
                         "the snapshot is not in its only valid encoding");
    }
    keep(history, proposal, vertex, is_live || world->is_bound ? &shown : NULL, &root);
    if (vertex && cairn_space_ok(space)) {
        *id = vertex->id;
    }
}

void cairn_proposal_commit(cairn_history *history, cairn_proposal *proposal,
                           const cairn_digest *root, cairn_cid *id) {
    cairn_cid made = {0};
    cairn_digest wanted = root ? *root : cairn_live_root(history);
    if (cairn_space_ok(&history->space) && history->base) {
        commit_later(history, proposal, wanted, !root, &made);
    } else if (cairn_space_ok(&history->space)) {
        commit_first(history, proposal, &wanted, &made);
    }
    if (id) {
        *id = made;
    }
    cairn_states_tidy(history, true);
}

cairn_status cairn_history_commit(cairn_history *history, const cairn_commit_desc *desc,
                                  cairn_cid *id, cairn_error *error) {
    cairn_space *space = cairn_history_begin(history, error);
    cairn_proposal proposal = cairn_proposal_open(history, desc);
    cairn_digest root = {{0}};
    if (proposal.desc.root && cairn_space_ok(space)) {
        cairn_live_demand_clean(history);
        cairn_space_borrow(space, proposal.desc.store);
        root = cairn_space_digest(space, proposal.desc.root);
    }
    cairn_proposal_commit(history, &proposal, proposal.desc.root ? &root : NULL, id);
    CAIRN_HISTORY_FREE(history, &proposal.parents);
    return cairn_history_end(history);
}
