/* Random layouts, changed in Safe ways. The model of a value is a function of where it lies: it is
 * written into the old layout's memory, and looked for in the new one's. */
#include "fixture.h"

#include "base/arena.h"
#include "schema/kind.h"
#include "schema/layout.h"

#include <string.h>

enum {
    MAX_NAMES = 8,
    SEEDS = 120
};

static const char *const names[MAX_NAMES] = {"a", "bb", "c", "dd", "eee", "f", "g", "hh"};

/* Each kind holds every value of those before it. */
static const cairn_kind numbers[] = {CAIRN_KIND_U8, CAIRN_KIND_I16, CAIRN_KIND_I32, CAIRN_KIND_I64};

typedef struct maker {
    cairn_arena arena;
    uint64_t random;
} maker;

static void *allocate(maker *self, size_t count, size_t size) {
    void *memory = cairn_arena_allocate(&self->arena, count, size);
    assert_non_null(memory);
    return memory;
}

static size_t below(maker *self, size_t bound) {
    return random_below(&self->random, bound);
}

static cairn_layout *make_layout(maker *self, int depth) {
    static const cairn_kind kinds[] = {CAIRN_KIND_U8,      CAIRN_KIND_I16,    CAIRN_KIND_F32,
                                       CAIRN_KIND_STRING,  CAIRN_KIND_ENTITY, CAIRN_KIND_ENUM,
                                       CAIRN_KIND_BITMASK, CAIRN_KIND_STRUCT, CAIRN_KIND_UNION,
                                       CAIRN_KIND_ARRAY,   CAIRN_KIND_VECTOR, CAIRN_KIND_OPTION};
    cairn_layout *layout = allocate(self, 1, sizeof *layout);
    *layout =
        (cairn_layout){CAIRN_LAYOUT_SIZES,
                       .kind = depth ? kinds[below(self, depth < 3 ? 12 : 7)] : CAIRN_KIND_STRUCT};
    unsigned fields = cairn_kind_fields(layout->kind);
    size_t count = 1 + below(self, 4);
    if (fields & CAIRN_HAS_MEMBERS) {
        cairn_member *members = allocate(self, count, sizeof *members);
        for (size_t i = 0; i < count; i++) {
            members[i] = (cairn_member){.name = names[i], .layout = make_layout(self, depth + 1)};
        }
        layout->members = members;
        layout->member_count = count;
    }
    if (fields & CAIRN_HAS_CONSTANTS) {
        cairn_constant *constants = allocate(self, count, sizeof *constants);
        for (size_t i = 0; i < count; i++) {
            constants[i] = (cairn_constant){names[i], 1 << i};
        }
        layout->constants = constants;
        layout->constant_count = count;
        layout->base = CAIRN_KIND_U8;
    }
    layout->count = fields & CAIRN_HAS_COUNT ? (uint32_t)count : 0;
    layout->element = fields & CAIRN_HAS_ELEMENT ? make_layout(self, depth + 1) : NULL;
    return layout;
}

static cairn_layout *mutate(maker *self, const cairn_layout *old) {
    cairn_layout *layout = allocate(self, 1, sizeof *layout);
    *layout = *old;
    size_t old_count = old->member_count + old->constant_count;
    size_t count = old_count ? old_count + below(self, 3) : 0;
    size_t turn = below(self, MAX_NAMES);
    cairn_member *members = allocate(self, count, sizeof *members);
    cairn_constant *constants = allocate(self, count, sizeof *constants);
    for (size_t i = 0; i < count; i++) {
        size_t at = (i + turn) % count;
        constants[at] = (cairn_constant){names[i], 1 << at};
        members[at].name = names[i];
        members[at].layout =
            i < old->member_count ? mutate(self, old->members[i].layout) : make_layout(self, 2);
    }
    if (old->member_count) {
        layout->members = members;
        layout->member_count = count;
    } else if (old->constant_count) {
        layout->constants = constants;
        layout->constant_count = count;
        layout->base = below(self, 2) ? CAIRN_KIND_U8 : CAIRN_KIND_U64;
    } else if (cairn_kind_is_integer(old->kind)) {
        layout->kind = numbers[(old->kind == CAIRN_KIND_I16) + below(self, 3)];
    } else if (old->kind == CAIRN_KIND_F32 && below(self, 2)) {
        layout->kind = CAIRN_KIND_F64;
    } else if (old->kind == CAIRN_KIND_ARRAY) {
        layout->kind = below(self, 2) ? CAIRN_KIND_ARRAY : CAIRN_KIND_VECTOR;
        layout->count =
            layout->kind == CAIRN_KIND_ARRAY ? old->count + (uint32_t)below(self, 3) : 0;
    }
    layout->element = old->element ? mutate(self, old->element) : NULL;
    return layout;
}

/* ---- The model. `old` says which parts a value has; `layout` says where they lie. ---- */

typedef struct visit {
    maker *maker; /* NULL when the value is checked rather than written. */
    cairn_entity target;
} visit;

static void meet(const visit *self, void *at, const void *expected, size_t size) {
    if (self->maker) {
        memcpy(at, expected, size);
    } else {
        assert_memory_equal(at, expected, size);
    }
}

static void meet_integer(const visit *self, cairn_kind kind, void *at, uint64_t value) {
    uint8_t bytes[sizeof value];
    cairn_integer_store(kind, bytes, value);
    meet(self, at, bytes, cairn_layout_of_kind(kind)->size);
}

static void assert_zero(const uint8_t *at, size_t size) {
    for (size_t i = 0; i < size; i++) {
        assert_int_equal(at[i], 0);
    }
}

static uint64_t mix(uint64_t place, size_t step) {
    place += step * 0x9e3779b9U;
    return random_next(&place);
}

