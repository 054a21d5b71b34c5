/* Making the entities of a dump's nodes. */
#include "formats/flecs/dump.h"

#include "base/bytes.h"
#include "base/sort.h"
#include "host/identity.h"
#include "host/path.h"
#include "schema/scalar.h"

/* ---- Which are content ---- */

static bool is_mechanism(const cairn_dump_node *node) {
    return cairn_dump_has(node, CAIRN_DUMP_POLY) || cairn_dump_has(node, CAIRN_DUMP_FUNCTION) ||
           cairn_dump_has(node, CAIRN_DUMP_METHOD) ||
           (cairn_dump_has(node, CAIRN_DUMP_SCRIPT) && !cairn_dump_is_template(node)) ||
           (!node->name.size && cairn_dump_has(node, CAIRN_DUMP_TYPE));
}

/* Also bounds the depth of every node, which the later steps go up and down by recursion. */
static cairn_status hide_mechanisms(cairn_dump *self) {
    for (size_t i = 0; i < self->nodes.count; i++) {
        cairn_dump_node *node = self->nodes.items[i];
        size_t depth = 0;
        for (const cairn_dump_node *above = node; above; above = above->parent) {
            node->is_hidden |= is_mechanism(above);
            if (++depth > CAIRN_MAX_HIERARCHY_DEPTH) {
                return cairn_dump_blame(self, self->error, cairn_fail_too_deep(self->error), node,
                                        NULL);
            }
        }
    }
    return CAIRN_OK;
}

static cairn_status count_parts(void *count, const cairn_batch *batch) {
    *(size_t *)count = batch->column_count;
    return CAIRN_OK;
}

/* Flecs lists the types, tags and prefabs of a --with file among the rest. Those stay outside,
 * unless the file gives them more. */
static cairn_status is_definition(cairn_dump *self, const cairn_dump_node *node, bool *is) {
    size_t held = 0;
    size_t given = 0;
    bool has_state = false;
    CAIRN_TRY(self->host.read(self->host.world, &node->entity, 1, count_parts, &held, self->error));
    for (const cairn_dump_part *part = node->first_part; part; part = part->next) {
        has_state |= !part->first->is_built_in || part->first->word == CAIRN_DUMP_IS_A;
        given += cairn_dump_is_kept(part);
    }
    bool defines = node->type || cairn_dump_has(node, CAIRN_DUMP_PREFAB) ||
                   (node->parent && node->parent->type);
    *is = !has_state || (defines && given <= held);
    return CAIRN_OK;
}

/* ---- Their order ---- */

typedef struct ordering {
    cairn_dump_node *const *nodes;
    uint8_t key[sizeof(uint64_t)];
} ordering;

static cairn_bytes number_of(void *context, uint32_t item) {
    ordering *order = context;
    cairn_store_big_endian(order->key, order->nodes[item]->number);
    return cairn_bytes_at(order->key, sizeof order->key);
}

/* Flecs writes table by table. Its ids tell the order of creation, if the file has them all. */
static cairn_status sort_listed(cairn_dump *self) {
    size_t count = self->listed.count;
    for (size_t i = 0; i < count; i++) {
        if (!self->listed.items[i]->number) {
            return CAIRN_OK;
        }
    }
    cairn_dump_node **nodes =
        (cairn_dump_node **)cairn_arena_allocate(&self->arena, count, sizeof *nodes);
    uint32_t *sorted = cairn_arena_allocate(&self->arena, count, sizeof *sorted);
    if (!nodes || !sorted ||
        !cairn_sort_numbers_by_key(&self->host.allocator, sorted, count, number_of,
                                   &(ordering){self->listed.items, {0}})) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < count; i++) {
        nodes[i] = self->listed.items[sorted[i]];
    }
    for (size_t i = 0; i < count; i++) {
        self->listed.items[i] = nodes[i];
    }
    return CAIRN_OK;
}

static cairn_status order_children(cairn_dump *self, const cairn_dump_node *parent) {
    for (const cairn_dump_node *child = parent->first_child; child; child = child->next) {
        CAIRN_TRY(
            self->host.reorder(self->host.world, parent->entity, &child->entity, 1, self->error));
    }
    return CAIRN_OK;
}

/* ---- Making them ---- */

static cairn_status is_taken(cairn_dump *self, const cairn_id *id, bool *taken) {
    cairn_entity holder = 0;
    CAIRN_TRY(self->host.find_ids(self->host.world, id, 1, &holder, self->error));
    *taken = holder != 0;
    return CAIRN_OK;
}

