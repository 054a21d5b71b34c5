/* Bringing a snapshot's types up to those of a world. */
#include "snapshot/migrate/migrate.h"

#include "schema/migration/advice.h"
#include "snapshot/document/blocks.h"
#include "snapshot/migrate/rewrite.h"
#include "snapshot/read/slice.h"

/* ---- What the migrator asks ---- */

static cairn_subject *find_subject(const cairn_rewrite *self, const cairn_id *id) {
    uint32_t type = self->image->records.items[cairn_image_find(self->image, id)].type;
    return type ? self->subjects.items[type - 1] : NULL;
}

static const char *path_of(void *context, const cairn_layout *from, const cairn_layout *to) {
    const cairn_subject *subject = find_subject(context, &from->id);
    /* Rules cannot be checked against a type that the program lacks. */
    bool is_kept = subject && subject->is_unknown && to && cairn_id_equal(&from->id, &to->id);
    return subject && !is_kept ? subject->fate.path : NULL;
}

/* The entities that a function sees are the numbers of nodes. */
static cairn_entity entity_of(void *context, const cairn_id *id) {
    return cairn_rewrite_find(context, id);
}

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    const cairn_rewrite *self = context;
    bool is_node = entity < self->nodes.count &&
                   !(cairn_node_at(self, (uint32_t)entity)->flags & CAIRN_NODE_LEAVES);
    *id = *cairn_node_id(self, is_node ? (uint32_t)entity : 0);
    return is_node;
}

/* ---- Choosing the subjects ---- */

static cairn_status name_subject(cairn_rewrite *self, uint32_t record, cairn_subject **subject) {
    cairn_buffer path = {.allocator = self->migrator.lent};
    const cairn_stored_layout *saved = cairn_image_layout(self->image, record);
    cairn_image_path(self->image, record, &path);
    *subject = cairn_arena_allocate(&self->migrator.arena, 1, sizeof **subject);
    cairn_fate fate = {.path = cairn_buffer_terminate(&path),
                       .saved = saved ? saved->layout : NULL};
    if (!*subject || path.failed) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    **subject = (cairn_subject){.fate = fate, .record = record};
    return CAIRN_OK;
}

/* By id, or else by path, as a restore does. */
static cairn_status find_own(const cairn_rewrite *self, cairn_subject *subject) {
    const cairn_host *host = self->host;
    CAIRN_TRY(host->find_ids(host->world, &self->image->records.items[subject->record].id, 1,
                             &subject->own, self->error));
    if (!subject->own &&
        cairn_path_find(host, subject->fate.path, &subject->own, NULL) == CAIRN_ERROR_MEMORY) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    return CAIRN_OK;
}

/* Refuses the heir if the world has a name that its own is likely a slip for. */
static cairn_status check_spelling(const cairn_rewrite *self, const cairn_heir *heir) {
    cairn_error error = {0};
    cairn_status status = cairn_fate_refuse_heir(heir, self->host, &error);
    if (status != CAIRN_ERROR_MEMORY && !heir->entity && !strstr(error.message, "did you mean")) {
        return CAIRN_OK;
    }
    if (self->error) {
        *self->error = error;
    }
    return status;
}

/* A program may share its rules with one that has more types, and so lack all of a type's heirs. */
static cairn_status check_heirs(const cairn_rewrite *self, cairn_subject *subject) {
    const cairn_fate *fate = &subject->fate;
    size_t known = 0;
    for (size_t i = 0; i < fate->heir_count; i++) {
        known += fate->heirs[i].layout != NULL;
    }
    subject->is_unknown = fate->heir_count && !known;
    for (size_t i = 0; i < fate->heir_count; i++) {
        const cairn_heir *heir = &fate->heirs[i];
        if (heir->layout) {
            continue;
        }
        if (heir->branch->moved_by) {
            CAIRN_TRY(known ? cairn_fate_refuse_heir(heir, self->host, self->error)
                            : check_spelling(self, heir));
        }
        if (known) {
            return cairn_advise_on_type(subject->fate.trace->migrator, fate->path,
                                        "the program has no type for what splitting leaves of it");
        }
    }
    return CAIRN_OK;
}

