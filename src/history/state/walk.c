/* Walks a root's trees breadth first, so that no hierarchy can exhaust the stack. */
#include "history/state/walk.h"

#include "base/hash.h"
#include "host/path.h"

size_t cairn_id_set_find(const cairn_id_set *set, const cairn_id *id) {
    cairn_index_search search = cairn_index_find(&set->index, cairn_hash_id(id));
    for (uint32_t item; cairn_index_next(&set->index, &search, &item);) {
        if (cairn_id_equal(&set->ids.items[item], id)) {
            return item;
        }
    }
    return set->ids.count;
}

size_t cairn_id_set_add(cairn_space *space, cairn_id_set *set, const cairn_id *id) {
    const cairn_allocator *allocator = &space->run.allocator;
    size_t number = cairn_id_set_find(set, id);
    if (number == set->ids.count &&
        cairn_space_got_memory(space, CAIRN_RESERVE(allocator, &set->ids, 1) &&
                                          cairn_index_add(allocator, &set->index, cairn_hash_id(id),
                                                          (uint32_t)number))) {
        set->ids.items[set->ids.count++] = *id;
    }
    return number;
}

void cairn_id_set_free(cairn_space *space, cairn_id_set *set) {
    cairn_deallocate(&space->run.allocator, set->ids.items);
    cairn_index_free(&space->run.allocator, &set->index);
    *set = (cairn_id_set){0};
}

cairn_root_block cairn_walk_read_root(cairn_space *space, const cairn_digest *root) {
    cairn_root_block block;
    cairn_bytes bytes = cairn_space_fetch(space, root);
    return cairn_space_check(space, cairn_root_block_read(bytes, &block, space->run.error))
               ? block
               : (cairn_root_block){0};
}

bool cairn_walk_read_block(cairn_space *space, const cairn_digest *digest, cairn_standing standing,
                           cairn_entity_block *block) {
    cairn_bytes bytes = cairn_space_fetch(space, digest);
    cairn_error *error = space->run.error;
    cairn_status status = standing == CAIRN_STANDING_CONTENT
                              ? cairn_entity_block_read(bytes, block, error)
                              : cairn_reference_block_read(bytes, block, error);
    if (status != CAIRN_OK) {
        cairn_error_in_block(error, digest);
    }
    return cairn_space_check(space, status);
}

typedef struct family {
    cairn_id parent;
    cairn_bytes children;
    size_t depth;
} family;

typedef struct walker {
    cairn_space *space;
    cairn_walk_fn *visit;
    void *context;
    cairn_standing standing;
    family current;
    CAIRN_ARRAY(family) families;
    /* This also stops a few blocks that link to each other many times from growing without bound.
     */
    cairn_id_set seen;
    cairn_arena arena;
} walker;

static cairn_status visit_entry(void *context, cairn_mst_entry entry) {
    walker *self = context;
    cairn_space *space = self->space;
    cairn_entity_block block;
    if (!cairn_walk_read_block(space, entry.value, self->standing, &block)) {
        return space->status;
    }
    cairn_facts facts = {.standing = self->standing,
                         .parent = block.parent ? *block.parent : self->current.parent};
    size_t count = self->seen.ids.count;
    if (cairn_id_set_add(space, &self->seen, block.id) < count) {
        return self->standing == CAIRN_STANDING_DEFINITION
                   ? CAIRN_OK
                   : cairn_fail_repeated_id(space->run.error, block.id);
    }
    if (self->standing == CAIRN_STANDING_CONTENT) {
        CAIRN_TRY(cairn_child_key_check(
            entry.key, &block, self->current.depth ? NULL : &facts.parent, space->run.error));
    }
    if (block.children.size) {
        CAIRN_SPACE_PUSH(space, &self->families,
                         (family){*block.id, block.children, self->current.depth + 1});
    }
    cairn_arena_reset(&self->arena);
    cairn_facts_read(space, &self->arena, &block, &facts);
    if (cairn_space_ok(space)) {
        self->visit(self->context, block.id, &facts);
    }
    return space->status;
}

void cairn_walk_entities(cairn_space *space, const cairn_digest *root, cairn_walk_fn *visit,
                         void *context) {
    cairn_diff_run *run = &space->run;
    walker self = {space, visit, context, CAIRN_STANDING_CONTENT,
                   .arena.allocator = run->allocator};
    cairn_root_block block = cairn_walk_read_root(space, root);
    CAIRN_SPACE_PUSH(space, &self.families, (family){.children = block.children});
    for (size_t i = 0; i < self.families.count && cairn_space_ok(space); i++) {
        self.current = self.families.items[i];
        (void)cairn_space_check(space, self.current.depth >= CAIRN_MAX_HIERARCHY_DEPTH
                                           ? cairn_fail_too_deep(run->error)
                                           : cairn_children_walk(&run->reader, &run->allocator,
                                                                 self.current.children, visit_entry,
                                                                 &self, run->error));
    }
    self.current = (family){0};
    for (size_t i = 0; i < 2 && cairn_space_ok(space); i++) {
        self.standing = i ? CAIRN_STANDING_OUTSIDE : CAIRN_STANDING_DEFINITION;
        (void)cairn_space_check(space, cairn_mst_walk(&run->reader, &run->allocator,
                                                      i ? block.outside : block.definitions,
                                                      visit_entry, &self, run->error));
    }
    cairn_arena_free(&self.arena);
    cairn_id_set_free(space, &self.seen);
    cairn_deallocate(&run->allocator, self.families.items);
}
