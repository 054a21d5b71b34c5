/* The code that a world keeps between scripts. */
#include "script/code.h"

#include "base/hash.h"
#include "schema/layout.h"
#include "schema/lifetime.h"
#include "script/managed.h"

typedef struct cairn_maker_list {
    cairn_entity props;
    uint32_t rest; /* One more than its place in `maker_lists`, or zero. */
} maker_list;

typedef struct cairn_made {
    cairn_entity child;
    uint32_t makers; /* As `rest` is. */
} made_child;

typedef struct cairn_replaced_maker {
    uint32_t index;
    uint32_t makers; /* Those of the child that is there now. */
} replaced_maker;

/* ---- Files ---- */

void cairn_file_release(const cairn_allocator *allocator, cairn_script_file *file) {
    if (!file || --file->holders) {
        return;
    }
    for (size_t i = 0; i < file->kept.count; i++) {
        cairn_value_destroy(allocator, file->kept.items[i].layout, file->kept.items[i].data);
    }
    cairn_deallocate(allocator, file->kept.items);
    cairn_index_free(allocator, &file->kept_by_offset);
    cairn_arena_free(&file->arena);
    cairn_deallocate(allocator, file);
}

cairn_status cairn_file_hold(cairn_run *run, cairn_script_file *file) {
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &run->files, file));
    file->holders++;
    return CAIRN_OK;
}

cairn_status cairn_file_load(cairn_run *run, const char *name, cairn_bytes text,
                             cairn_script_file **file) {
    cairn_source given = {name, text, run->error};
    CAIRN_TRY(cairn_source_check(&given));
    cairn_script_file *made = cairn_allocate_zeroed(run->allocator, 1, sizeof *made);
    if (!made || cairn_file_hold(run, made) != CAIRN_OK) {
        cairn_deallocate(run->allocator, made);
        return CAIRN_FAIL_MEMORY(run->error);
    }
    *file = made;
    made->arena.allocator = *run->allocator;
    made->source = (cairn_source){
        cairn_arena_copy(&made->arena, cairn_text(name)),
        cairn_bytes_at(cairn_arena_copy(&made->arena, given.text), given.text.size), run->error};
    if (!made->source.name || !made->source.text.data) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    CAIRN_TRY(cairn_tree_parse(&made->source, &made->arena, &made->tree));
    size_t count = (size_t)made->tree.name_count + 1;
    made->bindings = cairn_arena_allocate(&made->arena, count, sizeof(uint32_t));
    made->outer_hints = cairn_arena_allocate(&made->arena, count, sizeof(uint32_t));
    return made->bindings && made->outer_hints ? CAIRN_OK : CAIRN_FAIL_MEMORY(run->error);
}

cairn_status cairn_copy_to_arena(cairn_run *run, cairn_arena *arena, const cairn_layout *layout,
                                 const void *from, void **copy) {
    uint8_t *room = cairn_arena_allocate(arena, 1, layout->size + layout->alignment);
    *copy = room ? room + ((0 - (uintptr_t)room) & (layout->alignment - 1)) : NULL;
    if (!room || !cairn_value_prepare(run->allocator, layout, *copy)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    return cairn_run_copy(run, (cairn_typed){layout, *copy}, from);
}

cairn_status cairn_file_keep(cairn_run *run, cairn_typed *value) {
    cairn_script_file *file = run->frame.file;
    cairn_layout *layout = cairn_arena_allocate(&file->arena, 1, sizeof *layout);
    if (!layout || !CAIRN_RESERVE(run->allocator, &file->kept, 1)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    CAIRN_TRY(cairn_layout_normalize(&file->arena, value->layout, NULL, NULL, layout, run->error));
    cairn_typed kept = {layout, NULL};
    cairn_status status = cairn_copy_to_arena(run, &file->arena, layout, value->data, &kept.data);
    if (kept.data) {
        file->kept.items[file->kept.count++] = *value = kept;
    }
    return status;
}

/* ---- The names around a definition ---- */

static cairn_outer_name *find_outer_name(const cairn_definition *definition,
                                         const cairn_name *name) {
    const cairn_index *index = &definition->outer_names_by_number;
    cairn_index_search search = cairn_index_find(index, cairn_hash_integer(name->number));
    for (uint32_t item; cairn_index_next(index, &search, &item);) {
        if (definition->outer_names.items[item].variable.name == name) {
            definition->file->outer_hints[name->number] = item;
            return &definition->outer_names.items[item];
        }
    }
    return NULL;
}

cairn_outer_name *cairn_outer_name_search(const cairn_run *run, cairn_definition *definition,
                                          const cairn_name *name) {
    cairn_outer_name *found = find_outer_name(definition, name);
    if (found) {
        return found;
    }
    uint32_t item = (uint32_t)definition->outer_names.count;
    bool is_added = CAIRN_PUSH(run->allocator, &definition->outer_names,
                               (cairn_outer_name){.variable.name = name}) &&
                    cairn_index_add(run->allocator, &definition->outer_names_by_number,
                                    cairn_hash_integer(name->number), item);
    return is_added ? &definition->outer_names.items[item] : NULL;
}

const cairn_variable *cairn_run_outer_variable(const cairn_run *run, const cairn_name *name) {
    const cairn_outer_name *outer = cairn_outer_name_hinted(run->frame.definition, name);
    outer = outer ? outer : find_outer_name(run->frame.definition, name);
    return outer && outer->variable.value.data ? &outer->variable : NULL;
}

/* A variable moves to the file, so the script and all its definitions share one value. That counts
 * for an Rng. */
static cairn_status take_in_variables(cairn_run *run, cairn_definition *definition) {
    for (const cairn_expression *word = definition->statement->object->next; word;
         word = word->next) {
        uint32_t binding = run->bindings[word->as.name->number];
        if (binding <= run->frame.first_variable) {
            continue;
        }
        cairn_variable *variable = &run->variables.items[binding - 1];
        CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_MEMORY, sizeof(cairn_outer_name)));
        if (!variable->is_kept) {
            CAIRN_TRY(cairn_file_keep(run, &variable->value));
            variable->is_kept = true;
        }
        cairn_outer_name *outer = cairn_outer_name_ensure(run, definition, variable->name);
        if (!outer) {
            return CAIRN_FAIL_MEMORY(run->error);
        }
        outer->variable = *variable;
    }
    return CAIRN_OK;
}

