/* Derives ids anew after a merge, as docs/format.md does under "Stable ids". Where both sides
 * edited what an id rests on, neither side's id is the one that the merged script would give. */
#include "base/sort.h"
#include "history/merge/three_way.h"
#include "snapshot/diff/pairing.h"
#include "snapshot/sorted_list.h"

enum {
    MAX_MODELS = 64, /* Of one entity. Past these limits an id just stays as it is. */
    MAX_DEPTH = 2 * CAIRN_MAX_HIERARCHY_DEPTH
};

typedef struct node {
    cairn_overlay_entity *entity;
    struct node *parent;
    struct node *first_child;
    struct node *next;
    const struct node *original;    /* The prefab's child that it copies. */
    const cairn_derivation *origin; /* NULL if its id is to stay. */
    cairn_id id;                    /* The one that it is to have. */
    uint64_t rank;
    cairn_digest digest;
    bool is_digested;
    bool is_unsettled; /* Its id would rest on a digest. */
    bool has_settled_children;
} node;

/* It points into itself, so it stays where it was opened. */
typedef struct forest {
    cairn_space *space;
    cairn_overlay overlay;
    node root;
    node *nodes; /* By the numbers of the entities. */
    size_t count;
    cairn_sorted_list items;
    cairn_buffer message;
    cairn_id_set firsts; /* Identical siblings take the attempts in turn, from one of these. */
    CAIRN_ARRAY(uint64_t) attempts;
    uint8_t key[sizeof(uint64_t) + sizeof(cairn_id)];
} forest;

/* ---- The entities as trees ---- */

static node *find(const forest *self, const cairn_id *id) {
    const cairn_overlay_entity *entity =
        cairn_id_is_none(id) ? NULL : cairn_overlay_peek(&self->overlay, id);
    return entity && entity->number < self->count ? &self->nodes[entity->number] : NULL;
}

static void forest_open(forest *self, cairn_space *space, const cairn_state *state) {
    *self = (forest){.space = space,
                     .items.items = cairn_space_buffer(space),
                     .message = cairn_space_buffer(space)};
    cairn_overlay *overlay = &self->overlay;
    cairn_overlay_open(overlay, space, state);
    cairn_overlay_load_all(overlay);
    self->nodes = cairn_space_allocate(space, &overlay->arena, overlay->all.count, sizeof(node));
    self->count = self->nodes && cairn_space_ok(space) ? overlay->all.count : 0;
    for (size_t i = 0; i < self->count; i++) {
        self->nodes[i] = (node){.entity = overlay->all.items[i], .id = overlay->all.items[i]->id};
    }
}

static void forest_close(forest *self) {
    cairn_deallocate(&self->space->run.allocator, self->attempts.items);
    cairn_id_set_free(self->space, &self->firsts);
    cairn_buffer_free(&self->message);
    cairn_sorted_list_free(&self->items);
    cairn_overlay_close(&self->overlay);
}

static cairn_bytes rank_of(void *context, uint32_t item) {
    forest *self = context;
    cairn_store_big_endian(self->key, self->nodes[item].rank);
    memcpy(self->key + sizeof(uint64_t), &self->nodes[item].id, sizeof(cairn_id));
    return cairn_bytes_at(self->key, sizeof self->key);
}

static void mark_unsettled(node *parent) {
    for (node *child = parent->first_child; child; child = child->next) {
        child->is_unsettled = cairn_overlay_is_content(child->entity) &&
                              !cairn_id_looks_counted(&child->id) &&
                              (parent->is_unsettled || !child->entity->facts.name.size);
        mark_unsettled(child);
    }
}

/* Lists each one's children, in their order or else by rank. */
static void link_families(forest *self) {
    cairn_space *space = self->space;
    for (size_t i = 0; self->nodes && i < self->count; i++) {
        cairn_bytes order = cairn_overlay_order(&self->overlay, self->nodes[i].entity);
        for (size_t at = 0; at < order.size; at += sizeof(cairn_id)) {
            node *child = find(self, (const cairn_id *)(order.data + at));
            if (child) {
                child->rank = at;
            }
        }
    }
    uint32_t *sorted =
        cairn_space_allocate(space, &self->overlay.arena, self->count, sizeof *sorted);
    if (!sorted ||
        !cairn_space_got_memory(space, cairn_sort_numbers_by_key(&space->run.allocator, sorted,
                                                                 self->count, rank_of, self))) {
        self->count = 0;
    }
    for (size_t i = self->count; i--;) {
        node *child = &self->nodes[sorted[i]];
        node *parent = find(self, &child->entity->facts.parent);
        child->parent = parent ? parent : &self->root;
        if (child->entity->facts.standing) {
            child->next = child->parent->first_child;
            child->parent->first_child = child;
        }
    }
    mark_unsettled(&self->root);
}

