/* Writing the ids of a script's unnamed entities into its text. */
#include "cairn/lint.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/sort.h"
#include "script/job.h"
#include "script/lint_findings.h"

/* A statement that has made unnamed entities which state no id. */
typedef struct site {
    uint32_t offset;
    uint32_t entity_count;
    cairn_id id;
} site;

/* The text of a site's statement, without its body. */
typedef struct extent {
    const site *site;
    cairn_token last; /* The brace that opens the body, if there is one. */
    bool is_assignment;
} extent;

typedef struct pinner {
    const cairn_job *job;
    const cairn_allocator *allocator;
    cairn_reporter reporter;
    cairn_unnamed_log log;
    cairn_index stated;
    CAIRN_ARRAY(site) sites;

    cairn_bytes text;
    cairn_buffer *out;
    size_t copied;
    CAIRN_ARRAY(extent) waiting; /* Innermost last. With `new`, one can lie within another. */
} pinner;

/* ---- Finding the ids ---- */

static cairn_status work(cairn_run *run, void *context) {
    pinner *self = context;
    run->unnamed_log = &self->log;
    return self->job->work(run, self->job->context);
}

static bool states_id(const pinner *self, const cairn_run *run, cairn_entity entity) {
    cairn_index_search search = cairn_index_find(&self->stated, cairn_hash_integer(entity));
    for (uint32_t item; cairn_index_next(&self->stated, &search, &item);) {
        if (run->stated_ids.items[item].entity == entity) {
            return true;
        }
    }
    return false;
}

static cairn_status add_to_site(pinner *self, cairn_run *run, cairn_unnamed made) {
    if (!cairn_entity_is_alive(run->world, made.entity) || states_id(self, run, made.entity)) {
        return CAIRN_OK;
    }
    size_t count = self->sites.count;
    if (count && self->sites.items[count - 1].offset == made.offset) {
        self->sites.items[count - 1].entity_count++;
        return CAIRN_OK;
    }
    return CAIRN_RUN_PUSH(run, &self->sites,
                          (site){made.offset, 1, cairn_entity_id(run->world, made.entity)});
}

typedef struct offset_key {
    const cairn_unnamed *items;
    uint8_t bytes[4];
} offset_key;

static cairn_bytes offset_of(void *context, uint32_t item) {
    offset_key *key = context;
    for (size_t i = 0; i < sizeof key->bytes; i++) {
        key->bytes[i] = (uint8_t)(key->items[item].offset >> (24 - (8 * i)));
    }
    return cairn_bytes_at(key->bytes, sizeof key->bytes);
}

static cairn_status list_sites(cairn_run *run, void *context) {
    pinner *self = context;
    size_t count = self->log.count;
    uint32_t *order = cairn_arena_allocate(&run->arena, count + 1, sizeof *order);
    bool ok = order && cairn_sort_numbers_by_key(run->allocator, order, count, offset_of,
                                                 &(offset_key){.items = self->log.items});
    for (uint32_t i = 0; ok && i < run->stated_ids.count; i++) {
        ok = cairn_index_add(run->allocator, &self->stated,
                             cairn_hash_integer(run->stated_ids.items[i].entity), i);
    }
    if (!ok) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(add_to_site(self, run, self->log.items[order[i]]));
    }
    return CAIRN_OK;
}

static cairn_status run_trial(cairn_world *world, const cairn_job *job, void *context,
                              cairn_error *error) {
    pinner *self = context;
    cairn_job trial = *job;
    self->job = job;
    self->allocator = &cairn_world_host(world)->allocator;
    trial.work = work;
    trial.conclude = list_sites;
    trial.context = self;
    trial.is_trial = true;
    return cairn_job_run(world, &trial, error);
}

/* ---- Reading around a statement ---- */

static bool is_opener(uint8_t kind) {
    return kind == '(' || kind == '[' || kind == '{';
}

static bool is_closer(uint8_t kind) {
    return kind == ')' || kind == ']' || kind == '}';
}

/* Whether a statement goes on past a line break beside this token. */
static bool is_operator(uint8_t kind) {
    return (kind && strchr("=:,+-*/%<>&|", kind)) ||
           (kind >= CAIRN_TOKEN_SHIFT_LEFT && kind <= CAIRN_TOKEN_RANGE);
}

static extent measure(cairn_bytes text, const site *at) {
    extent found = {.site = at, .last = cairn_token_read(text, at->offset)};
    for (size_t depth = 0; depth || found.last.kind != '{' || found.is_assignment;) {
        found.is_assignment |= !depth && found.last.kind == '=';
        depth += is_opener(found.last.kind);
        depth -= is_closer(found.last.kind);
        cairn_token next = cairn_token_read(text, found.last.end);
        bool goes_on = !next.starts_line || is_operator(found.last.kind) ||
                       (is_operator(next.kind) && next.kind != '-') ||
                       (next.kind == '{' && found.last.start == at->offset);
        if (next.kind == CAIRN_TOKEN_END ||
            (!depth && (!goes_on || next.kind == ';' || is_closer(next.kind)))) {
            break;
        }
        found.last = next;
    }
    return found;
}

static cairn_bytes indentation_at(cairn_bytes text, size_t offset) {
    while (offset > 0 && !cairn_is_line_break(text.data[offset - 1])) {
        offset--;
    }
    cairn_bytes blanks = cairn_bytes_at(text.data + offset, 0);
    while (offset + blanks.size < text.size && cairn_is_blank(blanks.data[blanks.size])) {
        blanks.size++;
    }
    return blanks;
}

