/* Decides whether a change is valid, from the state at its parents alone. */
#include "history/graph/history.h"
#include "ipld/cid.h"

static bool is_broken(const cairn_diff_part *part) {
    if (!part || !part->layout) {
        return false;
    }
    cairn_rule_place place = cairn_rule_of_type(part->layout->layout);
    return cairn_rule_is_broken(&place, part->value);
}

/* Settling drops what nothing needs unseen, but a merge may need it, and takes it as it is stated.
 */
static void check_standing(cairn_overlay *overlay, const cairn_revision *revision) {
    const cairn_overlay_entity *entity = cairn_overlay_get(overlay, &revision->id);
    if (cairn_space_ok(overlay->space) && entity->facts.standing != revision->after.standing) {
        cairn_overlay_fail(overlay, entity, CAIRN_ERROR_FORMAT,
                           "its standing is not the one that the content gives it");
    }
}

/* Any merge may need it as it is built in. */
static void check_conflicts_type(cairn_overlay *overlay, const cairn_revision *revision) {
    cairn_space *space = overlay->space;
    if (cairn_id_equal(&revision->id, &space->ids.conflicts) &&
        cairn_standing_shows_parts(revision->after.standing) &&
        revision->after.layout != cairn_space_conflicts_layout(space) && cairn_space_ok(space)) {
        cairn_overlay_fail(overlay, cairn_overlay_get(overlay, &revision->id), CAIRN_ERROR_FORMAT,
                           "it is built in, and has another layout");
    }
}

/* A value that the first change or a merge left broken may stay so. */
static void check_rules(cairn_overlay *overlay, const cairn_revision *revision) {
    cairn_space *space = overlay->space;
    for (cairn_part_changes part = {.earlier = &revision->before, .later = &revision->after};
         cairn_space_ok(space) && cairn_part_changes_next(&part);) {
        if (is_broken(part.after) && !is_broken(part.before)) {
            cairn_error *error = space->run.error;
            const cairn_overlay_entity *type = cairn_overlay_get(overlay, &part.key->first);
            cairn_overlay_fail(overlay, cairn_overlay_get(overlay, &revision->id), CAIRN_ERROR_RULE,
                               "a member is out of its range, or is zero where it may not be");
            cairn_overlay_write_path(overlay, type, &space->scratch);
            cairn_error_in_component(error, cairn_buffer_bytes(&space->scratch));
        }
    }
}

static void demand_root(cairn_space *space, const char *key, const cairn_digest *stated,
                        const cairn_digest *found) {
    if (cairn_space_ok(space) && !cairn_digest_equal(stated, found)) {
        char texts[2][CAIRN_CID_TEXT_SIZE];
        cairn_cid roots[] = {cairn_cid_from_digest(stated), cairn_cid_from_digest(found)};
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_DAMAGED, "wrong root: it states %s, but its %s %s",
                         cairn_cid_format(&roots[0], texts[0]), key,
                         cairn_cid_format(&roots[1], texts[1]));
    }
}

cairn_revisions cairn_change_try(cairn_history *history, cairn_change_block *change,
                                 const cairn_state *before, bool is_new) {
    cairn_space *space = &history->space;
    if (change->migration.size && cairn_space_ok(space)) {
        cairn_migrations *migrations = NULL;
        (void)cairn_space_check(space, cairn_history_add_migration(history, change->migration,
                                                                   &migrations, space->run.error));
        cairn_migrations_free(migrations);
    }
    if (!cairn_space_ok(space)) {
        return (cairn_revisions){0};
    }
    cairn_overlay overlay;
    cairn_overlay_open(&overlay, space, before);
    cairn_revisions revisions = cairn_operations_read(&overlay, change->operations);
    cairn_state after = cairn_revisions_write(&overlay, revisions);
    for (size_t i = 0; i < revisions.count; i++) {
        check_standing(&overlay, &revisions.items[i]);
        check_conflicts_type(&overlay, &revisions.items[i]);
        check_rules(&overlay, &revisions.items[i]);
    }
    cairn_overlay_close(&overlay);
    demand_root(space, "operations give", change->root, &after.root);

    cairn_change_block judged = *change;
    cairn_guard_judge(history, &judged, before, &after, revisions);
    if (is_new) {
        *change = judged;
    } else if (judged.revokes != change->revokes ||
               !cairn_bytes_equal(judged.awaits, change->awaits)) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_FORMAT,
                         "its 'revokes' or 'awaits' is not what its operations make it");
    }
    cairn_states_add(history, &after, false);
    cairn_history_count_work(history, revisions);
    return revisions;
}

static void check_parents(cairn_history *history, cairn_vertex *vertex) {
    const cairn_change_block *change = &vertex->change;
    uint64_t latest = 0;
    for (size_t i = 0; i < change->parents.count; i++) {
        const cairn_vertex *parent = cairn_graph_parent(history, vertex, i);
        latest = parent && parent->change.clock > latest ? parent->change.clock : latest;
    }
    if (change->clock > CAIRN_MAX_TIME && change->clock != latest + 1) {
        CAIRN_SPACE_FAIL(&history->space, CAIRN_ERROR_LIMIT, "its clock is past the year 10000");
    }
    if (change->parents.count > 1) {
        cairn_cids reduced = cairn_graph_reduce(history, change->parents);
        if (reduced.count != change->parents.count) {
            CAIRN_SPACE_FAIL(&history->space, CAIRN_ERROR_FORMAT,
                             "one of its parents comes after another");
        }
        CAIRN_HISTORY_FREE(history, &reduced);
    }
}

void cairn_change_check(cairn_history *history, cairn_vertex *vertex) {
    cairn_change_block *change = &vertex->change;
    check_parents(history, vertex);
    if (!cairn_space_ok(&history->space)) {
        return;
    }
    cairn_state before = cairn_history_state(history, &change->parents);
    if (change->merged) {
        demand_root(&history->space, "parents merge to", change->merged, &before.root);
    }
    vertex->revisions = cairn_change_try(history, change, &before, false);
    cairn_change_admit(history, vertex, &before.root);
    vertex->has_revisions = cairn_space_ok(&history->space);
}

void cairn_change_verify(cairn_history *history, const cairn_vertex *vertex) {
    cairn_change entry = cairn_vertex_entry(vertex);
    CAIRN_HISTORY_CALL(history, "its signature was refused", history->desc.verify,
                       history->desc.context, &entry);
}

void cairn_change_admit(cairn_history *history, const cairn_vertex *vertex,
                        const cairn_digest *before) {
    cairn_change entry = cairn_vertex_entry(vertex);
    cairn_cid root = cairn_cid_from_digest(before);
    CAIRN_HISTORY_CALL(history, "it was not admitted", history->desc.admit, history->desc.context,
                       &entry, &root, history->space.own);
}
