/* The judgements on layouts that comparing and converting must agree on. */
#ifndef CAIRN_SCHEMA_MIGRATION_LIKENESS_H
#define CAIRN_SCHEMA_MIGRATION_LIKENESS_H

#include "base/arena.h"
#include "cairn/migration.h"
#include "schema/keys.h"
#include "schema/kind.h"
#include "schema/layout.h"

#define CAIRN_KIND_BIT(kind) ((uint64_t)1 << (kind))
#define CAIRN_REFERENCE_KINDS                                                                      \
    (CAIRN_KIND_BIT(CAIRN_KIND_ENTITY) | CAIRN_KIND_BIT(CAIRN_KIND_ID) |                           \
     CAIRN_KIND_BIT(CAIRN_KIND_ANY))

/* The kind that the layout's record has. */
static inline cairn_kind cairn_saved_kind(const cairn_layout *layout) {
    cairn_kind kind = cairn_layout_saved_as(layout)->kind;
    return kind == CAIRN_KIND_CUSTOM ? CAIRN_KIND_ANY : kind;
}

static inline bool cairn_kind_is_number(cairn_kind kind) {
    return cairn_kind_is_integer(kind) || cairn_kind_is_real(kind);
}

static inline bool cairn_kind_is_list(cairn_kind kind) {
    return kind == CAIRN_KIND_ARRAY || kind == CAIRN_KIND_VECTOR || kind == CAIRN_KIND_OPTION;
}

static inline bool cairn_kind_has_constants(cairn_kind kind) {
    return kind == CAIRN_KIND_ENUM || kind == CAIRN_KIND_BITMASK;
}

/* Whether the values of a struct or union can have this member of it. */
static inline bool cairn_member_is_in_values(const cairn_layout *shape,
                                             const cairn_member *member) {
    return shape->kind == CAIRN_KIND_UNION || cairn_member_is_saved(member);
}

/* The verdict on a change of kind alone. */
cairn_verdict cairn_kind_compare(cairn_kind before, cairn_kind after);

/* Whether it, or a layout in it, is saved as one of the kinds. */
bool cairn_layout_holds(const cairn_layout *layout, uint64_t kinds);

/* The members or constants of a layout that is no proxy, in the order of DAG-CBOR's map keys. */
typedef struct cairn_name_table {
    cairn_key *keys;
    size_t count;
} cairn_name_table;

/* False when there is no memory. */
bool cairn_name_table_make(cairn_arena *arena, const cairn_layout *shape, cairn_name_table *table);

static inline const cairn_key *cairn_name_table_find(cairn_name_table table, cairn_bytes name) {
    return cairn_keys_find(table.keys, table.count, cairn_key_of_name(name, 0));
}

#endif
