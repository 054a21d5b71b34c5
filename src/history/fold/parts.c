/* Merges what a revision does to an entity's parts. */
#include "history/fold/notes.h"
#include "snapshot/patch/delta.h"

static cairn_diff_part *current_part(const cairn_meeting *at, const cairn_diff_part *key) {
    return cairn_facts_find(&at->entity->facts, key);
}

static void flag_part(const cairn_meeting *at, cairn_conflict_kind kind,
                      const cairn_diff_part *part, uint32_t loser) {
    cairn_clash clash = cairn_clash_of_part(kind, part);
    if (kind == CAIRN_CONFLICT_REMOVED) {
        clash.layout = clash.other = (cairn_bytes){0};
    }
    cairn_overlay_flag(&at->fold->overlay, at->entity, &clash, loser);
}

/* ---- Exclusive relationships ---- */

static bool is_exclusive(cairn_overlay *overlay, const cairn_diff_part *part) {
    const cairn_merge_ids *ids = &overlay->space->ids;
    if (part->mark != CAIRN_MARK_NONE || !cairn_part_is_pair(part)) {
        return false;
    }
    for (size_t i = 0; i < CAIRN_COUNT(ids->exclusives); i++) {
        if (cairn_id_equal(&part->first, &ids->exclusives[i])) {
            return true;
        }
    }
    return cairn_facts_have_tag(&cairn_overlay_get(overlay, &part->first)->facts, &ids->exclusive);
}

/* A pair of the same relationship that `known`, which may be NULL, lacks. NULL if there is none. */
static const cairn_diff_part *other_target(const cairn_facts *facts, const cairn_diff_part *pair,
                                           const cairn_facts *known) {
    cairn_diff_part first = {.first = pair->first};
    for (size_t i = cairn_facts_seek(facts, &first);
         i < facts->parts.count &&
         cairn_diff_order_relationships(&facts->parts.items[i], pair) == 0;
         i++) {
        const cairn_diff_part *other = &facts->parts.items[i];
        if (cairn_part_is_pair(other) && !(known && cairn_facts_find(known, other))) {
            return other;
        }
    }
    return NULL;
}

static void contest_target(const cairn_meeting *at, const cairn_diff_part *pair) {
    cairn_fold *fold = at->fold;
    const cairn_diff_part *other;
    while (cairn_space_ok(fold->space) && current_part(at, pair) &&
           (other = other_target(&at->entity->facts, pair, &at->revision->after)) != NULL) {
        bool wins = fold->has_clock || cairn_id_compare(&pair->second, &other->second) > 0;
        cairn_notes_read_texts(fold, at->entity);
        cairn_diff_part loser = wins ? *other : *current_part(at, pair);
        cairn_notes_enter(at, &loser);
        (void)cairn_notes_withdraw(at, CAIRN_KIND_OF_CONFLICT(REMOVED), false);
        flag_part(at, CAIRN_CONFLICT_TARGET, &loser, fold->overlay.change - wins);
        cairn_overlay_remove_part(&fold->overlay, at->entity, loser);
    }
}

/* ---- What a delete does to the references to its entities ---- */

typedef struct loss_search {
    const cairn_meeting *at;
    const cairn_diff_part *before;
    cairn_diff_part *after; /* Made when the first loss is found. */
} loss_search;

static cairn_id note_loss(void *context, const cairn_id *id) {
    loss_search *search = context;
    cairn_overlay *overlay = &search->at->fold->overlay;
    const cairn_overlay_entity *target = cairn_overlay_peek(overlay, id);
    if (!target || !target->notes || target->notes->deleted_by != overlay->change) {
        return *id;
    }
    if (!search->after) {
        search->after =
            cairn_space_allocate(overlay->space, &overlay->arena, 1, sizeof *search->after);
    }
    cairn_loss *loss = cairn_space_allocate(overlay->space, &overlay->arena, 1, sizeof *loss);
    if (loss && search->after) {
        *loss =
            (cairn_loss){search->at->entity, search->before, search->after, target->notes->losses};
        target->notes->losses = loss;
    }
    return (cairn_id){{0}};
}

static void apply_effect(const cairn_meeting *at, const cairn_diff_part *before,
                         cairn_diff_part after) {
    const cairn_diff_part *current = current_part(at, before);
    if (current && before->layout && current->layout == before->layout) {
        after.value = cairn_fold_effect(at, &after, before->value, current->value);
        cairn_overlay_put_part(&at->fold->overlay, at->entity, after);
    }
}

