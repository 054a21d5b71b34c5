/* Takes an entity's facts to and from its block. */
#include "history/state/facts.h"

#include "history/state/clash.h"
#include "schema/migration/likeness.h"

/* ---- Parts ---- */

/* Byte order, without a call. */
static inline int compare_ids(const cairn_id *a, const cairn_id *b) {
    for (size_t at = 0; at < sizeof *a; at += sizeof(uint64_t)) {
        if (memcmp(a->bytes + at, b->bytes + at, sizeof(uint64_t)) != 0) {
            return cairn_load_big_endian(a->bytes + at) < cairn_load_big_endian(b->bytes + at) ? -1
                                                                                               : 1;
        }
    }
    return 0;
}

int cairn_part_compare_keys(const cairn_diff_part *a, const cairn_diff_part *b) {
    int order =
        a->mark != b->mark ? (int)a->mark - (int)b->mark : compare_ids(&a->first, &b->first);
    return order ? order : compare_ids(&a->second, &b->second);
}

const cairn_id *cairn_part_type_id(const cairn_diff_part *part) {
    if (part->layout) {
        return &part->layout->layout->id;
    }
    return part->mark == CAIRN_MARK_NONE && !cairn_part_is_pair(part) ? &part->first : NULL;
}

size_t cairn_facts_seek(const cairn_facts *facts, const cairn_diff_part *key) {
    size_t low = 0;
    for (size_t high = facts->parts.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        bool is_below = cairn_part_compare_keys(&facts->parts.items[middle], key) < 0;
        low = is_below ? middle + 1 : low;
        high = is_below ? high : middle;
    }
    return low;
}

cairn_diff_part *cairn_facts_find(const cairn_facts *facts, const cairn_diff_part *key) {
    size_t at = cairn_facts_seek(facts, key);
    return at < facts->parts.count && cairn_part_compare_keys(&facts->parts.items[at], key) == 0
               ? &facts->parts.items[at]
               : NULL;
}

static const cairn_diff_part *part_at(const cairn_facts *facts, size_t at) {
    return at < facts->parts.count ? &facts->parts.items[at] : NULL;
}

bool cairn_part_changes_next(cairn_part_changes *changes) {
    do {
        const cairn_diff_part *before = part_at(changes->earlier, changes->next[0]);
        const cairn_diff_part *after = part_at(changes->later, changes->next[1]);
        int order = before && after ? cairn_part_compare_keys(before, after) : !before - !after;
        changes->before = order <= 0 ? before : NULL;
        changes->after = order >= 0 ? after : NULL;
        changes->key = order <= 0 ? before : after;
        changes->next[0] += changes->before != NULL;
        changes->next[1] += changes->after != NULL;
    } while (changes->key && cairn_part_same(changes->before, changes->after));
    return changes->key != NULL;
}

bool cairn_part_map_ids(cairn_space *space, cairn_arena *arena, cairn_id_mapping mapping,
                        cairn_diff_part *part) {
    bool is_pair = cairn_part_is_pair(part);
    part->first = mapping.map(mapping.context, &part->first);
    part->second = is_pair ? mapping.map(mapping.context, &part->second) : part->second;
    if (cairn_id_is_none(&part->first) || is_pair != cairn_part_is_pair(part)) {
        return false;
    }
    if (part->layout && cairn_layout_holds(part->layout->layout, CAIRN_REFERENCE_KINDS)) {
        cairn_buffer value = cairn_space_buffer(space);
        cairn_encoded_map_ids(part->layout->layout, part->value, mapping, &value);
        if (!cairn_bytes_equal(cairn_buffer_bytes(&value), part->value)) {
            part->value = cairn_space_keep(space, arena, &value);
        }
        cairn_space_release(space, &value);
    }
    return true;
}

bool cairn_facts_seek_conflict(const cairn_facts *facts, cairn_bytes entry, size_t *at) {
    *at = 0;
    for (size_t high = facts->conflicts.count; *at < high;) {
        size_t middle = *at + (high - *at) / 2;
        bool is_below = cairn_bytes_compare(facts->conflicts.items[middle].bytes, entry) < 0;
        *at = is_below ? middle + 1 : *at;
        high = is_below ? high : middle;
    }
    return *at < facts->conflicts.count &&
           cairn_bytes_equal(facts->conflicts.items[*at].bytes, entry);
}

bool cairn_facts_are_alike(const cairn_facts *a, const cairn_facts *b) {
    bool same = a->standing == b->standing && cairn_id_equal(&a->parent, &b->parent) &&
                cairn_bytes_equal(a->name, b->name) && a->layout == b->layout &&
                cairn_bytes_equal(a->order, b->order) && a->conflicts.count == b->conflicts.count;
    for (size_t i = 0; same && i < a->conflicts.count; i++) {
        same = cairn_bytes_equal(a->conflicts.items[i].bytes, b->conflicts.items[i].bytes);
    }
    return same;
}

/* ---- Reading ---- */

