/* Bringing a late joiner into step. */
#include "snapshot/rollback/join.h"

#include "host/path.h"
#include "host/selection.h"
#include "ipld/cbor.h"
#include "snapshot/read/image.h"
#include "snapshot/rollback/ring.h"

#define TABLE_END UINT32_MAX

/* An item of `entities`. */
typedef struct entry {
    const cairn_id *id; /* NULL for an index that is spare. */
    cairn_entity entity;
    bool is_in_rows;
    bool is_in_siblings;
} entry;

typedef CAIRN_ARRAY(uint32_t) number_list;

typedef struct joiner {
    cairn_rollback *ring;
    cairn_error *error;
    uint64_t frame;
    cairn_allocation allocation;
    CAIRN_ARRAY(entry) entries;
    number_list rows; /* With TABLE_END after each table. */
    number_list siblings;
    cairn_snapshot *snapshot;
} joiner;

/* ---- Reading ---- */

static void require_memory(cairn_cursor *in, bool has_memory) {
    if (!has_memory) {
        cairn_cursor_fail(in, CAIRN_ERROR_MEMORY, "out of memory");
    }
}

static void read_numbers(const joiner *self, cairn_cursor *in, number_list *list) {
    for (size_t left = cairn_cbor_read_list(in); left && in->status == CAIRN_OK; left--) {
        uint64_t number = cairn_cbor_read_unsigned(in);
        if (number >= TABLE_END) {
            cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "an order names no entity");
        }
        require_memory(in, CAIRN_PUSH(&self->ring->host.allocator, list, (uint32_t)number));
    }
}

static void read_rows(joiner *self, cairn_cursor *in) {
    for (size_t left = cairn_cbor_read_list(in); left && in->status == CAIRN_OK; left--) {
        size_t start = self->rows.count;
        read_numbers(self, in, &self->rows);
        if (self->rows.count == start) {
            cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "a table has no rows");
        }
        require_memory(in, CAIRN_PUSH(&self->ring->host.allocator, &self->rows, TABLE_END));
    }
}

static void read_sequence(joiner *self, cairn_fields *fields, cairn_cursor *in) {
    cairn_fields_require(fields, "prefix");
    cairn_bytes prefix = cairn_cbor_read_bytes(in);
    self->allocation.id_prefix = prefix.size == 8 ? cairn_load_big_endian(prefix.data) : 0;
    if (!self->allocation.id_prefix) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "the prefix must be 8 bytes, not all zero");
    }
    cairn_fields_require(fields, "counter");
    self->allocation.id_counter = cairn_cbor_read_unsigned(in);
    if (self->allocation.id_counter > UINT64_MAX / 4) {
        cairn_cursor_fail(in, CAIRN_ERROR_LIMIT, "the counter must be below 2^62");
    }
}

static void read_entities(joiner *self, cairn_cursor *in) {
    for (size_t left = cairn_cbor_read_list(in); left && in->status == CAIRN_OK; left--) {
        bool is_spare = left > 1 && cairn_cbor_accept_byte(in, CAIRN_CBOR_NULL);
        entry item = {.id = is_spare ? NULL : cairn_cbor_read_id(in)};
        require_memory(in, CAIRN_PUSH(&self->ring->host.allocator, &self->entries, item));
    }
}

static cairn_status read_all(joiner *self, cairn_bytes bytes) {
    cairn_cursor in = cairn_cursor_over(bytes, self->error);
    cairn_fields fields = cairn_fields_open(&in);
    cairn_fields_require(&fields, "join");
    uint64_t version = cairn_cbor_read_unsigned(&in);
    if (version != CAIRN_JOIN_VERSION) {
        cairn_cursor_fail(&in, version ? CAIRN_ERROR_VERSION : CAIRN_ERROR_FORMAT,
                          "the bytes have version %llu, but this release reads only version %d",
                          (unsigned long long)version, CAIRN_JOIN_VERSION);
    }
    cairn_fields_require(&fields, "rows");
    read_rows(self, &in);
    cairn_fields_require(&fields, "frame");
    self->frame = cairn_cbor_read_unsigned(&in);
    read_sequence(self, &fields, &in);
    cairn_fields_require(&fields, "entities");
    read_entities(self, &in);
    cairn_fields_require(&fields, "siblings");
    read_numbers(self, &in, &self->siblings);
    cairn_fields_require(&fields, "snapshot");
    cairn_bytes snapshot = cairn_cbor_read_bytes(&in);
    cairn_fields_close(&fields);
    CAIRN_TRY(cairn_cbor_finish(&in));
    cairn_snapshot_desc desc =
        CAIRN_DESC(cairn_snapshot_desc, .allocator = self->ring->host.allocator);
    return cairn_snapshot_open(snapshot, &desc, &self->snapshot, self->error);
}

