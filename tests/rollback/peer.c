/* A world with a ring, types of every sort of storage, and a simulation made of random edits. */
#include "peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ENTITIES = 2048,
    WIDE_POINTS = 128,
    MOST_NUMBERS = 6
};

/* ---- Types ---- */

static void construct_anchor(void *context, void *value) {
    (void)context;
    *(anchor *)value = (anchor){0, value, NULL};
}

static void destroy_anchor(void *context, void *value) {
    (void)context;
    assert_ptr_equal(((anchor *)value)->self, value);
    free(((anchor *)value)->copy);
}

static bool copy_anchor(void *context, void *to, const void *from) {
    (void)context;
    anchor *copy = to;
    *copy = (anchor){((const anchor *)from)->number, to, malloc(sizeof(int32_t))};
    return copy->copy != NULL;
}

static void move_anchor(void *context, void *to, void *from) {
    (void)context;
    assert_ptr_equal(((anchor *)from)->self, from);
    *(anchor *)to = *(anchor *)from;
    ((anchor *)to)->self = to;
}

static cairn_entity make_struct(test_peer *peer, cairn_layout layout) {
    layout.struct_size = sizeof layout;
    layout.member_size = sizeof(cairn_member);
    layout.kind = CAIRN_KIND_STRUCT;
    cairn_entity type = 0;
    must(peer, cairn_type_register(peer->world, &layout, &type));
    return type;
}

static cairn_entity make_points(test_peer *peer, const char *path, uint32_t count) {
    cairn_member member = {.name = "numbers", .kind = CAIRN_KIND_I32, .count = 2 * count};
    return make_struct(peer, (cairn_layout){.path = path, .members = &member, .member_count = 1});
}

static void make_owning_types(test_peer *peer) {
    const cairn_layout numbers = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_VECTOR,
                                  .element = cairn_layout_of_kind(CAIRN_KIND_I32)};
    const cairn_layout cache = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_RUNTIME, .size = 8,
                                .alignment = _Alignof(uint64_t)};
    const cairn_member members[] = {{.name = "text", .kind = CAIRN_KIND_STRING},
                                    {.name = "numbers", .layout = &numbers},
                                    {.name = "cache", .layout = &cache}};
    peer->label =
        make_struct(peer, (cairn_layout){.path = "Label", .members = members, .member_count = 3});
    const cairn_hooks hooks =
        CAIRN_DESC(cairn_hooks, .construct = construct_anchor, .destroy = destroy_anchor,
                   .copy = copy_anchor, .move = move_anchor);
    const cairn_member number = {.name = "number", .kind = CAIRN_KIND_I32};
    peer->anchor = make_struct(peer, (cairn_layout){.path = "Anchor",
                                                    .size = sizeof(anchor),
                                                    .alignment = _Alignof(anchor),
                                                    .members = &number,
                                                    .member_count = 1,
                                                    .hooks = &hooks});
}

static cairn_entity make_named(test_peer *peer, const char *name, cairn_entity parent) {
    cairn_id parent_id = cairn_entity_id(peer->world, parent);
    cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .name = name, .parent = parent);
    desc.id = cairn_id_derive(&parent_id, (cairn_bytes){(const uint8_t *)name, strlen(name)}, 0);
    cairn_entity entity = 0;
    must(peer, cairn_entity_new(peer->world, &desc, &entity));
    return entity;
}

static void make_definitions(test_peer *peer) {
    cairn_world *world = peer->world;
    peer->position = make_points(peer, "Position", 1);
    peer->sparse = make_points(peer, "Stable", 1);
    peer->apart = make_points(peer, "Apart", 1);
    peer->link = make_points(peer, "Link", 1);
    peer->score = make_points(peer, "Score", 1);
    peer->wide = make_points(peer, "Wide", WIDE_POINTS);
    make_owning_types(peer);
    cairn_member target = {.name = "target", .kind = CAIRN_KIND_ENTITY};
    peer->aim =
        make_struct(peer, (cairn_layout){.path = "Aim", .members = &target, .member_count = 1});
    peer->red = make_named(peer, "Red", 0);
    peer->blue = make_named(peer, "Blue", 0);
    peer->apart_tag = make_named(peer, "Marked", 0);
    peer->likes = make_named(peer, "Likes", 0);
    peer->needs = make_named(peer, "Needs", 0);
    peer->prefab = make_named(peer, "Ship", 0);
    must(peer, cairn_add(world, peer->sparse, CAIRN_SPARSE));
    must(peer, cairn_add(world, peer->apart, CAIRN_DONT_FRAGMENT));
    must(peer, cairn_add(world, peer->apart_tag, CAIRN_DONT_FRAGMENT));
    must(peer, cairn_add_pair(world, peer->needs, CAIRN_ON_DELETE_TARGET, CAIRN_CLEANUP_DELETE));
    must(peer, cairn_add(world, peer->prefab, CAIRN_PREFAB));
    peer_set(peer, make_named(peer, "turret", peer->prefab), peer->position, 5);
    must(peer, cairn_world_end_prelude(world));
}

