/* The state of one run of a script. */
#include "script/run.h"

#include "schema/layout.h"
#include "schema/lifetime.h"
#include "schema/weight.h"
#include "script/addition.h"
#include "script/code.h"

enum {
    STACK_SIZE = 16384
};

static const char *const word_paths[CAIRN_WORD_COUNT] = {
    [CAIRN_WORD_STRUCT] = "flecs.meta.struct",
    [CAIRN_WORD_MEMBER] = "flecs.meta.member",
    [CAIRN_WORD_ENUM] = "flecs.meta.enum",
    [CAIRN_WORD_BITMASK] = "flecs.meta.bitmask",
    [CAIRN_WORD_CONSTANT] = "flecs.core.constant",
    [CAIRN_WORD_ARRAY] = "flecs.meta.array",
    [CAIRN_WORD_VECTOR] = "flecs.meta.vector",
    [CAIRN_WORD_PRIMITIVE] = "flecs.meta.primitive",
    [CAIRN_WORD_MAP] = "flecs.meta.map",
    [CAIRN_WORD_ID] = "sync.Id",
    [CAIRN_WORD_CHILD_OF] = "flecs.core.ChildOf",
    [CAIRN_WORD_IDENTIFIER] = "flecs.core.Identifier",
    [CAIRN_WORD_PARENT] = "flecs.core.Parent",
    [CAIRN_WORD_SCRIPT] = "flecs.script",
    [CAIRN_WORD_CORE] = "flecs.core",
    [CAIRN_WORD_META] = "flecs.meta",
    [CAIRN_WORD_SYNC] = "sync",
    [CAIRN_WORD_COMPONENT] = "flecs.core.Component",
    [CAIRN_WORD_ONE_OF] = "flecs.core.OneOf",
    [CAIRN_WORD_DEFAULT_CHILD] = "flecs.core.DefaultChildComponent",
    [CAIRN_WORD_EXPORTED] = "flecs.script.ConstVar",
    [CAIRN_WORD_DESCRIPTION] = "flecs.doc.Description",
    [CAIRN_WORD_NAME] = "flecs.core.Name",
    [CAIRN_WORD_BRIEF] = "flecs.doc.Brief",
    [CAIRN_WORD_DETAIL] = "flecs.doc.Detail",
    [CAIRN_WORD_LINK] = "flecs.doc.Link",
    [CAIRN_WORD_COLOR] = "flecs.doc.Color",
    [CAIRN_WORD_UUID] = "flecs.doc.Uuid",
};

static const char *const home_paths[CAIRN_HOME_COUNT] = {
    [CAIRN_HOME_CORE] = "flecs.script.core",         [CAIRN_HOME_MATH] = "flecs.script.math",
    [CAIRN_HOME_PLATFORM] = "flecs.script.platform", [CAIRN_HOME_ENTITY] = "flecs.meta.entity",
    [CAIRN_HOME_RNG] = "flecs.script.math.Rng",
};

cairn_status cairn_run_start(cairn_run *run) {
    cairn_world *world = run->world;
    run->host = cairn_world_host(world);
    run->allocator = &run->host->allocator;
    run->path_memory.allocator = run->instance_memory.allocator = run->host->allocator;
    run->arena.allocator = run->text.allocator = run->host->allocator;
    for (size_t i = 0; i < CAIRN_WORD_COUNT; i++) {
        run->words[i] = cairn_lookup(world, word_paths[i]);
        if (!run->words[i]) {
            return CAIRN_FAIL(run->error, CAIRN_ERROR_STATE, "the world has lost its entity %s",
                              word_paths[i]);
        }
    }
    for (size_t i = 0; i < CAIRN_HOME_COUNT; i++) {
        run->homes[i] = cairn_lookup(world, home_paths[i]);
    }
    run->code = cairn_code_of(world);
    run->stack = cairn_allocate(run->allocator, STACK_SIZE, 1);
    if (!run->code || !run->stack) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    run->code->epoch++;
    return CAIRN_OK;
}

