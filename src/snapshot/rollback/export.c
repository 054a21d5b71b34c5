/* Writing a checkpoint for a late joiner. */
#include "ipld/cbor.h"
#include "snapshot/rollback/join.h"
#include "snapshot/rollback/ring.h"

typedef struct exporter {
    const cairn_rollback *ring;
    cairn_buffer *out;
    uint32_t *numbers; /* By index: one more than the entity's place in `entities`, or zero. */
    CAIRN_ARRAY(uint32_t) list;
    size_t index_count; /* No listed entity has this index, or a higher one. */
} exporter;

static const cairn_ring_record *record_at(const exporter *self, size_t index) {
    return cairn_ring_holder(self->ring, index, self->ring->viewed_stamp);
}

/* A snapshot may leave out the bare child of a type, which its layout implies. */
static bool is_listed(const exporter *self, const cairn_ring_record *record) {
    const cairn_ring_record *parent = record ? record_at(self, (uint32_t)record->parent) : NULL;
    return record && record->is_selected && !(parent && parent->is_type);
}

static bool is_spare(const exporter *self, size_t index) {
    const cairn_rollback *ring = self->ring;
    return ring->rewinding.is_shared && !record_at(self, index) &&
           ring->rewinding.is_shared(ring->host.world, index);
}

static size_t number_entities(exporter *self) {
    uint32_t next = 0;
    uint32_t count = 0;
    for (size_t index = 1; index < cairn_ring_slot_count(self->ring); index++) {
        if (is_listed(self, record_at(self, index))) {
            self->numbers[index] = count = ++next;
            self->index_count = index + 1;
        } else {
            next += is_spare(self, index);
        }
    }
    return count;
}

static void write_entities(const exporter *self, size_t count) {
    cairn_cbor_write_head(self->out, CAIRN_CBOR_LIST, count);
    for (size_t index = 1; index < self->index_count; index++) {
        if (self->numbers[index]) {
            cairn_cbor_write_id(self->out, &record_at(self, index)->id);
        } else if (is_spare(self, index)) {
            cairn_buffer_append_byte(self->out, CAIRN_CBOR_NULL);
        }
    }
}

/* The list has room for each entity once. */
static void add_to_list(exporter *self, cairn_entity entity) {
    uint32_t number = self->numbers[(uint32_t)entity];
    if (number) {
        self->list.items[self->list.count++] = number - 1;
    }
}

static void write_list(exporter *self) {
    cairn_cbor_write_head(self->out, CAIRN_CBOR_LIST, self->list.count);
    for (size_t i = 0; i < self->list.count; i++) {
        cairn_cbor_write_head(self->out, CAIRN_CBOR_UNSIGNED, self->list.items[i]);
    }
    self->list.count = 0;
}

/* Lists the rows of the table that starts with this index, if one does. False if it lists none. */
static bool list_table(exporter *self, size_t index) {
    const cairn_ring_record *first = record_at(self, index);
    self->list.count = 0;
    for (size_t i = 0; first && first->group && !first->row && i < first->group->pages.count; i++) {
        cairn_ring_sheet *rows =
            cairn_ring_sheet_of(first->group->pages.items[i], 0, self->ring->viewed_stamp);
        for (size_t row = 0; rows && row < rows->count; row++) {
            add_to_list(self, ((const cairn_entity *)cairn_ring_items(rows))[row]);
        }
    }
    return self->list.count != 0;
}

static void write_rows(exporter *self) {
    size_t count = 0;
    for (size_t index = 1; index < cairn_ring_slot_count(self->ring); index++) {
        count += list_table(self, index);
    }
    cairn_cbor_write_head(self->out, CAIRN_CBOR_LIST, count);
    for (size_t index = 1; index < cairn_ring_slot_count(self->ring); index++) {
        if (list_table(self, index)) {
            write_list(self);
        }
    }
}

/* The children of an entity that the ring has no record of are found from the first of them too. */
static void write_siblings(exporter *self) {
    for (size_t index = 1; index < cairn_ring_slot_count(self->ring); index++) {
        const cairn_ring_record *child = record_at(self, index);
        for (child = child && !child->previous ? child : NULL; child;
             child = child->next ? record_at(self, child->next) : NULL) {
            add_to_list(self, child->entity);
        }
    }
    write_list(self);
}

static void write_number(cairn_buffer *out, const char *key, uint64_t number) {
    cairn_cbor_write_key(out, key);
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, number);
}

static cairn_status write_all(exporter *self, const cairn_checkpoint *checkpoint,
                              cairn_bytes snapshot) {
    const cairn_rollback *ring = self->ring;
    cairn_buffer *out = self->out;
    self->numbers = cairn_allocate_zeroed(&ring->host.allocator, cairn_ring_slot_count(ring),
                                          sizeof *self->numbers);
    size_t count = self->numbers ? number_entities(self) : 0;
    if (!self->numbers || !CAIRN_RESERVE(&ring->host.allocator, &self->list, count + 1)) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    uint8_t prefix[8];
    cairn_store_big_endian(prefix, checkpoint->allocation.id_prefix);
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, CAIRN_JOIN_KEY_COUNT);
    write_number(out, "join", CAIRN_JOIN_VERSION);
    cairn_cbor_write_key(out, "rows");
    write_rows(self);
    write_number(out, "frame", checkpoint->frame);
    cairn_cbor_write_key(out, "prefix");
    cairn_cbor_write_bytes(out, cairn_bytes_at(prefix, sizeof prefix));
    write_number(out, "counter", checkpoint->allocation.id_counter);
    cairn_cbor_write_key(out, "entities");
    write_entities(self, count);
    cairn_cbor_write_key(out, "siblings");
    write_siblings(self);
    cairn_cbor_write_key(out, "snapshot");
    cairn_cbor_write_bytes(out, snapshot);
    return cairn_buffer_status(out, ring->error);
}

/* A CAR file is refused without the chunks of its blobs, which a ring does not have. A document
 * needs only their links. */
static cairn_status save_view(const cairn_rollback *ring, cairn_buffer *file, cairn_error *error) {
    cairn_save_desc desc = CAIRN_DESC(cairn_save_desc, .selection = &ring->selection);
    cairn_status status = cairn_save(&ring->view, &desc, file, NULL, error);
    if (status != CAIRN_ERROR_ARGUMENT) {
        return status;
    }
    desc.form = CAIRN_FORM_DOCUMENT;
    return cairn_save(&ring->view, &desc, file, NULL, error);
}

cairn_status cairn_rollback_export(cairn_rollback *ring, uint64_t frame, cairn_buffer *bytes,
                                   cairn_error *error) {
    size_t number = 0;
    CAIRN_TRY(cairn_ring_enter(ring, frame, &number, error));
    if (!bytes) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the buffer is NULL");
    }
    cairn_view_move(ring, number);
    size_t start = bytes->size;
    exporter self = {.ring = ring, .out = bytes};
    cairn_buffer snapshot = {.allocator = ring->host.allocator};
    cairn_status status = save_view(ring, &snapshot, error);
    if (status == CAIRN_OK) {
        status =
            write_all(&self, cairn_ring_checkpoint(ring, number), cairn_buffer_bytes(&snapshot));
    }
    if (status != CAIRN_OK) {
        cairn_buffer_roll_back(bytes, start);
    }
    cairn_buffer_free(&snapshot);
    cairn_deallocate(&ring->host.allocator, self.numbers);
    cairn_deallocate(&ring->host.allocator, self.list.items);
    return status;
}
