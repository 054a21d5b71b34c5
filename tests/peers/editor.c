/* Random edits to a peer's world, each of which is noted in the model. */
#include "editor.h"

#include "base/buffer.h"
#include "cairn/script.h"
#include "cairn/script_writer.h"

#include <stdio.h>

enum {
    FIRST_THINGS = 5,
    FIRST_VALUE = 100000 /* All have six digits, so that none is part of another's text. */
};

static const char types[] = "struct Stats(kept: i32, latest: i32, count: i32)\n"
                            "Stats { latest { (Merge, LastWriter) }; count { (Merge, Counter) } }\n"
                            "struct Mood(value: i32)\n"
                            "struct Link(to: entity)\n"
                            "struct Note(text: string)\n"
                            "Note { text { (Merge, Text) } }\n"
                            "vector Items(i32)\n"
                            "struct Bag(items: Items)\n"
                            "Bag { items { (Merge, AddWins) } }\n"
                            "Red, Heavy\n"
                            "Owner { Exclusive }\n"
                            "level { OrderedChildren }\n";

static const char *const usual_types[] = {"Stats", "Link", "Note", "Bag"};

static void done(const editor *self, cairn_status status) {
    assert_ok(status, cairn_world_error(self->world));
}

static edit *note(const editor *self, edit_kind kind, int thing, int key, int value) {
    model *all = self->model;
    assert_true(all->edit_count < MAX_EDITS);
    all->edits[all->edit_count] = (edit){all->change_count, kind, thing, key, .value = value};
    return &all->edits[all->edit_count++];
}

static int pick(const editor *self, int bound) {
    return (int)random_below(self->random, (size_t)bound);
}

static int new_value(const editor *self) {
    return FIRST_VALUE + (int)self->model->edit_count;
}

static cairn_entity named(const editor *self, const char *path) {
    return cairn_lookup(self->world, path);
}

static cairn_entity entity_of(const editor *self, int thing) {
    return model_find(self->model, self->world, thing);
}

/* NO_THING if the try finds one that this peer lacks, or has only the remains of, since a void
 * change made it. */
static int pick_thing(const editor *self) {
    int thing = self->model->thing_count ? pick(self, self->model->thing_count) : NO_THING;
    bool is_whole = entity_of(self, thing) != 0;
    for (size_t i = 0; is_whole && i < CAIRN_COUNT(usual_types); i++) {
        is_whole = cairn_has(self->world, entity_of(self, thing), named(self, usual_types[i]));
    }
    return is_whole ? thing : NO_THING;
}

/* ---- Values ---- */

static void edit_stats(const editor *self, int thing, edit_kind kind) {
    stats *value = cairn_get_mutable(self->world, entity_of(self, thing), named(self, "Stats"));
    if (kind == EDIT_COUNT) {
        value->count += note(self, kind, thing, 0, pick(self, 2) ? 1 + pick(self, 9) : -3)->value;
    } else {
        *(kind == EDIT_KEPT ? &value->kept : &value->latest) =
            note(self, kind, thing, 0, new_value(self))->value;
    }
}

static void edit_mood(const editor *self, int thing) {
    cairn_entity entity = entity_of(self, thing);
    cairn_entity mood = named(self, "Mood");
    bool removes = cairn_has(self->world, entity, mood) && pick(self, 2);
    edit *noted = note(self, EDIT_MOOD, thing, 0, removes ? 0 : new_value(self));
    int32_t value = noted->value;
    noted->is_add = !cairn_has(self->world, entity, mood);
    done(self, removes ? cairn_remove(self->world, entity, mood)
                       : cairn_set(self->world, entity, mood, &value, sizeof value));
}

static void edit_tag(const editor *self, int thing) {
    int key = pick(self, TAG_COUNT);
    cairn_entity entity = entity_of(self, thing);
    cairn_entity tag = named(self, tag_names[key]);
    bool adds = note(self, EDIT_TAG, thing, key, !cairn_has(self->world, entity, tag))->value;
    done(self, adds ? cairn_add(self->world, entity, tag) : cairn_remove(self->world, entity, tag));
}

