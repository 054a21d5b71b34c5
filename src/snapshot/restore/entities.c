/* Giving each record an entity, one that the world has or a new one, parents first.
 *
 * In that order no move makes a cycle, since the new parent's ancestors are final. An entity that
 * is in the way of a name, and is bound to move or go, loses its name meanwhile. */
#include "snapshot/restore/restore.h"

enum {
    TAKES_OVER = CAIRN_DUTY_PLACE | CAIRN_DUTY_ADD | CAIRN_DUTY_ASSIGN | CAIRN_DUTY_ORDER,
    REPLACES = TAKES_OVER | CAIRN_DUTY_STRIP
};

/* Entities of one level that are waiting to be made together. */
typedef struct entity_pass {
    cairn_restorer *restorer;
    cairn_entity_info infos[CAIRN_RESTORE_BATCH];
    uint32_t records[CAIRN_RESTORE_BATCH];
    size_t count;
    cairn_arena names;
    cairn_origin copy_origin;
} entity_pass;

static cairn_status refuse_clash(const cairn_restorer *restorer, const char *what) {
    return CAIRN_FAIL(restorer->error, CAIRN_ERROR_EXISTS, "the world has an entity with this %s",
                      what);
}

/* With fresh ids, the original of a copy is there only to house what is shared. */
static cairn_role role_of(const cairn_restorer *restorer, uint32_t record) {
    cairn_role role = (cairn_role)restorer->image->records.items[record].role;
    if (role != CAIRN_ROLE_CONTENT || restorer->desc.mode != CAIRN_RESTORE_FRESH_IDS) {
        return role;
    }
    return restorer->standings[record] & CAIRN_STANDING_COPIED ? CAIRN_ROLE_OUTSIDE
                                                               : CAIRN_ROLE_DEFINITION;
}

static uint8_t duties_to(const cairn_restorer *restorer, uint32_t record, cairn_origin origin) {
    bool is_in_place = restorer->desc.mode == CAIRN_RESTORE_IN_PLACE;
    bool is_placeholder = origin == CAIRN_ORIGIN_PLACEHOLDER;
    cairn_role role = role_of(restorer, record);
    if (role == CAIRN_ROLE_CONTENT || restorer->standings[record] & CAIRN_STANDING_SELECTED) {
        return is_placeholder || (is_in_place && origin != CAIRN_ORIGIN_BUILT_IN) ? REPLACES
                                                                                  : TAKES_OVER;
    }
    if (!is_placeholder && origin != CAIRN_ORIGIN_OUTSIDE) {
        return 0;
    }
    if (role == CAIRN_ROLE_OUTSIDE) {
        return is_in_place ? CAIRN_DUTY_PLACE : 0;
    }
    return is_in_place ? REPLACES : CAIRN_DUTY_ADD | (is_placeholder ? CAIRN_DUTY_ORDER : 0);
}

static bool is_placed(const cairn_entity_info *info, const cairn_entity_info *wanted) {
    return cairn_id_equal(&info->id, &wanted->id) && info->parent == wanted->parent &&
           info->origin == wanted->origin &&
           cairn_bytes_equal(cairn_text(info->name), cairn_text(wanted->name));
}

static cairn_status bind(cairn_restorer *restorer, uint32_t record, cairn_entity existing,
                         cairn_entity_info wanted) {
    const cairn_host *host = &restorer->host;
    cairn_entity_info info = cairn_host_describe(host, existing);
    bool is_content = wanted.origin == CAIRN_ORIGIN_CONTENT;
    restorer->entities[record] = existing;
    restorer->duties[record] = duties_to(restorer, record, info.origin);
    if (!is_content && info.origin != CAIRN_ORIGIN_CONTENT) {
        wanted.origin = info.origin;
    }
    if (info.layout && !restorer->image->records.items[record].type &&
        restorer->duties[record] & CAIRN_DUTY_STRIP && is_content) {
        return CAIRN_FAIL(restorer->error, CAIRN_ERROR_LAYOUT,
                          "it is a type in the world, and not in the snapshot");
    }
    return restorer->duties[record] & CAIRN_DUTY_PLACE && !is_placed(&info, &wanted)
               ? host->place(host->world, existing, &wanted, restorer->error)
               : CAIRN_OK;
}

