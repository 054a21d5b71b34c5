/* Reading what snapshots leave out as Ephemeral. */
#include "schema/layout.h"
#include "snapshot/block.h"
#include "snapshot/codecs.h"
#include "snapshot/scope.h"
#include "snapshot/sorted_list.h"

typedef struct gatherer {
    cairn_host host;
    cairn_error *error;
    cairn_scope scope;
    cairn_whole_codecs whole_codecs;  /* For Ephemeral parts. */
    cairn_whole_codecs member_codecs; /* For those that have Ephemeral members. */
    cairn_entity_list selected;
    cairn_sorted_list entities;
    cairn_sorted_list parts;
    cairn_buffer scratch;
} gatherer;

/* ---- Keeping only the Ephemeral members of a value ---- */

static bool is_ephemeral(const cairn_layout *owner, const cairn_member *member) {
    return owner->kind == CAIRN_KIND_STRUCT && member->sync == CAIRN_SYNC_EPHEMERAL &&
           member->kind != CAIRN_KIND_RUNTIME;
}

static bool has_ephemeral_member(const cairn_layout *layout) {
    bool has = layout->element && has_ephemeral_member(layout->element);
    for (size_t i = 0; !has && i < layout->member_count; i++) {
        has = is_ephemeral(layout, &layout->members[i]) ||
              has_ephemeral_member(layout->members[i].layout);
    }
    return has;
}

static bool is_shown(const cairn_layout *owner, const cairn_member *member) {
    return is_ephemeral(owner, member) || has_ephemeral_member(member->layout);
}

static void copy_value(cairn_cursor *in, cairn_buffer *out) {
    cairn_bytes value = cairn_cbor_read_value(in);
    cairn_buffer_append(out, value.data, value.size);
}

static void prune(cairn_cursor *in, const cairn_layout *layout, cairn_buffer *out);

static void prune_members(cairn_cursor *in, const cairn_layout *layout, cairn_buffer *out) {
    size_t count = cairn_cbor_read_map(in);
    size_t shown = 0;
    cairn_cursor ahead = *in;
    for (size_t i = 0; i < count; i++) {
        shown += is_shown(layout, cairn_layout_find_member(layout, cairn_cbor_read_text(&ahead)));
        (void)cairn_cbor_read_value(&ahead);
    }
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, shown);
    for (size_t i = 0; i < count; i++) {
        const cairn_member *member = cairn_layout_find_member(layout, cairn_cbor_read_text(in));
        if (!is_shown(layout, member)) {
            (void)cairn_cbor_read_value(in);
            continue;
        }
        cairn_cbor_write_text(out, cairn_text(member->name));
        if (is_ephemeral(layout, member)) {
            copy_value(in, out);
        } else {
            prune(in, member->layout, out);
        }
    }
}

/* The value is one that its codec has just written, and the layout has an Ephemeral member. */
static void prune(cairn_cursor *in, const cairn_layout *layout, cairn_buffer *out) {
    layout = cairn_layout_saved_as(layout);
    if (!layout->element) {
        prune_members(in, layout, out);
        return;
    }
    size_t count = cairn_cbor_read_list(in);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    for (; count; count--) {
        if (layout->key) {
            cairn_cbor_write_head(out, CAIRN_CBOR_LIST, cairn_cbor_read_list(in));
            copy_value(in, out);
        }
        prune(in, layout->element, out);
    }
}

/* ---- Parts ---- */

static bool is_any_layout(const cairn_layout *layout) {
    (void)layout;
    return true;
}

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    *id = cairn_host_describe(context, entity).id;
    return !cairn_id_is_none(id);
}

static void write_id(const gatherer *self, cairn_entity entity, cairn_buffer *out) {
    cairn_id id = cairn_host_describe(&self->host, entity).id;
    cairn_cbor_write_id(out, &id);
}

static cairn_status write_path(gatherer *self, cairn_entity entity, cairn_buffer *out) {
    self->scratch.size = 0;
    CAIRN_TRY(cairn_path_write(&self->host, entity, &self->scratch, self->error));
    cairn_cbor_write_text(out, cairn_buffer_bytes(&self->scratch));
    return CAIRN_OK;
}

static cairn_status write_names(gatherer *self, cairn_part part, cairn_buffer *out) {
    cairn_entity entities[] = {part.component, part.target};
    size_t count = part.target ? 2 : 1;
    cairn_cbor_write_key(out, "part");
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        write_id(self, entities[i], out);
    }
    cairn_cbor_write_key(out, "paths");
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(write_path(self, entities[i], out));
    }
    return CAIRN_OK;
}

