/* Writing drafts of a script until one gives the world back. */
#include "cairn/script_writer.h"

#include "script/write/writer.h"

/* After so many drafts, the next leaves nothing to the evaluation. That bounds the time where each
 * remedy uncovers another fault. */
enum {
    MAX_CHOOSY_DRAFTS = 8
};

static void make_all_literal(cairn_script_writer *writer) {
    for (uint32_t node = 1; node < writer->model.nodes.count; node++) {
        bool is_named = cairn_writer_node(writer, node)->name != NULL;
        cairn_writer_flag(writer, node, CAIRN_PLAN_LITERAL | (is_named ? 0 : CAIRN_PLAN_PINNED));
    }
}

/* CAIRN_ERROR_SCRIPT if the draft will not do. `has_remedy` says whether the next may. */
static cairn_status write_draft(cairn_script_writer *writer, bool *has_remedy) {
    cairn_writer_plan(writer);
    CAIRN_TRY(writer->model.status);
    cairn_writer_draft(writer);
    CAIRN_TRY(writer->model.status);
    *has_remedy = writer->has_new_pins;
    if (writer->has_new_pins) {
        return CAIRN_FAIL(writer->model.error, CAIRN_ERROR_SCRIPT, "an id is not stated");
    }
    return cairn_writer_try(writer, has_remedy);
}

static cairn_status write_drafts(cairn_script_writer *writer) {
    bool has_remedy = true;
    cairn_status status = CAIRN_ERROR_SCRIPT;
    for (int i = 0; i < MAX_CHOOSY_DRAFTS && has_remedy && status == CAIRN_ERROR_SCRIPT; i++) {
        status = write_draft(writer, &has_remedy);
    }
    if (status != CAIRN_ERROR_SCRIPT) {
        return status;
    }
    make_all_literal(writer);
    status = write_draft(writer, &has_remedy);
    if (status == CAIRN_ERROR_SCRIPT && writer->has_new_pins) {
        status = write_draft(writer, &has_remedy);
    }
    if (status == CAIRN_ERROR_SCRIPT) {
        cairn_error_prefix(writer->model.error, "a script cannot hold this world: ");
    }
    return status;
}

static cairn_status write_world(cairn_script_writer *writer, const cairn_host *host,
                                const cairn_selection *selection, cairn_error *error) {
    cairn_model *model = &writer->model;
    CAIRN_TRY(cairn_model_build(model, host, selection, error));
    const cairn_allocator *allocator = &model->host.allocator;
    CAIRN_TRY(cairn_world_new(
        &CAIRN_DESC(cairn_world_desc, .allocator = *allocator, .id_seed = CAIRN_SCRATCH_SEED),
        &writer->blank, error));
    writer->blank_meta = cairn_lookup(writer->blank, "flecs.meta");
    writer->text.allocator = writer->encoded.allocator = *allocator;
    writer->plans = cairn_allocate_zeroed(allocator, model->nodes.count, sizeof *writer->plans);
    if (!writer->plans) {
        return CAIRN_FAIL_MEMORY(error);
    }
    cairn_writer_survey(writer);
    return write_drafts(writer);
}

static cairn_status hand_over(cairn_bytes text, cairn_buffer *script, cairn_error *error) {
    uint8_t *room = cairn_buffer_reserve(script, text.size + 1);
    if (!room) {
        return CAIRN_FAIL_MEMORY(error);
    }
    memcpy(room, text.data, text.size);
    room[text.size] = 0;
    script->size += text.size;
    return CAIRN_OK;
}

cairn_status cairn_script_write(const cairn_host *host, const cairn_selection *selection,
                                cairn_buffer *script, cairn_error *error) {
    if (!script) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the buffer is NULL");
    }
    cairn_script_writer writer = {0};
    cairn_error latest = {0};
    cairn_status status = write_world(&writer, host, selection, &latest);
    if (status == CAIRN_OK) {
        status = hand_over(cairn_buffer_bytes(&writer.text), script, &latest);
    }
    if (status != CAIRN_OK && error) {
        *error = latest;
    }
    const cairn_allocator *allocator = &writer.model.host.allocator;
    cairn_deallocate(allocator, writer.plans);
    cairn_deallocate(allocator, writer.entries.items);
    cairn_deallocate(allocator, writer.wanted.items);
    cairn_buffer_free(&writer.text);
    cairn_buffer_free(&writer.encoded);
    cairn_world_free(writer.blank);
    cairn_model_free(&writer.model);
    return status;
}
