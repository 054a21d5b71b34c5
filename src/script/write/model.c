/* Putting a model in its order, in which it can be searched. */
#include "script/write/model.h"

#include "base/hash.h"
#include "base/heap_sort.h"
#include "base/sort.h"
#include "host/path.h"
#include "schema/layout.h"

bool cairn_model_check(cairn_model *model, cairn_status status) {
    if (model->status == CAIRN_OK) {
        model->status = status;
    }
    return model->status == CAIRN_OK;
}

bool cairn_model_got_memory(cairn_model *model, bool got) {
    if (!got && model->status == CAIRN_OK) {
        model->status = CAIRN_FAIL_MEMORY(model->error);
    }
    return model->status == CAIRN_OK;
}

void cairn_model_free(cairn_model *model) {
    const cairn_allocator *allocator = &model->host.allocator;
    cairn_arena_free(&model->codecs);
    cairn_deallocate(allocator, model->nodes.items);
    cairn_deallocate(allocator, model->parts.items);
    cairn_deallocate(allocator, model->references.items);
    cairn_deallocate(allocator, model->names.items);
    cairn_index_free(allocator, &model->nodes_by_entity);
    cairn_index_free(allocator, &model->nodes_by_id);
    cairn_index_free(allocator, &model->names_by_place);
}

/* ---- Searching ---- */

uint32_t cairn_model_find_entity(const cairn_model *model, cairn_entity entity) {
    cairn_index_search search =
        cairn_index_find(&model->nodes_by_entity, cairn_hash_integer(entity));
    for (uint32_t node; cairn_index_next(&model->nodes_by_entity, &search, &node);) {
        if (cairn_model_at(model, node)->entity == entity) {
            return node;
        }
    }
    return 0;
}

uint32_t cairn_model_find_id(const cairn_model *model, const cairn_id *id) {
    cairn_index_search search = cairn_index_find(&model->nodes_by_id, cairn_hash_id(id));
    for (uint32_t node; cairn_index_next(&model->nodes_by_id, &search, &node);) {
        if (cairn_id_equal(&cairn_model_at(model, node)->id, id)) {
            return node;
        }
    }
    return 0;
}

static cairn_model_name *find_name(const cairn_model *model, uint32_t parent, cairn_bytes name) {
    cairn_index_search search =
        cairn_index_find(&model->names_by_place, cairn_hash_bytes(parent, name));
    for (uint32_t item; cairn_index_next(&model->names_by_place, &search, &item);) {
        cairn_model_name *found = &model->names.items[item];
        if (found->parent == parent && cairn_bytes_equal(cairn_text(found->name), name)) {
            return found;
        }
    }
    return NULL;
}

const cairn_model_name *cairn_model_find_name(const cairn_model *model, uint32_t parent,
                                              cairn_bytes name) {
    return find_name(model, parent, name);
}

static bool part_precedes(const void *left, const void *right) {
    const cairn_model_part *a = left;
    const cairn_model_part *b = right;
    if (a->section != b->section) {
        return a->section < b->section;
    }
    return a->first != b->first ? a->first < b->first : a->second < b->second;
}

const cairn_model_part *cairn_model_find_part(const cairn_model *model, uint32_t owner,
                                              cairn_model_part wanted) {
    for (uint32_t low = 0, high = (uint32_t)cairn_model_at(model, owner)->part_count; low < high;) {
        uint32_t middle = low + ((high - low) / 2);
        if (part_precedes(cairn_model_part_at(model, owner, middle), &wanted)) {
            low = middle + 1;
        } else if (part_precedes(&wanted, cairn_model_part_at(model, owner, middle))) {
            high = middle;
        } else {
            return cairn_model_part_at(model, owner, middle);
        }
    }
    return NULL;
}

bool cairn_model_has_tag(const cairn_model *model, uint32_t node, cairn_model_word tag) {
    cairn_model_part wanted = {.first = cairn_model_find_entity(model, model->words[tag])};
    return wanted.first && cairn_model_find_part(model, node, wanted);
}

/* ---- Values ---- */

static bool id_in_model(void *context, cairn_entity entity, cairn_id *id) {
    uint32_t node = cairn_model_find_entity(context, entity);
    *id = cairn_model_at(context, node)->id;
    return node != 0;
}

