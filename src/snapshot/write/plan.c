/* The parts that a run of entities share, worked out once into the bytes around their values. */
#include "snapshot/write/plan.h"

#include "base/hash.h"
#include "base/sort.h"
#include "host/path.h"
#include "schema/record.h"

static cairn_status describe_type(cairn_planner *planner, cairn_saved_type *type) {
    const cairn_outline *outline = planner->outline;
    const cairn_node *node = &outline->nodes.items[type->node];
    type->layout = cairn_host_describe(&outline->host, node->entity).layout;
    if (!type->layout || !cairn_id_equal(&type->layout->id, &node->id)) {
        return CAIRN_FAIL(outline->error, CAIRN_ERROR_LAYOUT,
                          "the host gives this type no layout with its id");
    }
    CAIRN_TRY(cairn_codec_compile(&planner->arena, type->layout, &type->codec, outline->error));
    cairn_layout_write_record(type->layout, &planner->writer->pending);
    cairn_block_writer_end(planner->writer, &type->hash);
    return cairn_block_writer_flush(planner->writer);
}

cairn_status cairn_planner_type(cairn_planner *planner, uint32_t node,
                                const cairn_saved_type **type) {
    const cairn_outline *outline = planner->outline;
    const cairn_allocator *allocator = &planner->arena.allocator;
    uint32_t hash = cairn_hash_integer(node);
    cairn_index_search search = cairn_index_find(&planner->types_by_node, hash);
    for (uint32_t item; cairn_index_next(&planner->types_by_node, &search, &item);) {
        if (planner->types.items[item]->node == node) {
            *type = planner->types.items[item];
            return CAIRN_OK;
        }
    }
    cairn_saved_type *made = cairn_arena_allocate(&planner->arena, 1, sizeof *made);
    if (!made || !CAIRN_PUSH(allocator, &planner->types, made) ||
        !cairn_index_add(allocator, &planner->types_by_node, hash,
                         (uint32_t)planner->types.count - 1)) {
        return CAIRN_FAIL_MEMORY(outline->error);
    }
    made->node = node;
    *type = made;
    cairn_status status = describe_type(planner, made);
    if (status != CAIRN_OK) {
        cairn_error_in_host_entity(outline->error, &outline->host,
                                   outline->nodes.items[node].entity);
    }
    return status;
}

/* A column that is saved. The bytes of `key` sort it into its place in the block. */
typedef struct planned_part {
    struct {
        uint8_t section;
        cairn_id first;
        cairn_id second; /* None unless it is a pair. */
    } key;
    const cairn_saved_type *type;
    size_t column;
} planned_part;

typedef struct plan_draft {
    cairn_planner *planner;
    cairn_plan *plan;
    planned_part *parts;
    uint32_t *sorted;
    size_t count;
    cairn_buffer bytes;
} plan_draft;

static cairn_section section_of(const cairn_known_entities *known, const cairn_column *column) {
    if (column->mark != CAIRN_MARK_NONE) {
        return column->mark == CAIRN_MARK_OFF ? CAIRN_SECTION_OFF : CAIRN_SECTION_OVERRIDES;
    }
    if (column->part.second) {
        return column->part.first == known->is_a ? CAIRN_SECTION_BASES : CAIRN_SECTION_PAIRS;
    }
    return column->type ? CAIRN_SECTION_COMPONENTS : CAIRN_SECTION_TAGS;
}

static cairn_status draft_column(plan_draft *draft, const cairn_batch *batch, size_t index) {
    cairn_outline *outline = draft->planner->outline;
    const cairn_column *column = &batch->columns[index];
    cairn_section section = section_of(&outline->known, column);
    uint32_t first = cairn_outline_find(outline, column->part.first);
    uint32_t second = column->part.second ? cairn_outline_find(outline, column->part.second) : 0;
    uint32_t type = 0;
    if (column->type && (section == CAIRN_SECTION_PAIRS || section == CAIRN_SECTION_COMPONENTS)) {
        type = column->type == column->part.first ? first : second;
    }
    if (!first || (column->part.second && !second) || cairn_outline_is_ephemeral(outline, first) ||
        cairn_outline_is_ephemeral(outline, type) ||
        (draft->plan->omits_rules && cairn_outline_is_rule(outline, column))) {
        return outline->status;
    }

    cairn_outline_define(outline, section == CAIRN_SECTION_BASES ? second : first);
    cairn_outline_define(outline, type);
    cairn_outline_mention(outline, second);
    if (section == CAIRN_SECTION_TAGS) {
        draft->plan->is_prefab |= column->part.first == outline->known.prefab;
        draft->plan->is_ordered |= column->part.first == outline->known.ordered_children;
    }
    planned_part *part = &draft->parts[draft->count];
    *part = (planned_part){
        {(uint8_t)section, outline->nodes.items[first].id, outline->nodes.items[second].id},
        NULL,
        index};
    draft->count++;
    CAIRN_TRY(outline->status);
    return type ? cairn_planner_type(draft->planner, type, &part->type) : CAIRN_OK;
}

static cairn_bytes part_key(void *context, uint32_t item) {
    const planned_part *parts = context;
    return cairn_bytes_at(&parts[item].key, sizeof parts[item].key);
}