static void read_conflicts(cairn_space *space, cairn_arena *arena, const cairn_diff_part *part,
                           cairn_facts *facts) {
    cairn_cursor in = cairn_cursor_over(part->value, NULL);
    in = cairn_cursor_over(cairn_cbor_read_bytes(&in), NULL);
    bool is_sound = part->layout == cairn_space_conflicts_layout(space);
    cairn_bytes previous = {0};
    for (size_t left = cairn_cbor_read_list(&in); left && is_sound; left--) {
        cairn_bytes bytes = cairn_cbor_read_value(&in);
        cairn_clash_entry *entry = CAIRN_ARENA_APPEND(space, arena, &facts->conflicts);
        is_sound = entry && cairn_bytes_compare(previous, bytes) < 0 &&
                   cairn_clash_read(bytes, &(cairn_clash){0});
        if (entry) {
            entry->bytes = previous = bytes;
        }
    }
    if (!is_sound || !previous.size || cairn_cbor_finish(&in) != CAIRN_OK) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_FORMAT,
                         "its sync.Conflicts is not as a merge left it; remove that component");
    }
}

static void *copy_items(cairn_space *space, cairn_arena *arena, const void *items, size_t *count,
                        size_t size) {
    void *copy = *count ? cairn_space_allocate(space, arena, *count, size) : NULL;
    *count = copy ? *count : 0;
    return copy ? memcpy(copy, items, *count * size) : NULL;
}

cairn_facts cairn_facts_copy(cairn_space *space, cairn_arena *arena, const cairn_facts *facts) {
    cairn_facts copy = *facts;
    copy.parts.items =
        copy_items(space, arena, copy.parts.items, &copy.parts.count, sizeof(cairn_diff_part));
    copy.parts.capacity = copy.parts.count;
    copy.conflicts.items = copy_items(space, arena, copy.conflicts.items, &copy.conflicts.count,
                                      sizeof(cairn_clash_entry));
    copy.conflicts.capacity = copy.conflicts.count;
    return copy;
}

void cairn_facts_read(cairn_space *space, cairn_arena *arena, const cairn_entity_block *block,
                      cairn_facts *facts) {
    cairn_error *error = space->run.error;
    cairn_facts read = {facts->standing, facts->parent, block->name, .order = block->order};
    read.layout = block->layout ? cairn_space_layout(space, block->layout) : NULL;
    if (cairn_space_ok(space) &&
        cairn_space_check(space, cairn_diff_parts_read(&space->parts, block))) {
        read.parts.items = space->parts.list.items;
        read.parts.count = space->parts.list.count;
    }
    *facts = cairn_facts_copy(space, arena, &read);
    const cairn_diff_part *conflicts =
        cairn_facts_find(facts, &(cairn_diff_part){.first = space->ids.conflicts});
    if (conflicts) {
        size_t at = (size_t)(conflicts - facts->parts.items);
        read_conflicts(space, arena, conflicts, facts);
        CAIRN_ARRAY_ERASE(&facts->parts, at);
    }
    if (!cairn_space_ok(space)) {
        cairn_error_in_entity(error, block->name);
    }
}

cairn_bytes cairn_facts_read_order(cairn_space *space, cairn_arena *arena, cairn_bytes order) {
    space->scratch.size = 0;
    if (!order.size || !cairn_space_ok(space)) {
        return (cairn_bytes){0};
    }
    (void)cairn_space_check(space, cairn_order_read(&space->run.reader, order, UINT32_MAX,
                                                    &space->scratch, space->run.error));
    return cairn_space_keep(space, arena, &space->scratch);
}

/* ---- Writing ---- */

static cairn_section section_of(const cairn_space *space, const cairn_diff_part *part) {
    if (part->mark != CAIRN_MARK_NONE) {
        return part->mark == CAIRN_MARK_OFF ? CAIRN_SECTION_OFF : CAIRN_SECTION_OVERRIDES;
    }
    if (!cairn_part_is_pair(part)) {
        return part->layout ? CAIRN_SECTION_COMPONENTS : CAIRN_SECTION_TAGS;
    }
    return cairn_id_equal(&part->first, &space->run.known.is_a) ? CAIRN_SECTION_BASES
                                                                : CAIRN_SECTION_PAIRS;
}

static void write_part(cairn_section section, const cairn_diff_part *part, cairn_buffer *out) {
    if (section == CAIRN_SECTION_TAGS || section == CAIRN_SECTION_BASES) {
        cairn_cbor_write_id(out, section == CAIRN_SECTION_TAGS ? &part->first : &part->second);
        return;
    }
    size_t id_count = section == CAIRN_SECTION_COMPONENTS ? 0 : 1U + cairn_part_is_pair(part);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, id_count + (part->layout ? 2 : 0));
    for (size_t i = 0; i < id_count; i++) {
        cairn_cbor_write_id(out, i ? &part->second : &part->first);
    }
    if (part->layout) {
        cairn_cbor_write_link(out, &part->layout->hash);
        cairn_encoded_append(out, part->value);
    }
}

