/* Random queries over random, changing worlds, against asking each entity for each part. */
#include "ecs/fixture.h"

#include "base/hash.h"

enum {
    SEEDS = 30,
    ROUNDS = 8,
    KINDS = 8, /* Components, which serve as relationships too. The first four are types. */
    TARGETS = 3,
    BASES = 5, /* The first actors, which have no children. */
    ACTORS = 40,
    QUERIES = 10,
    MOST_TERMS = 4,
    PARTS = (KINDS * (TARGETS + 1)) + BASES + 2
};

typedef struct scene {
    uint64_t random;
    cairn_entity kinds[KINDS];
    cairn_entity targets[TARGETS];
    cairn_entity actors[ACTORS];
    cairn_query_desc descs[QUERIES];
    cairn_query *queries[QUERIES];
} scene;

/* A multiset of visits, with a second hash that also follows their order. */
typedef struct tally {
    size_t count;
    uint64_t sum;
    uint64_t sequence;
} tally;

static size_t pick(scene *self, size_t bound) {
    return random_below(&self->random, bound);
}

static uint64_t mix_field(uint64_t hash, cairn_part part, const void *value, bool is_shared) {
    hash = cairn_hash_mix(hash + part.component);
    hash = cairn_hash_mix(hash + part.target);
    return cairn_hash_mix(hash + (uintptr_t)value) + is_shared;
}

static void count_visit(tally *visits, uint64_t hash) {
    visits->count++;
    visits->sum += hash;
    visits->sequence = cairn_hash_mix(visits->sequence + hash);
}

static bool lends(const cairn_term *term) {
    return !(term->flags & (CAIRN_TERM_FILTER | CAIRN_TERM_NOT));
}

/* ---- Random worlds ---- */

static cairn_entity make_kind(scene *self, size_t index) {
    char name[] = {'K', (char)('0' + index), 0};
    cairn_entity kind = 0;
    if (index < KINDS / 2) {
        cairn_layout layout = point_layout;
        layout.path = name;
        must(cairn_type_register(world, &layout, &kind));
    } else {
        kind = make(0, name);
    }
    if (pick(self, 2)) {
        must(cairn_add_pair(world, kind, CAIRN_ON_INSTANTIATE, CAIRN_INHERIT));
    }
    size_t storage = pick(self, 5);
    if (storage < 2) {
        must(cairn_add(world, kind, storage ? CAIRN_SPARSE : CAIRN_DONT_FRAGMENT));
    }
    return kind;
}

static void renew(cairn_entity *entity) {
    must(cairn_entity_delete(world, *entity));
    *entity = make(0, NULL);
}

static void change_actor(scene *self) {
    size_t index = pick(self, ACTORS);
    cairn_entity actor = self->actors[index];
    cairn_entity kind = self->kinds[pick(self, KINDS)];
    cairn_entity target = pick(self, 3) ? 0 : self->targets[pick(self, TARGETS)];
    size_t action = pick(self, 40);
    if (action < 22) {
        must(cairn_add_pair(world, actor, kind, target));
    } else if (action < 27) {
        must(cairn_remove_pair(world, actor, kind, target));
    } else if (action < 34 && index > BASES) {
        must(cairn_entity_reparent(world, actor, self->actors[BASES + pick(self, index - BASES)]));
    } else if (action < 38 && index > 0) {
        size_t base = pick(self, index < BASES ? index : BASES);
        must(cairn_add_pair(world, actor, CAIRN_IS_A, self->actors[base]));
    } else if (action == 38) {
        must(cairn_add(world, actor, pick(self, 2) ? CAIRN_PREFAB : CAIRN_DISABLED));
    } else if (action == 39) {
        must(cairn_entity_delete(world, actor));
        for (size_t i = 0; i < ACTORS; i++) {
            if (!cairn_entity_is_alive(world, self->actors[i])) {
                self->actors[i] = make(0, NULL);
            }
        }
    }
}

/* ---- Random queries ---- */

static cairn_term random_term(scene *self) {
    static const uint32_t operators[] = {0, 0, 0, CAIRN_TERM_NOT, CAIRN_TERM_OPTIONAL};
    static const uint32_t places[] = {0, 0, 0, 0, CAIRN_TERM_PARENT, CAIRN_TERM_ANCESTOR};
    static const uint32_t uses[] = {0, CAIRN_TERM_WRITE, CAIRN_TERM_FILTER, CAIRN_TERM_INHERITED};
    cairn_term term = {.component = self->kinds[pick(self, KINDS)]};
    if (pick(self, 3) == 0) {
        term.target = pick(self, 2) ? CAIRN_WILDCARD : self->targets[pick(self, TARGETS)];
    }
    if (pick(self, 8) == 0) {
        term.component = CAIRN_WILDCARD;
    } else if (pick(self, 30) == 0) {
        term = (cairn_term){.component = pick(self, 2) ? CAIRN_PREFAB : CAIRN_DISABLED};
    }
    term.flags = operators[pick(self, CAIRN_COUNT(operators))];
    term.flags |= uses[pick(self, CAIRN_COUNT(uses))];
    if (pick(self, 12) == 0) {
        term.source = self->actors[pick(self, ACTORS)];
    } else {
        term.flags |= places[pick(self, CAIRN_COUNT(places))];
    }
    if (term.flags & CAIRN_TERM_NOT) {
        term.flags &= ~(uint32_t)CAIRN_TERM_WRITE;
    }
    return term;
}