/* Writes an entry of a section, up to its value. */
static void write_entry(const planned_part *part, cairn_buffer *out) {
    cairn_section section = (cairn_section)part->key.section;
    if (section == CAIRN_SECTION_TAGS || section == CAIRN_SECTION_BASES) {
        cairn_cbor_write_id(out,
                            section == CAIRN_SECTION_TAGS ? &part->key.first : &part->key.second);
        return;
    }
    bool has_first = section != CAIRN_SECTION_COMPONENTS;
    bool has_second = !cairn_id_is_none(&part->key.second);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST,
                          (unsigned)has_first + has_second + (part->type ? 2U : 0U));
    if (has_first) {
        cairn_cbor_write_id(out, &part->key.first);
    }
    if (has_second) {
        cairn_cbor_write_id(out, &part->key.second);
    }
    if (part->type) {
        cairn_cbor_write_link(out, &part->type->hash);
    }
}

static bool keep_bytes(plan_draft *draft, cairn_bytes *kept) {
    const char *copy = cairn_arena_copy(&draft->planner->arena, cairn_buffer_bytes(&draft->bytes));
    *kept = cairn_bytes_at(copy, draft->bytes.size);
    draft->bytes.size = 0;
    return copy && !draft->bytes.failed;
}

static bool plan_section(plan_draft *draft, const uint32_t *items, size_t count,
                         cairn_section_plan *section) {
    size_t value_count = 0;
    for (size_t i = 0; i < count; i++) {
        value_count += draft->parts[items[i]].type != NULL;
    }
    cairn_plan_step *steps =
        cairn_arena_allocate(&draft->planner->arena, value_count, sizeof *steps);
    if (!steps) {
        return false;
    }
    section->steps = steps;
    cairn_bytes *constant = &section->head;
    cairn_cbor_write_head(&draft->bytes, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        const planned_part *part = &draft->parts[items[i]];
        write_entry(part, &draft->bytes);
        if (part->type) {
            if (!keep_bytes(draft, constant)) {
                return false;
            }
            cairn_plan_step *step = &steps[section->step_count++];
            *step = (cairn_plan_step){.codec = part->type->codec, .column = part->column};
            constant = &step->after;
        }
    }
    return keep_bytes(draft, constant);
}

static cairn_status draft_plan(plan_draft *draft, const cairn_batch *batch) {
    cairn_error *error = draft->planner->outline->error;
    for (size_t i = 0; i < batch->column_count; i++) {
        CAIRN_TRY(draft_column(draft, batch, i));
    }
    if (!cairn_sort_numbers_by_key(&draft->bytes.allocator, draft->sorted, draft->count, part_key,
                                   draft->parts)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    for (size_t first = 0, end = 0; first < draft->count; first = end) {
        uint8_t section = draft->parts[draft->sorted[first]].key.section;
        while (end < draft->count && draft->parts[draft->sorted[end]].key.section == section) {
            end++;
        }
        if (!plan_section(draft, draft->sorted + first, end - first,
                          &draft->plan->sections[section])) {
            return CAIRN_FAIL_MEMORY(error);
        }
    }
    return CAIRN_OK;
}

static cairn_status make_plan(cairn_planner *planner, const cairn_batch *batch, cairn_plan *plan) {
    const cairn_allocator *allocator = &planner->arena.allocator;
    plan_draft draft = {.planner = planner,
                        .plan = plan,
                        .parts =
                            cairn_allocate(allocator, batch->column_count, sizeof(planned_part)),
                        .sorted = cairn_allocate(allocator, batch->column_count, sizeof(uint32_t)),
                        .bytes = {.allocator = *allocator}};
    cairn_status status = draft.parts && draft.sorted ? draft_plan(&draft, batch)
                                                      : CAIRN_FAIL_MEMORY(planner->outline->error);
    cairn_buffer_free(&draft.bytes);
    cairn_deallocate(allocator, draft.sorted);
    cairn_deallocate(allocator, draft.parts);
    return status;
}

cairn_status cairn_planner_plan(cairn_planner *planner, const cairn_batch *batch, bool omits_rules,
                                const cairn_plan **plan) {
    const cairn_allocator *allocator = &planner->arena.allocator;
    uint32_t hash = cairn_hash_integer(batch->shape);
    cairn_index_search search = cairn_index_find(&planner->plans_by_shape, hash);
    for (uint32_t item; cairn_index_next(&planner->plans_by_shape, &search, &item);) {
        *plan = planner->plans.items[item];
        if ((*plan)->shape == batch->shape && (*plan)->omits_rules == omits_rules) {
            return CAIRN_OK;
        }
    }
    cairn_plan *made = cairn_arena_allocate(&planner->arena, 1, sizeof *made);
    if (!made || (batch->shape && !(CAIRN_PUSH(allocator, &planner->plans, made) &&
                                    cairn_index_add(allocator, &planner->plans_by_shape, hash,
                                                    (uint32_t)planner->plans.count - 1)))) {
        return CAIRN_FAIL_MEMORY(planner->outline->error);
    }
    made->shape = batch->shape;
    made->omits_rules = omits_rules;
    *plan = made;
    return make_plan(planner, batch, made);
}

void cairn_planner_free(cairn_planner *planner) {
    const cairn_allocator *allocator = &planner->arena.allocator;
    cairn_deallocate(allocator, planner->plans.items);
    cairn_deallocate(allocator, planner->types.items);
    cairn_index_free(allocator, &planner->plans_by_shape);
    cairn_index_free(allocator, &planner->types_by_node);
    cairn_arena_free(&planner->arena);
}
