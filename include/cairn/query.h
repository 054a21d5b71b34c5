/* Visiting the entities of the built-in world that match a list of terms.
 *
 *     cairn_query_desc desc = CAIRN_DESC(cairn_query_desc, .terms = {
 *         {.component = position, .flags = CAIRN_TERM_WRITE}, {.component = velocity}});
 *     cairn_query_new(world, &desc, &query);
 *
 *     cairn_iterator it = cairn_query_iterate(query);
 *     while (cairn_iterator_next(&it)) {
 *         Position *p = cairn_field_mutable(&it, 0, sizeof *p);
 *         const Velocity *v = cairn_field(&it, 1, sizeof *v);
 *         for (size_t i = 0; i < it.count; i++) {
 *             p[i].x += v[i].x;
 *         }
 *     }
 *
 * A loop locks the tables that it visits or lends from: a call that would add a row to one or take
 * a row from it fails with CAIRN_ERROR_STATE. Record such changes in a stage (cairn/stage.h).
 * Failures are explained by cairn_world_error. */
#ifndef CAIRN_QUERY_H
#define CAIRN_QUERY_H

#include "cairn/world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Queries ---- */

/* Without flags, a term asks for a part that the entity owns, and reads its value. */
enum {
    CAIRN_TERM_WRITE = 1 << 0,  /* It also writes the value. */
    CAIRN_TERM_FILTER = 1 << 1, /* It neither reads nor writes the value. */

    CAIRN_TERM_NOT = 1 << 2,      /* The part must be absent. */
    CAIRN_TERM_OPTIONAL = 1 << 3, /* It may be absent. */
    CAIRN_TERM_OR = 1 << 4,       /* This term or the next must match. Each has its own field. */

    CAIRN_TERM_INHERITED = 1 << 5, /* A part inherited from a base counts too. It cannot write. */
    CAIRN_TERM_PARENT = 1 << 6,    /* The part is the parent's, not the entity's. */
    CAIRN_TERM_ANCESTOR = 1 << 7   /* The part is that of the nearest ancestor that has it. */
};

/* Either side of a pair may be CAIRN_WILDCARD. An entity is then visited once for each pair that
 * fits, or for each combination if several terms have wildcards. */
typedef struct cairn_term {
    cairn_entity component; /* A tag, a type or a relationship. */
    cairn_entity target;    /* Zero unless the part is a pair. */
    cairn_entity source;    /* If not zero, the part is this entity's, as a singleton is. */
    uint32_t flags;
} cairn_term;

enum {
    CAIRN_QUERY_PREFABS = 1 << 0,      /* Visit prefabs too, as a term for CAIRN_PREFAB does. */
    CAIRN_QUERY_DISABLED = 1 << 1,     /* The same for CAIRN_DISABLED. */
    CAIRN_QUERY_PARENTS_FIRST = 1 << 2 /* Visit an entity in a later step than its ancestors. */
};

#define CAIRN_MAX_TERMS 32

typedef struct cairn_query_desc {
    size_t struct_size;
    cairn_term terms[CAIRN_MAX_TERMS]; /* Up to the first that is all zero. */
    uint32_t flags;
} cairn_query_desc;

typedef struct cairn_query cairn_query;

/* Makes a query that remembers which tables match. A term whose entity is later deleted acts as
 * one for a part that nothing has. A query may be freed before or after its world; either ends its
 * loops, whose iterators must not be used once the query is freed. */
CAIRN_API cairn_status cairn_query_new(cairn_world *world, const cairn_query_desc *desc,
                                       cairn_query **query);
CAIRN_API void cairn_query_free(cairn_query *query);

typedef enum cairn_access {
    CAIRN_ACCESS_NONE,
    CAIRN_ACCESS_READ,
    CAIRN_ACCESS_WRITE
} cairn_access;

/* The most that the query does with the values of a part, which may have wildcards. */
CAIRN_API cairn_access cairn_query_access(const cairn_query *query, cairn_entity component,
                                          cairn_entity target);

