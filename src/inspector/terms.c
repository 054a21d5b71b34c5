/* The terms of a query. */
#include "inspector/terms.h"

#include "inspector/names.h"

static bool take(const char **at, char wanted) {
    *at += strspn(*at, " \t");
    bool is_next = **at == wanted;
    *at += is_next && wanted;
    return is_next;
}

static cairn_status require(const cairn_ask *ask, const char **at, char wanted) {
    return take(at, wanted)
               ? CAIRN_OK
               : CAIRN_FAIL(ask->error, CAIRN_ERROR_ARGUMENT, "the query needs '%c' after \"%.*s\"",
                            wanted, (int)(*at - ask->given.terms), ask->given.terms);
}

/* A path runs to the next comma or parenthesis, or is in double quotes. */
static cairn_status read_name(cairn_ask *ask, const char **at, bool in_pair, cairn_entity *entity) {
    if (in_pair && take(at, '*')) {
        return CAIRN_OK;
    }
    bool is_quoted = take(at, '"');
    cairn_bytes name = cairn_bytes_at(*at, strcspn(*at, is_quoted ? "\"" : ",()"));
    *at += name.size;
    CAIRN_TRY(is_quoted ? require(ask, at, '"') : CAIRN_OK);
    while (!is_quoted && name.size && strchr(" \t", name.data[name.size - 1])) {
        name.size--;
    }
    if (!name.size) {
        return CAIRN_FAIL(ask->error, CAIRN_ERROR_ARGUMENT, "a term of the query has no name");
    }
    const char *path = cairn_arena_copy(&ask->arena, name);
    return path ? cairn_ask_find_part(ask, path, entity) : CAIRN_FAIL_MEMORY(ask->error);
}

static cairn_status read_term(cairn_ask *ask, const char **at, cairn_inspector_term *term) {
    *term = (cairn_inspector_term){.is_negated = take(at, '!')};
    term->is_pair = take(at, '(');
    CAIRN_TRY(read_name(ask, at, term->is_pair, &term->part.component));
    if (term->is_pair) {
        CAIRN_TRY(require(ask, at, ','));
        CAIRN_TRY(read_name(ask, at, true, &term->part.target));
        CAIRN_TRY(require(ask, at, ')'));
    }
    return CAIRN_OK;
}

cairn_status cairn_inspector_terms_read(cairn_ask *ask, const char *text,
                                        cairn_inspector_terms *terms) {
    terms->count = 0;
    while (text && !take(&text, '\0')) {
        if (terms->count == CAIRN_MAX_INSPECTOR_TERMS) {
            return CAIRN_FAIL(ask->error, CAIRN_ERROR_LIMIT, "a query has at most %d terms",
                              CAIRN_MAX_INSPECTOR_TERMS);
        }
        CAIRN_TRY(read_term(ask, &text, &terms->items[terms->count++]));
        CAIRN_TRY(take(&text, '\0') ? CAIRN_OK : require(ask, &text, ','));
    }
    return CAIRN_OK;
}

static bool names(const cairn_inspector_term *term, const cairn_column *column) {
    cairn_part wanted = term->part;
    cairn_part part = column->part;
    return !column->mark && term->is_pair == (part.target != 0) &&
           (!wanted.component || wanted.component == part.component) &&
           (!wanted.target || wanted.target == part.target);
}

bool cairn_inspector_terms_match(const cairn_inspector_terms *terms, const cairn_column *columns,
                                 size_t count) {
    for (size_t term = 0; term < terms->count; term++) {
        bool is_owned = false;
        for (size_t i = 0; i < count && !is_owned; i++) {
            is_owned = names(&terms->items[term], &columns[i]);
        }
        if (is_owned == terms->items[term].is_negated) {
            return false;
        }
    }
    return true;
}

bool cairn_inspector_terms_want(const cairn_inspector_terms *terms, const cairn_column *column) {
    for (size_t term = 0; term < terms->count; term++) {
        if (!terms->items[term].is_negated && names(&terms->items[term], column)) {
            return true;
        }
    }
    return false;
}
