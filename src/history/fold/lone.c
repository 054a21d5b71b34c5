/* Spares a fold the entities that only one of its changes edits, and only in plain values.
 *
 * No rule can bear on such an edit, nor the edit on any other. So the entity's block is the one
 * that the change gave it, and need be neither read nor hashed again. */
#include "history/fold/notes.h"
#include "schema/migration/likeness.h"

void cairn_fold_expect(cairn_fold *fold, cairn_revisions revisions) {
    for (size_t i = 0; i < revisions.count; i++) {
        size_t count = fold->expected.ids.count;
        if (cairn_id_set_add(fold->space, &fold->expected, &revisions.items[i].id) < count) {
            (void)cairn_id_set_add(fold->space, &fold->contested, &revisions.items[i].id);
        }
    }
}

static bool is_plain(const cairn_revision *revision) {
    const cairn_facts *before = &revision->before;
    const cairn_facts *after = &revision->after;
    bool is_alike = before->standing == CAIRN_STANDING_CONTENT && !revision->reordering.count &&
                    cairn_facts_are_alike(before, after);
    for (cairn_part_changes part = {.earlier = before, .later = after};
         is_alike && cairn_part_changes_next(&part);) {
        is_alike = part.before && part.after && part.before->layout == part.after->layout &&
                   !cairn_part_is_pair(part.key) &&
                   !cairn_layout_holds(part.after->layout->layout, CAIRN_REFERENCE_KINDS);
    }
    return is_alike;
}

bool cairn_revisions_are_plain(cairn_revisions revisions) {
    size_t count = 0;
    while (count < revisions.count && is_plain(&revisions.items[count])) {
        count++;
    }
    return count == revisions.count;
}

/* Makes a plain revision's edits, or takes them back. */
static void put_parts(cairn_overlay *overlay, const cairn_revision *revision, bool takes_back) {
    cairn_overlay_entity *entity = cairn_overlay_get(overlay, &revision->id);
    for (cairn_part_changes part = {.earlier = &revision->before, .later = &revision->after};
         cairn_part_changes_next(&part);) {
        cairn_overlay_put_part(overlay, entity, takes_back ? *part.before : *part.after);
    }
}

bool cairn_fold_set_aside(cairn_fold *fold, const cairn_revision *revision) {
    if (fold->starts_after_first && fold->overlay.change == 1) {
        bool is_contested = cairn_id_set_has(&fold->contested, &revision->id);
        if (is_contested) {
            put_parts(&fold->overlay, revision, true);
        }
        return !is_contested;
    }
    bool is_lone = fold->expected.ids.count && !fold->voided_by && revision->block_before &&
                   !cairn_id_set_has(&fold->contested, &revision->id) && is_plain(revision);
    if (is_lone) {
        CAIRN_SPACE_PUSH(fold->space, &fold->lone, revision);
    }
    return is_lone;
}

/* False if the entity is in the overlay, or its block is not the one that the change edited. */
static bool graft(cairn_overlay *overlay, const cairn_revision *revision) {
    cairn_overlay_entity *parent = cairn_overlay_get(overlay, &revision->before.parent);
    cairn_bytes key;
    cairn_tree *tree =
        cairn_overlay_listing(overlay, parent, revision->before.name, &revision->id, true, &key);
    const cairn_digest *stored = cairn_tree_find(tree, key);
    if (cairn_overlay_peek(overlay, &revision->id) || !stored ||
        memcmp(stored, revision->block_before, sizeof *stored) != 0) {
        return false;
    }
    cairn_tree_put(tree, key, &revision->block_after);
    parent->is_changed = true;
    return true;
}

static void foresee(cairn_fold *fold, size_t first) {
    cairn_id ids[CAIRN_MAX_FORESEEN];
    size_t count = cairn_smaller(fold->lone.count - first, CAIRN_MAX_FORESEEN);
    for (size_t i = 0; i < count; i++) {
        ids[i] = fold->lone.items[first + i]->id;
    }
    cairn_overlay_foresee(&fold->overlay, ids, count);
}

void cairn_fold_apply_lone(cairn_fold *fold) {
    cairn_overlay *overlay = &fold->overlay;
    for (size_t i = 0; i < fold->lone.count; i++) {
        if (i % CAIRN_MAX_FORESEEN == 0 && cairn_overlay_is_large(overlay)) {
            foresee(fold, i);
        }
        if (!graft(overlay, fold->lone.items[i])) {
            put_parts(overlay, fold->lone.items[i], false);
        }
    }
}
