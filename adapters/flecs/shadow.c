/* Comparing a table's columns with copies of them. */
#include "survey.h"

#include "type.h"

enum {
    STRIDE = 32,
    LONGEST_SHORT_ITEM = 32,
    /* A table is reported whole once this share of a column has changed. */
    MOST = 8
};

/* For short items, quicker than a call of memcmp. */
static bool is_same_item(const uint8_t *a, const uint8_t *b, size_t size) {
    if (size > LONGEST_SHORT_ITEM || size % sizeof(uint32_t)) {
        return memcmp(a, b, size) == 0;
    }
    uint32_t difference = 0;
    for (size_t offset = 0; offset < size; offset += sizeof difference) {
        uint32_t words[2];
        memcpy(&words[0], a + offset, sizeof *words);
        memcpy(&words[1], b + offset, sizeof *words);
        difference |= words[0] ^ words[1];
    }
    return !difference;
}

/* Appends the entities whose items differ, and returns false if it gave up after `limit` of them.
 * Rows that the shadow lacks are new to the table, which the survey has noticed. */
static bool compare(shadow *known, const mirror *table, const uint8_t *items, size_t item_size,
                    size_t limit, entity_list *changed) {
    size_t count = table->rows.count;
    size_t had = known->item_size ? known->bytes.count / known->item_size : 0;
    size_t common = had < count ? had : count;
    bool is_listed = !had || known->item_size == item_size;
    size_t done = 0;
    RESERVE(&known->bytes, count * item_size);
    uint8_t *bytes = known->bytes.items;
    while (is_listed && done < common) {
        size_t end = done + STRIDE < common ? done + STRIDE : common;
        bool differs = memcmp(bytes + (done * item_size), items + (done * item_size),
                              (end - done) * item_size) != 0;
        for (size_t row = done; differs && row < end; row++) {
            if (!is_same_item(bytes + (row * item_size), items + (row * item_size), item_size)) {
                memcpy(bytes + (row * item_size), items + (row * item_size), item_size);
                PUSH(changed, table->rows.items[row]);
            }
        }
        done = end;
        is_listed = changed->count <= limit;
    }
    if (done < count) {
        memcpy(bytes + (done * item_size), items + (done * item_size), (count - done) * item_size);
    }
    known->item_size = item_size;
    known->bytes.count = count * item_size;
    return is_listed;
}

/* The values side by side, which Sparse ones are not. */
static const uint8_t *gather(adapter *self, const mirror *table, ecs_id_t id, size_t size) {
    int32_t index = ecs_table_get_column_index(self->world, table->table, id);
    if (index >= 0) {
        return ecs_table_get_column(table->table, index, 0);
    }
    uint8_t *copies = cairn_flecs_take(&self->cells, table->rows.count, size);
    for (size_t row = 0; row < table->rows.count; row++) {
        memcpy(copies + (row * size), cairn_flecs_value(self, table->rows.items[row], id), size);
    }
    return copies;
}

void cairn_flecs_compare_identities(adapter *self, mirror *table, entity_list *changed) {
    for (size_t i = 0; i < table->identity.count; i++) {
        shadow *known = &table->identity.items[i];
        size_t size = (size_t)ecs_get_type_info(self->world, known->id)->size;
        (void)compare(known, table, gather(self, table, known->id, size), size, SIZE_MAX, changed);
    }
    for (size_t i = 0; i < table->toggles.count; i++) {
        shadow *known = &table->toggles.items[i];
        uint8_t *states = cairn_flecs_take(&self->cells, table->rows.count, 1);
        for (size_t row = 0; row < table->rows.count; row++) {
            states[row] = ecs_is_enabled_id(self->world, table->rows.items[row], known->id);
        }
        (void)compare(known, table, states, 1, SIZE_MAX, changed);
    }
}

static const uint8_t *hash_all(adapter *self, const mirror *table, const field *part) {
    const cairn_layout *layout = cairn_flecs_layout(self, part->column.type);
    const uint8_t *values =
        part->index < 0 ? NULL : ecs_table_get_column(table->table, part->index, 0);
    uint64_t *hashes = cairn_flecs_take(&self->cells, table->rows.count, sizeof *hashes);
    for (size_t row = 0; row < table->rows.count; row++) {
        hashes[row] = cairn_flecs_hash_value(
            self, layout,
            values ? values + (row * layout->size)
                   : cairn_flecs_value(self, table->rows.items[row], part->values.id));
    }
    return (const uint8_t *)hashes;
}

/* Returns false if the whole table is to be reported. */
static bool compare_field(adapter *self, const mirror *table, field *part, entity_list *changed) {
    size_t limit = changed->count + (table->rows.count / MOST);
    size_t size = part->column.stride;
    switch (cairn_flecs_comparison(self, part->column.type)) {
    case BY_BYTES:
        return compare(&part->values, table, gather(self, table, part->values.id, size), size,
                       limit, changed);
    case BY_HASH:
        return compare(&part->values, table, hash_all(self, table, part), sizeof(uint64_t), limit,
                       changed);
    default:
        /* No item has this size, so the next comparison fails too. */
        part->values.item_size = part->values.bytes.count = SIZE_MAX;
        return false;
    }
}

void cairn_flecs_compare_values(adapter *self, mirror *table) {
    entity_list changed = {0};
    bool is_listed = true;
    bool is_seen = table->seen_at == self->clock && table->table && table->rows.count;
    for (size_t i = 0; is_seen && !table->is_machinery && i < table->fields.count; i++) {
        if (table->fields.items[i].column.type) {
            is_listed &= compare_field(self, table, &table->fields.items[i], &changed);
        }
    }
    for (size_t i = 0; is_listed && i < changed.count; i++) {
        cairn_flecs_note(self, changed.items[i], true);
    }
    table->suspect_at = is_listed ? table->suspect_at : self->clock;
    cairn_flecs_reset_arena(&self->cells);
    FREE_LIST(&changed);
}