static cairn_query_desc random_desc(scene *self) {
    cairn_query_desc desc = {.flags = (uint32_t)pick(self, 8)};
    size_t count = 1 + pick(self, MOST_TERMS);
    for (size_t i = 0; i < count; i++) {
        desc.terms[i] = random_term(self);
        if (i && !((desc.terms[i].flags | desc.terms[i - 1].flags) & CAIRN_TERM_OPTIONAL) &&
            pick(self, 3) == 0) {
            desc.terms[i - 1].flags |= CAIRN_TERM_OR;
        }
    }
    return desc;
}

/* ---- The model ---- */

typedef struct findings {
    size_t count;
    cairn_entity holder;
    cairn_part parts[PARTS];
} findings;

static cairn_part possible_part(const scene *self, size_t index) {
    if (index < 2) {
        return (cairn_part){index ? CAIRN_PREFAB : CAIRN_DISABLED, 0};
    }
    if (index < 2 + BASES) {
        return (cairn_part){CAIRN_IS_A, self->actors[index - 2]};
    }
    size_t target = (index - 2 - BASES) / KINDS;
    return (cairn_part){self->kinds[index % KINDS], target ? self->targets[target - 1] : 0};
}

static bool side_fits(cairn_entity wanted, cairn_entity side) {
    return wanted == side || (wanted == CAIRN_WILDCARD && side);
}

static findings find_on(const scene *self, const cairn_term *term, cairn_entity holder) {
    findings found = {.holder = holder};
    for (size_t i = 0; i < PARTS; i++) {
        cairn_part part = possible_part(self, i);
        if (side_fits(term->component, part.component) && side_fits(term->target, part.target) &&
            (term->flags & CAIRN_TERM_INHERITED
                 ? cairn_has_pair(world, holder, part.component, part.target)
                 : owns(holder, part.component, part.target))) {
            found.parts[found.count++] = part;
        }
    }
    return found;
}

static findings find_for(const scene *self, const cairn_term *term, cairn_entity entity) {
    if (!(term->flags & (CAIRN_TERM_PARENT | CAIRN_TERM_ANCESTOR))) {
        return find_on(self, term, term->source ? term->source : entity);
    }
    findings found;
    do {
        entity = cairn_entity_parent(world, entity);
        found = find_on(self, term, entity);
    } while (entity && !found.count && (term->flags & CAIRN_TERM_ANCESTOR));
    return found;
}

static void count_combinations(const cairn_term *term, const findings *found, cairn_entity entity,
                               uint64_t hash, tally *visits) {
    if (!term->component) {
        count_visit(visits, hash);
    } else if (!found->count || (term->flags & CAIRN_TERM_NOT)) {
        count_combinations(term + 1, found + 1, entity,
                           mix_field(hash, (cairn_part){0}, NULL, false), visits);
    } else {
        for (size_t i = 0; i < found->count; i++) {
            cairn_part part = found->parts[i];
            const void *value = cairn_get_pair(world, found->holder, part.component, part.target);
            bool is_shared = term->source || found->holder != entity ||
                             !owns(entity, part.component, part.target);
            count_combinations(term + 1, found + 1, entity,
                               mix_field(hash, part, lends(term) ? value : NULL, is_shared),
                               visits);
        }
    }
}

static bool is_skipped(const cairn_query_desc *desc, cairn_entity entity, cairn_entity tag,
                       uint32_t flag) {
    for (const cairn_term *term = desc->terms; term->component; term++) {
        if (term->component == tag && !term->source &&
            !(term->flags & (CAIRN_TERM_PARENT | CAIRN_TERM_ANCESTOR))) {
            return false;
        }
    }
    return !(desc->flags & flag) && owns(entity, tag, 0);
}

static void expect_visits(const scene *self, const cairn_query_desc *desc, cairn_entity entity,
                          tally *visits) {
    if (is_skipped(desc, entity, CAIRN_PREFAB, CAIRN_QUERY_PREFABS) ||
        is_skipped(desc, entity, CAIRN_DISABLED, CAIRN_QUERY_DISABLED)) {
        return;
    }
    findings found[MOST_TERMS];
    bool is_satisfied = false;
    for (size_t i = 0; desc->terms[i].component; i++) {
        uint32_t flags = desc->terms[i].flags;
        found[i] = find_for(self, &desc->terms[i], entity);
        is_satisfied |= flags & CAIRN_TERM_NOT ? !found[i].count
                                               : found[i].count || (flags & CAIRN_TERM_OPTIONAL);
        if (!(flags & CAIRN_TERM_OR) && !is_satisfied) {
            return;
        }
        is_satisfied = is_satisfied && (flags & CAIRN_TERM_OR);
    }
    count_combinations(desc->terms, found, entity, entity, visits);
}

/* ---- The real thing ---- */

