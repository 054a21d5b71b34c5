/* Decodes the operations of a change, refusing what no entity can hold. */
#include "base/utf8.h"
#include "history/change/operations.h"

typedef struct part_entry {
    cairn_diff_part key;
    int verb; /* The first byte of what says how the part changes. */
    const cairn_digest *layout;
} part_entry;

typedef struct reader {
    cairn_space *space;
    cairn_arena *arena;
    cairn_cursor in;
    size_t entity_count;
    CAIRN_ARRAY(cairn_bytes) layouts;
    CAIRN_ARRAY(part_entry) parts;
    cairn_id id;

    /* Only for revisions. */
    cairn_overlay *overlay;
    cairn_editor editor;
    cairn_buffer value;
    const part_entry *last_part;
} reader;

static void demand(reader *self, bool holds, const char *otherwise) {
    if (!holds) {
        cairn_cursor_fail(&self->in, CAIRN_ERROR_FORMAT, "%s", otherwise);
    }
}

static bool is_ok(const reader *self) {
    return self->in.status == CAIRN_OK && cairn_space_ok(self->space);
}

static cairn_id read_id_or_none(cairn_cursor *in) {
    return cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL) ? (cairn_id){{0}} : *cairn_cbor_read_id(in);
}

static void read_part_entry(reader *self, part_entry *entry) {
    cairn_cursor *in = &self->in;
    demand(self, cairn_cbor_read_list(in) == 4, "a part is not four items");
    uint64_t mark = cairn_cbor_read_unsigned(in);
    demand(self, mark <= CAIRN_MARK_OFF, "a part has an unknown mark");
    entry->key.mark = is_ok(self) ? (cairn_mark)mark : CAIRN_MARK_NONE;
    entry->key.first = *cairn_cbor_read_id(in);
    entry->key.second = read_id_or_none(in);
    entry->verb = cairn_cbor_peek(in);
    if (entry->verb >= CAIRN_CBOR_FALSE && entry->verb <= CAIRN_CBOR_NULL) {
        in->at++;
        return;
    }
    cairn_bytes hash = cairn_cbor_read_bytes(in);
    demand(self, hash.size == sizeof(cairn_digest), "the hash of a layout is not 32 bytes");
    entry->layout = (const cairn_digest *)hash.data;
}

static void read_tables(reader *self) {
    cairn_cursor *in = &self->in;
    size_t count = cairn_cbor_read_list(in);
    demand(self, count > 2, "they name no entity");
    self->entity_count = is_ok(self) ? count - 2 : 0;
    for (size_t left = cairn_cbor_read_list(in); left && is_ok(self); left--) {
        CAIRN_SPACE_PUSH(self->space, &self->layouts, cairn_cbor_read_bytes(in));
    }
    for (size_t left = cairn_cbor_read_list(in); left && is_ok(self); left--) {
        part_entry entry = {0};
        read_part_entry(self, &entry);
        CAIRN_SPACE_PUSH(self->space, &self->parts, entry);
    }
}

static void free_tables(const reader *self) {
    cairn_deallocate(&self->space->run.allocator, self->layouts.items);
    cairn_deallocate(&self->space->run.allocator, self->parts.items);
}

/* Moves on to the next id, and returns how many operations its entity has. */
static size_t open_entity(reader *self) {
    size_t count = cairn_cbor_read_list(&self->in);
    demand(self, count % 2 && count > 1, "an entity is not an id and operations");
    cairn_bytes end = cairn_cbor_read_bytes(&self->in);
    cairn_id previous = self->id;
    if (end.size && end.size <= sizeof previous) {
        memcpy(self->id.bytes + sizeof previous - end.size, end.data, end.size);
    }
    demand(self, cairn_id_compare(&previous, &self->id) < 0, "the ids do not ascend");
    return is_ok(self) ? count / 2 : 0;
}

/* NULL unless the code stands for a part. */
static const part_entry *part_for(const reader *self, uint64_t code) {
    return code >= CAIRN_OPERATION_PART && code - CAIRN_OPERATION_PART < self->parts.count
               ? &self->parts.items[code - CAIRN_OPERATION_PART]
               : NULL;
}

/* ---- Parts ---- */