/* ---- Definitions ---- */

cairn_definition *cairn_definition_find(const cairn_code *code, cairn_entity entity) {
    const cairn_index *index = &code->definitions_by_entity;
    cairn_index_search search = cairn_index_find(index, cairn_hash_integer(entity));
    for (uint32_t item; cairn_index_next(index, &search, &item);) {
        if (code->definitions.items[item]->entity == entity) {
            return code->definitions.items[item];
        }
    }
    return NULL;
}

/* The index has had room for them all. */
static void index_definitions(cairn_code *code) {
    cairn_index_clear(&code->definitions_by_entity);
    for (uint32_t i = 0; i < code->definitions.count; i++) {
        (void)cairn_index_add(code->allocator, &code->definitions_by_entity,
                              cairn_hash_integer(code->definitions.items[i]->entity), i);
    }
}

static void unindex(cairn_code *code, const cairn_definition *definition) {
    uint32_t hash = cairn_hash_integer(definition->entity);
    cairn_index_search search = cairn_index_find(&code->definitions_by_entity, hash);
    for (uint32_t item; cairn_index_next(&code->definitions_by_entity, &search, &item);) {
        if (code->definitions.items[item] == definition) {
            cairn_index_remove(&code->definitions_by_entity, hash, item);
            return;
        }
    }
}

cairn_status cairn_definition_add(cairn_run *run, cairn_entity entity,
                                  const cairn_statement *statement, cairn_definition **definition) {
    cairn_code *code = run->code;
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_MEMORY, sizeof **definition));
    cairn_definition *made = cairn_allocate_zeroed(run->allocator, 1, sizeof *made);
    if (!made || !cairn_index_reserve(run->allocator, &code->definitions_by_entity, 1) ||
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
        !CAIRN_PUSH(run->allocator, &code->definitions, made)) {
        cairn_deallocate(run->allocator, made);
        return CAIRN_FAIL_MEMORY(run->error);
    }
    *definition = made;
    code->epoch++;
    made->entity = entity;
    made->replaces = cairn_definition_find(code, entity);
    if (made->replaces) {
        made->replaces->is_replaced = true;
        unindex(code, made->replaces);
    }
    (void)cairn_index_add(run->allocator, &code->definitions_by_entity, cairn_hash_integer(entity),
                          (uint32_t)code->definitions.count - 1);
    if (!statement) {
        return CAIRN_OK;
    }
    made->file = run->frame.file;
    made->file->holders++;
    made->statement = statement;
    made->parent = run->scope.parent;
    for (size_t i = run->frame.first_using; i < run->usings.count; i++) {
        CAIRN_TRY(CAIRN_RUN_PUSH(run, &made->usings, run->usings.items[i]));
    }
    return take_in_variables(run, made);
}

static void free_definition(cairn_code *code, cairn_definition *definition) {
    code->template_count -= definition->is_template;
    (void)cairn_unobserve(code->world, definition->observer);
    cairn_file_release(code->allocator, definition->file);
    cairn_deallocate(code->allocator, definition->usings.items);
    cairn_deallocate(code->allocator, definition->outer_names.items);
    cairn_index_free(code->allocator, &definition->outer_names_by_number);
    cairn_deallocate(code->allocator, definition);
}

/* ---- Makers ---- */

