/* Reading and changing the parts of the row in hand. */
#include "formats/load/load.h"
#include "formats/table/view.h"

/* ---- What it holds ---- */

static cairn_status note_held(void *context, const cairn_batch *batch) {
    cairn_load *self = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        cairn_column column = batch->columns[i];
        column.values = column.type ? cairn_column_value(&column, 0) : NULL;
        if (!CAIRN_PUSH(&self->host.allocator, &self->held, column)) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_load_take_row(cairn_load *self, const cairn_load_row *row) {
    cairn_arena_reset(&self->scratch);
    self->text.size = 0;
    self->segment = row->table->segment;
    self->owner = row->entity;
    self->held.count = 0;
    self->added.count = 0;
    self->writes.count = 0;
    self->removed.count = 0;
    return row->entity
               ? self->host.read(self->host.world, &row->entity, 1, note_held, self, self->error)
               : CAIRN_OK;
}

const cairn_column *cairn_load_held(const cairn_load *self, cairn_part part, cairn_mark mark) {
    for (size_t i = 0; i < self->held.count; i++) {
        const cairn_column *column = &self->held.items[i];
        if (column->part.component == part.component && column->part.target == part.target &&
            column->mark == mark) {
            return column;
        }
    }
    return NULL;
}

static cairn_status look_for_trait(void *context, const cairn_batch *batch) {
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (column->part.component == *(const cairn_entity *)context && !column->part.target &&
            column->mark == CAIRN_MARK_NONE) {
            return CAIRN_ERROR_EXISTS;
        }
    }
    return CAIRN_OK;
}

bool cairn_load_has_trait(const cairn_load *self, cairn_entity entity, const char *path) {
    const cairn_host *host = &self->host;
    cairn_entity trait = 0;
    return cairn_path_find(host, path, &trait, NULL) == CAIRN_OK &&
           host->read(host->world, &entity, 1, look_for_trait, &trait, NULL) == CAIRN_ERROR_EXISTS;
}

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    const cairn_load *self = context;
    *id = cairn_host_describe(&self->host, entity).id;
    return !cairn_id_is_none(id);
}

static cairn_entity entity_of(void *context, const cairn_id *id) {
    return cairn_load_entity_of(context, id);
}

static cairn_codec_env env_of(cairn_load *self) {
    return (cairn_codec_env){.id_of = id_of,
                             .entity_of = entity_of,
                             .context = self,
                             .allocator = &self->host.allocator,
                             .owner = self->owner};
}

/* Nothing if there is no column, or it has no values. */
static cairn_status encode_held(cairn_load *self, const cairn_column *column, cairn_bytes *value) {
    const cairn_load_type *type = NULL;
    *value = (cairn_bytes){0};
    CAIRN_TRY(column && column->type ? cairn_load_type_of(self, column->type, &type) : CAIRN_OK);
    if (!type) {
        return CAIRN_OK;
    }
    cairn_codec_env env = env_of(self);
    CAIRN_TRY(cairn_codec_encode(type->codec, column->values, &env, &self->text, self->error));
    return cairn_load_keep_text(self, value);
}

cairn_status cairn_load_held_value(cairn_load *self, const cairn_load_type *type,
                                   cairn_bytes *value) {
    return encode_held(self, cairn_load_held(self, (cairn_part){type->entity, 0}, CAIRN_MARK_NONE),
                       value);
}

cairn_status cairn_load_read_value(cairn_load *self, const cairn_layout *layout,
                                   const cairn_loose *value, cairn_bytes base, cairn_bytes *saved) {
    cairn_loose_reader reader = cairn_load_reader(self);
    self->text.size = 0;
    CAIRN_TRY(cairn_loose_read(&reader, layout, value, base, &self->text));
    return cairn_load_keep_text(self, saved);
}

/* ---- Pairs ---- */

static bool is_pair_of(const cairn_column *column, cairn_entity relationship) {
    return column->part.component == relationship && column->part.target &&
           column->mark == CAIRN_MARK_NONE;
}

static void list_pair(const cairn_load *self, cairn_sorted_list *list, cairn_entity target,
                      cairn_bytes value) {
    cairn_id id = cairn_host_describe(&self->host, target).id;
    cairn_pair_list_add(list, &id, value);
}

static cairn_status keep_pairs(cairn_load *self, cairn_status status, cairn_sorted_list *list,
                               cairn_bytes *pairs) {
    self->text.size = 0;
    if (list->ends.count || list->items.failed) {
        cairn_sorted_list_write(list, &self->text);
    }
    cairn_sorted_list_free(list);
    return status == CAIRN_OK ? cairn_load_keep_text(self, pairs) : status;
}

