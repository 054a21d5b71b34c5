/* Loads an overlay's entities, and keeps their counts and doubts true as they are edited. */
#include "history/state/overlay.h"

#include "base/hash.h"
#include "history/state/walk.h"
#include "host/path.h"
#include "snapshot/compose.h"

void cairn_overlay_open(cairn_overlay *overlay, cairn_space *space, const cairn_state *base) {
    *overlay =
        (cairn_overlay){.space = space, .arena.allocator = space->run.allocator, .base = *base};
    overlay->root_block = cairn_walk_read_root(space, &base->root);
    overlay->outline = cairn_outline_open(space, &overlay->arena, base);
    overlay->root.parent = overlay->root.stored_parent = &overlay->root;
    overlay->root.stored_children = overlay->root_block.children;
}

void cairn_overlay_close(cairn_overlay *overlay) {
    const cairn_allocator *allocator = &overlay->arena.allocator;
    cairn_overlay_forget_conversions(overlay);
    cairn_deallocate(allocator, (void *)overlay->all.items);
    cairn_deallocate(allocator, (void *)overlay->references.items);
    cairn_deallocate(allocator, (void *)overlay->doubted.items);
    cairn_index_free(allocator, &overlay->by_id);
    cairn_index_free(allocator, &overlay->by_name);
    cairn_arena_free(&overlay->arena);
}

/* ---- Loading ---- */

cairn_overlay_entity *cairn_overlay_peek(const cairn_overlay *overlay, const cairn_id *id) {
    cairn_index_search search = cairn_index_find(&overlay->by_id, cairn_hash_id(id));
    for (uint32_t item; cairn_index_next(&overlay->by_id, &search, &item);) {
        if (cairn_id_equal(&overlay->all.items[item]->id, id)) {
            return overlay->all.items[item];
        }
    }
    return NULL;
}

cairn_tree *cairn_overlay_listing(cairn_overlay *overlay, cairn_overlay_entity *parent,
                                  cairn_bytes name, const cairn_id *id, bool as_stored,
                                  cairn_bytes *key) {
    cairn_space *space = overlay->space;
    bool is_top =
        (as_stored ? parent->stored_standing : parent->facts.standing) != CAIRN_STANDING_CONTENT;
    cairn_overlay_entity *holder = is_top ? &overlay->root : parent;
    if (!holder->children) {
        holder->children = cairn_tree_open(space, &overlay->arena, holder->stored_children);
    }
    space->scratch.size = 0;
    cairn_child_key_write(&space->scratch, holder == parent ? NULL : &parent->id, name, id);
    *key = cairn_buffer_bytes(&space->scratch);
    return cairn_space_got_memory(space, !space->scratch.failed) ? holder->children : NULL;
}

static const cairn_digest *find_stored(cairn_overlay *overlay, cairn_overlay_entity *parent,
                                       cairn_bytes name, const cairn_id *id) {
    cairn_bytes key;
    cairn_tree *tree = cairn_overlay_listing(overlay, parent, name, id, true, &key);
    return cairn_tree_find(tree, key);
}

static const cairn_digest *find_reference(cairn_overlay *overlay, const cairn_digest *tree,
                                          const cairn_id *id) {
    cairn_diff_run *run = &overlay->space->run;
    const cairn_digest *found = NULL;
    return cairn_space_ok(overlay->space) &&
                   cairn_space_check(overlay->space, cairn_mst_find(&run->reader, tree,
                                                                    cairn_bytes_at(id, sizeof *id),
                                                                    &found, run->error))
               ? found
               : NULL;
}

