/* A random world as plain data, which can be built in many orders. */
#include "snapshot/scene.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cairn_member body_members[] = {
    {.name = "team", .kind = CAIRN_KIND_U8, .offset = offsetof(body, team)},
    {.name = "mass", .kind = CAIRN_KIND_F64, .offset = offsetof(body, mass)},
    {.name = "hits", .kind = CAIRN_KIND_I16, .offset = offsetof(body, hits)}};
static const cairn_member label_members[] = {
    {.name = "text", .kind = CAIRN_KIND_STRING, .offset = offsetof(label, text)},
    {.name = "owner", .kind = CAIRN_KIND_ENTITY, .offset = offsetof(label, owner)}};
static const cairn_layout layouts[] = {
    {CAIRN_LAYOUT_SIZES, .path = "game.Body", .kind = CAIRN_KIND_STRUCT, .size = sizeof(body),
     .alignment = alignof(body), .members = body_members, .member_count = 3},
    {CAIRN_LAYOUT_SIZES, .path = "Label", .kind = CAIRN_KIND_STRUCT, .size = sizeof(label),
     .alignment = alignof(label), .members = label_members, .member_count = 2}};

static bool one_in(uint64_t *random, size_t times) {
    return random_below(random, times) == 0;
}

static int between(uint64_t *random, int first, int end) {
    return first + (int)random_below(random, (size_t)(end - first));
}

static int sometimes_between(uint64_t *random, int first, int end) {
    return one_in(random, 5) ? between(random, first, end) : SCENE_NONE;
}

static void fill_parts(thing *made, uint64_t *random, int count) {
    for (int tag = 0; tag < SCENE_TAGS; tag++) {
        made->tags[tag] = one_in(random, 3);
        made->targets[tag] = one_in(random, 3) ? sometimes_between(random, 0, count) : SCENE_NONE;
    }
    made->base = sometimes_between(random, SCENE_TAGS, SCENE_FIRST_PLAIN);
    made->has_body = one_in(random, 2);
    made->body = (body){(uint8_t)random_next(random), (double)between(random, -999, 999) / 8,
                        (int16_t)between(random, -300, 300)};
    made->has_label = one_in(random, 3);
    (void)snprintf(made->text, sizeof made->text, "t%d", between(random, 0, 999));
    made->owner = one_in(random, 2) ? between(random, 0, count) : SCENE_NONE;
    made->weighed = sometimes_between(random, 0, count);
    made->overrides_body = one_in(random, 9);
    made->is_ordered = one_in(random, 2);
}

scene *scene_random(uint64_t *random, int count) {
    static const char *const spellings[] = {"e%d", "a.b %d", "#%d", "\xc3\xa5\\%d"};
    scene *content = calloc(1, sizeof *content);
    assert_non_null(content);
    content->count = count;
    for (int i = 0; i < count; i++) {
        thing *made = &content->things[i];
        uint64_t halves[2] = {random_next(random), random_next(random)};
        *made = (thing){.parent = SCENE_NONE, .base = SCENE_NONE, .weighed = SCENE_NONE};
        made->rank = (uint32_t)random_below(random, 1000) * SCENE_MAX + (uint32_t)i;
        memcpy(&made->id, halves, sizeof made->id);
        memset(made->targets, SCENE_NONE, sizeof made->targets);
        if (!one_in(random, 3)) {
            (void)snprintf(made->name, sizeof made->name, spellings[random_below(random, 4)], i);
        }
        if (i >= SCENE_FIRST_PLAIN) {
            fill_parts(made, random, count);
        }
        /* One family is big enough to need a tree and a chunked order. */
        if (i > SCENE_FIRST_PLAIN && !one_in(random, 4)) {
            made->parent =
                one_in(random, 2) ? SCENE_FIRST_PLAIN : between(random, SCENE_FIRST_PLAIN, i);
        }
    }
    return content;
}

static bool swap_ranks(scene *content, thing *chosen) {
    for (int i = 0; i < content->count && chosen->parent != SCENE_NONE; i++) {
        thing *sibling = &content->things[i];
        if (sibling != chosen && sibling->parent == chosen->parent &&
            content->things[chosen->parent].is_ordered) {
            uint32_t rank = sibling->rank;
            sibling->rank = chosen->rank;
            chosen->rank = rank;
            return true;
        }
    }
    return false;
}

static void toggle(int *reference, int other) {
    *reference = *reference == other ? SCENE_NONE : other;
}

