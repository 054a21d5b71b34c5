/* Moving a living world's parts to the types that rules name. */
#include "base/hash.h"
#include "host/path.h"
#include "schema/scalar.h"
#include "schema/validation.h"
#include "snapshot/migrate/fate.h"

/* An entity that some part names. */
typedef struct subject {
    cairn_entity entity;
    cairn_entity successor; /* Zero if it is gone. */
    const cairn_migration *ended_by;
    cairn_fate fate; /* It has a trace only if the entity's values go elsewhere. */
    const cairn_codec *codec;
} subject;

/* A column that a run of entities loses or gains. */
typedef struct edit {
    cairn_column column;
    size_t first; /* In `entities`. */
    size_t count;
    cairn_buffer values; /* Saved, one after another. */
} edit;

typedef CAIRN_ARRAY(edit) edit_list;

typedef struct live_job {
    cairn_host host;
    cairn_error *error;
    cairn_migrator migrator;
    CAIRN_ARRAY(subject *) subjects;
    cairn_index subjects_by_entity;
    cairn_entity_list entities;
    edit_list losses;
    edit_list gains;
    cairn_buffer saved;
    cairn_buffer room;
} live_job;

#define REQUIRE(self, has_memory)                                                                  \
    CAIRN_TRY((has_memory) ? CAIRN_OK : CAIRN_FAIL_MEMORY((self)->error))

/* ---- References. No value leaves the world, so a handle can stand for its id. ---- */

static bool is_alive(void *context, cairn_entity entity) {
    const live_job *self = context;
    cairn_entity_info info = cairn_host_describe(&self->host, entity);
    return !cairn_id_is_none(&info.id);
}

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    *id = (cairn_id){{0}};
    cairn_store_big_endian(id->bytes, entity);
    return is_alive(context, entity);
}

static cairn_entity entity_of(void *context, const cairn_id *id) {
    (void)context;
    return cairn_load_big_endian(id->bytes);
}

/* NULL when there is no memory, which the lender then knows. */
static const char *write_path(live_job *self, cairn_entity entity) {
    cairn_buffer path = {.allocator = self->migrator.lent};
    return cairn_path_write(&self->host, entity, &path, NULL) == CAIRN_OK ? (const char *)path.data
                                                                          : NULL;
}

static const char *path_of(void *context, const cairn_layout *from, const cairn_layout *to) {
    (void)to;
    live_job *self = context;
    cairn_entity type = 0;
    cairn_status status = self->host.find_ids(self->host.world, &from->id, 1, &type, NULL);
    self->migrator.lender.failed |= status != CAIRN_OK;
    return type ? write_path(self, type) : NULL;
}

/* ---- Subjects ---- */

static cairn_status find_subject(live_job *self, cairn_entity entity, subject **found);

static cairn_status settle_member(live_job *self, subject *member, const cairn_entity_info *info) {
    subject *owner = NULL;
    CAIRN_TRY(find_subject(self, info->parent, &owner));
    cairn_bytes name = cairn_text(info->name);
    if (owner->fate.trace && cairn_name_table_find(owner->fate.names, name)) {
        cairn_member_fate fate = cairn_fate_of_member(&owner->fate, name);
        member->ended_by = fate.ended_by;
        member->successor =
            fate.heir ? self->host.find_child(self->host.world, fate.heir->entity, fate.name) : 0;
        if (fate.heir && !member->successor) {
            return CAIRN_FAIL(self->error, CAIRN_ERROR_NOT_FOUND, "'%s' has no '%s'",
                              fate.heir->branch->path, (const char *)fate.name.data);
        }
    }
    return CAIRN_OK;
}

static cairn_status settle(live_job *self, subject *own) {
    cairn_entity_info info = cairn_host_describe(&self->host, own->entity);
    if (!info.name || info.origin == CAIRN_ORIGIN_BUILT_IN) {
        return CAIRN_OK;
    }
    if (!info.layout && info.parent && cairn_host_describe(&self->host, info.parent).layout) {
        return settle_member(self, own, &info);
    }
    cairn_fate fate = {.path = write_path(self, own->entity), .saved = info.layout};
    REQUIRE(self, fate.path);
    if (!cairn_migrations_next(self->migrator.migrations, fate.path, 0)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_fate_settle(&fate, &self->migrator, &self->host, own->entity, true));
    const cairn_heir *successor = cairn_fate_successor(&fate);
    if (successor && successor->entity == own->entity && !fate.trace->first.is_split) {
        return CAIRN_OK;
    }
    for (size_t i = 0; i < fate.heir_count; i++) {
        const cairn_heir *heir = &fate.heirs[i];
        if (!heir->entity || (info.layout && !heir->layout)) {
            return cairn_fate_refuse_heir(heir, &self->host, self->error);
        }
    }
    own->fate = fate;
    own->successor = successor ? successor->entity : 0;
    own->ended_by = cairn_fate_ended_by(&fate);
    return CAIRN_OK;
}

