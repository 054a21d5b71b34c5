/* Finds the revisions between two roots, and applies them. */
#include "history/state/revision.h"

#include "history/state/walk.h"
#include "snapshot/diff/references.h"
#include "snapshot/diff/sort.h"
#include "snapshot/diff/walk.h"

static cairn_splice_list find_splices(cairn_space *space, cairn_arena *arena,
                                      cairn_splice_unit unit, cairn_bytes before,
                                      cairn_bytes after) {
    cairn_splices found = {0};
    cairn_splice_list list = {0};
    if (cairn_space_check(space, cairn_splices_find(&space->run.allocator, unit, before, after,
                                                    &found, space->run.error)) &&
        found.count) {
        cairn_splice *kept = cairn_space_allocate(space, arena, found.count, sizeof *kept);
        list = kept ? (cairn_splice_list){memcpy(kept, found.items, found.count * sizeof *kept),
                                          found.count}
                    : list;
    }
    cairn_deallocate(&space->run.allocator, found.items);
    return list;
}

cairn_splice_list cairn_revision_splices(cairn_space *space, cairn_arena *arena,
                                         const cairn_revision *revision, const cairn_diff_part *key,
                                         cairn_bytes path, cairn_bytes before, cairn_bytes after) {
    for (const cairn_text_edit *text = revision->texts; text; text = text->next) {
        if (text->key.layout == key->layout && cairn_part_compare_keys(&text->key, key) == 0 &&
            cairn_bytes_equal(text->path, path)) {
            return text->splices;
        }
    }
    return find_splices(space, arena, CAIRN_SPLICE_TEXT, before, after);
}

void cairn_comparison_open(cairn_space *space, const cairn_digest *before,
                           const cairn_digest *after, cairn_diff_run *run) {
    *run = (cairn_diff_run){.allocator = space->run.allocator,
                            .arena.allocator = space->run.allocator,
                            .reader = space->run.reader,
                            .layouts.arena = &run->arena,
                            .known = space->run.known};
    run->roots[CAIRN_DIFF_BEFORE] = cairn_walk_read_root(space, before);
    run->roots[CAIRN_DIFF_AFTER] = cairn_walk_read_root(space, after);
    run->error = space->run.error;
    if (cairn_space_ok(space) && cairn_space_check(space, cairn_diff_walk(run))) {
        (void)cairn_space_check(space, cairn_diff_walk_references(run));
    }
}

typedef struct finder {
    cairn_space *space;
    cairn_diff_run run;
    cairn_overlay earlier;
    CAIRN_ARRAY(cairn_revision) found;
} finder;

static bool is_content(const cairn_diff_node *node) {
    return node && node->role == CAIRN_DIFF_CONTENT;
}

static cairn_facts facts_on(finder *self, cairn_diff_side side, const cairn_id *id,
                            cairn_diff_node *node) {
    for (cairn_diff_role role = CAIRN_DIFF_DEFINITION; !node && role <= CAIRN_DIFF_OUTSIDE;
         role++) {
        (void)cairn_space_check(self->space,
                                cairn_diff_find_reference(&self->run, side, role, id, &node));
    }
    cairn_facts facts = {0};
    if (node && cairn_space_ok(self->space)) {
        cairn_entity_block block = cairn_diff_node_block(node);
        facts.standing = (cairn_standing)(CAIRN_STANDING_CONTENT - (int)node->role);
        facts.parent = *node->parent;
        cairn_facts_read(self->space, &self->space->run.arena, &block, &facts);
    }
    return facts;
}

static bool are_same(const cairn_facts *a, const cairn_facts *b) {
    return cairn_facts_are_alike(a, b) &&
           !cairn_part_changes_next(&(cairn_part_changes){.earlier = a, .later = b});
}