/* The line break after `offset` if only blanks or a `//` comment come before it, or else empty. */
static cairn_bytes line_break_after(cairn_bytes text, size_t offset) {
    const uint8_t *at = text.data + offset;
    const uint8_t *end = text.data + text.size;
    while (at < end && cairn_is_blank(*at)) {
        at++;
    }
    bool is_comment = end - at >= 2 && at[0] == '/' && at[1] == '/';
    while (is_comment && at < end && !cairn_is_line_break(*at)) {
        at++;
    }
    if (at == end || !cairn_is_line_break(*at)) {
        return cairn_bytes_at(at, 0);
    }
    return cairn_bytes_at(at, end - at >= 2 && at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

/* ---- Writing ---- */

static void write_id(pinner *self, const char *before, const site *at, const char *after) {
    char digits[CAIRN_ID_TEXT_SIZE];
    cairn_buffer_append_text(self->out, before);
    cairn_buffer_append_text(self->out, cairn_id_format(&at->id, digits));
    cairn_buffer_append_text(self->out, after);
}

static void copy_plainly(pinner *self, size_t offset) {
    cairn_buffer_append(self->out, self->text.data + self->copied, offset - self->copied);
    self->copied = offset;
}

static void pin_in_body(pinner *self, const site *at, cairn_token brace) {
    cairn_token first = cairn_token_read(self->text, brace.end);
    cairn_bytes line_break = line_break_after(self->text, brace.end);
    if (!line_break.size) {
        copy_plainly(self, brace.end);
        write_id(self, " sync.Id: \"", at, first.kind == '}' ? "\"" : "\";");
        cairn_buffer_append_text(self->out, cairn_is_blank(self->text.data[brace.end]) ? "" : " ");
        return;
    }
    cairn_bytes indentation = indentation_at(self->text, first.start);
    copy_plainly(self, (size_t)(line_break.data - self->text.data) + line_break.size);
    cairn_buffer_append(self->out, indentation.data, indentation.size);
    if (first.kind == '}') {
        cairn_buffer_append_text(self->out,
                                 indentation.size && *indentation.data == '\t' ? "\t" : "  ");
    }
    write_id(self, "sync.Id: \"", at, "\"");
    cairn_buffer_append(self->out, line_break.data, line_break.size);
}

/* Copies the text, and finishes the statements that it passes. */
static void copy_up_to(pinner *self, size_t offset) {
    while (self->waiting.count && self->waiting.items[self->waiting.count - 1].last.end <= offset) {
        extent next = self->waiting.items[--self->waiting.count];
        if (next.is_assignment) {
            copy_plainly(self, next.last.end);
            cairn_buffer_append_text(self->out, " }");
        } else if (next.last.kind == '{') {
            pin_in_body(self, next.site, next.last);
        } else {
            copy_plainly(self, next.last.end);
            write_id(self, " { sync.Id: \"", next.site, "\" }");
        }
    }
    copy_plainly(self, offset);
}

/* An entity in a list such as `a, _, b` can have no body. */
static bool is_listed(cairn_bytes text, uint32_t offset) {
    bool is_followed = cairn_token_read(text, cairn_token_read(text, offset).end).kind == ',';
    bool is_bare = text.data[offset] == '#' ||
                   (text.data[offset] == '_' && cairn_token_read(text, offset).end == offset + 1);
    while (offset && cairn_is_blank(text.data[offset - 1])) {
        offset--;
    }
    return is_bare && (is_followed || (offset && text.data[offset - 1] == ','));
}

/* False when there is no memory. */
static bool pin(pinner *self, const site *at) {
    if (at->entity_count > 1) {
        cairn_reporter_tell(&self->reporter, at->offset,
                            "this cannot be pinned: a loop or template makes it more than once");
        return true;
    }
    if (is_listed(self->text, at->offset)) {
        cairn_reporter_tell(&self->reporter, at->offset,
                            "this cannot be pinned in a list; write it alone, as '_ {}'");
        return true;
    }
    extent found = measure(self->text, at);
    copy_up_to(self, at->offset);
    /* `_ = values` can have no body. */
    if (found.is_assignment) {
        write_id(self, "with sync.Id(\"", at, "\") { ");
    }
    return CAIRN_PUSH(self->allocator, &self->waiting, found);
}

static cairn_status write_text(pinner *self, const cairn_script_desc *desc) {
    cairn_error *error = self->reporter.source.error;
    self->text = self->reporter.source.text;
    size_t mark_size = desc->code ? (size_t)(self->text.data - (const uint8_t *)desc->code) : 0;
    cairn_buffer_append(self->out, desc->code, mark_size);
    for (size_t i = 0; i < self->sites.count; i++) {
        if (!pin(self, &self->sites.items[i])) {
            return CAIRN_FAIL_MEMORY(error);
        }
    }
    copy_up_to(self, self->text.size);
    return cairn_buffer_status(self->out, error);
}

cairn_status cairn_script_pin(cairn_world *world, const cairn_script_desc *desc,
                              cairn_finding_fn *on_finding, void *context, cairn_buffer *pinned,
                              cairn_error *error) {
    cairn_error unwanted;
    error = error ? error : &unwanted;
    if (!pinned) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the buffer is NULL");
    }
    pinner self = {.out = pinned};
    size_t size = pinned->size;
    CAIRN_TRY(cairn_reporter_start(&self.reporter, desc, on_finding, context, error));
    cairn_status status = cairn_script_run_by(world, desc, run_trial, &self, error);
    if (status == CAIRN_OK) {
        status = write_text(&self, desc);
    }
    if (status != CAIRN_OK) {
        cairn_buffer_roll_back(pinned, size);
    }
    cairn_deallocate(self.allocator, self.log.items);
    cairn_index_free(self.allocator, &self.stated);
    cairn_deallocate(self.allocator, self.sites.items);
    cairn_deallocate(self.allocator, self.waiting.items);
    return status;
}
