/* The state of one run of a script, which the files of the evaluator share.
 *
 * A function that fails has filled the error. It gives the place too if it has the syntax at hand;
 * otherwise the nearest caller that has it does. */
#ifndef CAIRN_SCRIPT_RUN_H
#define CAIRN_SCRIPT_RUN_H

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/index.h"
#include "base/memory.h"
#include "ecs/authoring.h"
#include "script/built_in.h"
#include "script/tree.h"

/* The built-in entities that mean something to the language. */
typedef enum cairn_word {
    /* These describe types. They end up in layouts, never as parts. */
    CAIRN_WORD_STRUCT,
    CAIRN_WORD_MEMBER,
    CAIRN_WORD_ENUM,
    CAIRN_WORD_BITMASK,
    CAIRN_WORD_CONSTANT,
    CAIRN_WORD_ARRAY,
    CAIRN_WORD_VECTOR,
    CAIRN_WORD_PRIMITIVE,
    CAIRN_WORD_MAP,
    /* Nor are these four stored as parts. */
    CAIRN_WORD_ID,
    CAIRN_WORD_PARENT,
    CAIRN_WORD_CHILD_OF,
    CAIRN_WORD_IDENTIFIER,

    CAIRN_WORD_CORE,
    CAIRN_WORD_SCRIPT,
    CAIRN_WORD_META,
    CAIRN_WORD_SYNC,
    CAIRN_WORD_COMPONENT,
    CAIRN_WORD_ONE_OF,
    CAIRN_WORD_DEFAULT_CHILD,
    CAIRN_WORD_EXPORTED,
    CAIRN_WORD_DESCRIPTION,
    CAIRN_WORD_NAME,
    CAIRN_WORD_BRIEF,
    CAIRN_WORD_DETAIL,
    CAIRN_WORD_LINK,
    CAIRN_WORD_COLOR,
    CAIRN_WORD_UUID,
    CAIRN_WORD_COUNT
} cairn_word;

/* A value in memory, which owns its strings and vectors through the world's allocator. */
typedef struct cairn_typed {
    const cairn_layout *layout;
    void *data;
} cairn_typed;

typedef struct cairn_temporary {
    const cairn_layout *layout;
    void *data;
    bool is_flat;
} cairn_temporary;

/* Whether values are numbers or entities, or structs of them, that start as zeroes and need no
 * care. */
bool cairn_layout_is_flat(const cairn_layout *layout);

typedef struct cairn_variable {
    const cairn_name *name;
    cairn_typed value;
    uint32_t shadowed; /* The name's binding outside the variable's scope. */
    bool is_kept;      /* The value belongs to the file. */
    bool is_folded;    /* It is worked out from literals alone. */
} cairn_variable;

/* A part that every entity inside a `with` statement or a pair's scope gets. */
typedef struct cairn_shared_part {
    cairn_part part;
    cairn_typed value;                /* No data if none is given. */
    const cairn_expression *deferred; /* The value of a part that is not stored. */
    bool is_from_pair_scope;
} cairn_shared_part;

/* What the statements between two braces act on. */
typedef struct cairn_scope {
    cairn_entity parent;     /* Where entities are made, and where the search for a name starts. */
    cairn_entity owner;      /* What gets the parts, or zero. */
    cairn_entity owner_kind; /* What `owner = values` sets, or zero. */
    cairn_entity default_kind; /* The kind of an entity that states none, or zero. */
    bool has_parent_tree;      /* It is inside `@tree Parent`. */
    bool is_singletons;        /* Each part goes on its own first entity. */
    size_t first_variable;
} cairn_scope;

/* An entity, and the statement without a name that made it. */
typedef struct cairn_unnamed {
    cairn_entity entity;
    uint32_t offset;
} cairn_unnamed;

typedef CAIRN_ARRAY(cairn_unnamed) cairn_unnamed_log;

typedef struct cairn_code cairn_code;
typedef struct cairn_definition cairn_definition;
typedef struct cairn_script_file cairn_script_file;

/* The code that is running: a file, or the body of a template or function in it. */
typedef struct cairn_frame {
    const struct cairn_frame *outer;
    cairn_script_file *file;
    cairn_definition *definition;
    cairn_entity instance; /* What a template runs on. */
    /* What lies below these in the stacks is its callers'. */
    size_t first_variable;
    size_t first_using;
    size_t first_shared_part;
} cairn_frame;

typedef enum cairn_budget {
    CAIRN_BUDGET_STEPS,
    CAIRN_BUDGET_MEMORY,
    CAIRN_BUDGET_ENTITIES,
    CAIRN_BUDGET_DEPTH
} cairn_budget;

