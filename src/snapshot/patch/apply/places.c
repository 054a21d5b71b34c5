/* Making the planned hierarchy a valid one, by withdrawing the changes that do not fit in it. */
#include "snapshot/patch/apply/plan.h"
#include "snapshot/restore/departures.h"

static bool takes_place(const cairn_subject *subject) {
    return subject->is_made || subject->moves || subject->is_renamed;
}

static cairn_status stay_put(cairn_applier *applier, cairn_subject *subject) {
    applier->withdrawals++;
    if (subject->is_made) {
        *subject = (cairn_subject){.record = subject->record};
        return CAIRN_OK;
    }
    cairn_entity_info info = cairn_host_describe(&applier->host, subject->entity);
    subject->is_deleted = subject->moves = subject->is_renamed = false;
    subject->evicted = 0;
    subject->parent = cairn_host_describe(&applier->host, info.parent).id;
    subject->name = cairn_text(info.name);
    subject->name.data = (const uint8_t *)cairn_arena_copy(&applier->run.arena, subject->name);
    return subject->name.data ? CAIRN_OK : CAIRN_FAIL_MEMORY(applier->run.error);
}

/* Those that wait for its name are withdrawn at once, so that a long chain of renames takes one
 * turn. An entity that the patch only describes is not missed. */
static cairn_status withdraw(cairn_applier *applier, cairn_subject *subject, cairn_trouble trouble,
                             cairn_id other) {
    while (subject && (takes_place(subject) || subject->is_deleted)) {
        cairn_subject *waiter = subject->waiter;
        if (cairn_delta_changes(subject->record)) {
            CAIRN_TRY(cairn_applier_add_misfit(
                applier, (cairn_misfit){.trouble = trouble, .subject = subject, .other = other}));
        }
        CAIRN_TRY(stay_put(applier, subject));
        trouble = CAIRN_TROUBLE_NAME_TAKEN;
        other = subject->record->id;
        subject = waiter;
    }
    return CAIRN_OK;
}

/* Or too deep. The climb ends at an ancestor that has been measured since the plan last changed. */
static cairn_status is_under_itself(const cairn_applier *applier, cairn_subject *subject,
                                    bool *is) {
    cairn_id above = subject->parent;
    size_t depth = 1;
    for (; depth <= CAIRN_MAX_HIERARCHY_DEPTH && !cairn_id_is_none(&above); depth++) {
        const cairn_subject *planned = cairn_applier_subject(applier, &above);
        if (planned && planned->depth && planned->measured_at == applier->withdrawals) {
            depth += planned->depth;
            break;
        }
        if (planned) {
            above = planned->parent;
            continue;
        }
        cairn_entity entity;
        CAIRN_TRY(cairn_applier_find(applier, &above, &entity));
        above =
            cairn_host_describe(&applier->host, cairn_host_describe(&applier->host, entity).parent)
                .id;
    }
    *is = depth > CAIRN_MAX_HIERARCHY_DEPTH;
    subject->depth = depth;
    subject->measured_at = applier->withdrawals;
    return CAIRN_OK;
}

/* A placeholder gives up its name, and so does an entity that the patch stops mentioning: the
 * second root shows that it has the name no longer. */
static cairn_status claim_name(cairn_applier *applier, cairn_subject *subject) {
    const cairn_host *host = &applier->host;
    cairn_entity parent;
    CAIRN_TRY(cairn_applier_find(applier, &subject->parent, &parent));
    if (!subject->name.size || (!parent && !cairn_id_is_none(&subject->parent))) {
        return CAIRN_OK;
    }
    cairn_entity holder = host->find_child(host->world, parent, subject->name);
    cairn_entity_info info = cairn_host_describe(host, holder);
    cairn_subject *rival = cairn_applier_subject(applier, &info.id);
    if (!holder || holder == subject->entity) {
        return CAIRN_OK;
    }
    if (rival && (rival->is_deleted || takes_place(rival))) {
        rival->waiter = subject;
        return CAIRN_OK;
    }
    if (rival ? cairn_subject_is_leaving(rival) && info.origin != CAIRN_ORIGIN_BUILT_IN
              : info.origin == CAIRN_ORIGIN_PLACEHOLDER) {
        subject->evicted = holder;
        return CAIRN_OK;
    }
    return withdraw(applier, subject, CAIRN_TROUBLE_NAME_TAKEN, info.id);
}

static cairn_status judge_place(cairn_applier *applier, cairn_subject *subject) {
    bool has_parent = true;
    if (!cairn_id_is_none(&subject->parent)) {
        CAIRN_TRY(cairn_applier_will_have(applier, &subject->parent, &has_parent));
    }
    if (!has_parent) {
        return withdraw(applier, subject, CAIRN_TROUBLE_NO_PARENT, subject->parent);
    }
    bool is_cycle;
    CAIRN_TRY(is_under_itself(applier, subject, &is_cycle));
    return is_cycle ? withdraw(applier, subject, CAIRN_TROUBLE_CYCLE, subject->parent)
                    : claim_name(applier, subject);
}

/* Below a deleted entity may go what the second root lacks, the members of types, placeholders and
 * local entities. */
static cairn_status judge_deletion(cairn_applier *applier, cairn_subject *subject) {
    const cairn_host *host = &applier->host;
    cairn_entity_list *below = &applier->entities;
    below->count = 0;
    CAIRN_TRY(cairn_host_append_children(host, subject->entity, below, applier->run.error));
    for (size_t i = 0; i < below->count; i++) {
        cairn_entity_info info = cairn_host_describe(host, below->items[i]);
        const cairn_subject *child = cairn_applier_subject(applier, &info.id);
        if (child && (child->is_deleted || child->moves)) {
            continue;
        }
        bool is_unsaved =
            info.origin == CAIRN_ORIGIN_PLACEHOLDER || info.origin == CAIRN_ORIGIN_LOCAL;
        bool may_go = child ? cairn_subject_is_leaving(child)
                            : is_unsaved || cairn_host_is_member(host, &info);
        if (!may_go) {
            return withdraw(applier, subject, CAIRN_TROUBLE_OTHER_CHILD, info.id);
        }
        CAIRN_TRY(cairn_host_append_children(host, below->items[i], below, applier->run.error));
    }
    return CAIRN_OK;
}

cairn_status cairn_plan_places(cairn_applier *applier) {
    for (bool has_withdrawn = true; has_withdrawn;) {
        has_withdrawn = false;
        CAIRN_EACH_SUBJECT(applier, subject) {
            if (subject->is_deleted || takes_place(subject)) {
                CAIRN_TRY(subject->is_deleted ? judge_deletion(applier, subject)
                                              : judge_place(applier, subject));
                has_withdrawn |= !subject->is_deleted && !takes_place(subject);
            }
        }
    }
    return CAIRN_OK;
}
