/* The digest of an entity's content, as docs/format.md defines it under "Stable ids". */
#include "script/digest.h"

#include "base/hash.h"

/* Records the bytes from `start` on as one item of a list. They may yet move, so its key holds
 * their offset until write_list. */
static cairn_status end_item(cairn_digester *self, size_t start) {
    CAIRN_TRY(cairn_buffer_status(&self->item_bytes, self->run->error));
    return CAIRN_RUN_PUSH(self->run, &self->items,
                          (cairn_key){0, {NULL, self->item_bytes.size - start}, start});
}

static void write_list(cairn_digester *self, size_t first, size_t end, bool is_sorted) {
    for (size_t i = first; i < end; i++) {
        self->items.items[i].bytes.data = self->item_bytes.data + self->items.items[i].item;
    }
    if (is_sorted && end > first) {
        cairn_keys_sort(self->items.items + first, end - first);
    }
    cairn_cbor_write_head(&self->message, CAIRN_CBOR_LIST, end - first);
    for (size_t i = first; i < end; i++) {
        cairn_bytes item = self->items.items[i].bytes;
        cairn_buffer_append(&self->message, item.data, item.size);
    }
}

/* ---- Parts ---- */

static cairn_status codec_of(cairn_digester *self, cairn_entity type, const cairn_codec **codec) {
    cairn_run *run = self->run;
    uint32_t hash = cairn_hash_integer(type);
    cairn_index_search search = cairn_index_find(&self->codecs_by_type, hash);
    for (uint32_t item; cairn_index_next(&self->codecs_by_type, &search, &item);) {
        if (self->codecs.items[item].type == type) {
            *codec = self->codecs.items[item].codec;
            return CAIRN_OK;
        }
    }
    uint32_t item = (uint32_t)self->codecs.count;
    CAIRN_TRY(
        cairn_codec_compile(&run->arena, cairn_type_layout(run->world, type), codec, run->error));
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &self->codecs, (cairn_type_codec){type, *codec}));
    return cairn_index_add(run->allocator, &self->codecs_by_type, hash, item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

static bool is_ephemeral(const cairn_world *world, cairn_entity entity) {
    const cairn_layout *layout = cairn_type_layout(world, entity);
    return layout ? layout->sync == CAIRN_SYNC_EPHEMERAL
                  : entity && cairn_has_pair(world, entity, CAIRN_SYNC, CAIRN_EPHEMERAL);
}

static void write_reference(cairn_digester *self, cairn_entity entity) {
    cairn_id id;
    if (self->env.id_of(self->env.context, entity, &id)) {
        cairn_cbor_write_id(&self->item_bytes, &id);
    } else {
        cairn_buffer_append_byte(&self->item_bytes, CAIRN_CBOR_NULL);
    }
}

static cairn_status write_part(cairn_digester *self, const cairn_column *column) {
    cairn_buffer *out = &self->item_bytes;
    size_t start = out->size;
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, column->type ? 3 : 2);
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, column->mark);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, column->part.second ? 2 : 1);
    write_reference(self, column->part.first);
    if (column->part.second) {
        write_reference(self, column->part.second);
    }
    if (column->type) {
        const cairn_codec *codec = NULL;
        CAIRN_TRY(codec_of(self, column->type, &codec));
        CAIRN_TRY(cairn_codec_encode(codec, cairn_column_value(column, 0), &self->env, out,
                                     self->run->error));
    }
    return end_item(self, start);
}

static cairn_status write_parts(void *context, const cairn_batch *batch) {
    cairn_digester *self = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (!is_ephemeral(self->run->world, column->part.first) &&
            !is_ephemeral(self->run->world, column->type)) {
            CAIRN_TRY(write_part(self, column));
        }
    }
    return CAIRN_OK;
}

/* ---- Children ---- */

static cairn_status write_child(cairn_digester *self, cairn_entity child) {
    cairn_digest digest;
    CAIRN_TRY(cairn_digest_entity(self, child, &digest));
    cairn_buffer *out = &self->item_bytes;
    size_t start = out->size;
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 2);
    cairn_cbor_write_text(out, cairn_text(cairn_entity_name(self->run->world, child)));
    cairn_cbor_write_bytes(out, cairn_bytes_at(&digest, sizeof digest));
    return end_item(self, start);
}

static cairn_status write_children(cairn_digester *self, cairn_entity parent) {
    cairn_run *run = self->run;
    size_t first = self->children.count;
    size_t count = cairn_entity_children(run->world, parent, NULL, 0);
    if (count == 0) {
        return CAIRN_OK;
    }
    if (!CAIRN_RESERVE(run->allocator, &self->children, count)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    self->children.count +=
        cairn_entity_children(run->world, parent, self->children.items + first, count);
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(write_child(self, self->children.items[first + i]));
    }
    self->children.count = first;
    return CAIRN_OK;
}

cairn_status cairn_digest_entity(cairn_digester *digester, cairn_entity entity,
                                 cairn_digest *digest) {
    cairn_run *run = digester->run;
    size_t first_byte = digester->item_bytes.size;
    size_t first_child = digester->items.count;
    digester->item_bytes.allocator = digester->message.allocator = *run->allocator;
    CAIRN_TRY(write_children(digester, entity));
    size_t first_part = digester->items.count;
    CAIRN_TRY(run->host->read(run->host->world, &entity, 1, write_parts, digester, run->error));

    bool is_ordered =
        cairn_part_is_owned(run->world, entity, (cairn_part){CAIRN_ORDERED_CHILDREN, 0});
    digester->message.size = 0;
    cairn_cbor_write_head(&digester->message, CAIRN_CBOR_LIST, 2);
    write_list(digester, first_part, digester->items.count, true);
    write_list(digester, first_child, first_part, !is_ordered);
    CAIRN_TRY(cairn_buffer_status(&digester->message, run->error));
    *digest = cairn_sha256(digester->kernel, cairn_buffer_bytes(&digester->message));
    digester->note(digester->env.context, entity, digest);

    digester->items.count = first_child;
    digester->item_bytes.size = first_byte;
    return CAIRN_OK;
}

void cairn_digester_free(cairn_digester *digester) {
    const cairn_allocator *allocator = digester->run->allocator;
    cairn_deallocate(allocator, digester->codecs.items);
    cairn_index_free(allocator, &digester->codecs_by_type);
    cairn_deallocate(allocator, digester->children.items);
    cairn_deallocate(allocator, digester->items.items);
    cairn_buffer_free(&digester->item_bytes);
    cairn_buffer_free(&digester->message);
}
