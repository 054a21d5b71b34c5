/* From a host to pieces: the reference blocks, the rows, the orders, the pages and the blobs. */
#include "base/descriptor.h"
#include "snapshot/pieces/write_pages.h"
#include "snapshot/track/lane.h"
#include "snapshot/validate.h"

enum {
    BATCH = 128,
    ROW_ROOM = 2 * CAIRN_CBOR_ID_SIZE + CAIRN_CBOR_MAX_HEAD_SIZE /* A row without its name. */
};

typedef struct piece_writer {
    cairn_survey survey;
    cairn_outlet outlet;
    cairn_tracker *tracker;

    uint32_t plan; /* Of the last row, or zero if the next needs its parts spelled out. */
    cairn_last_id last_id;
    cairn_last_id last_parent_id;
    cairn_entity last_parent;
    cairn_entity_list children;
} piece_writer;

static cairn_status write_references(piece_writer *writer) {
    cairn_tracker *tracker = writer->tracker;
    cairn_outlet *outlet = &writer->outlet;
    tracker->store = cairn_outlet_store(outlet);
    if (cairn_lanes_start(tracker)) {
        cairn_references_write(tracker);
    }
    CAIRN_TRY(tracker->outline.status);
    CAIRN_TRY(cairn_tracker_judge(tracker, outlet->desc.rules, &writer->survey.selected));
    CAIRN_TRY(cairn_outlet_flush(outlet, CAIRN_PIECE_BLOCKS, 1));
    cairn_cbor_write_link(&outlet->pending, &tracker->outline.definitions);
    cairn_cbor_write_link(&outlet->pending, &tracker->outline.outside);
    cairn_cbor_write_head(&outlet->pending, CAIRN_CBOR_UNSIGNED, writer->survey.selected.count);
    return cairn_outlet_flush(outlet, CAIRN_PIECE_TREES, 1);
}

/* ---- Rows ---- */

/* An entity's block, with null for each value, and neither children nor an order. */
static void write_long_row(piece_writer *writer, const cairn_plan *plan, cairn_entity entity,
                           const cairn_entity_info *info) {
    const cairn_tracker *tracker = writer->tracker;
    const cairn_saved_type *type =
        info->layout ? cairn_node_detail_of(tracker, cairn_node_for(tracker, entity))->type : NULL;
    cairn_entity_block block = {
        .id = &info->id, .name = cairn_text(info->name), .layout = type ? &type->hash : NULL};
    cairn_buffer *sections = &writer->survey.scratch;
    size_t starts[CAIRN_SECTION_COUNT + 1] = {0};
    sections->size = 0;
    for (int section = 0; section < CAIRN_SECTION_COUNT; section++) {
        const cairn_section_plan *constants = &plan->sections[section];
        cairn_buffer_append(sections, constants->head.data, constants->head.size);
        for (size_t i = 0; i < constants->step_count; i++) {
            cairn_buffer_append_byte(sections, CAIRN_CBOR_NULL);
            cairn_buffer_append(sections, constants->steps[i].after.data,
                                constants->steps[i].after.size);
        }
        starts[section + 1] = sections->size;
    }
    cairn_entity_block_set_sections(&block, sections, starts);
    cairn_entity_block_write(&block, &writer->outlet.pending);
    writer->last_id = cairn_last_id_of(&info->id);
}

CAIRN_INLINE uint8_t *put_parent(piece_writer *writer, uint8_t *at, cairn_entity parent) {
    if (!parent || parent == writer->last_parent) {
        *at = parent ? CAIRN_CBOR_UNSIGNED : CAIRN_CBOR_NULL;
        return at + 1;
    }
    cairn_id id = cairn_host_describe(&writer->tracker->host, parent).id;
    writer->last_parent = parent;
    return cairn_put_near_id(at, &id, &writer->last_parent_id);
}

CAIRN_INLINE void write_row(piece_writer *writer, uint32_t plan, cairn_entity entity,
                            const cairn_entity_info *info) {
    cairn_buffer *out = &writer->outlet.pending;
    bool is_long = plan != writer->plan || info->layout;
    if (CAIRN_UNLIKELY(is_long)) {
        write_long_row(writer, cairn_plan_at(writer->tracker, plan), entity, info);
        writer->plan = plan;
    }
    cairn_bytes name = cairn_text(info->name);
    uint8_t *at = cairn_buffer_reserve(out, ROW_ROOM + name.size);
    if (!at) {
        return;
    }
    if (!is_long) {
        at = cairn_put_near_id(at, &info->id, &writer->last_id);
        if (name.size) {
            at = cairn_cbor_put_head(at, CAIRN_CBOR_TEXT, name.size);
            memcpy(at, name.data, name.size);
            at += name.size;
        }
    }
    out->size = (size_t)(put_parent(writer, at, info->parent) - out->data);
}

