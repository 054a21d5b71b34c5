/* Giving entities their saved parts, decoding straight into columns. New entities are written a
 * shape at a time. The others are compared first, and only what differs is written. */
#include "base/buffer.h"
#include "ipld/prefetch.h"
#include "snapshot/restore/restore.h"

/* How many blocks ahead to prefetch, and how much of each. */
enum {
    AHEAD = 8,
    AHEAD_SIZE = 1024
};

typedef struct part_pass part_pass;
struct part_pass {
    cairn_restorer *restorer;
    cairn_codec_env env;
    bool traits_only;
    const uint32_t *next_record;
    CAIRN_ARRAY(uint32_t) definitions;

    /* For each part of the shape in hand, its place among those being written, plus one. */
    CAIRN_ARRAY(uint32_t) places;
    CAIRN_ARRAY(cairn_column) chosen;

    /* For each part likewise, the value that an entity has for it. */
    CAIRN_ARRAY(const void *) held;
    cairn_buffer encoded;

    /* Where the values of the records in hand are, if not in their blocks. */
    const cairn_slice *slice;
    cairn_buffer unpacked;
    cairn_buffer converted;

    /* For values in blocks, until the slices begin. */
    cairn_batch_fn *fill;
    cairn_status (*choose_changed)(part_pass *pass, uint32_t record);
};

static cairn_entity entity_of(void *context, const cairn_id *id) {
    const cairn_restorer *restorer = context;
    return restorer->entities[cairn_image_find(restorer->image, id)];
}

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    const cairn_restorer *restorer = context;
    *id = cairn_host_describe(&restorer->host, entity).id;
    return !cairn_id_is_none(id);
}

/* ---- A record's values ---- */

/* NULL for record zero, which a part without a value has for its type. */
static const cairn_restored_type *type_of(const cairn_restorer *restorer, uint32_t type) {
    return type ? &restorer->types[restorer->image->records.items[type].type - 1] : NULL;
}

static const cairn_restored_type *reach_part(const cairn_restorer *restorer, cairn_value_walk *walk,
                                             size_t index) {
    return type_of(restorer, cairn_value_walk_reach(walk, index));
}

/* A value of the slice in DAG-CBOR, until the next call. */
static cairn_status encode_cell(part_pass *pass, uint32_t record, size_t index,
                                cairn_bytes *value) {
    pass->converted.size = 0;
    cairn_status status = cairn_cells_encode(
        &pass->slice->cells[index], pass->restorer->shape->parts[index].layout,
        record - pass->slice->first, &pass->unpacked, &pass->converted, pass->restorer->error);
    *value = cairn_buffer_bytes(&pass->converted);
    return status;
}

static cairn_status judge(const part_pass *pass, const cairn_restored_type *type, size_t index,
                          const void *value) {
    const cairn_restorer *restorer = pass->restorer;
    return type->validation
               ? cairn_judge_value(&restorer->judge, type->validation, pass->env.owner,
                                   restorer->columns.items[index].part, value, restorer->error)
               : CAIRN_OK;
}

/* ---- Writing ---- */

CAIRN_INLINE cairn_status decode_value(part_pass *pass, const cairn_restored_type *type,
                                       uint32_t record, size_t index, cairn_cursor *in,
                                       void *value) {
    const cairn_restorer *restorer = pass->restorer;
    cairn_codec_decode(type->codec, in, &pass->env, value);
    if (CAIRN_UNLIKELY(in->status != CAIRN_OK)) {
        (void)cairn_error_in_type(in->error, in->status, restorer->image,
                                  restorer->shape->parts[index].type);
        return cairn_error_in_record(in->error, in->status, restorer->image, record);
    }
    return judge(pass, type, index, value);
}

