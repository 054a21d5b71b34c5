/* Migration rules as data. docs/migration.md says what each means. */
#ifndef CAIRN_SCHEMA_MIGRATION_RULES_H
#define CAIRN_SCHEMA_MIGRATION_RULES_H

#include "base/arena.h"
#include "base/memory.h"
#include "cairn/migration.h"
#include "schema/keys.h"

typedef enum cairn_verb {
    CAIRN_VERB_RENAME,
    CAIRN_VERB_DROP,
    CAIRN_VERB_DEFAULT,
    CAIRN_VERB_CONVERT,
    CAIRN_VERB_SCALE,
    CAIRN_VERB_SPLIT,
    CAIRN_VERB_CALL
} cairn_verb;

typedef CAIRN_ARRAY(const char *) cairn_words;

typedef enum cairn_test {
    CAIRN_TEST_HAS,
    CAIRN_TEST_LACKS,
    CAIRN_TEST_IS,
    CAIRN_TEST_LAYOUT
} cairn_test;

typedef struct cairn_condition {
    cairn_test test;
    const char *member; /* For IS, NULL is the whole value. */
    uint64_t kinds;     /* IS: a CAIRN_KIND_BIT for each. */
    cairn_words cids;   /* LAYOUT: the start of each. */
} cairn_condition;

/* One rule. */
typedef struct cairn_migration {
    cairn_verb verb;
    const char *subject;
    const char *member; /* NULL if it is about the whole type, or has `inputs`. */
    const char *target; /* RENAME: a name or a path. SPLIT: a path. CALL: the function. */
    cairn_words inputs; /* SPLIT and CALL: the members that it takes, and their new names. */
    cairn_words outputs;
    cairn_kind kind;     /* CONVERT */
    cairn_bytes literal; /* DEFAULT: a value of the kind any. */
    double times;        /* SCALE */
    double over;
    double plus;
    const char *from_unit;
    const char *to_unit;
    CAIRN_ARRAY(cairn_condition) conditions;

    const char *file;
    uint32_t line;
    uint32_t subject_column;
    uint32_t member_column;
    uint32_t target_column;
} cairn_migration;

typedef struct cairn_migration_function {
    const char *name;
    cairn_migration_fn *function;
    void *context;
} cairn_migration_function;

struct cairn_migrations {
    cairn_migrations_desc desc;
    cairn_arena arena;
    CAIRN_ARRAY(cairn_migration) rules;
    CAIRN_ARRAY(cairn_migration_function) functions;
    /* Each rule under its subject with the number 0. One that also moves all that lies below its
     * subject is there again with the number 1. */
    CAIRN_ARRAY(cairn_key) by_subject;
};

/* Appends the rules of a text. After a failure some may have been appended. */
cairn_status cairn_migrations_parse(cairn_migrations *migrations, const char *file,
                                    cairn_bytes text, cairn_error *error);

/* The first rule from number `first` on that is about `path`, or that renames an ancestor of it
 * unconditionally. NULL if there is none, or if `migrations` is. */
const cairn_migration *cairn_migrations_next(const cairn_migrations *migrations, const char *path,
                                             size_t first);

static inline size_t cairn_migration_number(const cairn_migrations *migrations,
                                            const cairn_migration *rule) {
    return (size_t)(rule - migrations->rules.items);
}

/* Whether it renames or drops the whole type, which leaves nothing to do that to again. */
static inline bool cairn_migration_ends_subject(const cairn_migration *rule) {
    return (rule->verb == CAIRN_VERB_RENAME || rule->verb == CAIRN_VERB_DROP) && !rule->member;
}

/* Makes the place of a failure that has been filled in a column of the rule. Returns `status`. */
cairn_status cairn_error_in_migration(cairn_error *error, cairn_status status,
                                      const cairn_migration *rule, uint32_t column);

#endif
