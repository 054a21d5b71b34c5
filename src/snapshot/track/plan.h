/* The parts that many entities share, worked out once into the bytes around their values. */
#ifndef CAIRN_SNAPSHOT_TRACK_PLAN_H
#define CAIRN_SNAPSHOT_TRACK_PLAN_H

#include "snapshot/track/nodes.h"

/* A value, and the constant bytes from its end to the next value or the end of the section. */
typedef struct cairn_plan_step {
    const cairn_codec *codec;
    size_t column;
    size_t size; /* In memory. */
    cairn_bytes after;
} cairn_plan_step;

typedef struct cairn_section_plan {
    cairn_bytes head; /* Up to the first value: so all of a section that has none. */
    const cairn_plan_step *steps;
    size_t step_count;
} cairn_section_plan;

/* An entity whose id a plan has. */
typedef struct cairn_plan_term {
    uint32_t node;
    bool is_definition;
} cairn_plan_term;

struct cairn_plan {
    /* What it is for. */
    cairn_column *columns;
    size_t column_count;
    bool omits_rules;
    uint32_t hash;

    bool has_rules; /* Some columns are rule pairs, which a type or member must omit. */
    bool is_prefab;
    bool is_ordered;
    bool is_idle; /* It is in `idle_plans`. */
    cairn_section_plan sections[CAIRN_SECTION_COUNT];
    cairn_plan_step *steps; /* Those of all the sections. */
    size_t step_count;
    cairn_plan_term *terms;
    size_t term_count;
    cairn_buffer constants;

    /* If all its values are components of plain numbers, the block of a node with no name and no
     * detail up to the first of them, and the most that the whole can take. Otherwise empty. */
    cairn_buffer opening;
    size_t room;

    size_t node_count; /* The selected nodes that have it. */

    /* A shadow is the bytes of a node's values as they were last hashed. There are none if the
     * bytes do not tell all, as for a string. */
    size_t shadow_size;
    cairn_buffer shadows;
    cairn_number_list free_shadows;
};

static inline cairn_plan *cairn_plan_at(const cairn_tracker *tracker, uint32_t plan) {
    return tracker->outline.plans.items[plan];
}

/* The plan for one entity of a batch, which is that of the others unless it `has_rules`. Zero on
 * failure. */
uint32_t cairn_plan_find(cairn_tracker *tracker, const cairn_batch *batch, size_t row);

bool cairn_plan_fits(const cairn_plan *plan, const cairn_batch *batch);

/* Gives a node another plan, or none, and counts what that uses. */
void cairn_plan_assign(cairn_tracker *tracker, uint32_t node, uint32_t plan);

/* The same for the first so many of these nodes that have had no plan and have no detail, where
 * another node has the plan already. Returns how many it took, which may always be none. */
size_t cairn_plan_assign_new(cairn_tracker *tracker, const uint32_t *nodes, size_t count,
                             uint32_t plan);

/* Frees the plans that no node has, since the entities that they name may change unwatched. */
void cairn_plans_free_idle(cairn_tracker *tracker);
void cairn_plans_free(cairn_tracker *tracker);

/* Fills in a new plan from its columns. */
void cairn_plan_compile(cairn_tracker *tracker, cairn_plan *plan);

static inline uint8_t *cairn_plan_shadow(const cairn_plan *plan, const cairn_node *node) {
    return plan->shadows.data + node->shadow * plan->shadow_size;
}

/* The first step whose value in a row differs from the node's shadow, or NULL. */
static inline const cairn_plan_step *cairn_plan_find_change(const cairn_plan *plan,
                                                            const cairn_node *node,
                                                            const cairn_column *columns,
                                                            size_t row) {
    const uint8_t *shadow = cairn_plan_shadow(plan, node);
    for (const cairn_plan_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (memcmp(shadow, cairn_column_value(&columns[step->column], row), step->size) != 0) {
            return step;
        }
        shadow += step->size;
    }
    return NULL;
}

#endif