/* Apart, so that the recursion over ancestors has small frames. */
CAIRN_NOINLINE static void read_entity(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    cairn_facts *facts = &entity->facts;
    cairn_standing standing = CAIRN_STANDING_CONTENT;
    const cairn_digest *digest =
        find_stored(overlay, entity->parent, entity->stored.name, &entity->id);
    entity->stored_block = digest;
    for (; !digest && standing > CAIRN_STANDING_OUTSIDE; standing--) {
        digest = find_reference(overlay,
                                standing == CAIRN_STANDING_CONTENT ? overlay->root_block.definitions
                                                                   : overlay->root_block.outside,
                                &entity->id);
    }
    cairn_entity_block block;
    if (digest && cairn_walk_read_block(overlay->space, digest, standing, &block)) {
        facts->standing = entity->stored_standing = standing;
        facts->parent = block.parent ? *block.parent : entity->stored.parent;
        entity->stored_children = block.children;
        entity->last_shown = cairn_overlay_shows_parts(entity) ? standing : CAIRN_STANDING_ABSENT;
        cairn_facts_read(overlay->space, &overlay->arena, &block, facts);
        entity->stored_layout = facts->layout;
    }
}

/* A merge may be the first to need these two, so they wait as if they had been hidden. */
static void supply_built_in(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    const cairn_merge_ids *ids = &overlay->space->ids;
    if (cairn_id_equal(&entity->id, &ids->conflicts)) {
        if (!entity->stored_standing) {
            entity->facts.parent = ids->sync;
            entity->facts.name = cairn_text("Conflicts");
        }
        entity->facts.layout = cairn_space_conflicts_layout(overlay->space);
        entity->stored_layout = entity->facts.layout;
        entity->last_standing = entity->last_shown = CAIRN_STANDING_DEFINITION;
    } else if (cairn_id_equal(&entity->id, &ids->sync) && !entity->stored_standing) {
        entity->facts.name = cairn_text("sync");
        entity->last_standing = CAIRN_STANDING_OUTSIDE;
    }
}

static void join_kin(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    cairn_kin *kin = entity->parent == &overlay->root
                         ? NULL
                         : cairn_space_allocate(overlay->space, &overlay->arena, 1, sizeof *kin);
    if (kin) {
        *kin = (cairn_kin){entity, entity->parent->kin};
        entity->parent->kin = kin;
    }
}

static uint32_t hash_place(const cairn_overlay_entity *parent, cairn_bytes name) {
    return cairn_hash_bytes(cairn_hash_id(&parent->id), name);
}

static void index_name(cairn_overlay *overlay, const cairn_overlay_entity *entity) {
    (void)cairn_space_got_memory(overlay->space,
                                 !entity->facts.name.size ||
                                     cairn_index_add(&overlay->arena.allocator, &overlay->by_name,
                                                     hash_place(entity->parent, entity->facts.name),
                                                     entity->number));
}

static void list_reference(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    if (!entity->is_reference) {
        entity->is_reference = true;
        CAIRN_SPACE_PUSH(overlay->space, &overlay->references, entity);
    }
}

static cairn_overlay_entity *load(cairn_overlay *overlay, const cairn_id *id, size_t depth) {
    cairn_space *space = overlay->space;
    cairn_overlay_entity *entity =
        cairn_id_is_none(id) ? &overlay->root : cairn_overlay_peek(overlay, id);
    if (entity) {
        return entity;
    }
    if (depth == CAIRN_MAX_HIERARCHY_DEPTH) {
        (void)cairn_space_check(space, cairn_fail_too_deep(space->run.error));
    }
    entity = cairn_space_allocate(space, &overlay->arena, 1, sizeof *entity);
    const cairn_allocator *allocator = &overlay->arena.allocator;
    uint32_t number = (uint32_t)overlay->all.count;
    if (!entity || !cairn_space_ok(space) ||
        !cairn_space_got_memory(
            space, CAIRN_RESERVE(allocator, &overlay->all, 1) &&
                       cairn_index_add(allocator, &overlay->by_id, cairn_hash_id(id), number))) {
        return &overlay->root;
    }
    overlay->all.items[overlay->all.count++] = entity;
    entity->id = *id;
    entity->number = number;
    entity->stored = cairn_outline_get(overlay->outline, id);
    memcpy(entity->needs, entity->stored.needs, sizeof entity->needs);
    entity->parent = load(overlay, &entity->stored.parent, depth + 1);
    read_entity(overlay, entity);
    if (!cairn_overlay_shows_parts(entity)) {
        supply_built_in(overlay, entity);
    }
    if (!cairn_overlay_is_content(entity)) {
        entity->parent = load(overlay, &entity->facts.parent, depth + 1);
        index_name(overlay, entity);
    }
    entity->stored_parent = entity->parent;
    join_kin(overlay, entity);
    return entity;
}