static void read_value(reader *self, cairn_diff_part *part, cairn_bytes before) {
    cairn_space *space = self->space;
    const cairn_layout *layout = part->layout->layout;
    demand(self,
           part->mark == CAIRN_MARK_NONE && layout->sync != CAIRN_SYNC_EPHEMERAL &&
               !cairn_id_equal(&part->first, &space->run.known.is_a) &&
               (cairn_id_equal(&layout->id, &part->first) ||
                cairn_id_equal(&layout->id, &part->second)),
           "the part can have no value of that type");
    cairn_buffer_roll_back(&self->value, 0);
    self->editor.part = part;
    cairn_edit_read(&self->editor, layout, before, &self->in, &self->value);
    part->value = cairn_space_keep(space, self->arena, &self->value);
    if (is_ok(self)) {
        cairn_cursor value = cairn_cursor_over(part->value, space->run.error);
        cairn_codec_check(part->layout->codec, &value,
                          &(cairn_codec_env){.allocator = &space->run.allocator});
        (void)cairn_space_check(space, cairn_cbor_finish(&value));
    }
}

static void read_part(reader *self, const part_entry *entry, cairn_facts *facts) {
    cairn_diff_part part = entry->key;
    cairn_diff_part *slot = cairn_facts_find(facts, &part);
    demand(self, !self->last_part || cairn_part_compare_keys(&self->last_part->key, &part) < 0,
           "the parts do not ascend");
    demand(self, !cairn_id_equal(&part.first, &self->space->ids.conflicts),
           "conflicts have operations of their own");
    self->last_part = entry;
    bool is_edit = entry->verb == CAIRN_CBOR_FALSE;
    demand(self, is_edit ? slot && slot->layout : slot || entry->verb != CAIRN_CBOR_NULL,
           "the entity does not have it");
    if (!is_ok(self)) {
        return;
    }
    if (is_edit && slot) {
        part.layout = slot->layout;
    } else if (entry->layout) {
        part.layout = cairn_space_layout(self->space, entry->layout);
    }
    if (part.layout) {
        read_value(self, &part, is_edit && slot ? slot->value : (cairn_bytes){0});
    } else {
        demand(self, cairn_cbor_accept_byte(&self->in, CAIRN_CBOR_NULL), "it takes no value");
    }
    size_t at = cairn_facts_seek(facts, &part);
    if (entry->verb == CAIRN_CBOR_NULL) {
        CAIRN_ARRAY_ERASE(&facts->parts, at);
        return;
    }
    slot = slot ? slot : CAIRN_ARENA_INSERT(self->space, self->arena, &facts->parts, at);
    if (slot) {
        *slot = part;
    }
}

/* ---- The rest of an entity ---- */

/* What an entity of that standing shows of these facts. */
static cairn_facts shown(const cairn_facts *facts, cairn_standing standing) {
    cairn_facts result = cairn_standing_shows_parts(standing) ? *facts : (cairn_facts){0};
    if (standing) {
        result.parent = facts->parent;
        result.name = facts->name;
    }
    result.standing = standing;
    return result;
}

static void read_name(reader *self, cairn_facts *facts) {
    facts->name = (cairn_bytes){0};
    if (!cairn_cbor_accept_byte(&self->in, CAIRN_CBOR_NULL)) {
        facts->name = cairn_cbor_read_text(&self->in);
        demand(self, cairn_name_check(facts->name, CAIRN_ERROR_FORMAT, NULL) == CAIRN_OK,
               "its name is empty or too long, or has a NUL");
    }
}

static void read_layout(reader *self, cairn_facts *facts) {
    facts->layout = NULL;
    if (!cairn_cbor_accept_byte(&self->in, CAIRN_CBOR_NULL)) {
        uint64_t number = cairn_cbor_read_unsigned(&self->in);
        facts->layout = number < self->layouts.count
                            ? cairn_space_layout_of(self->space, self->layouts.items[number])
                            : NULL;
        demand(self, facts->layout && cairn_id_equal(&facts->layout->layout->id, &self->id),
               "the layout is not its own");
    }
}

static void read_order(reader *self, cairn_overlay_entity *entity, cairn_revision *revision) {
    cairn_space *space = self->space;
    if (cairn_overlay_shows_parts(entity)) {
        revision->order_before =
            cairn_space_copy(space, self->arena, cairn_overlay_order(self->overlay, entity));
    }
    cairn_buffer_roll_back(&self->value, 0);
    revision->reordering = cairn_edit_read_splices(space, CAIRN_SPLICE_ORDER,
                                                   revision->order_before, &self->in, &self->value);
    revision->order_after = cairn_space_keep(space, self->arena, &self->value);
}