void cairn_run_finish(cairn_run *run) {
    for (size_t i = 0; i < run->files.count; i++) {
        cairn_file_release(run->allocator, run->files.items[i]);
    }
    cairn_deallocate(run->allocator, (void *)run->files.items);
    cairn_deallocate(run->allocator, run->usings.items);
    cairn_deallocate(run->allocator, run->shared_parts.items);
    cairn_deallocate(run->allocator, run->temporaries.items);
    cairn_deallocate(run->allocator, run->variables.items);
    cairn_deallocate(run->allocator, run->instances.items);
    cairn_arena_free(&run->instance_memory);
    cairn_deallocate(run->allocator, run->stack);
    cairn_buffer_free(&run->text);
    cairn_arena_free(&run->path_memory);
    cairn_deallocate(run->allocator, run->stated_ids.items);
    cairn_index_free(run->allocator, &run->spelled_unnamed);
    cairn_additions_free(run);
    cairn_arena_free(&run->arena);
}

const char *cairn_run_name_of(const cairn_run *run, cairn_entity entity) {
    const char *name = cairn_entity_name(run->world, entity);
    return name ? name : "_";
}

/* ---- Budgets ---- */

void cairn_run_report_spent(cairn_run *run, cairn_budget budget) {
    static const char *const units[] = {"steps", "bytes of memory", "entities", "levels of depth"};
    const uint64_t amounts[] = {run->budgets.steps, run->budgets.memory, run->budgets.entities,
                                run->budgets.depth};
    cairn_error_set(run->error, CAIRN_ERROR_LIMIT,
                    "the script needs more than its budget of %llu %s; is there an endless %s?",
                    (unsigned long long)amounts[budget], units[budget],
                    budget == CAIRN_BUDGET_DEPTH ? "recursion" : "loop");
}

cairn_status cairn_run_check_entities(cairn_run *run) {
    if (cairn_world_created_count(run->world) > run->budgets.entities) {
        cairn_run_report_spent(run, CAIRN_BUDGET_ENTITIES);
        return CAIRN_ERROR_LIMIT;
    }
    uint64_t earlier = run->handed_down;
    run->handed_down = cairn_world_handed_down(run->world);
    return cairn_run_spend(run, CAIRN_BUDGET_MEMORY, run->handed_down - earlier);
}

cairn_status cairn_run_spend_on(cairn_run *run, const cairn_layout *layout, const void *value) {
    return cairn_run_spend(run, CAIRN_BUDGET_MEMORY, cairn_value_weight(layout, value));
}

/* ---- Temporaries ---- */

static bool is_bare(const cairn_layout *layout) {
    return !((uintptr_t)layout->hooks | (uintptr_t)layout->default_value |
             layout->saved_default.size);
}

static CAIRN_NOINLINE bool has_flat_members(const cairn_layout *layout) {
    for (size_t i = 0; i < layout->member_count; i++) {
        if (!cairn_layout_is_flat(layout->members[i].layout)) {
            return false;
        }
    }
    return true;
}

bool cairn_layout_is_flat(const cairn_layout *layout) {
    cairn_kind kind = layout->kind;
    return is_bare(layout) &&
           (kind <= CAIRN_KIND_F64 || kind == CAIRN_KIND_ENTITY || kind == CAIRN_KIND_BITMASK ||
            (kind == CAIRN_KIND_STRUCT && has_flat_members(layout)));
}