cairn_overlay_entity *cairn_overlay_get(cairn_overlay *overlay, const cairn_id *id) {
    return load(overlay, id, 0);
}

/* It loads no entity, so it passes over the children of one that is yet to be loaded. */
void cairn_overlay_foresee(cairn_overlay *overlay, const cairn_id *ids, size_t count) {
    cairn_tree_search searches[CAIRN_MAX_FORESEEN] = {{0}};
    for (size_t i = 0; i < count; i++) {
        searches[i] = (cairn_tree_search){overlay->outline, cairn_bytes_at(&ids[i], sizeof *ids)};
    }
    cairn_trees_foresee(overlay->space, searches, count);
    for (size_t i = 0; i < count; i++) {
        cairn_outline_entry place = cairn_outline_get(overlay->outline, &ids[i]);
        cairn_overlay_entity *parent = cairn_id_is_none(&place.parent)
                                           ? &overlay->root
                                           : cairn_overlay_peek(overlay, &place.parent);
        cairn_bytes key = {0};
        searches[i].tree =
            parent ? cairn_overlay_listing(overlay, parent, place.name, &ids[i], true, &key) : NULL;
        searches[i].key = cairn_space_copy(overlay->space, &overlay->arena, key);
    }
    cairn_trees_foresee(overlay->space, searches, count);
}

static cairn_status load_reference(void *context, cairn_mst_entry entry) {
    cairn_overlay *overlay = context;
    cairn_id id = {{0}};
    memcpy(&id, entry.key.data, cairn_smaller(entry.key.size, sizeof id));
    list_reference(overlay, cairn_overlay_get(overlay, &id));
    return overlay->space->status;
}

void cairn_overlay_load_references(cairn_overlay *overlay) {
    cairn_diff_run *run = &overlay->space->run;
    for (size_t i = 0; i < 2 && !overlay->has_loaded_references && cairn_space_ok(overlay->space);
         i++) {
        const cairn_digest *tree =
            i ? overlay->root_block.outside : overlay->root_block.definitions;
        (void)cairn_space_check(overlay->space,
                                cairn_mst_walk(&run->reader, &run->allocator, tree, load_reference,
                                               overlay, run->error));
    }
    overlay->has_loaded_references = true;
}

static void load_walked(void *context, const cairn_id *id, const cairn_facts *facts) {
    (void)facts;
    (void)cairn_overlay_get(context, id);
}

void cairn_overlay_load_all(cairn_overlay *overlay) {
    cairn_walk_entities(overlay->space, &overlay->base.root, load_walked, overlay);
}

typedef struct child_visit {
    cairn_space *space;
    const cairn_id *top_parent; /* NULL unless the children are among the top entities. */
    void (*visit)(void *context, const cairn_id *id);
    void *context;
} child_visit;

static cairn_status visit_stored_child(void *context, cairn_mst_entry entry) {
    const child_visit *self = context;
    const uint8_t *key = entry.key.data;
    bool is_child = !self->top_parent ||
                    (entry.key.size > sizeof(cairn_id) && key[0] == CAIRN_KEY_UNDER_PARENT &&
                     memcmp(key + 1, self->top_parent, sizeof(cairn_id)) == 0);
    cairn_entity_block block;
    if (is_child &&
        cairn_walk_read_block(self->space, entry.value, CAIRN_STANDING_CONTENT, &block)) {
        self->visit(self->context, block.id);
    }
    return self->space->status;
}

void cairn_overlay_visit_stored_children(cairn_overlay *overlay, cairn_overlay_entity *parent,
                                         void (*visit)(void *context, const cairn_id *id),
                                         void *context) {
    cairn_diff_run *run = &overlay->space->run;
    bool are_tops = parent->stored_standing != CAIRN_STANDING_CONTENT;
    child_visit self = {overlay->space, are_tops ? &parent->id : NULL, visit, context};
    if (parent->stored.needs[CAIRN_NEED_MENTION] && cairn_space_ok(overlay->space)) {
        (void)cairn_space_check(
            overlay->space,
            cairn_children_walk(&run->reader, &run->allocator,
                                (are_tops ? &overlay->root : parent)->stored_children,
                                visit_stored_child, &self, run->error));
    }
}

