/* Setting a record's edits against the parts that its entity has. */
#include "host/path.h"
#include "snapshot/diff/sort.h"
#include "snapshot/patch/apply/plan.h"

/* One entity's turn. */
typedef struct turn {
    cairn_applier *applier;
    cairn_subject *subject;
    cairn_id missing; /* The first entity that a new value needs and the world will lack. */
} turn;

/* ---- What the world has ---- */

static cairn_status list_found(void *context, const cairn_batch *batch) {
    cairn_applier *applier = context;
    const cairn_host *host = &applier->host;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (cairn_scope_is_ephemeral(&applier->scope, column) ||
            cairn_scope_is_in_layout(&applier->scope, *batch->entities, column)) {
            continue;
        }
        cairn_found_part part = {.key = {(uint8_t)column->mark,
                                         cairn_host_describe(host, column->part.component).id,
                                         cairn_host_describe(host, column->part.target).id}};
        if (column->type) {
            bool is_first = column->type == column->part.component;
            part.type =
                cairn_applier_subject(applier, is_first ? &part.key.first : &part.key.second);
            part.value = cairn_column_value(column, 0);
        }
        if (!CAIRN_PUSH(&host->allocator, &applier->found, part)) {
            return CAIRN_FAIL_MEMORY(applier->run.error);
        }
    }
    return cairn_scope_status(&applier->scope);
}

static cairn_bytes key_of(const void *item, cairn_diff_key *room) {
    (void)room;
    const cairn_found_part *part = item;
    return cairn_bytes_at(&part->key, sizeof part->key);
}

static cairn_status read_parts(cairn_applier *applier, cairn_entity entity) {
    applier->found.count = 0;
    if (entity) {
        CAIRN_TRY(applier->host.read(applier->host.world, &entity, 1, list_found, applier,
                                     applier->run.error));
    }
    return CAIRN_DIFF_SORT(&applier->run, &applier->found, key_of);
}

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    *id = cairn_host_describe(context, entity).id;
    return !cairn_id_is_none(id);
}

/* The bytes last until the next call. */
static cairn_status encode(const turn *at, const cairn_found_part *part, cairn_bytes *bytes) {
    cairn_applier *applier = at->applier;
    *bytes = part ? cairn_delta_presence() : cairn_bytes_at(NULL, 0);
    if (!part || !part->value) {
        return CAIRN_OK;
    }
    cairn_codec_env env = {.id_of = id_of,
                           .context = &applier->host,
                           .allocator = &applier->host.allocator,
                           .owner = at->subject->entity};
    applier->text.size = 0;
    CAIRN_TRY(cairn_codec_encode(part->type->codec, part->value, &env, &applier->text,
                                 applier->run.error));
    *bytes = cairn_buffer_bytes(&applier->text);
    return cairn_buffer_status(&applier->text, applier->run.error);
}

static bool has_layout(const cairn_subject *type, const cairn_stored_layout *layout) {
    return type && type->is_type &&
           memcmp(&type->layout_hash, &layout->hash, sizeof layout->hash) == 0;
}

/* Whether the part has the type, or the lack of one, that a side which has the part gives it. */
static bool is_typed_as(const cairn_found_part *part, const cairn_delta_value *side) {
    if (side->type) {
        return has_layout(part->type, side->type);
    }
    return side->bytes.size && !part->value;
}

/* ---- Judging ---- */

static cairn_status object(const turn *at, cairn_trouble trouble, const cairn_delta_edit *edit,
                           cairn_bytes found) {
    cairn_applier *applier = at->applier;
    found.data = (const uint8_t *)cairn_arena_copy(&applier->run.arena, found);
    return found.data ? cairn_applier_add_misfit(applier,
                                                 (cairn_misfit){trouble, at->subject, *edit, found,
                                                                CAIRN_DIFF_BEFORE, at->missing})
                      : CAIRN_FAIL_MEMORY(applier->run.error);
}

static cairn_status object_to_value(void *context, const cairn_delta_edit *edit,
                                    cairn_bytes found) {
    bool is_expected = cairn_bytes_equal(found, edit->values[CAIRN_DIFF_BEFORE].bytes);
    return object(context, is_expected ? CAIRN_TROUBLE_NO_ROOM : CAIRN_TROUBLE_VALUE, edit, found);
}

static cairn_status require_entity(turn *at, const cairn_id *id) {
    bool will_have = true;
    if (!cairn_id_is_none(id) && cairn_id_is_none(&at->missing)) {
        CAIRN_TRY(cairn_applier_will_have(at->applier, id, &will_have));
    }
    at->missing = will_have ? at->missing : *id;
    return CAIRN_OK;
}

/* An entity that the patch deletes is another matter: a reference to it just becomes null. */
static void require_referent(void *context, const cairn_id *id, cairn_cursor *in) {
    turn *at = context;
    const cairn_subject *referent = cairn_applier_subject(at->applier, id);
    cairn_status status = referent && referent->is_deleted ? CAIRN_OK : require_entity(at, id);
    if (status != CAIRN_OK) {
        (void)cairn_cursor_stop(in, status);
    }
}