static cairn_status write_part(gatherer *self, const cairn_batch *batch, size_t row,
                               const cairn_column *column) {
    bool is_whole = cairn_scope_is_ephemeral(&self->scope, column);
    cairn_whole_codecs *codecs = is_whole ? &self->whole_codecs : &self->member_codecs;
    const cairn_codec *codec = NULL;
    CAIRN_TRY(column->type ? cairn_whole_codecs_get(codecs, column->type, &codec, self->error)
                           : CAIRN_OK);
    if (!is_whole && !codec) {
        return CAIRN_OK;
    }
    cairn_buffer *out = &self->parts.items;
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, codec ? 3 : 2);
    CAIRN_TRY(write_names(self, column->part, out));
    if (codec) {
        cairn_codec_env env = {
            .id_of = id_of, .context = &self->host, .owner = batch->entities[row]};
        self->scratch.size = 0;
        cairn_cbor_write_key(out, is_whole ? "value" : "members");
        CAIRN_TRY(cairn_whole_codecs_encode(codecs, codec, env, column, row,
                                            is_whole ? out : &self->scratch, self->error));
    }
    if (!is_whole) {
        cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(&self->scratch), NULL);
        prune(&in, cairn_host_describe(&self->host, column->type).layout, out);
    }
    cairn_sorted_list_end_item(&self->parts);
    return cairn_buffer_status(out, self->error);
}

static cairn_status write_batch(void *context, const cairn_batch *batch) {
    gatherer *self = context;
    cairn_buffer *out = &self->entities.items;
    for (size_t row = 0; row < batch->count; row++) {
        for (size_t i = 0; i < batch->column_count; i++) {
            if (batch->columns[i].mark == CAIRN_MARK_NONE) {
                CAIRN_TRY(write_part(self, batch, row, &batch->columns[i]));
            }
        }
        if (!self->parts.ends.count) {
            break; /* The other rows have the same parts. */
        }
        cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 3);
        cairn_cbor_write_key(out, "id");
        write_id(self, batch->entities[row], out);
        cairn_cbor_write_key(out, "path");
        CAIRN_TRY(write_path(self, batch->entities[row], out));
        cairn_cbor_write_key(out, "parts");
        cairn_sorted_list_write(&self->parts, out);
        cairn_sorted_list_end_item(&self->entities);
    }
    return cairn_scope_status(&self->scope);
}

static cairn_status gather(gatherer *self, const cairn_selection *selection, cairn_buffer *out) {
    const cairn_host *host = &self->host;
    CAIRN_TRY(cairn_scope_open(&self->scope, host, selection, self->error));
    CAIRN_TRY(cairn_scope_list(&self->scope, true, &self->selected));
    CAIRN_TRY(host->read(host->world, self->selected.items, self->selected.count, write_batch, self,
                         self->error));
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 2);
    cairn_cbor_write_key(out, "version");
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, CAIRN_FORMAT_VERSION);
    cairn_cbor_write_key(out, "entities");
    cairn_sorted_list_write(&self->entities, out);
    return cairn_buffer_status(out, self->error);
}

cairn_status cairn_ephemeral_read(const cairn_host *host, const cairn_selection *selection,
                                  cairn_buffer *value, cairn_error *error) {
    gatherer self = {.error = error};
    CAIRN_TRY(cairn_host_open(host, &self.host, error));
    if (!value) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the buffer is NULL");
    }
    self.whole_codecs = (cairn_whole_codecs){.host = &self.host, .is_wanted = is_any_layout};
    self.member_codecs =
        (cairn_whole_codecs){.host = &self.host, .is_wanted = has_ephemeral_member};
    self.scratch.allocator = self.host.allocator;
    self.entities.items = self.scratch;
    self.parts.items = self.scratch;

    size_t size = value->size;
    cairn_status status = gather(&self, selection, value);
    if (status != CAIRN_OK) {
        cairn_buffer_roll_back(value, size);
    }
    cairn_buffer_free(&self.scratch);
    cairn_sorted_list_free(&self.parts);
    cairn_sorted_list_free(&self.entities);
    cairn_deallocate(&self.host.allocator, self.selected.items);
    cairn_whole_codecs_free(&self.member_codecs);
    cairn_whole_codecs_free(&self.whole_codecs);
    cairn_scope_close(&self.scope);
    return status;
}
