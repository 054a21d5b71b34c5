/* Deciding what a record asks of its entity, by that entity alone. */
#include "schema/layout.h"
#include "snapshot/patch/apply/plan.h"
#include "snapshot/restore/departures.h"

cairn_subject *cairn_applier_subject(const cairn_applier *applier, const cairn_id *id) {
    const cairn_delta_record *record = cairn_delta_find(applier->delta, id);
    return record ? &applier->subjects[record - applier->delta->records.items] : NULL;
}

cairn_status cairn_applier_find(const cairn_applier *applier, const cairn_id *id,
                                cairn_entity *entity) {
    const cairn_subject *subject = cairn_applier_subject(applier, id);
    *entity = subject ? subject->entity : 0;
    return subject || cairn_id_is_none(id)
               ? CAIRN_OK
               : applier->host.find_ids(applier->host.world, id, 1, entity, applier->run.error);
}

cairn_status cairn_applier_will_have(const cairn_applier *applier, const cairn_id *id, bool *will) {
    const cairn_subject *subject = cairn_applier_subject(applier, id);
    cairn_entity entity;
    CAIRN_TRY(cairn_applier_find(applier, id, &entity));
    *will = subject ? subject->is_made || (entity && !subject->is_deleted) : entity != 0;
    return CAIRN_OK;
}

cairn_status cairn_applier_add_misfit(cairn_applier *applier, cairn_misfit misfit) {
    return CAIRN_PUSH(&applier->run.allocator, &applier->misfits, misfit)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(applier->run.error);
}

bool cairn_subject_is_leaving(const cairn_subject *subject) {
    const cairn_delta_head *heads = subject->record->heads;
    return cairn_delta_is_reference(heads[CAIRN_DIFF_BEFORE].role) && !heads[CAIRN_DIFF_AFTER].role;
}

static cairn_status object(cairn_applier *applier, const cairn_subject *subject,
                           cairn_trouble trouble) {
    return cairn_applier_add_misfit(applier,
                                    (cairn_misfit){.trouble = trouble, .subject = subject});
}

static bool shows_parts(const cairn_delta_head *head) {
    return head->role == CAIRN_DELTA_CONTENT || head->role == CAIRN_DELTA_DEFINITION;
}

static cairn_status plan_missing(cairn_applier *applier, cairn_subject *subject) {
    const cairn_delta_head *before = &subject->record->heads[CAIRN_DIFF_BEFORE];
    const cairn_delta_head *after = &subject->record->heads[CAIRN_DIFF_AFTER];
    if (before->role == CAIRN_DELTA_CONTENT && after->role == CAIRN_DELTA_CONTENT) {
        return cairn_delta_changes(subject->record)
                   ? object(applier, subject, CAIRN_TROUBLE_NO_ENTITY)
                   : CAIRN_OK;
    }
    subject->is_made = after->role != CAIRN_DELTA_ABSENT;
    subject->takes_edits = shows_parts(after);
    subject->parent = after->parent;
    subject->name = after->name;
    subject->declares = after->layout;
    subject->origin =
        after->role == CAIRN_DELTA_CONTENT ? CAIRN_ORIGIN_CONTENT : CAIRN_ORIGIN_PLACEHOLDER;
    return CAIRN_OK;
}

static bool is_implied_by(const cairn_stored_layout *type, cairn_bytes name) {
    return type && (cairn_layout_find_member(type->layout, name) ||
                    cairn_layout_find_constant(type->layout, name));
}

static bool belongs_to_program(const cairn_host *host, const cairn_entity_info *info) {
    return info->is_registered || (cairn_host_is_member(host, info) &&
                                   cairn_host_describe(host, info->parent).is_registered);
}

/* Content that the second root lacks is deleted, and so is the child of a definition that would
 * bring it along. A member of a type only loses its parts, and then its layout implies it. Any
 * other entity is merely not mentioned any more. */
static void plan_absent(cairn_applier *applier, cairn_subject *subject,
                        const cairn_entity_info *info) {
    const cairn_delta_head *before = &subject->record->heads[CAIRN_DIFF_BEFORE];
    const cairn_subject *parent = cairn_applier_subject(applier, &before->parent);
    const cairn_delta_head *owner = parent ? &parent->record->heads[CAIRN_DIFF_AFTER] : NULL;
    bool is_brought =
        owner && owner->role == CAIRN_DELTA_DEFINITION && parent->entity &&
        before->role == CAIRN_DELTA_DEFINITION &&
        (owner->layout || cairn_scope_has_trait(&applier->scope, parent->entity, "Prefab"));
    bool goes =
        before->role == CAIRN_DELTA_CONTENT ? info->origin == CAIRN_ORIGIN_CONTENT : is_brought;
    if (goes && !(owner && owner->layout) && belongs_to_program(&applier->host, info)) {
        subject->is_retired = subject->takes_edits = subject->changes_origin = true;
        subject->origin = CAIRN_ORIGIN_OUTSIDE;
        return;
    }
    subject->takes_edits =
        goes && owner && !before->layout && is_implied_by(owner->layout, before->name);
    subject->is_deleted = goes && !subject->takes_edits;
}