/* Puts a maker before the list that `*list` stands for. */
static cairn_status prepend_maker(cairn_run *run, cairn_entity props, uint32_t *list) {
    cairn_code *code = run->code;
    uint32_t hash = cairn_hash_integer(props) + *list;
    cairn_index_search search = cairn_index_find(&code->maker_lists_by_content, hash);
    for (uint32_t item; cairn_index_next(&code->maker_lists_by_content, &search, &item);) {
        if (code->maker_lists.items[item].props == props &&
            code->maker_lists.items[item].rest == *list) {
            *list = item + 1;
            return CAIRN_OK;
        }
    }
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &code->maker_lists, (maker_list){props, *list}));
    *list = (uint32_t)code->maker_lists.count;
    return cairn_index_add(run->allocator, &code->maker_lists_by_content, hash, *list - 1)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

cairn_status cairn_maker_set(cairn_run *run, cairn_maker maker) {
    cairn_code *code = run->code;
    uint32_t index = cairn_entity_index(maker.child);
    if (index >= code->made.count) {
        size_t extra = (size_t)index + 1 - code->made.count;
        if (!CAIRN_RESERVE(run->allocator, &code->made, extra)) {
            return CAIRN_FAIL_MEMORY(run->error);
        }
        extra = code->made.capacity - code->made.count;
        memset(code->made.items + code->made.count, 0, extra * sizeof(made_child));
        code->made.count += extra;
    }
    made_child *made = &code->made.items[index];
    if (made->child != maker.child) {
        *made = (made_child){maker.child, 0};
    } else if (cairn_maker_is_set(code, maker)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &code->replaced_makers, (replaced_maker){index, made->makers}));
    return prepend_maker(run, maker.props, &made->makers);
}

bool cairn_maker_is_set(const cairn_code *code, cairn_maker maker) {
    uint32_t index = cairn_entity_index(maker.child);
    bool is_made = index < code->made.count && code->made.items[index].child == maker.child;
    uint32_t list = is_made ? code->made.items[index].makers : 0;
    while (list && code->maker_lists.items[list - 1].props != maker.props) {
        list = code->maker_lists.items[list - 1].rest;
    }
    return list != 0;
}

/* ---- The whole ---- */

static void take_back(cairn_code *code) {
    while (code->replaced_makers.count) {
        replaced_maker replaced = code->replaced_makers.items[--code->replaced_makers.count];
        code->made.items[replaced.index].makers = replaced.makers;
    }
    while (code->definitions.count > code->committed_count) {
        cairn_definition *definition = code->definitions.items[--code->definitions.count];
        if (definition->replaces) {
            definition->replaces->is_replaced = false;
        }
        free_definition(code, definition);
    }
}

static void sweep(cairn_code *code) {
    size_t kept = 0;
    for (size_t i = 0; i < code->definitions.count; i++) {
        cairn_definition *definition = code->definitions.items[i];
        if (definition->is_replaced || !cairn_entity_is_alive(code->world, definition->entity)) {
            free_definition(code, definition);
        } else {
            code->definitions.items[kept++] = definition;
        }
    }
    code->definitions.count = kept;
}

void cairn_code_end_run(cairn_code *code, bool keep) {
    size_t count = code->definitions.count;
    if (keep) {
        sweep(code);
    } else {
        take_back(code);
    }
    if (code->definitions.count != count) {
        index_definitions(code);
    }
    code->committed_count = code->definitions.count;
    cairn_deallocate(code->allocator, code->replaced_makers.items);
    memset(&code->replaced_makers, 0, sizeof code->replaced_makers);
}

static void free_code(cairn_language *language) {
    cairn_code *code = (cairn_code *)language;
    for (size_t i = 0; i < code->definitions.count; i++) {
        free_definition(code, code->definitions.items[i]);
    }
    cairn_deallocate(code->allocator, (void *)code->definitions.items);
    cairn_index_free(code->allocator, &code->definitions_by_entity);
    cairn_deallocate(code->allocator, code->made.items);
    cairn_deallocate(code->allocator, code->maker_lists.items);
    cairn_index_free(code->allocator, &code->maker_lists_by_content);
    for (size_t i = 0; i < code->managed.count; i++) {
        cairn_managed_script_free(code->allocator, &code->managed.items[i]);
    }
    cairn_deallocate(code->allocator, code->managed.items);
    cairn_index_free(code->allocator, &code->managed_by_name);
    cairn_deallocate(code->allocator, code->template_error);
    cairn_deallocate(code->allocator, code);
}

cairn_code *cairn_code_of(cairn_world *world) {
    cairn_code *code = (cairn_code *)cairn_world_language(world);
    if (code) {
        return code;
    }
    const cairn_allocator *allocator = &cairn_world_host(world)->allocator;
    code = cairn_allocate_zeroed(allocator, 1, sizeof *code);
    if (code) {
        code->language.free = free_code;
        code->world = world;
        code->allocator = allocator;
        cairn_world_set_language(world, &code->language);
    }
    return code;
}
