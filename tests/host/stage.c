/* A world of the subject's with a few types, and random edits to it. */
#include "stage.h"

#include "cairn/blocks.h"
#include "cairn/diff.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cairn_entity define(stage *self, const char *path, const cairn_layout *like,
                           const char *trait, const char *target) {
    cairn_layout layout = like ? *like : (cairn_layout){CAIRN_LAYOUT_SIZES};
    layout.path = path;
    cairn_entity made = self->subject->define(self->world, &layout);
    if (trait) {
        cairn_part part = {stage_find(self, trait), target ? stage_find(self, target) : 0};
        self->subject->add(self->world, made, part);
    }
    return made;
}

void stage_open(stage *self, const host_subject *subject, uint64_t id_seed) {
    const cairn_layout *point = CAIRN_LAYOUT(Point);
    *self = (stage){.subject = subject};
    self->world = subject->open(id_seed, &self->host);
    self->point = define(self, "game.Point", point, NULL, NULL);
    self->sparse = define(self, "game.Sparse", point, "flecs.core.Sparse", NULL);
    self->apart = define(self, "game.Apart", point, "flecs.core.DontFragment", NULL);
    self->shared =
        define(self, "game.Shared", point, "flecs.core.OnInstantiate", "flecs.core.Inherit");
    self->distance = define(self, "game.Distance", point, NULL, NULL);
    self->label = define(self, "game.Label", CAIRN_LAYOUT(Label), NULL, NULL);
    self->red = define(self, "game.Red", NULL, NULL, NULL);
    self->likes = define(self, "game.Likes", NULL, NULL, NULL);
    self->lives = define(self, "game.Lives", NULL, "flecs.core.Exclusive", NULL);
    self->prefab = stage_find(self, "flecs.core.Prefab");
    self->is_a = stage_find(self, "flecs.core.IsA");
    self->ordered = stage_find(self, "flecs.core.OrderedChildren");
}

void stage_close(stage *self) {
    self->subject->close(self->world);
}

/* ---- Looking ---- */

static void refresh(stage *self) {
    must(self,
         self->host->refresh ? self->host->refresh(self->host->world, &self->error) : CAIRN_OK);
}

cairn_entity stage_find(stage *self, const char *path) {
    cairn_entity entity = 0;
    refresh(self);
    must(self, cairn_path_find(self->host, path, &entity, &self->error));
    return entity;
}

static cairn_entity_info describe(const stage *self, cairn_entity entity) {
    cairn_entity_info info;
    self->host->describe(self->host->world, &entity, 1, &info);
    return info;
}

cairn_entity_info stage_describe(stage *self, cairn_entity entity) {
    refresh(self);
    return describe(self, entity);
}

typedef struct search {
    cairn_part part;
    bool is_found;
} search;

static cairn_status search_batch(void *context, const cairn_batch *batch) {
    search *job = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        job->is_found |= column->mark == CAIRN_MARK_NONE &&
                         column->part.component == job->part.component &&
                         column->part.target == job->part.target;
    }
    return CAIRN_OK;
}

bool stage_owns(stage *self, cairn_entity entity, cairn_part part) {
    search job = {part, false};
    refresh(self);
    must(self, self->host->read(self->host->world, &entity, 1, search_batch, &job, &self->error));
    return job.is_found;
}

/* Of every root that stage_root has given, so that a failure can say what differs. */
static const cairn_store *all_blocks(void) {
    static cairn_store *store;
    if (!store) {
        assert_int_equal(cairn_memory_store_new(NULL, &store, NULL), CAIRN_OK);
    }
    return store;
}

cairn_cid stage_root(stage *self) {
    cairn_cid root;
    must(self, cairn_root(self->host, NULL, all_blocks(), &root, &self->error));
    return root;
}

void stage_keep_blocks(stage *self, const cairn_store *store, cairn_cid root) {
    cairn_cid known = stage_root(self);
    must(self, cairn_blocks_since(store, &known, &root, NULL, all_blocks(), &self->error));
}

typedef struct known {
    cairn_id id;
    cairn_entity entity;
} known;

static int compare_ids(const void *a, const void *b) {
    return memcmp(a, b, sizeof(cairn_id));
}

