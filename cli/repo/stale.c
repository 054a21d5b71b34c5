/* Noticing that a commit takes back what other actors have written. A file does not say which
 * version it came from, so the sign of a stale one is a value that is again what it was before. */
#include "repo/stale.h"

#include "cairn/access.h"
#include "cairn/diff.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CHANGES = 1000,
    MAX_LINES = 20,
    SHORT_ID_SIZE = 19,
    SHORT_ACTOR_SIZE = 8
};

/* ---- The changes since the actor's last ---- */

typedef struct step {
    cairn_cid id;
    cairn_actor actor;
    text parents;
    bool is_known;   /* The file has it: the actor's own, or before one that the file has. */
    bool is_unseen;  /* It is taken back, or follows one that is. */
    bool is_kept;    /* Some edit of it stands in the file. */
    bool is_covered; /* A change in the base follows it. */
} step;

typedef struct walk {
    cairn_actor actor;
    step *steps; /* Latest first. The first is the commit. */
    size_t count;
    text unknown; /* Ids that the log is still to give, and that the actor may not have seen. */
    text known;
} walk;

static cairn_heads ids_in(const text *list) {
    return (cairn_heads){(const cairn_cid *)list->data, list->size / sizeof(cairn_cid)};
}

static void add_ids(text *list, cairn_heads ids) {
    text_add_bytes(list, ids.ids, ids.count * sizeof(cairn_cid));
}

static bool has_unknown(const walk *self) {
    cairn_heads ahead = ids_in(&self->unknown);
    for (size_t i = 0; i < ahead.count; i++) {
        if (!repository_is_among(ids_in(&self->known), &ahead.ids[i])) {
            return true;
        }
    }
    return false;
}

static bool take_id(text *list, const cairn_cid *id) {
    cairn_cid *ids = (cairn_cid *)list->data;
    size_t size = list->size;
    for (size_t i = size / sizeof *id; i--;) {
        if (memcmp(&ids[i], id, sizeof *id) == 0) {
            list->size -= sizeof *id;
            ids[i] = ids[list->size / sizeof *id];
        }
    }
    return list->size != size;
}

static bool add_step(void *context, const cairn_change *change) {
    walk *self = context;
    step *next = &self->steps[self->count++];
    *next = (step){.id = change->id, .actor = change->actor};
    add_ids(&next->parents, change->parents);
    if (self->count == 1) {
        self->actor = change->actor;
    } else {
        (void)take_id(&self->unknown, &change->id);
        next->is_known = take_id(&self->known, &change->id) ||
                         memcmp(&change->actor, &self->actor, sizeof self->actor) == 0;
    }
    add_ids(next->is_known ? &self->known : &self->unknown, change->parents);
    return self->count <= MAX_CHANGES && has_unknown(self);
}

/* ---- The edits of a diff, each at a place ---- */

typedef struct edit {
    const cairn_difference *of;
    cairn_field_difference
        field; /* With no part, it is of the entity's being there, or its path. */
} edit;

typedef struct edits {
    cairn_diff *diff;
    edit *items;
    size_t count;
} edits;

static int compare_places(const void *left, const void *right) {
    const edit *a = left;
    const edit *b = right;
    int order = memcmp(&a->of->id, &b->of->id, sizeof a->of->id);
    order = order ? order : strcmp(a->field.part, b->field.part);
    return order ? order : strcmp(a->field.member, b->field.member);
}

static void add_edits(edits *self, const cairn_difference *change) {
    bool is_added = change->kind == CAIRN_DIFFERENCE_ADDED;
    if (is_added || change->kind == CAIRN_DIFFERENCE_REMOVED) {
        self->items[self->count++] =
            (edit){change, {"", "", is_added ? NULL : "", is_added ? "" : NULL}};
        return;
    }
    if (change->old_path) {
        self->items[self->count++] = (edit){change, {"", "path", change->old_path, change->path}};
    }
    for (size_t i = 0; i < change->field_count; i++) {
        self->items[self->count++] = (edit){change, change->fields[i]};
    }
}

/* Either way, edits_free must follow. */
static bool edits_find(edits *self, repository *in, const step *change) {
    cairn_history *history = repository_history(in);
    cairn_heads parents = ids_in(&change->parents);
    cairn_diff_desc desc = CAIRN_DESC(cairn_diff_desc, .find_all_paths = true);
    cairn_cid before;
    cairn_cid after;
    *self = (edits){0};
    if (cairn_history_root(history, &parents, &before, NULL) != CAIRN_OK ||
        cairn_history_root(history, &(cairn_heads){&change->id, 1}, &after, NULL) != CAIRN_OK ||
        cairn_diff_new(cairn_history_blocks(history), &before, &after, &desc, &self->diff, NULL) !=
            CAIRN_OK) {
        return false;
    }
    size_t room = 0;
    for (size_t i = 0; i < cairn_diff_count(self->diff); i++) {
        room += 1 + cairn_diff_at(self->diff, i)->field_count;
    }
    self->items = resize_or_exit(NULL, room, sizeof *self->items);
    for (size_t i = 0; i < cairn_diff_count(self->diff); i++) {
        add_edits(self, cairn_diff_at(self->diff, i));
    }
    return true;
}

static void edits_free(edits *self) {
    cairn_diff_free(self->diff);
    free(self->items);
}

