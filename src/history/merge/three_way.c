/* Folds the two sides over their base, and settles the conflicts that the caller has a winner for.
 */
#include "history/merge/three_way.h"

#include "base/descriptor.h"
#include "history/fold/fold.h"
#include "ipld/cid.h"
#include "ipld/store.h"

/* Where the rules favour the earlier change, a winner must be that. Otherwise the order follows
 * from the roots, so that it does not matter which is called ours. */
static size_t first_side(const cairn_three_way *job) {
    if (job->desc.winner) {
        return job->desc.winner == CAIRN_SIDE_OURS ? CAIRN_OURS : CAIRN_THEIRS;
    }
    return memcmp(&job->sides[CAIRN_OURS], &job->sides[CAIRN_THEIRS], sizeof(cairn_digest)) > 0;
}

/* The fold numbers the first side 1, and the second 2. */
static void fold_sides(cairn_fold *fold, const cairn_three_way *job, size_t first) {
    for (size_t turn = 0; turn < CAIRN_BOTH_SIDES; turn++) {
        size_t side = first ^ turn;
        fold->skips_latest_only = job->skips_latest_only && side == CAIRN_THEIRS;
        (void)cairn_fold_apply(
            fold, cairn_revisions_between(fold->space, &job->base, &job->sides[side]), NULL, 0);
    }
    for (size_t side = 0; side < CAIRN_BOTH_SIDES; side++) {
        for (size_t i = 0; i < job->doubtful[side].ids.count; i++) {
            cairn_overlay_flag(&fold->overlay,
                               cairn_overlay_get(&fold->overlay, &job->doubtful[side].ids.items[i]),
                               &(cairn_clash){.kind = CAIRN_CONFLICT_DUPLICATE},
                               side == first ? 2 : 1);
        }
    }
}

typedef struct umpire {
    cairn_space *space;
    const cairn_merge_desc *desc;
    size_t first;
    cairn_speller speller;
    cairn_decisions decisions;
} umpire;

static void decide(umpire *self, const cairn_overlay_entity *entity, cairn_clash_entry entry) {
    cairn_space *space = self->space;
    bool ours_lost = (entry.loser == 1) == (self->first == CAIRN_OURS);
    cairn_merge_side live = ours_lost ? CAIRN_SIDE_THEIRS : CAIRN_SIDE_OURS;
    cairn_merge_side winner = self->desc->winner;
    cairn_clash clash;
    /* Only a migration can make such a value live, and dropping it is no side's wish. */
    if (!entry.loser || !cairn_clash_read(entry.bytes, &clash) ||
        clash.kind == CAIRN_CONFLICT_UNCONVERTED) {
        return;
    }
    if (self->desc->choose) {
        cairn_conflict conflict =
            cairn_speller_spell(&self->speller, &entity->id, &entity->facts, entry.bytes);
        winner = cairn_space_ok(space) ? self->desc->choose(self->desc->context, &conflict, live)
                                       : CAIRN_SIDE_NEITHER;
    }
    if (winner) {
        CAIRN_SPACE_PUSH(space, &self->decisions,
                         (cairn_decision){entity->id, entry.bytes, winner != live});
    }
}

static cairn_state settle_conflicts(cairn_overlay *overlay, const cairn_merge_desc *desc,
                                    size_t first, cairn_state merged) {
    cairn_space *space = overlay->space;
    umpire self = {space, desc, .first = first};
    cairn_speller_open(&self.speller, space, &merged.root, &overlay->arena);
    for (size_t i = 0; i < overlay->all.count && cairn_space_ok(space); i++) {
        const cairn_overlay_entity *entity = overlay->all.items[i];
        for (size_t k = 0; cairn_overlay_shows_parts(entity) && k < entity->facts.conflicts.count;
             k++) {
            decide(&self, entity, entity->facts.conflicts.items[k]);
        }
    }
    cairn_speller_close(&self.speller);
    if (self.decisions.count) {
        merged = cairn_decisions_apply(space, &merged, &self.decisions, CAIRN_OK);
    }
    cairn_deallocate(&space->run.allocator, self.decisions.items);
    return merged;
}

cairn_state cairn_three_way_merge(cairn_space *space, const cairn_three_way *job) {
    cairn_fold fold;
    cairn_fold_open(&fold, space, &job->base);
    fold.overlay.migrations = job->desc.migrations;
    fold.rejects = job->desc.rejects;
    fold.context = job->desc.context;
    size_t first = first_side(job);
    fold_sides(&fold, job, first);
    cairn_state merged = cairn_fold_write(&fold);
    if (job->desc.winner || job->desc.choose) {
        merged = settle_conflicts(&fold.overlay, &job->desc, first, merged);
    }
    cairn_fold_close(&fold);
    return merged;
}

void cairn_space_hand_over(cairn_space *space, const cairn_digest *root, const cairn_store *store,
                           cairn_cid *cid) {
    cairn_store target;
    if (!cairn_space_ok(space) ||
        !cairn_space_check(space, cairn_store_for_writing(store, &target, space->run.error))) {
        return;
    }
    cairn_cid_set seen = {0};
    *cid = cairn_cid_from_digest(root);
    (void)cairn_space_send(space, space->own, cid, &seen, &target);
    cairn_cid_set_free(&space->run.allocator, &seen);
}

cairn_status cairn_merge(const cairn_store *store, const cairn_cid *base, const cairn_cid *ours,
                         const cairn_cid *theirs, const cairn_merge_desc *desc, cairn_cid *merged,
                         cairn_error *error) {
    if (!store || !base || !ours || !theirs || !merged) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "a merge needs a store, three roots and a place for the result");
    }
    cairn_three_way job = {0};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &job.desc, error));
    if (job.desc.winner > CAIRN_SIDE_THEIRS) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the winner is no side");
    }
    if (cairn_cid_equal(base, ours) || cairn_cid_equal(base, theirs)) {
        *merged = cairn_cid_equal(base, ours) ? *theirs : *ours;
        return CAIRN_OK;
    }
    cairn_space space;
    cairn_space_open(&space, &job.desc.allocator, error);
    cairn_space_borrow(&space, store);
    cairn_digest start = cairn_space_digest(&space, base);
    job.sides[CAIRN_OURS] = cairn_space_digest(&space, ours);
    job.sides[CAIRN_THEIRS] = cairn_space_digest(&space, theirs);
    job.base = cairn_state_survey(&space, &start);
    cairn_three_way_pair(&space, &job);
    cairn_state state = cairn_three_way_merge(&space, &job);
    if (job.origins.list.count && cairn_space_ok(&space)) {
        state = cairn_derivations_apply(&space, &job.origins, &state);
    }
    cairn_space_hand_over(&space, &state.root, store, merged);
    cairn_derivations_free(&space, &job.origins);
    cairn_id_set_free(&space, &job.doubtful[CAIRN_OURS]);
    cairn_id_set_free(&space, &job.doubtful[CAIRN_THEIRS]);
    cairn_space_close(&space);
    return space.status;
}