cairn_status cairn_load_held_pairs(cairn_load *self, cairn_entity relationship,
                                   cairn_bytes *pairs) {
    cairn_sorted_list list = {.items.allocator = self->host.allocator};
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; status == CAIRN_OK && i < self->held.count; i++) {
        const cairn_column *column = &self->held.items[i];
        cairn_bytes value;
        if (is_pair_of(column, relationship)) {
            status = encode_held(self, column, &value);
            list_pair(self, &list, column->part.target, value);
        }
    }
    return keep_pairs(self, status, &list, pairs);
}

/* NULL if the pair has no value. */
static cairn_status find_pair_type(cairn_load *self, cairn_part pair,
                                   const cairn_load_type **type) {
    CAIRN_TRY(cairn_load_type_of(self, pair.component, type));
    CAIRN_TRY(*type ? CAIRN_OK : cairn_load_type_of(self, pair.target, type));
    return CAIRN_OK;
}

static bool has_bare_pairs(const cairn_load *self, cairn_entity relationship) {
    const cairn_layout *layout = cairn_host_describe(&self->host, relationship).layout;
    return (layout && layout->kind == CAIRN_KIND_ENUM) ||
           cairn_load_has_trait(self, relationship, "flecs.core.PairIsTag");
}

static cairn_status read_pair(cairn_load *self, cairn_entity relationship, const cairn_loose *item,
                              cairn_sorted_list *list) {
    const cairn_loose *value = cairn_loose_get(item, "value");
    bool has_value = value->kind != CAIRN_LOOSE_ABSENT;
    cairn_part pair = {relationship, 0};
    const cairn_load_type *type = NULL;
    CAIRN_TRY(cairn_load_find(
        self, item->kind == CAIRN_LOOSE_MAP ? cairn_loose_get(item, "target") : item, &pair.target,
        self->error));
    CAIRN_TRY(find_pair_type(self, pair, &type));
    if (has_value && !type) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_LAYOUT,
                          "neither end of the pair is a type, so it cannot have a value");
    }
    cairn_bytes saved = {0};
    if (type && (has_value || !has_bare_pairs(self, relationship))) {
        CAIRN_TRY(encode_held(self, cairn_load_held(self, pair, CAIRN_MARK_NONE), &saved));
        CAIRN_TRY(cairn_load_read_value(self, type->layout, value, saved, &saved));
    }
    list_pair(self, list, pair.target, saved);
    return CAIRN_OK;
}

cairn_status cairn_load_read_pairs(cairn_load *self, cairn_entity relationship,
                                   const cairn_loose *cell, cairn_bytes *pairs) {
    bool is_list = cell->kind == CAIRN_LOOSE_LIST;
    size_t count = is_list ? cell->as.list.count : !cairn_loose_is_nothing(cell);
    cairn_sorted_list list = {.items.allocator = self->host.allocator};
    cairn_status status = CAIRN_OK;
    if (count > 1 && self->segment->labels.kind == CAIRN_LOOSE_ABSENT &&
        cairn_load_has_trait(self, relationship, "flecs.core.Exclusive")) {
        status = CAIRN_FAIL(self->error, CAIRN_ERROR_RULE,
                            "the relationship is Exclusive, so it takes one target");
    }
    for (size_t i = 0; status == CAIRN_OK && i < count; i++) {
        status = read_pair(self, relationship, is_list ? &cell->as.list.items[i] : cell, &list);
    }
    return keep_pairs(self, status, &list, pairs);
}

/* ---- Staging ---- */

static cairn_status stage(cairn_load *self, cairn_column column, cairn_load_write write) {
    const cairn_allocator *allocator = &self->host.allocator;
    if (write.type) {
        cairn_cursor in = cairn_cursor_over(write.value, self->error);
        cairn_codec_env env = env_of(self);
        cairn_codec_check(write.type->codec, &in, &env);
        CAIRN_TRY(cairn_cbor_finish(&in));
        column.type = write.type->entity;
    }
    return CAIRN_PUSH(allocator, &self->added, column) &&
                   CAIRN_PUSH(allocator, &self->writes, write)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->error);
}

cairn_status cairn_load_stage_part(cairn_load *self, cairn_part part, cairn_mark mark, bool has) {
    cairn_column column = {.part = part, .mark = mark};
    if (has == (cairn_load_held(self, part, mark) != NULL)) {
        return CAIRN_OK;
    }
    if (has) {
        return stage(self, column, (cairn_load_write){0});
    }
    return CAIRN_PUSH(&self->host.allocator, &self->removed, column)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->error);
}

cairn_status cairn_load_stage_value(cairn_load *self, const cairn_load_group *group,
                                    const cairn_loose *value) {
    cairn_bytes held;
    cairn_load_write write = {group, group->type, {0}};
    CAIRN_TRY(cairn_load_held_value(self, group->type, &held));
    CAIRN_TRY(cairn_load_read_value(self, group->type->layout, value, held, &write.value));
    return cairn_bytes_equal(held, write.value)
               ? CAIRN_OK
               : stage(self, (cairn_column){.part.component = group->entity}, write);
}

