/* Finding what a name in a script stands for. */
#include "script/lookup.h"

#include "script/code.h"

/* Walks the places where a name is looked for, in Flecs's order: flecs.meta, each `using`, the
 * scope and its ancestors up to the root, flecs.core. Then comes Cairn's `sync`.
 * For a body, the scope is that of its definition, and a template's own scopes come last. */
typedef struct search {
    enum {
        AT_META,
        AT_USINGS,
        AT_SCOPES,
        AT_CORE,
        AT_SYNC,
        AT_INSTANCE,
        AT_INSTANCE_SCOPES,
        AT_END
    } stage;
    size_t next_using;
    cairn_entity place;
} search;

CAIRN_INLINE bool next_place(const cairn_run *run, search *at) {
    switch (at->stage) {
    case AT_META:
        at->place = run->words[CAIRN_WORD_META];
        at->next_using = run->frame.first_using;
        at->stage = AT_USINGS;
        return true;
    case AT_USINGS:
        if (at->next_using < run->usings.count) {
            at->place = run->usings.items[at->next_using++];
            return true;
        }
        at->place = run->frame.instance && run->frame.definition ? run->frame.definition->parent
                                                                 : run->scope.parent;
        break;
    case AT_SCOPES:
        at->place = cairn_entity_parent(run->world, at->place);
        break;
    case AT_CORE:
        at->place = run->words[CAIRN_WORD_CORE];
        at->stage = AT_SYNC;
        return true;
    case AT_SYNC:
        at->place = run->words[CAIRN_WORD_SYNC];
        at->stage = run->frame.instance ? AT_INSTANCE : AT_END;
        return true;
    case AT_INSTANCE:
    case AT_INSTANCE_SCOPES:
        at->place = at->stage == AT_INSTANCE ? run->scope.parent
                                             : cairn_entity_parent(run->world, at->place);
        at->stage = at->place ? AT_INSTANCE_SCOPES : AT_END;
        return true;
    default:
        return false;
    }
    at->stage = at->place ? AT_SCOPES : AT_CORE;
    return true;
}

/* Takes as many steps as exist. Returns the last entity reached, or zero if there is none. */
static cairn_entity descend(const cairn_run *run, cairn_entity parent, const cairn_name **path) {
    cairn_entity reached = 0;
    for (; *path; *path = (*path)->rest) {
        parent = cairn_entity_find_child(run->world, parent, (*path)->word);
        if (!parent) {
            break;
        }
        reached = parent;
    }
    return reached;
}

cairn_entity cairn_find_below(const cairn_run *run, cairn_entity parent, const cairn_name *path) {
    cairn_entity reached = descend(run, parent, &path);
    return path ? 0 : reached;
}

/* What the running or rehearsed definition remembers of a name, or NULL if it cannot. */
static cairn_outer_name *memory_of(const cairn_run *run, const cairn_name *path) {
    cairn_definition *definition =
        run->frame.definition ? run->frame.definition : run->rehearsal.of;
    bool has_own_usings =
        definition && run->usings.count - run->frame.first_using != definition->usings.count;
    return definition && !has_own_usings && path->number != CAIRN_COMPUTED_NAME
               ? cairn_outer_name_ensure(run, definition, path)
               : NULL;
}

static bool is_remembered(const cairn_run *run, const cairn_outer_name *outer) {
    return outer && outer->epoch >= run->code->epoch &&
           (outer->built_in || cairn_entity_is_alive(run->world, outer->entity));
}

static CAIRN_NOINLINE cairn_entity search_places(const cairn_run *run, const cairn_name *path,
                                                 const cairn_name **members,
                                                 cairn_outer_name *outer) {
    search at = {outer && outer->is_local ? AT_INSTANCE : AT_META, 0, 0};
    while (next_place(run, &at)) {
        const cairn_name *left = path;
        cairn_entity reached = descend(run, at.place, &left);
        if (reached && !left) {
            if (outer && at.stage < AT_INSTANCE) {
                /* What a name meant at the definition holds for as long as that entity lives. */
                outer->epoch = run->frame.definition ? run->code->epoch : UINT64_MAX;
                outer->entity = reached;
                outer->built_in = NULL;
            }
            return reached;
        }
        if (reached && members && cairn_has(run->world, reached, run->words[CAIRN_WORD_EXPORTED])) {
            *members = left;
            return reached;
        }
    }
    return 0;
}

cairn_entity cairn_find_in_scope(const cairn_run *run, const cairn_name *path,
                                 const cairn_name **members) {
    cairn_outer_name *outer = memory_of(run, path);
    return is_remembered(run, outer) ? outer->entity : search_places(run, path, members, outer);
}

/* ---- The library ---- */

cairn_home cairn_home_of(const cairn_run *run, cairn_entity entity) {
    unsigned home = entity ? 0 : CAIRN_HOME_COUNT;
    while (home < CAIRN_HOME_COUNT && run->homes[home] != entity) {
        home++;
    }
    return (cairn_home)home;
}

const cairn_built_in *cairn_built_in_find(cairn_home home, cairn_bytes word) {
    size_t count = 0;
    const cairn_built_in *first =
        home == CAIRN_HOME_COUNT ? NULL : cairn_library_list(home, &count);
    while (count) {
        const cairn_built_in *middle = first + (count / 2);
        int order = strcmp((const char *)word.data, middle->name);
        if (order == 0) {
            return middle;
        }
        first = order < 0 ? first : middle + 1;
        count = order < 0 ? count / 2 : count - (count / 2) - 1;
    }
    return NULL;
}

