/* Seeded random layouts and values. */
#include "generate.h"

#include "base/memory.h"
#include "schema/kind.h"

#include <stdlib.h>

enum {
    MAX_MEMBERS = 5
};

typedef struct generator {
    uint64_t seed;
    cairn_arena *arena;
    bool is_scrambled;
    uint8_t noise;
} generator;

static const char *const names[] = {"x",        "b",
                                    "aa",       "\xc3\xa9",
                                    "velocity", "exactly_15_long",
                                    "kind",     "a name that is longer than two prefixes"};

static size_t below(generator *self, size_t bound) {
    return random_below(&self->seed, bound);
}

/* Bits of every magnitude and either sign. */
static uint64_t random_bits(generator *self) {
    uint64_t bits = random_next(&self->seed);
    bits >>= below(self, 64);
    return below(self, 2) ? bits : ~bits;
}

static const cairn_layout *random_layout(generator *self, int depth);

static void add_members(generator *self, cairn_layout *layout, int depth) {
    bool is_union = layout->kind == CAIRN_KIND_UNION;
    size_t count = is_union + below(self, MAX_MEMBERS);
    size_t first_name = below(self, CAIRN_COUNT(names));
    cairn_member *members = cairn_arena_allocate(self->arena, count, sizeof *members);
    for (size_t i = 0; i < count; i++) {
        static const cairn_layout runtimes[] = {{.kind = CAIRN_KIND_RUNTIME, .size = 1},
                                                {.kind = CAIRN_KIND_RUNTIME, .size = 24}};
        bool is_runtime = !is_union && below(self, 10) == 0;
        members[i].name = names[(first_name + 3 * i) % CAIRN_COUNT(names)];
        members[i].layout = is_runtime ? &runtimes[self->is_scrambled] : random_layout(self, depth);
        members[i].sync = below(self, 3) ? CAIRN_SYNC_SYNCED : (cairn_sync_mode)below(self, 3);
        members[i].merge = (cairn_merge_rule)below(self, 6);
        members[i].unit = below(self, 4) ? NULL : "flecs.units.Mass";
    }
    layout->members = members;
    layout->member_count = count;
    if (self->is_scrambled) {
        layout->base = is_union ? CAIRN_KIND_U64 : CAIRN_KIND_NONE;
        layout->size = 16;
        for (size_t i = count; i-- > 0;) {
            members[i].offset = layout->size;
            layout->size += (members[i].layout->size / 16 + 1) * 16;
        }
    }
}

static void add_constants(generator *self, cairn_layout *layout) {
    bool is_enum = layout->kind == CAIRN_KIND_ENUM;
    layout->base = (cairn_kind)(CAIRN_KIND_BYTE + below(self, is_enum ? 11 : 6));
    layout->constant_count = below(self, CAIRN_COUNT(names));
    cairn_constant *constants =
        cairn_arena_allocate(self->arena, layout->constant_count, sizeof *constants);
    int64_t least = cairn_kind_is_signed(layout->base) ? -2 : 0;
    for (size_t i = 0; i < layout->constant_count; i++) {
        constants[i] = (cairn_constant){names[i], least + (int64_t)below(self, 9)};
    }
    layout->constants = constants;
}

static const cairn_layout *random_layout(generator *self, int depth) {
    if (below(self, 4) >= (size_t)depth) {
        return cairn_layout_of_kind((cairn_kind)(CAIRN_KIND_BOOL + below(self, CAIRN_KIND_ANY)));
    }
    cairn_layout given = {.kind = CAIRN_KIND_STRUCT};
    if (below(self, 3)) {
        given.kind = (cairn_kind)(CAIRN_KIND_STRUCT + below(self, 8));
    }
    given.id.bytes[0] = (uint8_t)below(self, 2);
    given.merge = (cairn_merge_rule)below(self, 6);
    unsigned fields = cairn_kind_fields(given.kind);
    given.key = fields & CAIRN_HAS_KEY ? random_layout(self, depth / 2) : NULL;
    given.element = fields & CAIRN_HAS_ELEMENT ? random_layout(self, depth - 1) : NULL;
    given.count = fields & CAIRN_HAS_COUNT ? 1 + (uint32_t)below(self, 3) : 0;
    if (fields & CAIRN_HAS_MEMBERS) {
        add_members(self, &given, depth - 1);
    }
    if (fields & CAIRN_HAS_CONSTANTS) {
        add_constants(self, &given);
    }
    cairn_layout *normal = cairn_arena_allocate(self->arena, 1, sizeof *normal);
    cairn_error error;
    assert_ok(cairn_layout_normalize(self->arena, &given, NULL, NULL, normal, &error), &error);
    return normal;
}