void cairn_model_encode(cairn_model *model, uint32_t owner, const cairn_model_part *part,
                        const cairn_codec_env *env, cairn_buffer *out) {
    if (model->status != CAIRN_OK) {
        return;
    }
    cairn_codec_env used = env ? *env : (cairn_codec_env){.id_of = id_in_model, .context = model};
    used.allocator = &model->host.allocator;
    used.owner = cairn_model_at(model, owner)->entity;
    cairn_status status = cairn_codec_encode(cairn_model_at(model, part->type)->codec, part->value,
                                             &used, out, model->error);
    if (status != CAIRN_OK) {
        cairn_error_in_host_entity(model->error, &model->host, used.owner);
        cairn_error_in_host_part(model->error, &model->host,
                                 (cairn_part){cairn_model_at(model, part->first)->entity,
                                              cairn_model_at(model, part->second)->entity});
    }
    (void)cairn_model_check(model, status);
    (void)cairn_model_got_memory(model, !out->failed);
}

/* ---- Arranging ---- */

/* By the numbers that the nodes were gathered under. */
typedef struct node_links {
    uint32_t rank; /* Among the siblings that keep their places. */
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t number;
} node_links;

typedef struct arranger {
    cairn_model *model;
    node_links *links;
    uint32_t *sorted;
    cairn_model_node *arranged;
    uint32_t count;
    cairn_entity_list children;
    uint8_t key[1 + sizeof(cairn_id)];
} arranger;

static bool orders_children(const cairn_model_node *node) {
    return node->is_ordered &&
           (node->role == CAIRN_MODEL_CONTENT || (node->is_prefab && !node->layout));
}

static cairn_status rank_children(arranger *self, const cairn_model_node *parent) {
    cairn_model *model = self->model;
    self->children.count = 0;
    CAIRN_TRY(
        cairn_host_append_children(&model->host, parent->entity, &self->children, model->error));
    for (size_t i = 0; i < self->children.count; i++) {
        uint32_t child = cairn_model_find_entity(model, self->children.items[i]);
        if (cairn_model_at(model, child)->role == parent->role) {
            cairn_model_at(model, child)->keeps_place = true;
            self->links[child].rank = (uint32_t)i;
        }
    }
    return CAIRN_OK;
}

/* Those that keep their places, then the named, then the unnamed. No name has either first byte. */
static cairn_bytes sibling_key(void *context, uint32_t item) {
    arranger *self = context;
    const cairn_model_node *node = cairn_model_at(self->model, item);
    if (node->keeps_place) {
        cairn_store_big_endian(self->key, self->links[item].rank);
        return cairn_bytes_at(self->key, sizeof(uint64_t));
    }
    if (node->name) {
        return cairn_text(node->name);
    }
    self->key[0] = UINT8_MAX;
    memcpy(self->key + 1, &node->id, sizeof node->id);
    return cairn_bytes_at(self->key, sizeof self->key);
}

static cairn_status link_siblings(arranger *self) {
    cairn_model *model = self->model;
    size_t count = 0;
    for (uint32_t node = 1; node < model->nodes.count; node++) {
        const cairn_model_node *at = cairn_model_at(model, node);
        CAIRN_TRY(orders_children(at) ? rank_children(self, at) : CAIRN_OK);
        if (at->role != CAIRN_MODEL_UNUSED) {
            self->sorted[count++] = node;
        }
    }
    if (!cairn_sort_by_key(&model->host.allocator, self->sorted, count, sibling_key, self)) {
        return CAIRN_FAIL_MEMORY(model->error);
    }
    while (count--) {
        uint32_t node = self->sorted[count];
        node_links *parent = &self->links[cairn_model_at(model, node)->parent];
        self->links[node].next_sibling = parent->first_child;
        parent->first_child = node;
    }
    return CAIRN_OK;
}

static cairn_status number_subtree(arranger *self, uint32_t node, uint32_t parent, unsigned depth) {
    if (depth > CAIRN_MAX_HIERARCHY_DEPTH) {
        return cairn_fail_too_deep(self->model->error);
    }
    uint32_t number = self->links[node].number = self->count++;
    cairn_model_node *placed = &self->arranged[number];
    *placed = *cairn_model_at(self->model, node);
    placed->parent = parent;
    placed->depth = (uint16_t)depth;
    placed->anchor = placed->name ? self->arranged[parent].anchor : number;
    placed->layout = placed->role == CAIRN_MODEL_OUTSIDE ? NULL : placed->layout;
    for (uint32_t child = self->links[node].first_child; child;
         child = self->links[child].next_sibling) {
        CAIRN_TRY(number_subtree(self, child, number, depth + 1));
    }
    placed->end = self->count;
    return CAIRN_OK;
}

