/* Changing the world as planned, in an order in which every step is valid. */
#include "snapshot/patch/apply/plan.h"
#include "snapshot/restore/departures.h"

static cairn_status set_aside(const cairn_applier *applier, cairn_entity entity,
                              bool keeps_parent) {
    const cairn_host *host = &applier->host;
    cairn_entity_info info = cairn_host_describe(host, entity);
    info.name = NULL;
    info.parent = keeps_parent ? info.parent : 0;
    return host->place(host->world, entity, &info, applier->run.error);
}

/* Whether a definition that the first root did not mention brings its children into the second. */
static bool brings_children(const cairn_applier *applier, const cairn_subject *subject) {
    const cairn_delta_head *heads = subject->record->heads;
    if (!subject->is_overwritten || heads[CAIRN_DIFF_BEFORE].role ||
        heads[CAIRN_DIFF_AFTER].role != CAIRN_DELTA_DEFINITION) {
        return false;
    }
    cairn_delta_edits edits = cairn_delta_edits_of(applier->delta, subject->record);
    cairn_delta_key prefab = {.first = applier->run.known.prefab};
    bool brings = heads[CAIRN_DIFF_AFTER].layout != NULL;
    for (size_t i = 0; i < edits.count; i++) {
        brings |= cairn_delta_compare_keys(&edits.items[i].key, &prefab) == 0;
    }
    return brings;
}

/* These were left from some earlier root. They are not deleted, since content may lie below them.
 */
static cairn_status disown_stale_children(cairn_applier *applier, const cairn_subject *parent) {
    const cairn_host *host = &applier->host;
    cairn_entity_list *children = &applier->entities;
    children->count = 0;
    CAIRN_TRY(cairn_host_append_children(host, parent->entity, children, applier->run.error));
    for (size_t i = 0; i < children->count; i++) {
        cairn_entity_info info = cairn_host_describe(host, children->items[i]);
        if (info.origin == CAIRN_ORIGIN_PLACEHOLDER && !cairn_applier_subject(applier, &info.id) &&
            !cairn_host_is_member(host, &info)) {
            CAIRN_TRY(set_aside(applier, children->items[i], false));
        }
    }
    return CAIRN_OK;
}

/* Once each entity has lost the parent and the name that it will not keep, the hierarchy is a part
 * of the wanted one. No later step can then meet a cycle or a taken name. */
static cairn_status make_room(cairn_applier *applier) {
    CAIRN_EACH_SUBJECT(applier, subject) {
        if (subject->moves || subject->is_renamed) {
            CAIRN_TRY(set_aside(applier, subject->entity, !subject->moves));
        }
        CAIRN_TRY(brings_children(applier, subject) ? disown_stale_children(applier, subject)
                                                    : CAIRN_OK);
        CAIRN_TRY(subject->evicted ? set_aside(applier, subject->evicted, true) : CAIRN_OK);
    }
    return CAIRN_OK;
}

cairn_status cairn_applier_destroy_listed(cairn_applier *applier) {
    const cairn_host *host = &applier->host;
    cairn_entity_list *all = &applier->entities;
    for (size_t i = 0; i < all->count; i++) {
        CAIRN_TRY(cairn_host_append_children(host, all->items[i], all, applier->run.error));
    }
    for (size_t i = 0; i < all->count / 2; i++) {
        cairn_entity swapped = all->items[i];
        all->items[i] = all->items[all->count - 1 - i];
        all->items[all->count - 1 - i] = swapped;
    }
    return all->count ? host->destroy(host->world, all->items, all->count, applier->run.error)
                      : CAIRN_OK;
}

static bool has_deleted_ancestor(const cairn_applier *applier, cairn_entity entity) {
    cairn_entity_info info = cairn_host_describe(&applier->host, entity);
    while (info.parent) {
        info = cairn_host_describe(&applier->host, info.parent);
        const cairn_subject *ancestor = cairn_applier_subject(applier, &info.id);
        if (ancestor && ancestor->is_deleted) {
            return true;
        }
    }
    return false;
}

static cairn_status delete_entities(cairn_applier *applier) {
    applier->entities.count = 0;
    CAIRN_EACH_SUBJECT(applier, subject) {
        if (subject->is_deleted && !has_deleted_ancestor(applier, subject->entity) &&
            !CAIRN_PUSH(&applier->host.allocator, &applier->entities, subject->entity)) {
            return CAIRN_FAIL_MEMORY(applier->run.error);
        }
    }
    CAIRN_TRY(cairn_applier_destroy_listed(applier));
    CAIRN_EACH_SUBJECT(applier, subject) {
        cairn_id id = cairn_host_describe(&applier->host, subject->entity).id;
        subject->entity = cairn_id_is_none(&id) ? 0 : subject->entity;
    }
    return CAIRN_OK;
}

/* Its parent comes first. Planning has seen to it that the chain ends within the depth limit. */
static cairn_status place(cairn_applier *applier, cairn_subject *subject) {
    if (!subject || subject->is_placed ||
        !(subject->is_made || subject->moves || subject->is_renamed || subject->changes_origin)) {
        return CAIRN_OK;
    }
    subject->is_placed = true;
    CAIRN_TRY(place(applier, cairn_applier_subject(applier, &subject->parent)));
    applier->text.size = 0;
    cairn_buffer_append(&applier->text, subject->name.data, subject->name.size);
    cairn_entity_info info = {.id = subject->record->id,
                              .name = subject->name.size ? cairn_buffer_terminate(&applier->text)
                                                         : NULL,
                              .origin = subject->origin};
    CAIRN_TRY(cairn_buffer_status(&applier->text, applier->run.error));
    CAIRN_TRY(cairn_applier_find(applier, &subject->parent, &info.parent));
    const cairn_host *host = &applier->host;
    return subject->is_made
               ? host->create(host->world, &info, 1, &subject->entity, applier->run.error)
               : host->place(host->world, subject->entity, &info, applier->run.error);
}

cairn_status cairn_carry_out(cairn_applier *applier) {
    CAIRN_TRY(cairn_carry_out_removals(applier));
    CAIRN_TRY(make_room(applier));
    CAIRN_TRY(delete_entities(applier));
    CAIRN_EACH_SUBJECT(applier, subject) {
        CAIRN_TRY(place(applier, subject));
    }
    CAIRN_TRY(cairn_carry_out_types(applier));
    CAIRN_TRY(cairn_carry_out_writes(applier));
    return cairn_carry_out_orders(applier);
}