bool scene_change(scene *content, int kind, uint64_t *random) {
    int index = between(random, SCENE_FIRST_PLAIN + 1, content->count);
    int other = between(random, 0, content->count);
    thing *chosen = &content->things[index];
    switch (kind) {
    case 0:
        chosen->id.bytes[random_below(random, 16)] ^= 1;
        return true;
    case 1:
        (void)snprintf(chosen->name, chosen->name[0] ? 1 : sizeof chosen->name, "new%d", index);
        return true;
    case 2:
        toggle(&chosen->parent, between(random, SCENE_FIRST_PLAIN, index));
        return true;
    case 3:
        chosen->is_ordered = !chosen->is_ordered;
        return true;
    case 4:
        return swap_ranks(content, chosen);
    case 5:
        chosen->tags[other % SCENE_TAGS] = !chosen->tags[other % SCENE_TAGS];
        return true;
    case 6:
        toggle(&chosen->targets[index % SCENE_TAGS], other);
        return true;
    case 7:
        toggle(&chosen->base, SCENE_TAGS);
        return true;
    case 8:
        chosen->has_body = !chosen->has_body;
        return true;
    case 9:
        chosen->body.mass = -chosen->body.mass;
        return chosen->has_body || chosen->weighed != SCENE_NONE;
    case 10:
        chosen->text[0] ^= 1;
        return chosen->has_label;
    case 11:
        toggle(&chosen->owner, other);
        return chosen->has_label;
    case 12:
        toggle(&chosen->weighed, other);
        return true;
    default:
        chosen->overrides_body = !chosen->overrides_body;
        return true;
    }
}

typedef struct build {
    const scene *content;
    cairn_world *world;
    uint64_t *random;
    cairn_entity *entities;
    cairn_entity types[2];
} build;

static cairn_entity entity_or_none(const cairn_entity *entities, int number) {
    return number == SCENE_NONE ? 0 : entities[number];
}

static void shuffle(int *numbers, int count, uint64_t *random) {
    for (int i = 0; i < count; i++) {
        int other = between(random, 0, i + 1);
        numbers[i] = i;
        numbers[i] = numbers[other];
        numbers[other] = i;
    }
}

static void set_body(const build *site, int index, cairn_entity target) {
    const body *wanted = &site->content->things[index].body;
    body value;
    memset(&value, (int)random_below(site->random, 256), sizeof value);
    value.team = wanted->team;
    value.mass = wanted->mass;
    value.hits = wanted->hits;
    assert_done(site->world, cairn_set_pair(site->world, site->entities[index], site->types[0],
                                            target, &value, sizeof value));
}

static void add_if(const build *site, int index, bool wanted, cairn_entity first,
                   cairn_entity second) {
    if (wanted) {
        assert_done(site->world, cairn_add_pair(site->world, site->entities[index], first, second));
    }
}

enum {
    STEPS = 5 + SCENE_TAGS
};

static void take_step(const build *site, int index, int step) {
    const thing *wanted = &site->content->things[index];
    cairn_world *world = site->world;
    cairn_entity entity = site->entities[index];
    if (step == 0) {
        assert_done(world,
                    cairn_entity_rename(world, entity, wanted->name[0] ? wanted->name : NULL));
        assert_done(world, cairn_entity_reparent(world, entity,
                                                 entity_or_none(site->entities, wanted->parent)));
    } else if (step == 1) {
        add_if(site, index, wanted->is_ordered, CAIRN_ORDERED_CHILDREN, 0);
        add_if(site, index, index >= SCENE_TAGS && index < SCENE_FIRST_PLAIN, CAIRN_PREFAB, 0);
        add_if(site, index, wanted->base != SCENE_NONE, CAIRN_IS_A,
               entity_or_none(site->entities, wanted->base));
    } else if (step == 2 && wanted->has_body) {
        set_body(site, index, 0);
    } else if (step == 3 && wanted->has_label) {
        label value = {wanted->text, entity_or_none(site->entities, wanted->owner)};
        assert_done(world, cairn_set(world, entity, site->types[1], &value, sizeof value));
    } else if (step == 4) {
        if (wanted->weighed != SCENE_NONE) {
            set_body(site, index, site->entities[wanted->weighed]);
        }
        if (wanted->overrides_body) {
            assert_done(world, cairn_auto_override(world, entity, (cairn_part){site->types[0], 0}));
        }
    } else if (step >= 5) {
        int tag = step - 5;
        add_if(site, index, wanted->tags[tag], site->entities[tag], 0);
        add_if(site, index, wanted->targets[tag] != SCENE_NONE, site->entities[tag],
               entity_or_none(site->entities, wanted->targets[tag]));
    }
}

/* Leaves no trace in the content, but moves rows and recycles handles. */
static void take_detour(const build *site, cairn_entity entity) {
    cairn_entity passing = 0;
    assert_done(site->world, cairn_entity_new(site->world, NULL, &passing));
    assert_done(site->world, cairn_add(site->world, passing, site->types[0]));
    if (entity) {
        assert_done(site->world, cairn_add(site->world, entity, passing));
    }
    assert_done(site->world, cairn_entity_delete(site->world, passing));
}