static void read_resolution(reader *self, cairn_revision *revision) {
    uint64_t number = cairn_cbor_read_unsigned(&self->in);
    size_t at;
    if (number < revision->before.conflicts.count &&
        cairn_facts_seek_conflict(&revision->after, revision->before.conflicts.items[number].bytes,
                                  &at)) {
        CAIRN_ARRAY_ERASE(&revision->after.conflicts, at);
    } else {
        demand(self, false, "it has no such conflict");
    }
}

static void read_conflict(reader *self, cairn_facts *facts) {
    cairn_bytes bytes = cairn_cbor_skip_value(&self->in);
    size_t at;
    demand(self,
           !cairn_facts_seek_conflict(facts, bytes, &at) &&
               cairn_clash_read(bytes, &(cairn_clash){0}),
           "a conflict is malformed, or is there already");
    cairn_clash_entry *entry = CAIRN_ARENA_INSERT(self->space, self->arena, &facts->conflicts, at);
    if (entry) {
        entry->bytes = bytes;
    }
}

static void read_operation(reader *self, uint64_t code, cairn_overlay_entity *entity,
                           cairn_revision *revision) {
    cairn_facts *after = &revision->after;
    const part_entry *part = part_for(self, code);
    if (code == CAIRN_OPERATION_STANDING) {
        uint64_t standing = cairn_cbor_read_unsigned(&self->in);
        demand(self, standing <= CAIRN_STANDING_CONTENT, "its standing is unknown");
        *after = shown(after, (cairn_standing)(standing & CAIRN_STANDING_CONTENT));
    } else if (!after->standing ||
               (code > CAIRN_OPERATION_NAME && !cairn_standing_shows_parts(after->standing))) {
        demand(self, false, "it is edited, but is not in the snapshot");
    } else if (part) {
        read_part(self, part, after);
    } else if (code == CAIRN_OPERATION_PARENT) {
        after->parent = read_id_or_none(&self->in);
    } else if (code == CAIRN_OPERATION_NAME) {
        read_name(self, after);
    } else if (code == CAIRN_OPERATION_LAYOUT) {
        read_layout(self, after);
    } else if (code == CAIRN_OPERATION_ORDER) {
        read_order(self, entity, revision);
    } else if (code == CAIRN_OPERATION_RESOLVE) {
        read_resolution(self, revision);
    } else if (code == CAIRN_OPERATION_CONFLICT) {
        read_conflict(self, after);
    } else {
        demand(self, false, "an operation is unknown");
    }
}

static void read_entity(reader *self, cairn_revision *revision) {
    size_t left = open_entity(self);
    cairn_overlay_entity *entity = cairn_overlay_get(self->overlay, &self->id);
    cairn_facts facts = shown(&entity->facts, entity->facts.standing);
    revision->id = self->id;
    revision->before = cairn_facts_copy(self->space, self->arena, &facts);
    revision->after = cairn_facts_copy(self->space, self->arena, &facts);
    self->editor.revision = revision;
    self->last_part = NULL;
    for (uint64_t least = 0; left && is_ok(self); left--) {
        uint64_t code = cairn_cbor_read_unsigned(&self->in);
        demand(self, code >= least, "the operations do not ascend");
        least = code < CAIRN_OPERATION_RESOLVE ? code + 1
                                               : cairn_smaller((size_t)code, CAIRN_OPERATION_PART);
        read_operation(self, code, entity, revision);
    }
}

/* Looks ahead, on a copy that leaves any fault to be found in its turn. */
static void foresee(reader ahead, size_t left) {
    cairn_id ids[CAIRN_MAX_FORESEEN];
    size_t count = cairn_smaller(left, CAIRN_MAX_FORESEEN);
    ahead.in.error = NULL;
    for (size_t i = 0; i < count; i++) {
        for (size_t items = 2 * open_entity(&ahead); items && is_ok(&ahead); items--) {
            (void)cairn_cbor_skip_value(&ahead.in);
        }
        ids[i] = ahead.id;
    }
    cairn_overlay_foresee(ahead.overlay, ids, count);
}

