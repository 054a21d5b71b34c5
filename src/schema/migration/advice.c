/* Failures that show the rule which would mend them. */
#include "schema/migration/advice.h"

#include "base/suggest.h"
#include "schema/migration/tokens.h"

enum {
    SHOWN_CID_SIZE = 16
};

#define FAIL(self, ...) CAIRN_FAIL((self)->error, CAIRN_ERROR_LAYOUT, __VA_ARGS__)

/* A name as a rule must spell it. */
static const char *spell(cairn_migrator *self, const char *name) {
    static const char *const keywords[] = {"to",  "if",    "from", "by",
                                           "has", "lacks", "is",   "layout"};
    bool is_plain = !strpbrk(name, " \t\r\n\"#/" CAIRN_RULE_PUNCTUATION);
    for (size_t i = 0; i < CAIRN_COUNT(keywords); i++) {
        is_plain = is_plain && strcmp(name, keywords[i]) != 0;
    }
    if (is_plain) {
        return name;
    }
    cairn_buffer quoted = {.allocator = self->lent};
    cairn_buffer_append_byte(&quoted, '"');
    for (const char *at = name; *at; at++) {
        cairn_buffer_append_text(&quoted, *at == '"' || *at == '\\' ? "\\" : "");
        cairn_buffer_append_byte(&quoted, (uint8_t)*at);
    }
    cairn_buffer_append_byte(&quoted, '"');
    return cairn_buffer_terminate(&quoted);
}

static const char *spell_subject(cairn_migrator *self, const char *subject) {
    return subject ? spell(self, subject) : "TYPE";
}

static bool is_slip_for(const char *typed, const char *meant) {
    cairn_suggestion hint = {.typed = cairn_text(typed)};
    cairn_suggestion_offer(&hint, meant);
    return hint.best;
}

/* Points the error at a rule that would be about the member, or the type, but for a slip. */
static cairn_status point_at_slip(const cairn_migrator *self, const char *subject,
                                  const char *member) {
    for (size_t i = 0; subject && self->migrations && i < self->migrations->rules.count; i++) {
        const cairn_migration *rule = &self->migrations->rules.items[i];
        bool is_same_member = cairn_bytes_equal(cairn_text(rule->member), cairn_text(member));
        bool has_slip_in_member = rule->member && member && strcmp(rule->subject, subject) == 0 &&
                                  is_slip_for(rule->member, member);
        if (has_slip_in_member || (is_same_member && is_slip_for(rule->subject, subject))) {
            cairn_suggestion hint = {.best = has_slip_in_member ? member : subject};
            cairn_suggestion_add_to(&hint, self->error);
            return cairn_error_in_migration(self->error, CAIRN_ERROR_LAYOUT, rule,
                                            has_slip_in_member ? rule->member_column : 0);
        }
    }
    return CAIRN_ERROR_LAYOUT;
}

/* Offers the names that no slot has. Returns the first that has the slot's kind, or NULL. */
static const char *offer_new_names(const cairn_branch *branch, const cairn_slot *slot,
                                   const cairn_layout *to, cairn_suggestion *hint) {
    const char *alike = NULL;
    for (size_t i = 0; i < to->member_count + to->constant_count; i++) {
        const cairn_member *member = to->member_count ? &to->members[i] : NULL;
        const char *name = member ? member->name : to->constants[i].name;
        if (cairn_branch_find_slot(branch, name) ||
            (member && !cairn_member_is_in_values(to, member))) {
            continue;
        }
        cairn_suggestion_offer(hint, name);
        bool is_alike =
            !member || cairn_kind_compare(slot->kind, cairn_saved_kind(member->layout)) !=
                           CAIRN_VERDICT_NEEDS_MIGRATION;
        alike = alike || !is_alike ? alike : name;
    }
    return alike;
}

cairn_status cairn_advise_on_leftover(cairn_migrator *self, const cairn_branch *branch,
                                      const cairn_slot *slot, const cairn_layout *to) {
    const char *what = slot->layout ? "member" : "constant";
    const char *subject = spell_subject(self, branch->path);
    const char *name = spell(self, slot->name);
    cairn_suggestion hint = {.typed = cairn_text(slot->name)};
    const char *alike = offer_new_names(branch, slot, to, &hint);
    const cairn_migration *rule = slot->named_by;
    if (rule && (hint.best || slot->is_default)) {
        (void)FAIL(self, "%s saves no %s '%s'", subject, what, slot->name);
        cairn_suggestion_add_to(&hint, self->error);
        return cairn_error_in_migration(self->error, CAIRN_ERROR_LAYOUT, rule,
                                        rule->verb == CAIRN_VERB_RENAME ? rule->target_column
                                                                        : rule->member_column);
    }
    const char *heir = hint.best ? hint.best : alike;
    if (heir) {
        (void)FAIL(self, "the %s '%s' is gone; add the rule `%s: rename %s to %s` or `%s: drop %s`",
                   what, slot->name, subject, name, spell(self, heir), subject, name);
    } else {
        (void)FAIL(self, "the %s '%s' is gone; add the rule `%s: drop %s`", what, slot->name,
                   subject, name);
    }
    return point_at_slip(self, branch->path, slot->name);
}

