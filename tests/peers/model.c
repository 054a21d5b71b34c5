/* What the merge rules promise of a set of edits, worked out from the edits alone. */
#include "model.h"

#include <stdio.h>
#include <string.h>

const char *const tag_names[TAG_COUNT] = {"Red", "Heavy"};
const char *const thing_names[NAME_COUNT] = {"ash", "birch", "cedar", "elm", "fir", "oak"};

typedef struct subject {
    const model *model;
    cairn_world *world;
    const cairn_conflicts *conflicts;
    int thing;
    cairn_entity entity;
} subject;

void model_print(const model *self, int thing) {
    static const char *const kinds[EDIT_KIND_COUNT] = {
        "kept",   "latest", "count", "mood",    "tag",    "item",   "letter", "name",
        "parent", "owner",  "link",  "reorder", "create", "delete", "layout"};
    for (const edit *at = self->edits; at < self->edits + self->edit_count; at++) {
        const model_change *change = &self->changes[at->change];
        bool refers = at->kind >= EDIT_PARENT && at->kind <= EDIT_LINK && at->value == thing;
        if (at->thing == thing || at->kind == EDIT_LAYOUT || refers) {
            print_message("change %2zu, peer %u, clock %2u, seen %012llx: %s of %d, %d %d\n",
                          at->change, change->actor, (unsigned)change->clock,
                          (unsigned long long)change->seen, kinds[at->kind], at->thing, at->key,
                          at->value);
        }
    }
}

static void require(const subject *self, bool holds, const char *promise, const edit *about) {
    if (!holds) {
        char id[CAIRN_ID_TEXT_SIZE];
        model_print(self->model, self->thing);
        fail_msg("seed %llu, thing %d (%s), change %d: %s", (unsigned long long)self->model->seed,
                 self->thing, cairn_id_format(&self->model->things[self->thing], id),
                 about ? (int)about->change : -1, promise);
    }
}

cairn_entity model_find(const model *self, cairn_world *world, int thing) {
    const cairn_host *host = cairn_world_host(world);
    cairn_entity entity = 0;
    cairn_error error;
    if (thing == NO_THING) {
        return cairn_lookup(world, "level");
    }
    assert_ok(host->find_ids(host->world, &self->things[thing], 1, &entity, &error), &error);
    return entity && cairn_entity_parent(world, entity) ? entity : 0;
}

static const void *value_of(const subject *self, const char *type) {
    return cairn_get(self->world, self->entity, cairn_lookup(self->world, type));
}

size_t letters_of(cairn_world *world, cairn_entity entity, int letters[MAX_LETTERS]) {
    const uint8_t *at =
        *(const uint8_t *const *)cairn_get(world, entity, cairn_lookup(world, "Note"));
    size_t count = 0;
    for (; at && *at; at += 3) {
        assert_true(count < MAX_LETTERS && at[0] >> 4 == 0xe && at[1] >> 6 == 2 && at[2] >> 6 == 2);
        letters[count++] = (at[0] & 0xf) << 12 | (at[1] & 0x3f) << 6 | (at[2] & 0x3f);
    }
    return count;
}

/* ---- Which edit saw which ---- */

static bool saw(const model *self, const edit *later, const edit *earlier) {
    return later->change == earlier->change
               ? later > earlier
               : self->changes[later->change].seen >> earlier->change & 1;
}

static bool is_of(const edit *at, int thing, edit_kind kind) {
    return at->thing == thing && at->kind == kind;
}

static bool is_replaced(const model *self, const edit *earlier) {
    for (const edit *at = self->edits; at < self->edits + self->edit_count; at++) {
        if (is_of(at, earlier->thing, earlier->kind) && at->key == earlier->key &&
            saw(self, at, earlier)) {
            return true;
        }
    }
    return false;
}

/* The next edit of this kind after `at`, which may be NULL, that no other has replaced. */
static const edit *next_standing(const subject *self, edit_kind kind, const edit *at) {
    const model *all = self->model;
    for (at = at ? at + 1 : all->edits; at < all->edits + all->edit_count; at++) {
        if (is_of(at, self->thing, kind) && !is_replaced(all, at)) {
            return at;
        }
    }
    return NULL;
}

