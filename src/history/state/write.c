/* Writes the blocks of an overlay that differ, the deepest entities first. */
#include "history/state/overlay.h"
#include "host/path.h"
#include "snapshot/compose.h"

typedef struct overlay_writer {
    cairn_overlay *overlay;
    cairn_space *space;
    cairn_block_writer blocks;
    cairn_buffer sections;
    cairn_buffer children;
    cairn_buffer order;
    cairn_buffer path;
} overlay_writer;

static void flush(overlay_writer *self) {
    (void)cairn_space_check(self->space, cairn_block_writer_flush(&self->blocks));
}

static bool was_content(const cairn_overlay_entity *entity) {
    return entity->stored_standing == CAIRN_STANDING_CONTENT;
}

static void load_child(void *context, const cairn_id *id) {
    cairn_overlay_get(context, id)->is_changed = true;
}

/* An entity that joins or leaves the content changes where its children are listed. */
static void load_relisted_children(cairn_overlay *overlay) {
    for (size_t i = 0; i < overlay->all.count; i++) {
        cairn_overlay_entity *entity = overlay->all.items[i];
        if (entity->facts.standing && was_content(entity) != cairn_overlay_is_content(entity)) {
            cairn_overlay_visit_stored_children(overlay, entity, load_child, overlay);
        }
    }
}

static void unlist(cairn_overlay *overlay, cairn_overlay_entity *entity) {
    cairn_overlay_entity *parent = entity->stored_parent;
    if (!was_content(entity) || (cairn_overlay_is_content(entity) && entity->parent == parent &&
                                 was_content(parent) == cairn_overlay_is_content(parent) &&
                                 cairn_bytes_equal(entity->facts.name, entity->stored.name))) {
        return;
    }
    if (!was_content(parent) || cairn_overlay_is_content(parent)) {
        cairn_bytes key;
        cairn_tree *tree =
            cairn_overlay_listing(overlay, parent, entity->stored.name, &entity->id, true, &key);
        cairn_tree_remove(tree, key);
        parent->is_changed = true;
    }
}

static void add_parts(overlay_writer *self, const cairn_overlay_entity *entity,
                      cairn_entity_block *block) {
    block->order = entity->facts.order;
    if (entity->has_order) {
        (void)cairn_space_check(
            self->space, cairn_order_compose(&self->blocks, (const cairn_id *)entity->order.data,
                                             entity->order.size / sizeof(cairn_id), &self->order));
        block->order = cairn_buffer_bytes(&self->order);
    }
    cairn_facts_write_sections(self->space, &entity->facts, &self->sections, block);
}

static cairn_bytes write_children(overlay_writer *self, const cairn_overlay_entity *entity) {
    if (!entity->children) {
        return entity->stored_children;
    }
    cairn_tree_write(entity->children, &self->blocks, &self->children);
    return cairn_buffer_bytes(&self->children);
}

/* A commit writes again the block that its world's tracker has just hashed. */
static void end_block(overlay_writer *self, size_t start, cairn_digest *digest) {
    const cairn_block *large = &self->space->large;
    if (large->bytes.size &&
        cairn_bytes_equal(cairn_encoded_since(&self->blocks.pending, start), large->bytes)) {
        memcpy(digest, large->cid.digest, sizeof *digest);
        cairn_buffer_roll_back(&self->blocks.pending, start);
    } else {
        cairn_block_writer_end(&self->blocks, digest);
    }
}

static void write_entity(overlay_writer *self, cairn_overlay_entity *entity) {
    const cairn_stored_layout *layout = entity->facts.layout;
    cairn_entity_block block = {.id = &entity->id,
                                .layout = layout ? &layout->hash : NULL,
                                .name = entity->facts.name,
                                .children = write_children(self, entity)};
    add_parts(self, entity, &block);
    size_t start = self->blocks.pending.size;
    cairn_entity_block_write(&block, &self->blocks.pending);
    end_block(self, start, &entity->digest);
    cairn_bytes key;
    cairn_tree *tree =
        cairn_overlay_listing(self->overlay, entity->parent, block.name, &entity->id, false, &key);
    cairn_tree_put(tree, key, &entity->digest);
}

/* Zero if it lies too deep. */
static size_t depth_of(const cairn_overlay_entity *entity) {
    size_t depth = 0;
    for (; cairn_overlay_is_content(entity); entity = entity->parent) {
        if (++depth > CAIRN_MAX_HIERARCHY_DEPTH) {
            return 0;
        }
    }
    return depth;
}

