/* Builds and edits outlines. An entry is the block [needs..., parent, name]. */
#include "history/state/outline.h"

#include "history/state/walk.h"

cairn_tree *cairn_outline_open(cairn_space *space, cairn_arena *arena, const cairn_state *state) {
    return cairn_tree_open(space, arena, cairn_space_fetch(space, &state->outline));
}

cairn_outline_entry cairn_outline_get(cairn_tree *outline, const cairn_id *id) {
    cairn_outline_entry entry = {0};
    const cairn_digest *digest = cairn_tree_find(outline, cairn_bytes_at(id, sizeof *id));
    if (digest) {
        cairn_cursor in = cairn_cursor_over(cairn_space_fetch(outline->space, digest), NULL);
        (void)cairn_cbor_read_list(&in);
        for (size_t i = 0; i < CAIRN_NEED_COUNT; i++) {
            entry.needs[i] = (uint32_t)cairn_cbor_read_unsigned(&in);
        }
        if (!cairn_cbor_accept_byte(&in, CAIRN_CBOR_NULL)) {
            entry.parent = *cairn_cbor_read_id(&in);
        }
        entry.name = cairn_cbor_read_bytes(&in);
    }
    return entry;
}

bool cairn_outline_entry_same(const cairn_outline_entry *a, const cairn_outline_entry *b) {
    return memcmp(a->needs, b->needs, sizeof a->needs) == 0 &&
           cairn_id_equal(&a->parent, &b->parent) && cairn_bytes_equal(a->name, b->name);
}

void cairn_outline_set(cairn_tree *outline, cairn_block_writer *writer, const cairn_id *id,
                       const cairn_outline_entry *entry) {
    cairn_bytes key = cairn_bytes_at(id, sizeof *id);
    if (!outline || cairn_outline_entry_same(entry, &(cairn_outline_entry){0})) {
        cairn_tree_remove(outline, key);
        return;
    }
    cairn_digest *digest = cairn_space_allocate(outline->space, outline->arena, 1, sizeof *digest);
    if (!digest) {
        return;
    }
    cairn_buffer *out = &writer->pending;
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, CAIRN_NEED_COUNT + 2);
    for (size_t i = 0; i < CAIRN_NEED_COUNT; i++) {
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, entry->needs[i]);
    }
    if (cairn_id_is_none(&entry->parent)) {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    } else {
        cairn_cbor_write_id(out, &entry->parent);
    }
    cairn_cbor_write_bytes(out, entry->name);
    cairn_block_writer_end(writer, digest);
    cairn_tree_put(outline, key, digest);
}

cairn_digest cairn_outline_write(cairn_tree *outline, cairn_block_writer *writer) {
    if (!outline) {
        return (cairn_digest){{0}};
    }
    cairn_space *space = outline->space;
    (void)cairn_space_check(space, cairn_block_writer_flush(writer));
    cairn_tree_write(outline, writer, &space->scratch);
    (void)cairn_space_got_memory(space, !space->scratch.failed);
    return cairn_space_put(space, cairn_buffer_bytes(&space->scratch));
}

typedef struct surveyor {
    cairn_space *space;
    cairn_id_set ids;
    CAIRN_ARRAY(cairn_outline_entry) entries; /* One for each of those. */
    size_t size;
} surveyor;

static cairn_outline_entry *entry_for(surveyor *self, const cairn_id *id) {
    size_t number = cairn_id_set_add(self->space, &self->ids, id);
    if (number == self->entries.count) {
        CAIRN_SPACE_PUSH(self->space, &self->entries, (cairn_outline_entry){0});
    }
    return cairn_space_ok(self->space) ? &self->entries.items[number] : NULL;
}

static void count_need(void *context, const cairn_id *id, cairn_need need) {
    cairn_outline_entry *entry = entry_for(context, id);
    if (entry) {
        entry->needs[need]++;
    }
}

static void survey_entity(void *context, const cairn_id *id, const cairn_facts *facts) {
    surveyor *self = context;
    if (facts->standing != CAIRN_STANDING_CONTENT) {
        return;
    }
    self->size++;
    cairn_facts_visit_needs(self->space, id, facts, (cairn_need_visitor){count_need, self});
    bool has_place = facts->name.size || !cairn_id_is_none(&facts->parent);
    cairn_outline_entry *entry = has_place ? entry_for(self, id) : NULL;
    if (entry) {
        entry->parent = facts->parent;
        entry->name = facts->name;
    }
}

cairn_state cairn_state_survey(cairn_space *space, const cairn_digest *root) {
    const cairn_allocator *allocator = &space->run.allocator;
    surveyor self = {.space = space};
    cairn_walk_entities(space, root, survey_entity, &self);

    cairn_arena arena = {.allocator = *allocator};
    cairn_block_writer writer;
    cairn_block_writer_init(&writer, allocator, &space->blocks, space->run.error);
    cairn_tree *outline = cairn_tree_open(space, &arena, (cairn_bytes){0});
    for (size_t i = 0; i < self.entries.count && cairn_space_ok(space); i++) {
        cairn_outline_set(outline, &writer, &self.ids.ids.items[i], &self.entries.items[i]);
    }
    cairn_state state = {*root, cairn_outline_write(outline, &writer), self.size};
    cairn_block_writer_free(&writer);
    cairn_arena_free(&arena);
    cairn_id_set_free(space, &self.ids);
    cairn_deallocate(allocator, self.entries.items);
    return state;
}
