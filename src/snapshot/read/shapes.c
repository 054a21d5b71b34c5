/* Reading the parts of a block, to find the shape that it shares with others. */
#include "base/hash.h"
#include "snapshot/read/loader.h"

static bool same_id(const cairn_id *a, const cairn_id *b) {
    return a == b || (a && b && cairn_id_equal(a, b));
}

static bool same_part(const cairn_shape_part *a, const cairn_shape_part *b) {
    return a->section == b->section && a->layout == b->layout &&
           same_id(a->first_id, b->first_id) && same_id(a->second_id, b->second_id);
}

static bool has_parts(const cairn_shape *shape, const cairn_shape_part *parts, size_t count) {
    bool same = shape->part_count == count;
    for (size_t i = 0; same && i < count; i++) {
        same = same_part(&shape->parts[i], &parts[i]);
    }
    return same;
}

static uint32_t hash_parts(const cairn_shape_part *parts, size_t count) {
    uint32_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t second = parts[i].second_id ? cairn_hash_id(parts[i].second_id) : 0;
        hash = cairn_hash_pair((uint64_t)hash << 32 | cairn_hash_id(parts[i].first_id),
                               second << 32 | (uint32_t)parts[i].section);
    }
    return hash;
}

static bool ascends(const cairn_shape_part *a, const cairn_shape_part *b) {
    int order = cairn_id_compare(a->first_id, b->first_id);
    if (order != 0) {
        return order < 0;
    }
    return b->second_id && (!a->second_id || cairn_id_compare(a->second_id, b->second_id) < 0);
}

static cairn_status check_shape(const cairn_loader *loader, cairn_shape *shape) {
    const cairn_known_ids *known = &loader->image->known;
    for (size_t i = 0; i < shape->part_count; i++) {
        const cairn_shape_part *part = &shape->parts[i];
        if (i && part->section == part[-1].section && !ascends(&part[-1], part)) {
            return CAIRN_FAIL(loader->error, CAIRN_ERROR_FORMAT,
                              "'%s' is out of order or repeats an entry",
                              cairn_section_key(part->section));
        }
        if (part->section == CAIRN_SECTION_PAIRS && same_id(part->first_id, &known->is_a)) {
            return CAIRN_FAIL(loader->error, CAIRN_ERROR_FORMAT, "a base is listed in 'pairs'");
        }
        const cairn_layout *layout = part->layout ? part->layout->layout : NULL;
        if (layout && !same_id(&layout->id, part->first_id) &&
            !same_id(&layout->id, part->second_id)) {
            return CAIRN_FAIL(loader->error, CAIRN_ERROR_LAYOUT,
                              "a pair's value is of neither its relationship nor its target");
        }
        if (layout && layout->sync == CAIRN_SYNC_EPHEMERAL) {
            return CAIRN_FAIL(loader->error, CAIRN_ERROR_FORMAT, "an Ephemeral value was saved");
        }
        if (part->section == CAIRN_SECTION_TAGS) {
            shape->is_prefab |= same_id(part->first_id, &known->prefab);
            shape->is_ordered |= same_id(part->first_id, &known->ordered_children);
        }
    }
    return CAIRN_OK;
}

static cairn_status find_shape(cairn_loader *loader) {
    cairn_snapshot *image = loader->image;
    const cairn_shape_part *parts = loader->parts.items;
    size_t count = loader->parts.count;
    uint32_t hash = hash_parts(parts, count);
    cairn_index_search search = cairn_index_find(&loader->shapes_by_parts, hash);
    while (cairn_index_next(&loader->shapes_by_parts, &search, &loader->last_shape)) {
        if (has_parts(&image->shapes.items[loader->last_shape], parts, count)) {
            return CAIRN_OK;
        }
    }

    const cairn_allocator *allocator = &image->arena.allocator;
    cairn_shape shape = {.parts = cairn_arena_allocate(&image->arena, count, sizeof *parts),
                         .part_count = count,
                         .example = loader->record};
    if (!shape.parts) {
        return CAIRN_FAIL_MEMORY(loader->error);
    }
    for (size_t i = 0; i < count; i++) {
        shape.parts[i] = parts[i];
    }
    CAIRN_TRY(check_shape(loader, &shape));
    loader->last_shape = (uint32_t)image->shapes.count;
    if (!CAIRN_PUSH(allocator, &image->shapes, shape) ||
        !cairn_index_add(allocator, &loader->shapes_by_parts, hash, loader->last_shape)) {
        return CAIRN_FAIL_MEMORY(loader->error);
    }
    return CAIRN_OK;
}