void cairn_offer_built_ins(cairn_home home, cairn_suggestion *hint) {
    size_t count = 0;
    const cairn_built_in *list = home == CAIRN_HOME_COUNT ? NULL : cairn_library_list(home, &count);
    for (size_t i = 0; i < count; i++) {
        cairn_suggestion_offer(hint, list[i].name);
    }
}

/* The home if the entity is a namespace of the library. */
static cairn_home namespace_of(const cairn_run *run, cairn_entity entity) {
    cairn_home home = cairn_home_of(run, entity);
    return home < CAIRN_HOME_ENTITY ? home : CAIRN_HOME_COUNT;
}

/* The home in which the last step of `*left` is looked for, below `place`. No world starts with
 * the entity flecs.script.platform: after `using flecs.script` it would hide the user's own. */
static cairn_home home_below(const cairn_run *run, cairn_entity place, const cairn_name **left) {
    cairn_entity script = run->words[CAIRN_WORD_SCRIPT];
    if (place == script && (*left)->rest &&
        cairn_bytes_equal((*left)->word, cairn_text("platform"))) {
        *left = (*left)->rest;
        return CAIRN_HOME_PLATFORM;
    }
    return namespace_of(run, place);
}

cairn_callee cairn_find_callee(const cairn_run *run, const cairn_name *path) {
    cairn_outer_name *outer = memory_of(run, path);
    if (is_remembered(run, outer)) {
        return (cairn_callee){outer->entity, outer->built_in};
    }
    for (search at = {AT_META, 0, 0}; next_place(run, &at);) {
        const cairn_name *left = path;
        cairn_entity reached = descend(run, at.place, &left);
        if (!left) {
            return (cairn_callee){cairn_find_in_scope(run, path, NULL), NULL};
        }
        cairn_home home = home_below(run, reached ? reached : at.place, &left);
        const cairn_built_in *built_in = left->rest ? NULL : cairn_built_in_find(home, left->word);
        /* `using flecs.script.*` takes in both. */
        if (!built_in && !reached && !left->rest && home == CAIRN_HOME_CORE) {
            built_in = cairn_built_in_find(CAIRN_HOME_PLATFORM, left->word);
        }
        if (built_in && outer && built_in->callback) {
            outer->epoch = run->code->epoch;
            outer->entity = 0;
            outer->built_in = built_in;
        }
        if (built_in) {
            return (cairn_callee){0, built_in};
        }
    }
    return (cairn_callee){0};
}

cairn_status cairn_list_children(cairn_run *run, cairn_entity parent, cairn_entity **children,
                                 size_t *count) {
    const cairn_host *host = run->host;
    *count = host->children(host->world, parent, NULL, 0);
    *children = cairn_allocate(run->allocator, *count, sizeof **children);
    if (!*children) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    host->children(host->world, parent, *children, *count);
    return CAIRN_OK;
}

/* ---- Hints ---- */

static cairn_status offer_children(cairn_run *run, cairn_entity parent, cairn_suggestion *hint) {
    cairn_entity *children = NULL;
    size_t count = 0;
    CAIRN_TRY(cairn_list_children(run, parent, &children, &count));
    for (size_t i = 0; i < count; i++) {
        const char *name = cairn_entity_name(run->world, children[i]);
        if (name) {
            cairn_suggestion_offer(hint, name);
        }
    }
    cairn_offer_built_ins(namespace_of(run, parent), hint);
    cairn_deallocate(run->allocator, children);
    return CAIRN_OK;
}

/* The hint is for the first step that is missing. A lack of memory only makes it poorer. */
static void offer_entities(cairn_run *run, const cairn_name *path, cairn_suggestion *hint) {
    for (search at = {AT_META, 0, 0}; next_place(run, &at);) {
        const cairn_name *left = path;
        cairn_entity reached = descend(run, at.place, &left);
        if (reached && left) {
            *hint = (cairn_suggestion){.typed = left->word};
            (void)offer_children(run, reached, hint);
            return;
        }
        (void)offer_children(run, at.place, hint);
    }
}

static void offer_words(const cairn_run *run, const cairn_layout *expected,
                        cairn_suggestion *hint) {
    for (size_t i = 0; expected && i < expected->constant_count; i++) {
        cairn_suggestion_offer(hint, expected->constants[i].name);
    }
    for (size_t i = run->frame.first_variable; i < run->variables.count; i++) {
        cairn_suggestion_offer(hint, (const char *)run->variables.items[i].name->word.data);
    }
    const cairn_definition *definition = run->frame.definition;
    for (size_t i = 0; definition && i < definition->outer_names.count; i++) {
        const cairn_variable *outer = &definition->outer_names.items[i].variable;
        if (outer->value.data) {
            cairn_suggestion_offer(hint, (const char *)outer->name->word.data);
        }
    }
}

void cairn_report_unresolved(cairn_run *run, const cairn_expression *reference,
                             const cairn_layout *expected) {
    const cairn_name *name = reference->as.name;
    bool is_variable = reference->kind == CAIRN_EXPRESSION_VARIABLE;
    cairn_suggestion hint = {.typed = name->word};
    run->rehearsal.missing = name;
    if (!run->rehearsal.is_quiet) {
        offer_words(run, expected, &hint);
    }
    if (!run->rehearsal.is_quiet && !is_variable) {
        offer_entities(run, name, &hint);
    }
    cairn_error_set(run->error, CAIRN_ERROR_SCRIPT, "unresolved %s '%.*s'",
                    is_variable ? "variable" : "identifier", CAIRN_SPELL(name->spelling));
    cairn_suggestion_add_to(&hint, run->error);
    cairn_source_locate(run->source, reference->offset);
}