void peer_start_world(test_peer *peer, uint64_t id_seed) {
    *peer = (test_peer){0};
    cairn_world_desc desc = CAIRN_DESC(cairn_world_desc, .id_seed = id_seed);
    desc.allocator = test_heap_allocator(&peer->heap);
    assert_ok(cairn_world_new(&desc, &peer->world, &peer->error), &peer->error);
    peer->host = cairn_world_host(peer->world);
    make_definitions(peer);
    const cairn_term terms[] = {{.component = CAIRN_MODULE, .flags = CAIRN_TERM_NOT},
                                {.component = peer->position, .flags = CAIRN_TERM_WRITE},
                                {.component = peer->apart, .flags = CAIRN_TERM_WRITE},
                                {.component = peer->sparse, .flags = CAIRN_TERM_WRITE}};
    for (size_t i = 0; i < sizeof terms / sizeof *terms; i++) {
        must(peer, cairn_query_new(peer->world, &CAIRN_DESC(cairn_query_desc, .terms = {terms[i]}),
                                   &peer->queries[i]));
    }
}

void peer_start(test_peer *peer, uint64_t id_seed, const cairn_rollback_desc *desc) {
    peer_start_world(peer, id_seed);
    assert_ok(cairn_rollback_new(peer->host, desc, &peer->ring, &peer->error), &peer->error);
}

void peer_stop(test_peer *peer) {
    cairn_rollback_free(peer->ring);
    for (size_t i = 0; i < sizeof peer->queries / sizeof(cairn_query *); i++) {
        cairn_query_free(peer->queries[i]);
    }
    cairn_world_free(peer->world);
    assert_int_equal(peer->heap.live, 0);
}

/* ---- Single edits ---- */

cairn_entity peer_spawn(test_peer *peer, const char *name, cairn_entity parent, bool is_local) {
    cairn_entity_desc desc =
        CAIRN_DESC(cairn_entity_desc, .name = name, .parent = parent, .is_local = is_local);
    cairn_entity entity = 0;
    must(peer, cairn_entity_new(peer->world, &desc, &entity));
    return entity;
}

void peer_set(test_peer *peer, cairn_entity entity, cairn_entity type, int32_t x) {
    point points[WIDE_POINTS] = {{x, -x}};
    must(peer,
         cairn_set(peer->world, entity, type, points, cairn_type_layout(peer->world, type)->size));
}

void peer_set_label(test_peer *peer, cairn_entity entity, const char *text, uint32_t count) {
    char copy[32];
    (void)snprintf(copy, sizeof copy, "%s", text);
    int32_t numbers[MOST_NUMBERS] = {(int32_t)count, 2, 3, 4, 5, 6};
    label value = {copy, {numbers, count, MOST_NUMBERS}, 0};
    must(peer, cairn_set(peer->world, entity, peer->label, &value, sizeof value));
}

int32_t peer_get(const test_peer *peer, cairn_entity entity, cairn_entity type) {
    const point *value = cairn_get(peer->world, entity, type);
    assert_non_null(value);
    return value->x;
}

void peer_checkpoint(test_peer *peer, uint64_t frame) {
    assert_ok(cairn_rollback_checkpoint(peer->ring, frame, &peer->error), &peer->error);
}

void peer_rewind(test_peer *peer, uint64_t frame) {
    assert_ok(cairn_rollback_rewind(peer->ring, frame, &peer->error), &peer->error);
}

/* ---- The simulation ---- */

typedef struct entity_list {
    cairn_entity items[MOST_ENTITIES];
    size_t count;
} entity_list;

static bool is_actor(const test_peer *peer, cairn_entity entity, bool is_local) {
    cairn_entity_info info;
    peer->host->describe(peer->world, &entity, 1, &info);
    return !info.layout && info.origin == (is_local ? CAIRN_ORIGIN_LOCAL : CAIRN_ORIGIN_CONTENT);
}

static void list_actors(const test_peer *peer, bool is_local, entity_list *list) {
    list->count = 0;
    CAIRN_EACH(it, cairn_query_iterate(peer->queries[0])) {
        for (size_t i = 0; i < it.count; i++) {
            if (is_actor(peer, it.entities[i], is_local)) {
                assert_true(list->count < MOST_ENTITIES);
                list->items[list->count++] = it.entities[i];
            }
        }
    }
}

