/* Listing the differences between two layouts, each with its verdict. */
#include "base/buffer.h"
#include "base/descriptor.h"
#include "schema/migration/likeness.h"
#include "schema/record.h"
#include "schema/rule.h"

typedef struct comparison {
    cairn_compare_desc desc;
    cairn_arena arena;
    cairn_buffer member; /* Its failure stands for any lack of memory. */
    cairn_error reason;
    cairn_verdict verdict;
    bool has_no_values; /* The old type is Ephemeral. */
} comparison;

static void report(comparison *self, cairn_verdict verdict) {
    verdict = self->has_no_values ? CAIRN_VERDICT_SAFE : verdict;
    self->verdict = verdict > self->verdict ? verdict : self->verdict;
    cairn_layout_difference difference = {verdict, cairn_buffer_terminate(&self->member),
                                          self->reason.message};
    if (self->desc.on_difference && !self->member.failed) {
        self->desc.on_difference(self->desc.context, &difference);
    }
}

#define DIFFER(self, verdict, ...)                                                                 \
    (cairn_error_set(&(self)->reason, CAIRN_ERROR_LAYOUT, __VA_ARGS__), report((self), (verdict)))

/* Returns the size to roll the member path back to. */
static size_t enter(comparison *self, const char *step) {
    size_t size = self->member.size;
    cairn_buffer_append_text(&self->member, size && step[0] != '[' ? "." : "");
    cairn_buffer_append_text(&self->member, step);
    return size;
}

static void leave(comparison *self, size_t size) {
    cairn_buffer_roll_back(&self->member, size);
}

static bool same_text(const char *a, const char *b) {
    return cairn_bytes_equal(cairn_text(a), cairn_text(b));
}

/* ---- Rules ---- */

/* Any two bounds that differ in kind or sign are far enough apart for doubles to order them. */
static bool is_at_most(const cairn_bound *a, const cairn_bound *b) {
    if (a->kind == b->kind) {
        return cairn_bound_at_most(a, b);
    }
    const cairn_bound *both[] = {a, b};
    double reals[2];
    for (size_t i = 0; i < CAIRN_COUNT(both); i++) {
        double whole = both[i]->kind == CAIRN_KIND_I64 ? (double)(int64_t)both[i]->integer
                                                       : (double)both[i]->integer;
        reals[i] = both[i]->kind == CAIRN_KIND_F64 ? both[i]->real : whole;
    }
    if (reals[0] == reals[1] && a->kind != CAIRN_KIND_F64 && b->kind != CAIRN_KIND_F64) {
        return a->integer <= b->integer;
    }
    return reals[0] <= reals[1];
}

/* The bound that the member states, or else the one that its integer kind implies. */
static cairn_bound bound_in_force(const cairn_member *member, bool is_max) {
    cairn_bound stated = is_max ? member->max : member->min;
    cairn_kind kind = cairn_rule_subject(member->layout)->kind;
    if (stated.kind || !cairn_kind_is_integer(kind)) {
        return stated;
    }
    uint64_t greatest = cairn_integer_saved_max(kind);
    uint64_t least = cairn_kind_is_signed(kind) ? ~greatest : 0;
    return cairn_bound_of(kind, is_max ? greatest : least);
}

static const char *spell_bound(const cairn_member *member, bool is_max,
                               char text[CAIRN_NUMBER_TEXT_SIZE]) {
    const cairn_bound *bound = is_max ? &member->max : &member->min;
    return bound->kind ? cairn_bound_format(bound, cairn_rule_subject(member->layout)->kind, text)
                       : "none";
}

static void compare_bound(comparison *self, const cairn_member *before, const cairn_member *after,
                          bool is_max) {
    char texts[2][CAIRN_NUMBER_TEXT_SIZE];
    const char *old_text = spell_bound(before, is_max, texts[0]);
    const char *new_text = spell_bound(after, is_max, texts[1]);
    cairn_bound old = bound_in_force(before, is_max);
    const cairn_bound *stated = is_max ? &after->max : &after->min;
    bool is_looser = !stated->kind ||
                     (old.kind && (is_max ? is_at_most(&old, stated) : is_at_most(stated, &old)));
    if (!is_looser || !same_text(old_text, new_text)) {
        DIFFER(self, is_looser ? CAIRN_VERDICT_SAFE : CAIRN_VERDICT_NEEDS_CHECK,
               "%s %s from %s to %s", is_max ? "max" : "min", is_looser ? "changed" : "tightened",
               old_text, new_text);
    }
}

