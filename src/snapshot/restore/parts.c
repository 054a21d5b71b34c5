/* Giving the restored entities their parts, a shape at a time, decoding straight into columns. */
#include "base/sort.h"
#include "snapshot/restore/restore.h"

typedef struct part_pass {
    cairn_restorer *restorer;
    const cairn_codec **codecs; /* For the world's layout of each saved type. */
    cairn_codec_env env;

    /* What is being written. */
    const cairn_shape *shape;
    CAIRN_ARRAY(cairn_column) columns;
    const uint32_t *next_record;
} part_pass;

static cairn_entity entity_of(void *context, const cairn_id *id) {
    const cairn_restorer *restorer = context;
    return restorer->entities[cairn_image_find(restorer->image, id)];
}

static cairn_status decode_row(const part_pass *pass, uint32_t record, const cairn_batch *batch,
                               size_t row) {
    const cairn_snapshot *image = pass->restorer->image;
    const cairn_shape *shape = pass->shape;
    cairn_entity_block block;
    cairn_image_block(image, record, &block);
    cairn_cursor in = {0};
    for (size_t i = 0; i < shape->part_count; i++) {
        const cairn_shape_part *part = &shape->parts[i];
        if (i == 0 || part->section != part[-1].section) {
            in = cairn_cursor_over(block.sections[part->section], pass->restorer->error);
            (void)cairn_section_open(&in);
        }
        (void)cairn_section_next(&in, part->section);
        if (part->type) {
            const cairn_column *column = &batch->columns[i];
            cairn_codec_decode(pass->codecs[image->records.items[part->type].type - 1], &in,
                               &pass->env, cairn_column_value(column, row));
        }
        if (CAIRN_UNLIKELY(in.status != CAIRN_OK)) {
            (void)cairn_error_in_type(in.error, in.status, image, part->type);
            return cairn_error_in_record(in.error, in.status, image, record);
        }
    }
    return CAIRN_OK;
}

static cairn_status decode_batch(void *context, const cairn_batch *batch) {
    part_pass *pass = context;
    for (size_t row = 0; row < batch->count; row++) {
        CAIRN_TRY(decode_row(pass, *pass->next_record++, batch, row));
    }
    return CAIRN_OK;
}

static cairn_status decode_nothing(void *context, const cairn_batch *batch) {
    (void)context;
    (void)batch;
    return CAIRN_OK;
}

static bool list_columns(part_pass *pass, const cairn_shape *shape, bool tags_only) {
    const cairn_entity *entities = pass->restorer->entities;
    pass->shape = shape;
    pass->columns.count = 0;
    for (size_t i = 0; i < shape->part_count; i++) {
        const cairn_shape_part *part = &shape->parts[i];
        cairn_column column = {.part = {part->first ? entities[part->first] : pass->restorer->is_a,
                                        entities[part->second]},
                               .mark = cairn_section_mark(part->section),
                               .type = entities[part->type]};
        if ((!tags_only || part->section == CAIRN_SECTION_TAGS) &&
            !CAIRN_PUSH(&pass->restorer->host.allocator, &pass->columns, column)) {
            return false;
        }
    }
    return true;
}

/* The records have one shape. */
static cairn_status write_parts(part_pass *pass, const uint32_t *records, size_t count,
                                bool tags_only) {
    const cairn_restorer *restorer = pass->restorer;
    const cairn_host *host = &restorer->host;
    if (!list_columns(pass, cairn_image_shape(restorer->image, records[0]), tags_only)) {
        return CAIRN_FAIL_MEMORY(restorer->error);
    }
    for (size_t next = 0; next < count && pass->columns.count;) {
        uint32_t taken[CAIRN_RESTORE_BATCH];
        cairn_entity entities[CAIRN_RESTORE_BATCH];
        size_t size = 0;
        for (; next < count && size < CAIRN_RESTORE_BATCH; next++) {
            taken[size] = records[next];
            entities[size] = restorer->entities[records[next]];
            size += restorer->bindings[records[next]] != CAIRN_BINDING_FOUND;
        }
        if (size) {
            pass->next_record = taken;
            cairn_status status =
                host->write(host->world, entities, size, pass->columns.items, pass->columns.count,
                            tags_only ? decode_nothing : decode_batch, pass, restorer->error);
            pass->next_record = NULL;
            CAIRN_TRY(cairn_error_in_record(restorer->error, status, restorer->image, taken[0]));
        }
    }
    return CAIRN_OK;
}

static cairn_status compile_codecs(part_pass *pass) {
    cairn_restorer *restorer = pass->restorer;
    for (size_t i = 0; i < restorer->image->types.count; i++) {
        cairn_entity type = restorer->entities[restorer->image->types.items[i].record];
        CAIRN_TRY(cairn_codec_compile(&restorer->arena,
                                      cairn_host_describe(&restorer->host, type).layout,
                                      &pass->codecs[i], restorer->error));
    }
    return CAIRN_OK;
}

static cairn_status write_all(part_pass *pass, uint32_t *by_shape, uint32_t *starts) {
    const cairn_snapshot *image = pass->restorer->image;
    CAIRN_TRY(compile_codecs(pass));
    /* Traits are tags on definitions, and a host may need to know them before their first use. */
    for (uint32_t record = 1; record < image->records.count; record++) {
        if (image->records.items[record].flags & CAIRN_RECORD_DEFINED) {
            CAIRN_TRY(write_parts(pass, &record, 1, true));
        }
    }
    /* Record zero has no shape of its own, and is passed over since it is bound as found. */
    cairn_sort_into_groups(&image->records.items->shape, sizeof(cairn_record), image->records.count,
                           by_shape, starts, image->shapes.count);
    for (size_t shape = 0; shape < image->shapes.count; shape++) {
        CAIRN_TRY(
            write_parts(pass, by_shape + starts[shape], starts[shape + 1] - starts[shape], false));
    }
    return CAIRN_OK;
}

cairn_status cairn_restore_parts(cairn_restorer *restorer) {
    const cairn_snapshot *image = restorer->image;
    cairn_arena *arena = &restorer->arena;
    part_pass pass = {
        .restorer = restorer,
        .codecs = cairn_arena_allocate(arena, image->types.count, sizeof(const cairn_codec *)),
        .env = {.entity_of = entity_of, .context = restorer, .allocator = &arena->allocator}};
    uint32_t *by_shape = cairn_arena_allocate(arena, image->records.count, sizeof *by_shape);
    uint32_t *starts = cairn_arena_allocate(arena, image->shapes.count + 1, sizeof *starts);
    if (!pass.codecs || !by_shape || !starts) {
        return CAIRN_FAIL_MEMORY(restorer->error);
    }
    cairn_status status = write_all(&pass, by_shape, starts);
    cairn_deallocate(&arena->allocator, pass.columns.items);
    return status;
}
