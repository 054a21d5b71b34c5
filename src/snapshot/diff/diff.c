/* Runs the stages of a comparison to make the list of changes that cairn/diff.h promises. */
#include "cairn/diff.h"

#include "base/descriptor.h"
#include "snapshot/diff/compare.h"
#include "snapshot/diff/pairing.h"
#include "snapshot/diff/references.h"
#include "snapshot/diff/result.h"
#include "snapshot/diff/sort.h"
#include "snapshot/diff/walk.h"

typedef struct reporter {
    cairn_diff *diff;
    cairn_diff_run *run;
    cairn_diff_comparer comparer;
    bool exhaustive; /* Also report what usually follows from another change. */
} reporter;

static cairn_status keep_path(cairn_diff_fields *fields, cairn_diff_side side, const cairn_id *id,
                              const char **kept) {
    cairn_bytes path;
    CAIRN_TRY(cairn_diff_path(&fields->paths, side, id, &path));
    return cairn_diff_keep_text(fields, path, kept);
}

cairn_status cairn_diff_add_change(cairn_diff *diff, cairn_diff_fields *fields,
                                   cairn_difference_kind kind, cairn_diff_side side,
                                   const cairn_diff_node *node) {
    cairn_diff_run *run = fields->run;
    cairn_difference change = {.kind = kind, .id = *node->id, .field_count = fields->list.count};
    CAIRN_TRY(keep_path(fields, side, node->id, &change.path));
    if (kind == CAIRN_DIFFERENCE_MOVED || kind == CAIRN_DIFFERENCE_RENAMED) {
        CAIRN_TRY(keep_path(fields, CAIRN_DIFF_BEFORE, node->partner->id, &change.old_path));
    }
    if (change.field_count) {
        cairn_field_difference *kept =
            cairn_arena_allocate(fields->results, change.field_count, sizeof *kept);
        if (!kept) {
            return CAIRN_FAIL_MEMORY(run->error);
        }
        change.fields = memcpy(kept, fields->list.items, change.field_count * sizeof *kept);
    }
    if (!CAIRN_PUSH(&run->allocator, &diff->changes, change)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    return CAIRN_OK;
}

static cairn_status report_lone(reporter *report, cairn_diff_side side,
                                const cairn_diff_node *node) {
    if (node->incidental && !report->exhaustive) {
        return CAIRN_OK;
    }
    cairn_entity_block blocks[CAIRN_DIFF_SIDES] = {{0}};
    blocks[side] = cairn_diff_node_block(node);
    CAIRN_TRY(cairn_diff_compare_parts(&report->comparer, &blocks[CAIRN_DIFF_BEFORE],
                                       &blocks[CAIRN_DIFF_AFTER]));
    return cairn_diff_add_change(
        report->diff, &report->comparer.fields,
        side == CAIRN_DIFF_BEFORE ? CAIRN_DIFFERENCE_REMOVED : CAIRN_DIFFERENCE_ADDED, side, node);
}

/* A derived id follows the parent's id and the name, or, without a name, whatever the entity holds
 * or refers to. */
static bool is_id_news(const cairn_diff_node *before, const cairn_diff_node *after) {
    return after->name.size && cairn_bytes_equal(before->name, after->name) &&
           cairn_id_equal(before->parent, after->parent);
}

static cairn_status report_pair(reporter *report, const cairn_diff_node *after) {
    cairn_diff_comparer *comparer = &report->comparer;
    const cairn_diff_node *before = after->partner;
    /* The block of an outside entity does not show what a definition's does. */
    bool comparable = before->role == after->role;
    cairn_entity_block earlier = cairn_diff_node_block(comparable ? before : NULL);
    cairn_entity_block later = cairn_diff_node_block(comparable ? after : NULL);
    if (report->exhaustive || is_id_news(before, after)) {
        CAIRN_TRY(cairn_diff_compare_ids(comparer, before->id, after->id));
    }
    CAIRN_TRY(cairn_diff_compare_parts(comparer, &earlier, &later));
    cairn_difference_kind kind =
        comparer->fields.list.count ? CAIRN_DIFFERENCE_CHANGED : CAIRN_DIFFERENCE_REORDERED;
    CAIRN_TRY(cairn_diff_compare_orders(comparer, after, earlier.order, later.order));
    if (!cairn_id_equal(cairn_diff_later_id(report->run, before->parent), after->parent)) {
        kind = CAIRN_DIFFERENCE_MOVED;
    } else if (!cairn_bytes_equal(before->name, after->name)) {
        kind = CAIRN_DIFFERENCE_RENAMED;
    } else if (!comparer->fields.list.count) {
        return CAIRN_OK;
    }
    return cairn_diff_add_change(report->diff, &report->comparer.fields, kind, CAIRN_DIFF_AFTER,
                                 after);
}

static cairn_status report_side(reporter *report, cairn_diff_side side) {
    const cairn_diff_nodes *met = &report->run->met[side];
    for (size_t i = 0; i < met->all.count; i++) {
        const cairn_diff_node *node = met->all.items[i];
        if (node->partner && side == CAIRN_DIFF_BEFORE) {
            continue;
        }
        report->comparer.fields.list.count = 0;
        cairn_status status =
            node->partner ? report_pair(report, node) : report_lone(report, side, node);
        if (status != CAIRN_OK) {
            cairn_diff_paths_blame(&report->comparer.fields.paths, side, node->id, NULL);
            return status;
        }
    }
    return CAIRN_OK;
}

static cairn_status report_both_sides(reporter *report) {
    CAIRN_TRY(report_side(report, CAIRN_DIFF_BEFORE));
    return report_side(report, CAIRN_DIFF_AFTER);
}

/* A sort asks for a key once for every few bytes that it shares with another, and paths are long.
 */
typedef struct measured_change {
    cairn_difference change;
    size_t path_size;
} measured_change;

static cairn_bytes path_of(const void *item, cairn_diff_key *room) {
    (void)room;
    const measured_change *measured = item;
    return cairn_bytes_at(measured->change.path, measured->path_size);
}

cairn_status cairn_diff_sort_changes(cairn_diff_run *run, cairn_diff *diff) {
    size_t count = diff->changes.count;
    measured_change *all = cairn_arena_allocate(&run->arena, count, sizeof *all);
    if (!all) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    for (size_t i = 0; i < count; i++) {
        all[i] = (measured_change){diff->changes.items[i], strlen(diff->changes.items[i].path)};
    }
    CAIRN_TRY(cairn_diff_sort(&run->allocator, all, count, sizeof *all, path_of, run->error));
    for (size_t i = 0; i < count; i++) {
        diff->changes.items[i] = all[i].change;
    }
    return CAIRN_OK;
}

static cairn_status report_changes(reporter *report) {
    cairn_diff *diff = report->diff;
    CAIRN_TRY(report_both_sides(report));
    if (!diff->changes.count) {
        report->exhaustive = true;
        CAIRN_TRY(report_both_sides(report));
    }
    if (!diff->changes.count) {
        return cairn_diff_refuse_same_content(report->run);
    }
    return cairn_diff_sort_changes(report->run, diff);
}

cairn_status cairn_diff_report(cairn_diff_run *run, bool find_all_paths, cairn_diff *diff) {
    reporter report = {diff, run, cairn_diff_comparer_open(run, &diff->arena, find_all_paths),
                       false};
    cairn_status status = report_changes(&report);
    cairn_diff_comparer_close(&report.comparer);
    return status;
}

static cairn_status run_stages(cairn_diff_run *run, bool find_all_paths, cairn_diff *diff) {
    CAIRN_TRY(cairn_diff_walk(run));
    CAIRN_TRY(cairn_diff_walk_references(run));
    CAIRN_TRY(cairn_diff_pair(run));
    return cairn_diff_report(run, find_all_paths, diff);
}

cairn_status cairn_diff_new_empty(const cairn_allocator *allocator, cairn_diff **diff,
                                  cairn_error *error) {
    *diff = cairn_allocate_zeroed(allocator, 1, sizeof **diff);
    if (!*diff) {
        return CAIRN_FAIL_MEMORY(error);
    }
    (*diff)->arena.allocator = *allocator;
    return CAIRN_OK;
}

static cairn_status compare_roots(const cairn_store *store, const cairn_cid *before,
                                  const cairn_cid *after, const cairn_diff_desc *desc,
                                  cairn_diff *diff, cairn_error *error) {
    if (memcmp(before, after, sizeof *after) == 0) {
        return CAIRN_OK;
    }
    cairn_diff_run run;
    cairn_status status = cairn_diff_run_open(&run, &desc->allocator, store, before, after, error);
    if (status == CAIRN_OK) {
        status = run_stages(&run, desc->find_all_paths, diff);
    }
    cairn_diff_run_close(&run);
    return status;
}

cairn_status cairn_diff_new(const cairn_store *store, const cairn_cid *before,
                            const cairn_cid *after, const cairn_diff_desc *desc, cairn_diff **diff,
                            cairn_error *error) {
    if (!store || !before || !after || !diff) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "a diff needs a store, two roots and a place for the result");
    }
    *diff = NULL;
    cairn_diff_desc options;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &options, error));
    cairn_diff *made;
    CAIRN_TRY(cairn_diff_new_empty(&options.allocator, &made, error));
    cairn_status status = compare_roots(store, before, after, &options, made, error);
    if (status != CAIRN_OK) {
        cairn_diff_free(made);
        return status;
    }
    *diff = made;
    return CAIRN_OK;
}

void cairn_diff_free(cairn_diff *diff) {
    if (diff) {
        cairn_allocator allocator = diff->arena.allocator;
        cairn_deallocate(&allocator, diff->changes.items);
        cairn_arena_free(&diff->arena);
        cairn_deallocate(&allocator, diff);
    }
}

size_t cairn_diff_count(const cairn_diff *diff) {
    return diff->changes.count;
}

const cairn_difference *cairn_diff_at(const cairn_diff *diff, size_t index) {
    return index < diff->changes.count ? &diff->changes.items[index] : NULL;
}
