/* Seeded random layouts and values. */
#include "generate.h"

#include "box.h"

#include "base/memory.h"
#include "schema/kind.h"
#include "schema/rule.h"

#include <stdlib.h>

enum {
    MAX_MEMBERS = 5
};

typedef struct generator {
    uint64_t seed;
    cairn_arena *arena;
    bool is_scrambled;
    bool is_default; /* The value must have no reference or blob. */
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
static void fill(generator *self, const cairn_layout *layout, uint8_t *to);

/* ---- Values of the kind any, in memory and through callbacks ---- */

static const char *const any_values[] = {"", "\x05", "\x82\xf5\x61k", "\xa1\x61k\x80",
                                         "\x83\x01\xa1\x67$entity\x07\xa1\x67$entity\x18\x63"};

/* The value is the index of one of those. */
static void serialize_any(void *context, const void *value, cairn_value_writer *out) {
    (void)context;
    uint8_t index = *(const uint8_t *)value;
    if (index == 1) {
        cairn_write_number(out, NULL, 5);
    } else if (index == 2) {
        cairn_write_list(out, NULL);
        cairn_write_bool(out, NULL, true);
        cairn_write_text(out, NULL, "k");
    } else if (index == 3) {
        cairn_write_map(out, NULL);
        cairn_write_list(out, "k");
        cairn_write_end(out);
    } else if (index == 4) {
        cairn_write_list(out, NULL);
        cairn_write_signed(out, NULL, 1);
        cairn_write_entity(out, NULL, 7);
        cairn_write_entity(out, NULL, DELETED);
    }
    if (index > 1) {
        cairn_write_end(out);
    }
}

static void deserialize_any(void *context, const cairn_value_node *in, void *value) {
    (void)context;
    static const uint8_t by_count[] = {0, 3, 2, 4};
    *(uint8_t *)value =
        cairn_read_kind(in) == CAIRN_NODE_INTEGER ? 1 : by_count[cairn_read_count(in)];
}

static const cairn_serializer any_serializer = {.serialize = serialize_any,
                                                .deserialize = deserialize_any};

/* ---- Layouts ---- */

static void add_rules(generator *self, cairn_member *member) {
    cairn_kind kind = cairn_rule_subject(member->layout)->kind;
    bool is_number = cairn_kind_is_integer(kind) || cairn_kind_is_real(kind);
    if (is_number && below(self, 3) == 0) {
        member->min = (cairn_bound){.integer = below(self, 10), .kind = CAIRN_KIND_I64};
    }
    if (is_number && below(self, 3) == 0) {
        member->max = (cairn_bound){.real = (double)(10 + below(self, 30)), .kind = CAIRN_KIND_F64};
    }
    if ((cairn_kind_is_integer(kind) || kind == CAIRN_KIND_STRING) && below(self, 3) == 0) {
        member->catalogue = "items";
    }
    if (is_number || kind == CAIRN_KIND_STRING || kind == CAIRN_KIND_ENTITY) {
        member->non_zero = below(self, 3) == 0;
    }
    member->validator.name = below(self, 8) ? NULL : "absent";
}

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
        add_rules(self, &members[i]);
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

static const cairn_layout *normalized(generator *self, const cairn_layout *given) {
    cairn_layout *normal = cairn_arena_allocate(self->arena, 1, sizeof *normal);
    cairn_error error;
    cairn_status status = cairn_layout_normalize(self->arena, given, NULL, NULL, normal, &error);
    if (status != CAIRN_OK) {
        assert_refused(status, &error, CAIRN_ERROR_LAYOUT, "the default: the map's entries");
    }
    return status == CAIRN_OK ? normal : NULL;
}

static const cairn_layout *with_default(generator *self, const cairn_layout *layout) {
    void *value = calloc(1, layout->size);
    self->is_default = true;
    fill(self, layout, value);
    self->is_default = false;
    cairn_layout given = *layout;
    given.default_value = value;
    const cairn_layout *normal = normalized(self, &given);
    cairn_value_destroy(&self->arena->allocator, layout, value);
    free(value);
    return normal ? normal : layout;
}

static const cairn_layout *random_primitive(generator *self) {
    cairn_kind kind = (cairn_kind)(CAIRN_KIND_BOOL + below(self, CAIRN_KIND_ANY));
    if (kind == CAIRN_KIND_ANY && self->is_scrambled) {
        return normalized(self, LAYOUT(CUSTOM, .size = 1, .serializer = &any_serializer));
    }
    return cairn_layout_of_kind(kind);
}

static const cairn_layout *random_compound(generator *self, int depth) {
    cairn_layout given = {.kind = CAIRN_KIND_STRUCT};
    if (below(self, 3)) {
        given.kind = (cairn_kind)(CAIRN_KIND_STRUCT + below(self, 8));
    }
    given.id.bytes[0] = (uint8_t)below(self, 2);
    given.merge = (cairn_merge_rule)below(self, 6);
    given.validator.name = below(self, 8) ? NULL : "absent";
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
    return normalized(self, &given);
}

static const cairn_layout *random_layout(generator *self, int depth) {
    const cairn_layout *layout =
        below(self, 4) >= (size_t)depth ? random_primitive(self) : random_compound(self, depth);
    if (below(self, 6) == 0 && self->is_scrambled) {
        layout = normalized(self, box_layout(self->arena, layout));
    }
    return below(self, 8) ? layout : with_default(self, layout);
}

void fixture_open_random(fixture *self, uint64_t seed, bool is_scrambled) {
    fixture_start(self);
    generator source = {.seed = seed, .arena = &self->arena, .is_scrambled = is_scrambled};
    cairn_layout layout = *random_layout(&source, 4);
    layout.id.bytes[0] = 1;
    fixture_compile(self, &layout);
}

/* ---- Values ---- */

static void fill_string(generator *self, uint8_t *to) {
    size_t choice = below(self, CAIRN_COUNT(names) + 2);
    const char *text = choice < CAIRN_COUNT(names) ? names[choice] : "\xff not UTF-8";
    *(char **)to = choice ? cairn_duplicate(&self->arena->allocator, cairn_text(text)) : NULL;
}

static size_t random_any(generator *self) {
    return below(self, CAIRN_COUNT(any_values) - self->is_default);
}

static void fill_vector(generator *self, const cairn_layout *layout, cairn_vector *vector) {
    cairn_bytes bytes = cairn_text(any_values[random_any(self)]);
    size_t count = layout->element ? below(self, 4) : bytes.size;
    if (layout->key && cairn_layout_saved_as(layout->key)->kind == CAIRN_KIND_F32) {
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
    if (self->is_default) {
        return 0;
    }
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
        size_t content = self->is_default ? 0 : below(self, 3);
        cairn_cid chunks = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, cairn_text(names[content]));
        *(cairn_blob *)to = content ? (cairn_blob){chunks} : (cairn_blob){0};
        break;
    }
    case CAIRN_KIND_PROXY:
        fill(self, layout->element, box_open((box *)to, layout->element->size));
        break;
    case CAIRN_KIND_CUSTOM:
        *to = (uint8_t)random_any(self);
        break;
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
