/* Which changes a branch has. */
#include "net/s3/lineage.h"

#include "ipld/cid.h"
#include "net/ids.h"

cairn_status cairn_lineage_start(cairn_lineage *lineage, const cairn_allocator *allocator,
                                 cairn_repo *repo, cairn_error *error) {
    *lineage = (cairn_lineage){.allocator = allocator, .repo = repo};
    const cairn_cid *base = &cairn_repo_describe(repo)->base;
    if (base->codec) {
        cairn_change change;
        CAIRN_TRY(cairn_repo_get_change(repo, base, &change, error));
        lineage->cut_clock = change.parents.count ? change.clock : 0;
    }
    return cairn_ids_add(allocator, &lineage->seen, cairn_history_heads(cairn_repo_history(repo)),
                         error);
}

void cairn_lineage_free(cairn_lineage *lineage) {
    cairn_cid_set_free(lineage->allocator, &lineage->seen);
    cairn_deallocate(lineage->allocator, lineage->edges.items);
}

/* Sees a change's parents if it is later than `floor`, and otherwise keeps it as an edge. */
static cairn_status pass(cairn_lineage *self, size_t member, uint64_t floor, cairn_error *error) {
    cairn_change change;
    CAIRN_TRY(cairn_repo_get_change(self->repo, &self->seen.members.items[member], &change, error));
    if (cairn_cid_equal(&change.id, &cairn_repo_describe(self->repo)->base)) {
        return CAIRN_OK;
    }
    if (change.clock > floor) {
        return cairn_ids_add(self->allocator, &self->seen, change.parents, error);
    }
    return CAIRN_PUSH(self->allocator, &self->edges, (cairn_lineage_edge){member, change.clock})
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(error);
}

static cairn_status walk_back_to(cairn_lineage *self, uint64_t floor, cairn_error *error) {
    for (size_t i = self->edges.count; i--;) {
        cairn_lineage_edge edge = self->edges.items[i];
        if (edge.clock > floor) {
            self->edges.items[i] = self->edges.items[--self->edges.count];
            CAIRN_TRY(pass(self, edge.member, floor, error));
        }
    }
    for (; self->dated < self->seen.members.count; self->dated++) {
        CAIRN_TRY(pass(self, self->dated, floor, error));
    }
    return CAIRN_OK;
}

cairn_status cairn_lineage_has(cairn_lineage *lineage, cairn_heads ids, bool *has,
                               cairn_error *error) {
    *has = true;
    for (size_t i = 0; i < ids.count && *has; i++) {
        if (!cairn_cid_set_has(&lineage->seen, &ids.ids[i])) {
            cairn_change change;
            cairn_status status = cairn_repo_get_change(lineage->repo, &ids.ids[i], &change, error);
            if (status != CAIRN_ERROR_NOT_FOUND) {
                CAIRN_TRY(status);
                CAIRN_TRY(walk_back_to(lineage, change.clock, error));
            }
            *has = cairn_cid_set_has(&lineage->seen, &ids.ids[i]);
        }
    }
    return CAIRN_OK;
}