/* The cursor has an error of its own, so that it cannot overwrite the space's. */
static void report(reader *self, cairn_error *error) {
    cairn_space *space = self->space;
    if (cairn_space_ok(space)) {
        CAIRN_SPACE_FAIL(space, self->in.status, "%s", self->in.error->message);
    }
    if (space->status == CAIRN_ERROR_MEMORY) {
        return;
    }
    const cairn_id *ids[] = {&self->id, self->last_part ? &self->last_part->key.first : NULL};
    for (size_t i = 0; i < CAIRN_COUNT(ids) && ids[i]; i++) {
        const cairn_overlay_entity *entity = cairn_overlay_peek(self->overlay, ids[i]);
        if (entity) {
            cairn_overlay_write_path(self->overlay, entity, &space->scratch);
            (i ? cairn_error_in_component
               : cairn_error_in_entity)(error, cairn_buffer_bytes(&space->scratch));
        }
    }
    cairn_error_prefix(error, "malformed operations: ");
}

cairn_revisions cairn_operations_read(cairn_overlay *overlay, cairn_bytes operations) {
    cairn_space *space = overlay->space;
    if (!operations.size || !cairn_space_ok(space)) {
        return (cairn_revisions){0};
    }
    cairn_error *error = space->run.error;
    cairn_error cause;
    cairn_buffer empty = cairn_space_buffer(space);
    reader self = {space,
                   &space->run.arena,
                   cairn_cursor_over(operations, &cause),
                   .overlay = overlay,
                   .editor = {space, .path = empty},
                   .value = empty};
    read_tables(&self);
    for (size_t i = 0; i < self.layouts.count; i++) {
        (void)cairn_space_put(space, self.layouts.items[i]);
    }
    /* An entity takes five bytes or more, which bounds what a short change can have allocated. */
    demand(&self, self.entity_count <= operations.size / 5,
           "an entity is not an id and operations");
    cairn_revisions revisions = {.items = cairn_space_allocate(space, self.arena,
                                                               is_ok(&self) ? self.entity_count : 0,
                                                               sizeof(cairn_revision))};
    while (revisions.count < self.entity_count && is_ok(&self)) {
        if (revisions.count % CAIRN_MAX_FORESEEN == 0 && cairn_overlay_is_large(overlay)) {
            foresee(self, self.entity_count - revisions.count);
        }
        read_entity(&self, &revisions.items[revisions.count++]);
    }
    if (!is_ok(&self)) {
        report(&self, error);
    }
    cairn_space_release(space, &self.editor.path);
    cairn_space_release(space, &self.value);
    free_tables(&self);
    return cairn_space_ok(space) ? revisions : (cairn_revisions){0};
}

/* ---- Without a state ---- */

static bool touches(const reader *self, uint64_t code, const cairn_place *place) {
    const part_entry *part = part_for(self, code);
    if (cairn_id_is_none(&place->key.first)) {
        return true;
    }
    if (!part || cairn_part_compare_keys(&part->key, &place->key) != 0) {
        return false;
    }
    return part->verb != CAIRN_CBOR_FALSE || !place->key.layout ||
           cairn_edit_touches(place->key.layout->layout, self->in, place->path);
}

bool cairn_operations_touch(cairn_space *space, cairn_bytes operations, const cairn_place *place) {
    reader self = {space, .in = cairn_cursor_over(operations, NULL)};
    read_tables(&self);
    bool found = false;
    while (!found && self.entity_count-- && cairn_id_compare(&self.id, &place->entity) < 0) {
        for (size_t left = open_entity(&self); left; left--) {
            uint64_t code = cairn_cbor_read_unsigned(&self.in);
            found |= cairn_id_equal(&self.id, &place->entity) && touches(&self, code, place);
            (void)cairn_cbor_skip_value(&self.in);
        }
    }
    free_tables(&self);
    return found;
}

bool cairn_operations_meet(cairn_space *space, cairn_bytes operations, cairn_id_set *entities,
                           bool adds) {
    reader self = {space, .in = cairn_cursor_over(operations, NULL)};
    read_tables(&self);
    bool meets = false;
    while (!meets && self.entity_count--) {
        for (size_t left = open_entity(&self); left; left--) {
            const part_entry *part = part_for(&self, cairn_cbor_read_unsigned(&self.in));
            meets |= !part || part->verb != CAIRN_CBOR_FALSE;
            (void)cairn_cbor_skip_value(&self.in);
        }
        meets |= cairn_id_set_has(entities, &self.id);
        if (adds) {
            (void)cairn_id_set_add(space, entities, &self.id);
        }
    }
    free_tables(&self);
    return meets;
}