static bool has_place(const cairn_overlay_entity *entity, const cairn_overlay_entity *parent,
                      cairn_bytes name) {
    return entity->facts.standing && entity->parent == parent &&
           cairn_bytes_equal(entity->facts.name, name);
}

cairn_overlay_entity *cairn_overlay_find_child(cairn_overlay *overlay, cairn_overlay_entity *parent,
                                               cairn_bytes name,
                                               const cairn_overlay_entity *except) {
    cairn_overlay_load_references(overlay);
    const cairn_digest *digest = find_stored(overlay, parent, name, &overlay->root.id);
    cairn_entity_block block;
    if (digest && cairn_walk_read_block(overlay->space, digest, CAIRN_STANDING_CONTENT, &block)) {
        cairn_overlay_entity *stored = cairn_overlay_get(overlay, block.id);
        if (stored != except && has_place(stored, parent, name)) {
            return stored;
        }
    }
    cairn_index_search search = cairn_index_find(&overlay->by_name, hash_place(parent, name));
    for (uint32_t item; cairn_index_next(&overlay->by_name, &search, &item);) {
        if (overlay->all.items[item] != except &&
            has_place(overlay->all.items[item], parent, name)) {
            return overlay->all.items[item];
        }
    }
    return NULL;
}

cairn_bytes cairn_overlay_order(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    if (!entity->has_order) {
        entity->has_order = true;
        entity->wanted_order = entity->order =
            cairn_facts_read_order(overlay->space, &overlay->arena, entity->facts.order);
    }
    return entity->order;
}

static void write_steps(const cairn_overlay *overlay, const cairn_overlay_entity *entity,
                        size_t left, cairn_buffer *path) {
    if (entity != &overlay->root && left) {
        write_steps(overlay, entity->parent, left - 1, path);
        cairn_path_append(path, entity->facts.name, &entity->id);
    }
}

void cairn_overlay_write_path(cairn_overlay *overlay, const cairn_overlay_entity *entity,
                              cairn_buffer *path) {
    path->size = 0;
    write_steps(overlay, entity, CAIRN_MAX_HIERARCHY_DEPTH, path);
}

void cairn_overlay_fail(cairn_overlay *overlay, const cairn_overlay_entity *entity,
                        cairn_status status, const char *cause) {
    cairn_space *space = overlay->space;
    cairn_error *error = space->run.error;
    CAIRN_SPACE_FAIL(space, status, "%s", cause);
    cairn_overlay_write_path(overlay, entity, &space->scratch);
    cairn_error_in_entity(error, cairn_buffer_bytes(&space->scratch));
}

/* ---- Editing ---- */

void cairn_overlay_doubt(cairn_overlay *overlay, cairn_overlay_entity *entity, unsigned doubts) {
    if (entity == &overlay->root) {
        return;
    }
    overlay->doubts |= doubts;
    if (entity && !entity->is_queued) {
        entity->is_queued = true;
        CAIRN_SPACE_PUSH(overlay->space, &overlay->doubted, entity);
    }
    if (entity) {
        entity->doubts |= (uint8_t)doubts;
    }
}

typedef struct counter {
    cairn_overlay *overlay;
    int change;
} counter;

static void count_need(void *context, const cairn_id *id, cairn_need need) {
    const counter *self = context;
    cairn_overlay_entity *entity = cairn_overlay_get(self->overlay, id);
    entity->needs[need] += (uint32_t)self->change;
    bool matters = need != CAIRN_NEED_MENTION || !cairn_overlay_is_content(entity);
    if (matters && entity->needs[need] == (self->change > 0)) {
        list_reference(self->overlay, entity);
        self->overlay->doubts |= CAIRN_DOUBT_REFERENCES;
    }
}

static void ignore_need(void *context, const cairn_id *id, cairn_need need) {
    (void)context, (void)id, (void)need;
}

