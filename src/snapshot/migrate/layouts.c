/* Giving each type of the new snapshot its layout: the world's, or else the saved one. */
#include "schema/record.h"
#include "schema/scalar.h"
#include "snapshot/migrate/rewrite.h"

static cairn_status write_record(cairn_rewrite *self, const cairn_layout *layout,
                                 cairn_bytes *record) {
    cairn_buffer bytes = {.allocator = self->migrator.lent};
    cairn_layout_write_record(layout, &bytes);
    *record = cairn_buffer_bytes(&bytes);
    return cairn_buffer_status(&bytes, self->error);
}

static cairn_status assign(cairn_rewrite *self, uint32_t node, const cairn_layout *layout) {
    cairn_node_detail *detail = NULL;
    cairn_new_layout *made = cairn_arena_allocate(&self->migrator.arena, 1, sizeof *made);
    CAIRN_TRY(made ? cairn_rewrite_detail(self, node, &detail) : CAIRN_FAIL_MEMORY(self->error));
    detail->layout = made;
    made->layout = layout;
    CAIRN_TRY(write_record(self, layout, &made->record));
    memcpy(&made->hash, cairn_cid_of(CAIRN_CODEC_DAG_CBOR, made->record).digest, sizeof made->hash);
    return cairn_layout_holds(layout, CAIRN_REFERENCE_KINDS)
               ? cairn_codec_compile(&self->migrator.arena, layout, &made->codec, self->error)
               : CAIRN_OK;
}

/* ---- The world's ---- */

static cairn_status adopt(void *context, const cairn_layout *layout) {
    cairn_rewrite *self = context;
    cairn_entity type = 0;
    uint32_t node = 0;
    CAIRN_TRY(self->host->find_ids(self->host->world, &layout->id, 1, &type, self->error));
    CAIRN_TRY(type ? cairn_rewrite_node_for(self, type, &node)
                   : CAIRN_FAIL(self->error, CAIRN_ERROR_STATE,
                                "the world lacks a type that is nested in another"));
    if (cairn_node_layout(self, node)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(assign(self, node, layout));
    return cairn_layout_visit_types(layout, adopt, self);
}

/* ---- A saved one, with the types in it as they are now ---- */

static cairn_status keep(cairn_rewrite *self, uint32_t record);

static cairn_status convert_default(cairn_rewrite *self, const cairn_layout *saved,
                                    cairn_layout *copy) {
    cairn_migrator *migrator = &self->migrator;
    const cairn_converter *converter = NULL;
    cairn_buffer value = {.allocator = migrator->lent};
    cairn_cursor in = cairn_cursor_over(saved->saved_default, self->error);
    migrator->is_for_default = true;
    cairn_status status = cairn_converter_compile(
        migrator, (cairn_conversion){.from = saved, .to = copy}, &converter);
    migrator->is_for_default = false;
    if (cairn_cursor_adopt(&in, status)) {
        cairn_converter_run(migrator, converter, &in, &value);
    }
    CAIRN_TRY(in.status);
    copy->saved_default = cairn_buffer_bytes(&value);
    return cairn_buffer_status(&value, self->error);
}

static cairn_status update(cairn_rewrite *self, const cairn_layout **layout);

/* `id` is the one that the copy has. */
static cairn_status copy_layout(cairn_rewrite *self, const cairn_layout *saved, const cairn_id *id,
                                const cairn_layout **normal) {
    cairn_arena *arena = &self->migrator.arena;
    cairn_layout *result = cairn_arena_allocate(arena, 1, sizeof *result);
    cairn_member *members = cairn_arena_allocate(arena, saved->member_count, sizeof *members);
    if (!result || !members) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    cairn_layout copy = *saved;
    copy.id = *id;
    copy.size = 0;
    copy.alignment = 0;
    copy.default_value = NULL;
    copy.saved_default = (cairn_bytes){0};
    copy.members = saved->member_count ? members : NULL;
    for (size_t i = 0; i < saved->member_count; i++) {
        members[i] = saved->members[i];
        members[i].offset = 0;
        CAIRN_TRY(update(self, &members[i].layout));
        members[i].kind = members[i].layout->kind;
    }
    CAIRN_TRY(update(self, &copy.key));
    CAIRN_TRY(update(self, &copy.element));
    *normal = result;
    CAIRN_TRY(cairn_layout_normalize(arena, &copy, NULL, NULL, result, self->error));
    if (!saved->saved_default.size) {
        return CAIRN_OK;
    }
    CAIRN_TRY(convert_default(self, saved, result));
    copy.saved_default = result->saved_default;
    return cairn_layout_normalize(arena, &copy, NULL, NULL, result, self->error);
}

static cairn_status update(cairn_rewrite *self, const cairn_layout **layout) {
    const cairn_layout *saved = *layout;
    if (!saved || (cairn_id_is_none(&saved->id) && saved->kind == CAIRN_KIND_RUNTIME)) {
        return CAIRN_OK;
    }
    if (cairn_id_is_none(&saved->id)) {
        bool is_bare = !saved->member_count && !saved->element;
        return is_bare ? CAIRN_OK : copy_layout(self, saved, &saved->id, layout);
    }
    uint32_t record = cairn_image_find(self->image, &saved->id);
    CAIRN_TRY(keep(self, record));
    *layout = cairn_node_layout(self, cairn_node_at(self, record)->heir)->layout;
    return CAIRN_OK;
}

static cairn_status keep(cairn_rewrite *self, uint32_t record) {
    uint32_t node = cairn_node_at(self, record)->heir;
    const cairn_layout *layout = cairn_image_layout(self->image, record)->layout;
    if (cairn_node_layout(self, node)) {
        return CAIRN_OK;
    }
    cairn_status status = layout->kind == CAIRN_KIND_RUNTIME
                              ? CAIRN_OK
                              : copy_layout(self, layout, cairn_node_id(self, node), &layout);
    CAIRN_TRY(cairn_error_in_type(self->error, status, self->image, record));
    return assign(self, node, layout);
}

static cairn_status adopt_for(cairn_rewrite *self, const cairn_subject *subject) {
    const cairn_layout *own =
        subject->own ? cairn_host_describe(self->host, subject->own).layout : NULL;
    if (own && !cairn_fate_successor(&subject->fate)) {
        CAIRN_TRY(adopt(self, own));
    }
    for (size_t i = 0; i < subject->fate.heir_count; i++) {
        const cairn_layout *layout = subject->fate.heirs[i].layout;
        CAIRN_TRY(layout ? adopt(self, layout) : CAIRN_OK);
    }
    return CAIRN_OK;
}

cairn_status cairn_rewrite_layouts(cairn_rewrite *self) {
    for (size_t i = 0; i < self->subjects.count; i++) {
        CAIRN_TRY(adopt_for(self, self->subjects.items[i]));
    }
    for (size_t i = 0; i < self->subjects.count; i++) {
        cairn_subject *subject = self->subjects.items[i];
        cairn_heir *successor = cairn_fate_successor(&subject->fate);
        if (subject->is_unknown && successor) {
            CAIRN_TRY(keep(self, subject->record));
            const cairn_new_layout *kept = cairn_node_layout(self, successor->number);
            successor->layout = kept->layout;
            subject->is_current = cairn_bytes_equal(
                kept->record, cairn_image_layout(self->image, subject->record)->record);
        }
    }
    return CAIRN_OK;
}