/* ---- Checking ---- */

static cairn_status check_order(const joiner *self, const number_list *order) {
    for (size_t i = 0; i < order->count; i++) {
        uint32_t number = order->items[i];
        if (number == TABLE_END) {
            continue;
        }
        entry *item = number < self->entries.count ? &self->entries.items[number] : NULL;
        if (!item || !item->id) {
            return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "an order names no entity");
        }
        bool *is_listed = order == &self->rows ? &item->is_in_rows : &item->is_in_siblings;
        if (*is_listed) {
            return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "an order names an entity twice");
        }
        *is_listed = true;
    }
    return CAIRN_OK;
}

static cairn_status refuse_id(const joiner *self, const cairn_id *id, const char *fault) {
    char text[CAIRN_ID_TEXT_SIZE];
    return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "the id %s %s", cairn_id_format(id, text),
                      fault);
}

static bool is_yet_to_come(const joiner *self, const cairn_id *id) {
    uint64_t count = cairn_load_big_endian(id->bytes + 8);
    return cairn_load_big_endian(id->bytes) == self->allocation.id_prefix &&
           count > self->allocation.id_counter && count <= UINT64_MAX / 2;
}

/* `is_listed` has an item for each record. */
static cairn_status check_entities(const joiner *self, bool *is_listed) {
    const cairn_snapshot *image = self->snapshot;
    for (size_t i = 0; i < self->entries.count; i++) {
        const entry *item = &self->entries.items[i];
        uint32_t record = item->id ? cairn_image_find(image, item->id) : 0;
        if (item->id && (!record || image->records.items[record].role != CAIRN_ROLE_CONTENT ||
                         is_listed[record] || !item->is_in_siblings)) {
            return refuse_id(self, item->id, "is listed twice, or not in the snapshot or siblings");
        }
        is_listed[record] = true;
    }
    for (size_t i = 1; i < image->records.count; i++) {
        const cairn_record *record = &image->records.items[i];
        if (is_yet_to_come(self, &record->id)) {
            return refuse_id(self, &record->id, "lies beyond the counter");
        }
        if (record->role == CAIRN_ROLE_CONTENT && !is_listed[i] &&
            !image->records.items[record->parent].type) {
            return refuse_id(self, &record->id, "is in the snapshot, but is not listed");
        }
    }
    return CAIRN_OK;
}

static cairn_status check_world(const joiner *self, cairn_entity_list *all) {
    const cairn_host *host = &self->ring->host;
    all->count = 0;
    CAIRN_TRY(cairn_select_below(host, NULL, 0, all, self->error));
    for (size_t i = 0; i < all->count; i++) {
        cairn_entity_info info = cairn_host_describe(host, all->items[i]);
        if (is_yet_to_come(self, &info.id)) {
            cairn_error_set(self->error, CAIRN_ERROR_EXISTS,
                            "it has an id that the sender has yet to hand out");
            cairn_error_in_host_entity(self->error, host, all->items[i]);
            return CAIRN_ERROR_EXISTS;
        }
    }
    return CAIRN_OK;
}

static cairn_status check_all(const joiner *self) {
    const cairn_allocator *allocator = &self->ring->host.allocator;
    CAIRN_TRY(check_order(self, &self->rows));
    CAIRN_TRY(check_order(self, &self->siblings));
    bool *is_listed = cairn_allocate_zeroed(allocator, self->snapshot->records.count, sizeof(bool));
    cairn_status status =
        is_listed ? check_entities(self, is_listed) : CAIRN_FAIL_MEMORY(self->error);
    cairn_deallocate(allocator, is_listed);
    return status == CAIRN_OK ? check_world(self, &self->ring->lists.stack) : status;
}

/* ---- Restoring ---- */