static void compare(finder *self, const cairn_id *id, cairn_diff_node *before,
                    cairn_diff_node *after) {
    cairn_space *space = self->space;
    cairn_arena *arena = &space->run.arena;
    /* Content whose own block is the same may still gain or lose a reference block. */
    if (!is_content(before) && !is_content(after) &&
        cairn_overlay_is_content(cairn_overlay_get(&self->earlier, id))) {
        return;
    }
    cairn_revision revision = {.id = *id,
                               .before = facts_on(self, CAIRN_DIFF_BEFORE, id, before),
                               .after = facts_on(self, CAIRN_DIFF_AFTER, id, after)};
    if (are_same(&revision.before, &revision.after)) {
        return;
    }
    if (cairn_standing_shows_parts(revision.after.standing) &&
        !cairn_bytes_equal(revision.before.order, revision.after.order)) {
        revision.order_before = cairn_facts_read_order(space, arena, revision.before.order);
        revision.order_after = cairn_facts_read_order(space, arena, revision.after.order);
        revision.reordering = find_splices(space, arena, CAIRN_SPLICE_ORDER, revision.order_before,
                                           revision.order_after);
    }
    CAIRN_SPACE_PUSH(space, &self->found, revision);
}

static cairn_bytes id_of(const void *item, cairn_diff_key *room) {
    (void)room;
    return cairn_bytes_at(item, sizeof(cairn_id));
}

cairn_revisions cairn_revisions_between(cairn_space *space, const cairn_state *before,
                                        const cairn_digest *after) {
    finder self = {.space = space};
    cairn_comparison_open(space, &before->root, after, &self.run);
    cairn_overlay_open(&self.earlier, space, before);
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        const cairn_diff_nodes *met = &self.run.met[side];
        for (size_t i = 0; i < met->all.count && cairn_space_ok(space); i++) {
            cairn_diff_node *node = met->all.items[i];
            if (side == CAIRN_DIFF_BEFORE) {
                compare(&self, node->id, node, node->partner);
            } else if (!node->partner) {
                compare(&self, node->id, NULL, node);
            }
        }
    }
    (void)cairn_space_check(space, CAIRN_DIFF_SORT(&space->run, &self.found, id_of));
    size_t count = self.found.count;
    cairn_revision *kept = cairn_space_allocate(space, &space->run.arena, count, sizeof *kept);
    count = kept && cairn_space_ok(space) ? count : 0;
    if (count) {
        memcpy(kept, self.found.items, count * sizeof *kept);
    }
    cairn_deallocate(&space->run.allocator, self.found.items);
    cairn_overlay_close(&self.earlier);
    cairn_diff_run_close(&self.run);
    return (cairn_revisions){kept, count};
}

cairn_revision *cairn_revisions_find(cairn_revisions revisions, const cairn_id *id) {
    for (size_t low = 0, high = revisions.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = cairn_id_compare(&revisions.items[middle].id, id);
        if (!order) {
            return &revisions.items[middle];
        }
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    return NULL;
}

void cairn_revisions_assign(cairn_overlay *overlay, cairn_revisions revisions) {
    overlay->refusal = CAIRN_ERROR_FORMAT;
    for (size_t i = 0; i < revisions.count; i++) {
        const cairn_revision *revision = &revisions.items[i];
        cairn_overlay_entity *entity = cairn_overlay_get(overlay, &revision->id);
        if (!cairn_overlay_shows_parts(entity) &&
            cairn_standing_shows_parts(revision->after.standing)) {
            cairn_overlay_clear(entity);
        }
        cairn_overlay_assign(overlay, entity, &revision->after);
        if (revision->reordering.count) {
            cairn_overlay_set_order(overlay, entity, revision->order_after);
        }
    }
}

cairn_state cairn_revisions_write(cairn_overlay *overlay, cairn_revisions revisions) {
    cairn_revisions_assign(overlay, revisions);
    cairn_state state = cairn_overlay_write(overlay);
    for (size_t i = 0; i < revisions.count && cairn_space_ok(overlay->space); i++) {
        const cairn_overlay_entity *entity = cairn_overlay_get(overlay, &revisions.items[i].id);
        if (entity->is_changed && cairn_overlay_is_content(entity)) {
            revisions.items[i].block_before = entity->stored_block;
            revisions.items[i].block_after = entity->digest;
        }
    }
    return state;
}

cairn_state cairn_revisions_apply(cairn_space *space, const cairn_state *before,
                                  cairn_revisions revisions) {
    cairn_overlay overlay;
    cairn_overlay_open(&overlay, space, before);
    cairn_state after = cairn_revisions_write(&overlay, revisions);
    cairn_overlay_close(&overlay);
    return after;
}