static cairn_status find_subject(live_job *self, cairn_entity entity, subject **found) {
    uint32_t hash = cairn_hash_integer(entity);
    cairn_index_search search = cairn_index_find(&self->subjects_by_entity, hash);
    for (uint32_t item; cairn_index_next(&self->subjects_by_entity, &search, &item);) {
        *found = self->subjects.items[item];
        if ((*found)->entity == entity) {
            return CAIRN_OK;
        }
    }
    const cairn_allocator *lent = &self->migrator.lent;
    *found = cairn_arena_allocate(&self->migrator.arena, 1, sizeof **found);
    REQUIRE(self, *found &&
                      cairn_index_add(lent, &self->subjects_by_entity, hash,
                                      (uint32_t)self->subjects.count) &&
                      CAIRN_PUSH(lent, &self->subjects, *found));
    **found = (subject){.entity = entity, .successor = entity};
    return entity ? settle(self, *found) : CAIRN_OK;
}

/* ---- Reading ---- */

static cairn_status add_edit(live_job *self, edit_list *list, const cairn_column *column,
                             const cairn_entity *entities, size_t count) {
    edit added = {{.part = column->part, .mark = column->mark, .type = column->type},
                  self->entities.count,
                  count,
                  {.allocator = self->host.allocator}};
    REQUIRE(self, CAIRN_RESERVE(&self->host.allocator, &self->entities, count) &&
                      CAIRN_PUSH(&self->migrator.lent, list, added));
    memcpy(self->entities.items + self->entities.count, entities, count * sizeof *entities);
    self->entities.count += count;
    return CAIRN_OK;
}

/* Appends each row's values to the gains from `first` on, which are one for each heir. */
static cairn_status convert_values(live_job *self, subject *type, const cairn_batch *batch,
                                   const cairn_column *column, size_t first) {
    cairn_codec_env env = self->migrator.env;
    if (!type->codec) {
        const cairn_layout *layout = cairn_host_describe(&self->host, type->entity).layout;
        CAIRN_TRY(cairn_codec_compile(&self->migrator.arena, layout, &type->codec, self->error));
    }
    for (size_t row = 0; row < batch->count; row++) {
        env.owner = batch->entities[row];
        self->migrator.env.owner = env.owner;
        self->saved.size = 0;
        cairn_status status = cairn_codec_encode(type->codec, cairn_column_value(column, row), &env,
                                                 &self->saved, self->error);
        status = status == CAIRN_OK ? cairn_buffer_status(&self->saved, self->error) : status;
        cairn_bytes value = cairn_buffer_bytes(&self->saved);
        if (status == CAIRN_OK && type->fate.trace) {
            status = cairn_fate_convert(&type->fate, value, &self->room);
        }
        if (status != CAIRN_OK) {
            cairn_error_in_host_entity(self->error, &self->host, env.owner);
            return status;
        }
        for (size_t i = first; i < self->gains.count; i++) {
            cairn_bytes result = type->fate.trace
                                     ? cairn_fate_value(&type->fate, &type->fate.heirs[i - first])
                                     : value;
            cairn_buffer_append(&self->gains.items[i].values, result.data, result.size);
        }
    }
    return CAIRN_OK;
}

/* Adds the gain of `column` with `heir` in place of the type. A singleton follows its type. */
static cairn_status add_gain(live_job *self, const cairn_batch *batch, const cairn_column *column,
                             subject *const sides[2], cairn_entity type, cairn_entity heir) {
    cairn_column moved = {.part = {column->part.component == type ? heir : sides[0]->successor,
                                   column->part.target == type ? heir : sides[1]->successor},
                          .mark = column->mark,
                          .type = column->type ? heir : 0};
    if (!moved.mark && !moved.part.target &&
        cairn_host_describe(&self->host, moved.part.component).layout) {
        moved.type = moved.part.component;
    }
    CAIRN_TRY(add_edit(self, &self->gains, &moved, batch->entities, batch->count));
    cairn_entity *entities = self->entities.items + self->entities.count - batch->count;
    for (size_t row = 0; type && !column->part.target && row < batch->count; row++) {
        entities[row] = entities[row] == type ? heir : entities[row];
    }
    return CAIRN_OK;
}