/* Takes the next index that content gets, for an outside entity that the restore then adopts. */
static cairn_status take_index(const joiner *self, size_t number) {
    const cairn_host *host = &self->ring->host;
    entry *item = &self->entries.items[number];
    cairn_entity_info info = {0};
    if (item->id) {
        info.id = *item->id;
        CAIRN_TRY(host->find_ids(host->world, item->id, 1, &item->entity, self->error));
    } else {
        cairn_store_big_endian(info.id.bytes, self->allocation.id_prefix);
        cairn_store_big_endian(info.id.bytes + 8, self->allocation.id_counter + 1 + number);
    }
    if (item->entity) {
        return CAIRN_OK;
    }
    CAIRN_TRY(host->create(host->world, &info, 1, &item->entity, self->error));
    info.origin = CAIRN_ORIGIN_OUTSIDE;
    return host->place(host->world, item->entity, &info, self->error);
}

static cairn_status begin_nothing(void *world, cairn_error *error) {
    (void)world;
    (void)error;
    return CAIRN_OK;
}

static void end_nothing(void *world, bool keep) {
    (void)world;
    (void)keep;
}

static cairn_status restore(const joiner *self) {
    const cairn_rewinding *rewinding = &self->ring->rewinding;
    cairn_host host = self->ring->host;
    CAIRN_TRY(rewinding->prepare(host.world, false, self->error));
    for (size_t i = 0; i < self->entries.count; i++) {
        CAIRN_TRY(take_index(self, i));
    }
    /* The restore is only a part of this transaction. */
    host.begin = begin_nothing;
    host.end = end_nothing;
    CAIRN_TRY(cairn_restore(&host, self->snapshot, NULL, self->error));
    for (size_t i = 0; i < self->entries.count; i++) {
        const entry *item = &self->entries.items[i];
        CAIRN_TRY(item->id ? CAIRN_OK : host.destroy(host.world, &item->entity, 1, self->error));
    }
    for (size_t i = 0; rewinding->insert && i < self->siblings.count; i++) {
        cairn_entity entity = self->entries.items[self->siblings.items[i]].entity;
        CAIRN_TRY(rewinding->insert(host.world, entity, 0, self->error));
    }
    return CAIRN_OK;
}

static void arrange_rows(const joiner *self) {
    const cairn_rewinding *rewinding = &self->ring->rewinding;
    cairn_position first = {0};
    size_t row = 0;
    for (size_t i = 0; rewinding->arrange && i < self->rows.count; i++) {
        if (self->rows.items[i] == TABLE_END) {
            first.table = 0;
            row = 0;
            continue;
        }
        cairn_entity entity = self->entries.items[self->rows.items[i]].entity;
        if (!first.table) {
            rewinding->locate(self->ring->host.world, entity, &first);
        }
        row = rewinding->arrange(self->ring->host.world, first.table, row, &entity, 1);
    }
}

static cairn_status join(joiner *self, cairn_bytes bytes) {
    cairn_rollback *ring = self->ring;
    CAIRN_TRY(read_all(self, bytes));
    CAIRN_TRY(check_all(self));
    CAIRN_TRY(ring->host.begin(ring->host.world, self->error));
    cairn_status status = restore(self);
    if (status == CAIRN_OK) {
        cairn_allocation now;
        ring->rewinding.get_allocation(ring->host.world, &now);
        self->allocation.handle_state = now.handle_state;
        ring->rewinding.set_allocation(ring->host.world, &self->allocation);
        arrange_rows(self);
        cairn_ring_clear(ring);
    }
    ring->host.end(ring->host.world, status == CAIRN_OK);
    return status;
}

cairn_status cairn_rollback_import(cairn_rollback *ring, cairn_bytes bytes, uint64_t *frame,
                                   cairn_error *error) {
    if (!ring || !frame || (!bytes.data && bytes.size)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the ring, the bytes or the frame is NULL");
    }
    joiner self = {.ring = ring, .error = error};
    cairn_status status = join(&self, bytes);
    *frame = status == CAIRN_OK ? self.frame : 0;
    cairn_snapshot_free(self.snapshot);
    cairn_deallocate(&ring->host.allocator, self.entries.items);
    cairn_deallocate(&ring->host.allocator, self.rows.items);
    cairn_deallocate(&ring->host.allocator, self.siblings.items);
    return status;
}
