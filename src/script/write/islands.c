/* Finding the unnamed entities whose ids a script would derive, as docs/format.md says under "The
 * content digest". */
#include "host/identity.h"
#include "schema/keys.h"
#include "script/write/writer.h"

typedef struct digester {
    cairn_script_writer *writer;
    const cairn_sha256_kernel *kernel;
    cairn_digest *digests; /* By node. */
    cairn_buffer message;
    cairn_buffer item_bytes;
    CAIRN_ARRAY(cairn_key) items; /* Each has its offset in `item_bytes` as its `item`. */
} digester;

static void end_item(digester *self, size_t start) {
    (void)CAIRN_MODEL_PUSH(&self->writer->model, &self->items,
                           (cairn_key){0, {NULL, self->item_bytes.size - start}, start});
}

/* Moves the items into the message. */
static void end_list(digester *self, bool is_sorted) {
    if (!cairn_model_got_memory(&self->writer->model, !self->item_bytes.failed)) {
        return;
    }
    for (size_t i = 0; i < self->items.count; i++) {
        self->items.items[i].bytes.data = self->item_bytes.data + self->items.items[i].item;
    }
    if (is_sorted && self->items.count) {
        cairn_keys_sort(self->items.items, self->items.count);
    }
    cairn_cbor_write_head(&self->message, CAIRN_CBOR_LIST, self->items.count);
    for (size_t i = 0; i < self->items.count; i++) {
        cairn_bytes item = self->items.items[i].bytes;
        cairn_buffer_append(&self->message, item.data, item.size);
    }
    self->items.count = 0;
    self->item_bytes.size = 0;
}

static bool settled_id_of(void *context, cairn_entity entity, cairn_id *id) {
    const cairn_script_writer *writer = context;
    uint32_t node = cairn_model_find_entity(&writer->model, entity);
    *id = cairn_writer_node(writer, node)->id;
    return node && !cairn_writer_is(writer, node, CAIRN_PLAN_UNSETTLED);
}

static void write_reference(digester *self, uint32_t node) {
    if (cairn_writer_is(self->writer, node, CAIRN_PLAN_UNSETTLED)) {
        cairn_buffer_append_byte(&self->item_bytes, CAIRN_CBOR_NULL);
    } else {
        cairn_cbor_write_id(&self->item_bytes, &cairn_writer_node(self->writer, node)->id);
    }
}

static cairn_mark mark_of(const cairn_model_part *part) {
    if (part->section == CAIRN_MODEL_OVERRIDE) {
        return CAIRN_MARK_OVERRIDE;
    }
    return part->section == CAIRN_MODEL_OFF ? CAIRN_MARK_OFF : CAIRN_MARK_NONE;
}

static void add_part(digester *self, uint32_t owner, const cairn_model_part *part) {
    cairn_buffer *out = &self->item_bytes;
    size_t start = out->size;
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, part->type ? 3 : 2);
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, mark_of(part));
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, part->second ? 2 : 1);
    write_reference(self, part->first);
    if (part->second) {
        write_reference(self, part->second);
    }
    if (part->type) {
        cairn_codec_env env = {.id_of = settled_id_of, .context = self->writer};
        cairn_model_encode(&self->writer->model, owner, part, &env, out);
    }
    end_item(self, start);
}

static void add_child(digester *self, uint32_t child) {
    cairn_buffer *out = &self->item_bytes;
    size_t start = out->size;
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 2);
    cairn_cbor_write_text(out, cairn_text(cairn_writer_node(self->writer, child)->name));
    cairn_cbor_write_bytes(out, cairn_bytes_at(&self->digests[child], sizeof(cairn_digest)));
    end_item(self, start);
}

static void digest_node(digester *self, uint32_t node) {
    cairn_model *model = &self->writer->model;
    self->message.size = 0;
    cairn_cbor_write_head(&self->message, CAIRN_CBOR_LIST, 2);
    for (size_t i = 0; i < cairn_model_at(model, node)->part_count; i++) {
        add_part(self, node, cairn_model_part_at(model, node, i));
    }
    end_list(self, true);
    CAIRN_EACH_CHILD(model, child, node) {
        add_child(self, child);
    }
    end_list(self, !cairn_model_at(model, node)->is_ordered);
    if (cairn_model_got_memory(model, !self->message.failed)) {
        self->digests[node] = cairn_sha256(self->kernel, cairn_buffer_bytes(&self->message));
    }
}

/* The node that has the id which an island would get at this attempt, or zero. */
static uint32_t find_holder(const digester *self, uint32_t island, uint64_t attempt) {
    const cairn_model *model = &self->writer->model;
    cairn_id id = cairn_id_derive_from(
        self->kernel, &cairn_model_at(model, cairn_model_at(model, island)->parent)->id,
        CAIRN_ID_FROM_CONTENT, cairn_bytes_at(&self->digests[island], sizeof(cairn_digest)),
        attempt);
    return cairn_model_find_id(model, &id);
}

static bool is_twin(const digester *self, uint32_t island, uint32_t other) {
    const cairn_script_writer *writer = self->writer;
    return self->digests && cairn_writer_is_island(writer, other) &&
           cairn_writer_node(writer, other)->parent == cairn_writer_node(writer, island)->parent &&
           memcmp(&self->digests[island], &self->digests[other], sizeof(cairn_digest)) == 0;
}

/* Twins take the free attempts in turn. Any other holder has its id by then, and is passed over. */
static void follow_attempts(digester *self, uint32_t island) {
    cairn_script_writer *writer = self->writer;
    uint32_t holder = find_holder(self, island, 0);
    if (cairn_writer_is(writer, holder, CAIRN_PLAN_RANKED)) {
        return;
    }
    cairn_writer_flag(writer, holder, CAIRN_PLAN_RANKED);
    uint32_t previous = 0;
    for (uint64_t attempt = 1; holder; holder = find_holder(self, island, attempt++)) {
        if (is_twin(self, island, holder) &&
            (holder > previous || !cairn_writer_node(writer, holder)->keeps_place)) {
            cairn_writer_flag(writer, holder, CAIRN_PLAN_DERIVES);
            previous = holder;
        }
    }
}

void cairn_writer_derive_islands(cairn_script_writer *writer) {
    cairn_model *model = &writer->model;
    const cairn_allocator *allocator = &model->host.allocator;
    uint32_t count = (uint32_t)model->nodes.count;
    digester self = {.writer = writer,
                     .kernel = cairn_sha256_select(),
                     .digests = cairn_allocate(allocator, count, sizeof *self.digests),
                     .message.allocator = *allocator,
                     .item_bytes.allocator = *allocator};
    (void)cairn_model_got_memory(model, self.digests != NULL);
    for (uint32_t node = count - 1; node && model->status == CAIRN_OK; node--) {
        if (writer->plans[node].island) {
            digest_node(&self, node);
        }
    }
    for (uint32_t node = 1; node < count && model->status == CAIRN_OK; node++) {
        if (cairn_writer_is_island(writer, node) &&
            !cairn_writer_is(writer, node, CAIRN_PLAN_COPY | CAIRN_PLAN_DERIVES)) {
            follow_attempts(&self, node);
        }
    }
    cairn_deallocate(allocator, self.digests);
    cairn_deallocate(allocator, self.items.items);
    cairn_buffer_free(&self.message);
    cairn_buffer_free(&self.item_bytes);
}
