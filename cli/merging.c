/* The steps of merging files. */
#include "merging.h"

#include "view/conflicts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool merging_succeeded(cairn_status status, const cairn_error *error, const char *name) {
    if (status != CAIRN_OK) {
        report_error(error, name);
    }
    return status == CAIRN_OK;
}

cairn_store *merging_new_store(void) {
    cairn_store *store = NULL;
    cairn_error error;
    (void)merging_succeeded(cairn_memory_store_new(NULL, &store, &error), &error, NULL);
    return store;
}

bool merging_load(const cairn_store *store, input_list prelude, input *source,
                  const arguments *given, cairn_cid *root) {
    cairn_world *world = source_load_alone(prelude, source);
    cairn_selection selection = CAIRN_DEFAULTS(cairn_selection);
    cairn_error error;
    bool ok =
        world && (!given || source_select(world, given, &selection)) &&
        merging_succeeded(cairn_root(cairn_world_host(world), &selection, store, root, &error),
                          &error, source->name);
    cairn_world_free(world);
    return ok;
}

cairn_merge_side merging_note_side(void *context, const cairn_conflict *conflict,
                                   cairn_merge_side live) {
    live_sides *sides = context;
    if (live != CAIRN_SIDE_NEITHER) {
        text_add(&sides->notes, live == CAIRN_SIDE_OURS ? "0" : "1");
        view_add_conflict(&sides->notes, conflict);
        text_add_bytes(&sides->notes, "", 1);
        sides->count++;
    }
    return CAIRN_SIDE_NEITHER;
}

static int compare_lines(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void merging_report_conflicts(const cairn_conflicts *conflicts, const live_sides *sides) {
    if (!sides) {
        view_report_conflicts(conflicts);
        return;
    }
    size_t count = sides->count;
    const char **noted = (const char **)resize_or_exit(NULL, count, sizeof *noted);
    for (size_t i = 0, at = 0; i < count; at += strlen(noted[i++]) + 2) {
        noted[i] = sides->notes.data + at + 1;
    }
    qsort((void *)noted, count, sizeof *noted, compare_lines);
    text line = {0};
    for (size_t i = 0; i < cairn_conflicts_count(conflicts); i++) {
        line.size = 0;
        view_add_conflict(&line, cairn_conflicts_at(conflicts, i));
        const char *wanted = text_string(&line);
        const char *const *found = (const char *const *)bsearch(
            (const void *)&wanted, (const void *)noted, count, sizeof *noted, compare_lines);
        if (found) {
            text_add_format(&line, " (live: %s)", sides->names[(*found)[-1] == '1']);
        }
        fprintf(stderr, "cairn: conflict at %s\n", text_string(&line));
    }
    text_free(&line);
    free((void *)noted);
}

cairn_conflicts *merging_find_conflicts(const cairn_store *store, const cairn_cid *root) {
    cairn_conflicts *conflicts = NULL;
    cairn_error error;
    (void)merging_succeeded(cairn_conflicts_new(store, root, NULL, &conflicts, &error), &error,
                            NULL);
    return conflicts;
}

/* Whether a broken rule may be written is for the saving to say. */
static void pass_over(void *context, const cairn_error *finding) {
    (void)context;
    (void)finding;
}

static bool save_root(const cairn_store *store, const cairn_cid *root, const output *target) {
    cairn_world *world = source_load((input_list){0}, (input_list){0});
    cairn_snapshot *snapshot = NULL;
    cairn_rule_desc rules = CAIRN_DESC(cairn_rule_desc, .on_broken = pass_over);
    cairn_error error;
    bool ok =
        world &&
        merging_succeeded(cairn_snapshot_new(store, root, NULL, &snapshot, &error), &error, NULL) &&
        merging_succeeded(cairn_restore(cairn_world_host(world), snapshot,
                                        &CAIRN_DESC(cairn_restore_desc, .rules = &rules), &error),
                          &error, NULL);
    cairn_snapshot_free(snapshot);
    ok = ok && output_save(target, cairn_world_host(world), NULL);
    cairn_world_free(world);
    return ok;
}

outcome merging_save(const cairn_store *store, const cairn_cid *root, const output *target,
                     const char *name, const live_sides *sides) {
    cairn_conflicts *conflicts = merging_find_conflicts(store, root);
    if (!conflicts || !save_root(store, root, target)) {
        cairn_conflicts_free(conflicts);
        return OUTCOME_ERROR;
    }
    size_t count = cairn_conflicts_count(conflicts);
    merging_report_conflicts(conflicts, sides);
    if (count && name) {
        report("%s holds %zu conflict%s; see 'cairn conflicts' and 'cairn resolve'", name, count,
               count == 1 ? "" : "s");
    }
    cairn_conflicts_free(conflicts);
    return count ? OUTCOME_FOUND : OUTCOME_OK;
}