size_t stage_content(stage *self, cairn_entity entities[MOST_ENTITIES]) {
    static cairn_entity all[4 * MOST_ENTITIES];
    static known content[MOST_ENTITIES];
    refresh(self);
    size_t all_count = self->host->entities(self->host->world, all, sizeof all / sizeof *all);
    assert_true(all_count <= sizeof all / sizeof *all);
    size_t count = 0;
    for (size_t i = 0; i < all_count; i++) {
        cairn_entity_info info = describe(self, all[i]);
        if (info.origin == CAIRN_ORIGIN_CONTENT && !info.layout) {
            assert_true(count < MOST_ENTITIES);
            content[count++] = (known){info.id, all[i]};
        }
    }
    qsort(content, count, sizeof *content, compare_ids);
    for (size_t i = 0; i < count; i++) {
        entities[i] = content[i].entity;
    }
    return count;
}

/* ---- Editing ---- */

void stage_set(stage *self, cairn_entity entity, cairn_entity type, int32_t x) {
    Point value = {x, x + 1};
    self->subject->set(self->world, entity, (cairn_part){type, 0}, &value, sizeof value);
}

cairn_entity stage_spawn(stage *self, cairn_entity parent, const char *name, int32_t x) {
    cairn_entity entity = self->subject->spawn(self->world, parent, name);
    stage_set(self, entity, self->point, x);
    return entity;
}

Point *stage_point(const stage *self, cairn_entity entity) {
    return self->subject->lend(self->world, entity, (cairn_part){self->point, 0});
}

static bool is_below(const stage *self, cairn_entity entity, cairn_entity top) {
    while (entity && entity != top) {
        entity = describe(self, entity).parent;
    }
    return entity != 0;
}

static bool is_free(const stage *self, cairn_entity parent, const char *name) {
    return !name || !self->host->find_child(self->host->world, parent,
                                            (cairn_bytes){(const uint8_t *)name, strlen(name)});
}

static void make_prefab(stage *self, int32_t x) {
    cairn_entity prefab = stage_spawn(self, 0, NULL, x);
    self->subject->add(self->world, prefab, (cairn_part){self->prefab, 0});
    stage_set(self, prefab, self->shared, x);
    stage_set(self, prefab, self->sparse, x);
    if (x % 2) {
        self->subject->add(self->world, prefab, (cairn_part){self->ordered, 0});
    }
    (void)stage_spawn(self, prefab, "wheel", x);
    if (x > 3) {
        (void)stage_spawn(self, prefab, "axle", x);
    }
}

/* Prefabs are left as they are made, since an ECS may forbid changing one that is in use. */
static void edit_structure(stage *self, cairn_entity first, cairn_entity second, uint64_t choice) {
    const host_subject *subject = self->subject;
    char text[16];
    snprintf(text, sizeof text, "n%u", (unsigned)(choice >> 8) % 12);
    const char *name = choice >> 16 & 1 ? text : NULL;
    cairn_entity parent = choice >> 17 & 3 ? second : 0;
    switch (choice % 8) {
    case 0:
        subject->destroy(self->world, first);
        break;
    case 1:
        if (is_free(self, describe(self, first).parent, name)) {
            subject->rename(self->world, first, name);
        }
        break;
    case 2:
        if (!is_below(self, parent, first) && is_free(self, parent, describe(self, first).name)) {
            subject->reparent(self->world, first, parent);
        }
        break;
    case 3:
        subject->add(self->world, second, (cairn_part){self->ordered, 0});
        break;
    default:
        if (is_free(self, parent, name)) {
            (void)stage_spawn(self, parent, name, (int32_t)(choice >> 20 & 3));
        }
    }
}

static void edit_label(stage *self, cairn_entity first, cairn_entity second, uint64_t choice) {
    static const char *const texts[] = {NULL, "", "harbour", "a text that no short buffer holds"};
    Label *held = self->subject->lend(self->world, first, (cairn_part){self->label, 0});
    if (held && held->numbers.count && choice % 2) {
        held->numbers.items[held->numbers.count - 1]++;
        return;
    }
    int32_t numbers[] = {1, 2, (int32_t)(choice >> 8 & 7)};
    uint32_t count = (uint32_t)(choice >> 12) % 4;
    Label label = {texts[choice >> 4 & 3], {numbers, count, count}, choice >> 6 & 1 ? second : 0};
    self->subject->set(self->world, first, (cairn_part){self->label, 0}, &label, sizeof label);
}

