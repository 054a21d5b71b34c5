/* Handing out what each term has found in a step. */
#include "ecs/failure.h"
#include "ecs/query/cursor.h"
#include "ecs/row.h"
#include "ecs/tracking.h"
#include "ecs/type.h"

cairn_status cairn_fault_report(const cairn_cursor *cursor) {
    cairn_world *world = cursor->query->dependent.world;
    const cairn_fault *fault = &cursor->fault;
    cairn_part_key key = fault->column ? fault->column->key : 0;
    if (fault->cause) {
        return CAIRN_WORLD_FAIL(world, 0, key, CAIRN_ERROR_ARGUMENT, "term %zu: %s", fault->term,
                                fault->cause);
    }
    return CAIRN_WORLD_FAIL(world, 0, key, CAIRN_ERROR_ARGUMENT,
                            "term %zu: the field's size is %zu bytes, and the type's is %zu",
                            fault->term, fault->size, fault->column->type->layout.size);
}

static CAIRN_COLD const cairn_match *refuse(cairn_iterator *it, cairn_fault fault) {
    if (it->status == CAIRN_OK) {
        it->status = CAIRN_ERROR_ARGUMENT;
        it->cursor->fault = fault;
        it->cursor->has_fault = true;
        if (!it->cursor->is_share) {
            (void)cairn_fault_report(it->cursor);
        }
    }
    return NULL;
}

static inline bool has_step(const cairn_iterator *it) {
    return it->cursor && it->cursor->matches;
}

/* NULL if the term has no values to give. */
CAIRN_INLINE const cairn_match *find_values(cairn_iterator *it, size_t term, size_t size,
                                            bool is_for_writing) {
    if (CAIRN_UNLIKELY(!has_step(it))) {
        return NULL;
    }
    const cairn_query *query = it->cursor->query;
    if (CAIRN_UNLIKELY(term >= query->term_count)) {
        return refuse(it, (cairn_fault){"the query has no such term", term, size, NULL});
    }
    const cairn_match *match = &it->cursor->matches[term];
    const cairn_table_column *column = match->column;
    if (CAIRN_UNLIKELY(!((is_for_writing ? query->writing : query->lending) >> term & 1))) {
        const char *cause = is_for_writing ? "it lacks CAIRN_TERM_WRITE" : "it reads no value";
        return refuse(it, (cairn_fault){cause, term, size, column});
    }
    if (!column) {
        return NULL;
    }
    if (CAIRN_UNLIKELY(!column->type || column->type->layout.size != size)) {
        const char *cause = column->type ? NULL : "its part has no value";
        return refuse(it, (cairn_fault){cause, term, size, column});
    }
    return match;
}

static inline void *value_at(const cairn_cursor *cursor, const cairn_match *match, uint32_t row) {
    bool is_in_run = !match->source && !match->column->table->is_side;
    return cairn_row_value(match->column, is_in_run ? cursor->row + row : match->row);
}

const void *cairn_field(cairn_iterator *it, size_t term, size_t size) {
    const cairn_match *match = find_values(it, term, size, false);
    return match ? value_at(it->cursor, match, 0) : NULL;
}

void *cairn_field_mutable(cairn_iterator *it, size_t term, size_t size) {
    const cairn_match *match = find_values(it, term, size, true);
    if (!match) {
        return NULL;
    }
    /* The split has done this for its shares. The match's lock keeps the table suspect. */
    if (!it->cursor->is_share) {
        cairn_track_table(it->cursor->query->dependent.world, match->column->table);
    }
    return value_at(it->cursor, match, 0);
}

const void *cairn_field_at(cairn_iterator *it, size_t term, size_t size, size_t row) {
    const cairn_match *match = find_values(it, term, size, false);
    if (match && row >= it->count) {
        match = refuse(it, (cairn_fault){"the step has no such row", term, size, match->column});
    }
    return match ? value_at(it->cursor, match, (uint32_t)row) : NULL;
}

/* NULL if the term has found nothing, or asks for nothing to be there. */
static const cairn_match *find_match(const cairn_iterator *it, size_t term) {
    if (!has_step(it) || term >= it->cursor->query->term_count ||
        (it->cursor->query->terms[term].flags & CAIRN_TERM_NOT)) {
        return NULL;
    }
    return it->cursor->matches[term].column ? &it->cursor->matches[term] : NULL;
}

cairn_part cairn_field_part(const cairn_iterator *it, size_t term) {
    const cairn_match *match = find_match(it, term);
    if (!match) {
        return (cairn_part){0};
    }
    const cairn_world *world = it->cursor->query->dependent.world;
    return (cairn_part){cairn_handle_of(world, cairn_key_first(match->column->key)),
                        cairn_handle_of(world, cairn_key_second(match->column->key))};
}

cairn_entity cairn_field_source(const cairn_iterator *it, size_t term) {
    const cairn_match *match = find_match(it, term);
    return match ? cairn_handle_of(it->cursor->query->dependent.world, match->source) : 0;
}