/* Whether the entity has a conflict on this part, with this text in its other value. */
static bool has_conflict(const subject *self, const char *part, const char *other) {
    for (size_t i = 0; i < cairn_conflicts_count(self->conflicts); i++) {
        const cairn_conflict *conflict = cairn_conflicts_at(self->conflicts, i);
        if (memcmp(&conflict->id, &self->model->things[self->thing], sizeof conflict->id) == 0 &&
            strstr(conflict->part, part) &&
            (!other || (conflict->other && strstr(conflict->other, other)))) {
            return true;
        }
    }
    return false;
}

/* ---- The rules ---- */

static void check_existence(const subject *self) {
    const model *all = self->model;
    const edit *end = all->edits + all->edit_count;
    for (const edit *at = all->edits; at < end && !self->entity; at++) {
        bool is_deleted =
            at->thing != self->thing || at->kind == EDIT_DELETE || at->kind == EDIT_REORDER;
        for (const edit *deletion = all->edits; deletion < end && !is_deleted; deletion++) {
            is_deleted = is_of(deletion, self->thing, EDIT_DELETE) && saw(all, deletion, at);
        }
        require(self, is_deleted, "it survives a delete that had not seen an edit", at);
    }
    for (const edit *at = all->edits; at < end && self->entity; at++) {
        bool is_unopposed = is_of(at, self->thing, EDIT_DELETE);
        for (size_t i = 0; i < all->change_count && is_unopposed; i++) {
            is_unopposed = i == at->change || all->changes[at->change].seen >> i & 1 ||
                           all->changes[i].seen >> at->change & 1;
        }
        require(self, !is_unopposed, "a delete that nothing was concurrent with holds", at);
    }
}

/* Whether a component was given to the entity by a change that a removal had not seen. */
static bool is_added_unseen(const subject *self, const edit *removal) {
    const model *all = self->model;
    for (const edit *at = all->edits; at < all->edits + all->edit_count; at++) {
        if (is_of(at, self->thing, removal->kind) && at->is_add && !saw(all, removal, at)) {
            return true;
        }
    }
    return false;
}

/* A component that survives its removal has the value that it had, which is then in conflict. */
static bool was_only_removed(const subject *self, edit_kind kind, int value) {
    const model *all = self->model;
    const edit *written = NULL;
    for (const edit *at = all->edits; at < all->edits + all->edit_count; at++) {
        if (is_of(at, self->thing, kind) && at->value && written && saw(all, at, written)) {
            return false;
        }
        written = is_of(at, self->thing, kind) && at->value == value ? at : written;
    }
    return written != NULL;
}

static void check_register(const subject *self, edit_kind kind, const char *part, int live) {
    bool is_explained = live ? was_only_removed(self, kind, live) && has_conflict(self, part, NULL)
                             : !next_standing(self, kind, NULL);
    for (const edit *at = NULL; (at = next_standing(self, kind, at)) != NULL;) {
        char text[16];
        (void)snprintf(text, sizeof text, "%d", at->value);
        is_explained |= at->value == live;
        require(self,
                at->value == live || has_conflict(self, part, at->value ? text : NULL) ||
                    (!at->value && is_added_unseen(self, at)),
                "a value is live or a conflict", at);
    }
    require(self, is_explained, "the live value is one that nothing replaced", NULL);
}

static void check_stats(const subject *self) {
    const model *all = self->model;
    const stats *live = value_of(self, "Stats");
    const edit *last = NULL;
    int sum = 0;
    check_register(self, EDIT_KEPT, "Stats", live->kept);
    for (const edit *at = all->edits; at < all->edits + all->edit_count; at++) {
        sum += is_of(at, self->thing, EDIT_COUNT) ? at->value : 0;
        if (is_of(at, self->thing, EDIT_LATEST)) {
            const model_change *own = &all->changes[at->change];
            const model_change *best = last ? &all->changes[last->change] : own;
            bool is_later =
                own->clock != best->clock ? own->clock > best->clock : own->actor >= best->actor;
            last = is_later ? at : last;
        }
    }
    require(self, live->count == sum, "a counter's differences add up", NULL);
    require(self, live->latest == (last ? last->value : 0), "the last writer wins", last);
}