/* ---- Digests and ids ---- */

static cairn_id if_settled(void *context, const cairn_id *id) {
    const node *found = find(context, id);
    return !found ? *id : found->is_unsettled ? (cairn_id){{0}} : found->id;
}

static void write_reference(forest *self, const cairn_id *id) {
    cairn_id settled = if_settled(self, id);
    if (cairn_id_is_none(&settled)) {
        cairn_buffer_append_byte(&self->items.items, CAIRN_CBOR_NULL);
    } else {
        cairn_cbor_write_id(&self->items.items, &settled);
    }
}

static void write_parts(forest *self, const cairn_facts *facts) {
    cairn_buffer *out = &self->items.items;
    for (size_t i = 0; i < facts->parts.count; i++) {
        const cairn_diff_part *part = &facts->parts.items[i];
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, part->layout ? 3 : 2);
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, part->mark);
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, cairn_part_is_pair(part) ? 2 : 1);
        write_reference(self, &part->first);
        if (cairn_part_is_pair(part)) {
            write_reference(self, &part->second);
        }
        if (part->layout) {
            cairn_encoded_map_ids(part->layout->layout, part->value,
                                  (cairn_id_mapping){if_settled, self}, out);
        }
        cairn_sorted_list_end_item(&self->items);
    }
    cairn_sorted_list_write(&self->items, &self->message);
}

static void write_children(forest *self, const node *parent) {
    bool is_ordered =
        cairn_facts_have_tag(&parent->entity->facts, &self->space->run.known.ordered_children);
    cairn_buffer *out = is_ordered ? &self->message : &self->items.items;
    size_t count = 0;
    for (const node *child = parent->first_child; child; child = child->next) {
        count++;
    }
    if (is_ordered) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    }
    for (const node *child = parent->first_child; child; child = child->next) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 2);
        cairn_cbor_write_text(out, child->entity->facts.name);
        cairn_cbor_write_bytes(out, cairn_bytes_at(&child->digest, sizeof child->digest));
        if (!is_ordered) {
            cairn_sorted_list_end_item(&self->items);
        }
    }
    if (!is_ordered) {
        cairn_sorted_list_write(&self->items, &self->message);
    }
}

static cairn_bytes digest(forest *self, node *of) {
    if (!of->is_digested) {
        for (node *child = of->first_child; child; child = child->next) {
            (void)digest(self, child);
        }
        self->message.size = 0;
        cairn_cbor_write_head(&self->message, CAIRN_CBOR_LIST, 2);
        write_parts(self, &of->entity->facts);
        write_children(self, of);
        (void)cairn_space_got_memory(self->space, !self->message.failed);
        of->digest =
            cairn_sha256(self->space->run.reader.kernel, cairn_buffer_bytes(&self->message));
        of->is_digested = true;
    }
    return cairn_bytes_at(&of->digest, sizeof of->digest);
}

/* Gives the next id from this source under the parent, and notes its attempt. */
static cairn_id derive(forest *self, const node *parent, cairn_bytes material,
                       cairn_derivation *origin) {
    const cairn_sha256_kernel *kernel = self->space->run.reader.kernel;
    cairn_id first = cairn_id_derive_from(kernel, &parent->id, origin->source, material, 0);
    size_t number = cairn_id_set_add(self->space, &self->firsts, &first);
    if (number == self->attempts.count) {
        CAIRN_SPACE_PUSH(self->space, &self->attempts, 0);
    }
    origin->attempt = cairn_space_ok(self->space) ? self->attempts.items[number]++ : 0;
    return origin->attempt ? cairn_id_derive_from(kernel, &parent->id, origin->source, material,
                                                  origin->attempt)
                           : first;
}

