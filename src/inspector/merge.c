/* The routes that merge into the live world and settle its conflicts.
 *
 * A conflict holds only a live value and another. Which side each came from, and what the base had,
 * is known for those that the last merge here made. */
#include "inspector/merge.h"

#include "inspector/diff.h"
#include "inspector/routes.h"
#include "inspector/versions.h"

void cairn_last_merge_free(cairn_last_merge *merge) {
    cairn_diff_free(merge->sides[0]);
    cairn_diff_free(merge->sides[1]);
    cairn_deallocate(&merge->arena.allocator, merge->notes.items);
    cairn_arena_free(&merge->arena);
}

/* ---- Merging ---- */

typedef struct merger {
    cairn_last_merge made;
    bool lacks_memory;
} merger;

static cairn_merge_side take_note(void *context, const cairn_conflict *conflict,
                                  cairn_merge_side live) {
    merger *self = context;
    cairn_arena *arena = &self->made.arena;
    cairn_merge_note note = {conflict->id, conflict->kind,
                             cairn_arena_copy(arena, cairn_text(conflict->part)),
                             cairn_arena_copy(arena, cairn_text(conflict->member)), live};
    self->lacks_memory |=
        !note.part || !note.member || !CAIRN_PUSH(&arena->allocator, &self->made.notes, note);
    return CAIRN_SIDE_NEITHER;
}

static cairn_status merge_into_world(cairn_ask *ask, merger *self) {
    cairn_cid base;
    cairn_cid ours;
    cairn_cid theirs;
    cairn_cid merged;
    CAIRN_TRY(cairn_versions_find(ask, ask->given.base, &base));
    CAIRN_TRY(cairn_versions_find(ask, ask->given.ours, &ours));
    CAIRN_TRY(cairn_versions_find(ask, ask->given.theirs, &theirs));
    cairn_merge_desc desc = CAIRN_DESC(cairn_merge_desc, .allocator = ask->arena.allocator,
                                       .choose = take_note, .context = self);
    CAIRN_TRY(cairn_merge(cairn_ask_store(ask), &base, &ours, &theirs, &desc, &merged, ask->error));
    CAIRN_TRY(self->lacks_memory ? CAIRN_FAIL_MEMORY(ask->error) : CAIRN_OK);
    CAIRN_TRY(cairn_ask_diff(ask, &base, &ours, &self->made.sides[0]));
    CAIRN_TRY(cairn_ask_diff(ask, &base, &theirs, &self->made.sides[1]));
    cairn_reply_cid(ask->out, "root", &merged);
    return cairn_versions_restore(ask, &merged, "Merge");
}

cairn_status cairn_route_merge(cairn_ask *ask) {
    merger self = {.made.arena.allocator = ask->arena.allocator};
    cairn_status status = merge_into_world(ask, &self);
    cairn_last_merge_free(status == CAIRN_OK ? &ask->inspector->merge : &self.made);
    if (status == CAIRN_OK) {
        ask->inspector->merge = self.made;
    }
    return status;
}

/* ---- Listing conflicts ---- */

static cairn_merge_side live_side(const cairn_last_merge *merge, const cairn_conflict *conflict) {
    for (size_t i = 0; i < merge->notes.count; i++) {
        const cairn_merge_note *note = &merge->notes.items[i];
        if (cairn_id_equal(&note->id, &conflict->id) && note->kind == conflict->kind &&
            strcmp(note->part, conflict->part) == 0 &&
            strcmp(note->member, conflict->member) == 0) {
            return note->live;
        }
    }
    return CAIRN_SIDE_NEITHER;
}

static const cairn_difference *change_of(const cairn_diff *diff, const cairn_conflict *conflict) {
    for (size_t i = 0; i < cairn_diff_count(diff); i++) {
        const cairn_difference *change = cairn_diff_at(diff, i);
        if (cairn_id_equal(&change->id, &conflict->id) ||
            strcmp(change->path, conflict->path) == 0) {
            return change;
        }
    }
    return NULL;
}

static bool lies_within(const char *member, const char *outer) {
    size_t size = strlen(outer);
    return strncmp(member, outer, size) == 0 && (!size || strchr(".[", member[size]));
}

/* Whether two spellings are of one part, or of pairs with one relationship. */
static bool is_same_part(const char *part, const char *wanted) {
    size_t relationship = strcspn(wanted, ",") + 1;
    return strcmp(part, wanted) == 0 ||
           (*wanted == '(' && strncmp(part, wanted, relationship) == 0);
}

static bool is_about(const cairn_field_difference *field, const cairn_conflict *conflict) {
    return !*conflict->part || (is_same_part(field->part, conflict->part) &&
                                (lies_within(field->member, conflict->member) ||
                                 lies_within(conflict->member, field->member)));
}

static bool is_listed(const cairn_difference *change, const cairn_field_difference *field) {
    for (size_t i = 0; change && i < change->field_count; i++) {
        if (strcmp(change->fields[i].part, field->part) == 0 &&
            strcmp(change->fields[i].member, field->member) == 0) {
            return true;
        }
    }
    return false;
}