/* Roughly in proportion to their time, where an operand is one. */
enum {
    CAIRN_STEPS_PER_STATEMENT = 8,
    CAIRN_STEPS_PER_ENTITY = 16,
    CAIRN_STEPS_PER_FILE = 4096
};

typedef struct cairn_stated_id {
    cairn_entity entity;
    cairn_id id;
    const cairn_source *source;
    uint32_t offset;
} cairn_stated_id;

/* The entity that a file calls `#12`. */
typedef struct cairn_numbered {
    const cairn_name *number;
    cairn_entity entity;
} cairn_numbered;

/* What script/addition.h keeps until the script ends. */
typedef struct cairn_additions {
    cairn_index stated_by_id;
    CAIRN_ARRAY(cairn_numbered) numbered;
    cairn_index numbered_by_name;
    CAIRN_ARRAY(cairn_entity) claimed; /* These were outside before. */
    CAIRN_ARRAY(cairn_entity) outside;
    cairn_index outside_by_entity;
} cairn_additions;

/* What script/rehearsal.h and the evaluator tell each other. */
typedef struct cairn_rehearsal_state {
    cairn_definition *of;      /* While a statement of it is tried. `new` then makes nothing. */
    bool is_dry;               /* Nor is any function called. */
    bool is_quiet;             /* A fault may well be dropped, so it gets no hint or true place. */
    bool has_skipped_new;      /* So names may be missing. */
    bool is_misnamed;          /* The last fault was a member, a method or a second declaration, */
    const cairn_name *missing; /* or this name. */
} cairn_rehearsal_state;

/* A component that needs nothing of the language but the bytes of its value. */
typedef struct cairn_plain_type {
    cairn_entity type;
    uint64_t epoch;             /* The code's, when this was found out. */
    const cairn_layout *layout; /* NULL if the type is not plain. */
} cairn_plain_type;

enum {
    CAIRN_PLAIN_TYPE_SLOTS = 64
};

typedef struct cairn_run {
    cairn_world *world;
    const cairn_host *host;
    const cairn_allocator *allocator;
    const cairn_source *source;
    cairn_error *error;
    cairn_arena arena;
    cairn_entity words[CAIRN_WORD_COUNT];
    cairn_entity homes[CAIRN_HOME_COUNT];
    cairn_code *code;
    cairn_script_loader loader;
    CAIRN_ARRAY(cairn_script_file *) files;

    cairn_script_budgets budgets;
    uint64_t left[CAIRN_BUDGET_MEMORY + 1];
    uint64_t handed_down; /* What the world's was when it was last spent. */
    unsigned depth;

    cairn_frame frame;
    uint32_t offset;    /* Of the statement or call that is running. */
    bool is_continuing; /* The rest of a loop's turn is skipped. */

    cairn_rehearsal_state rehearsal;

    /* A scope ends by cutting these stacks back. */
    cairn_scope scope;
    CAIRN_ARRAY(cairn_entity) usings;
    CAIRN_ARRAY(cairn_shared_part) shared_parts;
    CAIRN_ARRAY(cairn_temporary) temporaries;
    CAIRN_ARRAY(cairn_variable) variables;
    uint32_t *bindings; /* The file's. */
    uint8_t *stack;     /* For the temporaries that fit. */
    size_t stack_used;
    cairn_buffer text;
    cairn_arena path_memory;
    cairn_plain_type plain_types[CAIRN_PLAIN_TYPE_SLOTS]; /* By the type's index. */

    /* The last template that cairn_template_of found, with the code's epoch then. */
    cairn_entity found_type;
    uint64_t found_epoch;
    const cairn_definition *found_template;

    CAIRN_ARRAY(struct cairn_draft *) drafts;
    cairn_index drafts_by_type;
    size_t undeclared_count;

    /* The templates that one set has led to, in the order in which they run. */
    CAIRN_ARRAY(struct cairn_instance) instances;
    size_t running_instance; /* From one. */
    cairn_arena instance_memory;

    CAIRN_ARRAY(cairn_stated_id) stated_ids;
    cairn_unnamed_log *unnamed_log; /* If not NULL, gets those of the first file. */
    cairn_additions additions;
    cairn_index spelled_unnamed; /* By an entity's index: the number that it has in strings. */
    /* In a managed run: takes note of a file to include, or sets `is_loaded` to have it skipped. */
    cairn_status (*on_include)(void *context, const char *path, bool *is_loaded);
    void *include_context;
    bool made_unnamed;
    bool moved_entity;
} cairn_run;

#define CAIRN_RUN_FAIL(run, ...) CAIRN_FAIL((run)->error, CAIRN_ERROR_SCRIPT, __VA_ARGS__)

