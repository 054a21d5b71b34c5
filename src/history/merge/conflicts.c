/* The list of a root's conflicts that cairn/merge.h promises. */
#include "history/merge/three_way.h"
#include "snapshot/diff/sort.h"

typedef struct listed {
    cairn_conflict conflict;
    cairn_bytes entry;
} listed;

struct cairn_conflicts {
    cairn_arena arena;
    cairn_digest root;
    CAIRN_ARRAY(listed) all;
};

typedef struct lister {
    cairn_conflicts *list;
    cairn_speller speller;
} lister;

static void list_entity(void *context, const cairn_id *id, const cairn_facts *facts) {
    lister *self = context;
    cairn_space *space = self->speller.space;
    for (size_t i = 0; i < facts->conflicts.count; i++) {
        cairn_bytes entry =
            cairn_space_copy(space, &self->list->arena, facts->conflicts.items[i].bytes);
        listed item = {cairn_speller_spell(&self->speller, id, facts, entry), entry};
        CAIRN_SPACE_PUSH(space, &self->list->all, item);
    }
}

static cairn_bytes path_of(const void *item, cairn_diff_key *room) {
    (void)room;
    const listed *entry = item;
    return cairn_text(entry->conflict.path);
}

static void list(cairn_space *space, cairn_conflicts *conflicts) {
    cairn_root_block root = cairn_walk_read_root(space, &conflicts->root);
    const cairn_digest *type = NULL;
    if (!cairn_space_ok(space) ||
        !cairn_space_check(space,
                           cairn_mst_find(&space->run.reader, root.definitions,
                                          cairn_bytes_at(&space->ids.conflicts, sizeof(cairn_id)),
                                          &type, space->run.error)) ||
        !type) {
        return;
    }
    lister self = {.list = conflicts};
    cairn_speller_open(&self.speller, space, &conflicts->root, &conflicts->arena);
    cairn_walk_entities(space, &conflicts->root, list_entity, &self);
    cairn_speller_close(&self.speller);
    if (cairn_space_ok(space)) {
        (void)cairn_space_check(space, CAIRN_DIFF_SORT(&space->run, &conflicts->all, path_of));
    }
}

cairn_status cairn_conflicts_new(const cairn_store *store, const cairn_cid *root,
                                 const cairn_allocator *allocator, cairn_conflicts **conflicts,
                                 cairn_error *error) {
    if (!store || !root || !conflicts) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "listing conflicts needs a store, a root and a place for the result");
    }
    cairn_conflicts *made = *conflicts = cairn_allocate_zeroed(allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    cairn_space space;
    cairn_space_open(&space, allocator, error);
    cairn_space_borrow(&space, store);
    made->arena.allocator = space.run.allocator;
    made->root = cairn_space_digest(&space, root);
    list(&space, made);
    cairn_space_close(&space);
    if (!cairn_space_ok(&space)) {
        cairn_conflicts_free(made);
        *conflicts = NULL;
    }
    return space.status;
}

void cairn_conflicts_free(cairn_conflicts *conflicts) {
    if (conflicts) {
        cairn_allocator allocator = conflicts->arena.allocator;
        cairn_deallocate(&allocator, conflicts->all.items);
        cairn_arena_free(&conflicts->arena);
        cairn_deallocate(&allocator, conflicts);
    }
}

size_t cairn_conflicts_count(const cairn_conflicts *conflicts) {
    return conflicts->all.count;
}

const cairn_conflict *cairn_conflicts_at(const cairn_conflicts *conflicts, size_t index) {
    return index < conflicts->all.count ? &conflicts->all.items[index].conflict : NULL;
}

cairn_status cairn_conflicts_resolve(const cairn_conflicts *conflicts, const cairn_store *store,
                                     const cairn_resolution *resolutions, cairn_cid *root,
                                     cairn_error *error) {
    if (!store || !root || (conflicts->all.count && !resolutions)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "resolving needs a store, the resolutions and a place for the root");
    }
    cairn_space space;
    cairn_space_open(&space, &conflicts->arena.allocator, error);
    cairn_space_borrow(&space, store);
    cairn_decisions decisions = {0};
    for (size_t i = 0; i < conflicts->all.count; i++) {
        const listed *item = &conflicts->all.items[i];
        if (resolutions[i] > CAIRN_RESOLVE_TAKE_OTHER) {
            CAIRN_SPACE_FAIL(&space, CAIRN_ERROR_ARGUMENT, "resolution %zu is of no kind", i);
        } else if (resolutions[i] != CAIRN_RESOLVE_LATER) {
            CAIRN_SPACE_PUSH(&space, &decisions,
                             (cairn_decision){item->conflict.id, item->entry,
                                              resolutions[i] == CAIRN_RESOLVE_TAKE_OTHER});
        }
    }
    cairn_state state = {.root = conflicts->root};
    if (decisions.count) {
        state = cairn_state_survey(&space, &conflicts->root);
        state = cairn_decisions_apply(&space, &state, &decisions, CAIRN_ERROR_STATE);
    }
    cairn_space_hand_over(&space, &state.root, store, root);
    cairn_deallocate(&space.run.allocator, decisions.items);
    cairn_space_close(&space);
    return space.status;
}
