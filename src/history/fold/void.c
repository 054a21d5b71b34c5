/* Passes over a change that a revocation voids, leaving what those who built on it will need. */
#include "history/fold/notes.h"
#include "history/rules.h"

/* An entity that it brought waits as if the revocation had deleted it. Content waits without its
 * parts, so that an edit of it brings back no more than that edit wrote. */
static void hide(const cairn_meeting *at) {
    cairn_overlay *overlay = &at->fold->overlay;
    cairn_overlay_entity *entity = at->entity;
    const cairn_facts *after = &at->revision->after;
    if (!entity->facts.standing && !entity->last_standing) {
        cairn_overlay_set_parent(overlay, entity, &after->parent);
        cairn_overlay_set_name(overlay, entity, after->name);
        entity->last_standing = after->standing;
    }
    if (!entity->last_shown && cairn_standing_shows_parts(after->standing)) {
        entity->last_shown = after->standing;
        entity->hidden_by = at->fold->voided_by;
        entity->facts.layout = after->layout;
        if (after->standing == CAIRN_STANDING_DEFINITION) {
            entity->facts.parts = cairn_facts_copy(overlay->space, &overlay->arena, after).parts;
        }
    }
}

static cairn_bytes string_at(const cairn_facts *facts, const cairn_text_edit *text) {
    const cairn_diff_part *part = cairn_facts_find(facts, &text->key);
    const cairn_layout *layout = text->key.layout->layout;
    return part && part->layout == text->key.layout
               ? cairn_encoded_get(&layout, part->value, text->path)
               : (cairn_bytes){0};
}

/* Without a weave, later edits of the text are merged three ways, which leaves this one out too. */
static void weave_text(const cairn_meeting *at, const cairn_text_edit *text) {
    cairn_fold *fold = at->fold;
    cairn_bytes before = string_at(&at->revision->before, text);
    cairn_bytes current = string_at(&at->entity->facts, text);
    cairn_notes_enter(at, &text->key);
    cairn_encoded_append(&fold->key, text->path);
    cairn_cell *cell = cairn_notes_cell(fold, CAIRN_ASPECT_VALUE);
    if (!cell || !current.size) {
        return;
    }
    if (!cell->weave && cairn_bytes_equal(before, current) &&
        cairn_writers_were_seen(fold, cell->writers)) {
        cairn_notes_start_weave(at, cell, CAIRN_SPLICE_TEXT, cairn_encoded_text(current));
    }
    if (cell->weave && cairn_notes_weave_serves(fold, cell, cairn_encoded_text(before))) {
        cairn_notes_weave(fold, cell, cairn_encoded_text(before), text->splices);
    }
}

void cairn_fold_void(const cairn_meeting *at, cairn_fold_notes *notes) {
    (void)notes;
    const cairn_revision *revision = at->revision;
    if (revision->after.standing > revision->before.standing) {
        hide(at);
    }
    for (const cairn_text_edit *text = revision->texts; text; text = text->next) {
        weave_text(at, text);
    }
    if (revision->reordering.count) {
        (void)cairn_notes_weave_order(at);
    }
}
