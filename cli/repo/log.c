/* cairn log and cairn blame: the changes that led to a version. */
#include "command.h"
#include "repo/entries.h"
#include "repo/repository.h"

#include "cairn/access.h"

#include <stdlib.h>
#include <string.h>

typedef struct log_end {
    size_t left;
    cairn_cid first_unlisted;
} log_end;

static bool find_end(void *context, const cairn_change *change) {
    log_end *end = context;
    if (!end->left) {
        end->first_unlisted = change->id;
    }
    return end->left-- != 0;
}

static bool note_void(void *voids, const cairn_change *change, const cairn_change *revocation) {
    text_add_bytes(voids, &(void_change){change->id, revocation->id}, sizeof(void_change));
    return true;
}

/* It asks only about the changes after those that the limit leaves out. */
static bool find_voids(repository *self, const cairn_heads *version, entry_printer *printer,
                       text *voids) {
    cairn_history *history = repository_history(self);
    log_end end = {.left = printer->limit};
    if (!repository_succeeded(self,
                              cairn_history_log(history, version, find_end, &end, &self->error))) {
        return false;
    }
    cairn_heads since = {&end.first_unlisted, end.first_unlisted.codec != 0};
    if (!repository_succeeded(
            self, cairn_history_void_changes(history, &since, note_void, voids, &self->error))) {
        return false;
    }
    printer->voids = (const void_change *)voids->data;
    printer->void_count = voids->size / sizeof(void_change);
    if (printer->void_count) {
        qsort(voids->data, printer->void_count, sizeof(void_change), entries_compare_ids);
    }
    return true;
}

static outcome run_log(const arguments *given) {
    repository self = {0};
    entry_printer printer;
    cairn_heads version;
    text voids = {0};
    bool ok = entries_start(&printer, given) &&
              repository_open(&self, given->operands.items[0], REPOSITORY_READ, given, NULL) &&
              (!self.revision || repository_resolve(&self, NULL, &version)) &&
              find_voids(&self, self.revision ? &version : NULL, &printer, &voids) &&
              repository_succeeded(&self, cairn_history_log(repository_history(&self),
                                                            self.revision ? &version : NULL,
                                                            entries_print, &printer, &self.error));
    if (ok) {
        entries_end(&printer);
    }
    text_free(&voids);
    repository_close(&self);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

typedef struct inquiry {
    repository in;
    cairn_blame_desc desc;
    entry_printer printer;
} inquiry;

static cairn_status ask(inquiry *self, cairn_error *error) {
    return cairn_history_blame(repository_history(&self->in), &self->desc, entries_print,
                               &self->printer, error);
}

/* "(Likes,ship).amount" */
static cairn_status ask_of_pair(inquiry *self, const char *field, char *comma, char *end) {
    *comma = *end = '\0';
    self->desc.component = field + 1;
    self->desc.target = comma + 1 + strspn(comma + 1, " ");
    self->desc.member = end[1] ? end + 1 + (end[1] == '.') : NULL;
    return ask(self, &self->in.error);
}

/* Both a type's path and a member's have dots, so the type is the first entity on the way that has
 * a layout. */
static cairn_status ask_of_component(inquiry *self, const char *field) {
    text component = {0};
    cairn_status status = CAIRN_ERROR_LAYOUT;
    for (size_t size = 0; field[size] && status == CAIRN_ERROR_LAYOUT;) {
        size += 1 + strcspn(field + size + 1, ".[");
        component.size = 0;
        text_add_bytes(&component, field, size);
        self->desc.component = text_string(&component);
        self->desc.member = field[size] ? field + size + (field[size] == '.') : NULL;
        status = ask(self, &self->in.error);
    }
    text_free(&component);
    return status;
}

static cairn_status ask_of_field(inquiry *self, const char *field) {
    text copy = {0};
    text_add(&copy, field);
    char *comma = strchr(text_string(&copy), ',');
    char *end = comma ? strchr(comma, ')') : NULL;
    cairn_status status = !*field                ? ask(self, &self->in.error)
                          : *field == '(' && end ? ask_of_pair(self, copy.data, comma, end)
                                                 : ask_of_component(self, field);
    text_free(&copy);
    return status;
}

static outcome run_blame(const arguments *given) {
    const words *operands = &given->operands;
    cairn_heads version;
    inquiry self = {
        .desc = CAIRN_DESC(cairn_blame_desc, .version = &version, .entity = operands->items[1])};
    bool ok = entries_start(&self.printer, given) &&
              repository_open(&self.in, operands->items[0], REPOSITORY_READ, given, NULL) &&
              repository_resolve(&self.in, NULL, &version) &&
              repository_succeeded(
                  &self.in, ask_of_field(&self, operands->count > 2 ? operands->items[2] : ""));
    if (ok) {
        entries_end(&self.printer);
    }
    repository_close(&self.in);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

const command log_command = {
    .name = "log",
    .usage = "REPO[@REV] [--json] [--limit N]",
    .summary = "list a repository's changes",
    .details = "Prints the changes of a version, newest first: the id, the time, the start of the\n"
               "actor's key and the first line of the message. A REV is HEAD, a branch or the\n"
               "start of a change's id; ~N after it leaves out the N latest changes. A change\n"
               "that a revocation has made void at the branch's heads is marked '(void)'.",
    .example = "cairn log world.repo --limit 10",
    .options = TAKES(OPTION_JSON) | TAKES(OPTION_LIMIT) | TAKES(OPTION_BRANCH),
    .min_operands = 1,
    .max_operands = 1,
    .run = run_log};

const command blame_command = {
    .name = "blame",
    .usage = "REPO[@REV] ENTITY [FIELD] [--json] [--limit N]",
    .summary = "list the changes that wrote a member",
    .details = "Prints the changes that wrote a field of an entity, newest first, as 'cairn log'\n"
               "does. A FIELD is spelled as 'cairn diff' prints it: Position, Route[2].x or\n"
               "(Likes,ship).amount. With none, any change to the entity counts.",
    .example = "cairn blame world.repo site.intro Title.text",
    .options = TAKES(OPTION_JSON) | TAKES(OPTION_LIMIT) | TAKES(OPTION_BRANCH),
    .min_operands = 2,
    .max_operands = 3,
    .run = run_blame};
