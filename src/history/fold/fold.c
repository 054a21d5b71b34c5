/* Applies a change's revisions: first what each entity is, then what it holds, then the repairs. */
#include "history/fold/notes.h"

void cairn_fold_open(cairn_fold *fold, cairn_space *space, const cairn_state *base) {
    *fold = (cairn_fold){.space = space,
                         .ancestry.allocator = space->run.allocator,
                         .key = cairn_space_buffer(space),
                         .out = cairn_space_buffer(space)};
    cairn_overlay_open(&fold->overlay, space, base);
    fold->overlay.on_revived = cairn_fold_restore_losses;
    fold->overlay.context = fold;
}

void cairn_fold_close(cairn_fold *fold) {
    const cairn_allocator *allocator = &fold->space->run.allocator;
    for (size_t i = 0; i < fold->woven.count; i++) {
        cairn_notes_drop_weave(fold->woven.items[i]);
    }
    cairn_deallocate(allocator, (void *)fold->woven.items);
    cairn_deallocate(allocator, (void *)fold->cells.items);
    cairn_deallocate(allocator, fold->voidings.items);
    cairn_deallocate(allocator, fold->meetings.items);
    cairn_deallocate(allocator, (void *)fold->lone.items);
    cairn_id_set_free(fold->space, &fold->expected);
    cairn_id_set_free(fold->space, &fold->contested);
    cairn_index_free(allocator, &fold->cells_by_key);
    cairn_ancestry_free(&fold->ancestry);
    cairn_space_release(fold->space, &fold->key);
    cairn_space_release(fold->space, &fold->out);
    cairn_overlay_close(&fold->overlay);
}

static void read_texts(cairn_fold *fold) {
    for (size_t i = 0; i < fold->woven.count; i++) {
        if (fold->woven.items[i]->is_unread) {
            cairn_notes_read_texts(fold, fold->woven.items[i]->entity);
        }
    }
}

static void unweave(cairn_fold *fold, bool also_orders) {
    read_texts(fold);
    for (size_t i = 0; i < fold->woven.count; i++) {
        cairn_cell *cell = fold->woven.items[i];
        if (cell->unit == CAIRN_SPLICE_TEXT) {
            cairn_notes_drop_weave(cell);
        } else if (also_orders) {
            cairn_notes_drop_weave(cell);
            cell->entity->wanted_order = cell->entity->order;
        }
    }
}

void cairn_fold_unweave(cairn_fold *fold) {
    unweave(fold, true);
}

cairn_state cairn_fold_write(cairn_fold *fold) {
    read_texts(fold);
    cairn_fold_apply_lone(fold);
    return cairn_overlay_write(&fold->overlay);
}

/* ---- What an entity is ---- */

static bool is_new(const cairn_revision *revision) {
    return !revision->before.standing;
}

/* Writes the name or the parent. `fold->out` has the current one, and then the new one. */
static cairn_bytes write_place(const cairn_meeting *at, cairn_aspect aspect,
                               cairn_conflict_kind kind, size_t current_size) {
    cairn_fold *fold = at->fold;
    cairn_bytes both = cairn_space_keep(fold->space, &fold->overlay.arena, &fold->out);
    if (!both.size) {
        return both;
    }
    bool is_made = is_new(at->revision) && !at->entity->facts.standing;
    cairn_writer written = {.value = {both.data + current_size, both.size - current_size}};
    return cairn_notes_write_register(at, cairn_notes_cell(fold, aspect), kind, true,
                                      cairn_bytes_at(both.data, is_made ? 0 : current_size),
                                      written);
}

/* Returns whether the revision changes either. */
static bool merge_place(const cairn_meeting *at) {
    cairn_buffer *values = &at->fold->out;
    const cairn_revision *revision = at->revision;
    const cairn_facts *current = &at->entity->facts;
    bool renames =
        is_new(revision) || !cairn_bytes_equal(revision->before.name, revision->after.name);
    bool moves =
        is_new(revision) || !cairn_id_equal(&revision->before.parent, &revision->after.parent);
    if (renames) {
        cairn_buffer_roll_back(values, 0);
        cairn_clash_write_name(current->name, values);
        size_t size = values->size;
        cairn_clash_write_name(revision->after.name, values);
        cairn_bytes name = write_place(at, CAIRN_ASPECT_NAME, CAIRN_CONFLICT_NAME, size);
        cairn_overlay_set_name(&at->fold->overlay, at->entity, cairn_encoded_text(name));
    }
    if (moves) {
        cairn_buffer_roll_back(values, 0);
        cairn_clash_write_parent(&current->parent, values);
        size_t size = values->size;
        cairn_clash_write_parent(&revision->after.parent, values);
        cairn_id parent = cairn_clash_read_parent(
            write_place(at, CAIRN_ASPECT_PARENT, CAIRN_CONFLICT_PARENT, size));
        cairn_overlay_set_parent(&at->fold->overlay, at->entity, &parent);
    }
    return renames || moves;
}

