/* Merges an edit into a value, place by place. The recursion is as deep as the layout. */
#include "history/fold/notes.h"
#include "history/rules.h"

typedef struct merger {
    const cairn_meeting *at;
    cairn_fold *fold;
    const cairn_diff_part *part;
    cairn_buffer *out;
    uint32_t rival;
    bool is_effect;
    bool is_judged; /* A validator is to see the result, so each text must be read at once. */
} merger;

/* One place's three values. */
typedef struct values {
    cairn_bytes before;
    cairn_bytes after;
    cairn_bytes current;
} values;

static void merge(merger *self, const cairn_rule_place *place, values value);

static void flag(const merger *self, cairn_conflict_kind kind, cairn_bytes other, uint32_t loser) {
    cairn_clash clash = cairn_notes_clash(self->fold, kind, self->part->layout, other);
    cairn_overlay_flag(&self->fold->overlay, self->at->entity, &clash, loser);
}

static void note_write(const merger *self, cairn_cell *cell, cairn_bytes value) {
    (void)cairn_writers_rival(self->fold, &cell->writers);
    cairn_writers_add(self->fold, &cell->writers,
                      (cairn_writer){.value = value, .layout = self->part->layout});
}

static cairn_bytes write_register(const merger *self, const cairn_rule_place *place, values value) {
    cairn_fold *fold = self->fold;
    if (self->is_effect) {
        return cairn_bytes_equal(value.before, value.current) ? value.after : value.current;
    }
    cairn_cell *cell = cairn_notes_cell(fold, CAIRN_ASPECT_VALUE);
    /* No note tells who made the value differ if that was a new layout, or a revocation. */
    cairn_writer written = {fold->misled_by ? fold->misled_by : self->rival, value.current,
                            self->part->layout, NULL};
    if (cell && written.change && !cairn_bytes_equal(value.before, value.current) &&
        (fold->misled_by ? cairn_writers_were_seen(fold, cell->writers) : !cell->writers)) {
        cairn_writers_add(fold, &cell->writers, written);
    }
    written.change = 0;
    written.value = value.after;
    bool keeps_both = place->rule != CAIRN_MERGE_LAST_WRITER || !fold->has_clock;
    return cairn_notes_write_register(self->at, cell, CAIRN_CONFLICT_VALUE, keeps_both,
                                      value.current, written);
}

static void merge_register(const merger *self, const cairn_rule_place *place, values value) {
    cairn_encoded_append(self->out, write_register(self, place, value));
}

/* Flags the later of two values as the other, and returns the earlier. Without a clock, the lesser
 * comes first. */
static cairn_bytes flag_later(const merger *self, cairn_conflict_kind kind, values value) {
    cairn_bytes later = cairn_rule_pick(self->fold->has_clock, value.current, value.after);
    bool is_after = later.data == value.after.data;
    flag(self, kind, later, self->fold->overlay.change - !is_after);
    return is_after ? value.current : value.after;
}

/* Replaces what was merged with the last valid value. */
static void keep_valid(const merger *self, size_t start, values value) {
    cairn_buffer_roll_back(self->out, start);
    cairn_encoded_append(self->out, flag_later(self, CAIRN_CONFLICT_RULE, value));
}

static void merge_counter(const merger *self, const cairn_rule_place *place, values value) {
    size_t start = self->out->size;
    cairn_count_result result = value.before.size && value.current.size
                                    ? cairn_rule_count(place->layout->kind, value.before,
                                                       value.after, value.current, self->out)
                                    : CAIRN_COUNT_IMPOSSIBLE;
    if (result == CAIRN_COUNT_IMPOSSIBLE) {
        merge_register(self, place, value);
        return;
    }
    cairn_cell *cell = cairn_notes_cell(self->fold, CAIRN_ASPECT_VALUE);
    if (cell) {
        note_write(self, cell, value.after);
    }
    if (cairn_bytes_equal(value.before, value.current) || self->out->failed) {
        return;
    }
    if (cairn_rule_is_broken(place, cairn_encoded_since(self->out, start))) {
        keep_valid(self, start, value);
    } else if (result == CAIRN_COUNT_SATURATED) {
        (void)flag_later(self, CAIRN_CONFLICT_OVERFLOW, value);
    }
}