static cairn_status decode_row(part_pass *pass, uint32_t record, const cairn_batch *batch,
                               size_t row) {
    const cairn_restorer *restorer = pass->restorer;
    cairn_value_walk walk;
    cairn_cursor *in = &walk.in;
    cairn_value_walk_start(&walk, restorer->image, record, restorer->error);
    pass->env.owner = batch->entities[row];
    for (size_t i = 0; i < restorer->shape->part_count; i++) {
        const cairn_restored_type *type = reach_part(restorer, &walk, i);
        if (!type) {
            continue;
        }
        if (!pass->places.items[i]) {
            (void)cairn_cbor_read_value(in);
            continue;
        }
        void *value = cairn_column_value(&batch->columns[pass->places.items[i] - 1], row);
        CAIRN_TRY(decode_value(pass, type, record, i, in, value));
    }
    return CAIRN_OK;
}

/* Assigns the slice's values for one part. The world's layout may have a proxy where the saved one
 * is packed, and those then go by way of DAG-CBOR. */
static cairn_status assign_cells(part_pass *pass, const cairn_batch *batch, size_t index) {
    const cairn_restorer *restorer = pass->restorer;
    const cairn_restored_type *type = type_of(restorer, restorer->shape->parts[index].type);
    const cairn_column *column = &batch->columns[pass->places.items[index] - 1];
    const cairn_cells *cells = &pass->slice->cells[index];
    const uint32_t *records = pass->next_record;
    bool is_packed = cells->packing && type->packing.size;
    bool is_in_step = is_packed && !column->is_indirect && !type->validation &&
                      records[batch->count - 1] - records[0] == batch->count - 1;
    size_t together = is_in_step ? batch->count : 1;
    for (size_t row = 0; row < batch->count; row += together) {
        void *value = cairn_column_value(column, row);
        pass->env.owner = batch->entities[row];
        if (is_packed) {
            uint8_t *packed = cairn_cells_packed(cells, records[row] - pass->slice->first);
            cairn_unpack(&type->packing, (cairn_strided){packed, cells->packed.stride},
                         (cairn_strided){value, column->stride}, together);
            CAIRN_TRY(judge(pass, type, index, value));
        } else {
            cairn_bytes saved;
            CAIRN_TRY(encode_cell(pass, records[row], index, &saved));
            cairn_cursor in = cairn_cursor_over(saved, restorer->error);
            CAIRN_TRY(decode_value(pass, type, records[row], index, &in, value));
        }
    }
    return CAIRN_OK;
}

static cairn_status assign_batch(void *context, const cairn_batch *batch) {
    part_pass *pass = context;
    const cairn_shape *shape = pass->restorer->shape;
    for (size_t i = 0; i < shape->part_count && batch->count; i++) {
        if (shape->parts[i].type && pass->places.items[i]) {
            CAIRN_TRY(assign_cells(pass, batch, i));
        }
    }
    pass->next_record += batch->count;
    return CAIRN_OK;
}

static cairn_status decode_batch(void *context, const cairn_batch *batch) {
    part_pass *pass = context;
    const cairn_record *records = pass->restorer->image->records.items;
    for (size_t row = 0; row < batch->count && !pass->traits_only; row++) {
        if (batch->count - row > AHEAD) {
            const cairn_record *later = &records[pass->next_record[AHEAD]];
            cairn_prefetch_range(cairn_bytes_at(later->block, later->block_size), 0, AHEAD_SIZE);
        }
        CAIRN_TRY(decode_row(pass, *pass->next_record++, batch, row));
    }
    return CAIRN_OK;
}

static bool is_trait(const cairn_restorer *restorer, const cairn_column *column) {
    return !column->type && column->mark == CAIRN_MARK_NONE &&
           column->part.component != restorer->is_a &&
           cairn_host_describe(&restorer->host, column->part.component).origin ==
               CAIRN_ORIGIN_BUILT_IN;
}