/* For a catalogue or validator, which only the program can judge a value by. */
static void compare_named_rule(comparison *self, const char *rule, const char *before,
                               const char *after) {
    if (same_text(before, after)) {
        return;
    }
    if (after) {
        DIFFER(self, CAIRN_VERDICT_NEEDS_CHECK, "must now pass the %s '%s'", rule, after);
    } else {
        DIFFER(self, CAIRN_VERDICT_SAFE, "need no longer pass the %s '%s'", rule, before);
    }
}

static void compare_merge(comparison *self, cairn_merge_rule before, cairn_merge_rule after) {
    if (before != after) {
        DIFFER(self, CAIRN_VERDICT_SAFE, "the merge rule changed");
    }
}

static void compare_sync(comparison *self, cairn_sync_mode before, cairn_sync_mode after) {
    if (before != after) {
        DIFFER(self, CAIRN_VERDICT_SAFE, "the sync mode changed");
    }
}

static void compare_rules(comparison *self, const cairn_member *before, const cairn_member *after) {
    compare_bound(self, before, after, false);
    compare_bound(self, before, after, true);
    if (before->non_zero != after->non_zero) {
        DIFFER(self, after->non_zero ? CAIRN_VERDICT_NEEDS_CHECK : CAIRN_VERDICT_SAFE, "%s",
               after->non_zero ? "must now be non-zero" : "may now be zero");
    }
    compare_named_rule(self, "catalogue", before->catalogue, after->catalogue);
    compare_named_rule(self, "validator", before->validator.name, after->validator.name);
    if (!same_text(before->unit, after->unit)) {
        DIFFER(self,
               before->unit && after->unit ? CAIRN_VERDICT_NEEDS_MIGRATION : CAIRN_VERDICT_SAFE,
               "the unit changed from %s to %s", before->unit ? before->unit : "none",
               after->unit ? after->unit : "none");
    }
    compare_merge(self, before->merge, after->merge);
    compare_sync(self, before->sync, after->sync);
}

/* ---- Members and constants ---- */

static void compare_layouts(comparison *self, const cairn_layout *before,
                            const cairn_layout *after);

/* Whether a new value of the member, which has no default, may break a rule. */
static bool zero_may_break_rule(const cairn_member *member) {
    const cairn_layout *shape = cairn_layout_saved_as(member->layout);
    if (member->validator.name || member->layout->validator.name) {
        return true;
    }
    if (member->layout->saved_default.size || shape->kind == CAIRN_KIND_VECTOR ||
        shape->kind == CAIRN_KIND_OPTION) {
        return false;
    }
    cairn_bound zero = {.kind = CAIRN_KIND_I64};
    bool may = member->non_zero || member->catalogue ||
               (member->min.kind && !is_at_most(&member->min, &zero)) ||
               (member->max.kind && !is_at_most(&zero, &member->max));
    for (size_t i = 0; !may && i < shape->member_count; i++) {
        may = zero_may_break_rule(&shape->members[i]);
    }
    return may;
}

static void report_added(comparison *self, const cairn_layout *owner, const cairn_member *member) {
    const cairn_layout *shape = cairn_layout_saved_as(owner);
    if (shape->kind == CAIRN_KIND_UNION || !cairn_member_is_saved(member)) {
        DIFFER(self, CAIRN_VERDICT_SAFE, "added");
    } else if (!owner->saved_default.size && zero_may_break_rule(member)) {
        DIFFER(self, CAIRN_VERDICT_NEEDS_CHECK, "added with no default, and zero may break a rule");
    } else {
        bool has_default = owner->saved_default.size || member->layout->saved_default.size;
        DIFFER(self, CAIRN_VERDICT_SAFE, "added, and starts as %s",
               has_default ? "its default" : "zero");
    }
}