void fixture_open_random(fixture *self, uint64_t seed, bool is_scrambled) {
    cairn_arena arena = {0};
    generator source = {.seed = seed, .arena = &arena, .is_scrambled = is_scrambled};
    cairn_layout layout = *random_layout(&source, 4);
    layout.id.bytes[0] = 1;
    fixture_open(self, &layout);
    cairn_arena_free(&arena);
}

/* ---- Values ---- */

static void fill(generator *self, const cairn_layout *layout, uint8_t *to);

static void fill_string(generator *self, uint8_t *to) {
    size_t choice = below(self, CAIRN_COUNT(names) + 2);
    const char *text = choice < CAIRN_COUNT(names) ? names[choice] : "\xff not UTF-8";
    *(char **)to = choice ? cairn_duplicate(&self->arena->allocator, cairn_text(text)) : NULL;
}

static void fill_vector(generator *self, const cairn_layout *layout, cairn_vector *vector) {
    static const char *const values[] = {"", "\x05", "\x82\xf5\x61k", "\xa1\x61k\x80"};
    cairn_bytes bytes = cairn_text(values[below(self, CAIRN_COUNT(values))]);
    size_t count = layout->element ? below(self, 4) : bytes.size;
    if (layout->key && layout->key->kind == CAIRN_KIND_F32) {
        count *= 8;
    }
    size_t size = cairn_layout_item_size(layout);
    *vector = (cairn_vector){0};
    assert_true(cairn_vector_resize(&self->arena->allocator, vector, size, count));
    for (size_t i = 0; i < count; i++) {
        uint8_t *item = (uint8_t *)vector->items + i * size;
        memset(item, layout->element ? self->noise : bytes.data[i], size);
        if (layout->key) {
            fill(self, layout->key, item);
            item += cairn_layout_value_offset(layout);
        }
        if (layout->element) {
            fill(self, layout->element, item);
        }
    }
}

static void fill_number(generator *self, const cairn_layout *layout, uint8_t *to) {
    uint64_t bits = below(self, 2) ? below(self, 40) : random_bits(self);
    bool is_plain_number = below(self, 2);
    if (layout->kind == CAIRN_KIND_F32 && is_plain_number) {
        *(float *)to = (float)(int32_t)bits / 2;
    } else if (layout->kind == CAIRN_KIND_F64 && is_plain_number) {
        *(double *)to = (double)(int64_t)bits / 2;
    } else {
        memcpy(to, &bits, layout->size);
    }
}

static cairn_entity random_entity(generator *self) {
    return below(self, 8) ? below(self, 20) : DELETED;
}

static void fill(generator *self, const cairn_layout *layout, uint8_t *to) {
    switch (layout->kind) {
    case CAIRN_KIND_STRING:
        fill_string(self, to);
        break;
    case CAIRN_KIND_ENTITY:
    case CAIRN_KIND_ID:
        for (size_t i = 0; i < layout->size / sizeof(cairn_entity); i++) {
            ((cairn_entity *)to)[i] = random_entity(self);
        }
        break;
    case CAIRN_KIND_BYTES:
    case CAIRN_KIND_ANY:
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_MAP:
        fill_vector(self, layout, (cairn_vector *)to);
        break;
    case CAIRN_KIND_STRUCT:
        for (size_t i = 0; i < layout->member_count; i++) {
            fill(self, layout->members[i].layout, to + layout->members[i].offset);
        }
        break;
    case CAIRN_KIND_UNION: {
        size_t tag = below(self, layout->member_count);
        cairn_integer_store(layout->base, to, tag);
        fill(self, layout->members[tag].layout, to + layout->members[tag].offset);
        break;
    }
    case CAIRN_KIND_ARRAY:
        for (size_t i = 0; i < layout->count; i++) {
            fill(self, layout->element, to + i * layout->element->size);
        }
        break;
    case CAIRN_KIND_OPTION:
        *to = (uint8_t)below(self, 3);
        if (*to) {
            fill(self, layout->element, to + cairn_layout_value_offset(layout));
        }
        break;
    case CAIRN_KIND_BLOB: {
        size_t content = below(self, 3);
        cairn_cid chunks = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, cairn_text(names[content]));
        *(cairn_blob *)to = content ? (cairn_blob){chunks} : (cairn_blob){0};
        break;
    }
    case CAIRN_KIND_RUNTIME:
        break;
    default:
        fill_number(self, layout, to);
        break;
    }
}

void *random_value(fixture *self, uint64_t seed, uint8_t noise) {
    uint8_t *value = malloc(self->layout.size);
    memset(value, noise, self->layout.size);
    fill(&(generator){.seed = seed, .arena = &self->arena, .noise = noise}, &self->layout, value);
    return value;
}

void free_value(fixture *self, void *value) {
    cairn_value_destroy(self->env.allocator, &self->layout, value);
    free(value);
}
