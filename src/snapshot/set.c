/* Setting one value by paths, checked against its layout and rules. */
#include "base/descriptor.h"
#include "host/path.h"
#include "snapshot/natural.h"
#include "snapshot/rules.h"
#include "snapshot/scope.h"

typedef struct setter {
    cairn_host host;
    cairn_set_desc desc;
    cairn_judge judge;
    cairn_scope scope;
    cairn_error *error;
    cairn_arena arena;

    cairn_entity entity;
    cairn_column column;
    CAIRN_ARRAY(cairn_column) rivals; /* Other pairs of the relationship. */
    const cairn_codec *codec;
    const cairn_validation *validation;
    cairn_buffer encoded;
} setter;

static cairn_entity entity_of(void *context, const cairn_id *id) {
    const setter *self = context;
    cairn_entity entity = 0;
    (void)self->host.find_ids(self->host.world, id, 1, &entity, NULL);
    return entity;
}

static void require_entity(void *context, const cairn_id *id, cairn_cursor *in) {
    const setter *self = context;
    cairn_entity entity = 0;
    char digits[CAIRN_ID_TEXT_SIZE];
    cairn_status status = self->host.find_ids(self->host.world, id, 1, &entity, in->error);
    if (status != CAIRN_OK) {
        (void)cairn_cursor_stop(in, status);
    } else if (!entity) {
        cairn_cursor_fail(in, CAIRN_ERROR_NOT_FOUND, "no entity has the id %s",
                          cairn_id_format(id, digits));
    }
}

static cairn_codec_env env_of(setter *self) {
    return (cairn_codec_env){.on_reference = require_entity,
                             .entity_of = entity_of,
                             .context = self,
                             .allocator = &self->host.allocator,
                             .owner = self->entity};
}

static cairn_status study_parts(void *context, const cairn_batch *batch) {
    setter *self = context;
    cairn_part part = self->column.part;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (column->part.component != part.component || column->mark != CAIRN_MARK_NONE) {
            continue;
        }
        if (column->part.target == part.target) {
            self->column.type = column->type;
        } else if (part.target && column->part.target &&
                   !CAIRN_PUSH(&self->host.allocator, &self->rivals, *column)) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
    }
    return CAIRN_OK;
}

static cairn_status find_type(setter *self) {
    const cairn_host *host = &self->host;
    cairn_part part = self->column.part;
    if (!part.target || !cairn_scope_has_trait(&self->scope, part.component, "PairIsTag")) {
        cairn_entity type =
            cairn_host_describe(host, part.component).layout ? part.component : part.target;
        self->column.type = cairn_host_describe(host, type).layout ? type : 0;
    }
    CAIRN_TRY(host->read(host->world, &self->entity, 1, study_parts, self, self->error));
    if (!cairn_scope_has_trait(&self->scope, part.component, "Exclusive")) {
        self->rivals.count = 0;
    }
    CAIRN_TRY(cairn_scope_status(&self->scope));
    return self->column.type ? CAIRN_OK
                             : CAIRN_FAIL(self->error, CAIRN_ERROR_ARGUMENT,
                                          "it has no type, so it cannot have a value");
}

static cairn_status encode_value(setter *self) {
    const cairn_layout *layout = cairn_host_describe(&self->host, self->column.type).layout;
    CAIRN_TRY(cairn_value_check(self->desc.value, self->error));
    cairn_natural_reader reader = {.host = &self->host,
                                   .blobs = self->desc.blobs,
                                   .in = cairn_cursor_over(self->desc.value, self->error)};
    cairn_natural_read(&reader, layout, &self->encoded);
    CAIRN_TRY(reader.in.status);
    CAIRN_TRY(cairn_buffer_status(&self->encoded, self->error));
    CAIRN_TRY((reader.saw_ephemeral_member ? cairn_codec_compile_whole : cairn_codec_compile)(
        &self->arena, layout, &self->codec, self->error));
    CAIRN_TRY(cairn_validation_compile(&self->arena, layout, &self->validation, self->error));
    cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(&self->encoded), self->error);
    cairn_codec_env env = env_of(self);
    cairn_codec_check(self->codec, &in, &env);
    return cairn_cbor_finish(&in);
}

static cairn_status assign(void *context, const cairn_batch *batch) {
    setter *self = context;
    void *value = cairn_column_value(batch->columns, 0);
    cairn_cursor in = cairn_cursor_over(cairn_buffer_bytes(&self->encoded), self->error);
    cairn_codec_env env = env_of(self);
    cairn_codec_decode(self->codec, &in, &env, value);
    CAIRN_TRY(in.status);
    return cairn_judge_value(&self->judge, self->validation, self->entity, self->column.part, value,
                             self->error);
}

static cairn_status write_value(setter *self) {
    const cairn_host *host = &self->host;
    cairn_entity_info info = cairn_host_describe(host, self->entity);
    /* A singleton makes its type content. */
    if (self->entity == self->column.part.component && !self->column.part.target) {
        info.origin = CAIRN_ORIGIN_CONTENT;
        CAIRN_TRY(host->place(host->world, self->entity, &info, self->error));
    }
    if (self->rivals.count) {
        CAIRN_TRY(host->remove(host->world, &self->entity, 1, self->rivals.items,
                               self->rivals.count, self->error));
    }
    return host->write(host->world, &self->entity, 1, &self->column, 1, assign, self, self->error);
}

static cairn_status set_found(setter *self) {
    const cairn_host *host = &self->host;
    cairn_entity_info info = cairn_host_describe(host, self->entity);
    if (info.origin == CAIRN_ORIGIN_PLACEHOLDER && !info.layout) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_STATE,
                          "it is not loaded, so the value would be in no snapshot");
    }
    CAIRN_TRY(cairn_scope_open(&self->scope, host, NULL, self->error));
    CAIRN_TRY(find_type(self));
    CAIRN_TRY(encode_value(self));
    CAIRN_TRY(host->begin(host->world, self->error));
    cairn_status status = write_value(self);
    host->end(host->world, status == CAIRN_OK);
    return status;
}

cairn_status cairn_set_checked(const cairn_host *host, const cairn_set_desc *desc,
                               cairn_error *error) {
    setter self = {.error = error};
    cairn_part *part = &self.column.part;
    CAIRN_TRY(cairn_host_open(host, &self.host, error));
    CAIRN_TRY(cairn_host_check_writable(&self.host, error));
    CAIRN_TRY(CAIRN_READ_DESC(desc, &self.desc, error));
    CAIRN_TRY(cairn_judge_init(&self.judge, &self.host, self.desc.rules, error));
    CAIRN_TRY(cairn_path_find(host, self.desc.entity, &self.entity, error));
    CAIRN_TRY(cairn_path_find(host, self.desc.component, &part->component, error));
    CAIRN_TRY(self.desc.target ? cairn_path_find(host, self.desc.target, &part->target, error)
                               : CAIRN_OK);
    self.arena.allocator = self.host.allocator;
    self.encoded.allocator = self.host.allocator;

    cairn_status status = set_found(&self);
    if (status != CAIRN_OK) {
        cairn_error_in_host_part(error, &self.host, *part);
        cairn_error_in_host_entity(error, &self.host, self.entity);
    }
    cairn_buffer_free(&self.encoded);
    cairn_deallocate(&self.host.allocator, self.rivals.items);
    cairn_arena_free(&self.arena);
    cairn_scope_close(&self.scope);
    return status;
}