/* ---- Judging ---- */

typedef struct inquiry {
    repository *in;
    walk since;
    edits commit; /* Sorted by place. */
    text lines;
    size_t count;
} inquiry;

static bool is_same(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static void add_line(inquiry *self, const step *change, const edit *lost) {
    char id[CAIRN_CID_TEXT_SIZE];
    char actor[CAIRN_ACTOR_TEXT_SIZE];
    const cairn_field_difference *field = &lost->field;
    text line = {0};
    text_add_format(&line, "    %.*s by %.*s: ", SHORT_ID_SIZE, cairn_cid_format(&change->id, id),
                    SHORT_ACTOR_SIZE, cairn_actor_format(&change->actor, actor));
    if (field->part[0]) {
        text_add_format(&line, "changed %s: %s%s%s", lost->of->path, field->part,
                        field->member[0] && field->member[0] != '[' ? "." : "", field->member);
    } else if (field->member[0]) {
        text_add_format(&line, "moved %s -> %s", field->before, field->after);
    } else {
        text_add_format(&line, "%s %s", field->after ? "added" : "removed", lost->of->path);
    }
    text_add_visible(&self->lines, text_string(&line));
    text_add(&self->lines, "\n");
    text_free(&line);
}

static void judge(inquiry *self, step *change) {
    edits theirs;
    (void)edits_find(&theirs, self->in, change);
    for (size_t i = 0; i < theirs.count; i++) {
        const edit *made = &theirs.items[i];
        const edit *ours =
            bsearch(made, self->commit.items, self->commit.count, sizeof *made, compare_places);
        if (ours && is_same(ours->field.after, made->field.before)) {
            change->is_unseen = true;
            if (self->count++ < MAX_LINES) {
                add_line(self, change, made);
            }
        }
        change->is_kept |= !ours || is_same(ours->field.after, made->field.after);
    }
    edits_free(&theirs);
}

static bool is_parent(const step *parent, const step *child) {
    return repository_is_among(ids_in(&child->parents), &parent->id);
}

/* The latest changes that the file shows signs of, and none that it takes back. */
static void spell_base(walk *self, text *out) {
    for (size_t i = self->count; --i;) {
        for (size_t k = i + 1; k < self->count; k++) {
            self->steps[i].is_unseen |=
                self->steps[k].is_unseen && is_parent(&self->steps[k], &self->steps[i]);
        }
    }
    for (size_t i = 1; i < self->count; i++) {
        step *change = &self->steps[i];
        bool is_in =
            change->is_covered || (!change->is_unseen && (change->is_known || change->is_kept));
        for (size_t k = i + 1; is_in && k < self->count; k++) {
            self->steps[k].is_covered |= is_parent(&self->steps[k], change);
        }
        if (is_in && !change->is_covered) {
            char id[CAIRN_CID_TEXT_SIZE];
            text_add_format(out, "%s%.*s", out->size ? "," : "", SHORT_ID_SIZE,
                            cairn_cid_format(&change->id, id));
        }
    }
}

static void tell(inquiry *self) {
    text base = {0};
    spell_base(&self->since, &base);
    report("this commit takes back %zu edit%s that others made since your last:", self->count,
           self->count == 1 ? "" : "s");
    fputs(text_string(&self->lines), stderr);
    if (self->count > MAX_LINES) {
        fprintf(stderr, "    and %zu more\n", self->count - MAX_LINES);
    }
    const char *path = text_string(&self->in->path);
    const char *from = text_string(&base);
    char id[CAIRN_CID_TEXT_SIZE];
    (void)cairn_cid_format(&self->since.steps[0].id, id);
    id[SHORT_ID_SIZE] = '\0';
    report("--base %s would have kept them. To have them again, commit the result of", from);
    fprintf(stderr, "    cairn merge %s@%s %s@%s %s@%s~1 -o merged.car\n", path, from, path, id,
            path, id);
    text_free(&base);
}

void stale_report(repository *in, const cairn_cid *change) {
    inquiry self = {.in = in, .since.steps = resize_or_exit(NULL, MAX_CHANGES + 1, sizeof(step))};
    walk *since = &self.since;
    bool ok = repository_succeeded(in, cairn_history_log(repository_history(in),
                                                         &(cairn_heads){change, 1}, add_step, since,
                                                         &in->error));
    if (ok) {
        /* The file is taken to have the history's start, and what lies beyond the limit. */
        step *last = &since->steps[since->count - 1];
        last->is_known |=
            since->count > MAX_CHANGES ||
            memcmp(&last->id, &cairn_repo_describe(in->repo)->base, sizeof last->id) == 0;
    }
    if (ok && since->count > 2 && edits_find(&self.commit, in, &since->steps[0])) {
        qsort(self.commit.items, self.commit.count, sizeof(edit), compare_places);
        for (size_t i = since->count; --i;) {
            if (!since->steps[i].is_known) {
                judge(&self, &since->steps[i]);
            }
        }
    }
    if (self.count) {
        tell(&self);
    }
    for (size_t i = 0; i < since->count; i++) {
        text_free(&since->steps[i].parents);
    }
    free(since->steps);
    text_free(&since->unknown);
    text_free(&since->known);
    text_free(&self.lines);
    edits_free(&self.commit);
}