static cairn_status renumber(arranger *self) {
    cairn_model *model = self->model;
    CAIRN_TRY(link_siblings(self));
    CAIRN_TRY(number_subtree(self, 0, 0, 0));
    for (size_t i = 0; i < model->references.count; i++) {
        model->references.items[i] = self->links[model->references.items[i]].number;
    }
    for (size_t i = 0; i < model->parts.count; i++) {
        cairn_model_part *part = &model->parts.items[i];
        part->first = self->links[part->first].number;
        part->second = self->links[part->second].number;
        part->type = self->links[part->type].number;
    }
    cairn_model_node *gathered = model->nodes.items;
    model->nodes.items = self->arranged;
    model->nodes.count = model->nodes.capacity = self->count;
    self->arranged = gathered;
    return CAIRN_OK;
}

static void add_name(cairn_model *model, cairn_model_name name) {
    uint32_t hash = cairn_hash_bytes(name.parent, cairn_text(name.name));
    uint32_t item = (uint32_t)model->names.count;
    if (CAIRN_MODEL_PUSH(model, &model->names, name)) {
        (void)cairn_model_got_memory(
            model, cairn_index_add(&model->host.allocator, &model->names_by_place, hash, item));
    }
}

static void add_field_names(cairn_model *model, uint32_t type, const cairn_layout *layout) {
    for (size_t i = 0; i < layout->member_count; i++) {
        add_name(model, (cairn_model_name){layout->members[i].name, type, 0, true});
    }
    for (size_t i = 0; i < layout->constant_count; i++) {
        add_name(model, (cairn_model_name){layout->constants[i].name, type, 0, true});
    }
}

static void index_node(cairn_model *model, uint32_t node) {
    const cairn_allocator *allocator = &model->host.allocator;
    const cairn_model_node *at = cairn_model_at(model, node);
    (void)cairn_model_got_memory(
        model,
        cairn_index_add(allocator, &model->nodes_by_entity, cairn_hash_integer(at->entity), node) &&
            cairn_index_add(allocator, &model->nodes_by_id, cairn_hash_id(&at->id), node));
    cairn_model_name *field = cairn_model_at(model, at->parent)->layout
                                  ? find_name(model, at->parent, cairn_text(at->name))
                                  : NULL;
    if (field) {
        field->node = node;
    } else if (at->name) {
        add_name(model, (cairn_model_name){at->name, at->parent, node, false});
    }
    if (at->layout) {
        add_field_names(model, node, cairn_layout_saved_as(at->layout));
    }
    if (at->part_count > 1) {
        cairn_model_part spare;
        cairn_heap_sort((cairn_heap_order){sizeof spare, part_precedes, &spare},
                        model->parts.items + at->first_part, at->part_count);
    }
}

cairn_status cairn_model_arrange(cairn_model *model) {
    const cairn_allocator *allocator = &model->host.allocator;
    size_t count = model->nodes.count;
    arranger self = {.model = model,
                     .links = cairn_allocate_zeroed(allocator, count, sizeof *self.links),
                     .sorted = cairn_allocate(allocator, count, sizeof *self.sorted),
                     .arranged = cairn_allocate(allocator, count, sizeof *self.arranged)};
    cairn_status status = self.links && self.sorted && self.arranged
                              ? renumber(&self)
                              : CAIRN_FAIL_MEMORY(model->error);
    cairn_deallocate(allocator, self.links);
    cairn_deallocate(allocator, self.sorted);
    cairn_deallocate(allocator, self.arranged);
    cairn_deallocate(allocator, self.children.items);
    CAIRN_TRY(status);

    cairn_index_clear(&model->nodes_by_entity);
    (void)cairn_model_got_memory(model, cairn_index_reserve(allocator, &model->nodes_by_id, count));
    for (uint32_t node = 1; node < model->nodes.count && model->status == CAIRN_OK; node++) {
        index_node(model, node);
    }
    return model->status;
}
