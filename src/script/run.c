/* The state of one run of a script. */
#include "script/run.h"

#include "schema/lifetime.h"

static const char *const word_paths[CAIRN_WORD_COUNT] = {
    [CAIRN_WORD_STRUCT] = "flecs.meta.struct",
    [CAIRN_WORD_MEMBER] = "flecs.meta.member",
    [CAIRN_WORD_ENUM] = "flecs.meta.enum",
    [CAIRN_WORD_BITMASK] = "flecs.meta.bitmask",
    [CAIRN_WORD_CONSTANT] = "flecs.core.constant",
    [CAIRN_WORD_ARRAY] = "flecs.meta.array",
    [CAIRN_WORD_VECTOR] = "flecs.meta.vector",
    [CAIRN_WORD_MAP] = "flecs.meta.map",
    [CAIRN_WORD_ID] = "sync.Id",
    [CAIRN_WORD_CHILD_OF] = "flecs.core.ChildOf",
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

cairn_status cairn_run_start(cairn_run *run, cairn_world *world, const cairn_source *source,
                             const cairn_tree *tree) {
    run->world = world;
    run->host = cairn_world_host(world);
    run->allocator = &run->host->allocator;
    run->source = source;
    run->error = source->error;
    run->arena.allocator = run->host->allocator;
    for (size_t i = 0; i < CAIRN_WORD_COUNT; i++) {
        run->words[i] = cairn_lookup(world, word_paths[i]);
        if (!run->words[i]) {
            return CAIRN_FAIL(run->error, CAIRN_ERROR_STATE, "the world has lost its entity %s",
                              word_paths[i]);
        }
    }
    run->bindings = cairn_allocate_zeroed(run->allocator, tree->name_count, sizeof *run->bindings);
    return run->bindings ? CAIRN_OK : CAIRN_FAIL_MEMORY(run->error);
}

void cairn_run_finish(cairn_run *run) {
    cairn_deallocate(run->allocator, run->usings.items);
    cairn_deallocate(run->allocator, run->shared_parts.items);
    cairn_deallocate(run->allocator, run->temporaries.items);
    cairn_deallocate(run->allocator, run->variables.items);
    cairn_deallocate(run->allocator, run->bindings);
    cairn_deallocate(run->allocator, run->stated_ids.items);
    cairn_arena_free(&run->arena);
}

const char *cairn_run_name_of(const cairn_run *run, cairn_entity entity) {
    const char *name = cairn_entity_name(run->world, entity);
    return name ? name : "_";
}

/* The byte before a temporary says how far it lies into its allocation, to be aligned. */
cairn_status cairn_run_temporary(cairn_run *run, const cairn_layout *layout, cairn_typed *value) {
    if (!CAIRN_RESERVE(run->allocator, &run->temporaries, 1)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    uint8_t *memory = cairn_allocate_zeroed(run->allocator, 1, layout->alignment + layout->size);
    if (!memory) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    size_t lead = layout->alignment - ((uintptr_t)memory & (layout->alignment - 1));
    memory[lead - 1] = (uint8_t)lead;
    *value = (cairn_typed){layout, memory + lead};
    run->temporaries.items[run->temporaries.count++] = *value;
    return cairn_value_construct(run->allocator, layout, value->data)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

cairn_status cairn_run_copy(cairn_run *run, cairn_typed to, const void *from) {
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

void cairn_run_release(cairn_run *run, size_t temporary_count) {
    while (run->temporaries.count > temporary_count) {
        cairn_typed value = run->temporaries.items[--run->temporaries.count];
        uint8_t *data = value.data;
        cairn_value_destroy(run->allocator, value.layout, data);
        cairn_deallocate(run->allocator, data - data[-1]);
    }
}

cairn_status cairn_run_bind(cairn_run *run, const cairn_name *name, cairn_typed value) {
    uint32_t *binding = &run->bindings[name->number];
    if (*binding > run->scope.first_variable) {
        return CAIRN_RUN_FAIL(run, "the variable '%.*s' is declared twice in this scope",
                              CAIRN_SPELL(name->word));
    }
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &run->variables, (cairn_variable){name, value, *binding}));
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