static cairn_status settle_type(cairn_rewrite *self, cairn_subject *subject, bool *has_work) {
    cairn_migrator *migrator = &self->migrator;
    cairn_fate *fate = &subject->fate;
    CAIRN_TRY(find_own(self, subject));
    const cairn_layout *own =
        subject->own ? cairn_host_describe(self->host, subject->own).layout : NULL;
    CAIRN_TRY(own ? cairn_migrator_same(migrator, fate->saved, own, &subject->is_current)
                  : CAIRN_OK);
    CAIRN_TRY(cairn_fate_settle(fate, migrator, self->host, subject->own, !subject->is_current));
    CAIRN_TRY(check_heirs(self, subject));
    subject->has_references = cairn_layout_holds(fate->saved, CAIRN_REFERENCE_KINDS);
    if (!subject->is_unknown) {
        *has_work = *has_work || !subject->is_current;
        return CAIRN_OK;
    }
    cairn_unknown_types policy =
        migrator->migrations ? migrator->migrations->desc.unknown_types : CAIRN_UNKNOWN_KEEP;
    *has_work = *has_work || policy != CAIRN_UNKNOWN_KEEP;
    CAIRN_TRY(cairn_fate_settle(fate, migrator, self->host, 0, false));
    fate->heir_count = policy != CAIRN_UNKNOWN_DROP;
    return CAIRN_OK;
}

/* A world may keep an old type beside its heirs, for cairn_migrate. */
static bool is_in_transit(const cairn_migrations *migrations, const char *path) {
    const cairn_migration *rule = cairn_migrations_next(migrations, path, 0);
    while (rule && rule->verb != CAIRN_VERB_SPLIT && !cairn_migration_ends_subject(rule)) {
        rule =
            cairn_migrations_next(migrations, path, cairn_migration_number(migrations, rule) + 1);
    }
    return rule;
}

/* A rule that matches the program's own layout is at fault. A type that an earlier restore has
 * brought may be as old as it likes. */
static cairn_status check_current(cairn_rewrite *self, const cairn_subject *subject) {
    const cairn_fate *fate = &subject->fate;
    if (!subject->is_current || is_in_transit(self->migrator.migrations, fate->path) ||
        cairn_host_describe(self->host, subject->own).origin != CAIRN_ORIGIN_OUTSIDE) {
        return CAIRN_OK;
    }
    return cairn_migrator_check_current(&self->migrator, fate->path, fate->saved, fate->saved);
}

/* A tag, relationship, prefab or namespace matters if a rule moves it, or it has become a type. */
static cairn_status consider_other(cairn_rewrite *self, uint32_t record, cairn_buffer *path) {
    const cairn_host *host = self->host;
    const cairn_migrations *migrations = self->migrator.migrations;
    const cairn_record *saved = &self->image->records.items[record];
    cairn_entity own = 0;
    if (saved->flags & CAIRN_RECORD_USED) {
        CAIRN_TRY(host->find_ids(host->world, &saved->id, 1, &own, self->error));
    }
    bool matters = own && cairn_host_describe(host, own).layout;
    if (!matters && migrations && migrations->rules.count) {
        cairn_image_path(self->image, record, path);
        matters = cairn_migrations_next(migrations, cairn_buffer_terminate(path), 0);
        CAIRN_TRY(cairn_buffer_status(path, self->error));
    }
    if (!matters) {
        return CAIRN_OK;
    }
    cairn_subject *subject = NULL;
    CAIRN_TRY(name_subject(self, record, &subject));
    subject->own = own;
    CAIRN_TRY(cairn_fate_settle(&subject->fate, &self->migrator, host, own, true));
    const cairn_heir *successor = cairn_fate_successor(&subject->fate);
    if (successor && !successor->branch->moved_by && !successor->layout) {
        return CAIRN_OK;
    }
    return CAIRN_PUSH(&self->migrator.lent, &self->subjects, subject)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->error);
}

static cairn_status choose_others(cairn_rewrite *self) {
    const cairn_record *records = self->image->records.items;
    cairn_buffer path = {.allocator = self->migrator.lent};
    for (uint32_t i = 1; i < self->image->records.count; i++) {
        const cairn_record *record = &records[i];
        if ((record->flags & CAIRN_RECORD_DEFINED || record->role != CAIRN_ROLE_CONTENT) &&
            record->flags & CAIRN_RECORD_NAMED && !record->type && !records[record->parent].type) {
            CAIRN_TRY(consider_other(self, i, &path));
        }
    }
    return CAIRN_OK;
}