/* ---- Where one side's ids came from ---- */

typedef struct models {
    const node *items[MAX_MODELS];
    size_t count;
} models;

static void add_model(models *list, const node *model) {
    for (size_t i = 0; model && i < list->count; i++) {
        model = list->items[i] == model ? NULL : model;
    }
    if (model && list->count < MAX_MODELS) {
        list->items[list->count++] = model;
    }
}

/* The entity itself, and then those whose children it may have copies of. */
static void list_models(const forest *self, const node *of, models *list) {
    *list = (models){{of}, 1};
    for (size_t i = 0; i < list->count; i++) {
        const cairn_facts *facts = &list->items[i]->entity->facts;
        add_model(list, list->items[i]->original);
        for (size_t k = 0; k < facts->parts.count; k++) {
            if (cairn_id_equal(&facts->parts.items[k].first, &self->space->run.known.is_a)) {
                add_model(list, find(self, &facts->parts.items[k].second));
            }
        }
    }
}

/* Derives an id, and notes the origin for whichever child has it. */
static node *try_origin(forest *self, const node *parent, cairn_bytes material,
                        cairn_derivation origin) {
    cairn_id id = origin.source == CAIRN_ID_FROM_NAME ? cairn_id_derive(&parent->id, material, 0)
                                                      : derive(self, parent, material, &origin);
    node *child = find(self, &id);
    if (!child || child->parent != parent ||
        !cairn_bytes_equal(child->entity->facts.name,
                           origin.source == CAIRN_ID_FROM_NAME ? material : (cairn_bytes){0})) {
        return NULL;
    }
    cairn_derivation *kept =
        cairn_space_allocate(self->space, &self->overlay.arena, 1, sizeof *kept);
    if (kept) {
        *kept = origin;
    }
    child->origin = kept;
    return child;
}

static void trace_children_of(forest *self, const node *parent, const node *model) {
    for (node *each = model->first_child; each; each = each->next) {
        cairn_bytes name = each->entity->facts.name;
        node *child =
            name.size
                ? try_origin(self, parent, name, (cairn_derivation){.source = CAIRN_ID_FROM_NAME})
            : model == parent ? try_origin(self, parent, digest(self, each),
                                           (cairn_derivation){.source = CAIRN_ID_FROM_CONTENT})
                              : try_origin(self, parent, cairn_bytes_at(&each->id, sizeof each->id),
                                           (cairn_derivation){.source = CAIRN_ID_FROM_PREFAB,
                                                              .original = each->id});
        if (child && model != parent && !child->original) {
            child->original = each;
        }
    }
}

static void trace_family(forest *self, const node *parent) {
    models list = {{parent}, 1};
    if (parent->entity && parent->first_child) {
        list_models(self, parent, &list);
    }
    for (size_t i = 0; i < list.count; i++) {
        trace_children_of(self, parent, list.items[i]);
    }
}

static void trace(forest *self, const node *parent) {
    trace_family(self, parent);
    for (const node *child = parent->first_child; child; child = child->next) {
        trace(self, child);
    }
}

/* An id counts as derived only if it is so, and in one way, on each side that has it. */
static void note(cairn_space *space, cairn_derivations *origins, const cairn_id *id,
                 cairn_derivation origin) {
    size_t number = cairn_id_set_add(space, &origins->ids, id);
    if (number >= origins->list.count) {
        CAIRN_SPACE_PUSH(space, &origins->list, origin);
        return;
    }
    cairn_derivation *known = &origins->list.items[number];
    known->is_derived &= origin.is_derived && known->source == origin.source &&
                         cairn_id_equal(&known->original, &origin.original);
    known->attempt = known->attempt > origin.attempt ? known->attempt : origin.attempt;
}

void cairn_derivations_note(cairn_space *space, const cairn_digest *side, cairn_id_mapping common,
                            cairn_derivations *origins) {
    cairn_state state = cairn_state_survey(space, side);
    forest self;
    forest_open(&self, space, &state);
    link_families(&self);
    trace(&self, &self.root);
    for (size_t i = 0; i < self.count && cairn_space_ok(space); i++) {
        const node *each = &self.nodes[i];
        cairn_derivation origin = each->origin ? *each->origin : (cairn_derivation){0};
        origin.is_derived = each->origin && cairn_overlay_is_content(each->entity);
        origin.original = common.map(common.context, &origin.original);
        cairn_id id = common.map(common.context, &each->id);
        note(space, origins, &id, origin);
    }
    forest_close(&self);
}