static cairn_status read_stated_id(cairn_dump *self, const cairn_loose *stated, cairn_id *id) {
    char text[CAIRN_ID_TEXT_SIZE] = "";
    bool taken = false;
    if (stated->as.text.size == sizeof text - 1) {
        memcpy(text, stated->as.text.data, sizeof text - 1);
    }
    if (!cairn_id_parse(text, id)) {
        return cairn_loose_refuse(stated, "a sync.Id of 32 hexadecimal digits", self->error);
    }
    CAIRN_TRY(is_taken(self, id, &taken));
    return taken
               ? CAIRN_FAIL(self->error, CAIRN_ERROR_EXISTS, "another entity has its id, %s", text)
               : CAIRN_OK;
}

/* Leaves it none, for the host to hand out, if it must wait for the digests. */
static cairn_status choose_id(cairn_dump *self, cairn_dump_node *node, cairn_entity_info *info) {
    const cairn_loose *stated = cairn_dump_value(node, CAIRN_DUMP_STABLE_ID);
    if (stated->kind == CAIRN_LOOSE_TEXT && stated->as.text.size) {
        return read_stated_id(self, stated, &info->id);
    }
    node->is_unsettled = (node->parent && node->parent->is_unsettled) ||
                         (!node->name.size && cairn_dump_is_content(node));
    cairn_id parent = cairn_host_describe(&self->host, info->parent).id;
    uint8_t number[sizeof node->number];
    cairn_store_big_endian(number, node->number);
    bool taken = !node->is_unsettled;
    for (uint64_t attempt = 0; taken; attempt++) {
        info->id = node->name.size
                       ? cairn_id_derive(&parent, node->name, attempt)
                       : cairn_id_derive_from(cairn_sha256_select(), &parent, CAIRN_ID_FROM_CONTENT,
                                              cairn_bytes_at(number, sizeof number), attempt);
        CAIRN_TRY(is_taken(self, &info->id, &taken));
    }
    return CAIRN_OK;
}

cairn_status cairn_dump_ensure(cairn_dump *self, cairn_dump_node *node) {
    if (node->entity) {
        return CAIRN_OK;
    }
    /* A path in a type or a value may have given an unnamed node a parent by now. */
    size_t depth = 0;
    for (const cairn_dump_node *above = node; above && !above->entity; above = above->parent) {
        CAIRN_TRY(++depth <= CAIRN_MAX_HIERARCHY_DEPTH ? CAIRN_OK
                                                       : cairn_fail_too_deep(self->error));
    }
    CAIRN_TRY(node->parent ? cairn_dump_ensure(self, node->parent) : CAIRN_OK);
    cairn_entity_info info = {.parent = node->parent ? node->parent->entity : 0,
                              .name = node->name.size ? (const char *)node->name.data : NULL,
                              .origin = cairn_dump_is_content(node) ? CAIRN_ORIGIN_CONTENT
                                                                    : CAIRN_ORIGIN_PLACEHOLDER};
    /* Declaring a type makes entities for its members and constants. */
    node->entity = info.name ? self->host.find_child(self->host.world, info.parent, node->name) : 0;
    if (node->entity) {
        return CAIRN_OK;
    }
    CAIRN_TRY(choose_id(self, node, &info));
    return self->host.create(self->host.world, &info, 1, &node->entity, self->error);
}

static cairn_status make_content(cairn_dump *self, cairn_dump_node *node) {
    CAIRN_TRY(cairn_dump_ensure(self, node));
    cairn_entity_info info = cairn_host_describe(&self->host, node->entity);
    bool stays = info.origin != CAIRN_ORIGIN_PLACEHOLDER;
    CAIRN_TRY(info.origin == CAIRN_ORIGIN_OUTSIDE ? is_definition(self, node, &stays) : CAIRN_OK);
    if (stays) {
        return CAIRN_OK;
    }
    info.name = (const char *)node->name.data;
    info.origin = CAIRN_ORIGIN_CONTENT;
    return self->host.place(self->host.world, node->entity, &info, self->error);
}

cairn_status cairn_dump_make_entities(cairn_dump *self) {
    CAIRN_TRY(hide_mechanisms(self));
    CAIRN_TRY(sort_listed(self));
    for (size_t i = self->listed.count; i-- > 0;) {
        cairn_dump_node *node = self->listed.items[i];
        if (node->parent && cairn_dump_is_content(node)) {
            node->next = node->parent->first_child;
            node->parent->first_child = node;
        }
    }
    for (size_t i = 0; i < self->listed.count; i++) {
        cairn_dump_node *node = self->listed.items[i];
        cairn_status status = cairn_dump_is_content(node) ? make_content(self, node) : CAIRN_OK;
        CAIRN_TRY(cairn_dump_blame(self, self->error, status, node, NULL));
    }
    for (size_t i = 0; i < self->listed.count; i++) {
        const cairn_dump_node *node = self->listed.items[i];
        CAIRN_TRY(cairn_dump_has(node, CAIRN_DUMP_ORDERED) ? order_children(self, node) : CAIRN_OK);
    }
    return CAIRN_OK;
}