static cairn_status stage_pair(cairn_load *self, const cairn_load_group *group, cairn_part pair,
                               cairn_bytes value, bool keeps_own) {
    const cairn_column *own = cairn_load_held(self, pair, CAIRN_MARK_NONE);
    cairn_load_write write = {.group = group, .value = value};
    cairn_bytes held;
    CAIRN_TRY(encode_held(self, own, &held));
    if (own && (keeps_own || cairn_bytes_equal(held, value))) {
        return CAIRN_OK;
    }
    CAIRN_TRY(value.size ? find_pair_type(self, pair, &write.type) : CAIRN_OK);
    return stage(self, (cairn_column){.part = pair}, write);
}

static bool lists_target(const cairn_load *self, cairn_bytes pairs, cairn_entity target) {
    cairn_id id = cairn_host_describe(&self->host, target).id;
    cairn_cursor in = cairn_cursor_over(pairs, NULL);
    for (size_t left = cairn_cbor_read_list(&in); left; left--) {
        cairn_bytes value;
        if (cairn_id_equal(cairn_pair_list_next(&in, &value), &id)) {
            return true;
        }
    }
    return false;
}

cairn_status cairn_load_stage_pairs(cairn_load *self, const cairn_load_group *group,
                                    cairn_bytes pairs, bool keeps_others) {
    for (size_t i = 0; i < self->held.count && !keeps_others; i++) {
        const cairn_column *column = &self->held.items[i];
        if (is_pair_of(column, group->entity) && !lists_target(self, pairs, column->part.target)) {
            CAIRN_TRY(cairn_load_stage_part(self, column->part, CAIRN_MARK_NONE, false));
        }
    }
    cairn_cursor in = cairn_cursor_over(pairs, NULL);
    cairn_entity last = 0;
    for (size_t left = cairn_cbor_read_list(&in); left; left--) {
        cairn_bytes value;
        cairn_entity target = cairn_load_entity_of(self, cairn_pair_list_next(&in, &value));
        CAIRN_TRY(target == last
                      ? CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "a target is listed twice")
                      : stage_pair(self, group, (cairn_part){group->entity, target}, value,
                                   keeps_others));
        last = target;
    }
    return CAIRN_OK;
}

/* ---- Writing ---- */

typedef struct filling {
    cairn_load *load;
    const cairn_load_group *group; /* The one at fault. */
} filling;

static cairn_status fill(void *context, const cairn_batch *batch) {
    filling *pass = context;
    cairn_load *self = pass->load;
    cairn_codec_env env = env_of(self);
    for (size_t i = 0; i < self->writes.count; i++) {
        const cairn_load_write *write = &self->writes.items[i];
        if (!write->type) {
            continue;
        }
        void *value = cairn_column_value(&batch->columns[i], 0);
        cairn_cursor in = cairn_cursor_over(write->value, self->error);
        pass->group = write->group;
        cairn_codec_decode(write->type->codec, &in, &env, value);
        CAIRN_TRY(in.status);
        CAIRN_TRY(write->type->validation
                      ? cairn_judge_value(&self->judge, write->type->validation, self->owner,
                                          self->added.items[i].part, value, self->error)
                      : CAIRN_OK);
    }
    pass->group = NULL;
    return CAIRN_OK;
}

cairn_status cairn_load_fill_nothing(void *context, const cairn_batch *batch) {
    (void)context;
    (void)batch;
    return CAIRN_OK;
}

size_t cairn_load_column_at_fault(const cairn_load_group *group, const cairn_error *error) {
    const cairn_load_column *first = group ? group->first : NULL;
    for (const cairn_load_column *column = first; column && error; column = column->next) {
        if (cairn_text_is_like(column->member, cairn_text(error->member))) {
            return column->index;
        }
    }
    return first ? first->index : CAIRN_NOWHERE;
}

cairn_status cairn_load_commit(cairn_load *self, const cairn_load_row *row) {
    const cairn_host *host = &self->host;
    filling pass = {.load = self};
    cairn_status status = CAIRN_OK;
    if (self->removed.count) {
        status = host->remove(host->world, &self->owner, 1, self->removed.items,
                              self->removed.count, self->error);
    }
    if (status == CAIRN_OK && self->added.count) {
        status = host->write(host->world, &self->owner, 1, self->added.items, self->added.count,
                             fill, &pass, self->error);
    }
    return status == CAIRN_OK
               ? CAIRN_OK
               : cairn_error_in_row(self->error, status, row,
                                    cairn_load_column_at_fault(pass.group, self->error));
}