static void note_reference(void *context, const cairn_id *id, cairn_cursor *in) {
    cairn_loader *loader = context;
    if (!CAIRN_PUSH(&loader->image->arena.allocator, &loader->in_values,
                    (cairn_mention){*id, loader->record})) {
        cairn_cursor_fail(in, CAIRN_ERROR_MEMORY, "out of memory");
    }
}

CAIRN_INLINE cairn_status check_value(cairn_loader *loader, const cairn_stored_layout *layout,
                                      cairn_cursor *in) {
    cairn_codec_env env = {.on_reference = note_reference,
                           .context = loader,
                           .allocator = &loader->image->arena.allocator};
    if (!(loader->image->records.items[loader->record].flags & CAIRN_RECORD_APART)) {
        cairn_codec_check(layout->codec, in, &env);
    } else if (!cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "a row has null in place of each value");
    }
    if (CAIRN_UNLIKELY(in->status != CAIRN_OK)) {
        loader->refused_type = &layout->layout->id;
    }
    return in->status;
}

static cairn_status read_part(cairn_loader *loader, cairn_section section, cairn_cursor *in) {
    const uint8_t *start = in->at;
    cairn_snapshot *image = loader->image;
    cairn_stored_part stored = cairn_section_next(in, section);
    cairn_shape_part part = {.section = section,
                             .lead = cairn_bytes_at(start, (size_t)(in->at - start)),
                             .first_id = stored.first ? stored.first : &image->known.is_a,
                             .second_id = stored.second};
    CAIRN_TRY(in->status);
    if (stored.layout) {
        CAIRN_TRY(cairn_stored_layouts_get(&image->layouts, &loader->reader, stored.layout,
                                           &part.layout, loader->error));
        part.first_id = stored.first ? stored.first : &part.layout->layout->id;
        CAIRN_TRY(check_value(loader, part.layout, in));
    }
    return CAIRN_PUSH(&image->arena.allocator, &loader->parts, part)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(loader->error);
}

static cairn_status read_any_shape(cairn_loader *loader, const cairn_entity_block *block) {
    loader->parts.count = 0;
    for (int section = 0; section < CAIRN_SECTION_COUNT; section++) {
        if (block->sections[section].size == 0) {
            continue;
        }
        cairn_cursor in = cairn_cursor_over(block->sections[section], loader->error);
        for (size_t left = cairn_section_open(&in); left; left--) {
            CAIRN_TRY(read_part(loader, (cairn_section)section, &in));
        }
        CAIRN_TRY(cairn_cbor_finish(&in));
    }
    return find_shape(loader);
}

/* Neighbours mostly have the same parts, and so the same bytes around their values. It checks the
 * values for as long as that holds, and sets `*fits` if it does to the end. */
static cairn_status read_last_shape(cairn_loader *loader, const cairn_entity_block *block,
                                    bool *fits) {
    const cairn_shape *shape = &loader->image->shapes.items[loader->last_shape];
    const cairn_shape_part *part = shape->parts;
    const cairn_shape_part *end = part + shape->part_count;
    for (unsigned section = 0; section < CAIRN_SECTION_COUNT; section++) {
        if (block->sections[section].size == 0) {
            continue;
        }
        cairn_cursor in = cairn_cursor_over(block->sections[section], loader->error);
        for (size_t left = cairn_section_open(&in); left; left--, part++) {
            if (part == end || part->section != section ||
                !cairn_cbor_accept(&in, part->lead.data, part->lead.size)) {
                return CAIRN_OK;
            }
            CAIRN_TRY(part->layout ? check_value(loader, part->layout, &in) : CAIRN_OK);
        }
        CAIRN_TRY(cairn_cbor_finish(&in));
    }
    *fits = part == end;
    return CAIRN_OK;
}

cairn_status cairn_loader_read_parts(cairn_loader *loader, uint32_t record,
                                     const cairn_entity_block *block) {
    loader->record = record;
    size_t mention_count = loader->in_values.count;
    bool fits = false;
    CAIRN_TRY(loader->image->shapes.count ? read_last_shape(loader, block, &fits) : CAIRN_OK);
    if (!fits) {
        loader->in_values.count = mention_count;
        CAIRN_TRY(read_any_shape(loader, block));
    }
    loader->image->records.items[record].shape = loader->last_shape;
    return CAIRN_OK;
}
