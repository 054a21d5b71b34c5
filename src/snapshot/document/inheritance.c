/* What the entities of a shape have through their bases. */
#include "snapshot/document/inheritance.h"

#include "base/sort.h"

/* A part that the shape owns, or that a base could give it. */
typedef struct offer {
    cairn_id part[2]; /* The second is none unless it is a pair. */
    uint32_t from;    /* The base, or zero if it is owned. */
} offer;

typedef struct base_search {
    const cairn_snapshot *image;
    cairn_arena *arena;
    uint32_t *seen_by; /* For each record, one more than the last shape that reached it. */
    bool *inherits;    /* For each shape, whether it has (OnInstantiate, Inherit). */
    CAIRN_ARRAY(uint32_t) bases;
    CAIRN_ARRAY(offer) offers;
    CAIRN_ARRAY(uint32_t) sorted;
    cairn_buffer bytes;
} base_search;

static bool says_inherit(const cairn_snapshot *image, const cairn_shape *shape) {
    for (size_t i = 0; i < shape->part_count; i++) {
        const cairn_shape_part *part = &shape->parts[i];
        if (part->section == CAIRN_SECTION_PAIRS &&
            cairn_id_equal(part->first_id, &image->known.on_instantiate) &&
            cairn_id_equal(part->second_id, &image->known.inherit)) {
            return true;
        }
    }
    return false;
}

/* Queues the bases of `shape`, and offers its inheritable parts as coming from `from`. */
static bool take_in(base_search *search, const cairn_shape *shape, uint32_t from, uint32_t stamp) {
    const cairn_allocator *allocator = &search->arena->allocator;
    const cairn_record *records = search->image->records.items;
    bool ok = true;
    for (size_t i = 0; ok && i < shape->part_count; i++) {
        const cairn_shape_part *part = &shape->parts[i];
        if (part->section == CAIRN_SECTION_BASES) {
            ok = search->seen_by[part->second] == stamp ||
                 CAIRN_PUSH(allocator, &search->bases, part->second);
            search->seen_by[part->second] = stamp;
        } else if (cairn_section_mark(part->section) == CAIRN_MARK_NONE &&
                   search->inherits[records[part->first].shape]) {
            ok = CAIRN_PUSH(allocator, &search->offers,
                            (offer){{*part->first_id, records[part->second].id}, from});
        }
    }
    return ok;
}

static cairn_bytes offer_key(void *context, uint32_t item) {
    const offer *offers = context;
    return cairn_bytes_at(offers[item].part, sizeof offers[item].part);
}

/* The sort is stable, so the first offer of a part is the shape's own or the nearest base's. */
static bool choose_offers(base_search *search) {
    const cairn_allocator *allocator = &search->arena->allocator;
    offer *offers = search->offers.items;
    search->sorted.count = 0;
    if (!CAIRN_RESERVE(allocator, &search->sorted, search->offers.count) ||
        !cairn_sort_numbers_by_key(allocator, search->sorted.items, search->offers.count, offer_key,
                                   offers)) {
        return false;
    }
    const offer *previous = NULL;
    for (size_t i = 0; i < search->offers.count; i++) {
        uint32_t item = search->sorted.items[i];
        if (offers[item].from &&
            (!previous || memcmp(previous->part, offers[item].part, sizeof previous->part) != 0)) {
            search->sorted.items[search->sorted.count++] = item;
        }
        previous = &offers[item];
    }
    return true;
}

static bool encode(base_search *search, cairn_inheritance *result) {
    const cairn_record *records = search->image->records.items;
    cairn_buffer *out = &search->bytes;
    out->size = 0;
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, search->bases.count);
    for (size_t i = 0; i < search->bases.count; i++) {
        cairn_cbor_write_id(out, &records[search->bases.items[i]].id);
    }
    size_t isa_size = out->size;
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, search->sorted.count);
    for (size_t i = 0; i < search->sorted.count; i++) {
        const offer *chosen = &search->offers.items[search->sorted.items[i]];
        size_t id_count = cairn_id_is_none(&chosen->part[1]) ? 1 : 2;
        cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 2);
        cairn_cbor_write_key(out, "from");
        cairn_cbor_write_id(out, &records[chosen->from].id);
        cairn_cbor_write_key(out, "part");
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, id_count);
        for (size_t id = 0; id < id_count; id++) {
            cairn_cbor_write_id(out, &chosen->part[id]);
        }
    }
    const char *kept =
        out->failed ? NULL : cairn_arena_copy(search->arena, cairn_buffer_bytes(out));
    if (kept) {
        *result = (cairn_inheritance){cairn_bytes_at(kept, isa_size),
                                      cairn_bytes_at(kept + isa_size, out->size - isa_size)};
    }
    return kept != NULL;
}

static bool search_shape(base_search *search, uint32_t shape, cairn_inheritance *result) {
    search->bases.count = 0;
    search->offers.count = 0;
    bool ok = take_in(search, &search->image->shapes.items[shape], 0, shape + 1);
    for (size_t next = 0; ok && next < search->bases.count; next++) {
        uint32_t base = search->bases.items[next];
        ok = take_in(search, cairn_image_shape(search->image, base), base, shape + 1);
    }
    return ok && choose_offers(search) && encode(search, result);
}

const cairn_inheritance *cairn_inheritance_find(const cairn_snapshot *image, cairn_arena *arena) {
    size_t count = image->shapes.count;
    cairn_inheritance *results = cairn_arena_allocate(arena, count, sizeof *results);
    base_search search = {.image = image,
                          .arena = arena,
                          .seen_by =
                              cairn_arena_allocate(arena, image->records.count, sizeof(uint32_t)),
                          .inherits = cairn_arena_allocate(arena, count, sizeof(bool)),
                          .bytes = {.allocator = arena->allocator}};
    bool ok = results && search.seen_by && search.inherits;
    for (uint32_t shape = 0; ok && shape < count; shape++) {
        search.inherits[shape] = says_inherit(image, &image->shapes.items[shape]);
    }
    for (uint32_t shape = 0; ok && shape < count; shape++) {
        ok = search_shape(&search, shape, &results[shape]);
    }
    cairn_buffer_free(&search.bytes);
    cairn_deallocate(&arena->allocator, search.sorted.items);
    cairn_deallocate(&arena->allocator, search.offers.items);
    cairn_deallocate(&arena->allocator, search.bases.items);
    return ok ? results : NULL;
}
