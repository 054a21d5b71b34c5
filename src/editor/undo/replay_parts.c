/* Giving entities the parts that a patch asks for. */
#include "editor/undo/codecs.h"
#include "editor/undo/latest.h"
#include "editor/undo/replay.h"
#include "host/path.h"

typedef struct part_pass {
    const cairn_replayer *replayer;
    cairn_codecs codecs;
    cairn_codec_env env;
    cairn_status lookup_status; /* Of the references in a value. */

    /* Those of one entity, side by side. */
    CAIRN_ARRAY(cairn_column) columns;
    CAIRN_ARRAY(cairn_held_part) parts;

    cairn_buffer current;
    cairn_buffer merged;
} part_pass;

/* ---- Values ---- */

static cairn_entity entity_of(void *context, const cairn_id *id) {
    part_pass *pass = context;
    cairn_entity entity = 0;
    if (pass->lookup_status == CAIRN_OK) {
        pass->lookup_status = cairn_replay_find(pass->replayer, id, &entity);
    }
    return entity ? entity : cairn_dead_handle_in(id);
}

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    const part_pass *pass = context;
    *id = cairn_host_describe(pass->replayer->host, entity).id;
    *id = cairn_id_is_none(id) ? cairn_id_for_dead_handle(entity) : *id;
    return true;
}

static cairn_status keep_latest_members(part_pass *pass, const cairn_type_codec *codec,
                                        const void *value, cairn_bytes *wanted) {
    cairn_error *error = pass->replayer->error;
    pass->current.size = 0;
    pass->merged.size = 0;
    CAIRN_TRY(cairn_codec_encode(codec->codec, value, &pass->env, &pass->current, error));
    CAIRN_TRY(cairn_buffer_status(&pass->current, error));
    cairn_keep_latest_members(codec->layout, *wanted, cairn_buffer_bytes(&pass->current),
                              &pass->merged);
    *wanted = cairn_buffer_bytes(&pass->merged);
    return cairn_buffer_status(&pass->merged, error);
}

static cairn_status assign(part_pass *pass, const cairn_held_part *part,
                           const cairn_column *column) {
    const cairn_replayer *replayer = pass->replayer;
    cairn_type_codec codec;
    CAIRN_TRY(
        cairn_codecs_get(&pass->codecs, replayer->host, column->type, &codec, replayer->error));
    void *value = cairn_column_value(column, 0);
    cairn_bytes wanted = part->value;
    if (part->flags & CAIRN_HELD_LATEST_MEMBERS) {
        CAIRN_TRY(keep_latest_members(pass, &codec, value, &wanted));
    }
    cairn_cursor in = cairn_cursor_over(wanted, replayer->error);
    cairn_codec_decode(codec.codec, &in, &pass->env, value);
    return in.status != CAIRN_OK ? in.status : pass->lookup_status;
}

static cairn_status fill(void *context, const cairn_batch *batch) {
    part_pass *pass = context;
    const cairn_replayer *replayer = pass->replayer;
    pass->env.owner = batch->entities[0];
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        cairn_status status = column->type ? assign(pass, &pass->parts.items[i], column) : CAIRN_OK;
        if (status != CAIRN_OK) {
            cairn_error_in_host_entity(replayer->error, replayer->host, pass->env.owner);
            cairn_error_in_host_part(replayer->error, replayer->host, column->part);
            return status;
        }
    }
    return CAIRN_OK;
}

/* ---- Parts ---- */

/* A part that names an entity which the world does not have is passed over. */
static cairn_status add_column(part_pass *pass, const cairn_held_part *part,
                               cairn_part_class which) {
    const cairn_replayer *replayer = pass->replayer;
    cairn_column column = {.mark = (cairn_mark)part->name.mark};
    CAIRN_TRY(cairn_replay_find(replayer, &part->name.first, &column.part.component));
    CAIRN_TRY(cairn_replay_find(replayer, &part->name.second, &column.part.target));
    if (part->flags & CAIRN_HELD_VALUE) {
        column.type =
            part->flags & CAIRN_HELD_FIRST_IS_TYPE ? column.part.component : column.part.target;
    }
    bool exists =
        column.part.component && (column.part.target || cairn_id_is_none(&part->name.second));
    bool is_built_in =
        !column.type &&
        cairn_host_describe(replayer->host, column.part.component).origin == CAIRN_ORIGIN_BUILT_IN;
    if (!exists || is_built_in != (which == CAIRN_PARTS_BUILT_IN)) {
        return CAIRN_OK;
    }
    const cairn_allocator *allocator = &replayer->host->allocator;
    return CAIRN_PUSH(allocator, &pass->columns, column) &&
                   CAIRN_PUSH(allocator, &pass->parts, *part)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(replayer->error);
}

static cairn_status change_entity(part_pass *pass, const cairn_replay_target *target,
                                  cairn_part_class which, bool removes) {
    pass->columns.count = 0;
    pass->parts.count = 0;
    cairn_bytes parts = target->record.parts;
    for (cairn_held_part part; cairn_held_part_take(&parts, &part);) {
        if (((part.flags & CAIRN_HELD_ABSENT) != 0) == removes) {
            CAIRN_TRY(add_column(pass, &part, which));
        }
    }
    const cairn_host *host = pass->replayer->host;
    const cairn_column *columns = pass->columns.items;
    size_t count = pass->columns.count;
    cairn_error *error = pass->replayer->error;
    if (count == 0) {
        return CAIRN_OK;
    }
    return removes
               ? host->remove(host->world, &target->entity, 1, columns, count, error)
               : host->write(host->world, &target->entity, 1, columns, count, fill, pass, error);
}

static cairn_status run_pass(const cairn_replayer *replayer, cairn_part_class which, bool removes) {
    const cairn_allocator *allocator = &replayer->host->allocator;
    part_pass pass = {.replayer = replayer,
                      .codecs.arena.allocator = *allocator,
                      .env = {.id_of = id_of, .entity_of = entity_of, .allocator = allocator},
                      .current.allocator = *allocator,
                      .merged.allocator = *allocator};
    pass.env.context = &pass;
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; status == CAIRN_OK && i < replayer->targets.count; i++) {
        if (replayer->targets.items[i].entity) {
            status = change_entity(&pass, &replayer->targets.items[i], which, removes);
        }
    }
    cairn_codecs_free(&pass.codecs);
    cairn_deallocate(allocator, pass.columns.items);
    cairn_deallocate(allocator, pass.parts.items);
    cairn_buffer_free(&pass.current);
    cairn_buffer_free(&pass.merged);
    return status;
}

cairn_status cairn_replay_removals(const cairn_replayer *replayer, cairn_part_class which) {
    return run_pass(replayer, which, true);
}

cairn_status cairn_replay_writes(const cairn_replayer *replayer, cairn_part_class which) {
    return run_pass(replayer, which, false);
}