static void write_conflicts(cairn_space *space, const cairn_facts *facts, cairn_buffer *out) {
    cairn_diff_part part = {.layout = cairn_space_conflicts_layout(space)};
    write_part(CAIRN_SECTION_COMPONENTS, &part, out);
    size_t start = out->size;
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, facts->conflicts.count);
    for (size_t i = 0; i < facts->conflicts.count; i++) {
        cairn_encoded_append(out, facts->conflicts.items[i].bytes);
    }
    cairn_encoded_enclose(out, start, CAIRN_CBOR_BYTES, out->size - start);
}

static void write_section(cairn_space *space, const cairn_facts *facts, cairn_section section,
                          cairn_buffer *out) {
    size_t start = out->size;
    size_t count = 0;
    size_t conflicts_at =
        section == CAIRN_SECTION_COMPONENTS && facts->conflicts.count
            ? cairn_facts_seek(facts, &(cairn_diff_part){.first = space->ids.conflicts})
            : SIZE_MAX;
    for (size_t i = 0; i <= facts->parts.count; i++) {
        if (i == conflicts_at) {
            write_conflicts(space, facts, out);
            count++;
        }
        if (i < facts->parts.count && section_of(space, &facts->parts.items[i]) == section) {
            write_part(section, &facts->parts.items[i], out);
            count++;
        }
    }
    if (count) {
        cairn_encoded_enclose(out, start, CAIRN_CBOR_LIST, count);
    }
}

void cairn_facts_write_sections(cairn_space *space, const cairn_facts *facts, cairn_buffer *room,
                                cairn_entity_block *block) {
    size_t starts[CAIRN_SECTION_COUNT + 1] = {0};
    room->size = 0;
    unsigned used = facts->conflicts.count ? 1U << CAIRN_SECTION_COMPONENTS : 0;
    for (size_t i = 0; i < facts->parts.count; i++) {
        used |= 1U << section_of(space, &facts->parts.items[i]);
    }
    for (int section = 0; section < CAIRN_SECTION_COUNT; section++) {
        if (used >> section & 1) {
            write_section(space, facts, (cairn_section)section, room);
        }
        starts[section + 1] = room->size;
    }
    for (int section = 0; section < CAIRN_SECTION_COUNT && room->data; section++) {
        block->sections[section] =
            cairn_bytes_at(room->data + starts[section], starts[section + 1] - starts[section]);
    }
    (void)cairn_space_got_memory(space, !room->failed);
}

/* ---- Needs ---- */

static void visit_reference(void *context, const cairn_id *id, cairn_cursor *in) {
    (void)in;
    const cairn_need_visitor *visitor = context;
    visitor->visit(visitor->context, id, CAIRN_NEED_MENTION);
}

void cairn_part_visit_needs(cairn_space *space, const cairn_id *owner, const cairn_diff_part *part,
                            cairn_need_visitor visitor) {
    const cairn_id *type = cairn_part_type_id(part);
    bool is_base = section_of(space, part) == CAIRN_SECTION_BASES;
    if (type) {
        visitor.visit(visitor.context, type, CAIRN_NEED_LAYOUT);
    }
    if (type && cairn_id_equal(type, &space->run.known.prefab)) {
        visitor.visit(visitor.context, owner, CAIRN_NEED_USE);
    }
    if (!is_base && !(type && cairn_id_equal(type, &part->first))) {
        visitor.visit(visitor.context, &part->first, CAIRN_NEED_USE);
    }
    if (cairn_part_is_pair(part)) {
        visitor.visit(visitor.context, &part->second,
                      is_base ? CAIRN_NEED_USE : CAIRN_NEED_MENTION);
    }
    if (part->layout && cairn_layout_holds(part->layout->layout, CAIRN_REFERENCE_KINDS)) {
        cairn_cursor in = cairn_cursor_over(part->value, space->run.error);
        cairn_codec_env env = {.on_reference = visit_reference,
                               .context = &visitor,
                               .allocator = &space->run.allocator};
        cairn_codec_check(part->layout->codec, &in, &env);
        (void)cairn_space_check(space, in.status);
    }
}

static cairn_status visit_nested(void *context, const cairn_layout *nested) {
    const cairn_need_visitor *visitor = context;
    visitor->visit(visitor->context, &nested->id, CAIRN_NEED_USE);
    return CAIRN_OK;
}

void cairn_layout_visit_needs(const cairn_stored_layout *layout, cairn_need_visitor visitor) {
    if (layout) {
        (void)visit_nested(&visitor, layout->layout);
        (void)cairn_layout_visit_types(layout->layout, visit_nested, &visitor);
    }
}

void cairn_facts_visit_needs(cairn_space *space, const cairn_id *owner, const cairn_facts *facts,
                             cairn_need_visitor visitor) {
    if (!cairn_id_is_none(&facts->parent)) {
        visitor.visit(visitor.context, &facts->parent, CAIRN_NEED_MENTION);
    }
    cairn_layout_visit_needs(facts->layout, visitor);
    for (size_t i = 0; i < facts->parts.count; i++) {
        cairn_part_visit_needs(space, owner, &facts->parts.items[i], visitor);
    }
    if (facts->conflicts.count) {
        visitor.visit(visitor.context, &space->ids.conflicts, CAIRN_NEED_LAYOUT);
    }
}
