/* cairn migrate: from a save under old types to one under new types. */
#include "command.h"
#include "nearest.h"
#include "output.h"
#include "source.h"
#include "types.h"

#include "cairn/migration.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct migration {
    inputs files; /* The source, then the types. */
    input rules;
    cairn_migrations *migrations;
    cairn_world *old_world;
    cairn_world *new_world;
    type_list known;
    text_list notes; /* For when all has gone well. */
} migration;

static void note_dropped(void *context, const char *type, const char *member, size_t count) {
    text *note = text_list_next(&((migration *)context)->notes);
    text_add_format(note, "cairn: dropped %zu value%s of ", count, count == 1 ? "" : "s");
    text_add_visible(note, type);
    text_add(note, member ? "." : "");
    text_add_visible(note, member ? member : "");
    text_add(note, "\n");
}

static bool note_kept(migration *self) {
    type_list all;
    bool ok = type_list_read(&all, self->new_world);
    for (size_t i = 0; ok && i < all.count; i++) {
        if (!type_list_find(&self->known, all.items[i].path)) {
            text *note = text_list_next(&self->notes);
            text_add(note, "cairn: kept ");
            text_add_visible(note, all.items[i].path);
            text_add(note, ", which the new types lack\n");
        }
    }
    type_list_free(&all);
    return ok;
}

static bool choose_policy(const arguments *given, cairn_unknown_types *policy) {
    static const char *const names[] = {[CAIRN_UNKNOWN_KEEP] = "keep",
                                        [CAIRN_UNKNOWN_REFUSE] = "refuse",
                                        [CAIRN_UNKNOWN_DROP] = "drop"};
    const char *name = arguments_value(given, OPTION_UNKNOWN);
    nearest search = {.typed = name ? name : names[CAIRN_UNKNOWN_KEEP]};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(search.typed, names[i]) == 0) {
            *policy = (cairn_unknown_types)i;
            return true;
        }
        nearest_offer(&search, names[i]);
    }
    report_unknown("choice for --unknown", name, search.best, "it is keep, refuse or drop");
    return false;
}

/* An error that has a line is about a rule. */
static bool succeeded(const migration *self, cairn_status status, const cairn_error *error) {
    if (status != CAIRN_OK && error->line) {
        report_script_error(error, self->rules.name, input_bytes(&self->rules));
    } else if (status != CAIRN_OK) {
        report_error(error, self->files.sources.items[0].name);
    }
    return status == CAIRN_OK;
}

/* The types are read as further operands. */
static bool read_files(migration *self, const arguments *given) {
    words types = given->options[OPTION_TO];
    const char *rules = arguments_value(given, OPTION_RULES);
    arguments all = *given;
    all.operands = (words){(const char **)resize_or_exit(NULL, 1 + types.count, sizeof(char *)),
                           1 + types.count};
    all.operands.items[0] = given->operands.items[0];
    memcpy((void *)(all.operands.items + 1), (const void *)types.items,
           types.count * sizeof(char *));
    bool ok = inputs_read(&self->files, &all) && (!rules || input_read_text(&self->rules, rules));
    free((void *)all.operands.items);
    return ok;
}

static bool read_rules(migration *self, cairn_unknown_types policy) {
    cairn_migrations_desc desc = CAIRN_DESC(cairn_migrations_desc, .unknown_types = policy,
                                            .on_dropped = note_dropped, .context = self);
    const text *rules = &self->rules.contents;
    cairn_error error;
    return succeeded(self, cairn_migrations_new(&desc, &self->migrations, &error), &error) &&
           succeeded(self,
                     cairn_migrations_add(self->migrations, self->rules.name,
                                          rules->size ? rules->data : "", rules->size, &error),
                     &error);
}

/* The new types may come in a whole scene, whose values must not leak into the save's entities. */
static bool clear_namesakes(const migration *self) {
    const cairn_host *old = cairn_world_host(self->old_world);
    size_t count = 0;
    cairn_entity *entities = world_list_entities(self->new_world, &count);
    cairn_error error;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        cairn_id id = cairn_entity_id(self->new_world, entities[i]);
        cairn_entity parent = cairn_entity_parent(self->new_world, entities[i]);
        cairn_entity namesake = 0;
        cairn_entity_info info;
        ok = succeeded(self, old->find_ids(old->world, &id, 1, &namesake, &error), &error);
        old->describe(old->world, &namesake, 1, &info);
        if (ok && namesake && info.origin == CAIRN_ORIGIN_CONTENT &&
            !cairn_type_layout(self->new_world, entities[i]) &&
            !cairn_type_layout(self->new_world, parent)) {
            ok = succeeded(self, cairn_entity_clear(self->new_world, entities[i]),
                           cairn_world_error(self->new_world));
        }
    }
    free(entities);
    return ok;
}

