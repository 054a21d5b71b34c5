/* Compiled conversions of saved values from one layout to another. */
#ifndef CAIRN_SCHEMA_MIGRATION_CONVERTER_H
#define CAIRN_SCHEMA_MIGRATION_CONVERTER_H

#include "schema/codec.h"
#include "schema/migration/likeness.h"
#include "schema/migration/rules.h"
#include "schema/scratch.h"

/* What the conversions of one job share. They are for one thread. It must not move once opened. */
typedef struct cairn_migrator {
    const cairn_migrations *migrations; /* May be NULL. */
    /* The path by which rules know a nested layout that has an id, or NULL if none may apply. */
    const char *(*path_of)(void *context, const cairn_layout *from, const cairn_layout *to);
    void *context;
    cairn_codec_env env; /* Its `id_of` and `entity_of` serve functions. */
    bool sorts_maps;     /* References may have changed since their maps were sorted. */
    bool is_for_default; /* Values have their Ephemeral members. */
    cairn_error *error;

    cairn_arena arena;
    cairn_lender lender;
    cairn_allocator lent; /* From `arena`. */
    cairn_arena scratch;  /* For the value that is being converted. */
    cairn_buffer records[2];
    size_t *dropped; /* How many values each rule has dropped. */
} cairn_migrator;

/* The caller has set the fields up to `error`. Close it even after a failure. */
cairn_status cairn_migrator_open(cairn_migrator *self, const cairn_allocator *allocator);

/* What was done with `lent` is not checked on the way. If that ran out, `status` means nothing. */
cairn_status cairn_migrator_conclude(const cairn_migrator *self, cairn_status status);
void cairn_migrator_close(cairn_migrator *self);

static inline void cairn_migrator_count_drops(cairn_migrator *self, const cairn_migration *rule,
                                              size_t count) {
    self->dropped[cairn_migration_number(self->migrations, rule)] += count;
}

/* Tells the program of all that rules have dropped. */
void cairn_migrator_report_drops(const cairn_migrator *self);

/* Whether two layouts have the same record. */
cairn_status cairn_migrator_same(cairn_migrator *self, const cairn_layout *a, const cairn_layout *b,
                                 bool *is_same);

/* The saved form of a new value, in the arena. */
cairn_status cairn_migrator_default(cairn_migrator *self, const cairn_layout *layout,
                                    cairn_bytes *value);

typedef struct cairn_converter cairn_converter;
typedef struct cairn_recipe cairn_recipe;

/* What a saved constant becomes. */
typedef struct cairn_label {
    const char *name;
    uint64_t value; /* As it was saved. */
    const cairn_migration *dropped_by;
} cairn_label;

typedef enum cairn_converter_form {
    CAIRN_CONVERT_COPY,
    CAIRN_CONVERT_SCALAR, /* Enums and bitmasks too. */
    CAIRN_CONVERT_LIST,   /* Either side is a list. */
    CAIRN_CONVERT_MAP,
    CAIRN_CONVERT_RECIPE,
    CAIRN_CONVERT_TO_ANY,
    CAIRN_CONVERT_REFERENCE /* From an `any`. */
} cairn_converter_form;

struct cairn_converter {
    cairn_converter_form form;
    const cairn_layout *from; /* Neither is a proxy. */
    const cairn_layout *to;
    const cairn_migration *licence; /* The rule that allows a change of kind, or rounding. */
    const cairn_migration *scale;
    const cairn_converter *key;
    const cairn_converter *element;
    bool wraps;   /* LIST: the old value is the one element. */
    bool unwraps; /* LIST: the new value is. */
    /* LIST: a new element. SCALAR: what a dropped constant becomes. */
    cairn_bytes fallback;
    cairn_recipe *recipe;
    const cairn_codec *codec; /* TO_ANY: that of `from`. */

    /* SCALAR. `labels` is in the order of the constants of `from`. */
    const cairn_label *labels;
    cairn_name_table old_names;
    cairn_name_table new_names;
    const cairn_key *new_values;
};

/* A place in a type, for rules to apply to and for errors to suggest them. */
typedef struct cairn_conversion {
    const cairn_layout *from;
    const cairn_layout *to;
    const char *subject; /* NULL where no rule may apply. */
    const char *member;  /* NULL for the subject itself. */
    const cairn_migration *licence;
    const cairn_migration *scale;
} cairn_conversion;

/* Applies the rules of any type in `from`. If a rule is missing, the error shows it. */
cairn_status cairn_converter_compile(cairn_migrator *self, cairn_conversion job,
                                     const cairn_converter **converter);

/* The same once the rules of `from` itself are settled, for one without members. `labels` is what
 * they made of its constants, if it has any. */
cairn_status cairn_converter_compile_settled(cairn_migrator *self, cairn_conversion job,
                                             const cairn_label *labels,
                                             const cairn_converter **converter);

/* Reads one checked value, and appends the new one to `out`, or fails the cursor. A lack of memory
 * may show only in `out->failed`. The input does not lie in `out`. */
void cairn_converter_run(cairn_migrator *self, const cairn_converter *converter, cairn_cursor *in,
                         cairn_buffer *out);
void cairn_converter_run_scalar(cairn_migrator *self, const cairn_converter *converter,
                                cairn_cursor *in, cairn_buffer *out);

/* Reads `-?digits` within the range of i64 or u64. False for any other text. */
bool cairn_integer_parse(cairn_bytes text, cairn_item *item);

#endif
