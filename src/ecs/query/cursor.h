/* The state of one loop.
 *
 * A loop starts by listing its spans, the rows that it may visit, and locks their tables until it
 * ends. It cuts each span into runs of entities for which every term finds the same. A run makes
 * one step for each combination of the parts that its wildcards fit. */
#ifndef CAIRN_ECS_QUERY_CURSOR_H
#define CAIRN_ECS_QUERY_CURSOR_H

#include "ecs/query/query.h"

/* In the table of the entities without parts, `row` is a position among the cursor's `loose`. */
typedef struct cairn_span {
    cairn_table *table;
    uint32_t row;
    uint32_t count;
} cairn_span;

typedef CAIRN_ARRAY(cairn_span) cairn_span_list;

/* What a term has found. */
typedef struct cairn_match {
    cairn_table_column *column; /* NULL for nothing. */
    uint32_t row;               /* Of the first value, unless the column is the run's table's. */
    uint32_t source;            /* Zero if each entity has its own. */
} cairn_match;

/* A misuse of a field, kept small since a share can only report it at the join. */
typedef struct cairn_fault {
    const char *cause; /* NULL if the size is wrong. */
    size_t term;
    size_t size;
    const cairn_table_column *column;
} cairn_fault;

/* What the fields of a step need. A share has only this. */
struct cairn_cursor {
    cairn_query *query;
    const cairn_match *matches; /* One for each term. NULL unless there is a step. */
    uint32_t row;               /* Of the step's first entity. */
    bool is_share;
    bool is_open;
    bool has_fault;
    cairn_fault fault;
};

typedef struct cairn_walk {
    cairn_cursor cursor; /* First, so that it leads to the walk. */
    struct cairn_walk *next;
    bool is_taken; /* An iterator has it, even if the world has gone. */
    /* It has taken locks during the open transaction, whose end may move or free those rows. */
    bool is_in_transaction;
    cairn_span_list spans;
    cairn_span_list spare_spans; /* Room for sorting. */
    CAIRN_ARRAY(cairn_entity) loose;
    size_t next_span;
    cairn_span rest; /* Of the current span, after the run. */
    cairn_span run;
    cairn_term_set apart;    /* As the candidates had it at the start. */
    cairn_term_set searched; /* The terms that the run's table does not decide alone. */
    cairn_term_set stale;    /* Those of them whose matches are not yet the run's. */
    bool has_boxes;          /* A term lends Sparse values from the run's table. */
    cairn_part_key keys[CAIRN_MAX_TERMS]; /* Zero for a term that is searched or dead. */
    cairn_match found[]; /* That of a searched term holds a lock on its column's table. */
} cairn_walk;

static inline const cairn_entity *cairn_span_entities(const cairn_walk *walk, cairn_span span) {
    return (span.table->column_count ? span.table->entities : walk->loose.items) + span.row;
}

/* ---- walk.c ---- */

/* Starts a loop, with a walk that the query keeps for the next. */
cairn_status cairn_walk_open(cairn_query *query, cairn_walk **walk);

/* Moves to the next step. False if there is none. */
bool cairn_walk_advance(cairn_walk *walk);

/* Lets go of the walk's locks, if it is open. */
void cairn_walk_close(cairn_walk *walk);
void cairn_walk_free(cairn_walk *walk);

/* ---- spans.c ---- */

/* Lists the spans in the order of visiting. False when there is no memory. */
bool cairn_spans_gather(cairn_walk *walk);

/* ---- match.c ---- */

/* The part with the lowest key above `after` that a term finds for an entity. */
cairn_match cairn_match_find(const cairn_walk *walk, size_t term, uint32_t entity,
                             cairn_part_key after);

/* ---- field.c ---- */

/* Explains the cursor's fault in the world's error, and returns its status. */
cairn_status cairn_fault_report(const cairn_cursor *cursor);

/* ---- split.c ---- */

/* Moves a share to its next step. False if there is none. */
bool cairn_share_advance(cairn_iterator *it);

/* Ends the query's split, if it has one that is open. */
void cairn_split_close(cairn_query *query);
void cairn_split_free(cairn_query *query);

#endif