static cairn_status read_column(live_job *self, const cairn_batch *batch,
                                const cairn_column *column) {
    subject *sides[2];
    CAIRN_TRY(find_subject(self, column->part.component, &sides[0]));
    CAIRN_TRY(find_subject(self, column->part.target, &sides[1]));
    bool has_type = column->type || (column->mark && sides[0]->fate.saved);
    subject *type = sides[column->type && column->type != column->part.component];
    bool changes = has_type && type->fate.trace;
    for (size_t i = 0; i < CAIRN_COUNT(sides); i++) {
        changes = changes || sides[i]->successor != sides[i]->entity;
    }
    CAIRN_TRY(changes ? add_edit(self, &self->losses, column, batch->entities, batch->count)
                      : CAIRN_OK);
    for (size_t i = 0; i < CAIRN_COUNT(sides); i++) {
        bool has_heirs = has_type && sides[i] == type && type->fate.heir_count;
        if (sides[i]->entity && !sides[i]->successor && !has_heirs) {
            cairn_migrator_count_drops(&self->migrator, sides[i]->ended_by, batch->count);
            return CAIRN_OK;
        }
    }
    if (!changes) {
        return CAIRN_OK;
    }
    size_t first = self->gains.count;
    cairn_entity old = has_type ? type->entity : 0;
    if (!has_type || !type->fate.trace) {
        CAIRN_TRY(add_gain(self, batch, column, sides, old, old));
    }
    for (size_t i = 0; has_type && i < type->fate.heir_count; i++) {
        CAIRN_TRY(add_gain(self, batch, column, sides, old, type->fate.heirs[i].entity));
    }
    return column->type ? convert_values(self, type, batch, column, first) : CAIRN_OK;
}

static cairn_status read_batch(void *context, const cairn_batch *batch) {
    live_job *self = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        cairn_status status = read_column(self, batch, &batch->columns[i]);
        if (status != CAIRN_OK) {
            cairn_error_in_host_part(self->error, &self->host, batch->columns[i].part);
            return status;
        }
    }
    return CAIRN_OK;
}

static cairn_status read_world(live_job *self) {
    const cairn_host *host = &self->host;
    size_t count = host->entities(host->world, NULL, 0);
    cairn_entity *all = cairn_allocate(&host->allocator, count, sizeof *all);
    REQUIRE(self, all);
    (void)host->entities(host->world, all, count);
    cairn_status status = host->read(host->world, all, count, read_batch, self, self->error);
    cairn_deallocate(&host->allocator, all);
    return status;
}

/* ---- Writing ---- */

typedef struct filling {
    live_job *job;
    const cairn_column *column;
    const cairn_codec *codec;
    const cairn_validation *validation;
    cairn_cursor in;
} filling;

static cairn_status refuse_owners(void *context, const cairn_batch *batch) {
    const filling *self = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *owned = &batch->columns[i];
        if (owned->type && owned->part.component == self->column->part.component &&
            owned->part.target == self->column->part.target) {
            cairn_error_set(self->job->error, CAIRN_ERROR_EXISTS,
                            "it has a value already, which the rules would replace");
            cairn_error_in_host_entity(self->job->error, &self->job->host, batch->entities[0]);
            return CAIRN_ERROR_EXISTS;
        }
    }
    return CAIRN_OK;
}

static cairn_status fill(void *context, const cairn_batch *batch) {
    filling *self = context;
    live_job *job = self->job;
    cairn_codec_env env = job->migrator.env;
    cairn_validation_env rules = {.is_alive = is_alive, .context = job, .allocator = env.allocator};
    /* A tag that has become a type has no values, and keeps the new ones. */
    for (size_t row = 0; row < batch->count && self->in.at != self->in.end; row++) {
        void *value = cairn_column_value(batch->columns, row);
        cairn_cursor checked = self->in;
        env.owner = batch->entities[row];
        cairn_codec_check(self->codec, &checked, &env);
        if (cairn_cursor_adopt(&self->in, checked.status)) {
            cairn_codec_decode(self->codec, &self->in, &env, value);
        }
        if (self->in.status != CAIRN_OK ||
            !cairn_cursor_adopt(
                &self->in, cairn_validation_run(self->validation, value, &rules, job->error))) {
            cairn_error_in_host_entity(job->error, &job->host, env.owner);
            return self->in.status;
        }
    }
    return CAIRN_OK;
}

