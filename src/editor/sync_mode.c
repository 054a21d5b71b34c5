/* Whether a tag, relationship or type is state, as its Sync mode says. */
#include "editor/sync_mode.h"

#include "base/bytes.h"
#include "host/access.h"
#include "schema/layout.h"

static cairn_entity find_in_sync_module(const cairn_host *host, const char *name) {
    cairn_entity module = host->find_child(host->world, 0, cairn_text("sync"));
    return module ? host->find_child(host->world, module, cairn_text(name)) : 0;
}

cairn_sync_entities cairn_sync_entities_find(const cairn_host *host) {
    return (cairn_sync_entities){
        find_in_sync_module(host, "Sync"),
        {[CAIRN_SYNC_SYNCED] = find_in_sync_module(host, "Synced"),
         [CAIRN_SYNC_LATEST_ONLY] = find_in_sync_module(host, "LatestOnly"),
         [CAIRN_SYNC_EPHEMERAL] = find_in_sync_module(host, "Ephemeral")}};
}

typedef struct mode_search {
    const cairn_sync_entities *known;
    cairn_sync_mode *mode;
} mode_search;

static cairn_status read_mode(void *context, const cairn_batch *batch) {
    const mode_search *search = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (column->part.component != search->known->sync || !column->part.target ||
            column->mark != CAIRN_MARK_NONE) {
            continue;
        }
        for (size_t mode = 0; mode < CAIRN_COUNT(search->known->modes); mode++) {
            if (column->part.target == search->known->modes[mode]) {
                *search->mode = (cairn_sync_mode)mode;
            }
        }
    }
    return CAIRN_OK;
}

/* A member's own mode speaks of its values, not of its use as a tag. */
static bool is_member(const cairn_host *host, const cairn_entity_info *info) {
    const cairn_layout *owner = info->name ? cairn_host_describe(host, info->parent).layout : NULL;
    return owner && cairn_layout_find_member(owner, cairn_text(info->name));
}

cairn_status cairn_sync_mode_of(const cairn_host *host, const cairn_sync_entities *known,
                                cairn_entity entity, cairn_sync_mode *mode, cairn_error *error) {
    cairn_entity_info info = cairn_host_describe(host, entity);
    if (info.layout) {
        *mode = info.layout->kind == CAIRN_KIND_RUNTIME ? CAIRN_SYNC_EPHEMERAL : info.layout->sync;
        return CAIRN_OK;
    }
    *mode = CAIRN_SYNC_SYNCED;
    return is_member(host, &info)
               ? CAIRN_OK
               : host->read(host->world, &entity, 1, read_mode, &(mode_search){known, mode}, error);
}