/* Applies what the change's deletes do to a part, and gives what they leave of it, or NULL. */
static const cairn_diff_part *take_references(const cairn_meeting *at,
                                              const cairn_diff_part *before) {
    cairn_fold *fold = at->fold;
    loss_search search = {at, before, NULL};
    cairn_diff_part after = *before;
    bool stays = cairn_part_map_ids(fold->space, &fold->overlay.arena,
                                    (cairn_id_mapping){note_loss, &search}, &after);
    if (!search.after) {
        return before;
    }
    if (stays) {
        *search.after = after;
        apply_effect(at, before, after);
        return search.after;
    }
    cairn_notes_enter(at, before);
    cairn_cell *cell = cairn_notes_cell(fold, CAIRN_ASPECT_PRESENCE);
    /* Its writers stay in the notes, since it may come back. */
    if (cell && current_part(at, before) && cairn_writers_were_seen(fold, cell->writers)) {
        cell->removed_by = 0;
        cairn_overlay_remove_part(&fold->overlay, at->entity, *before);
    }
    return NULL;
}

static cairn_id unless_deleted(void *context, const cairn_id *id) {
    const cairn_overlay_entity *entity = cairn_overlay_peek(context, id);
    return entity && !entity->facts.standing && entity->last_standing == CAIRN_STANDING_CONTENT
               ? (cairn_id){{0}}
               : *id;
}

/* A part that went with its target comes back, unless somebody has removed it too. */
static void restore_part(const cairn_meeting *at, const cairn_diff_part *part) {
    cairn_overlay *overlay = &at->fold->overlay;
    cairn_notes_enter(at, part);
    const cairn_cell *cell = cairn_notes_cell(at->fold, CAIRN_ASPECT_PRESENCE);
    if (!cell || cell->removed_by || current_part(at, part)) {
        return;
    }
    if (is_exclusive(overlay, part) && other_target(&at->entity->facts, part, NULL)) {
        flag_part(at, CAIRN_CONFLICT_TARGET, part, overlay->change);
    } else {
        cairn_overlay_put_part(overlay, at->entity, *part);
    }
}

void cairn_fold_restore_losses(void *context, cairn_overlay_entity *entity) {
    cairn_fold *fold = context;
    cairn_overlay *overlay = &fold->overlay;
    for (const cairn_loss *loss = entity->notes ? entity->notes->losses : NULL; loss;
         loss = loss->next) {
        cairn_meeting at = {fold, loss->holder, NULL};
        cairn_diff_part part = *loss->before;
        if (!cairn_part_map_ids(fold->space, &overlay->arena,
                                (cairn_id_mapping){unless_deleted, overlay}, &part)) {
            continue;
        }
        if (!cairn_id_is_none(&loss->after->first)) {
            apply_effect(&at, loss->after, part);
        } else {
            restore_part(&at, &part);
        }
    }
    if (entity->notes) {
        entity->notes->losses = NULL;
    }
}

/* ---- Parts ---- */

/* An add that the change had not seen keeps the part, and an edit also makes a conflict. */
static void remove_part(const cairn_meeting *at, cairn_cell *cell, const cairn_diff_part *key) {
    cairn_fold *fold = at->fold;
    if (!cairn_writers_rival(fold, &cell->writers)) {
        cell->removed_by = fold->overlay.change;
        (void)cairn_notes_withdraw(at, ~0U, true);
        cairn_overlay_remove_part(&fold->overlay, at->entity, *key);
    }
    for (const cairn_writer *writer = cell->writers; writer; writer = writer->next) {
        if (writer->value.size && current_part(at, key)) {
            flag_part(at, CAIRN_CONFLICT_REMOVED, key, fold->overlay.change);
        }
    }
}

/* Gives the part's value under a layout, which is absent if it does not convert. */
static cairn_bytes converted(cairn_overlay *overlay, const cairn_diff_part *part,
                             const cairn_stored_layout *layout) {
    cairn_diff_part copy = part ? *part : (cairn_diff_part){0};
    return part && cairn_overlay_convert(overlay, &copy, layout) ? copy.value : (cairn_bytes){0};
}

static cairn_bytes current_value(const cairn_meeting *at, const cairn_diff_part *before,
                                 const cairn_diff_part *after) {
    cairn_overlay *overlay = &at->fold->overlay;
    const cairn_diff_part *current = current_part(at, after);
    cairn_bytes value = converted(overlay, current, after->layout);
    if (current && current->layout && current->layout != after->layout && !value.size &&
        !cairn_part_same(current, before)) {
        flag_part(at, CAIRN_CONFLICT_UNCONVERTED, current, overlay->change - 1);
    }
    return value;
}