/* Whether the holder of the name that `record` wants can do without it. */
static bool gives_way(const cairn_restorer *restorer, uint32_t record, cairn_entity holder,
                      const cairn_entity_info *info) {
    uint32_t own_record = cairn_image_find(restorer->image, &info->id);
    if (own_record ? duties_to(restorer, own_record, info->origin) & CAIRN_DUTY_PLACE
                   : cairn_departures_find(&restorer->departures, holder)) {
        return true;
    }
    /* References hold a placeholder by its id, which binding by path would change. */
    return info->origin == CAIRN_ORIGIN_PLACEHOLDER && !info->layout &&
           duties_to(restorer, record, info->origin) & CAIRN_DUTY_PLACE;
}

/* Frees the name, or else has `*existing`, which is zero, be its holder. */
static cairn_status settle_name(cairn_restorer *restorer, uint32_t record,
                                const cairn_entity_info *wanted, cairn_entity *existing) {
    const cairn_host *host = &restorer->host;
    cairn_entity holder = host->find_child(host->world, wanted->parent, cairn_text(wanted->name));
    if (!holder || holder == *existing) {
        return CAIRN_OK;
    }
    cairn_entity_info info = cairn_host_describe(host, holder);
    if (gives_way(restorer, record, holder, &info)) {
        info.name = NULL;
        return host->place(host->world, holder, &info, restorer->error);
    }
    if (*existing || cairn_image_find(restorer->image, &info.id) ||
        (wanted->origin == CAIRN_ORIGIN_CONTENT && info.origin == CAIRN_ORIGIN_CONTENT)) {
        return refuse_clash(restorer, "path");
    }
    *existing = holder;
    return CAIRN_OK;
}

static cairn_status make_waiting(entity_pass *pass) {
    cairn_restorer *restorer = pass->restorer;
    const cairn_host *host = &restorer->host;
    cairn_entity made[CAIRN_RESTORE_BATCH];
    memset(made, 0, pass->count * sizeof *made);
    CAIRN_TRY(host->create(host->world, pass->infos, pass->count, made, restorer->error));
    for (size_t i = 0; i < pass->count; i++) {
        restorer->entities[pass->records[i]] = made[i];
        restorer->duties[pass->records[i]] = CAIRN_DUTY_MAKE | CAIRN_DUTY_ORDER;
    }
    pass->count = 0;
    cairn_arena_reset(&pass->names);
    return CAIRN_OK;
}

/* It is made as describe_saved last described it. */
static cairn_status make_later(entity_pass *pass, uint32_t record) {
    pass->records[pass->count++] = record;
    return pass->count == CAIRN_RESTORE_BATCH ? make_waiting(pass) : CAIRN_OK;
}

/* Fills the next of the infos in place, since copying one that was just written is slow. */
static cairn_status describe_saved(entity_pass *pass, uint32_t record) {
    cairn_entity_info *info = &pass->infos[pass->count];
    const cairn_restorer *restorer = pass->restorer;
    const cairn_record *saved = &restorer->image->records.items[record];
    *info = (cairn_entity_info){.parent = restorer->entities[saved->parent]};
    if (saved->flags & CAIRN_RECORD_NAMED) {
        info->name = cairn_arena_copy(&pass->names, cairn_image_name(restorer->image, record));
        return info->name ? CAIRN_OK : CAIRN_FAIL_MEMORY(restorer->error);
    }
    return CAIRN_OK;
}

