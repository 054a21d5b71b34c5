/* Finding what a name in a script stands for. */
#include "script/lookup.h"

#include "base/suggest.h"

/* Walks the places where a name is looked for, in Flecs's order: flecs.meta, each `using`, the
 * scope and its ancestors up to the root, flecs.core. Cairn's `sync` comes last. */
typedef struct search {
    enum {
        AT_META,
        AT_USINGS,
        AT_SCOPES,
        AT_CORE,
        AT_SYNC,
        AT_END
    } stage;
    size_t next_using;
    cairn_entity place;
} search;

CAIRN_INLINE bool next_place(const cairn_run *run, search *at) {
    switch (at->stage) {
    case AT_META:
        at->place = run->words[CAIRN_WORD_META];
        at->stage = AT_USINGS;
        return true;
    case AT_USINGS:
        if (at->next_using < run->usings.count) {
            at->place = run->usings.items[at->next_using++];
            return true;
        }
        at->place = run->scope.parent;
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
        at->stage = AT_END;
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

cairn_entity cairn_find_in_scope(const cairn_run *run, const cairn_name *path,
                                 const cairn_name **members) {
    for (search at = {AT_META, 0, 0}; next_place(run, &at);) {
        const cairn_name *left = path;
        cairn_entity reached = descend(run, at.place, &left);
        if (reached && !left) {
            return reached;
        }
        if (reached && members && cairn_has(run->world, reached, run->words[CAIRN_WORD_EXPORTED])) {
            *members = left;
            return reached;
        }
    }
    return 0;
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

void cairn_report_unresolved(cairn_run *run, const cairn_expression *reference,
                             const cairn_layout *expected) {
    const cairn_name *name = reference->as.name;
    bool is_variable = reference->kind == CAIRN_EXPRESSION_VARIABLE;
    cairn_suggestion hint = {.typed = name->word};
    for (size_t i = 0; expected && i < expected->constant_count; i++) {
        cairn_suggestion_offer(&hint, expected->constants[i].name);
    }
    for (size_t i = 0; i < run->variables.count; i++) {
        cairn_suggestion_offer(&hint, (const char *)run->variables.items[i].name->word.data);
    }
    if (!is_variable) {
        offer_entities(run, name, &hint);
    }
    cairn_error_set(run->error, CAIRN_ERROR_SCRIPT, "unresolved %s '%.*s'",
                    is_variable ? "variable" : "identifier", CAIRN_SPELL(name->spelling));
    cairn_suggestion_add_to(&hint, run->error);
    cairn_source_locate(run->source, reference->offset);
}