static bool has_new_layout(const cairn_fold *fold, const cairn_diff_part *part) {
    const cairn_overlay_entity *type =
        fold->has_new_layouts ? cairn_overlay_peek(&fold->overlay, cairn_part_type_id(part)) : NULL;
    return type && type->notes && type->notes->has_new_layout;
}

static void write_part(const cairn_meeting *at, cairn_cell *cell, const cairn_diff_part *before,
                       cairn_diff_part after) {
    cairn_fold *fold = at->fold;
    cairn_overlay *overlay = &fold->overlay;
    if (!cairn_overlay_convert(overlay, &after, cairn_overlay_layout_for(overlay, &after))) {
        flag_part(at, CAIRN_CONFLICT_UNCONVERTED, &after, overlay->change);
        return;
    }
    bool is_there = current_part(at, &after) != NULL;
    bool had_lost = !is_there && cairn_notes_withdraw(at, CAIRN_KIND_OF_CONFLICT(TARGET), false);
    uint32_t removed_by = cell->removed_by ? cell->removed_by : fold->misled_by;
    if (before && !is_there && !had_lost && removed_by) {
        flag_part(at, CAIRN_CONFLICT_REMOVED, &after, removed_by);
    } else if (!before) {
        (void)cairn_notes_withdraw(at, CAIRN_KIND_OF_CONFLICT(REMOVED), false);
    }
    cell->removed_by = 0;
    uint32_t rival = cairn_writers_rival(fold, &cell->writers) ? cell->writers->change : 0;
    cairn_writers_add(fold, &cell->writers,
                      (cairn_writer){.value = before ? cairn_delta_presence() : (cairn_bytes){0}});
    if (after.layout) {
        cairn_bytes earlier = converted(overlay, before, after.layout);
        cairn_bytes current = is_there ? current_value(at, before, &after) : earlier;
        after.value = cairn_fold_value(at, &after, current.size ? earlier : current, current,
                                       has_new_layout(fold, &after) ? rival : 0);
    }
    cairn_overlay_put_part(overlay, at->entity, after);
}

/* Whether the new value is just what the new layout makes of the old one. Settling then converts
 * whatever is current. If that does not convert, the new value must take its place. */
static bool is_only_converted(const cairn_meeting *at, const cairn_diff_part *before,
                              const cairn_diff_part *after) {
    cairn_overlay *overlay = &at->fold->overlay;
    if (!before || !after || before->layout == after->layout) {
        return false;
    }
    cairn_diff_part copy = *before;
    if (!cairn_overlay_convert(overlay, &copy, after->layout) || !cairn_part_same(&copy, after)) {
        return false;
    }
    const cairn_diff_part *current = current_part(at, after);
    copy = current ? *current : copy;
    if (after->layout == cairn_overlay_layout_for(overlay, after) &&
        !cairn_overlay_convert(overlay, &copy, after->layout)) {
        return false;
    }
    cairn_overlay_doubt(overlay, at->entity, CAIRN_DOUBT_PARTS);
    return true;
}

static bool is_left_alone(const cairn_fold *fold, const cairn_diff_part *part) {
    return fold->skips_latest_only && part->layout &&
           part->layout->layout->sync == CAIRN_SYNC_LATEST_ONLY;
}

bool cairn_fold_parts(const cairn_meeting *at) {
    cairn_fold *fold = at->fold;
    const cairn_part_changes start = {.earlier = &at->revision->before,
                                      .later = &at->revision->after};
    bool is_edit = false;
    bool has_pairs = false;
    for (cairn_part_changes part = start; cairn_part_changes_next(&part);) {
        const cairn_diff_part *before =
            part.before && fold->deletes ? take_references(at, part.before) : part.before;
        if (cairn_part_same(before, part.after) || is_only_converted(at, before, part.after) ||
            (is_left_alone(fold, part.key) && at->revision->before.standing)) {
            continue;
        }
        cairn_notes_enter(at, part.key);
        cairn_cell *cell = cairn_notes_cell(fold, CAIRN_ASPECT_PRESENCE);
        if (cell && part.after) {
            write_part(at, cell, before, *part.after);
            has_pairs |= cairn_part_is_pair(part.after);
        } else if (cell) {
            remove_part(at, cell, part.key);
        }
        is_edit = true;
    }
    for (cairn_part_changes part = start; has_pairs && cairn_part_changes_next(&part);) {
        if (part.after && is_exclusive(&fold->overlay, part.after)) {
            contest_target(at, part.after);
        }
    }
    return is_edit;
}
