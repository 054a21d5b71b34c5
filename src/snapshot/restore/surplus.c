/* Taking away what a world has and a snapshot lacks. */
#include "snapshot/restore/restore.h"

/* ---- Entities ---- */

static cairn_status survey(cairn_restorer *restorer, cairn_entity_list *selected) {
    for (size_t i = 0; i < selected->count; i++) {
        cairn_id id = cairn_host_describe(&restorer->host, selected->items[i]).id;
        uint32_t record = cairn_image_find(restorer->image, &id);
        if (record) {
            restorer->standings[record] = CAIRN_STANDING_SELECTED;
        } else {
            CAIRN_TRY(cairn_departures_add(&restorer->departures, selected->items[i]));
        }
    }
    selected->count = 0;
    return CAIRN_OK;
}

/* Saved entities that have left the roots come back, and bring what is below them by now. */
static cairn_status survey_with_strays(cairn_restorer *restorer, cairn_entity_list *selected,
                                       cairn_entity_list *strays) {
    const cairn_snapshot *image = restorer->image;
    CAIRN_TRY(cairn_scope_list(&restorer->scope, false, selected));
    CAIRN_TRY(survey(restorer, selected));
    if (!cairn_scope_selection(&restorer->scope)->root_count) {
        return CAIRN_OK;
    }
    for (uint32_t record = 1; record < image->records.count; record++) {
        if (image->records.items[record].role == CAIRN_ROLE_CONTENT && restorer->entities[record] &&
            !restorer->standings[record] &&
            !CAIRN_PUSH(&restorer->host.allocator, strays, restorer->entities[record])) {
            return CAIRN_FAIL_MEMORY(restorer->error);
        }
    }
    CAIRN_TRY(cairn_scope_list_below(&restorer->scope, strays, selected));
    return survey(restorer, selected);
}

cairn_status cairn_restore_survey_selection(cairn_restorer *restorer) {
    cairn_entity_list selected = {0};
    cairn_entity_list strays = {0};
    cairn_status status = survey_with_strays(restorer, &selected, &strays);
    cairn_deallocate(&restorer->host.allocator, strays.items);
    cairn_deallocate(&restorer->host.allocator, selected.items);
    return status;
}

/* Has the children go that the snapshot lacks, but no type that is outside. Under a definition,
 * those that are content are not its business. */
static cairn_status dismiss_children(cairn_restorer *restorer, cairn_entity parent,
                                     bool is_definition, cairn_entity_list *children) {
    children->count = 0;
    CAIRN_TRY(cairn_host_append_children(&restorer->host, parent, children, restorer->error));
    for (size_t i = 0; i < children->count; i++) {
        cairn_entity_info info = cairn_host_describe(&restorer->host, children->items[i]);
        if (cairn_image_find(restorer->image, &info.id) ||
            (info.origin == CAIRN_ORIGIN_CONTENT ? is_definition : info.layout != NULL)) {
            cairn_departures_keep(&restorer->departures, parent);
        } else {
            CAIRN_TRY(cairn_departures_add(&restorer->departures, children->items[i]));
        }
    }
    return CAIRN_OK;
}

static cairn_status dismiss_descendants(cairn_restorer *restorer, cairn_entity_list *children) {
    const cairn_snapshot *image = restorer->image;
    cairn_departures *departures = &restorer->departures;
    for (uint32_t record = 1; record < image->records.count; record++) {
        const cairn_record *saved = &image->records.items[record];
        if (saved->role == CAIRN_ROLE_DEFINITION && restorer->duties[record] & CAIRN_DUTY_STRIP &&
            !saved->type && cairn_image_shape(image, record)->is_prefab) {
            CAIRN_TRY(dismiss_children(restorer, restorer->entities[record], true, children));
        }
    }
    for (size_t i = 1; i < departures->all.count; i++) {
        cairn_entity entity = departures->all.items[i].entity;
        if (cairn_host_describe(&restorer->host, entity).is_registered) {
            cairn_departures_keep(departures, entity);
        }
        CAIRN_TRY(dismiss_children(restorer, entity, false, children));
    }
    return CAIRN_OK;
}