static bool note_element(void *context, cairn_bytes element, bool is_added) {
    cairn_fold *fold = context;
    size_t size = fold->key.size;
    cairn_encoded_append(&fold->key, element);
    cairn_cell *cell = cairn_notes_cell(fold, CAIRN_ASPECT_ELEMENT);
    cairn_buffer_roll_back(&fold->key, size);
    bool is_added_unseen = cell && cairn_writers_rival(fold, &cell->writers);
    if (cell && is_added) {
        cairn_writers_add(fold, &cell->writers, (cairn_writer){0});
    }
    return is_added_unseen;
}

/* ---- Text ---- */

static void weave_text(const merger *self, const cairn_rule_place *place, cairn_cell *cell,
                       values value) {
    cairn_fold *fold = self->fold;
    cairn_bytes before = cairn_encoded_text(value.before);
    cairn_notes_weave(fold, cell, before,
                      cairn_revision_splices(fold->space, &fold->overlay.arena, self->at->revision,
                                             self->part, cairn_notes_path(fold), before,
                                             cairn_encoded_text(value.after)));
    cell->is_unread = true;
    if (self->is_judged || (place->member && place->member->non_zero)) {
        cairn_notes_read_text(fold, cell, self->out);
    } else {
        cairn_cbor_write_head(self->out, CAIRN_CBOR_TEXT, 0);
    }
}

/* The weave serves for as long as the text is only ever spliced. Once a change has set it outright,
 * as adding the part does, those that have not seen that are merged three ways. */
static void merge_text(const merger *self, const cairn_rule_place *place, values value) {
    cairn_fold *fold = self->fold;
    cairn_space *space = fold->space;
    cairn_cell *cell = cairn_notes_cell(fold, CAIRN_ASPECT_VALUE);
    if (!cell) {
        return;
    }
    bool is_splice =
        cairn_encoded_takes_splices(value.before) && cairn_encoded_is_text(value.after);
    if (cell->weave && !(is_splice && value.current.size &&
                         cairn_notes_weave_serves(fold, cell, cairn_encoded_text(value.before)))) {
        if (cell->is_unread && value.current.size) {
            space->scratch.size = 0;
            cairn_notes_read_text(fold, cell, &space->scratch);
            value.current = cairn_space_keep(space, &fold->overlay.arena, &space->scratch);
        }
        cairn_notes_drop_weave(cell);
    }
    bool is_alone = cairn_bytes_equal(value.before, value.current);
    if (!cell->weave && is_splice && fold->has_clock && is_alone &&
        cairn_writers_were_seen(fold, cell->writers)) {
        cairn_notes_start_weave(self->at, cell, CAIRN_SPLICE_TEXT,
                                cairn_encoded_text(value.current));
    }
    size_t start = self->out->size;
    if (cell->weave) {
        weave_text(self, place, cell, value);
    } else if (is_splice && cairn_encoded_is_text(value.current)) {
        (void)cairn_space_check(space, cairn_text_merge(cairn_encoded_text(value.before),
                                                        cairn_encoded_text(value.current),
                                                        cairn_encoded_text(value.after), self->out,
                                                        space->run.error));
        cairn_encoded_enclose(self->out, start, CAIRN_CBOR_TEXT, self->out->size - start);
    } else {
        merge_register(self, place, value);
        return;
    }
    note_write(self, cell, value.after);
    cairn_bytes merged = cairn_encoded_since(self->out, start);
    if (!cell->is_unread && cairn_rule_is_broken(place, merged) &&
        !cairn_bytes_equal(merged, value.after)) {
        (void)flag_later(self, CAIRN_CONFLICT_RULE, value);
    }
}

/* ---- Containers ---- */

