/* The exports that merge snapshots and resolve their conflicts, with no world. */
#include "ask.h"
#include "conflicts.h"

#include "cairn/merge.h"

enum {
    CONFLICT_PARTS = 8
};

static void describe(const cairn_conflict *conflict, cairn_bytes parts[CONFLICT_PARTS]) {
    const char *texts[] = {conflict->kind_name, conflict->path,  conflict->part,   conflict->member,
                           conflict->live,      conflict->other, conflict->message};
    parts[0] = (cairn_bytes){conflict->id.bytes, sizeof conflict->id.bytes};
    for (size_t i = 0; i < COUNT(texts); i++) {
        parts[i + 1] = text_part(texts[i]);
    }
}

cairn_status reply_conflicts(const cairn_store *store, const cairn_cid *root) {
    cairn_conflicts *conflicts;
    TRY(cairn_conflicts_new(store, root, NULL, &conflicts, &call_error));
    for (size_t i = 0; i < cairn_conflicts_count(conflicts); i++) {
        cairn_bytes parts[CONFLICT_PARTS];
        describe(cairn_conflicts_at(conflicts, i), parts);
        for (size_t j = 0; j < CONFLICT_PARTS; j++) {
            reply_bytes(parts[j].data, parts[j].size);
        }
    }
    cairn_conflicts_free(conflicts);
    return CAIRN_OK;
}

cairn_status resolve_conflicts(const cairn_store *store, cairn_bytes choices, cairn_cid *root) {
    cairn_resolution *resolutions = call_allocate(choices.size, sizeof *resolutions);
    if (!resolutions) {
        return CAIRN_ERROR_MEMORY;
    }
    for (size_t i = 0; i < choices.size; i++) {
        resolutions[i] = (cairn_resolution)choices.data[i];
    }
    cairn_conflicts *conflicts;
    TRY(cairn_conflicts_new(store, root, NULL, &conflicts, &call_error));
    cairn_status status =
        cairn_conflicts_count(conflicts) == choices.size
            ? cairn_conflicts_resolve(conflicts, store, resolutions, root, &call_error)
            : call_fail(CAIRN_ERROR_STATE, "the conflicts changed while they were being resolved");
    cairn_conflicts_free(conflicts);
    return status;
}

/* The answer's size is the side. */
static cairn_merge_side ask_side(void *context, const cairn_conflict *conflict,
                                 cairn_merge_side live) {
    (void)context;
    uint8_t side = (uint8_t)live;
    cairn_bytes parts[1 + CONFLICT_PARTS] = {{&side, 1}};
    describe(conflict, parts + 1);
    return (cairn_merge_side)ask(ASK_CHOOSE, parts, COUNT(parts), NULL, 0);
}

/* Gives the root's CAR file and its conflicts unless there has been a failure, and frees the store.
 */
static cairn_status finish(cairn_status status, cairn_store *store, const cairn_cid *root) {
    status = status == CAIRN_OK ? cairn_car_write(store, root, &call_output, &call_error) : status;
    status = status == CAIRN_OK ? reply_conflicts(store, root) : status;
    cairn_memory_store_free(store);
    return status;
}

EXPORT(js_merge, const uint8_t *base, size_t base_size, const uint8_t *ours, size_t ours_size,
       const uint8_t *theirs, size_t theirs_size, cairn_merge_side winner, bool chooses,
       const cairn_migrations *migrations) {
    cairn_bytes cars[] = {{base, base_size}, {ours, ours_size}, {theirs, theirs_size}};
    cairn_cid roots[COUNT(cars)];
    cairn_store *store;
    TRY(cairn_memory_store_new(NULL, &store, &call_error));
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; i < COUNT(cars) && status == CAIRN_OK; i++) {
        status = cairn_car_read(store, cars[i], &roots[i], &call_error);
    }
    cairn_cid merged;
    if (status == CAIRN_OK) {
        cairn_merge_desc desc =
            CAIRN_DESC(cairn_merge_desc, .migrations = migrations, .rejects = ask_rejects,
                       .winner = winner, .choose = chooses ? ask_side : NULL);
        status = cairn_merge(store, &roots[0], &roots[1], &roots[2], &desc, &merged, &call_error);
    }
    return finish(status, store, &merged);
}

/* With no choices, it only lists. */
EXPORT(js_resolve, const uint8_t *car, size_t size, const uint8_t *choices, size_t count) {
    cairn_store *store;
    cairn_cid root;
    TRY(cairn_memory_store_new(NULL, &store, &call_error));
    cairn_status status = cairn_car_read(store, (cairn_bytes){car, size}, &root, &call_error);
    if (status == CAIRN_OK && count) {
        status = resolve_conflicts(store, (cairn_bytes){choices, count}, &root);
    }
    return finish(status, store, &root);
}
