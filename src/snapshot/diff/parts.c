/* Reads the sections of a block into a list of parts. */
#include "snapshot/diff/parts.h"

#include "snapshot/diff/sort.h"

int cairn_diff_order_relationships(const cairn_diff_part *a, const cairn_diff_part *b) {
    return a->mark != b->mark ? (int)a->mark - (int)b->mark
                              : cairn_id_compare(&a->first, &b->first);
}

bool cairn_diff_same_sections(const cairn_entity_block *a, const cairn_entity_block *b) {
    for (size_t section = 0; section < CAIRN_SECTION_COUNT; section++) {
        if (!cairn_bytes_equal(a->sections[section], b->sections[section])) {
            return false;
        }
    }
    return true;
}

static cairn_bytes key_of_part(const void *item, cairn_diff_key *room) {
    const cairn_diff_part *part = item;
    room->bytes[0] = (uint8_t)part->mark;
    memcpy(room->bytes + 1, &part->first, sizeof part->first);
    memcpy(room->bytes + 1 + sizeof part->first, &part->second, sizeof part->second);
    return cairn_bytes_at(room->bytes, sizeof room->bytes);
}

static cairn_id renumbered(const cairn_diff_parts *parts, const cairn_id *id) {
    if (!id) {
        return (cairn_id){{0}};
    }
    return parts->renumber ? parts->renumber(parts->context, id) : *id;
}

static void note_reference(void *context, const cairn_id *id, cairn_cursor *in) {
    cairn_diff_parts *parts = context;
    if (parts->renumber && !CAIRN_PUSH(&parts->run->allocator, &parts->references, id)) {
        cairn_cursor_fail(in, CAIRN_ERROR_MEMORY, "out of memory");
    }
}

static cairn_status renumber_value(cairn_diff_parts *parts, cairn_bytes *value) {
    char *copy = cairn_arena_copy(&parts->copies, *value);
    if (!copy) {
        return CAIRN_FAIL_MEMORY(parts->run->error);
    }
    for (size_t i = 0; i < parts->references.count; i++) {
        const cairn_id *reference = parts->references.items[i];
        cairn_id id = renumbered(parts, reference);
        memcpy(copy + (reference->bytes - value->data), &id, sizeof id);
    }
    value->data = (const uint8_t *)copy;
    return CAIRN_OK;
}

static cairn_status read_value(cairn_diff_parts *parts, cairn_cursor *in, cairn_diff_part *part) {
    cairn_codec_env env = {
        .on_reference = note_reference, .context = parts, .allocator = &parts->run->allocator};
    const uint8_t *start = in->at;
    parts->references.count = 0;
    cairn_codec_check(part->layout->codec, in, &env);
    if (in->status != CAIRN_OK) {
        parts->refused_type = &part->layout->layout->id;
        return in->status;
    }
    part->value = cairn_bytes_at(start, (size_t)(in->at - start));
    return parts->references.count ? renumber_value(parts, &part->value) : CAIRN_OK;
}

static cairn_status read_part(cairn_diff_parts *parts, cairn_cursor *in, cairn_section section) {
    cairn_diff_run *run = parts->run;
    cairn_stored_part stored = cairn_section_next(in, section);
    CAIRN_TRY(in->status);
    cairn_diff_part part = {.mark = cairn_section_mark(section)};
    if (stored.layout) {
        CAIRN_TRY(cairn_stored_layouts_get(&run->layouts, &run->reader, stored.layout, &part.layout,
                                           run->error));
        CAIRN_TRY(read_value(parts, in, &part));
    }
    if (!stored.first) {
        stored.first = part.layout ? &part.layout->layout->id : &run->known.is_a;
    }
    part.first = renumbered(parts, stored.first);
    part.second = renumbered(parts, stored.second);
    return CAIRN_PUSH(&run->allocator, &parts->list, part) ? CAIRN_OK
                                                           : CAIRN_FAIL_MEMORY(run->error);
}

cairn_status cairn_diff_parts_read(cairn_diff_parts *parts, const cairn_entity_block *block) {
    parts->list.count = 0;
    parts->copies.allocator = parts->run->allocator;
    cairn_arena_reset(&parts->copies);
    for (cairn_section section = CAIRN_SECTION_OFF; section < CAIRN_SECTION_COUNT; section++) {
        if (!block->sections[section].size) {
            continue;
        }
        cairn_cursor in = cairn_cursor_over(block->sections[section], parts->run->error);
        for (size_t left = cairn_section_open(&in); left; left--) {
            CAIRN_TRY(read_part(parts, &in, section));
        }
        CAIRN_TRY(cairn_cbor_finish(&in));
    }
    return CAIRN_DIFF_SORT(parts->run, &parts->list, key_of_part);
}

void cairn_diff_parts_free(cairn_diff_parts *parts) {
    cairn_deallocate(&parts->run->allocator, parts->list.items);
    cairn_deallocate(&parts->run->allocator, (void *)parts->references.items);
    cairn_arena_free(&parts->copies);
}