static void edit_item(const editor *self, int thing) {
    cairn_entity entity = entity_of(self, thing);
    const cairn_vector *old = cairn_get(self->world, entity, named(self, "Bag"));
    int32_t items[ITEM_COUNT + 1];
    cairn_vector bag = {.items = items};
    int key = pick(self, ITEM_COUNT);
    assert_true(old->count <= ITEM_COUNT);
    for (size_t i = 0; i < old->count; i++) {
        items[bag.count] = ((const int32_t *)old->items)[i];
        bag.count += items[bag.count] != key;
    }
    if (note(self, EDIT_ITEM, thing, key, bag.count == old->count)->value) {
        items[bag.count++] = key;
    }
    done(self, cairn_set(self->world, entity, named(self, "Bag"), &bag, sizeof bag));
}

static void append_letter(cairn_buffer *text, int letter) {
    const uint8_t bytes[] = {(uint8_t)(0xe0 | letter >> 12), (uint8_t)(0x80 | (letter >> 6 & 0x3f)),
                             (uint8_t)(0x80 | (letter & 0x3f))};
    cairn_buffer_append(text, bytes, sizeof bytes);
}

/* Removes a letter or types a few. */
static void edit_text(const editor *self, int thing) {
    int letters[MAX_LETTERS + 1] = {0};
    int count = (int)letters_of(self->world, entity_of(self, thing), letters);
    int place = pick(self, count + 1);
    bool removes = place < count && pick(self, 3) == 0;
    cairn_buffer text = {0};
    for (int i = 0; i < place; i++) {
        append_letter(&text, letters[i]);
    }
    if (removes) {
        note(self, EDIT_LETTER, thing, letters[place++], false);
    }
    for (int left = removes ? 0 : 1 + pick(self, 3), before = place ? letters[place - 1] : 0; left;
         left--) {
        edit *typed =
            note(self, EDIT_LETTER, thing, FIRST_LETTER + (int)self->model->edit_count, 1);
        typed->neighbours[0] = before;
        typed->neighbours[1] = letters[place];
        append_letter(&text, before = typed->key);
    }
    for (int i = place; i < count; i++) {
        append_letter(&text, letters[i]);
    }
    const char *string = cairn_buffer_terminate(&text);
    done(self, cairn_set(self->world, entity_of(self, thing), named(self, "Note"),
                         (const void *)&string, sizeof string));
    cairn_buffer_free(&text);
}

static void edit_reference(const editor *self, int thing, edit_kind kind) {
    int other = pick_thing(self);
    cairn_entity entity = entity_of(self, thing);
    cairn_entity target = entity_of(self, other);
    cairn_entity *link = cairn_get_mutable(self->world, entity, named(self, "Link"));
    if (kind == EDIT_LINK && *link != target) {
        *link = target;
        note(self, kind, thing, 0, other);
    } else if (kind == EDIT_OWNER &&
               !cairn_has_pair(self->world, entity, named(self, "Owner"), target)) {
        done(self, cairn_add_pair(self->world, entity, named(self, "Owner"), target));
        note(self, kind, thing, 0, other);
    }
}

/* ---- The hierarchy. The world refuses a name that is taken and a cycle. ---- */

static void rename_thing(const editor *self, int thing) {
    int name = pick(self, NAME_COUNT);
    const char *old = cairn_entity_name(self->world, entity_of(self, thing));
    if ((!old || strcmp(old, thing_names[name]) != 0) &&
        cairn_entity_rename(self->world, entity_of(self, thing), thing_names[name]) == CAIRN_OK) {
        note(self, EDIT_NAME, thing, 0, name);
    }
}

static void move_thing(const editor *self, int thing) {
    int parent = pick(self, 3) ? pick_thing(self) : NO_THING;
    cairn_entity entity = entity_of(self, thing);
    if (cairn_entity_parent(self->world, entity) != entity_of(self, parent) &&
        cairn_entity_reparent(self->world, entity, entity_of(self, parent)) == CAIRN_OK) {
        note(self, EDIT_PARENT, thing, 0, parent);
    }
}

static void reorder_thing(const editor *self, int thing) {
    cairn_entity entity = entity_of(self, thing);
    cairn_entity before = entity_of(self, pick_thing(self));
    cairn_entity level = entity_of(self, NO_THING);
    if (before != entity && cairn_entity_parent(self->world, entity) == level) {
        bool is_sibling = cairn_entity_parent(self->world, before) == level;
        done(self, cairn_entity_reorder(self->world, entity, is_sibling ? before : 0));
        note(self, EDIT_REORDER, thing, 0, 0);
    }
}