typedef struct edit {
    test_peer *peer;
    uint64_t *random;
    bool is_local;
    cairn_entity entity;
    cairn_entity other;
    int32_t number;
} edit;

static cairn_entity pick_part(const edit *self) {
    const test_peer *peer = self->peer;
    const cairn_entity parts[] = {
        peer->position,        peer->sparse, peer->apart, peer->wide, peer->label,
        peer->anchor,          peer->red,    peer->blue,  peer->aim,  peer->apart_tag,
        CAIRN_ORDERED_CHILDREN};
    return parts[random_below(self->random, sizeof parts / sizeof *parts)];
}

static void spawn_some(const edit *self) {
    test_peer *peer = self->peer;
    cairn_entity entity =
        peer_spawn(peer, NULL, self->number % 3 ? 0 : self->other, self->is_local);
    if (self->number % 7 == 0) {
        must(peer, cairn_add_pair(peer->world, entity, CAIRN_IS_A, peer->prefab));
    } else if (self->number % 7 == 1) {
        must(peer, cairn_entity_new_many(peer->world, self->is_local ? entity : 0,
                                         &(cairn_part){peer->wide, 0}, 1, 5, NULL));
    } else if (self->number % 7 < 6) {
        peer_set(peer, entity, self->number % 2 ? peer->position : peer->wide, self->number);
    }
}

/* A running sum, so that each value depends on all that were visited before it. */
static void run_system(const edit *self) {
    int32_t sum = self->number;
    CAIRN_EACH(it, cairn_query_iterate(self->peer->queries[1 + (self->number % 3)])) {
        point *points = cairn_field_mutable(&it, 0, sizeof *points);
        for (size_t i = 0; i < it.count; i++) {
            if (is_actor(self->peer, it.entities[i], self->is_local)) {
                points[i].x = sum = (sum * 3 + points[i].x) % 1000;
            }
        }
    }
}

static void edit_label(const edit *self) {
    static const char *const texts[] = {"", "a", "tug", "a much longer name"};
    label *value = cairn_get_mutable(self->peer->world, self->entity, self->peer->label);
    if (!value || self->number % 3 == 0) {
        peer_set_label(self->peer, self->entity, texts[self->number % 4],
                       (uint32_t)self->number % MOST_NUMBERS);
    } else if (self->number % 3 == 1) {
        value->cache = (uint64_t)self->number;
    } else if (value->numbers.count) {
        value->numbers.count--;
    }
}

static void edit_values(const edit *self, size_t kind) {
    test_peer *peer = self->peer;
    const cairn_entity types[] = {peer->position, peer->sparse, peer->apart, peer->wide};
    anchor hooked = {.number = self->number};
    switch (kind) {
    case 0:
        edit_label(self);
        break;
    case 1:
        must(peer, cairn_set(peer->world, self->entity, peer->anchor, &hooked, sizeof hooked));
        break;
    case 2:
        must(peer,
             cairn_set(peer->world, self->entity, peer->aim, &self->other, sizeof self->other));
        break;
    case 3:
        peer_set(peer, self->is_local ? self->entity : peer->score, peer->score, self->number);
        break;
    case 4:
        run_system(self);
        break;
    default:
        peer_set(peer, self->entity, types[self->number % 4], self->number);
    }
}

/* A taken name, a cycle or a stranger for a sibling is refused alike on every peer. */
static void edit_hierarchy(const edit *self, size_t kind) {
    static const char *const names[2][4] = {{NULL, "a", "b", "c"}, {NULL, "x", "y", "z"}};
    cairn_world *world = self->peer->world;
    cairn_entity other = self->number % 4 ? self->other : 0;
    cairn_status status = CAIRN_OK;
    if (kind == 0) {
        status = cairn_entity_rename(world, self->entity, names[self->is_local][self->number % 4]);
    } else if (kind == 1) {
        /* The child of a local instance would take a name that a shared one may want. */
        status =
            other || !self->is_local ? cairn_entity_reparent(world, self->entity, other) : CAIRN_OK;
    } else {
        status = cairn_entity_reorder(world, self->entity, other);
    }
    assert_true(status == CAIRN_OK || status == CAIRN_ERROR_EXISTS ||
                status == CAIRN_ERROR_ARGUMENT);
}

static void edit_parts(const edit *self, size_t kind) {
    test_peer *peer = self->peer;
    cairn_world *world = peer->world;
    const cairn_entity relationships[] = {peer->likes, peer->likes, peer->needs, peer->apart_tag};
    point link = {self->number, 0};
    if (kind < 2) {
        must(peer, cairn_add(world, self->entity, pick_part(self)));
    } else if (kind < 4) {
        must(peer, cairn_remove(world, self->entity, pick_part(self)));
    } else if (kind < 6) {
        must(peer,
             cairn_add_pair(world, self->entity, relationships[self->number % 4], self->other));
    } else if (kind == 6) {
        must(peer,
             cairn_set_pair(world, self->entity, peer->link, self->other, &link, sizeof link));
    } else if (self->number % 3 == 0) {
        must(peer, cairn_add(world, self->entity, self->other));
    } else {
        must(peer, cairn_entity_clear(world, self->entity));
    }
}

