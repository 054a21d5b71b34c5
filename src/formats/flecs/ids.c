/* The ids of unnamed entities, as docs/format.md derives them under "Stable ids". Flecs's own
 * numbers would differ from run to run. */
#include "formats/flecs/dump.h"

#include "base/hash.h"
#include "host/identity.h"
#include "snapshot/sorted_list.h"

/* Identical siblings take the attempts in turn, so each goes on from the last. */
typedef struct tally {
    cairn_id first;
    uint64_t next_attempt;
} tally;

typedef struct settler {
    cairn_dump *dump;
    const cairn_sha256_kernel *kernel;
    cairn_index nodes_by_entity;
    cairn_sorted_list items;
    cairn_buffer message;
    CAIRN_ARRAY(tally) tallies;
    cairn_index tallies_by_id;
} settler;

static cairn_dump_node *node_of(const settler *self, cairn_entity entity) {
    cairn_index_search search =
        cairn_index_find(&self->nodes_by_entity, cairn_hash_integer(entity));
    for (uint32_t item; cairn_index_next(&self->nodes_by_entity, &search, &item);) {
        if (self->dump->nodes.items[item]->entity == entity) {
            return self->dump->nodes.items[item];
        }
    }
    return NULL;
}

/* ---- Copies of a prefab's children ---- */

static bool has_parts_of(const cairn_dump_node *copy, const cairn_dump_node *original) {
    const cairn_dump_part *own = copy->first_part;
    for (const cairn_dump_part *part = original->first_part; part; part = part->next) {
        if (!part->first->is_built_in && part->mark == CAIRN_MARK_NONE) {
            while (own && own->first != part->first) {
                own = own->next;
            }
            if (!own) {
                return false;
            }
        }
    }
    return true;
}

/* The file does not say what an unnamed child copies, but Flecs copies children in their order. */
static void match_children(const cairn_dump *self, cairn_dump_node *instance,
                           const cairn_dump_node *prefab) {
    cairn_dump_node *next = instance->first_child;
    for (cairn_dump_node *original = next ? prefab->first_child : NULL; original;
         original = original->next) {
        cairn_dump_node *copy =
            original->name.size ? cairn_dump_look_up(self, instance, original->name) : NULL;
        while (next && (next->name.size || next->original)) {
            next = next->next;
        }
        if (!original->name.size && next && has_parts_of(next, original)) {
            copy = next;
        }
        if (copy && copy->is_listed && !copy->original) {
            copy->original = original;
            match_children(self, copy, original);
        }
    }
}

static void match_bases(const cairn_dump *self, cairn_dump_node *node) {
    for (const cairn_dump_part *part = node->first_part; part; part = part->next) {
        cairn_dump_node *base = part->first->word == CAIRN_DUMP_IS_A ? part->second : NULL;
        /* Where parents are components, a copy has its original as a base. */
        if (base && base->parent && node->parent && cairn_dump_has(node, CAIRN_DUMP_PARENT) &&
            cairn_dump_has(base, CAIRN_DUMP_PARENT) && !node->original) {
            node->original = base;
        } else if (base) {
            match_children(self, node, base);
        }
    }
}

/* ---- Digests ---- */

static bool settled_id_of(void *context, cairn_entity entity, cairn_id *id) {
    const settler *self = context;
    const cairn_dump_node *node = node_of(self, entity);
    *id = cairn_host_describe(&self->dump->host, entity).id;
    return !(node && node->is_unsettled) && !cairn_id_is_none(id);
}

static void write_reference(settler *self, cairn_entity entity) {
    cairn_id id;
    if (settled_id_of(self, entity, &id)) {
        cairn_cbor_write_id(&self->items.items, &id);
    } else {
        cairn_buffer_append_byte(&self->items.items, CAIRN_CBOR_NULL);
    }
}

static cairn_status list_parts(void *context, const cairn_batch *batch) {
    settler *self = context;
    cairn_dump *dump = self->dump;
    cairn_buffer *out = &self->items.items;
    cairn_codec_env env = {
        .id_of = settled_id_of, .context = self, .allocator = &dump->host.allocator};
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        const cairn_dump_node *node = column->type ? node_of(self, column->type) : NULL;
        const cairn_dump_type *type = node ? node->type : NULL;
        if (column->type && (!type || !type->codec || type->layout->sync == CAIRN_SYNC_EPHEMERAL)) {
            continue;
        }
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, type ? 3 : 2);
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, column->mark);
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, column->part.target ? 2 : 1);
        write_reference(self, column->part.component);
        if (column->part.target) {
            write_reference(self, column->part.target);
        }
        CAIRN_TRY(type ? cairn_codec_encode(type->codec, cairn_column_value(column, 0), &env, out,
                                            dump->error)
                       : CAIRN_OK);
        cairn_sorted_list_end_item(&self->items);
    }
    return CAIRN_OK;
}

static void write_children(settler *self, const cairn_dump_node *node) {
    bool is_ordered = cairn_dump_has(node, CAIRN_DUMP_ORDERED);
    cairn_buffer *out = is_ordered ? &self->message : &self->items.items;
    size_t count = 0;
    for (const cairn_dump_node *child = node->first_child; child; child = child->next) {
        count++;
    }
    if (is_ordered) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    }
    for (const cairn_dump_node *child = node->first_child; child; child = child->next) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 2);
        cairn_cbor_write_text(out, child->name);
        cairn_cbor_write_bytes(out, cairn_bytes_at(&child->digest, sizeof child->digest));
        if (!is_ordered) {
            cairn_sorted_list_end_item(&self->items);
        }
    }
    if (!is_ordered) {
        cairn_sorted_list_write(&self->items, &self->message);
    }
}