static void remove_entry(const merger *self, const cairn_rule_place *place, values value) {
    cairn_fold *fold = self->fold;
    cairn_cell *cell = cairn_notes_cell(fold, CAIRN_ASPECT_PRESENCE);
    if (!cell) {
        return;
    }
    if (!cairn_writers_rival(fold, &cell->writers) || !value.current.size) {
        cell->removed_by = fold->overlay.change;
        (void)cairn_notes_withdraw(self->at, ~0U, true);
        return;
    }
    cairn_encoded_append(self->out, value.current);
    if (place->rule != CAIRN_MERGE_ADD_WINS) {
        flag(self, CAIRN_CONFLICT_REMOVED, (cairn_bytes){0}, fold->overlay.change);
    }
}

/* An entry of a map comes and goes as a part does. */
static void merge_entry(merger *self, const cairn_rule_place *place, values value,
                        bool had_container) {
    static const uint8_t zero = CAIRN_CBOR_UNSIGNED;
    cairn_fold *fold = self->fold;
    if (self->is_effect && !(value.before.size && value.after.size && value.current.size)) {
        merge_register(self, place, value);
        return;
    }
    if (!value.after.size) {
        remove_entry(self, place, value);
        return;
    }
    cairn_cell *cell = self->is_effect ? NULL : cairn_notes_cell(fold, CAIRN_ASPECT_PRESENCE);
    if (cell) {
        note_write(self, cell, value.before);
    }
    if (cell && value.before.size && !value.current.size) {
        value.current = value.before;
        if (place->rule != CAIRN_MERGE_ADD_WINS) {
            flag(self, CAIRN_CONFLICT_REMOVED, (cairn_bytes){0},
                 cell->removed_by ? cell->removed_by : fold->overlay.change);
        }
    }
    if (had_container && !value.before.size && value.current.size &&
        cairn_rule_strategy(place) == CAIRN_STRATEGY_COUNTER) {
        value.before = cairn_bytes_at(&zero, 1);
    }
    merge(self, place, value);
}

/* The members that state no rule, as a struct of their own. */
static cairn_bytes rest_of(const merger *self, const cairn_rule_place *place, cairn_bytes value) {
    cairn_space *space = self->fold->space;
    cairn_filling filling = {place->layout, &space->scratch, .start = 0};
    cairn_steps steps;
    space->scratch.size = 0;
    for (cairn_steps_open(&steps, place->layout, value); steps.step.size;
         cairn_steps_advance(&steps)) {
        if (!cairn_rule_enter(place, steps.step).states_rule) {
            cairn_filling_add(&filling, steps.step, steps.value);
        }
    }
    cairn_filling_close(&filling);
    return value.size ? cairn_space_keep(space, &self->fold->overlay.arena, &space->scratch)
                      : value;
}

/* With `rest`, which may be absent, the members that state no rule come from that. */
static void merge_entries(merger *self, const cairn_rule_place *place, values value,
                          const cairn_bytes *rest) {
    cairn_buffer *key = &self->fold->key;
    size_t key_size = key->size;
    cairn_filling filling = {place->layout, self->out, .start = self->out->size};
    cairn_zip zip;
    for (cairn_zip_open(&zip, place->layout, value.before, value.after, value.current);
         cairn_zip_next(&zip);) {
        values inner = {zip.values[0], zip.values[1], zip.values[2]};
        bool is_same = cairn_bytes_equal(inner.before, inner.after);
        if (is_same && !rest) {
            cairn_filling_add(&filling, zip.step, inner.current);
            continue;
        }
        cairn_rule_place at = cairn_rule_enter(place, zip.step);
        cairn_filling_enter(&filling, zip.step);
        cairn_encoded_append(key, zip.step);
        if (rest && !at.states_rule) {
            const cairn_layout *layout = place->layout;
            cairn_encoded_append(self->out, cairn_encoded_get(&layout, *rest, zip.step));
        } else if (place->layout->kind == CAIRN_KIND_MAP) {
            merge_entry(self, &at, inner, value.before.size != 0);
        } else {
            merge(self, &at, inner);
        }
        cairn_buffer_roll_back(key, key_size);
        cairn_filling_leave(&filling);
    }
    cairn_filling_close(&filling);
}