static void reply_base_value(cairn_buffer *out, const char *part, const char *member,
                             const char *value) {
    cairn_reply_object(out, NULL);
    cairn_reply_text(out, "part", part);
    cairn_reply_text(out, "member", member);
    cairn_reply_text(out, "value", value);
    cairn_reply_end_object(out);
}

/* What the base had wherever a side changed the conflict's place. A removal tells of all of it. */
static void reply_base(cairn_buffer *out, const cairn_last_merge *merge,
                       const cairn_conflict *conflict) {
    const cairn_difference *sides[] = {change_of(merge->sides[0], conflict),
                                       change_of(merge->sides[1], conflict)};
    bool is_place = strcmp(conflict->part, "name") == 0 || strcmp(conflict->part, "parent") == 0;
    const char *old_path = NULL;
    cairn_reply_list(out, "base");
    for (size_t side = 0; side < CAIRN_COUNT(sides); side++) {
        const cairn_difference *change = sides[side];
        old_path = change && change->old_path ? change->old_path : old_path;
        for (size_t i = 0; change && i < change->field_count; i++) {
            const cairn_field_difference *field = &change->fields[i];
            if (field->before && is_about(field, conflict) &&
                !(side && is_listed(sides[0], field))) {
                reply_base_value(out, field->part, field->member, field->before);
            }
        }
    }
    if (is_place && old_path) {
        reply_base_value(out, conflict->part, "", old_path);
    }
    cairn_reply_end_list(out);
}

static void reply_conflict(const cairn_ask *ask, const cairn_conflict *conflict) {
    cairn_buffer *out = ask->out;
    cairn_merge_side live = live_side(&ask->inspector->merge, conflict);
    cairn_reply_object(out, NULL);
    cairn_reply_text(out, "kind", conflict->kind_name);
    cairn_reply_id(out, "id", &conflict->id);
    cairn_reply_text(out, "path", conflict->path);
    cairn_reply_text(out, "part", conflict->part);
    cairn_reply_text(out, "member", conflict->member);
    cairn_reply_text(out, "message", conflict->message);
    cairn_reply_text(out, "live", conflict->live);
    cairn_reply_text(out, "other", conflict->other);
    if (live != CAIRN_SIDE_NEITHER) {
        cairn_reply_text(out, "liveSide", live == CAIRN_SIDE_OURS ? "ours" : "theirs");
        reply_base(out, &ask->inspector->merge, conflict);
    }
    cairn_reply_end_object(out);
}

static cairn_status find_conflicts(const cairn_ask *ask, cairn_cid *root,
                                   cairn_conflicts **conflicts) {
    CAIRN_TRY(cairn_versions_find(ask, NULL, root));
    return cairn_conflicts_new(cairn_ask_store(ask), root, &ask->arena.allocator, conflicts,
                               ask->error);
}

cairn_status cairn_route_conflicts(cairn_ask *ask) {
    cairn_conflicts *conflicts = NULL;
    cairn_cid root;
    CAIRN_TRY(find_conflicts(ask, &root, &conflicts));
    cairn_reply_cid(ask->out, "root", &root);
    cairn_page page = cairn_ask_page(ask, cairn_conflicts_count(conflicts));
    cairn_reply_list(ask->out, "conflicts");
    for (size_t i = page.start; i < page.end; i++) {
        reply_conflict(ask, cairn_conflicts_at(conflicts, i));
    }
    cairn_reply_end_list(ask->out);
    cairn_conflicts_free(conflicts);
    return CAIRN_OK;
}

/* ---- Resolving ---- */

static cairn_status resolve(cairn_ask *ask, const cairn_conflicts *conflicts,
                            const cairn_cid *now) {
    size_t count = cairn_conflicts_count(conflicts);
    bool keeps_live = strcmp(ask->given.take, "live") == 0;
    cairn_cid root;
    if (!keeps_live && strcmp(ask->given.take, "other") != 0) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_ARGUMENT, "'take' is \"live\" or \"other\"");
    }
    if (!cairn_cid_parse(ask->given.version, &root) || memcmp(&root, now, sizeof root) != 0) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_STATE,
                          "the world has changed since its conflicts were listed");
    }
    if (ask->given.index >= count) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_NOT_FOUND, "there are %zu conflicts", count);
    }
    cairn_resolution *resolutions = cairn_arena_allocate(&ask->arena, count, sizeof *resolutions);
    if (!resolutions) {
        return CAIRN_FAIL_MEMORY(ask->error);
    }
    resolutions[ask->given.index] = keeps_live ? CAIRN_RESOLVE_KEEP_LIVE : CAIRN_RESOLVE_TAKE_OTHER;
    CAIRN_TRY(
        cairn_conflicts_resolve(conflicts, cairn_ask_store(ask), resolutions, &root, ask->error));
    cairn_reply_cid(ask->out, "root", &root);
    return cairn_versions_restore(ask, &root, "Resolve a conflict");
}

cairn_status cairn_route_resolve(cairn_ask *ask) {
    cairn_conflicts *conflicts = NULL;
    cairn_cid now;
    CAIRN_TRY(find_conflicts(ask, &now, &conflicts));
    cairn_status status = resolve(ask, conflicts, &now);
    cairn_conflicts_free(conflicts);
    return status;
}
