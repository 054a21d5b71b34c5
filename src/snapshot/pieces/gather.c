/* Putting the values of all the wanted rows in blocks, for what cannot take them as they come. */
#include "snapshot/compose.h"
#include "snapshot/pieces/intake.h"

typedef struct gatherer {
    cairn_intake *intake;
    cairn_buffer sections;
    cairn_buffer path;
    cairn_buffer block;
    cairn_buffer scratch;
} gatherer;

/* Appends an entry of a section, up to its value. */
static void write_entry(cairn_buffer *out, const cairn_shape_part *part) {
    uint8_t *at = cairn_buffer_reserve(out, CAIRN_SECTION_ENTRY_ROOM);
    if (at) {
        const cairn_digest *layout = part->layout ? &part->layout->hash : NULL;
        at = cairn_section_put(at, part->section, part->first_id, part->second_id, layout);
        out->size = (size_t)(at - out->data);
    }
}

static cairn_status write_sections(gatherer *self, const cairn_slice *slice, size_t row,
                                   cairn_entity_block *block) {
    const cairn_shape *shape = cairn_image_shape(self->intake->image, slice->first);
    cairn_buffer *out = &self->sections;
    size_t starts[CAIRN_SECTION_COUNT + 1] = {0};
    out->size = 0;
    for (size_t section = 0, i = 0, end = 0; section < CAIRN_SECTION_COUNT; section++) {
        while (end < shape->part_count && shape->parts[end].section == section) {
            end++;
        }
        if (end > i) {
            cairn_cbor_write_head(out, CAIRN_CBOR_LIST, end - i);
        }
        for (; i < end; i++) {
            write_entry(out, &shape->parts[i]);
            CAIRN_TRY(shape->parts[i].layout
                          ? cairn_cells_encode(&slice->cells[i], shape->parts[i].layout, row,
                                               &self->scratch, out, self->intake->error)
                          : CAIRN_OK);
        }
        starts[section + 1] = out->size;
    }
    cairn_entity_block_set_sections(block, out, starts);
    return cairn_buffer_status(out, self->intake->error);
}

static cairn_status gather_row(gatherer *self, const cairn_slice *slice, uint32_t row) {
    cairn_snapshot *image = self->intake->image;
    cairn_record *record = &image->records.items[slice->first + row];
    cairn_entity_block block = {.id = &record->id,
                                .name = cairn_image_name(image, slice->first + row)};
    CAIRN_TRY(write_sections(self, slice, row, &block));
    if (record->role != CAIRN_ROLE_CONTENT) {
        cairn_image_path(image, slice->first + row, &self->path);
        block.path = cairn_buffer_bytes(&self->path);
    }
    self->block.size = 0;
    cairn_entity_block_write(&block, &self->block);
    if (self->block.size > CAIRN_MAX_BLOCK_SIZE) {
        return CAIRN_FAIL(self->intake->error, CAIRN_ERROR_LIMIT,
                          "row %u: its block is past the limit of %u bytes",
                          (unsigned)(self->intake->row - slice->count + row + 1),
                          CAIRN_MAX_BLOCK_SIZE);
    }
    const char *kept = cairn_arena_copy(&image->arena, cairn_buffer_bytes(&self->block));
    if (!kept || self->block.failed || self->path.failed) {
        return CAIRN_FAIL_MEMORY(self->intake->error);
    }
    record->block = (const uint8_t *)kept;
    record->block_size = (uint32_t)self->block.size;
    record->flags &= (uint8_t)~CAIRN_RECORD_APART;
    return CAIRN_OK;
}

static cairn_status gather_all(gatherer *self) {
    cairn_slice slice;
    do {
        CAIRN_TRY(cairn_intake_next_slice(self->intake, &slice));
        for (uint32_t row = 0; row < slice.count; row++) {
            CAIRN_TRY(gather_row(self, &slice, row));
        }
    } while (slice.count);
    return CAIRN_OK;
}

cairn_status cairn_intake_gather(void *context) {
    cairn_intake *intake = context;
    cairn_buffer empty = {.allocator = intake->bytes.allocator};
    gatherer self = {intake, empty, empty, empty, empty};
    cairn_status status = gather_all(&self);
    intake->supply.is_gathered = true;
    cairn_buffer_free(&self.scratch);
    cairn_buffer_free(&self.block);
    cairn_buffer_free(&self.path);
    cairn_buffer_free(&self.sections);
    return status;
}