void cairn_derivations_free(cairn_space *space, cairn_derivations *origins) {
    cairn_id_set_free(space, &origins->ids);
    cairn_deallocate(&space->run.allocator, origins->list.items);
}

/* ---- The merged state ---- */

static void settle(forest *self, node *child, cairn_bytes material) {
    cairn_derivation origin = *child->origin;
    const node *holder;
    do {
        child->id = derive(self, child->parent, material, &origin);
        holder = find(self, &child->id);
    } while (holder && !holder->origin && cairn_space_ok(self->space));
}

/* Those that rest on no digest come first, since digests hold their ids. */
static void settle_plain(forest *self, const node *parent) {
    for (node *child = parent->first_child; child; child = child->next) {
        if (child->origin && !child->is_unsettled) {
            settle(self, child, child->entity->facts.name);
        }
        settle_plain(self, child);
    }
}

/* A copy comes after its original, and each after its parent. */
static void settle_children(forest *self, node *parent, size_t depth) {
    if (parent->has_settled_children || depth > MAX_DEPTH) {
        return;
    }
    parent->has_settled_children = true;
    if (parent->parent) {
        settle_children(self, parent->parent, depth + 1);
    }
    for (node *child = parent->first_child; child; child = child->next) {
        if (!child->origin || !child->is_unsettled) {
            continue;
        }
        cairn_bytes material = child->entity->facts.name;
        const node *original = find(self, &child->origin->original);
        if (child->origin->source == CAIRN_ID_FROM_CONTENT) {
            material = digest(self, child);
        } else if (original) {
            settle_children(self, original->parent, depth + 1);
            material = cairn_bytes_at(&original->id, sizeof original->id);
        } else if (child->origin->source == CAIRN_ID_FROM_PREFAB) {
            material = cairn_bytes_at(&child->origin->original, sizeof(cairn_id));
        }
        settle(self, child, material);
    }
}

static cairn_id settled_id(void *context, const cairn_id *id) {
    const node *found = find(context, id);
    return found ? found->id : *id;
}

/* Returns false if an entity has a conflict, whose bytes may hold ids. */
static bool give_origins(forest *self, const cairn_derivations *origins) {
    for (size_t i = 0; i < self->count; i++) {
        node *each = &self->nodes[i];
        const cairn_facts *facts = &each->entity->facts;
        size_t number = cairn_id_set_find(&origins->ids, &each->id);
        const cairn_derivation *origin =
            number < origins->list.count ? &origins->list.items[number] : NULL;
        if (origin && origin->is_derived && cairn_overlay_is_content(each->entity) &&
            !cairn_id_looks_counted(&each->id) &&
            (origin->source == CAIRN_ID_FROM_NAME) == (facts->name.size != 0)) {
            each->origin = origin;
            each->rank = origin->attempt;
        }
        if (facts->conflicts.count) {
            return false;
        }
    }
    return true;
}

/* Returns whether there are ids to map. A mapping cannot pass an id from one entity to another. */
static bool settle_all(forest *self) {
    bool differs = false;
    bool displaces = false;
    node *nodes = self->nodes;
    link_families(self);
    settle_plain(self, &self->root);
    for (size_t i = 0; nodes && i < self->count; i++) {
        settle_children(self, nodes[i].parent, 0);
        const node *holder = find(self, &nodes[i].id);
        differs |= !holder;
        displaces |= holder && holder != &nodes[i];
    }
    return differs && !displaces && cairn_space_ok(self->space);
}

cairn_state cairn_derivations_apply(cairn_space *space, const cairn_derivations *origins,
                                    const cairn_state *merged) {
    forest self;
    forest_open(&self, space, merged);
    cairn_state state = *merged;
    if (give_origins(&self, origins) && settle_all(&self)) {
        state = cairn_state_map_ids(space, merged, (cairn_id_mapping){settled_id, &self});
    }
    forest_close(&self);
    return state;
}
