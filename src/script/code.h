/* The code that a world keeps between scripts: templates and functions, with their files. */
#ifndef CAIRN_SCRIPT_CODE_H
#define CAIRN_SCRIPT_CODE_H

#include "script/run.h"

/* A parsed script. It lives while a run or a definition holds it. */
struct cairn_script_file {
    size_t holders;
    cairn_source source;
    cairn_tree tree;
    cairn_arena arena;
    uint32_t *bindings; /* By a name's number: one more than its variable's index, or zero. */
    /* By a name's number too: where it was last found among the outer names of a definition. */
    uint32_t *outer_hints;
    CAIRN_ARRAY(cairn_typed) kept;
    cairn_index kept_by_offset; /* Those that a statement gives each time that it runs. */
};

/* What a name stands for around a definition. */
typedef struct cairn_outer_name {
    cairn_variable variable; /* It has no data if there is none. */
    bool is_declared;        /* The body declares it, or a path that starts with it. */
    bool is_local;           /* The body declares it, and nothing had the name before. */
    uint64_t epoch;          /* The next two hold until the code's is past this. */
    cairn_entity entity;
    const cairn_built_in *built_in;
} cairn_outer_name;

/* A template, or a function from a script or from the program. */
struct cairn_definition {
    cairn_entity entity;
    bool is_template;
    bool is_replaced;
    cairn_definition *replaces;

    /* The body, and what was around it. A program's function has none of these. */
    cairn_script_file *file;
    const cairn_statement *annotations;
    const cairn_statement *statement;
    cairn_entity parent;
    CAIRN_ARRAY(cairn_entity) usings;
    CAIRN_ARRAY(cairn_outer_name) outer_names;
    cairn_index outer_names_by_number;

    /* A template's props or its mutables. Each of the two types has a definition. */
    cairn_typed defaults;
    cairn_entity props;
    cairn_entity mutables;
    uint64_t checked_epoch; /* When the type last had the shape of `defaults`. */
    cairn_observer *observer;
    cairn_script_budgets budgets;

    cairn_script_function_desc function;
};

/* A template that declared a child of its instance; or CAIRN_PREFAB, for the child of a prefab
 * that was declared inside `@tree Parent`. */
typedef struct cairn_maker {
    cairn_entity child;
    cairn_entity props;
} cairn_maker;

struct cairn_code {
    cairn_language language;
    cairn_world *world;
    const cairn_allocator *allocator;
    uint64_t epoch; /* Goes up with each run, declared type and definition. */
    CAIRN_ARRAY(cairn_definition *) definitions;
    cairn_index definitions_by_entity;
    size_t template_count;
    bool has_parent_trees;
    CAIRN_ARRAY(struct cairn_made) made; /* By the child's index. */
    /* The lists of makers that children have had, each once. They share their tails. */
    CAIRN_ARRAY(struct cairn_maker_list) maker_lists;
    cairn_index maker_lists_by_content;
    cairn_error *template_error; /* There is room for it once there is a template. */

    CAIRN_ARRAY(struct cairn_managed_script) managed;
    cairn_index managed_by_name;

    /* What takes the open run back. */
    size_t committed_count;
    CAIRN_ARRAY(struct cairn_replaced_maker) replaced_makers;
};

/* The world's code, which is made if need be. NULL if there is no memory. */
cairn_code *cairn_code_of(cairn_world *world);

/* Keeps or takes back what the run defined, before its transaction ends. Keeping also frees the
 * definitions of deleted entities. */
void cairn_code_end_run(cairn_code *code, bool keep);

/* Copies and parses a script, which the run holds until it ends. */
cairn_status cairn_file_load(cairn_run *run, const char *name, cairn_bytes text,
                             cairn_script_file **file);
cairn_status cairn_file_hold(cairn_run *run, cairn_script_file *file);
void cairn_file_release(const cairn_allocator *allocator, cairn_script_file *file);

/* A copy in the arena, which the caller destroys if it gets data, even on failure. */
cairn_status cairn_copy_to_arena(cairn_run *run, cairn_arena *arena, const cairn_layout *layout,
                                 const void *from, void **copy);

/* Points `value` to a copy that lasts as long as the current file, whatever becomes of its type. */
cairn_status cairn_file_keep(cairn_run *run, cairn_typed *value);

/* A new definition, in place of any that the entity has. With a statement, it takes in the scope,
 * the namespaces and the variables that are around that. */
cairn_status cairn_definition_add(cairn_run *run, cairn_entity entity,
                                  const cairn_statement *statement, cairn_definition **definition);

/* NULL if the entity has none. */
cairn_definition *cairn_definition_find(const cairn_code *code, cairn_entity entity);

cairn_outer_name *cairn_outer_name_search(const cairn_run *run, cairn_definition *definition,
                                          const cairn_name *name);

/* The entry for a name of the definition's file, if it is where it was last found. */
static inline cairn_outer_name *cairn_outer_name_hinted(const cairn_definition *definition,
                                                        const cairn_name *name) {
    uint32_t hint = definition->file->outer_hints[name->number];
    return hint < definition->outer_names.count &&
                   definition->outer_names.items[hint].variable.name == name
               ? &definition->outer_names.items[hint]
               : NULL;
}

/* Finds or adds that entry. NULL if there is no memory. */
static inline cairn_outer_name *cairn_outer_name_ensure(const cairn_run *run,
                                                        cairn_definition *definition,
                                                        const cairn_name *name) {
    cairn_outer_name *outer = cairn_outer_name_hinted(definition, name);
    return outer ? outer : cairn_outer_name_search(run, definition, name);
}

/* A child may have several. */
cairn_status cairn_maker_set(cairn_run *run, cairn_maker maker);
bool cairn_maker_is_set(const cairn_code *code, cairn_maker maker);

#endif