/* The first of two layouts stays, until a change that has it replaces it. */
static void merge_layout(const cairn_meeting *at) {
    cairn_fold *fold = at->fold;
    const cairn_revision *revision = at->revision;
    const cairn_facts *current = &at->entity->facts;
    cairn_cell *cell = cairn_notes_cell(fold, CAIRN_ASPECT_LAYOUT);
    if (!cell) {
        return;
    }
    if (current->layout) {
        unweave(fold, false);
        fold->has_new_layouts = at->entity->notes->has_new_layout = true;
    }
    (void)cairn_notes_withdraw(at, CAIRN_KIND_OF_CONFLICT(LAYOUT), false);
    if (!cairn_writers_rival(fold, &cell->writers) || current->layout == revision->before.layout) {
        cairn_overlay_set_layout(&fold->overlay, at->entity, revision->after.layout);
    }
    cairn_writers_add(fold, &cell->writers, (cairn_writer){.layout = revision->after.layout});
    for (const cairn_writer *writer = cell->writers; writer; writer = writer->next) {
        if (writer->layout != current->layout) {
            cairn_clash clash = {.kind = CAIRN_CONFLICT_LAYOUT,
                                 .other =
                                     writer->layout ? writer->layout->record : (cairn_bytes){0}};
            cairn_overlay_flag(&fold->overlay, at->entity, &clash, writer->change);
        }
    }
}

static void raise_standing(const cairn_meeting *at, cairn_fold_notes *notes) {
    cairn_overlay_entity *entity = at->entity;
    cairn_standing standing = at->revision->after.standing;
    if (!cairn_standing_shows_parts(at->revision->before.standing) &&
        !cairn_overlay_shows_parts(entity) &&
        (cairn_standing_shows_parts(standing) || entity->last_shown == CAIRN_STANDING_CONTENT)) {
        cairn_overlay_clear(entity);
        for (cairn_cell *cell = notes->texts; cell; cell = cell->next_text) {
            cairn_notes_drop_weave(cell);
        }
    }
    notes->losses = NULL;
    (void)cairn_notes_withdraw(at, CAIRN_KIND_OF_CONFLICT(DELETED), false);
    if (standing > entity->facts.standing) {
        cairn_overlay_set_standing(&at->fold->overlay, entity, standing);
    }
}

static void lower_standing(const cairn_meeting *at, cairn_fold_notes *notes) {
    cairn_fold *fold = at->fold;
    cairn_standing before = at->revision->before.standing;
    cairn_standing after = at->revision->after.standing;
    cairn_standing current = at->entity->facts.standing;
    if (before == CAIRN_STANDING_CONTENT && !after) {
        notes->deleted_by = fold->overlay.change;
        fold->deletes = true;
    }
    bool is_edited = cairn_writers_rival(fold, &notes->editors);
    if (current > after && current <= before && cairn_standing_shows_parts(before) &&
        !(is_edited && cairn_standing_shows_parts(after))) {
        cairn_overlay_set_standing(&fold->overlay, at->entity, after);
        notes->must_survive = is_edited && cairn_standing_shows_parts(current);
    }
}

static void merge_head(const cairn_meeting *at, cairn_fold_notes *notes) {
    const cairn_facts *before = &at->revision->before;
    const cairn_facts *after = &at->revision->after;
    cairn_notes_enter(at, NULL);
    notes->is_edited = after->standing && merge_place(at);
    if (after->standing > before->standing) {
        raise_standing(at, notes);
        notes->is_edited = true;
    } else if (after->standing < before->standing) {
        lower_standing(at, notes);
    }
    if (cairn_standing_shows_parts(after->standing) && before->layout != after->layout) {
        merge_layout(at);
        notes->is_edited = true;
    }
}

/* ---- What it holds ---- */

/* Returns whether the revision brings a child, or moves one. */
static bool merge_order(const cairn_meeting *at) {
    cairn_fold *fold = at->fold;
    cairn_space *space = fold->space;
    const cairn_revision *revision = at->revision;
    cairn_bytes current = cairn_overlay_order(&fold->overlay, at->entity);
    const cairn_cell *cell = fold->has_clock ? cairn_notes_weave_order(at) : NULL;
    cairn_buffer_roll_back(&fold->out, 0);
    if (cairn_space_ok(space)) {
        (void)cairn_space_check(
            space, cell ? cairn_weave_read(cell->weave, &fold->out, space->run.error)
                        : cairn_order_merge(revision->order_before, current, revision->order_after,
                                            &fold->out, space->run.error));
    }
    cairn_overlay_set_order(&fold->overlay, at->entity,
                            cairn_space_keep(space, &fold->overlay.arena, &fold->out));
    bool inserts = false;
    for (size_t i = 0; i < revision->reordering.count; i++) {
        inserts |= revision->reordering.items[i].inserted.size != 0;
    }
    return inserts;
}