/* Only what the content needs is counted. */
static cairn_need_visitor counting(counter *room, cairn_overlay *overlay,
                                   const cairn_overlay_entity *entity, int change) {
    *room = (counter){overlay, change};
    return (cairn_need_visitor){cairn_overlay_is_content(entity) ? count_need : ignore_need, room};
}

static void count_one(cairn_overlay *overlay, const cairn_overlay_entity *entity,
                      const cairn_id *id, cairn_need need, int change) {
    if (cairn_overlay_is_content(entity) && !cairn_id_is_none(id)) {
        count_need(&(counter){overlay, change}, id, need);
    }
}

static void count_part(cairn_overlay *overlay, const cairn_overlay_entity *entity,
                       const cairn_diff_part *part, int change) {
    counter room;
    cairn_part_visit_needs(overlay->space, &entity->id, part,
                           counting(&room, overlay, entity, change));
}

/* False if the entity must be left alone. */
static bool edit(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    entity->is_changed = true;
    if (entity->facts.standing && !cairn_overlay_is_content(entity)) {
        overlay->doubts |= CAIRN_DOUBT_REFERENCES;
    }
    return entity != &overlay->root && cairn_space_ok(overlay->space);
}

static void note_place(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    if (entity->facts.standing) {
        index_name(overlay, entity);
        cairn_overlay_doubt(overlay, entity, CAIRN_DOUBT_NAME | CAIRN_DOUBT_CYCLE);
        cairn_overlay_doubt(overlay, entity->parent, CAIRN_DOUBT_ORDER);
    }
}

static void note_pair(cairn_overlay *overlay, cairn_overlay_entity *entity,
                      const cairn_diff_part *part) {
    cairn_new_pair *pair =
        part->mark == CAIRN_MARK_NONE && cairn_part_is_pair(part)
            ? cairn_space_allocate(overlay->space, &overlay->arena, 1, sizeof *pair)
            : NULL;
    if (pair) {
        *pair = (cairn_new_pair){part->first, part->second, entity->new_pairs};
        entity->new_pairs = pair;
    }
}

void cairn_overlay_set_standing(cairn_overlay *overlay, cairn_overlay_entity *entity,
                                cairn_standing standing) {
    cairn_standing earlier = entity->facts.standing;
    if (earlier == standing || !edit(overlay, entity)) {
        return;
    }
    counter room;
    cairn_facts_visit_needs(overlay->space, &entity->id, &entity->facts,
                            counting(&room, overlay, entity, -1));
    entity->facts.standing = standing;
    cairn_facts_visit_needs(overlay->space, &entity->id, &entity->facts,
                            counting(&room, overlay, entity, 1));
    entity->last_standing = earlier;
    if (cairn_standing_shows_parts(standing)) {
        entity->last_shown = standing;
        for (size_t i = 0; !cairn_standing_shows_parts(earlier) && i < entity->facts.parts.count;
             i++) {
            note_pair(overlay, entity, &entity->facts.parts.items[i]);
        }
        cairn_overlay_doubt(overlay, entity,
                            CAIRN_DOUBT_PARTS | CAIRN_DOUBT_ORDER |
                                (entity->facts.layout ? CAIRN_DOUBT_LAYOUTS : 0));
    } else if (cairn_standing_shows_parts(earlier)) {
        entity->hidden_by = overlay->change;
    }
    if (earlier || standing != CAIRN_STANDING_CONTENT) {
        list_reference(overlay, entity);
        overlay->doubts |= CAIRN_DOUBT_REFERENCES;
    }
    cairn_overlay_doubt(overlay, entity->parent, CAIRN_DOUBT_ORDER);
    if (!earlier) {
        note_place(overlay, entity);
    }
}

void cairn_overlay_set_parent(cairn_overlay *overlay, cairn_overlay_entity *entity,
                              const cairn_id *parent) {
    if (cairn_id_equal(&entity->facts.parent, parent) || !edit(overlay, entity)) {
        return;
    }
    if (entity->facts.standing) {
        entity->moved_from = entity->moved_from ? entity->moved_from : entity->parent;
        cairn_overlay_doubt(overlay, entity->parent, CAIRN_DOUBT_ORDER);
        overlay->doubts |= CAIRN_DOUBT_REFERENCES;
    }
    count_one(overlay, entity, &entity->facts.parent, CAIRN_NEED_MENTION, -1);
    count_one(overlay, entity, parent, CAIRN_NEED_MENTION, 1);
    entity->facts.parent = *parent;
    entity->parent = cairn_overlay_get(overlay, parent);
    join_kin(overlay, entity);
    note_place(overlay, entity);
}