cairn_status cairn_advise_on_kinds(cairn_migrator *self, const cairn_conversion *job,
                                   bool can_convert) {
    const char *subject = spell_subject(self, job->subject);
    const char *member = job->member ? spell(self, job->member) : "";
    const char *space = job->member ? " " : "";
    const char *from = cairn_kind_name(cairn_saved_kind(job->from));
    const char *to = cairn_kind_name(cairn_saved_kind(job->to));
    if (can_convert) {
        (void)FAIL(self, "it was %s and is now %s; add the rule `%s: convert %s%sfrom %s to %s`",
                   from, to, subject, member, space, from, to);
    } else if (job->member) {
        (void)FAIL(self,
                   "it was %s and is now %s, which takes a function: add the rule "
                   "`%s: call FUNCTION from %s to %s if %s is %s` or `%s: drop %s if %s is %s`",
                   from, to, subject, member, member, member, from, subject, member, member, from);
    } else {
        (void)FAIL(self,
                   "it was %s and is now %s, which takes a function: add the rule "
                   "`%s: call FUNCTION if is %s` or `%s: drop if is %s`",
                   from, to, subject, from, subject, from);
    }
    return point_at_slip(self, job->subject, job->member);
}

cairn_status cairn_advise_on_unit(cairn_migrator *self, const cairn_branch *branch,
                                  const cairn_slot *slot, const char *unit) {
    (void)FAIL(self, "its unit has changed; add the rule `%s: scale %s by FACTOR from %s to %s`",
               spell_subject(self, branch->path), spell(self, slot->name), spell(self, slot->unit),
               spell(self, unit));
    return point_at_slip(self, branch->path, slot->name);
}

cairn_status cairn_advise_on_type(cairn_migrator *self, const char *path, const char *problem) {
    const char *subject = spell_subject(self, path);
    (void)FAIL(self, "%s; add the rule `%s: drop` or `%s: rename to TYPE`", problem, subject,
               subject);
    return point_at_slip(self, path, NULL);
}

/* ---- Rules that would apply twice ---- */

/* Writes a condition that the old layout meets and the current one does not. */
static void write_condition(cairn_migrator *self, const cairn_branch *old,
                            const cairn_branch *current, cairn_buffer *out) {
    for (size_t i = 0; old->form == current->form && i < current->slots.count; i++) {
        const cairn_slot *now = &current->slots.items[i];
        const cairn_slot *before = now->name ? cairn_branch_find_slot(old, now->name) : NULL;
        if (before && before->kind != now->kind) {
            cairn_buffer_append_text(out, spell(self, now->name));
            cairn_buffer_append_text(out, " is ");
            cairn_buffer_append_text(out, cairn_kind_name(before->kind));
            return;
        }
    }
    for (size_t i = 0; old->form == current->form && i < current->slots.count; i++) {
        const char *name = current->slots.items[i].name;
        if (name && !cairn_branch_find_slot(old, name)) {
            cairn_buffer_append_text(out, "lacks ");
            cairn_buffer_append_text(out, spell(self, name));
            return;
        }
    }
    cairn_buffer_append_text(out, "layout ");
    cairn_buffer_append(out, old->saved_cid, SHOWN_CID_SIZE);
}

static cairn_status refuse_repeat(cairn_migrator *self, const cairn_migration *rule,
                                  const cairn_branch *current, const cairn_layout *old) {
    static const char problem[] = "this rule also matches today's values, so it could apply twice";
    cairn_trace *before = NULL;
    CAIRN_TRY(cairn_trace_new(self, current->path, old, &before));
    cairn_buffer condition = {.allocator = self->lent};
    write_condition(self, &before->first, current, &condition);
    if (strcmp(before->first.saved_cid, current->saved_cid) == 0) {
        (void)FAIL(self,
                   "%s; give it a condition, or change the member's name, kind or unit with it",
                   problem);
    } else {
        (void)FAIL(self, "%s; end it with `%s %s`", problem, rule->conditions.count ? "and" : "if",
                   cairn_buffer_terminate(&condition));
    }
    return cairn_error_in_migration(self->error, CAIRN_ERROR_LAYOUT, rule, 0);
}

cairn_status cairn_migrator_check_current(cairn_migrator *self, const char *path,
                                          const cairn_layout *old, const cairn_layout *current) {
    const cairn_migration *rule = cairn_migrations_next(self->migrations, path, 0);
    cairn_trace *trace = NULL;
    CAIRN_TRY(rule ? cairn_trace_new(self, path, current, &trace) : CAIRN_OK);
    while (rule) {
        bool cannot_repeat = rule->verb == CAIRN_VERB_DEFAULT || cairn_migration_ends_subject(rule);
        if (!cannot_repeat && cairn_branch_matches(&trace->first, rule)) {
            return refuse_repeat(self, rule, &trace->first, old);
        }
        rule = cairn_migrations_next(self->migrations, path,
                                     cairn_migration_number(self->migrations, rule) + 1);
    }
    return CAIRN_OK;
}