/* Adds or removes the conflicts that `from` has and `without` lacks. True if there are any. */
static bool merge_conflicts(const cairn_meeting *at, const cairn_facts *from,
                            const cairn_facts *without, bool adds) {
    bool found = false;
    for (size_t i = 0; i < from->conflicts.count; i++) {
        cairn_bytes entry = from->conflicts.items[i].bytes;
        if (cairn_facts_have_conflict(without, entry)) {
            continue;
        }
        found = true;
        if (adds) {
            cairn_overlay_put_conflict(&at->fold->overlay, at->entity,
                                       (cairn_clash_entry){entry, 0});
        } else {
            cairn_overlay_remove_conflict(&at->fold->overlay, at->entity, entry);
        }
    }
    return found;
}

static void merge_body(const cairn_meeting *at, cairn_fold_notes *notes) {
    const cairn_facts *before = &at->revision->before;
    const cairn_facts *after = &at->revision->after;
    if (!cairn_standing_shows_parts(after->standing)) {
        return;
    }
    notes->is_edited |= merge_conflicts(at, before, after, false);
    notes->is_edited |= cairn_fold_parts(at);
    notes->is_edited |= merge_conflicts(at, after, before, true);
    notes->is_edited |= at->revision->reordering.count && merge_order(at);
    if (notes->is_edited) {
        (void)cairn_writers_rival(at->fold, &notes->editors);
        cairn_writers_add(at->fold, &notes->editors, (cairn_writer){0});
        notes->must_survive = true;
    }
}

static void save_from_deletion(const cairn_meeting *at, cairn_fold_notes *notes) {
    if (notes->must_survive) {
        notes->must_survive = false;
        cairn_overlay_revive(&at->fold->overlay, at->entity, CAIRN_STANDING_DEFINITION);
    }
}

typedef struct cairn_voiding {
    uint32_t change;
    uint32_t revocation;
} voiding;

static void note_voidings(cairn_fold *fold) {
    uint32_t change = fold->overlay.change;
    fold->misled_by = 0;
    for (size_t i = 0; i < fold->voidings.count && !fold->misled_by; i++) {
        voiding earlier = fold->voidings.items[i];
        if (cairn_ancestry_saw(&fold->ancestry, change, earlier.change) &&
            !cairn_ancestry_saw(&fold->ancestry, change, earlier.revocation)) {
            fold->misled_by = earlier.revocation;
        }
    }
    if (fold->voided_by) {
        CAIRN_SPACE_PUSH(fold->space, &fold->voidings, (voiding){change, fold->voided_by});
    }
}

uint32_t cairn_fold_apply(cairn_fold *fold, cairn_revisions revisions, const uint32_t *parents,
                          size_t parent_count) {
    static void (*const passes[])(const cairn_meeting *, cairn_fold_notes *) = {
        merge_head, merge_body, save_from_deletion};
    cairn_space *space = fold->space;
    (void)cairn_space_check(space, cairn_ancestry_add(&fold->ancestry, parents, parent_count,
                                                      &fold->overlay.change, space->run.error));
    fold->deletes = false;
    if (cairn_space_ok(space)) {
        note_voidings(fold);
    }
    fold->meetings.count = 0;
    for (size_t i = 0; i < revisions.count && cairn_space_ok(space); i++) {
        const cairn_revision *revision = &revisions.items[i];
        if (!cairn_fold_set_aside(fold, revision)) {
            cairn_meeting at = {fold, cairn_overlay_get(&fold->overlay, &revision->id), revision};
            (void)cairn_notes_of(fold, at.entity);
            CAIRN_SPACE_PUSH(space, &fold->meetings, at);
        }
    }
    for (size_t pass = 0; pass < (fold->voided_by ? 1 : CAIRN_COUNT(passes)); pass++) {
        for (size_t i = 0; i < fold->meetings.count && cairn_space_ok(space); i++) {
            const cairn_meeting *at = &fold->meetings.items[i];
            (fold->voided_by ? cairn_fold_void : passes[pass])(at, at->entity->notes);
        }
    }
    if (fold->overlay.doubts & CAIRN_DOUBT_LAYOUTS) {
        read_texts(fold);
    }
    cairn_overlay_settle(&fold->overlay);
    return fold->overlay.change;
}