static void create_thing(const editor *self) {
    model *all = self->model;
    int parent = pick(self, 2) ? pick_thing(self) : NO_THING;
    cairn_part parts[CAIRN_COUNT(usual_types)];
    for (size_t i = 0; i < CAIRN_COUNT(parts); i++) {
        parts[i] = (cairn_part){named(self, usual_types[i]), 0};
    }
    cairn_entity entity = 0;
    done(self, cairn_entity_new_many(self->world, entity_of(self, parent), parts,
                                     CAIRN_COUNT(parts), 1, &entity));
    assert_true(all->thing_count < MAX_THINGS);
    int thing = all->thing_count++;
    all->things[thing] = cairn_entity_id(self->world, entity);
    note(self, EDIT_CREATE, thing, 0, 0);
    note(self, EDIT_PARENT, thing, 0, parent);
    if (pick(self, 3)) {
        rename_thing(self, thing);
    }
}

static void delete_thing(const editor *self, int thing) {
    cairn_entity doomed = entity_of(self, thing);
    for (int other = 0; other < self->model->thing_count; other++) {
        cairn_entity above = entity_of(self, other);
        while (above && above != doomed) {
            above = cairn_entity_parent(self->world, above);
        }
        if (above) {
            note(self, EDIT_DELETE, other, 0, 0);
        }
    }
    done(self, cairn_entity_delete(self->world, doomed));
}

void editor_edit(const editor *self, edit_kind kind) {
    int thing = pick_thing(self);
    if (kind == EDIT_CREATE) {
        create_thing(self);
    }
    switch (thing == NO_THING ? EDIT_CREATE : kind) {
    case EDIT_KEPT:
    case EDIT_LATEST:
    case EDIT_COUNT:
        edit_stats(self, thing, kind);
        break;
    case EDIT_MOOD:
        edit_mood(self, thing);
        break;
    case EDIT_TAG:
        edit_tag(self, thing);
        break;
    case EDIT_ITEM:
        edit_item(self, thing);
        break;
    case EDIT_LETTER:
        edit_text(self, thing);
        break;
    case EDIT_NAME:
        rename_thing(self, thing);
        break;
    case EDIT_PARENT:
        move_thing(self, thing);
        break;
    case EDIT_OWNER:
    case EDIT_LINK:
        edit_reference(self, thing, kind);
        break;
    case EDIT_REORDER:
        reorder_thing(self, thing);
        break;
    case EDIT_DELETE:
        delete_thing(self, thing);
        break;
    default:
        break;
    }
}

/* ---- Types ---- */

static void run(cairn_world *world, const char *code) {
    cairn_error error;
    assert_ok(cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = code), &error),
              &error);
}

void editor_start(const editor *self) {
    run(self->world, types);
    for (int i = 0; i < FIRST_THINGS; i++) {
        create_thing(self);
    }
}

/* As a designer would: in the text of the world's script. */
cairn_cid editor_grow_layout(const editor *self, const cairn_store *store) {
    cairn_error error;
    cairn_buffer old = {0};
    cairn_buffer grown = {0};
    assert_ok(cairn_script_write(cairn_world_host(self->world), NULL, &old, &error), &error);
    const char *text = cairn_buffer_terminate(&old);
    const char *start = strstr(text, "struct Stats {");
    const char *end = start ? strstr(start, "\n}") : NULL;
    assert_non_null(end);
    char member[32];
    (void)snprintf(member, sizeof member, "\n  extra%d = i32", new_value(self));
    cairn_buffer_append(&grown, text, (size_t)(end - text));
    cairn_buffer_append_text(&grown, member);
    cairn_buffer_append_text(&grown, end ? end : "");
    note(self, EDIT_LAYOUT, NO_THING, 0, 0);

    cairn_world *world = NULL;
    cairn_cid root;
    assert_ok(cairn_world_new(NULL, &world, &error), &error);
    run(world, cairn_buffer_terminate(&grown));
    assert_ok(cairn_root(cairn_world_host(world), NULL, store, &root, &error), &error);
    cairn_world_free(world);
    cairn_buffer_free(&old);
    cairn_buffer_free(&grown);
    return root;
}