static void walk(const visit *self, const cairn_layout *old, const cairn_layout *layout,
                 uint8_t *at, uint64_t place);

static void walk_members(const visit *self, const cairn_layout *old, const cairn_layout *layout,
                         uint8_t *at, uint64_t place) {
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        const cairn_member *before = cairn_layout_find_member(
            old, (cairn_bytes){(const uint8_t *)member->name, strlen(member->name)});
        if (layout->kind == CAIRN_KIND_UNION &&
            before != &old->members[place % old->member_count]) {
            continue;
        }
        if (layout->kind == CAIRN_KIND_UNION) {
            meet_integer(self, layout->base, at, i);
        }
        if (before) {
            walk(self, before->layout, member->layout, at + member->offset,
                 mix(place, (uint8_t)member->name[0]));
        } else {
            assert_zero(at + member->offset, member->layout->size);
        }
    }
}

static void walk_elements(const visit *self, const cairn_layout *old, const cairn_layout *layout,
                          uint8_t *at, uint64_t place) {
    size_t size = layout->element->size;
    uint32_t count =
        old->count ? old->count : (uint32_t)(place % (old->kind == CAIRN_KIND_OPTION ? 2 : 4));
    if (layout->kind == CAIRN_KIND_VECTOR) {
        cairn_vector *vector = (cairn_vector *)(void *)at;
        if (self->maker) {
            *vector = (cairn_vector){allocate(self->maker, count, size), count, count};
        }
        assert_int_equal(vector->count, count);
        at = vector->items;
    } else if (layout->kind == CAIRN_KIND_OPTION) {
        meet_integer(self, CAIRN_KIND_U8, at, count);
        at += cairn_layout_value_offset(layout);
    } else {
        assert_zero(at + (count * size), (layout->count - count) * size);
    }
    for (size_t i = 0; i < count; i++) {
        walk(self, old->element, layout->element, at + (i * size), mix(place, i));
    }
}

static uint64_t constants_at(const cairn_layout *old, const cairn_layout *layout, uint64_t place) {
    uint64_t chosen = old->kind == CAIRN_KIND_ENUM ? 1U << (place % old->constant_count) : place;
    uint64_t value = 0;
    for (size_t i = 0; i < old->constant_count; i++) {
        cairn_bytes name = {(const uint8_t *)names[i], strlen(names[i])};
        value |= chosen >> i & 1 ? (uint64_t)cairn_layout_find_constant(layout, name)->value : 0;
    }
    return value;
}

static void walk(const visit *self, const cairn_layout *old, const cairn_layout *layout,
                 uint8_t *at, uint64_t place) {
    float real = (float)(int16_t)place / 7;
    if (layout->member_count) {
        walk_members(self, old, layout, at, place);
    } else if (layout->element) {
        walk_elements(self, old, layout, at, place);
    } else if (layout->constant_count) {
        meet_integer(self, layout->base, at, constants_at(old, layout, place));
    } else if (cairn_kind_is_integer(layout->kind)) {
        meet_integer(self, layout->kind, at,
                     old->kind == CAIRN_KIND_U8 ? (uint8_t)place : (uint64_t)(int16_t)place);
    } else if (layout->kind == CAIRN_KIND_F32) {
        meet(self, at, &real, sizeof real);
    } else if (layout->kind == CAIRN_KIND_F64) {
        meet(self, at, &(double){real}, sizeof(double));
    } else if (layout->kind == CAIRN_KIND_ENTITY) {
        meet(self, at, &self->target, sizeof self->target);
    } else if (self->maker) {
        meet(self, at, (const void *)&names[place % MAX_NAMES], sizeof *names);
    } else {
        assert_string_equal(*(char **)(void *)at, names[place % MAX_NAMES]);
    }
}

static cairn_entity register_as_t(cairn_world *world, cairn_layout layout) {
    cairn_entity type = 0;
    layout.path = "T";
    assert_ok(cairn_type_register(world, &layout, &type), cairn_world_error(world));
    return type;
}

static void safe_changes_keep_every_value(void **state) {
    (void)state;
    size_t changed = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        maker self = {.random = seed};
        const cairn_layout *made = make_layout(&self, 0);
        cairn_world *from = world_of("", "a {}\nb {}\nc {}", NULL);
        cairn_world *to = world_of("", "", NULL);
        cairn_entity old_type = register_as_t(from, *made);
        cairn_entity new_type = register_as_t(to, *mutate(&self, made));
        const cairn_layout *old = cairn_type_layout(from, old_type);
        const cairn_layout *layout = cairn_type_layout(to, new_type);
        cairn_verdict verdict;
        cairn_error error;
        assert_ok(cairn_layout_compare(old, layout, NULL, &verdict, &error), &error);
        assert_true(verdict <= CAIRN_VERDICT_SAFE);
        changed += verdict == CAIRN_VERDICT_SAFE;

        static const char *const owners[] = {"a", "b"};
        for (size_t i = 0; i < 2; i++) {
            uint8_t *value = allocate(&self, 1, old->size);
            walk(&(visit){&self, cairn_lookup(from, "c")}, old, old, value, mix(seed, i));
            assert_ok(cairn_set(from, cairn_lookup(from, owners[i]), old_type, value, old->size),
                      cairn_world_error(from));
        }
        assert_ok(carry_over(from, to, NULL, &error), &error);
        for (size_t i = 0; i < 2; i++) {
            uint8_t *value = cairn_get_mutable(to, cairn_lookup(to, owners[i]), new_type);
            walk(&(visit){NULL, cairn_lookup(to, "c")}, old, layout, value, mix(seed, i));
        }
        cairn_world_free(to);
        cairn_world_free(from);
        cairn_arena_free(&self.arena);
    }
    assert_true(changed > SEEDS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(safe_changes_keep_every_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
