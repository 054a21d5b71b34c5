/* The life of a query. */
#include "base/descriptor.h"
#include "ecs/failure.h"
#include "ecs/query/cursor.h"

enum {
    TERM_FLAGS = (CAIRN_TERM_ANCESTOR << 1) - 1,
    UPWARD_FLAGS = CAIRN_TERM_PARENT | CAIRN_TERM_ANCESTOR,
    QUERY_FLAGS = (CAIRN_QUERY_PARENTS_FIRST << 1) - 1
};

/* ---- Checking a descriptor ---- */

static const struct {
    uint32_t flags;
    const char *cause;
} contradictions[] = {
    {CAIRN_TERM_WRITE | CAIRN_TERM_FILTER, "a filter cannot write"},
    {CAIRN_TERM_WRITE | CAIRN_TERM_NOT, "an absent part cannot be written"},
    {CAIRN_TERM_WRITE | CAIRN_TERM_INHERITED, "an inherited value cannot be written"},
    {CAIRN_TERM_OPTIONAL | CAIRN_TERM_NOT, "an absent part cannot be optional"},
    {UPWARD_FLAGS, "it asks for both the parent and the nearest ancestor"},
};

static bool is_blank(const cairn_term *term) {
    return !term->component && !term->target && !term->source && !term->flags;
}

static bool is_alternative(const cairn_term *terms, size_t term) {
    return (terms[term].flags & CAIRN_TERM_OR) || (term && (terms[term - 1].flags & CAIRN_TERM_OR));
}

/* NULL if the term makes sense. */
static const char *find_mistake(const cairn_term *terms, size_t count, size_t term) {
    uint32_t flags = terms[term].flags;
    for (size_t i = 0; i < CAIRN_COUNT(contradictions); i++) {
        if ((flags & contradictions[i].flags) == contradictions[i].flags) {
            return contradictions[i].cause;
        }
    }
    if (flags & ~(uint32_t)TERM_FLAGS) {
        return "it has an unknown flag";
    }
    if (terms[term].source && (flags & UPWARD_FLAGS)) {
        return "it has a source, so it cannot look at a parent or an ancestor";
    }
    if (terms[term].source == CAIRN_WILDCARD) {
        return "the source cannot be a wildcard";
    }
    if ((flags & CAIRN_TERM_OPTIONAL) && is_alternative(terms, term)) {
        return "an alternative cannot be optional";
    }
    return (flags & CAIRN_TERM_OR) && term + 1 == count ? "no alternative follows it" : NULL;
}

static cairn_status check_term(cairn_world *world, const cairn_term *terms, size_t count,
                               size_t term) {
    CAIRN_TRY(cairn_require_part(world, (cairn_part){terms[term].component, terms[term].target}));
    if (terms[term].source) {
        CAIRN_TRY(cairn_require_alive(world, terms[term].source, "source"));
    }
    const char *mistake = find_mistake(terms, count, term);
    return mistake ? CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "%s", mistake) : CAIRN_OK;
}

static cairn_status check_desc(cairn_world *world, const cairn_query_desc *desc, size_t *count) {
    if (desc->flags & ~(uint32_t)QUERY_FLAGS) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "the query has an unknown flag");
    }
    /* Counting from the end shows up a zero handle in the middle. */
    *count = CAIRN_MAX_TERMS;
    while (*count && is_blank(&desc->terms[*count - 1])) {
        --*count;
    }
    if (*count == 0) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "a query needs a term");
    }
    for (size_t i = 0; i < *count; i++) {
        cairn_status status = check_term(world, desc->terms, *count, i);
        if (status != CAIRN_OK) {
            cairn_error_prefix(&world->error, "term %zu: ", i);
            return status;
        }
    }
    return CAIRN_OK;
}

/* ---- Making and freeing ---- */

static void add_term(cairn_query *query, const cairn_term *term) {
    size_t index = query->term_count++;
    cairn_term_set bit = cairn_term_bit(index);
    query->terms[index] = *term;
    bool is_elsewhere = term->source || (term->flags & UPWARD_FLAGS);
    bool may_lack = (term->flags & (CAIRN_TERM_NOT | CAIRN_TERM_OPTIONAL | CAIRN_TERM_INHERITED)) ||
                    is_alternative(query->terms, index);
    query->lending |= term->flags & (CAIRN_TERM_FILTER | CAIRN_TERM_NOT) ? 0 : bit;
    query->writing |= term->flags & CAIRN_TERM_WRITE ? bit : 0;
    query->wild |= term->component == CAIRN_WILDCARD || term->target == CAIRN_WILDCARD ? bit : 0;
    query->upward |= term->flags & UPWARD_FLAGS ? bit : 0;
    query->elsewhere |= is_elsewhere ? bit : 0;
    query->required |= is_elsewhere || may_lack ? 0 : bit;
    if (!is_elsewhere && !term->target) {
        query->skipped_traits &=
            term->component == CAIRN_PREFAB ? ~(uint32_t)CAIRN_TRAIT_PREFAB : ~0U;
        query->skipped_traits &=
            term->component == CAIRN_DISABLED ? ~(uint32_t)CAIRN_TRAIT_DISABLED : ~0U;
    }
}

static void leave_world(cairn_dependent *dependent) {
    cairn_query *query = (cairn_query *)dependent;
    cairn_split_close(query);
    for (cairn_walk *walk = query->walks; walk; walk = walk->next) {
        cairn_walk_close(walk);
    }
    cairn_dependent_detach(dependent);
}

/* No transaction starts during a split, so one that is open began inside. */
static void leave_transaction(cairn_dependent *dependent) {
    cairn_query *query = (cairn_query *)dependent;
    cairn_split_close(query);
    for (cairn_walk *walk = query->walks; walk; walk = walk->next) {
        if (walk->is_in_transaction) {
            cairn_walk_close(walk);
        }
    }
}

static const cairn_dependent_events query_events = {.world_ends = leave_world,
                                                    .transaction_ends = leave_transaction};

cairn_status cairn_query_new(cairn_world *world, const cairn_query_desc *desc,
                             cairn_query **query) {
    *query = NULL;
    cairn_query_desc local;
    size_t count = 0;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &local, &world->error));
    CAIRN_TRY(check_desc(world, &local, &count));
    cairn_query *made =
        cairn_allocate_zeroed(&world->allocator, 1, sizeof *made + (count * sizeof(cairn_term)));
    if (!made) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    made->allocator = world->allocator;
    made->is_parents_first = local.flags & CAIRN_QUERY_PARENTS_FIRST;
    made->skipped_traits = (local.flags & CAIRN_QUERY_PREFABS ? 0U : CAIRN_TRAIT_PREFAB) |
                           (local.flags & CAIRN_QUERY_DISABLED ? 0U : CAIRN_TRAIT_DISABLED);
    for (size_t i = 0; i < count; i++) {
        add_term(made, &local.terms[i]);
    }
    cairn_dependent_attach(world, &made->dependent, &query_events);
    *query = made;
    return CAIRN_OK;
}

void cairn_query_free(cairn_query *query) {
    if (!query) {
        return;
    }
    if (query->dependent.world) {
        leave_world(&query->dependent);
    }
    while (query->walks) {
        cairn_walk *walk = query->walks;
        query->walks = walk->next;
        cairn_walk_free(walk);
    }
    cairn_split_free(query);
    cairn_allocator allocator = query->allocator;
    cairn_deallocate(&allocator, (void *)query->candidates.tables.items);
    cairn_deallocate(&allocator, query);
}