/* Takes a record's shape in hand, with a place for each part that this round writes. */
static cairn_status choose_all(part_pass *pass, uint32_t record) {
    cairn_restorer *restorer = pass->restorer;
    CAIRN_TRY(cairn_restore_take_shape(restorer, record));
    const cairn_shape *shape = restorer->shape;
    if (!CAIRN_RESERVE(&restorer->host.allocator, &pass->places, shape->part_count) ||
        !CAIRN_RESERVE(&restorer->host.allocator, &pass->chosen, shape->part_count) ||
        !CAIRN_RESERVE(&restorer->host.allocator, &pass->held, shape->part_count)) {
        return CAIRN_FAIL_MEMORY(restorer->error);
    }
    for (size_t i = 0; i < shape->part_count; i++) {
        pass->places.items[i] =
            !pass->traits_only || is_trait(restorer, &restorer->columns.items[i]);
        pass->held.items[i] = NULL;
    }
    return CAIRN_OK;
}

static cairn_status write_chosen(part_pass *pass, const uint32_t *records, size_t count) {
    const cairn_restorer *restorer = pass->restorer;
    const cairn_host *host = &restorer->host;
    uint32_t column_count = 0;
    for (size_t i = 0; i < restorer->columns.count; i++) {
        if (pass->places.items[i]) {
            pass->chosen.items[column_count++] = restorer->columns.items[i];
            pass->places.items[i] = column_count;
        }
    }
    if (!column_count) {
        return CAIRN_OK;
    }
    cairn_entity entities[CAIRN_RESTORE_BATCH];
    for (size_t i = 0; i < count; i++) {
        entities[i] = restorer->entities[records[i]];
    }
    pass->next_record = records;
    cairn_status status = host->write(host->world, entities, count, pass->chosen.items,
                                      column_count, pass->fill, pass, restorer->error);
    pass->next_record = NULL;
    return cairn_error_in_record(restorer->error, status, restorer->image, records[0]);
}

/* ---- Comparing ---- */

/* A value that cannot be encoded differs, unless the cause is a lack of memory. */
static cairn_status compare_value(part_pass *pass, const cairn_restored_type *type, size_t index,
                                  cairn_bytes saved) {
    const void *value = pass->held.items[index];
    pass->encoded.size = 0;
    cairn_status status = cairn_codec_encode(type->codec, value, &pass->env, &pass->encoded, NULL);
    if (status == CAIRN_ERROR_MEMORY || pass->encoded.failed) {
        return CAIRN_FAIL_MEMORY(pass->restorer->error);
    }
    bool is_same =
        status == CAIRN_OK && cairn_bytes_equal(cairn_buffer_bytes(&pass->encoded), saved);
    pass->places.items[index] = !is_same;
    return is_same ? judge(pass, type, index, value) : CAIRN_OK;
}

static cairn_status choose_changed_values(part_pass *pass, uint32_t record) {
    const cairn_restorer *restorer = pass->restorer;
    cairn_value_walk walk;
    cairn_value_walk_start(&walk, restorer->image, record, restorer->error);
    pass->env.owner = restorer->entities[record];
    for (size_t i = 0; i < restorer->shape->part_count; i++) {
        const cairn_restored_type *type = reach_part(restorer, &walk, i);
        if (type) {
            cairn_bytes saved = cairn_cbor_read_value(&walk.in);
            CAIRN_TRY(pass->held.items[i] ? compare_value(pass, type, i, saved) : CAIRN_OK);
        }
    }
    return CAIRN_OK;
}