static void merge_mixed(merger *self, const cairn_rule_place *place, values value) {
    values rest = {rest_of(self, place, value.before), rest_of(self, place, value.after),
                   rest_of(self, place, value.current)};
    cairn_bytes live = cairn_bytes_equal(rest.before, rest.after)
                           ? rest.current
                           : write_register(self, place, rest);
    merge_entries(self, place, value, &live);
}

static void merge_by_rule(merger *self, const cairn_rule_place *place, values value) {
    switch (cairn_rule_strategy(place)) {
    case CAIRN_STRATEGY_REGISTER:
        merge_register(self, place, value);
        break;
    case CAIRN_STRATEGY_COUNTER:
        merge_counter(self, place, value);
        break;
    case CAIRN_STRATEGY_SET:
        cairn_rule_merge_set(place->layout, value.before, value.after, value.current,
                             self->is_effect ? NULL : note_element, self->fold, self->out);
        break;
    case CAIRN_STRATEGY_TEXT:
        merge_text(self, place, value);
        break;
    case CAIRN_STRATEGY_ENTRIES:
        merge_entries(self, place, value, NULL);
        break;
    case CAIRN_STRATEGY_MIXED:
        merge_mixed(self, place, value);
        break;
    }
}

static bool is_rejected(const cairn_fold *fold, const char *validator, cairn_bytes value) {
    return validator && fold->rejects(fold->context, validator, value);
}

static void merge(merger *self, const cairn_rule_place *place, values value) {
    const cairn_fold *fold = self->fold;
    if (cairn_bytes_equal(value.before, value.after) ||
        (fold->skips_latest_only && place->is_latest_only && value.current.size)) {
        cairn_encoded_append(self->out, value.current);
        return;
    }
    const cairn_member *member = place->member;
    const char *of_member =
        member && member->layout == place->layout ? member->validator.name : NULL;
    const char *of_layout = place->layout->validator.name;
    bool is_judged = fold->rejects && !self->is_effect && (of_member || of_layout);
    bool was_judged = self->is_judged;
    size_t start = self->out->size;
    self->is_judged |= is_judged;
    merge_by_rule(self, place, value);
    self->is_judged = was_judged;

    cairn_bytes merged = cairn_encoded_since(self->out, start);
    if (!is_judged || self->out->failed || !cairn_space_ok(fold->space) ||
        cairn_bytes_equal(merged, value.after) || cairn_bytes_equal(merged, value.current) ||
        !(is_rejected(fold, of_member, merged) || is_rejected(fold, of_layout, merged))) {
        return;
    }
    if (cairn_rule_strategy(place) == CAIRN_STRATEGY_TEXT) {
        (void)flag_later(self, CAIRN_CONFLICT_RULE, value);
    } else {
        keep_valid(self, start, value);
    }
}

static cairn_bytes merge_whole(merger *self, cairn_bytes before, cairn_bytes current) {
    cairn_fold *fold = self->fold;
    cairn_rule_place place = cairn_rule_of_type(self->part->layout->layout);
    cairn_buffer_roll_back(self->out, 0);
    cairn_notes_enter(self->at, self->part);
    merge(self, &place, (values){before, self->part->value, current});
    cairn_bytes merged = cairn_buffer_bytes(self->out);
    if (!self->out->failed && cairn_bytes_equal(merged, self->part->value)) {
        return self->part->value;
    }
    return !self->out->failed && cairn_bytes_equal(merged, current)
               ? current
               : cairn_space_keep(fold->space, &fold->overlay.arena, self->out);
}

cairn_bytes cairn_fold_value(const cairn_meeting *at, const cairn_diff_part *after,
                             cairn_bytes before, cairn_bytes current, uint32_t rival) {
    return merge_whole(&(merger){at, at->fold, after, &at->fold->out, .rival = rival}, before,
                       current);
}

cairn_bytes cairn_fold_effect(const cairn_meeting *at, const cairn_diff_part *after,
                              cairn_bytes before, cairn_bytes current) {
    return merge_whole(&(merger){at, at->fold, after, &at->fold->out, .is_effect = true}, before,
                       current);
}