/* `after` is NULL if the member is gone. */
static void compare_member(comparison *self, const cairn_layout *new_owner,
                           const cairn_member *before, const cairn_member *after) {
    const cairn_layout *shape = cairn_layout_saved_as(new_owner);
    bool was_saved = cairn_member_is_in_values(shape, before);
    if (!after) {
        DIFFER(self, was_saved ? CAIRN_VERDICT_NEEDS_MIGRATION : CAIRN_VERDICT_SAFE, "%s",
               was_saved ? "removed or renamed" : "removed, but it was never saved");
    } else if (was_saved && cairn_member_is_in_values(shape, after)) {
        compare_layouts(self, before->layout, after->layout);
        compare_rules(self, before, after);
    } else if (was_saved) {
        DIFFER(self, CAIRN_VERDICT_NEEDS_MIGRATION, "no longer saved");
    } else if (cairn_member_is_in_values(shape, after)) {
        report_added(self, new_owner, after);
    } else if (cairn_saved_kind(before->layout) != cairn_saved_kind(after->layout)) {
        DIFFER(self, CAIRN_VERDICT_SAFE, "changed, but it is never saved");
    }
}

static void compare_constant(comparison *self, const cairn_constant *before,
                             const cairn_constant *after) {
    if (!after) {
        DIFFER(self, CAIRN_VERDICT_NEEDS_MIGRATION, "constant removed or renamed");
    } else if (before->value != after->value) {
        DIFFER(self, CAIRN_VERDICT_SAFE, "constant renumbered; it is saved by name");
    }
}

static const char *name_at(const cairn_layout *shape, size_t index) {
    return shape->member_count ? shape->members[index].name : shape->constants[index].name;
}

/* Returns whether those that remain are in the same order. */
static bool compare_old_names(comparison *self, const cairn_layout *old, const cairn_layout *after,
                              cairn_name_table new_names) {
    const cairn_layout *shape = cairn_layout_saved_as(after);
    bool is_in_order = true;
    size_t last = 0;
    for (size_t i = 0; i < old->member_count + old->constant_count; i++) {
        const cairn_key *found = cairn_name_table_find(new_names, cairn_text(name_at(old, i)));
        size_t outer = enter(self, name_at(old, i));
        if (old->member_count) {
            compare_member(self, after, &old->members[i],
                           found ? &shape->members[found->item] : NULL);
        } else {
            compare_constant(self, &old->constants[i],
                             found ? &shape->constants[found->item] : NULL);
        }
        leave(self, outer);
        is_in_order = is_in_order && (!found || found->item >= last);
        last = found ? found->item : last;
    }
    return is_in_order;
}

static void compare_names(comparison *self, const cairn_layout *old, const cairn_layout *after) {
    const cairn_layout *shape = cairn_layout_saved_as(after);
    cairn_name_table old_names;
    cairn_name_table new_names;
    if (!cairn_name_table_make(&self->arena, old, &old_names) ||
        !cairn_name_table_make(&self->arena, shape, &new_names)) {
        self->member.failed = true;
        return;
    }
    if (!compare_old_names(self, old, after, new_names)) {
        DIFFER(self, CAIRN_VERDICT_SAFE, "the %s are reordered",
               old->member_count ? "members" : "constants");
    }
    for (size_t i = 0; i < new_names.count; i++) {
        if (cairn_name_table_find(old_names, cairn_text(name_at(shape, i)))) {
            continue;
        }
        size_t outer = enter(self, name_at(shape, i));
        if (shape->member_count) {
            report_added(self, after, &shape->members[i]);
        } else {
            DIFFER(self, CAIRN_VERDICT_SAFE, "constant added");
        }
        leave(self, outer);
    }
}

/* ---- Layouts ---- */

/* Returns whether values can cross the change. */
static bool compare_kinds(comparison *self, const char *what, cairn_kind before, cairn_kind after) {
    static const char *const verbs[] = {[CAIRN_VERDICT_SAFE] = "widened",
                                        [CAIRN_VERDICT_NEEDS_CHECK] = "narrowed",
                                        [CAIRN_VERDICT_NEEDS_MIGRATION] = "changed"};
    cairn_verdict verdict = cairn_kind_compare(before, after);
    if (verdict != CAIRN_VERDICT_SAME) {
        DIFFER(self, verdict, "%s%s from %s to %s", what, verbs[verdict], cairn_kind_name(before),
               cairn_kind_name(after));
    }
    return verdict != CAIRN_VERDICT_NEEDS_MIGRATION;
}