/* Values that pack to the same bytes are the same, which is quickly seen. */
static cairn_status compare_cell(part_pass *pass, uint32_t record, size_t index) {
    const cairn_restorer *restorer = pass->restorer;
    const cairn_restored_type *type = type_of(restorer, restorer->shape->parts[index].type);
    const cairn_cells *cells = &pass->slice->cells[index];
    if (!cells->packing || !type->packing.size) {
        cairn_bytes saved;
        CAIRN_TRY(encode_cell(pass, record, index, &saved));
        return compare_value(pass, type, index, saved);
    }
    const void *value = pass->held.items[index];
    pass->encoded.size = 0;
    uint8_t *packed = cairn_buffer_reserve(&pass->encoded, type->packing.size);
    if (!packed) {
        return CAIRN_FAIL_MEMORY(restorer->error);
    }
    cairn_pack(&type->packing, (cairn_strided){(uint8_t *)value, 0}, (cairn_strided){packed, 0}, 1);
    bool is_same = memcmp(packed, cairn_cells_packed(cells, record - pass->slice->first),
                          type->packing.size) == 0;
    pass->places.items[index] = !is_same;
    return is_same ? judge(pass, type, index, value) : CAIRN_OK;
}

static cairn_status choose_changed_cells(part_pass *pass, uint32_t record) {
    pass->env.owner = pass->restorer->entities[record];
    for (size_t i = 0; i < pass->restorer->shape->part_count; i++) {
        CAIRN_TRY(pass->held.items[i] ? compare_cell(pass, record, i) : CAIRN_OK);
    }
    return CAIRN_OK;
}

/* An entity that keeps its own target of an Exclusive relationship cannot gain another. */
static void pass_over_rivals(part_pass *pass, const cairn_column *own) {
    cairn_restorer *restorer = pass->restorer;
    if (!own->part.target || own->mark != CAIRN_MARK_NONE ||
        !cairn_scope_has_trait(&restorer->scope, own->part.component, "Exclusive")) {
        return;
    }
    for (size_t i = 0; i < restorer->columns.count; i++) {
        const cairn_column *saved = &restorer->columns.items[i];
        if (saved->part.component == own->part.component && saved->part.target) {
            pass->places.items[i] = 0;
        }
    }
}

static cairn_status pass_over_held(void *context, const cairn_batch *batch) {
    part_pass *pass = context;
    const cairn_restorer *restorer = pass->restorer;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        size_t index = cairn_restore_find_column(restorer, column);
        if (index < restorer->columns.count) {
            pass->places.items[index] = 0;
            pass->held.items[index] = column->type ? cairn_column_value(column, 0) : NULL;
        } else if (!(restorer->duties[*pass->next_record] & CAIRN_DUTY_STRIP)) {
            pass_over_rivals(pass, column);
        }
    }
    return cairn_scope_status(&restorer->scope);
}

static cairn_status update_entity(part_pass *pass, const uint32_t *record) {
    const cairn_restorer *restorer = pass->restorer;
    const cairn_host *host = &restorer->host;
    CAIRN_TRY(choose_all(pass, *record));
    pass->next_record = record;
    CAIRN_TRY(host->read(host->world, &restorer->entities[*record], 1, pass_over_held, pass,
                         restorer->error));
    if (restorer->duties[*record] & CAIRN_DUTY_ASSIGN && !pass->traits_only) {
        CAIRN_TRY(pass->choose_changed(pass, *record));
    }
    return write_chosen(pass, record, 1);
}

/* ---- All records ---- */

/* The records have one shape. */
static cairn_status write_group(part_pass *pass, const uint32_t *records, size_t count) {
    const uint8_t *duties = pass->restorer->duties;
    for (size_t next = 0; next < count;) {
        uint32_t made[CAIRN_RESTORE_BATCH];
        size_t size = 0;
        for (; next < count && size < CAIRN_RESTORE_BATCH; next++) {
            if (duties[records[next]] & CAIRN_DUTY_MAKE) {
                made[size++] = records[next];
            }
            if (duties[records[next]] & CAIRN_DUTY_ADD) {
                CAIRN_TRY(update_entity(pass, &records[next]));
            }
        }
        if (size) {
            CAIRN_TRY(choose_all(pass, made[0]));
            CAIRN_TRY(write_chosen(pass, made, size));
        }
    }
    return CAIRN_OK;
}