static cairn_status act(const turn *at, cairn_action action) {
    cairn_applier *applier = at->applier;
    return CAIRN_PUSH(&applier->run.allocator, &applier->actions, action)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(applier->run.error);
}

static bool gets_layout(const cairn_applier *applier, const cairn_id *id) {
    const cairn_subject *subject = cairn_applier_subject(applier, id);
    return subject && subject->declares;
}

static cairn_status take_away(const turn *at, const cairn_found_part *part) {
    cairn_applier *applier = at->applier;
    cairn_action action = {.kind = CAIRN_ACTION_TAKE, .subject = at->subject, .key = part->key};
    if (part->type) {
        part->type->values_given_up++;
    }
    if ((part->type || !part->value) &&
        (gets_layout(applier, &part->key.first) || gets_layout(applier, &part->key.second))) {
        action.kind = CAIRN_ACTION_TAKE_FIRST;
        action.type = part->type;
        CAIRN_TRY(encode(at, part, &action.value));
        action.value.data = (const uint8_t *)cairn_arena_copy(&applier->run.arena, action.value);
        CAIRN_TRY(action.value.data ? CAIRN_OK : CAIRN_FAIL_MEMORY(applier->run.error));
    }
    return act(at, action);
}

/* Whether a value can be given to the entity. If not, it adds the misfit. */
static cairn_status can_give(turn *at, const cairn_delta_edit *edit, cairn_delta_value value,
                             bool *can) {
    cairn_applier *applier = at->applier;
    CAIRN_TRY(require_entity(at, &edit->key.first));
    CAIRN_TRY(require_entity(at, &edit->key.second));
    const cairn_subject *type =
        cairn_applier_subject(applier, value.type ? &value.type->layout->id : &edit->key.first);
    bool fits = edit->key.aspect != CAIRN_MARK_NONE || !cairn_id_is_none(&edit->key.second) ||
                !type || !(type->is_type || type->declares);
    if (value.type) {
        cairn_cursor in = cairn_cursor_over(value.bytes, applier->run.error);
        cairn_codec_check(value.type->codec, &in,
                          &(cairn_codec_env){.on_reference = require_referent,
                                             .context = at,
                                             .allocator = &applier->run.allocator});
        CAIRN_TRY(cairn_cbor_finish(&in));
        fits = type && (type->declares ? cairn_delta_same_type(type->declares, value.type)
                                       : has_layout(type, value.type));
    }
    bool lacks = !cairn_id_is_none(&at->missing);
    *can = fits && !lacks;
    return *can ? CAIRN_OK
                : object(at, lacks ? CAIRN_TROUBLE_NO_REFERENT : CAIRN_TROUBLE_LAYOUT, edit,
                         cairn_bytes_at(NULL, 0));
}

/* `part` is NULL if the entity lacks it. */
static cairn_status replace(turn *at, const cairn_delta_edit *edit, const cairn_found_part *part,
                            cairn_delta_value value) {
    bool can = true;
    CAIRN_TRY(value.bytes.size ? can_give(at, edit, value, &can) : CAIRN_OK);
    if (can && part && !is_typed_as(part, &value)) {
        CAIRN_TRY(take_away(at, part));
    }
    const cairn_subject *type =
        value.type ? cairn_applier_subject(at->applier, &value.type->layout->id) : NULL;
    return can && value.bytes.size ? act(at, (cairn_action){CAIRN_ACTION_GIVE, at->subject,
                                                            edit->key, type, value.bytes})
                                   : CAIRN_OK;
}

static cairn_status judge_whole(turn *at, const cairn_delta_edit *edit,
                                const cairn_found_part *part, cairn_bytes found) {
    bool is[CAIRN_DIFF_SIDES];
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        is[side] = (!part || is_typed_as(part, &edit->values[side])) &&
                   cairn_bytes_equal(found, edit->values[side].bytes);
    }
    if (is[CAIRN_DIFF_BEFORE]) {
        return replace(at, edit, part, edit->values[CAIRN_DIFF_AFTER]);
    }
    if (is[CAIRN_DIFF_AFTER]) {
        return CAIRN_OK;
    }
    bool is_typed_as_wanted = part && !is_typed_as(part, &edit->values[CAIRN_DIFF_BEFORE]);
    CAIRN_TRY(object(at, CAIRN_TROUBLE_VALUE, edit, found));
    at->applier->misfits.items[at->applier->misfits.count - 1].found_as =
        is_typed_as_wanted ? CAIRN_DIFF_AFTER : CAIRN_DIFF_BEFORE;
    return CAIRN_OK;
}

static bool is_singleton(const cairn_subject *subject, const cairn_delta_key *key) {
    return !key->aspect && cairn_id_equal(&key->first, &subject->record->id) &&
           cairn_id_is_none(&key->second);
}

