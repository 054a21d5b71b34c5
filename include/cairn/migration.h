/* Changing types and keeping the saves. docs/migration.md has the verdicts and the rules.
 *
 * Rules are text, one to a line, oldest first. Each applies only to data that it matches:
 *
 *     Health: rename hp to points
 *     Health: drop scratch
 *     Mass: scale grams by 1/1000
 *     Mass: rename grams to kilograms
 *     Vel: rename to physics.Velocity */
#ifndef CAIRN_MIGRATION_H
#define CAIRN_MIGRATION_H

#include "cairn/layout.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Comparing layouts ---- */

/* What it takes to load old values under a new layout, from least to most. */
typedef enum cairn_verdict {
    CAIRN_VERDICT_SAME,
    CAIRN_VERDICT_SAFE,           /* Every value loads. */
    CAIRN_VERDICT_NEEDS_CHECK,    /* A value loads if it fits. */
    CAIRN_VERDICT_NEEDS_MIGRATION /* No value loads without a rule. */
} cairn_verdict;

typedef struct cairn_layout_difference {
    cairn_verdict verdict;
    const char *member; /* Such as "route[].x", or a constant's name. Empty for the type itself. */
    const char *reason;
} cairn_layout_difference;

typedef struct cairn_compare_desc {
    size_t struct_size;
    cairn_allocator allocator;
    void (*on_difference)(void *context, const cairn_layout_difference *difference);
    void *context;
} cairn_compare_desc;

/* Gives the gravest verdict of any difference. The two types' own paths and ids do not count. */
CAIRN_API cairn_status cairn_layout_compare(const cairn_layout *before, const cairn_layout *after,
                                            const cairn_compare_desc *desc, cairn_verdict *verdict,
                                            cairn_error *error);

/* The CID that snapshots know a type's layout by, and that the condition `if layout` takes. The
 * layout is one that a world gives, with its ids. */
CAIRN_API cairn_status cairn_layout_hash(const cairn_layout *layout,
                                         const cairn_allocator *allocator, cairn_cid *hash,
                                         cairn_error *error);

/* ---- Migrations ---- */

/* Rules and functions, for cairn_restore_desc or cairn_migrate. */
typedef struct cairn_migrations cairn_migrations;

struct cairn_host;

/* What a restore does with the values of a type that the world lacks. */
typedef enum cairn_unknown_types {
    CAIRN_UNKNOWN_KEEP, /* The world gets the type, so that the next save has them again. */
    CAIRN_UNKNOWN_REFUSE,
    CAIRN_UNKNOWN_DROP
} cairn_unknown_types;

typedef struct cairn_migrations_desc {
    size_t struct_size;
    cairn_allocator allocator;
    cairn_unknown_types unknown_types;
    /* Told of all that was dropped, once every value has been converted: how many values or uses,
     * of which type or tag, and of which member or constant unless that is NULL. */
    void (*on_dropped)(void *context, const char *type, const char *member, size_t count);
    void *context;
} cairn_migrations_desc;

/* Migrations name no world. Once they are complete, many threads may use them at once. */
CAIRN_API cairn_status cairn_migrations_new(const cairn_migrations_desc *desc,
                                            cairn_migrations **migrations, cairn_error *error);
CAIRN_API void cairn_migrations_free(cairn_migrations *migrations);

#define CAIRN_MAX_MIGRATION_RULES 65536

/* Reads a text of rules, which come after those added before. `name` is the file that errors name.
 * The text is UTF-8, with any byte order mark and line endings. With no `size` it ends in NUL. */
CAIRN_API cairn_status cairn_migrations_add(cairn_migrations *migrations, const char *name,
                                            const char *rules, size_t size, cairn_error *error);

/* Reads the old value and writes the new, as cairn/serializer.h describes. An enum is its
 * constant's name, an option a list of up to one value. In a restore, an entity is a token that is
 * good only for writing back or comparing. */
typedef void cairn_migration_fn(void *context, const cairn_value_node *in, cairn_value_writer *out);

/* Supplies the function that the rule `call NAME` means. It must come before that rule is used. */
CAIRN_API cairn_status cairn_migrations_add_function(cairn_migrations *migrations, const char *name,
                                                     cairn_migration_fn *function, void *context,
                                                     cairn_error *error);

/* Moves a living world's parts off each type or tag that the rules rename, split up or drop, onto
 * those that they name, which must exist: all, or on failure none. Every entity keeps its handle,
 * and the old types stay, unused. */
CAIRN_API cairn_status cairn_migrate(const struct cairn_host *host,
                                     const cairn_migrations *migrations, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