/* Returns from the calling function, with the failure of `call` placed at `offset`. */
#define CAIRN_TRY_AT(run, offset, call)                                                            \
    do {                                                                                           \
        cairn_status placed_ = (call);                                                             \
        if (CAIRN_UNLIKELY(placed_ != CAIRN_OK)) {                                                 \
            cairn_source_locate((run)->source, (offset));                                          \
            return placed_;                                                                        \
        }                                                                                          \
    } while (0)

/* Returns from the calling function, with the world's error, when a call on the world fails. */
#define CAIRN_TRY_WORLD(run, call)                                                                 \
    do {                                                                                           \
        cairn_status refused_ = (call);                                                            \
        if (CAIRN_UNLIKELY(refused_ != CAIRN_OK)) {                                                \
            *(run)->error = *cairn_world_error((run)->world);                                      \
            return refused_;                                                                       \
        }                                                                                          \
    } while (0)

#define CAIRN_RUN_PUSH(run, array, ...)                                                            \
    (CAIRN_PUSH((run)->allocator, array, __VA_ARGS__) ? CAIRN_OK : CAIRN_FAIL_MEMORY((run)->error))

/* Fills in a run that has its world and error. Call cairn_run_finish even if this fails. */
cairn_status cairn_run_start(cairn_run *run);
void cairn_run_finish(cairn_run *run);

CAIRN_COLD void cairn_run_report_spent(cairn_run *run, cairn_budget budget);

/* Takes from the steps or the memory. */
static inline cairn_status cairn_run_spend(cairn_run *run, cairn_budget budget, uint64_t amount) {
    if (CAIRN_UNLIKELY(amount > run->left[budget])) {
        cairn_run_report_spent(run, budget);
        return CAIRN_ERROR_LIMIT;
    }
    run->left[budget] -= amount;
    return CAIRN_OK;
}

/* Spends the memory that a copy of the value takes. */
cairn_status cairn_run_spend_on(cairn_run *run, const cairn_layout *layout, const void *value);

/* Judges the entities that have been made, and spends the memory that prefabs gave them. */
cairn_status cairn_run_check_entities(cairn_run *run);

/* Goes one level deeper, for a step. The caller takes the level off `depth` again. */
static inline cairn_status cairn_run_descend(cairn_run *run) {
    if (CAIRN_UNLIKELY(++run->depth > run->budgets.depth)) {
        cairn_run_report_spent(run, CAIRN_BUDGET_DEPTH);
        return CAIRN_ERROR_LIMIT;
    }
    return cairn_run_spend(run, CAIRN_BUDGET_STEPS, 1);
}

/* What to call an entity in a message. */
const char *cairn_run_name_of(const cairn_run *run, cairn_entity entity);

/* A new value, which lasts until the stack of temporaries is cut back past it. */
cairn_status cairn_run_temporary(cairn_run *run, const cairn_layout *layout, cairn_typed *value);
cairn_status cairn_run_temporary_copy(cairn_run *run, const cairn_layout *layout, const void *from,
                                      cairn_typed *value);
void cairn_run_release_some(cairn_run *run, size_t temporary_count);

static inline void cairn_run_release(cairn_run *run, size_t temporary_count) {
    if (run->temporaries.count > temporary_count) {
        cairn_run_release_some(run, temporary_count);
    }
}

/* Replaces a value with a copy of another. It stays valid even on failure. */
cairn_status cairn_run_copy(cairn_run *run, cairn_typed to, const void *from);

/* The value must last as long as the current scope. */
cairn_status cairn_run_bind(cairn_run *run, const cairn_name *name, cairn_typed value);

/* A variable that was around the running definition, or NULL. */
const cairn_variable *cairn_run_outer_variable(const cairn_run *run, const cairn_name *name);

/* The variable that the first step of the name stands for, or NULL. */
static inline const cairn_variable *cairn_run_variable(const cairn_run *run,
                                                       const cairn_name *name) {
    uint32_t binding = run->bindings[name->head->number];
    if (binding > run->frame.first_variable) {
        return &run->variables.items[binding - 1];
    }
    return run->frame.definition ? cairn_run_outer_variable(run, name->head) : NULL;
}

/* All that cairn_run_leave needs to end a scope. */
typedef struct cairn_scope_mark {
    cairn_scope outer;
    size_t usings;
    size_t shared_parts;
    size_t temporaries;
} cairn_scope_mark;

/* Starts a scope that acts on what the current one does, until the caller changes `run->scope`. */
cairn_scope_mark cairn_run_enter(cairn_run *run);
void cairn_run_leave(cairn_run *run, const cairn_scope_mark *mark);

#endif