void cairn_overlay_set_name(cairn_overlay *overlay, cairn_overlay_entity *entity,
                            cairn_bytes name) {
    if (!cairn_bytes_equal(entity->facts.name, name) && edit(overlay, entity)) {
        entity->facts.name = name;
        if (entity->facts.standing) {
            index_name(overlay, entity);
            cairn_overlay_doubt(overlay, entity, CAIRN_DOUBT_NAME | CAIRN_DOUBT_REFERENCES);
        }
    }
}

void cairn_overlay_set_layout(cairn_overlay *overlay, cairn_overlay_entity *entity,
                              const cairn_stored_layout *layout) {
    if (entity->facts.layout != layout && edit(overlay, entity)) {
        counter room;
        cairn_layout_visit_needs(entity->facts.layout, counting(&room, overlay, entity, -1));
        cairn_layout_visit_needs(layout, counting(&room, overlay, entity, 1));
        entity->facts.layout = layout;
        cairn_overlay_doubt(overlay, entity,
                            CAIRN_DOUBT_LAYOUTS | CAIRN_DOUBT_REFERENCES | CAIRN_DOUBT_ORDER);
    }
}

void cairn_overlay_set_order(cairn_overlay *overlay, cairn_overlay_entity *entity,
                             cairn_bytes ids) {
    if (edit(overlay, entity)) {
        entity->has_order = true;
        entity->wanted_order = entity->order = ids;
        cairn_overlay_doubt(overlay, entity, CAIRN_DOUBT_ORDER);
    }
}

void cairn_overlay_put_part(cairn_overlay *overlay, cairn_overlay_entity *entity,
                            cairn_diff_part part) {
    cairn_diff_part *slot = cairn_facts_find(&entity->facts, &part);
    if (cairn_part_same(slot, &part) || !edit(overlay, entity)) {
        return;
    }
    bool is_alike = slot && slot->layout == part.layout;
    if (!is_alike || cairn_layout_holds(part.layout->layout, CAIRN_REFERENCE_KINDS)) {
        count_part(overlay, entity, &part, 1);
        if (slot) {
            count_part(overlay, entity, slot, -1);
        }
    }
    if (!is_alike) {
        cairn_overlay_doubt(overlay, entity, CAIRN_DOUBT_PARTS | CAIRN_DOUBT_ORDER);
    }
    if (!slot) {
        note_pair(overlay, entity, &part);
        slot = CAIRN_ARENA_INSERT(overlay->space, &overlay->arena, &entity->facts.parts,
                                  cairn_facts_seek(&entity->facts, &part));
    }
    if (slot) {
        *slot = part;
    }
}

void cairn_overlay_remove_part(cairn_overlay *overlay, cairn_overlay_entity *entity,
                               cairn_diff_part key) {
    const cairn_diff_part *part = cairn_facts_find(&entity->facts, &key);
    if (part && edit(overlay, entity)) {
        size_t at = (size_t)(part - entity->facts.parts.items);
        count_part(overlay, entity, part, -1);
        CAIRN_ARRAY_ERASE(&entity->facts.parts, at);
        cairn_overlay_doubt(overlay, entity, CAIRN_DOUBT_ORDER);
    }
}

void cairn_overlay_put_conflict(cairn_overlay *overlay, cairn_overlay_entity *entity,
                                cairn_clash_entry entry) {
    size_t at;
    if (cairn_facts_seek_conflict(&entity->facts, entry.bytes, &at)) {
        /* One that a fold makes again is that fold's to withdraw. */
        uint32_t *loser = &entity->facts.conflicts.items[at].loser;
        *loser = *loser ? *loser : entry.loser;
        return;
    }
    if (!edit(overlay, entity)) {
        return;
    }
    cairn_clash_entry *slot =
        CAIRN_ARENA_INSERT(overlay->space, &overlay->arena, &entity->facts.conflicts, at);
    if (slot) {
        *slot = entry;
    }
    if (entity->facts.conflicts.count == 1) {
        count_one(overlay, entity, &overlay->space->ids.conflicts, CAIRN_NEED_LAYOUT, 1);
    }
}