/* Those that share a shape with a new entity are mostly new too. */
static cairn_status reserve_group(cairn_restorer *restorer, uint32_t record, size_t count) {
    if (count <= CAIRN_RESTORE_BATCH || !(restorer->duties[record] & CAIRN_DUTY_MAKE)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_restore_take_shape(restorer, record));
    return restorer->columns.count ? cairn_restore_reserve(restorer, count, restorer->columns.items,
                                                           restorer->columns.count)
                                   : CAIRN_OK;
}

static cairn_status write_slices(part_pass *pass, const cairn_value_supply *supply) {
    pass->fill = assign_batch;
    pass->choose_changed = choose_changed_cells;
    for (;;) {
        cairn_slice slice;
        CAIRN_TRY(supply->next(supply->context, &slice));
        if (!slice.count) {
            return CAIRN_OK;
        }
        CAIRN_TRY(reserve_group(pass->restorer, slice.first, slice.expected));
        uint32_t records[CAIRN_SLICE_SIZE];
        for (uint32_t i = 0; i < slice.count; i++) {
            records[i] = slice.first + i;
        }
        pass->slice = &slice;
        cairn_status status = write_group(pass, records, slice.count);
        pass->slice = NULL;
        CAIRN_TRY(status);
    }
}

static cairn_status write_shapes(part_pass *pass) {
    cairn_restorer *restorer = pass->restorer;
    const uint32_t *starts = restorer->shape_starts;
    for (size_t shape = 0; shape < restorer->image->shapes.count; shape++) {
        const uint32_t *records = restorer->by_shape + starts[shape];
        size_t count = starts[shape + 1] - starts[shape];
        CAIRN_TRY(count ? reserve_group(restorer, records[count - 1], count) : CAIRN_OK);
        CAIRN_TRY(write_group(pass, records, count));
    }
    return CAIRN_OK;
}

static cairn_status write_all(part_pass *pass) {
    const cairn_restorer *restorer = pass->restorer;
    const cairn_snapshot *image = restorer->image;
    /* A host may need to know a definition's traits before its first use. */
    pass->traits_only = true;
    for (size_t i = 0; i < image->records.count; i++) {
        const uint32_t *record = &restorer->by_shape[i];
        if (image->records.items[*record].flags & CAIRN_RECORD_DEFINED) {
            CAIRN_TRY(write_group(pass, record, 1));
            if (!CAIRN_PUSH(&restorer->host.allocator, &pass->definitions, *record)) {
                return CAIRN_FAIL_MEMORY(restorer->error);
            }
        }
    }
    pass->traits_only = false;
    if (!cairn_image_streams(image)) {
        return write_shapes(pass);
    }
    /* No other record has values in its block. */
    for (size_t i = 0; i < pass->definitions.count; i++) {
        const uint32_t *record = &pass->definitions.items[i];
        if (!(image->records.items[*record].flags & CAIRN_RECORD_APART)) {
            CAIRN_TRY(write_group(pass, record, 1));
        }
    }
    return write_slices(pass, image->supply);
}

cairn_status cairn_restore_parts(cairn_restorer *restorer) {
    const cairn_allocator *allocator = &restorer->host.allocator;
    part_pass pass = {.restorer = restorer,
                      .env = {.id_of = id_of,
                              .entity_of = entity_of,
                              .context = restorer,
                              .allocator = allocator},
                      .encoded.allocator = *allocator,
                      .unpacked.allocator = *allocator,
                      .converted.allocator = *allocator,
                      .fill = decode_batch,
                      .choose_changed = choose_changed_values};
    cairn_status status = write_all(&pass);
    cairn_buffer_free(&pass.converted);
    cairn_buffer_free(&pass.unpacked);
    cairn_buffer_free(&pass.encoded);
    cairn_deallocate(allocator, (void *)pass.held.items);
    cairn_deallocate(allocator, pass.chosen.items);
    cairn_deallocate(allocator, pass.places.items);
    cairn_deallocate(allocator, pass.definitions.items);
    return status;
}
