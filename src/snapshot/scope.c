/* What a selection takes in of a world. */
#include "snapshot/scope.h"

#include "host/selection.h"
#include "snapshot/track/exclusions.h"

cairn_status cairn_scope_open(cairn_scope *scope, const cairn_host *host,
                              const cairn_selection *selection, cairn_error *error) {
    cairn_tracker *tracker = &scope->tracker;
    CAIRN_TRY(cairn_tracker_open(tracker, host,
                                 &CAIRN_DESC(cairn_tracker_desc, .selection = selection), error));
    cairn_id tag = cairn_host_describe(&tracker->host, tracker->selection.tag).id;
    if (tracker->selection.tag && cairn_id_is_none(&tag)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the selection's tag is not alive");
    }
    tracker->error = error;
    tracker->outline.known = cairn_known_entities_find(&tracker->host);
    (void)cairn_nodes_start(tracker, 1);
    return cairn_scope_status(scope);
}

void cairn_scope_close(cairn_scope *scope) {
    cairn_tracker_close(&scope->tracker);
}

static cairn_status list_candidates(const cairn_tracker *tracker, const cairn_entity_list *roots,
                                    cairn_entity_list *selected) {
    const cairn_host *host = &tracker->host;
    if (tracker->selection.root_count && !roots->count) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_select_below(host, roots->items, roots->count, selected, tracker->error));
    return cairn_select_tagged(host, tracker->selection.tag, selected, tracker->error);
}

cairn_status cairn_scope_list_below(cairn_scope *scope, const cairn_entity_list *roots,
                                    cairn_entity_list *selected) {
    cairn_tracker *tracker = &scope->tracker;
    const cairn_host *host = &tracker->host;
    CAIRN_TRY(list_candidates(tracker, roots, selected));
    size_t kept = 0;
    for (size_t i = 0; i < selected->count && cairn_scope_status(scope) == CAIRN_OK; i++) {
        cairn_entity entity = selected->items[i];
        cairn_entity_info info = cairn_host_describe(host, entity);
        if (info.origin == CAIRN_ORIGIN_CONTENT &&
            !(info.name && cairn_entity_is_implied(tracker, entity, &info))) {
            selected->items[kept++] = entity;
        }
    }
    selected->count = kept;
    return cairn_scope_status(scope);
}

static cairn_status find_roots(cairn_tracker *tracker, bool needs_roots, cairn_entity_list *roots) {
    for (size_t i = 0; i < tracker->selection.root_count; i++) {
        cairn_entity root = 0;
        cairn_status status =
            cairn_path_find(&tracker->host, tracker->selection.roots[i], &root, tracker->error);
        CAIRN_TRY(status == CAIRN_ERROR_NOT_FOUND && !needs_roots ? CAIRN_OK : status);
        if (root && !CAIRN_PUSH(&tracker->host.allocator, roots, root)) {
            return CAIRN_FAIL_MEMORY(tracker->error);
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_scope_list(cairn_scope *scope, bool needs_roots, cairn_entity_list *selected) {
    cairn_entity_list roots = {0};
    cairn_status status = find_roots(&scope->tracker, needs_roots, &roots);
    status = status == CAIRN_OK ? cairn_scope_list_below(scope, &roots, selected) : status;
    cairn_deallocate(&scope->tracker.host.allocator, roots.items);
    return status;
}

cairn_status cairn_scope_list_candidates(cairn_scope *scope, cairn_entity_list *candidates) {
    cairn_entity_list roots = {0};
    cairn_status status = find_roots(&scope->tracker, true, &roots);
    status = status == CAIRN_OK ? list_candidates(&scope->tracker, &roots, candidates) : status;
    cairn_deallocate(&scope->tracker.host.allocator, roots.items);
    return status;
}

bool cairn_scope_is_ephemeral(cairn_scope *scope, const cairn_column *column) {
    return cairn_entity_is_ephemeral(&scope->tracker, column->part.component) ||
           (column->type && column->type != column->part.component &&
            cairn_entity_is_ephemeral(&scope->tracker, column->type));
}

bool cairn_scope_is_in_layout(const cairn_scope *scope, cairn_entity entity,
                              const cairn_column *column) {
    return cairn_column_is_rule(&scope->tracker, column) &&
           cairn_entity_has_rules_in_layout(&scope->tracker, entity);
}

bool cairn_scope_has_trait(cairn_scope *scope, cairn_entity entity, const char *name) {
    const cairn_host *host = &scope->tracker.host;
    cairn_entity core = cairn_host_describe(host, scope->tracker.outline.known.is_a).parent;
    cairn_entity trait = core ? host->find_child(host->world, core, cairn_text(name)) : 0;
    return trait && cairn_entity_owns(&scope->tracker, entity, trait);
}