/* The byte before a temporary says how far it lies into its memory, to be aligned. */
cairn_status cairn_run_temporary(cairn_run *run, const cairn_layout *layout, cairn_typed *value) {
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_MEMORY, layout->size));
    if (!CAIRN_RESERVE(run->allocator, &run->temporaries, 1)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    size_t size = layout->alignment + layout->size;
    uint8_t *memory = run->stack + run->stack_used;
    if (CAIRN_LIKELY(size < STACK_SIZE - run->stack_used)) {
        run->stack_used += size;
    } else {
        memory = cairn_allocate(run->allocator, 1, size);
    }
    if (!memory) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    size_t lead = layout->alignment - ((uintptr_t)memory & (layout->alignment - 1));
    memory[lead - 1] = (uint8_t)lead;
    if (CAIRN_SHORT_CUTS && layout->size == sizeof(uint64_t)) {
        memset(memory + lead, 0, sizeof(uint64_t));
    } else {
        memset(memory + lead, 0, layout->size);
    }
    *value = (cairn_typed){layout, memory + lead};
    bool is_flat = cairn_layout_is_flat(layout);
    run->temporaries.items[run->temporaries.count++] =
        (cairn_temporary){layout, value->data, is_flat};
    return is_flat || cairn_value_construct(run->allocator, layout, value->data)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

cairn_status cairn_run_copy(cairn_run *run, cairn_typed to, const void *from) {
    if (cairn_layout_is_flat(to.layout)) {
        memcpy(to.data, from, to.layout->size);
        return cairn_run_spend(run, CAIRN_BUDGET_MEMORY, to.layout->size);
    }
    CAIRN_TRY(cairn_run_spend_on(run, to.layout, from));
    cairn_value_destroy(run->allocator, to.layout, to.data);
    if (cairn_value_copy(run->allocator, to.layout, to.data, from)) {
        return CAIRN_OK;
    }
    (void)cairn_value_prepare(run->allocator, to.layout, to.data);
    if (cairn_layout_lifetime(to.layout) & CAIRN_LIFETIME_UNCOPYABLE) {
        return CAIRN_RUN_FAIL(run, "the value cannot be copied: its type has no copy hook");
    }
    return CAIRN_FAIL_MEMORY(run->error);
}

cairn_status cairn_run_temporary_copy(cairn_run *run, const cairn_layout *layout, const void *from,
                                      cairn_typed *value) {
    CAIRN_TRY(cairn_run_temporary(run, layout, value));
    return from ? cairn_run_copy(run, *value, from) : CAIRN_OK;
}

void cairn_run_release_some(cairn_run *run, size_t temporary_count) {
    while (run->temporaries.count > temporary_count) {
        cairn_temporary value = run->temporaries.items[--run->temporaries.count];
        uint8_t *data = value.data;
        if (!value.is_flat) {
            cairn_value_destroy(run->allocator, value.layout, data);
        }
        uint8_t *memory = data - data[-1];
        uintptr_t place = (uintptr_t)memory - (uintptr_t)run->stack;
        if (CAIRN_LIKELY(place < STACK_SIZE)) {
            run->stack_used = place;
        } else {
            cairn_deallocate(run->allocator, memory);
        }
    }
}

/* ---- Scopes ---- */

cairn_status cairn_run_bind(cairn_run *run, const cairn_name *name, cairn_typed value) {
    uint32_t *binding = &run->bindings[name->number];
    if (*binding > run->scope.first_variable) {
        run->rehearsal.is_misnamed = true;
        return CAIRN_RUN_FAIL(run, "the variable '%.*s' is declared twice in this scope",
                              CAIRN_SPELL(name->word));
    }
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &run->variables,
                             (cairn_variable){.name = name, .value = value, .shadowed = *binding}));
    *binding = (uint32_t)run->variables.count;
    return CAIRN_OK;
}

cairn_scope_mark cairn_run_enter(cairn_run *run) {
    cairn_scope_mark mark = {run->scope, run->usings.count, run->shared_parts.count,
                             run->temporaries.count};
    run->scope.first_variable = run->variables.count;
    return mark;
}

void cairn_run_leave(cairn_run *run, const cairn_scope_mark *mark) {
    while (run->variables.count > run->scope.first_variable) {
        const cairn_variable *variable = &run->variables.items[--run->variables.count];
        run->bindings[variable->name->number] = variable->shadowed;
    }
    cairn_run_release(run, mark->temporaries);
    run->shared_parts.count = mark->shared_parts;
    run->usings.count = mark->usings;
    run->scope = mark->outer;
}
