/* The parts that a run of entities share, worked out once into the bytes around their values. */
#ifndef CAIRN_SNAPSHOT_WRITE_PLAN_H
#define CAIRN_SNAPSHOT_WRITE_PLAN_H

#include "base/index.h"
#include "schema/codec.h"
#include "snapshot/block.h"
#include "snapshot/write/outline.h"

typedef struct cairn_saved_type {
    uint32_t node;
    const cairn_layout *layout;
    const cairn_codec *codec;
    cairn_digest hash;
} cairn_saved_type;

/* A value, and the constant bytes from its end to the next value or the end of the section. */
typedef struct cairn_plan_step {
    const cairn_codec *codec;
    size_t column;
    cairn_bytes after;
} cairn_plan_step;

typedef struct cairn_section_plan {
    cairn_bytes head; /* Up to the first value: so all of a section that has none. */
    const cairn_plan_step *steps;
    size_t step_count;
} cairn_section_plan;

typedef struct cairn_plan {
    uint64_t shape;
    bool omits_rules;
    bool is_prefab;
    bool is_ordered;
    cairn_section_plan sections[CAIRN_SECTION_COUNT];
} cairn_plan;

/* Start from the outline, the writer and the arena's allocator. */
typedef struct cairn_planner {
    cairn_outline *outline;
    cairn_block_writer *writer;
    cairn_arena arena;
    CAIRN_ARRAY(const cairn_plan *) plans;
    cairn_index plans_by_shape;
    CAIRN_ARRAY(const cairn_saved_type *) types;
    cairn_index types_by_node;
} cairn_planner;

void cairn_planner_free(cairn_planner *planner);

/* Both may write a layout's block, so no other block may be under way. A new plan tells the outline
 * what its parts use and mention. */
cairn_status cairn_planner_type(cairn_planner *planner, uint32_t node,
                                const cairn_saved_type **type);
cairn_status cairn_planner_plan(cairn_planner *planner, const cairn_batch *batch, bool omits_rules,
                                const cairn_plan **plan);

#endif
