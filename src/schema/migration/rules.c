/* The set of migration rules that a program keeps. */
#include "schema/migration/rules.h"

#include "base/bytes.h"
#include "base/descriptor.h"
#include "base/error.h"

enum {
    ABOUT_SUBJECT,
    MOVES_DESCENDANTS
};

cairn_status cairn_migrations_new(const cairn_migrations_desc *desc, cairn_migrations **migrations,
                                  cairn_error *error) {
    if (!migrations) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the result is NULL");
    }
    *migrations = NULL;
    cairn_migrations_desc local;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &local, error));
    if ((unsigned)local.unknown_types > CAIRN_UNKNOWN_DROP) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "'unknown_types' is out of range");
    }
    *migrations = cairn_allocate(&local.allocator, 1, sizeof **migrations);
    if (!*migrations) {
        return CAIRN_FAIL_MEMORY(error);
    }
    **migrations = (cairn_migrations){.desc = local, .arena.allocator = local.allocator};
    return CAIRN_OK;
}

void cairn_migrations_free(cairn_migrations *migrations) {
    if (!migrations) {
        return;
    }
    cairn_allocator allocator = migrations->desc.allocator;
    cairn_deallocate(&allocator, migrations->by_subject.items);
    cairn_deallocate(&allocator, migrations->functions.items);
    cairn_deallocate(&allocator, migrations->rules.items);
    cairn_arena_free(&migrations->arena);
    cairn_deallocate(&allocator, migrations);
}

static bool index_rules(cairn_migrations *self, size_t first) {
    if (!CAIRN_RESERVE(&self->desc.allocator, &self->by_subject, 2 * (self->rules.count - first))) {
        return false;
    }
    cairn_key *keys = self->by_subject.items;
    for (size_t i = first; i < self->rules.count; i++) {
        const cairn_migration *rule = &self->rules.items[i];
        cairn_bytes subject = cairn_text(rule->subject);
        keys[self->by_subject.count++] = (cairn_key){ABOUT_SUBJECT, subject, i};
        if (rule->verb == CAIRN_VERB_RENAME && !rule->member && !rule->conditions.count) {
            keys[self->by_subject.count++] = (cairn_key){MOVES_DESCENDANTS, subject, i};
        }
    }
    cairn_keys_sort(keys, self->by_subject.count);
    return true;
}

cairn_status cairn_migrations_add(cairn_migrations *migrations, const char *name, const char *rules,
                                  size_t size, cairn_error *error) {
    if (!migrations || (size && !rules)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the migrations or the rules are NULL");
    }
    size_t first = migrations->rules.count;
    const char *file = cairn_arena_copy(&migrations->arena, cairn_text(name ? name : "rules"));
    cairn_bytes text = size ? cairn_bytes_at(rules, size) : cairn_text(rules ? rules : "");
    cairn_status status =
        file ? cairn_migrations_parse(migrations, file, text, error) : CAIRN_FAIL_MEMORY(error);
    if (status == CAIRN_OK && !index_rules(migrations, first)) {
        status = CAIRN_FAIL_MEMORY(error);
    }
    if (status != CAIRN_OK) {
        migrations->rules.count = first;
    }
    return status;
}

cairn_status cairn_migrations_add_function(cairn_migrations *migrations, const char *name,
                                           cairn_migration_fn *function, void *context,
                                           cairn_error *error) {
    if (!migrations || !name || !function) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the migrations, the name or the function is NULL");
    }
    for (size_t i = 0; i < migrations->functions.count; i++) {
        if (strcmp(migrations->functions.items[i].name, name) == 0) {
            return CAIRN_FAIL(error, CAIRN_ERROR_EXISTS, "there is a function '%s' already", name);
        }
    }
    cairn_migration_function added = {cairn_arena_copy(&migrations->arena, cairn_text(name)),
                                      function, context};
    return added.name && CAIRN_PUSH(&migrations->desc.allocator, &migrations->functions, added)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(error);
}

static int compare_subjects(const cairn_key *a, const cairn_key *b) {
    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : cairn_bytes_compare(a->bytes, b->bytes);
}

/* The least item from `wanted.item` on that is listed under the same key, or SIZE_MAX. */
static size_t find_from(const cairn_migrations *self, cairn_key wanted) {
    const cairn_key *keys = self->by_subject.items;
    size_t low = 0;
    size_t high = self->by_subject.count;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        int order = compare_subjects(&keys[middle], &wanted);
        if (order < 0 || (order == 0 && keys[middle].item < wanted.item)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < self->by_subject.count && compare_subjects(&keys[low], &wanted) == 0
               ? keys[low].item
               : SIZE_MAX;
}

const cairn_migration *cairn_migrations_next(const cairn_migrations *migrations, const char *path,
                                             size_t first) {
    if (!migrations || !path) {
        return NULL;
    }
    cairn_bytes whole = cairn_text(path);
    size_t next = find_from(migrations, (cairn_key){ABOUT_SUBJECT, whole, first});
    for (size_t i = 0; i < whole.size; i += path[i] == '\\' ? 2 : 1) {
        if (path[i] == '.') {
            cairn_key ancestor = {MOVES_DESCENDANTS, cairn_bytes_at(path, i), first};
            next = cairn_smaller(next, find_from(migrations, ancestor));
        }
    }
    return next == SIZE_MAX ? NULL : &migrations->rules.items[next];
}

cairn_status cairn_error_in_migration(cairn_error *error, cairn_status status,
                                      const cairn_migration *rule, uint32_t column) {
    cairn_error_in_file(error, rule->file, rule->line, column ? column : rule->subject_column);
    return status;
}
