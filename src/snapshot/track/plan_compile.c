/* Working a plan out from its columns. */
#include "base/copy.h"
#include "base/sort.h"
#include "schema/lifetime.h"
#include "snapshot/track/exclusions.h"
#include "snapshot/track/plan.h"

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

static cairn_section section_of(const cairn_known_entities *known, const cairn_column *column) {
    if (column->mark != CAIRN_MARK_NONE) {
        return column->mark == CAIRN_MARK_OFF ? CAIRN_SECTION_OFF : CAIRN_SECTION_OVERRIDES;
    }
    if (column->part.target) {
        return column->part.component == known->is_a ? CAIRN_SECTION_BASES : CAIRN_SECTION_PAIRS;
    }
    return column->type ? CAIRN_SECTION_COMPONENTS : CAIRN_SECTION_TAGS;
}

/* False if the column is not saved. */
static bool plan_column(cairn_tracker *tracker, cairn_plan *plan, size_t index,
                        planned_part *part) {
    const cairn_known_entities *known = &tracker->outline.known;
    const cairn_column *column = &plan->columns[index];
    cairn_section section = section_of(known, column);
    uint32_t first = cairn_node_find(tracker, column->part.component);
    uint32_t second = cairn_node_find(tracker, column->part.target);
    uint32_t type = 0;
    if (column->type && (section == CAIRN_SECTION_PAIRS || section == CAIRN_SECTION_COMPONENTS)) {
        type = column->type == column->part.component ? first : second;
    }
    if (!first || (column->part.target && !second) || cairn_node_is_ephemeral(tracker, first) ||
        cairn_node_is_ephemeral(tracker, type) ||
        (plan->omits_rules && cairn_column_is_rule(tracker, column))) {
        return false;
    }

    bool is_base = section == CAIRN_SECTION_BASES;
    if (!is_base) {
        plan->terms[plan->term_count++] = (cairn_plan_term){first, true};
    }
    if (second) {
        plan->terms[plan->term_count++] = (cairn_plan_term){second, is_base || second == type};
    }
    if (section == CAIRN_SECTION_TAGS) {
        plan->is_prefab |= column->part.component == known->prefab;
        plan->is_ordered |= column->part.component == known->ordered_children;
    }
    *part = (planned_part){{(uint8_t)section, *cairn_node_id(cairn_node_at(tracker, first)),
                            *cairn_node_id(cairn_node_at(tracker, second))},
                           NULL,
                           index};
    part->type = type ? cairn_node_type(tracker, type) : NULL;
    return true;
}

static cairn_bytes part_key(void *context, uint32_t item) {
    const planned_part *parts = context;
    return cairn_bytes_at(&parts[item].key, sizeof parts[item].key);
}

/* Writes an entry of a section, up to its value. */
static uint8_t *put_entry(uint8_t *at, const planned_part *part) {
    return cairn_section_put(at, (cairn_section)part->key.section, &part->key.first,
                             cairn_id_is_none(&part->key.second) ? NULL : &part->key.second,
                             part->type ? &part->type->hash : NULL);
}

static uint8_t *plan_section(cairn_plan *plan, uint8_t *at, const planned_part *parts,
                             const uint32_t *sorted, size_t count) {
    cairn_section_plan *section = &plan->sections[parts[*sorted].key.section];
    cairn_bytes *constant = &section->head;
    section->steps = plan->steps + plan->step_count;
    constant->data = at;
    at = cairn_cbor_put_head(at, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        const planned_part *part = &parts[sorted[i]];
        at = put_entry(at, part);
        constant->size = (size_t)(at - constant->data);
        if (part->type) {
            cairn_plan_step *step = &plan->steps[plan->step_count++];
            *step = (cairn_plan_step){part->type->codec, part->column, part->type->layout->size,
                                      cairn_bytes_at(at, 0)};
            section->step_count++;
            constant = &step->after;
        }
    }
    return at;
}

static void plan_opening(cairn_tracker *tracker, cairn_plan *plan) {
    size_t room = CAIRN_PADDING;
    for (size_t i = 0; i < plan->step_count; i++) {
        size_t value_room = cairn_codec_plain_room(plan->steps[i].codec);
        if (!value_room || plan->sections[CAIRN_SECTION_PAIRS].step_count) {
            return;
        }
        room += value_room + plan->steps[i].after.size;
    }
    cairn_entity_block block = {.id = &(cairn_id){{0}}};
    for (int section = 0; section < CAIRN_SECTION_COUNT; section++) {
        block.sections[section] = plan->sections[section].head;
    }
    cairn_entity_block_write(&block, &plan->opening);
    (void)cairn_tracker_got_memory(tracker, cairn_buffer_reserve(&plan->opening, CAIRN_PADDING));
    plan->room = room + plan->opening.size;
}

/* A callback may follow a pointer that Cairn knows nothing of. */
static bool has_callbacks(const cairn_layout *layout) {
    bool found = layout->kind == CAIRN_KIND_PROXY || layout->kind == CAIRN_KIND_CUSTOM ||
                 (layout->element && has_callbacks(layout->element));
    for (size_t i = 0; !found && i < layout->member_count; i++) {
        found = has_callbacks(layout->members[i].layout);
    }
    return found;
}

static size_t shadow_size(const planned_part *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        const cairn_layout *layout = parts[i].type ? parts[i].type->layout : NULL;
        if (layout && (!cairn_layout_is_plain(layout) || has_callbacks(layout))) {
            return 0;
        }
        size += layout ? layout->size : 0;
    }
    return size;
}

static void plan_parts(cairn_tracker *tracker, cairn_plan *plan, planned_part *parts,
                       uint32_t *sorted) {
    size_t count = 0;
    for (size_t i = 0; i < plan->column_count && tracker->outline.status == CAIRN_OK; i++) {
        count += plan_column(tracker, plan, i, &parts[count]);
    }
    uint8_t *at =
        cairn_buffer_reserve(&plan->constants, count * CAIRN_SECTION_ENTRY_ROOM + CAIRN_PADDING);
    if (tracker->outline.status != CAIRN_OK ||
        !cairn_tracker_got_memory(tracker,
                                  at && cairn_sort_numbers_by_key(&tracker->host.allocator, sorted,
                                                                  count, part_key, parts))) {
        return;
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && parts[sorted[end]].key.section == parts[sorted[first]].key.section) {
            end++;
        }
        at = plan_section(plan, at, parts, sorted + first, end - first);
    }
    plan_opening(tracker, plan);
    plan->shadow_size = tracker->watch ? shadow_size(parts, count) : 0;
}

void cairn_plan_compile(cairn_tracker *tracker, cairn_plan *plan) {
    const cairn_allocator *allocator = &tracker->host.allocator;
    planned_part *parts =
        cairn_allocate(allocator, plan->column_count, sizeof *parts + sizeof(uint32_t));
    if (cairn_tracker_got_memory(tracker, parts != NULL)) {
        plan_parts(tracker, plan, parts, (uint32_t *)(parts + plan->column_count));
    }
    cairn_deallocate(allocator, parts);
}
