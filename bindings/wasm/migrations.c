/* The exports for types that have changed. */
#include "session.h"

static void note_dropped(void *context, const char *type, const char *member, size_t count) {
    (void)context;
    reply_number(NOTE_DROPPED);
    reply_text(type);
    reply_text(member);
    reply_number(count);
}

EXPORT(js_migrations_new, const char *name, const char *rules, size_t size,
       cairn_unknown_types unknown_types) {
    cairn_migrations_desc desc = CAIRN_DESC(cairn_migrations_desc, .unknown_types = unknown_types,
                                            .on_dropped = note_dropped);
    cairn_migrations *migrations;
    TRY(cairn_migrations_new(&desc, &migrations, &call_error));
    reply_number((uintptr_t)migrations);
    cairn_status status =
        cairn_migrations_add(migrations, name, size ? rules : "", size, &call_error);
    status = status == CAIRN_OK ? reply_status() : status;
    if (status != CAIRN_OK) {
        cairn_migrations_free(migrations);
    }
    return status;
}

EXPORT(js_migrations_free, cairn_migrations *migrations) {
    cairn_migrations_free(migrations);
    return CAIRN_OK;
}

EXPORT(js_migrate, const session *self, const cairn_migrations *migrations) {
    return cairn_migrate(self->host, migrations, &call_error);
}

/* The path is that of the type at hand. */
static void reply_difference(void *context, const cairn_layout_difference *difference) {
    (void)context;
    reply_bytes(call_output.data, call_output.size);
    reply_number(difference->verdict);
    reply_text(difference->member);
    reply_text(difference->reason);
}

static cairn_status compare_type(const cairn_layout *before, const cairn_layout *after) {
    cairn_verdict verdict = CAIRN_VERDICT_SAFE;
    if (before && after) {
        cairn_compare_desc desc = CAIRN_DESC(cairn_compare_desc, .on_difference = reply_difference);
        return cairn_layout_compare(before, after, &desc, &verdict, &call_error);
    }
    if (before && before->sync != CAIRN_SYNC_EPHEMERAL) {
        verdict = CAIRN_VERDICT_NEEDS_MIGRATION;
    }
    const char *reason = after ? "the type is new" : "the type is removed or renamed";
    reply_difference(NULL, &(cairn_layout_difference){verdict, "", reason});
    return CAIRN_OK;
}

/* Compares the types of `self` with their namesakes. Of the later world, only new ones are left. */
static cairn_status compare_types(const session *self, const session *other, bool is_later) {
    cairn_entity *entities;
    size_t count;
    TRY(session_list_entities(self, &entities, &count));
    for (size_t i = 0; i < count; i++) {
        const cairn_layout *own = cairn_type_layout(self->world, entities[i]);
        if (!own) {
            continue;
        }
        call_output.size = 0;
        TRY(cairn_path_write(self->host, entities[i], &call_output, &call_error));
        const cairn_layout *namesake = cairn_type_layout(
            other->world, cairn_lookup(other->world, (const char *)call_output.data));
        if (!is_later || !namesake) {
            TRY(is_later ? compare_type(NULL, own) : compare_type(own, namesake));
        }
    }
    return CAIRN_OK;
}

EXPORT(js_compare, const session *before, const session *after) {
    TRY(compare_types(before, after, false));
    return compare_types(after, before, true);
}
