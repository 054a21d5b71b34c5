/* A query's terms, with the tables that they may match. */
#ifndef CAIRN_ECS_QUERY_QUERY_H
#define CAIRN_ECS_QUERY_QUERY_H

#include "ecs/dependent.h"
#include "ecs/query/pattern.h"

typedef struct cairn_cursor cairn_cursor;

/* Some of a query's terms, a bit for each. */
typedef uint32_t cairn_term_set;

static inline cairn_term_set cairn_term_bit(size_t term) {
    return (cairn_term_set)1 << term;
}

/* The tables whose entities may match, as of the last time that a loop started. */
typedef struct cairn_candidates {
    CAIRN_ARRAY(cairn_table *) tables; /* Oldest first, or as ecs/ranking.h says. */
    uint64_t last_serial;              /* No newer table has been looked at. */
    uint64_t freed_count;              /* If the world's is higher, a pointer may dangle. */
    cairn_term_set dead;               /* The terms that name a dead entity. */
    cairn_term_set apart;              /* Those that an own DontFragment part may fit. */
} cairn_candidates;

struct cairn_query {
    cairn_dependent dependent; /* First, so that it leads to the query. */
    cairn_allocator allocator;
    uint32_t term_count;
    uint32_t skipped_traits; /* A table with one of them never matches. */
    bool is_parents_first;
    bool is_one_off;        /* It is freed when its loop ends. */
    cairn_term_set lending; /* The terms that hand out values. */
    cairn_term_set writing;
    cairn_term_set wild;      /* The terms with a wildcard. */
    cairn_term_set upward;    /* Those that look at the parent or an ancestor. */
    cairn_term_set elsewhere; /* Those that look at any entity but the visited one. */
    cairn_term_set required;  /* Those that each visited entity must own a part for. */
    cairn_candidates candidates;
    struct cairn_walk *walks; /* Open or waiting for the next loop. */
    struct cairn_split *split;
    cairn_term terms[];
};

/* Brings the candidates up to date. */
cairn_status cairn_query_catch_up(cairn_query *query);

/* False if no entity of the table can match. The query has caught up. */
bool cairn_query_admits(const cairn_query *query, const cairn_table *table);

/* Refuses a query in which one entity's step could reach a value that another's writes. */
cairn_status cairn_query_require_divisible(const cairn_query *query);

#endif