static cairn_status digest(settler *self, cairn_dump_node *node) {
    const cairn_host *host = &self->dump->host;
    if (node->is_digested) {
        return CAIRN_OK;
    }
    for (cairn_dump_node *child = node->first_child; child; child = child->next) {
        CAIRN_TRY(digest(self, child));
    }
    self->message.size = 0;
    cairn_cbor_write_head(&self->message, CAIRN_CBOR_LIST, 2);
    CAIRN_TRY(host->read(host->world, &node->entity, 1, list_parts, self, self->dump->error));
    cairn_sorted_list_write(&self->items, &self->message);
    write_children(self, node);
    CAIRN_TRY(cairn_buffer_status(&self->message, self->dump->error));
    node->digest = cairn_sha256(self->kernel, cairn_buffer_bytes(&self->message));
    node->is_digested = true;
    return CAIRN_OK;
}

/* ---- Ids ---- */

static cairn_status find_tally(settler *self, const cairn_id *first, tally **found) {
    const cairn_allocator *allocator = &self->dump->host.allocator;
    cairn_index_search search = cairn_index_find(&self->tallies_by_id, cairn_hash_id(first));
    for (uint32_t item; cairn_index_next(&self->tallies_by_id, &search, &item);) {
        *found = &self->tallies.items[item];
        if (cairn_id_equal(&(*found)->first, first)) {
            return CAIRN_OK;
        }
    }
    if (!CAIRN_PUSH(allocator, &self->tallies, (tally){*first, 0}) ||
        !cairn_index_add(allocator, &self->tallies_by_id, cairn_hash_id(first),
                         (uint32_t)self->tallies.count - 1)) {
        return CAIRN_FAIL_MEMORY(self->dump->error);
    }
    *found = &self->tallies.items[self->tallies.count - 1];
    return CAIRN_OK;
}

static cairn_status give_id(settler *self, cairn_dump_node *node, cairn_id_source source,
                            cairn_bytes material) {
    const cairn_host *host = &self->dump->host;
    cairn_entity_info info = cairn_host_describe(host, node->entity);
    cairn_id parent = cairn_host_describe(host, info.parent).id;
    tally *attempts = NULL;
    info.name = node->name.size ? (const char *)node->name.data : NULL;
    info.id = cairn_id_derive_from(self->kernel, &parent, source, material, 0);
    CAIRN_TRY(find_tally(self, &info.id, &attempts));
    for (cairn_entity holder = node->entity; holder; attempts->next_attempt++) {
        if (attempts->next_attempt) {
            info.id = cairn_id_derive_from(self->kernel, &parent, source, material,
                                           attempts->next_attempt);
        }
        CAIRN_TRY(host->find_ids(host->world, &info.id, 1, &holder, self->dump->error));
    }
    node->is_unsettled = false;
    return host->place(host->world, node->entity, &info, self->dump->error);
}

/* A copy comes after its original, as Flecs made them. One that does not goes by its content. */
static cairn_status settle(settler *self, cairn_dump_node *node) {
    if (!node || !node->is_unsettled) {
        return CAIRN_OK;
    }
    CAIRN_TRY(settle(self, node->parent));
    if (node->name.size) {
        return give_id(self, node, CAIRN_ID_FROM_NAME, node->name);
    }
    if (node->original && node->original->entity && !node->original->is_unsettled) {
        cairn_id original = cairn_host_describe(&self->dump->host, node->original->entity).id;
        return give_id(self, node, CAIRN_ID_FROM_PREFAB,
                       cairn_bytes_at(&original, sizeof original));
    }
    return give_id(self, node, CAIRN_ID_FROM_CONTENT,
                   cairn_bytes_at(&node->digest, sizeof node->digest));
}

static cairn_status settle_all(settler *self) {
    cairn_dump *dump = self->dump;
    for (size_t i = 0; i < dump->nodes.count; i++) {
        cairn_entity entity = dump->nodes.items[i]->entity;
        if (entity && !cairn_index_add(&dump->host.allocator, &self->nodes_by_entity,
                                       cairn_hash_integer(entity), (uint32_t)i)) {
            return CAIRN_FAIL_MEMORY(dump->error);
        }
    }
    for (size_t i = 0; i < dump->listed.count; i++) {
        cairn_dump_node *node = dump->listed.items[i];
        match_bases(dump, node);
        CAIRN_TRY(node->is_unsettled && !node->name.size ? digest(self, node) : CAIRN_OK);
    }
    for (size_t i = 0; i < dump->listed.count; i++) {
        CAIRN_TRY(settle(self, dump->listed.items[i]));
    }
    for (size_t i = 0; i < dump->nodes.count; i++) {
        CAIRN_TRY(settle(self, dump->nodes.items[i]));
    }
    return CAIRN_OK;
}

cairn_status cairn_dump_settle_ids(cairn_dump *self) {
    const cairn_allocator *allocator = &self->host.allocator;
    bool has_unsettled = false;
    for (size_t i = 0; i < self->listed.count; i++) {
        has_unsettled |= self->listed.items[i]->is_unsettled;
    }
    settler pass = {.dump = self,
                    .kernel = cairn_sha256_select(),
                    .items.items.allocator = *allocator,
                    .message.allocator = *allocator};
    cairn_status status = has_unsettled ? settle_all(&pass) : CAIRN_OK;
    cairn_index_free(allocator, &pass.nodes_by_entity);
    cairn_index_free(allocator, &pass.tallies_by_id);
    cairn_deallocate(allocator, pass.tallies.items);
    cairn_sorted_list_free(&pass.items);
    cairn_buffer_free(&pass.message);
    return status;
}