static cairn_status admit_original(entity_pass *pass, uint32_t record) {
    cairn_restorer *restorer = pass->restorer;
    const cairn_record *saved = &restorer->image->records.items[record];
    if (restorer->standings[record] == CAIRN_STANDING_COPIED) {
        return CAIRN_OK;
    }
    cairn_entity_info *wanted = &pass->infos[pass->count];
    CAIRN_TRY(describe_saved(pass, record));
    bool is_content = role_of(restorer, record) == CAIRN_ROLE_CONTENT;
    wanted->id = saved->id;
    wanted->origin = is_content ? CAIRN_ORIGIN_CONTENT : CAIRN_ORIGIN_PLACEHOLDER;
    cairn_entity existing = restorer->entities[record];
    bool needs_name = wanted->name && !(restorer->duties[saved->parent] & CAIRN_DUTY_MAKE);
    if (existing) {
        cairn_origin origin = cairn_host_describe(&restorer->host, existing).origin;
        if (is_content && origin == CAIRN_ORIGIN_CONTENT &&
            restorer->desc.mode != CAIRN_RESTORE_IN_PLACE) {
            return refuse_clash(restorer, "id");
        }
        needs_name = needs_name && duties_to(restorer, record, origin) & CAIRN_DUTY_PLACE;
    }
    CAIRN_TRY(needs_name ? settle_name(restorer, record, wanted, &existing) : CAIRN_OK);
    return existing ? bind(restorer, record, existing, *wanted) : make_later(pass, record);
}

static cairn_status admit_copy(entity_pass *pass, uint32_t record) {
    const cairn_restorer *restorer = pass->restorer;
    const cairn_host *host = &restorer->host;
    if (!(restorer->standings[record] & CAIRN_STANDING_COPIED)) {
        return CAIRN_OK;
    }
    cairn_entity_info *wanted = &pass->infos[pass->count];
    CAIRN_TRY(describe_saved(pass, record));
    wanted->origin = pass->copy_origin;
    if (!cairn_restore_is_top_copy(restorer, record)) {
        return make_later(pass, record);
    }
    wanted->parent = restorer->desc.parent;
    if (wanted->name && host->find_child(host->world, wanted->parent, cairn_text(wanted->name))) {
        wanted->name = NULL;
    }
    CAIRN_TRY(make_later(pass, record));
    /* The next top entity may have had another parent, and the same name. */
    return wanted->name ? make_waiting(pass) : CAIRN_OK;
}

static cairn_status admit_all(entity_pass *pass,
                              cairn_status (*admit)(entity_pass *pass, uint32_t record)) {
    const cairn_restorer *restorer = pass->restorer;
    const cairn_levels *levels = &restorer->image->levels;
    for (size_t depth = 1; depth <= CAIRN_MAX_HIERARCHY_DEPTH; depth++) {
        for (size_t i = levels->starts[depth]; i < levels->starts[depth + 1]; i++) {
            cairn_status status = admit(pass, levels->items[i]);
            if (CAIRN_UNLIKELY(status != CAIRN_OK)) {
                return cairn_error_in_record(restorer->error, status, restorer->image,
                                             levels->items[i]);
            }
        }
        CAIRN_TRY(pass->count ? make_waiting(pass) : CAIRN_OK);
    }
    return CAIRN_OK;
}

cairn_status cairn_restore_entities(cairn_restorer *restorer) {
    entity_pass *pass = cairn_arena_allocate(&restorer->arena, 1, sizeof *pass);
    if (!pass) {
        return CAIRN_FAIL_MEMORY(restorer->error);
    }
    pass->restorer = restorer;
    pass->names.allocator = restorer->host.allocator;
    size_t missing = 0;
    for (size_t record = 1; record < restorer->image->records.count; record++) {
        missing += !restorer->entities[record];
    }
    CAIRN_TRY(cairn_restore_reserve(restorer, missing, NULL, 0));
    cairn_status status = admit_all(pass, admit_original);
    if (status == CAIRN_OK && restorer->desc.mode == CAIRN_RESTORE_FRESH_IDS) {
        cairn_origin above = cairn_host_describe(&restorer->host, restorer->desc.parent).origin;
        pass->copy_origin = above == CAIRN_ORIGIN_LOCAL ? above : CAIRN_ORIGIN_CONTENT;
        status = admit_all(pass, admit_copy);
    }
    cairn_arena_free(&pass->names);
    return status;
}