static void edit_parts(stage *self, cairn_entity first, cairn_entity second, uint64_t choice) {
    const cairn_part parts[] = {{self->point, 0},      {self->sparse, 0},        {self->apart, 0},
                                {self->shared, 0},     {self->distance, second}, {self->red, 0},
                                {self->likes, second}, {self->lives, second},    {self->label, 0}};
    size_t which = choice % (sizeof parts / sizeof *parts);
    cairn_part part = parts[which];
    Point value = {(int32_t)(choice >> 16 & 15), 0};
    Point *held = which < 5 ? self->subject->lend(self->world, first, part) : NULL;
    if ((choice >> 8) % 4 == 0) {
        self->subject->remove(self->world, first, part);
    } else if (held && choice >> 12 & 1) {
        held->y++;
    } else if (which < 5) {
        self->subject->set(self->world, first, part, &value, sizeof value);
    } else if (part.component == self->label) {
        edit_label(self, first, second, choice >> 20);
    } else {
        self->subject->add(self->world, first, part);
    }
}

static void edit_once(stage *self, uint64_t *random) {
    cairn_entity all[MOST_ENTITIES];
    cairn_entity plain[MOST_ENTITIES];
    size_t plain_count = 0;
    cairn_entity prefab = 0;
    for (size_t i = 0, count = stage_content(self, all); i < count; i++) {
        search job = {{self->prefab, 0}, false};
        must(self,
             self->host->read(self->host->world, &all[i], 1, search_batch, &job, &self->error));
        plain[plain_count] = all[i];
        plain_count += !job.is_found;
        prefab = job.is_found && !describe(self, all[i]).parent ? all[i] : prefab;
    }
    uint64_t kind = random_below(random, 32);
    uint64_t choice = random_next(random);
    if (plain_count < 3) {
        (void)stage_spawn(self, 0, NULL, (int32_t)kind);
        return;
    }
    cairn_entity first = plain[random_below(random, plain_count)];
    cairn_entity second = plain[random_below(random, plain_count)];
    if (kind == 0 && prefab && choice % 2) {
        self->subject->destroy(self->world, prefab);
    } else if (kind < 3 && prefab) {
        self->subject->add(self->world, self->subject->spawn(self->world, first, NULL),
                           (cairn_part){self->is_a, prefab});
    } else if (kind < 3) {
        make_prefab(self, (int32_t)(choice & 7));
    } else if (kind == 3 && choice % 2) {
        stage_set(self, self->point, self->point, (int32_t)(choice & 7));
    } else if (kind == 3) {
        self->subject->remove(self->world, self->point, (cairn_part){self->point, 0});
    } else if (kind < 9 && self->subject->edit) {
        self->subject->edit(self->world, first, second, choice);
    } else if (kind < 19) {
        edit_structure(self, first, second, choice);
    } else {
        edit_parts(self, first, second, choice);
    }
}

void stage_edit(stage *self, uint64_t *random, size_t count) {
    for (size_t i = 0; i < count; i++) {
        edit_once(self, random);
    }
}

/* ---- Files ---- */

cairn_buffer stage_save(stage *self) {
    cairn_buffer file = {0};
    must(self, cairn_save(self->host, NULL, &file, NULL, &self->error));
    return file;
}

cairn_status restore_file(const cairn_host *host, const cairn_buffer *file,
                          const cairn_restore_desc *desc, cairn_error *error) {
    cairn_snapshot *snapshot = NULL;
    assert_ok(cairn_snapshot_open((cairn_bytes){file->data, file->size}, NULL, &snapshot, error),
              error);
    cairn_status status = cairn_restore(host, snapshot, desc, error);
    cairn_snapshot_free(snapshot);
    return status;
}

static const char *or_nothing(const char *text) {
    return text ? text : "nothing";
}

bool is_same_root(cairn_cid a, cairn_cid b) {
    cairn_diff *diff = NULL;
    if (memcmp(&a, &b, sizeof a) == 0) {
        return true;
    }
    (void)cairn_diff_new(all_blocks(), &a, &b, NULL, &diff, NULL);
    for (size_t i = 0; diff && i < cairn_diff_count(diff); i++) {
        const cairn_difference *change = cairn_diff_at(diff, i);
        print_error("%s differs, in kind %d\n", change->path, (int)change->kind);
        for (size_t j = 0; j < change->field_count; j++) {
            const cairn_field_difference *field = &change->fields[j];
            print_error("  %s %s: %s, then %s\n", field->part, field->member,
                        or_nothing(field->before), or_nothing(field->after));
        }
    }
    cairn_diff_free(diff);
    return false;
}
