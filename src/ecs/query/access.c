/* What queries read and write. */
#include "ecs/query/query.h"

static bool sides_overlap(cairn_entity a, cairn_entity b) {
    return a == b || (a == CAIRN_WILDCARD && b) || (b == CAIRN_WILDCARD && a);
}

static bool covers(const cairn_term *term, cairn_entity component, cairn_entity target) {
    return sides_overlap(term->component, component) && sides_overlap(term->target, target);
}

static cairn_access access_of(const cairn_term *term) {
    if (term->flags & CAIRN_TERM_WRITE) {
        return CAIRN_ACCESS_WRITE;
    }
    return term->flags & (CAIRN_TERM_FILTER | CAIRN_TERM_NOT) ? CAIRN_ACCESS_NONE
                                                              : CAIRN_ACCESS_READ;
}

cairn_access cairn_query_access(const cairn_query *query, cairn_entity component,
                                cairn_entity target) {
    cairn_access most = CAIRN_ACCESS_NONE;
    for (size_t i = 0; i < query->term_count; i++) {
        if (covers(&query->terms[i], component, target) && access_of(&query->terms[i]) > most) {
            most = access_of(&query->terms[i]);
        }
    }
    return most;
}

static bool term_conflicts(const cairn_term *term, const cairn_query *query) {
    cairn_access own = access_of(term);
    cairn_access theirs = cairn_query_access(query, term->component, term->target);
    return own != CAIRN_ACCESS_NONE && theirs != CAIRN_ACCESS_NONE &&
           (own == CAIRN_ACCESS_WRITE || theirs == CAIRN_ACCESS_WRITE);
}

bool cairn_query_conflicts(const cairn_query *query, const cairn_query *other) {
    if (query->dependent.world != other->dependent.world) {
        return false;
    }
    for (size_t i = 0; i < query->term_count; i++) {
        if (term_conflicts(&query->terms[i], other)) {
            return true;
        }
    }
    return false;
}

cairn_status cairn_query_require_divisible(const cairn_query *query) {
    for (size_t i = 0; i < query->term_count; i++) {
        const cairn_term *term = &query->terms[i];
        bool is_shared =
            (query->elsewhere & cairn_term_bit(i)) || (term->flags & CAIRN_TERM_INHERITED);
        if (is_shared && term_conflicts(term, query)) {
            return CAIRN_FAIL(&query->dependent.world->error, CAIRN_ERROR_ARGUMENT,
                              "term %zu: it reaches another entity's value, which the query "
                              "writes, so the query cannot be split",
                              i);
        }
    }
    return CAIRN_OK;
}