/* Whether one writes what the other reads or writes, so that they must not run at once. */
CAIRN_API bool cairn_query_conflicts(const cairn_query *query, const cairn_query *other);

/* ---- Loops ---- */

/* One loop over a query. Each step is a run of entities whose values lie side by side. */
typedef struct cairn_iterator {
    size_t count;
    const cairn_entity *entities;
    cairn_status status;         /* The first failure, which also ends the loop. */
    struct cairn_cursor *cursor; /* The library's. A copy of an iterator must not be used. */
} cairn_iterator;

/* Loops may nest, also over one query. A loop that starts or steps between a host's `begin` and
 * `end`, as in a component's default, must end there too, or that `end` may fail it with
 * CAIRN_ERROR_STATE. The NULL that a failed cairn_query_new leaves gives a loop that has failed. */
CAIRN_API cairn_iterator cairn_query_iterate(cairn_query *query);

/* A loop over a query that lasts only as long as the loop. */
CAIRN_API cairn_iterator cairn_query_once(cairn_world *world, const cairn_query_desc *desc);

/* Takes the next step, or ends the loop and returns false. */
CAIRN_API bool cairn_iterator_next(cairn_iterator *it);

/* Ends a loop early, and does nothing to one that has ended. Without it, the loop's tables
 * stay locked until the query is freed, and a one-off query is never freed. */
CAIRN_API void cairn_iterator_stop(cairn_iterator *it);

/* ---- Fields: what each term, counted from zero, has found in this step ---- */

/* `count` values, or a single one that the run shares if cairn_field_source is not zero. NULL if
 * the term did not match. NULL too, and a failure of the loop, if `size` is not the type's or the
 * term does not have the access. */
CAIRN_API const void *cairn_field(cairn_iterator *it, size_t term, size_t size);
CAIRN_API void *cairn_field_mutable(cairn_iterator *it, size_t term, size_t size);

/* The value for `it->entities[row]`, shared or not. */
CAIRN_API const void *cairn_field_at(cairn_iterator *it, size_t term, size_t size, size_t row);

/* The part that matched, without wildcards. All zero if none did. */
CAIRN_API cairn_part cairn_field_part(const cairn_iterator *it, size_t term);

/* The base, ancestor or source that has the part. Zero if each entity has its own, or none. */
CAIRN_API cairn_entity cairn_field_source(const cairn_iterator *it, size_t term);

/* ---- Threads ---- */

#define CAIRN_MAX_SHARES 1024

/* Cuts one loop into `count` consecutive shares of nearly equal size, each for any one thread.
 * Until the join, those threads may use their share, a stage of their own and the calls that take
 * a const world, and nothing may change the world. A query whose shares could reach a value that
 * another writes is refused. To run several queries at once, split all before any thread starts. */
CAIRN_API cairn_status cairn_query_split(cairn_query *query, size_t count, cairn_iterator *shares);

/* Ends the shares, finished or not, once no thread uses them. Returns the first one's failure. */
CAIRN_API cairn_status cairn_query_join(cairn_query *query);

#ifdef __cplusplus
}

/* An iterator that ends its loop when it goes out of scope. */
struct cairn_loop : cairn_iterator {
    explicit cairn_loop(const cairn_iterator &started) : cairn_iterator(started) {
    }
    cairn_loop(const cairn_loop &) = delete;
    cairn_loop &operator=(const cairn_loop &) = delete;
    ~cairn_loop() {
        cairn_iterator_stop(this);
    }
};
#endif

/* A loop that `break` may leave, and in C++ also `return` or an exception:
 *
 *     CAIRN_EACH(it, cairn_query_iterate(query)) { ... } */
/* NOLINTBEGIN(bugprone-macro-parentheses): `it` is a name that is being declared. */
#ifdef __cplusplus
#define CAIRN_EACH(it, started) for (cairn_loop it(started); cairn_iterator_next(&it);)
#else
#define CAIRN_EACH(it, started)                                                                    \
    for (cairn_iterator it = (started); it.cursor; cairn_iterator_stop(&it))                       \
        while (cairn_iterator_next(&it))
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