void cairn_overlay_remove_conflict(cairn_overlay *overlay, cairn_overlay_entity *entity,
                                   cairn_bytes entry) {
    size_t at;
    if (cairn_facts_seek_conflict(&entity->facts, entry, &at) && edit(overlay, entity)) {
        CAIRN_ARRAY_ERASE(&entity->facts.conflicts, at);
        if (!entity->facts.conflicts.count) {
            count_one(overlay, entity, &overlay->space->ids.conflicts, CAIRN_NEED_LAYOUT, -1);
        }
    }
}

void cairn_overlay_clear(cairn_overlay_entity *entity) {
    entity->facts.layout = NULL;
    entity->facts.parts.count = entity->facts.conflicts.count = 0;
    entity->last_shown = CAIRN_STANDING_ABSENT;
    entity->hidden_by = 0;
    entity->has_order = true;
    entity->wanted_order = entity->order = (cairn_bytes){0};
}

void cairn_overlay_assign(cairn_overlay *overlay, cairn_overlay_entity *entity,
                          const cairn_facts *facts) {
    if (facts->standing) {
        cairn_overlay_set_parent(overlay, entity, &facts->parent);
        cairn_overlay_set_name(overlay, entity, facts->name);
    }
    cairn_overlay_set_standing(overlay, entity, facts->standing);
    if (!cairn_standing_shows_parts(facts->standing)) {
        return;
    }
    cairn_overlay_set_layout(overlay, entity, facts->layout);
    for (size_t i = 0; i < facts->parts.count; i++) {
        cairn_overlay_put_part(overlay, entity, facts->parts.items[i]);
    }
    for (size_t i = entity->facts.parts.count;
         i-- && entity->facts.parts.count > facts->parts.count;) {
        if (!cairn_facts_find(facts, &entity->facts.parts.items[i])) {
            cairn_overlay_remove_part(overlay, entity, entity->facts.parts.items[i]);
        }
    }
    for (size_t i = 0; i < facts->conflicts.count; i++) {
        cairn_overlay_put_conflict(overlay, entity, facts->conflicts.items[i]);
    }
    for (size_t i = entity->facts.conflicts.count; i--;) {
        cairn_bytes entry = entity->facts.conflicts.items[i].bytes;
        if (!cairn_facts_have_conflict(facts, entry)) {
            cairn_overlay_remove_conflict(overlay, entity, entry);
        }
    }
}

static const char *need_for_repair(cairn_conflict_kind kind) {
    switch (kind) {
    case CAIRN_CONFLICT_CYCLE:
        return "it would be its own ancestor or base, or lie too deep";
    case CAIRN_CONFLICT_NAME_TAKEN:
        return "a sibling has that name";
    case CAIRN_CONFLICT_DELETED:
        return "it would be gone, though other entities need it";
    case CAIRN_CONFLICT_LAYOUT:
        return "its layout would nest one that the nested type no longer has";
    default:
        return "a value would not have its type's layout, and does not convert to it";
    }
}

void cairn_overlay_flag(cairn_overlay *overlay, cairn_overlay_entity *entity,
                        const cairn_clash *clash, uint32_t loser) {
    if (overlay->refusal != CAIRN_OK) {
        cairn_overlay_fail(overlay, entity, overlay->refusal, need_for_repair(clash->kind));
        return;
    }
    overlay->kinds_flagged |= 1U << clash->kind;
    cairn_buffer entry = cairn_space_buffer(overlay->space);
    cairn_clash_write(clash, &entry);
    cairn_overlay_put_conflict(
        overlay, entity,
        (cairn_clash_entry){cairn_space_keep(overlay->space, &overlay->arena, &entry), loser});
    cairn_buffer_free(&entry);
}
