/* A snapshot of as much as an actor may read. */
#include "net/server/server.h"

#include "cairn/world.h"

typedef struct filter {
    const cairn_allocator *allocator;
    const cairn_host *host;
    CAIRN_ARRAY(char *) roots;
    bool has_failed;
} filter;

static bool add_root(void *context, const cairn_grant *grant) {
    filter *readable = context;
    cairn_entity entity;
    if (grant->level >= CAIRN_GRANT_READ && grant->path && grant->path[0] &&
        cairn_path_find(readable->host, grant->path, &entity, NULL) == CAIRN_OK) {
        char *path = cairn_duplicate(readable->allocator, cairn_text(grant->path));
        readable->has_failed = !path || !CAIRN_PUSH(readable->allocator, &readable->roots, path);
        cairn_deallocate(readable->allocator, readable->has_failed ? path : NULL);
    }
    return !readable->has_failed;
}

/* The history has judged the values, and a merge may have left one that breaks a rule. */
static void pass_over(void *context, const cairn_error *finding) {
    (void)context;
    (void)finding;
}

static cairn_status load(cairn_history *history, const filter *readable,
                         const cairn_rule_desc *rules, cairn_error *error) {
    cairn_cid root;
    cairn_snapshot *snapshot = NULL;
    CAIRN_TRY(cairn_history_root(history, NULL, &root, error));
    CAIRN_TRY(cairn_snapshot_new(
        cairn_history_blocks(history), &root,
        &CAIRN_DESC(cairn_snapshot_desc, .allocator = *readable->allocator), &snapshot, error));
    cairn_status status = cairn_restore(readable->host, snapshot,
                                        &CAIRN_DESC(cairn_restore_desc, .rules = rules), error);
    cairn_snapshot_free(snapshot);
    return status;
}

static cairn_status save(cairn_history *granting, const cairn_actor *actor, cairn_repo *state,
                         filter *readable, cairn_buffer *car, cairn_error *error) {
    cairn_rule_desc rules = CAIRN_DESC(cairn_rule_desc, .on_broken = pass_over);
    CAIRN_TRY(load(cairn_repo_history(state), readable, &rules, error));
    cairn_access_answer answer;
    CAIRN_TRY(cairn_history_access(granting, &CAIRN_DESC(cairn_access_question, .actor = *actor),
                                   &answer, error));
    bool is_whole = answer.level >= CAIRN_GRANT_READ;
    if (!is_whole) {
        CAIRN_TRY(cairn_history_grants(granting, actor, add_root, readable, error));
    }
    if (readable->has_failed) {
        return CAIRN_FAIL_MEMORY(error);
    }
    /* A selection with no roots would be everything. */
    if (!is_whole && !readable->roots.count) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DENIED, "the key may read nothing on this branch");
    }
    cairn_selection selection =
        CAIRN_DESC(cairn_selection, .roots = (const char *const *)readable->roots.items,
                   .root_count = readable->roots.count);
    return cairn_save(readable->host,
                      &CAIRN_DESC(cairn_save_desc, .selection = &selection, .rules = &rules,
                                  .blobs = cairn_repo_blobs(state)),
                      car, NULL, error);
}

cairn_status cairn_filtered_snapshot(cairn_history *granting, const cairn_actor *actor,
                                     cairn_repo *state, cairn_buffer *car, cairn_error *error) {
    cairn_world *world = NULL;
    CAIRN_TRY(
        cairn_world_new(&CAIRN_DESC(cairn_world_desc, .allocator = car->allocator), &world, error));
    filter readable = {.allocator = &car->allocator, .host = cairn_world_host(world)};
    cairn_status status = save(granting, actor, state, &readable, car, error);
    for (size_t i = 0; i < readable.roots.count; i++) {
        cairn_deallocate(&car->allocator, readable.roots.items[i]);
    }
    cairn_deallocate(&car->allocator, readable.roots.items);
    cairn_world_free(world);
    return status;
}