static void write_content(overlay_writer *self) {
    cairn_overlay *overlay = self->overlay;
    CAIRN_ARRAY(cairn_overlay_entity *) levels = {0};
    for (size_t i = 0; i < overlay->all.count; i++) {
        unlist(overlay, overlay->all.items[i]);
    }
    overlay->visit++;
    for (size_t i = 0; i < overlay->all.count && cairn_space_ok(self->space); i++) {
        cairn_overlay_entity *entity = overlay->all.items[i];
        if (!entity->is_changed || !cairn_overlay_is_content(entity)) {
            continue;
        }
        size_t depth = depth_of(entity);
        (void)cairn_space_check(self->space,
                                depth ? CAIRN_OK : cairn_fail_too_deep(self->space->run.error));
        while (levels.count < depth && cairn_space_ok(self->space)) {
            CAIRN_SPACE_PUSH(self->space, &levels, NULL);
        }
        for (; depth && depth <= levels.count && entity->visit != overlay->visit;
             depth--, entity = entity->parent) {
            entity->visit = overlay->visit;
            entity->next = levels.items[depth - 1];
            levels.items[depth - 1] = entity;
        }
    }
    while (levels.count && cairn_space_ok(self->space)) {
        for (cairn_overlay_entity *entity = levels.items[--levels.count]; entity;
             entity = entity->next) {
            write_entity(self, entity);
        }
        flush(self);
    }
    cairn_deallocate(&overlay->arena.allocator, (void *)levels.items);
}

static void write_reference(overlay_writer *self, cairn_overlay_entity *entity) {
    const cairn_stored_layout *layout = entity->is_defined ? entity->facts.layout : NULL;
    cairn_overlay_write_path(self->overlay, entity, &self->path);
    cairn_entity_block block = {
        .id = &entity->id,
        .parent = entity->parent == &self->overlay->root ? NULL : &entity->facts.parent,
        .layout = layout ? &layout->hash : NULL,
        .name = entity->facts.name,
        .path = cairn_buffer_bytes(&self->path)};
    if (entity->facts.standing == CAIRN_STANDING_DEFINITION) {
        add_parts(self, entity, &block);
    }
    cairn_entity_block_write(&block, &self->blocks.pending);
    cairn_block_writer_end(&self->blocks, &entity->digest);
}

static void write_references(overlay_writer *self, bool are_defined, cairn_digest *tree) {
    const cairn_overlay *overlay = self->overlay;
    CAIRN_ARRAY(cairn_reference) written = {0};
    for (size_t i = 0; i < overlay->references.count; i++) {
        cairn_overlay_entity *entity = overlay->references.items[i];
        if (entity->is_defined == are_defined) {
            write_reference(self, entity);
            CAIRN_SPACE_PUSH(self->space, &written, (cairn_reference){entity->id, &entity->digest});
        }
    }
    (void)cairn_space_check(
        self->space, cairn_references_compose(&self->blocks, written.items, written.count, tree));
    cairn_deallocate(&overlay->arena.allocator, written.items);
}

static void write_outline(overlay_writer *self, cairn_state *state) {
    cairn_overlay *overlay = self->overlay;
    bool has_changed = false;
    for (size_t i = 0; i < overlay->all.count; i++) {
        const cairn_overlay_entity *entity = overlay->all.items[i];
        cairn_outline_entry entry = {0};
        memcpy(entry.needs, entity->needs, sizeof entry.needs);
        if (cairn_overlay_is_content(entity)) {
            entry.parent = entity->facts.parent;
            entry.name = entity->facts.name;
        }
        state->size = state->size + cairn_overlay_is_content(entity) - was_content(entity);
        if (!cairn_outline_entry_same(&entry, &entity->stored)) {
            cairn_outline_set(overlay->outline, &self->blocks, &entity->id, &entry);
            has_changed = true;
        }
    }
    if (has_changed) {
        state->outline = cairn_outline_write(overlay->outline, &self->blocks);
    }
}

cairn_state cairn_overlay_write(cairn_overlay *overlay) {
    cairn_space *space = overlay->space;
    cairn_state state = overlay->base;
    cairn_overlay_settle(overlay);
    load_relisted_children(overlay);
    if (!cairn_space_ok(space)) {
        return state;
    }
    cairn_buffer empty = cairn_space_buffer(space);
    overlay_writer self = {overlay,           space,          .sections = empty,
                           .children = empty, .order = empty, .path = empty};
    cairn_block_writer_init(&self.blocks, &empty.allocator, &space->blocks, space->run.error);
    write_content(&self);
    cairn_root_block root = overlay->root_block;
    root.children = write_children(&self, &overlay->root);
    cairn_digest trees[2] = {{{0}}, {{0}}};
    if (overlay->rewrites_references && cairn_space_ok(space)) {
        write_references(&self, true, &trees[0]);
        write_references(&self, false, &trees[1]);
        root.definitions = &trees[0];
        root.outside = &trees[1];
    }
    (void)cairn_space_check(space, cairn_root_compose(&self.blocks, &root, &state.root));
    write_outline(&self, &state);
    cairn_block_writer_free(&self.blocks);
    cairn_space_release(space, &self.sections);
    cairn_space_release(space, &self.children);
    cairn_space_release(space, &self.order);
    cairn_space_release(space, &self.path);
    return state;
}