static bool should_hold(const subject *self, edit_kind kind, int key) {
    for (const edit *at = NULL; (at = next_standing(self, kind, at)) != NULL;) {
        if (at->key == key && at->value) {
            return true;
        }
    }
    return false;
}

static void check_sets(const subject *self) {
    for (int tag = 0; tag < TAG_COUNT; tag++) {
        bool has = cairn_has(self->world, self->entity, cairn_lookup(self->world, tag_names[tag]));
        require(self, has == should_hold(self, EDIT_TAG, tag), "of a tag, the add wins", NULL);
    }
    const cairn_vector *bag = value_of(self, "Bag");
    for (int item = 0; item < ITEM_COUNT; item++) {
        int count = 0;
        for (size_t i = 0; i < bag->count; i++) {
            count += ((const int32_t *)bag->items)[i] == item;
        }
        require(self, count == should_hold(self, EDIT_ITEM, item), "in a set, the add wins", NULL);
    }
}

static int place_of(const int *letters, size_t count, int letter) {
    for (size_t i = 0; i < count; i++) {
        if (letters[i] == letter) {
            return (int)i;
        }
    }
    return -1;
}

static void check_text(const subject *self) {
    int letters[MAX_LETTERS];
    size_t count = letters_of(self->world, self->entity, letters);
    size_t expected = 0;
    for (const edit *at = NULL; (at = next_standing(self, EDIT_LETTER, at)) != NULL;) {
        int place = place_of(letters, count, at->key);
        int after = place_of(letters, count, at->neighbours[1]);
        expected += at->value != 0;
        require(self, (place >= 0) == (at->value != 0), "a letter stays until it is removed", at);
        require(self,
                place < 0 || (place_of(letters, count, at->neighbours[0]) < place &&
                              (after < 0 || place < after)),
                "a letter stays between those that it was typed between", at);
    }
    require(self, count == expected, "no letter comes twice or from nowhere", NULL);
}

/* An edit that points to a thing that is gone was seen by its delete, which undid it. */
static void check_reference(const subject *self, edit_kind kind, const char *part,
                            cairn_entity live) {
    for (const edit *at = NULL; (at = next_standing(self, kind, at)) != NULL;) {
        cairn_entity wanted = model_find(self->model, self->world, at->value);
        require(self, !wanted || wanted == live || has_conflict(self, part, NULL),
                "a reference is live or a conflict", at);
    }
}

static void check_place(const subject *self) {
    const char *name = cairn_entity_name(self->world, self->entity);
    for (const edit *at = NULL; (at = next_standing(self, EDIT_NAME, at)) != NULL;) {
        const char *wanted = thing_names[at->value];
        require(self, (name && strcmp(name, wanted) == 0) || has_conflict(self, "name", wanted),
                "a name is live or a conflict", at);
    }
    cairn_entity owner = 0;
    assert_true(cairn_targets(self->world, self->entity, cairn_lookup(self->world, "Owner"), &owner,
                              1) <= 1);
    check_reference(self, EDIT_PARENT, "parent", cairn_entity_parent(self->world, self->entity));
    check_reference(self, EDIT_OWNER, "Owner", owner);
    check_reference(self, EDIT_LINK, "Link", *(const cairn_entity *)value_of(self, "Link"));
}

void model_check(const model *self, cairn_world *world, const cairn_conflicts *conflicts) {
    for (int thing = 0; thing < self->thing_count; thing++) {
        subject one = {self, world, conflicts, thing, model_find(self, world, thing)};
        check_existence(&one);
        if (one.entity) {
            const int32_t *mood = value_of(&one, "Mood");
            check_stats(&one);
            check_register(&one, EDIT_MOOD, "Mood", mood ? *mood : 0);
            check_sets(&one);
            check_text(&one);
            check_place(&one);
        }
    }
}
