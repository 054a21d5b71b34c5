/* cairn compare: whether saves made under one set of types load under another. */
#include "command.h"
#include "console.h"
#include "source.h"
#include "types.h"

#include "cairn/migration.h"

#include <string.h>

static const char *const verdict_names[] = {[CAIRN_VERDICT_SAFE] = "Safe",
                                            [CAIRN_VERDICT_NEEDS_CHECK] = "NeedsCheck",
                                            [CAIRN_VERDICT_NEEDS_MIGRATION] = "NeedsMigration"};

typedef struct comparison {
    bool is_json;
    text lines;
    text reasons; /* Those of the type at hand. */
    size_t type_count;
    cairn_verdict gravest;
} comparison;

static void add_reason(void *context, const cairn_layout_difference *difference) {
    comparison *self = context;
    text *out = &self->reasons;
    if (self->is_json) {
        text_add(out, out->size ? ",\n    {\"member\": " : "\n    {\"member\": ");
        text_add_quoted(out, difference->member);
        text_add_format(out,
                        ", \"verdict\": \"%s\", \"reason\": ", verdict_names[difference->verdict]);
        text_add_quoted(out, difference->reason);
        text_add(out, "}");
        return;
    }
    text_add(out, "  ");
    text_add_visible(out, difference->member);
    text_add(out, difference->member[0] ? ": " : "");
    text_add_visible(out, difference->reason);
    text_add(out, "\n");
}

static bool add_cid(text *out, const char *key, const named_type *type, cairn_error *error) {
    char spelled[CAIRN_CID_TEXT_SIZE];
    cairn_cid cid;
    if (!type) {
        text_add_format(out, ", \"%s\": null", key);
    } else if (cairn_layout_hash(type->layout, NULL, &cid, error) == CAIRN_OK) {
        text_add_format(out, ", \"%s\": \"%s\"", key, cairn_cid_format(&cid, spelled));
    } else {
        return false;
    }
    return true;
}

static bool add_verdict(comparison *self, const char *path, const named_type *before,
                        const named_type *after, cairn_verdict verdict, cairn_error *error) {
    static const style styles[] = {[CAIRN_VERDICT_SAFE] = STYLE_GREEN,
                                   [CAIRN_VERDICT_NEEDS_CHECK] = STYLE_YELLOW,
                                   [CAIRN_VERDICT_NEEDS_MIGRATION] = STYLE_RED};
    text *out = &self->lines;
    self->gravest = verdict > self->gravest ? verdict : self->gravest;
    if (!self->is_json) {
        console_add_styled(out, STYLE_BOLD, path);
        text_add(out, ": ");
        console_add_styled(out, styles[verdict], verdict_names[verdict]);
        text_add_format(out, "\n%s", text_string(&self->reasons));
        return true;
    }
    text_add(out, self->type_count++ ? ",\n  {\"type\": " : "\n  {\"type\": ");
    text_add_quoted(out, path);
    text_add_format(out, ", \"verdict\": \"%s\"", verdict_names[verdict]);
    bool ok = add_cid(out, "old", before, error) && add_cid(out, "new", after, error);
    text_add_format(out, ", \"reasons\": [%s]}", text_string(&self->reasons));
    return ok;
}

/* One of the two may be NULL. */
static bool compare_type(comparison *self, const char *path, const named_type *before,
                         const named_type *after) {
    bool loses_values = before && !after && before->layout->sync != CAIRN_SYNC_EPHEMERAL;
    cairn_verdict verdict = loses_values ? CAIRN_VERDICT_NEEDS_MIGRATION : CAIRN_VERDICT_SAFE;
    cairn_compare_desc desc =
        CAIRN_DESC(cairn_compare_desc, .on_difference = add_reason, .context = self);
    cairn_error error;
    bool ok = true;
    self->reasons.size = 0;
    if (before && after) {
        ok = cairn_layout_compare(before->layout, after->layout, &desc, &verdict, &error) ==
             CAIRN_OK;
    } else {
        const char *reason = after ? "the type is new" : "the type is removed or renamed";
        add_reason(self, &(cairn_layout_difference){verdict, "", reason});
    }
    ok = ok &&
         (verdict == CAIRN_VERDICT_SAME || add_verdict(self, path, before, after, verdict, &error));
    if (!ok) {
        report_error(&error, NULL);
    }
    return ok;
}

static outcome compare_lists(const type_list *before, const type_list *after, bool is_json) {
    comparison self = {.is_json = is_json};
    text_add(&self.lines, is_json ? "[" : "");
    bool ok = true;
    for (size_t i = 0, j = 0; ok && (i < before->count || j < after->count);) {
        int order = (i == before->count) - (j == after->count);
        order = order ? order : strcmp(before->items[i].path, after->items[j].path);
        const char *path = order <= 0 ? before->items[i].path : after->items[j].path;
        const named_type *old = order <= 0 ? &before->items[i++] : NULL;
        ok = compare_type(&self, path, old, order >= 0 ? &after->items[j++] : NULL);
    }
    if (is_json) {
        text_add(&self.lines, self.type_count ? "\n]\n" : "]\n");
    }
    if (ok) {
        (void)console_print(&self.lines);
    }
    text_free(&self.lines);
    text_free(&self.reasons);
    if (!ok) {
        return OUTCOME_ERROR;
    }
    return self.gravest > CAIRN_VERDICT_SAFE ? OUTCOME_FOUND : OUTCOME_OK;
}

static outcome run(const arguments *given) {
    inputs files;
    cairn_world *worlds[2] = {0};
    type_list types[2] = {{0}};
    bool ok = inputs_read(&files, given);
    for (size_t i = 0; ok && i < COUNT_OF(worlds); i++) {
        worlds[i] = source_load_alone(files.prelude, &files.sources.items[i]);
        ok = worlds[i] && type_list_read(&types[i], worlds[i]);
    }
    outcome result = ok ? compare_lists(&types[0], &types[1], arguments_have(given, OPTION_JSON))
                        : OUTCOME_ERROR;
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        type_list_free(&types[i]);
        cairn_world_free(worlds[i]);
    }
    inputs_free(&files);
    return result;
}

const command compare_command = {
    .name = "compare",
    .usage = "OLD NEW [--json]",
    .summary = "say whether old saves load under new types",
    .details = "Prints each type that differs between the two sources, with a verdict and its\n"
               "reasons. Safe: old values load as they are. NeedsCheck: they load if they fit.\n"
               "NeedsMigration: they need a rule, which 'cairn migrate' suggests. Exits 0 if\n"
               "every change is Safe, and otherwise 1.",
    .example = "cairn compare scene.car types.flecs",
    .options = TAKES(OPTION_JSON) | TAKES(OPTION_WITH) | TAKES(OPTION_FORMAT),
    .min_operands = 2,
    .max_operands = 2,
    .run = run};