/* The types come first, in their order. */
static cairn_status choose_subjects(cairn_rewrite *self, bool *has_work) {
    const cairn_snapshot *image = self->image;
    if (!CAIRN_RESERVE(&self->migrator.lent, &self->subjects, image->types.count)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < image->types.count; i++) {
        CAIRN_TRY(name_subject(self, image->types.items[i].record,
                               &self->subjects.items[self->subjects.count++]));
    }
    for (size_t i = 0; i < image->types.count; i++) {
        cairn_subject *subject = self->subjects.items[i];
        cairn_status status = settle_type(self, subject, has_work);
        status = status == CAIRN_OK ? check_current(self, subject) : status;
        CAIRN_TRY(cairn_error_in_type(self->error, status, image, subject->record));
    }
    CAIRN_TRY(choose_others(self));
    *has_work = *has_work || self->subjects.count > image->types.count;
    return CAIRN_OK;
}

/* ---- The new snapshot ---- */

static cairn_status build(cairn_rewrite *self, cairn_snapshot *migrated) {
    const cairn_allocator *allocator = &self->host->allocator;
    CAIRN_TRY(cairn_rewrite_nodes(self));
    CAIRN_TRY(cairn_rewrite_layouts(self));
    CAIRN_TRY(cairn_memory_store_new(allocator, &migrated->own_store, self->error));
    cairn_buffer room = {.allocator = *allocator};
    cairn_bytes document;
    cairn_cid root;
    cairn_status status = cairn_rewrite_document(self, &room, &document);
    if (status == CAIRN_OK) {
        status =
            cairn_document_to_blocks(allocator, document, migrated->own_store, &root, self->error);
    }
    cairn_buffer_free(&room);
    CAIRN_TRY(status);
    return cairn_image_load(migrated, migrated->own_store, CAIRN_BLOCKS_TRUSTED, &root,
                            self->nodes.count, self->error);
}

/* What went without a rule of its own: unknown types, and the parts of entities that are gone. */
static cairn_status report_drops(cairn_rewrite *self) {
    const cairn_migrations *migrations = self->migrator.migrations;
    cairn_buffer path = {.allocator = self->migrator.lent};
    if (!migrations || !migrations->desc.on_dropped) {
        return CAIRN_OK;
    }
    cairn_migrator_report_drops(&self->migrator);
    for (uint32_t i = 1; i < self->image->records.count; i++) {
        const cairn_node *node = cairn_node_at(self, i);
        size_t count = node->detail ? node->detail->dropped_count : 0;
        if (node->flags & CAIRN_NODE_DISCARDED &&
            self->image->records.items[i].role == CAIRN_ROLE_CONTENT) {
            count += cairn_image_shape(self->image, i)->part_count;
        }
        if (count) {
            cairn_image_path(self->image, i, &path);
            const char *type = cairn_buffer_terminate(&path);
            CAIRN_TRY(cairn_buffer_status(&path, self->error));
            migrations->desc.on_dropped(migrations->desc.context, type, NULL, count);
        }
    }
    return CAIRN_OK;
}

static cairn_status rewrite(cairn_rewrite *self, cairn_snapshot **migrated) {
    bool has_work = false;
    CAIRN_TRY(cairn_migrator_open(&self->migrator, &self->host->allocator));
    self->values.allocator = self->migrator.lent;
    self->patched.allocator = self->migrator.lent;
    for (int section = 0; section < CAIRN_SECTION_COUNT; section++) {
        self->sections[section].allocator = self->migrator.lent;
    }
    CAIRN_TRY(choose_subjects(self, &has_work));
    if (!has_work) {
        return CAIRN_OK;
    }
    const cairn_value_supply *supply = self->image->supply;
    CAIRN_TRY(supply ? supply->gather(supply->context) : CAIRN_OK);
    *migrated = cairn_image_new(&self->host->allocator);
    CAIRN_TRY(*migrated ? build(self, *migrated) : CAIRN_FAIL_MEMORY(self->error));
    return report_drops(self);
}

cairn_status cairn_image_migrate(const cairn_snapshot *image, const cairn_host *host,
                                 const cairn_migrations *migrations, cairn_snapshot **migrated,
                                 cairn_error *error) {
    cairn_rewrite self = {.image = image, .host = host, .error = error};
    self.migrator =
        (cairn_migrator){.migrations = migrations,
                         .path_of = path_of,
                         .context = &self,
                         .env = {.id_of = id_of, .entity_of = entity_of, .context = &self},
                         .error = error};
    *migrated = NULL;
    cairn_status status = cairn_migrator_conclude(&self.migrator, rewrite(&self, migrated));
    if (status != CAIRN_OK) {
        cairn_snapshot_free(*migrated);
        *migrated = NULL;
    }
    cairn_deallocate(&host->allocator, self.nodes.items);
    cairn_migrator_close(&self.migrator);
    return status;
}