static cairn_status write_stretch(piece_writer *writer, const cairn_stretch *stretch) {
    const cairn_host *host = &writer->tracker->host;
    for (size_t first = 0; first < stretch->count; first += BATCH) {
        const cairn_entity *entities = writer->survey.selected.items + stretch->first + first;
        cairn_entity_info infos[BATCH];
        size_t count = cairn_smaller(stretch->count - first, BATCH);
        host->describe(host->world, entities, count, infos);
        for (size_t i = 0; i < count; i++) {
            write_row(writer, stretch->plan, entities[i], &infos[i]);
        }
        CAIRN_TRY(cairn_outlet_flush(&writer->outlet, CAIRN_PIECE_ROWS, CAIRN_PIECE_FILL));
    }
    return cairn_buffer_status(&writer->survey.scratch, writer->tracker->error);
}

/* ---- Orders ---- */

static cairn_status write_order(piece_writer *writer, cairn_entity parent) {
    const cairn_host *host = &writer->tracker->host;
    cairn_buffer *out = &writer->outlet.pending;
    writer->children.count = 0;
    CAIRN_TRY(cairn_host_append_children(host, parent, &writer->children, writer->tracker->error));
    for (size_t i = 0; i < writer->children.count; i++) {
        cairn_entity_info info = cairn_host_describe(host, writer->children.items[i]);
        uint8_t *at = cairn_buffer_reserve(out, CAIRN_CBOR_ID_SIZE);
        if (at && cairn_survey_selects(&writer->survey, writer->children.items[i], &info)) {
            out->size = (size_t)(cairn_put_near_id(at, &info.id, &writer->last_id) - out->data);
        }
        CAIRN_TRY(cairn_outlet_flush(&writer->outlet, CAIRN_PIECE_ORDERS, CAIRN_PIECE_FILL));
    }
    return CAIRN_OK;
}

static cairn_status write_outline(piece_writer *writer) {
    const cairn_survey *survey = &writer->survey;
    for (size_t i = 0; i < survey->stretches.count; i++) {
        CAIRN_TRY(write_stretch(writer, &survey->stretches.items[i]));
    }
    CAIRN_TRY(cairn_outlet_flush(&writer->outlet, CAIRN_PIECE_ROWS, 1));
    for (size_t i = 0; i < survey->stretches.count; i++) {
        const cairn_stretch *stretch = &survey->stretches.items[i];
        bool is_ordered = cairn_plan_at(writer->tracker, stretch->plan)->is_ordered;
        for (size_t row = 0; is_ordered && row < stretch->count; row++) {
            CAIRN_TRY(write_order(writer, survey->selected.items[stretch->first + row]));
        }
    }
    return cairn_outlet_flush(&writer->outlet, CAIRN_PIECE_ORDERS, 1);
}

static cairn_status write_all(piece_writer *writer, const cairn_host *host) {
    cairn_outlet *outlet = &writer->outlet;
    CAIRN_TRY(cairn_survey_open(&writer->survey, host, outlet->desc.selection, outlet->error));
    outlet->pending.allocator = writer->tracker->host.allocator;
    CAIRN_TRY(write_references(writer));
    CAIRN_TRY(write_outline(writer));
    CAIRN_TRY(cairn_pages_write(&writer->survey, outlet));
    CAIRN_TRY(cairn_outlet_send_blobs(outlet));
    return cairn_outlet_send(outlet, CAIRN_PIECE_END, 0, &outlet->pending);
}

cairn_status cairn_pieces_write(const cairn_host *host, const cairn_pieces_write_desc *desc,
                                cairn_error *error) {
    piece_writer writer = {.outlet.error = error};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &writer.outlet.desc, error));
    if (!writer.outlet.desc.write) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "'write' is NULL");
    }
    writer.tracker = &writer.survey.scope.tracker;
    cairn_status status = write_all(&writer, host);
    cairn_deallocate(&writer.tracker->host.allocator, writer.children.items);
    cairn_outlet_free(&writer.outlet);
    cairn_survey_close(&writer.survey);
    return status;
}