static int by_rank(const void *a, const void *b) {
    uint32_t first = (*(const thing *const *)a)->rank;
    uint32_t second = (*(const thing *const *)b)->rank;
    return (first > second) - (first < second);
}

static void rank_things(const scene *content, const thing **ranked) {
    for (int i = 0; i < content->count; i++) {
        ranked[i] = &content->things[i];
    }
    qsort(ranked, (size_t)content->count, sizeof *ranked, by_rank);
}

cairn_world *scene_build(const scene *content, uint64_t *random, cairn_entity entities[SCENE_MAX]) {
    build site = {content, new_world(), random, entities, {0}};
    cairn_world *world = site.world;
    int order[SCENE_MAX * STEPS];
    shuffle(order, 2, random);
    for (int i = 0; i < 2; i++) {
        assert_done(world, cairn_type_register(world, &layouts[order[i]], &site.types[order[i]]));
    }
    shuffle(order, content->count, random);
    for (int i = 0; i < content->count; i++) {
        if (one_in(random, 8)) {
            take_detour(&site, 0);
        }
        cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .id = content->things[order[i]].id);
        assert_done(world, cairn_entity_new(world, &desc, &entities[order[i]]));
    }
    shuffle(order, content->count * STEPS, random);
    for (int i = 0; i < content->count * STEPS; i++) {
        take_step(&site, order[i] / STEPS, order[i] % STEPS);
        if (one_in(random, 50)) {
            take_detour(&site, entities[order[i] / STEPS]);
        }
    }
    const thing *ranked[SCENE_MAX];
    rank_things(content, ranked);
    for (int i = 0; i < content->count; i++) {
        if (ranked[i]->parent != SCENE_NONE && content->things[ranked[i]->parent].is_ordered) {
            assert_done(world,
                        cairn_entity_reorder(world, entities[ranked[i] - content->things], 0));
        }
    }
    return world;
}

static void assert_body(const body *held, bool is_wanted, const body *wanted) {
    assert_int_equal(held != NULL, is_wanted);
    if (held) {
        assert_true(held->team == wanted->team && held->mass == wanted->mass &&
                    held->hits == wanted->hits);
    }
}

static void assert_thing_held(const thing *wanted, cairn_world *world, cairn_entity entity,
                              const cairn_entity *entities) {
    const char *name = cairn_entity_name(world, entity);
    cairn_entity body_type = cairn_lookup(world, "game.Body");
    assert_string_equal(name ? name : "", wanted->name);
    assert_int_equal(cairn_entity_parent(world, entity), entity_or_none(entities, wanted->parent));
    for (int tag = 0; tag < SCENE_TAGS; tag++) {
        assert_int_equal(cairn_has(world, entity, entities[tag]), wanted->tags[tag]);
        assert_true(wanted->targets[tag] == SCENE_NONE ||
                    cairn_has_pair(world, entity, entities[tag], entities[wanted->targets[tag]]));
    }
    assert_true(wanted->base == SCENE_NONE ||
                cairn_has_pair(world, entity, CAIRN_IS_A, entities[wanted->base]));
    assert_body(cairn_get(world, entity, body_type), wanted->has_body, &wanted->body);
    if (wanted->weighed != SCENE_NONE) {
        assert_body(cairn_get_pair(world, entity, body_type, entities[wanted->weighed]), true,
                    &wanted->body);
    }
    const label *held = cairn_get(world, entity, cairn_lookup(world, "Label"));
    assert_int_equal(held != NULL, wanted->has_label);
    if (held) {
        assert_string_equal(held->text, wanted->text);
        assert_int_equal(held->owner, entity_or_none(entities, wanted->owner));
    }
}

void scene_assert_held(const scene *content, cairn_world *world) {
    const cairn_host *host = cairn_world_host(world);
    cairn_entity entities[SCENE_MAX] = {0};
    const thing *ranked[SCENE_MAX];
    rank_things(content, ranked);
    for (int i = 0; i < content->count; i++) {
        assert_int_equal(host->find_ids(host->world, &content->things[i].id, 1, &entities[i], NULL),
                         CAIRN_OK);
        assert_true(cairn_entity_is_alive(world, entities[i]));
    }
    for (int i = 0; i < content->count; i++) {
        assert_thing_held(&content->things[i], world, entities[i], entities);
        cairn_entity children[SCENE_MAX];
        size_t count = cairn_entity_children(world, entities[i], children, SCENE_MAX);
        size_t seen = 0;
        for (int rank = 0; rank < content->count && content->things[i].is_ordered; rank++) {
            if (ranked[rank]->parent == i) {
                assert_true(seen < count);
                assert_int_equal(children[seen++], entities[ranked[rank] - content->things]);
            }
        }
    }
}