static bool load_worlds(migration *self) {
    input_list sources = self->files.sources;
    self->old_world = source_load_alone(self->files.prelude, sources.items);
    if (self->old_world) {
        self->new_world =
            source_load((input_list){sources.items + 1, sources.count - 1}, (input_list){0});
    }
    return self->new_world && type_list_read(&self->known, self->new_world) &&
           clear_namesakes(self);
}

static cairn_status take_snapshot(cairn_world *world, cairn_snapshot **snapshot,
                                  cairn_error *error) {
    cairn_store *store = NULL;
    cairn_cid root;
    cairn_status status = cairn_memory_store_new(NULL, &store, error);
    if (status == CAIRN_OK) {
        status = cairn_root(cairn_world_host(world), NULL, store, &root, error);
    }
    if (status == CAIRN_OK) {
        status = cairn_snapshot_new(store, &root, NULL, snapshot, error);
    }
    cairn_memory_store_free(store);
    return status;
}

static bool carry_over(migration *self) {
    cairn_restore_desc desc = CAIRN_DESC(cairn_restore_desc, .migrations = self->migrations);
    cairn_snapshot *snapshot = NULL;
    cairn_error error;
    cairn_status status = take_snapshot(self->old_world, &snapshot, &error);
    cairn_world_free(self->old_world);
    self->old_world = NULL;
    if (status == CAIRN_OK) {
        status = cairn_restore(cairn_world_host(self->new_world), snapshot, &desc, &error);
    }
    cairn_snapshot_free(snapshot);
    return succeeded(self, status, &error);
}

static outcome run(const arguments *given) {
    if (!arguments_have(given, OPTION_TO)) {
        report("migrate needs --to TYPES, the script or snapshot that has the new types");
        return OUTCOME_ERROR;
    }
    output target;
    cairn_unknown_types policy;
    migration self = {0};
    bool ok = output_choose(&target, given) && choose_policy(given, &policy) &&
              read_files(&self, given) && read_rules(&self, policy) && load_worlds(&self) &&
              carry_over(&self) && note_kept(&self) &&
              output_save(&target, cairn_world_host(self.new_world), NULL);
    text notes = {0};
    text_add_sorted(&notes, &self.notes, "");
    fputs(ok ? text_string(&notes) : "", stderr);
    text_free(&notes);
    text_free(&self.notes.pieces);
    type_list_free(&self.known);
    cairn_world_free(self.new_world);
    cairn_world_free(self.old_world);
    cairn_migrations_free(self.migrations);
    text_free(&self.rules.contents);
    inputs_free(&self.files);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

const command migrate_command = {
    .name = "migrate",
    .usage = "SOURCE --to TYPES [--rules FILE] [--unknown CHOICE] -o OUT",
    .summary = "convert a save to new types",
    .details = "Converts SOURCE to the types of TYPES, saves it and prints its root CID. Without\n"
               "-o it only tries. What it drops, or keeps under an old type, it lists on standard\n"
               "error. Changes that 'cairn compare' calls NeedsMigration need a rule in FILE, one\n"
               "to a line, oldest first:\n"
               "\n"
               "  Health: rename hp to points        Health: drop scratch\n"
               "  Health: default max = 100          Item: convert id from i32 to string\n"
               "  Mass: scale grams by 1/1000        Body: split vx as x, vy as y into Velocity\n"
               "  Vel: rename to Velocity            Debug: drop",
    .example = "cairn migrate scene.car --to types.flecs --rules saves.rules -o new.car",
    .options = TAKES(OPTION_OUTPUT) | TAKES(OPTION_FORCE) | TAKES(OPTION_TO) | TAKES(OPTION_RULES) |
               TAKES(OPTION_UNKNOWN) | TAKES(OPTION_WITH) | TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