static size_t actor_number(const scene *self, cairn_entity entity) {
    size_t i = 0;
    while (i < ACTORS && self->actors[i] != entity) {
        i++;
    }
    return i;
}

static uint64_t hash_visit(const cairn_query_desc *desc, cairn_iterator *it, size_t row) {
    uint64_t hash = it->entities[row];
    for (size_t i = 0; desc->terms[i].component; i++) {
        cairn_part part = cairn_field_part(it, i);
        bool is_shared = cairn_field_source(it, i) != 0;
        const point *value = NULL;
        if (lends(&desc->terms[i]) && cairn_part_type(world, part)) {
            value = desc->terms[i].flags & CAIRN_TERM_WRITE
                        ? cairn_field_mutable(it, i, sizeof *value)
                        : cairn_field(it, i, sizeof *value);
            value += is_shared ? 0 : row;
            assert_ptr_equal(value, cairn_field_at(it, i, sizeof *value, row));
        }
        hash = mix_field(hash, part, value, is_shared);
    }
    return hash;
}

static size_t depth_of(cairn_entity entity) {
    return entity ? 1 + depth_of(cairn_entity_parent(world, entity)) : 0;
}

static void run(const scene *self, const cairn_query_desc *desc, cairn_iterator it, tally *visits) {
    size_t depth = 0;
    while (cairn_iterator_next(&it)) {
        assert_true(it.count > 0);
        if (desc->flags & CAIRN_QUERY_PARENTS_FIRST) {
            assert_true(depth_of(it.entities[0]) >= depth);
            depth = depth_of(it.entities[0]);
            assert_int_equal(depth_of(it.entities[it.count - 1]), depth);
        }
        for (size_t row = 0; row < it.count; row++) {
            if (actor_number(self, it.entities[row]) < ACTORS) {
                count_visit(visits, hash_visit(desc, &it, row));
            }
        }
    }
    must(it.status);
}

static void assert_same_loop(tally got, tally expected) {
    assert_int_equal(got.count, expected.count);
    assert_int_equal(got.sequence, expected.sequence);
}

static void check_shares(scene *self, size_t index, tally whole) {
    cairn_iterator shares[7];
    size_t count = 1 + pick(self, CAIRN_COUNT(shares));
    if (cairn_query_split(self->queries[index], count, shares) == CAIRN_ERROR_ARGUMENT) {
        count = 1;
        must(cairn_query_split(self->queries[index], count, shares));
    }
    tally visits = {0};
    for (size_t i = 0; i < count; i++) {
        run(self, &self->descs[index], shares[i], &visits);
    }
    must(cairn_query_join(self->queries[index]));
    assert_same_loop(visits, whole);
}

static bool names_only_the_living(const cairn_query_desc *desc) {
    for (const cairn_term *term = desc->terms; term->component; term++) {
        if ((term->target && !cairn_entity_is_alive(world, term->target)) ||
            (term->source && !cairn_entity_is_alive(world, term->source))) {
            return false;
        }
    }
    return true;
}

static size_t check_query(scene *self, size_t index) {
    const cairn_query_desc *desc = &self->descs[index];
    tally expected = {0};
    for (size_t i = 0; i < ACTORS; i++) {
        expect_visits(self, desc, self->actors[i], &expected);
    }
    tally cached = {0};
    run(self, desc, cairn_query_iterate(self->queries[index]), &cached);
    assert_int_equal(cached.count, expected.count);
    assert_int_equal(cached.sum, expected.sum);
    if (names_only_the_living(desc)) {
        tally once = {0};
        run(self, desc, cairn_query_once(world, desc), &once);
        assert_same_loop(once, cached);
    }
    check_shares(self, index, cached);
    return expected.count;
}

static void set_up(scene *self) {
    for (size_t i = 0; i < KINDS; i++) {
        self->kinds[i] = make_kind(self, i);
    }
    for (size_t i = 0; i < TARGETS; i++) {
        self->targets[i] = make(0, NULL);
    }
    for (size_t i = 0; i < ACTORS; i++) {
        self->actors[i] = make(0, NULL);
    }
    for (size_t i = 0; i < QUERIES; i++) {
        self->descs[i] = random_desc(self);
        must(cairn_query_new(world, &self->descs[i], &self->queries[i]));
    }
}

static size_t play(scene *self) {
    size_t visit_count = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < ACTORS; i++) {
            change_actor(self);
        }
        if (pick(self, 4) == 0) {
            renew(&self->targets[pick(self, TARGETS)]);
        }
        for (size_t i = 0; i < QUERIES; i++) {
            visit_count += check_query(self, i);
        }
    }
    return visit_count;
}

static void queries_visit_what_asking_each_entity_finds(void **state) {
    size_t visit_count = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        scene self = {.random = seed};
        open_world(state);
        set_up(&self);
        visit_count += play(&self);
        for (size_t i = 0; i < QUERIES; i++) {
            cairn_query_free(self.queries[i]);
        }
        close_world(state);
    }
    assert_true(visit_count > (size_t)SEEDS * ROUNDS * QUERIES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_visit_what_asking_each_entity_finds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