/* The members of a type that stays carry some of its layout. */
static void keep_members(cairn_departures *departures) {
    for (size_t i = 1; i < departures->all.count; i++) {
        cairn_entity entity = departures->all.items[i].entity;
        cairn_entity_info info = cairn_host_describe(departures->host, entity);
        uint32_t parent = cairn_departures_find(departures, info.parent);
        if ((!parent || departures->all.items[parent].fate != CAIRN_FATE_GONE) &&
            cairn_host_is_member(departures->host, &info)) {
            cairn_departures_keep(departures, entity);
        }
    }
}

cairn_status cairn_restore_delete_rest(cairn_restorer *restorer) {
    cairn_entity_list children = {0};
    cairn_status status = dismiss_descendants(restorer, &children);
    cairn_deallocate(&restorer->host.allocator, children.items);
    CAIRN_TRY(status);
    keep_members(&restorer->departures);
    return cairn_departures_carry_out(&restorer->departures);
}

/* ---- Parts ---- */

typedef struct strip_pass {
    cairn_restorer *restorer;
    CAIRN_ARRAY(cairn_column) extras;
    bool took_sync_mode;
} strip_pass;

/* Whether a column is of a type whose values were not asked for, or says that one is off. */
static bool is_unchosen(const cairn_restorer *restorer, const cairn_column *column) {
    const cairn_value_supply *supply = restorer->supply;
    if (!supply || !supply->chosen_types) {
        return false;
    }
    cairn_entity type = column->mark == CAIRN_MARK_OFF ? column->part.component : column->type;
    for (size_t i = 0; i < supply->chosen_type_count; i++) {
        if (supply->chosen_types[i] == type) {
            return false;
        }
    }
    return cairn_host_describe(&restorer->host, type).layout != NULL;
}

static cairn_status list_extras(void *context, const cairn_batch *batch) {
    strip_pass *pass = context;
    cairn_restorer *restorer = pass->restorer;
    cairn_scope *scope = &restorer->scope;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (cairn_restore_find_column(restorer, column) < restorer->columns.count ||
            cairn_scope_is_ephemeral(scope, column) || is_unchosen(restorer, column) ||
            cairn_scope_is_in_layout(scope, *batch->entities, column)) {
            continue;
        }
        pass->took_sync_mode |= column->part.component == cairn_scope_known(scope)->sync;
        if (!CAIRN_PUSH(&restorer->host.allocator, &pass->extras, *column)) {
            return CAIRN_FAIL_MEMORY(restorer->error);
        }
    }
    return cairn_scope_status(scope);
}

static cairn_status strip_entity(strip_pass *pass, uint32_t record) {
    cairn_restorer *restorer = pass->restorer;
    const cairn_host *host = &restorer->host;
    const cairn_entity *entity = &restorer->entities[record];
    pass->extras.count = 0;
    CAIRN_TRY(cairn_restore_take_shape(restorer, record));
    CAIRN_TRY(host->read(host->world, entity, 1, list_extras, pass, restorer->error));
    return pass->extras.count ? host->remove(host->world, entity, 1, pass->extras.items,
                                             pass->extras.count, restorer->error)
                              : CAIRN_OK;
}

static cairn_status strip_all(strip_pass *pass) {
    const cairn_restorer *restorer = pass->restorer;
    for (size_t i = 0; i < restorer->image->records.count; i++) {
        uint32_t record = restorer->by_shape[i];
        if (restorer->duties[record] & CAIRN_DUTY_STRIP) {
            CAIRN_TRY(cairn_error_in_record(restorer->error, strip_entity(pass, record),
                                            restorer->image, record));
        }
    }
    return CAIRN_OK;
}

/* Before any part is added, since an old base and a new one might make a cycle. */
cairn_status cairn_restore_strip(cairn_restorer *restorer) {
    strip_pass pass = {.restorer = restorer};
    cairn_status status = strip_all(&pass);
    /* A tag that was passed over as Ephemeral may be so no longer. */
    if (status == CAIRN_OK && pass.took_sync_mode) {
        status = strip_all(&pass);
    }
    cairn_deallocate(&restorer->host.allocator, pass.extras.items);
    return status;
}