void peer_simulate(test_peer *peer, uint64_t input, size_t edit_count, bool is_local) {
    entity_list actors;
    list_actors(peer, is_local, &actors);
    for (size_t i = 0; i < edit_count; i++) {
        edit self = {peer, &input, is_local, .number = (int32_t)random_below(&input, 1000)};
        size_t kind = random_below(&input, 28);
        if (actors.count) {
            self.entity = actors.items[random_below(&input, actors.count)];
            self.other = actors.items[random_below(&input, actors.count)];
        }
        if (!cairn_entity_is_alive(peer->world, self.entity) ||
            !cairn_entity_is_alive(peer->world, self.other)) {
            self.other = 0;
            spawn_some(&self);
        } else if (kind < 8) {
            edit_values(&self, kind);
        } else if (kind < 16) {
            edit_parts(&self, kind - 8);
        } else if (kind < 20) {
            edit_hierarchy(&self, kind - 16);
        } else if (kind < 24 && actors.count < 80) {
            spawn_some(&self);
        } else {
            must(peer, cairn_entity_delete(peer->world, self.entity));
        }
    }
}

/* ---- States ---- */

static void mix(uint64_t *digest, uint64_t value) {
    *digest ^= value;
    *digest = random_next(digest);
}

static void mix_entity(const test_peer *peer, test_state *state, cairn_entity entity) {
    if (is_actor(peer, entity, false)) {
        cairn_id id = cairn_entity_id(peer->world, entity);
        uint64_t halves[2];
        memcpy(halves, &id, sizeof halves);
        mix(&state->order, halves[0] + (3 * halves[1]));
        mix(&state->handles, entity);
    }
}

static void mix_children(const test_peer *peer, test_state *state, cairn_entity parent) {
    entity_list children;
    children.count = cairn_entity_children(peer->world, parent, children.items, MOST_ENTITIES);
    assert_true(children.count <= MOST_ENTITIES);
    for (size_t i = 0; i < children.count; i++) {
        mix_entity(peer, state, children.items[i]);
    }
}

static void mix_query(const test_peer *peer, test_state *state, cairn_iterator loop) {
    CAIRN_EACH(it, loop) {
        for (size_t i = 0; i < it.count; i++) {
            if (is_actor(peer, it.entities[i], false)) {
                mix_entity(peer, state, it.entities[i]);
                mix_entity(peer, state, cairn_field_part(&it, 0).target);
            }
        }
    }
}

test_state peer_state(test_peer *peer) {
    test_state state = {0};
    assert_ok(cairn_root(peer->host, NULL, NULL, &state.root, &peer->error), &peer->error);
    entity_list actors;
    list_actors(peer, false, &actors);
    mix_children(peer, &state, 0);
    for (size_t i = 0; i < actors.count; i++) {
        const label *value = cairn_get(peer->world, actors.items[i], peer->label);
        mix(&state.handles, value ? value->cache : 0);
        mix_entity(peer, &state, actors.items[i]);
        mix_children(peer, &state, actors.items[i]);
    }
    /* These only read, so that they hide no change that the ring has missed. */
    const cairn_term terms[] = {{.component = peer->position},
                                {.component = peer->apart},
                                {.component = peer->apart_tag},
                                {.component = peer->likes, .target = CAIRN_WILDCARD}};
    for (size_t i = 0; i < sizeof terms / sizeof *terms; i++) {
        mix_query(
            peer, &state,
            cairn_query_once(peer->world, &CAIRN_DESC(cairn_query_desc, .terms = {terms[i]})));
    }
    return state;
}

uint64_t peer_local_state(test_peer *peer) {
    uint64_t digest = 0;
    entity_list actors;
    list_actors(peer, true, &actors);
    for (size_t i = 0; i < actors.count; i++) {
        const point *value = cairn_get(peer->world, actors.items[i], peer->position);
        mix(&digest, actors.items[i]);
        mix(&digest, cairn_entity_location(peer->world, actors.items[i]).row);
        mix(&digest, value ? (uint64_t)value->x : 0);
    }
    return digest;
}

void assert_in_step(test_state a, test_state b) {
    assert_memory_equal(&a.root, &b.root, sizeof a.root);
    assert_int_equal(a.order, b.order);
}

void assert_same(test_state a, test_state b) {
    assert_in_step(a, b);
    assert_int_equal(a.handles, b.handles);
}