static void compare_inner(comparison *self, const char *step, const cairn_layout *before,
                          const cairn_layout *after) {
    if (before) {
        size_t outer = enter(self, step);
        compare_layouts(self, before, after);
        leave(self, outer);
    }
}

static void compare_layouts(comparison *self, const cairn_layout *before,
                            const cairn_layout *after) {
    const cairn_layout *old = cairn_layout_saved_as(before);
    const cairn_layout *shape = cairn_layout_saved_as(after);
    if (!compare_kinds(self, "", cairn_saved_kind(old), cairn_saved_kind(shape))) {
        return;
    }
    if (self->member.size && !cairn_id_equal(&before->id, &after->id) &&
        !cairn_id_is_none(&before->id) && !cairn_id_is_none(&after->id)) {
        DIFFER(self, CAIRN_VERDICT_SAFE, "it is now of another type");
    }
    if (cairn_kind_has_constants(old->kind)) {
        (void)compare_kinds(self, "the base ", old->base, shape->base);
    }
    if (old->kind == shape->kind && old->count != shape->count) {
        DIFFER(self, old->count < shape->count ? CAIRN_VERDICT_SAFE : CAIRN_VERDICT_NEEDS_CHECK,
               "the array %s from %u to %u", old->count < shape->count ? "grew" : "shrank",
               (unsigned)old->count, (unsigned)shape->count);
    }
    compare_names(self, old, after);
    compare_inner(self, "[key]", old->key, shape->key);
    compare_inner(self, "[]", old->element, shape->element);
    if (!cairn_bytes_equal(before->saved_default, after->saved_default)) {
        DIFFER(self, CAIRN_VERDICT_SAFE, "the default changed");
    }
    compare_named_rule(self, "validator", before->validator.name, after->validator.name);
    compare_merge(self, before->merge, after->merge);
    if (!self->member.size && before->sync != after->sync && after->sync == CAIRN_SYNC_EPHEMERAL) {
        DIFFER(self, CAIRN_VERDICT_NEEDS_MIGRATION, "no longer saved");
    } else {
        compare_sync(self, before->sync, after->sync);
    }
}

static cairn_status normalize(cairn_arena *arena, const cairn_layout *given, cairn_layout *normal,
                              cairn_error *error) {
    return given ? cairn_layout_normalize(arena, given, NULL, NULL, normal, error)
                 : CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the layout is NULL");
}

static cairn_status compare(comparison *self, const cairn_layout *before, const cairn_layout *after,
                            cairn_error *error) {
    cairn_layout normal[2];
    CAIRN_TRY(normalize(&self->arena, before, &normal[0], error));
    CAIRN_TRY(normalize(&self->arena, after, &normal[1], error));
    self->has_no_values = normal[0].sync == CAIRN_SYNC_EPHEMERAL;
    compare_layouts(self, &normal[0], &normal[1]);
    return cairn_buffer_status(&self->member, error);
}

cairn_status cairn_layout_compare(const cairn_layout *before, const cairn_layout *after,
                                  const cairn_compare_desc *desc, cairn_verdict *verdict,
                                  cairn_error *error) {
    comparison self = {0};
    CAIRN_TRY(CAIRN_READ_DESC(desc, &self.desc, error));
    self.arena.allocator = self.desc.allocator;
    self.member.allocator = self.desc.allocator;
    cairn_status status = compare(&self, before, after, error);
    if (verdict) {
        *verdict = self.verdict;
    }
    cairn_buffer_free(&self.member);
    cairn_arena_free(&self.arena);
    return status;
}

cairn_status cairn_layout_hash(const cairn_layout *layout, const cairn_allocator *allocator,
                               cairn_cid *hash, cairn_error *error) {
    if (!layout || !hash || cairn_id_is_none(&layout->id)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "a hash needs the layout of a world's type");
    }
    cairn_arena arena = {.allocator = allocator ? *allocator : (cairn_allocator){0}};
    cairn_buffer record = {.allocator = arena.allocator};
    cairn_layout normal;
    cairn_status status = normalize(&arena, layout, &normal, error);
    if (status == CAIRN_OK) {
        cairn_layout_write_record(&normal, &record);
        status = cairn_buffer_status(&record, error);
        *hash = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, cairn_buffer_bytes(&record));
    }
    cairn_buffer_free(&record);
    cairn_arena_free(&arena);
    return status;
}