static cairn_status plan_layout(cairn_applier *applier, cairn_subject *subject) {
    const cairn_delta_head *before = &subject->record->heads[CAIRN_DIFF_BEFORE];
    const cairn_delta_head *after = &subject->record->heads[CAIRN_DIFF_AFTER];
    bool has[CAIRN_DIFF_SIDES];
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        const cairn_stored_layout *layout = subject->record->heads[side].layout;
        has[side] = layout && subject->is_type
                        ? memcmp(&layout->hash, &subject->layout_hash, sizeof layout->hash) == 0
                        : !layout && !subject->is_type;
    }
    if (!shows_parts(after) || has[CAIRN_DIFF_AFTER] ||
        (subject->is_type && cairn_delta_same_type(before->layout, after->layout))) {
        return CAIRN_OK;
    }
    if (!has[CAIRN_DIFF_BEFORE] && subject->is_type && !subject->is_overwritten) {
        return object(applier, subject, CAIRN_TROUBLE_LAYOUT);
    }
    if (after->layout && cairn_host_describe(&applier->host, subject->entity).is_registered) {
        return object(applier, subject, CAIRN_TROUBLE_REGISTERED);
    }
    subject->declares = after->layout;
    return after->layout ? CAIRN_OK : object(applier, subject, CAIRN_TROUBLE_STAYS_TYPE);
}

/* The name and the parent merge apart from each other. */
static cairn_status plan_place(cairn_applier *applier, cairn_subject *subject) {
    const cairn_delta_head *before = &subject->record->heads[CAIRN_DIFF_BEFORE];
    const cairn_delta_head *after = &subject->record->heads[CAIRN_DIFF_AFTER];
    bool is_free = !before->role && subject->origin == CAIRN_ORIGIN_PLACEHOLDER;
    if (!cairn_bytes_equal(subject->name, after->name) &&
        !(before->role && cairn_bytes_equal(before->name, after->name))) {
        subject->is_renamed =
            is_free || (before->role && cairn_bytes_equal(subject->name, before->name));
        CAIRN_TRY(subject->is_renamed ? CAIRN_OK : object(applier, subject, CAIRN_TROUBLE_NAME));
    }
    if (!cairn_id_equal(&subject->parent, &after->parent) &&
        !(before->role && cairn_id_equal(&before->parent, &after->parent))) {
        subject->moves =
            is_free || (before->role && cairn_id_equal(&subject->parent, &before->parent));
        CAIRN_TRY(subject->moves ? CAIRN_OK : object(applier, subject, CAIRN_TROUBLE_PARENT));
    }
    subject->name = subject->is_renamed ? after->name : subject->name;
    subject->parent = subject->moves ? after->parent : subject->parent;
    return CAIRN_OK;
}

static cairn_status plan_present(cairn_applier *applier, cairn_subject *subject) {
    const cairn_delta_head *before = &subject->record->heads[CAIRN_DIFF_BEFORE];
    const cairn_delta_head *after = &subject->record->heads[CAIRN_DIFF_AFTER];
    cairn_entity_info info = cairn_host_describe(&applier->host, subject->entity);
    subject->parent = cairn_host_describe(&applier->host, info.parent).id;
    subject->name = cairn_text(info.name);
    subject->name.data = (const uint8_t *)cairn_arena_copy(&applier->run.arena, subject->name);
    subject->origin = info.origin;
    if (!subject->name.data) {
        return CAIRN_FAIL_MEMORY(applier->run.error);
    }
    CAIRN_TRY(cairn_applier_learn_type(applier, subject));
    if (info.origin == CAIRN_ORIGIN_BUILT_IN) {
        return CAIRN_OK;
    }
    if (!after->role) {
        plan_absent(applier, subject, &info);
        return cairn_scope_status(&applier->scope);
    }
    bool was_content = before->role == CAIRN_DELTA_CONTENT;
    bool is_content = after->role == CAIRN_DELTA_CONTENT;
    subject->takes_edits = was_content || shows_parts(after);
    subject->is_overwritten =
        info.origin == CAIRN_ORIGIN_PLACEHOLDER && !shows_parts(before) && shows_parts(after);
    CAIRN_TRY(plan_place(applier, subject));
    if (was_content != is_content && is_content != (info.origin == CAIRN_ORIGIN_CONTENT)) {
        subject->origin = is_content ? CAIRN_ORIGIN_CONTENT : CAIRN_ORIGIN_PLACEHOLDER;
        subject->changes_origin = true;
    }
    return plan_layout(applier, subject);
}

cairn_status cairn_plan_entities(cairn_applier *applier) {
    const cairn_host *host = &applier->host;
    CAIRN_EACH_SUBJECT(applier, subject) {
        subject->record = &applier->delta->records.items[subject - applier->subjects];
        CAIRN_TRY(host->find_ids(host->world, &subject->record->id, 1, &subject->entity,
                                 applier->run.error));
    }
    CAIRN_EACH_SUBJECT(applier, subject) {
        CAIRN_TRY(subject->entity ? plan_present(applier, subject)
                                  : plan_missing(applier, subject));
    }
    return CAIRN_OK;
}