static cairn_status judge_edits(turn *at, cairn_delta_edits edits, const cairn_found_part *part) {
    const cairn_delta_edit *first = edits.items;
    cairn_delta_value wanted = first->values[CAIRN_DIFF_AFTER];
    cairn_delta_edit whole = {.key = first->key};
    at->missing = (cairn_id){{0}};
    if (at->subject->is_retired && !is_singleton(at->subject, &first->key)) {
        return CAIRN_OK;
    }
    if (at->subject->is_overwritten) {
        return replace(at, &whole, part, wanted);
    }
    if (part && !is_typed_as(part, &first->values[CAIRN_DIFF_BEFORE]) &&
        !is_typed_as(part, &wanted)) {
        return object(at, CAIRN_TROUBLE_LAYOUT, &whole, cairn_bytes_at(NULL, 0));
    }
    cairn_bytes found;
    CAIRN_TRY(encode(at, part, &found));
    if (!first->path.size) {
        return judge_whole(at, first, part, found);
    }
    cairn_rewriter *rewriter = &at->applier->rewriter;
    rewriter->on_misfit = object_to_value;
    rewriter->context = at;
    CAIRN_TRY(cairn_rewrite(rewriter, CAIRN_DIFF_AFTER, wanted.type->layout, edits, 0, found,
                            &wanted.bytes));
    return cairn_bytes_equal(found, wanted.bytes) ? CAIRN_OK : replace(at, &whole, part, wanted);
}

/* A part that no edit speaks of. */
static cairn_status judge_other(turn *at, const cairn_found_part *part) {
    if (at->subject->is_overwritten) {
        return take_away(at, part);
    }
    at->missing = (cairn_id){{0}};
    return at->subject->is_deleted
               ? object(at, CAIRN_TROUBLE_OTHER_PART, &(cairn_delta_edit){.key = part->key},
                        cairn_bytes_at(NULL, 0))
               : CAIRN_OK;
}

static cairn_status judge_entity(cairn_applier *applier, cairn_subject *subject) {
    turn at = {.applier = applier, .subject = subject};
    cairn_delta_edits rest = cairn_delta_edits_of(applier->delta, subject->record);
    CAIRN_TRY(read_parts(applier, subject->entity));
    const cairn_found_part *parts = applier->found.items;
    size_t count = applier->found.count;
    size_t next = 0;
    while (rest.count && rest.items->key.aspect != CAIRN_DELTA_ORDER) {
        const cairn_delta_key *key = &rest.items->key;
        for (; next < count && cairn_delta_compare_keys(&parts[next].key, key) < 0; next++) {
            CAIRN_TRY(judge_other(&at, &parts[next]));
        }
        bool has = next < count && cairn_delta_compare_keys(&parts[next].key, key) == 0;
        CAIRN_TRY(judge_edits(&at, cairn_delta_take(&rest, key, cairn_bytes_at(NULL, 0)),
                              has ? &parts[next++] : NULL));
    }
    for (; next < count; next++) {
        CAIRN_TRY(judge_other(&at, &parts[next]));
    }
    return CAIRN_OK;
}

static cairn_status judge(cairn_applier *applier, cairn_subject *subject) {
    cairn_status status = judge_entity(applier, subject);
    if (status != CAIRN_OK && subject->entity) {
        cairn_error_in_host_entity(applier->run.error, &applier->host, subject->entity);
    }
    return status;
}

cairn_status cairn_plan_deletions(cairn_applier *applier) {
    CAIRN_EACH_SUBJECT(applier, subject) {
        size_t misfits = applier->misfits.count;
        CAIRN_TRY(subject->is_deleted || subject->is_retired ? judge(applier, subject) : CAIRN_OK);
        if (applier->misfits.count != misfits) {
            subject->is_deleted = subject->takes_edits = subject->changes_origin = false;
        }
    }
    return CAIRN_OK;
}

/* What is about to be deleted, or is a placeholder that no root shows any more, must not stand in
 * the way of a new layout. */
static cairn_status give_up_stale_values(cairn_applier *applier, cairn_subject *subject) {
    CAIRN_TRY(read_parts(applier, subject->entity));
    for (size_t i = 0; i < applier->found.count; i++) {
        const cairn_found_part *part = &applier->found.items[i];
        if (part->type ? part->type->declares || part->type->is_deleted
                       : cairn_id_is_none(&part->key.second) && !part->key.aspect &&
                             gets_layout(applier, &part->key.first)) {
            CAIRN_TRY(take_away(&(turn){.applier = applier, .subject = subject}, part));
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_plan_parts(cairn_applier *applier) {
    applier->actions.count = 0;
    CAIRN_EACH_SUBJECT(applier, subject) {
        subject->values_held = subject->values_given_up = 0;
    }
    CAIRN_EACH_SUBJECT(applier, subject) {
        if (subject->takes_edits && (subject->record->edit_count || subject->is_overwritten)) {
            CAIRN_TRY(judge(applier, subject));
        } else if (subject->is_deleted ||
                   (!subject->takes_edits && subject->origin == CAIRN_ORIGIN_PLACEHOLDER)) {
            CAIRN_TRY(give_up_stale_values(applier, subject));
        }
    }
    return CAIRN_OK;
}