static cairn_status fill_nothing(void *context, const cairn_batch *batch) {
    (void)context;
    (void)batch;
    return CAIRN_OK;
}

/* A type is content while it has a singleton. */
static cairn_status make_content(live_job *self, cairn_entity type) {
    cairn_entity_info info = cairn_host_describe(&self->host, type);
    if (info.origin == CAIRN_ORIGIN_CONTENT) {
        return CAIRN_OK;
    }
    info.origin = CAIRN_ORIGIN_CONTENT;
    return self->host.place(self->host.world, type, &info, self->error);
}

static cairn_status write_gain(live_job *self, const edit *gain) {
    const cairn_host *host = &self->host;
    const cairn_entity *entities = self->entities.items + gain->first;
    filling work = {.job = self,
                    .column = &gain->column,
                    .in = cairn_cursor_over(cairn_buffer_bytes(&gain->values), self->error)};
    CAIRN_TRY(cairn_buffer_status(&gain->values, self->error));
    if (gain->column.type) {
        const cairn_layout *layout = cairn_host_describe(host, gain->column.type).layout;
        cairn_arena *arena = &self->migrator.scratch;
        cairn_arena_reset(arena);
        CAIRN_TRY(cairn_codec_compile(arena, layout, &work.codec, self->error));
        CAIRN_TRY(cairn_validation_compile(arena, layout, &work.validation, self->error));
        CAIRN_TRY(
            host->read(host->world, entities, gain->count, refuse_owners, &work, self->error));
    }
    for (size_t i = 0; !gain->column.part.target && i < gain->count; i++) {
        CAIRN_TRY(entities[i] == gain->column.type ? make_content(self, entities[i]) : CAIRN_OK);
    }
    return host->write(host->world, entities, gain->count, &gain->column, 1,
                       work.codec ? fill : fill_nothing, &work, self->error);
}

static cairn_status write_world(live_job *self) {
    const cairn_host *host = &self->host;
    for (size_t i = 0; i < self->losses.count; i++) {
        const edit *loss = &self->losses.items[i];
        CAIRN_TRY(host->remove(host->world, self->entities.items + loss->first, loss->count,
                               &loss->column, 1, self->error));
    }
    for (size_t i = 0; i < self->gains.count; i++) {
        cairn_status status = write_gain(self, &self->gains.items[i]);
        if (status != CAIRN_OK) {
            cairn_error_in_host_part(self->error, host, self->gains.items[i].column.part);
            return status;
        }
    }
    return CAIRN_OK;
}

static cairn_status migrate(live_job *self) {
    CAIRN_TRY(cairn_migrator_open(&self->migrator, &self->host.allocator));
    self->saved.allocator = self->migrator.lent;
    self->room.allocator = self->migrator.lent;
    CAIRN_TRY(read_world(self));
    CAIRN_TRY(cairn_migrator_conclude(&self->migrator, CAIRN_OK));
    CAIRN_TRY(self->host.begin(self->host.world, self->error));
    cairn_status status = write_world(self);
    self->host.end(self->host.world, status == CAIRN_OK);
    if (status == CAIRN_OK) {
        cairn_migrator_report_drops(&self->migrator);
    }
    return status;
}

cairn_status cairn_migrate(const cairn_host *host, const cairn_migrations *migrations,
                           cairn_error *error) {
    live_job self = {.error = error};
    CAIRN_TRY(cairn_host_open(host, &self.host, error));
    CAIRN_TRY(cairn_host_check_writable(&self.host, error));
    if (!migrations) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the migrations are NULL");
    }
    self.migrator =
        (cairn_migrator){.migrations = migrations,
                         .path_of = path_of,
                         .context = &self,
                         .env = {.id_of = id_of, .entity_of = entity_of, .context = &self},
                         .error = error};
    cairn_status status = migrate(&self);
    status = status == CAIRN_OK ? status : cairn_migrator_conclude(&self.migrator, status);
    for (size_t i = 0; i < self.gains.count; i++) {
        cairn_buffer_free(&self.gains.items[i].values);
    }
    cairn_deallocate(&self.host.allocator, self.entities.items);
    cairn_migrator_close(&self.migrator);
    return status;
}
