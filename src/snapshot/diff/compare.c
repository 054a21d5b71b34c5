/* Turns the differences between two blocks of one entity into fields. */
#include "snapshot/diff/compare.h"

#include "snapshot/diff/layouts.h"
#include "snapshot/diff/values.h"

/* The parts of one side that are still to be compared. */
typedef struct span {
    const cairn_diff_part *parts;
    size_t count;
} span;

/* The parts of one relationship that only one side has. */
typedef struct leftovers {
    const cairn_diff_part *last;
    size_t count;
} leftovers;

static cairn_id to_later_id(const void *run, const cairn_id *id) {
    return *cairn_diff_later_id(run, id);
}

cairn_diff_comparer cairn_diff_comparer_open(cairn_diff_run *run, cairn_arena *results,
                                             bool may_scan) {
    return (cairn_diff_comparer){
        .fields = cairn_diff_fields_open(run, results, may_scan),
        .parts = {{.run = run, .renumber = run->ids_changed ? to_later_id : NULL, .context = run},
                  {.run = run}}};
}

void cairn_diff_comparer_close(cairn_diff_comparer *comparer) {
    cairn_diff_parts_free(&comparer->parts[CAIRN_DIFF_BEFORE]);
    cairn_diff_parts_free(&comparer->parts[CAIRN_DIFF_AFTER]);
    cairn_deallocate(&comparer->fields.run->allocator, comparer->shifts.items);
    cairn_diff_fields_close(&comparer->fields);
}

cairn_status cairn_diff_append_path(cairn_diff_fields *fields, cairn_diff_side side,
                                    const cairn_id *id, cairn_buffer *out) {
    cairn_bytes path;
    CAIRN_TRY(cairn_diff_path(&fields->paths, side, id, &path));
    cairn_buffer_append(out, path.data, path.size);
    return CAIRN_OK;
}

static const char *prefix_of(cairn_mark mark) {
    if (mark == CAIRN_MARK_OVERRIDE) {
        return "auto_override|";
    }
    return mark == CAIRN_MARK_OFF ? "off|" : "";
}

cairn_status cairn_diff_enter_named_part(cairn_diff_fields *fields, cairn_diff_side side,
                                         const cairn_diff_part *part, const cairn_id *target) {
    cairn_buffer *name = &fields->part;
    cairn_diff_enter_part(fields, prefix_of(part->mark));
    if (cairn_id_is_none(&part->second)) {
        return cairn_diff_append_path(fields, side, &part->first, name);
    }
    cairn_buffer_append_byte(name, '(');
    CAIRN_TRY(cairn_diff_append_path(fields, side, &part->first, name));
    cairn_buffer_append_text(name, target ? "," : ",*");
    if (target) {
        CAIRN_TRY(cairn_diff_append_path(fields, side, target, name));
    }
    cairn_buffer_append_byte(name, ')');
    return CAIRN_OK;
}

static cairn_diff_value value_of(const cairn_diff_part *part) {
    static const uint8_t present = CAIRN_CBOR_TRUE;
    if (part && part->layout) {
        return (cairn_diff_value){part->layout->layout, part->value};
    }
    return (cairn_diff_value){cairn_layout_of_kind(CAIRN_KIND_BOOL), {&present, part ? 1 : 0}};
}

static cairn_status compare_part(cairn_diff_fields *fields, const cairn_diff_part *before,
                                 const cairn_diff_part *after) {
    cairn_diff_value earlier = value_of(before);
    cairn_diff_value later = value_of(after);
    if (cairn_bytes_equal(earlier.bytes, later.bytes)) {
        return CAIRN_OK;
    }
    const cairn_diff_part *named = after ? after : before;
    CAIRN_TRY(cairn_diff_enter_named_part(fields, after ? CAIRN_DIFF_AFTER : CAIRN_DIFF_BEFORE,
                                          named, &named->second));
    return cairn_diff_compare_values(fields, earlier, later);
}

static cairn_status add_ids(cairn_diff_fields *fields, cairn_kind kind, const cairn_id *before,
                            const cairn_id *after) {
    uint8_t encoded[CAIRN_DIFF_SIDES][CAIRN_CBOR_ID_SIZE];
    (void)cairn_cbor_put_id(encoded[CAIRN_DIFF_BEFORE], before);
    (void)cairn_cbor_put_id(encoded[CAIRN_DIFF_AFTER], after);
    const cairn_layout *layout = cairn_layout_of_kind(kind);
    return cairn_diff_add_field(
        fields, (cairn_diff_value){layout, {encoded[CAIRN_DIFF_BEFORE], CAIRN_CBOR_ID_SIZE}},
        (cairn_diff_value){layout, {encoded[CAIRN_DIFF_AFTER], CAIRN_CBOR_ID_SIZE}});
}

/* Takes the part with the lowest target from whichever sides have it. False when none is left. */
static bool take_next(span *before, span *after, const cairn_diff_part **earlier,
                      const cairn_diff_part **later) {
    int order = before->count && after->count
                    ? cairn_id_compare(&before->parts->second, &after->parts->second)
                    : 0;
    *earlier = before->count && order <= 0 ? before->parts++ : NULL;
    *later = after->count && order >= 0 ? after->parts++ : NULL;
    before->count -= *earlier != NULL;
    after->count -= *later != NULL;
    return *earlier || *later;
}

/* A pair whose value has its target's type is a different thing with another target. */
static bool is_one_retargetable_pair(const cairn_diff_run *run, leftovers left) {
    const cairn_diff_part *part = left.last;
    if (!part || left.count > 1 || cairn_id_is_none(&part->second)) {
        return false;
    }
    return !part->layout ||
           cairn_id_equal(cairn_diff_later_id(run, &part->layout->layout->id), &part->first);
}

/* Compares the parts that have one mark and one first id. Exactly one pair lost for exactly one
 * gained is a changed target. */
static cairn_status compare_relationship(cairn_diff_fields *fields, span before, span after) {
    const cairn_diff_part *earlier;
    const cairn_diff_part *later;
    leftovers lost = {0};
    leftovers gained = {0};
    for (span a = before, b = after; take_next(&a, &b, &earlier, &later);) {
        lost = later ? lost : (leftovers){earlier, lost.count + 1};
        gained = earlier ? gained : (leftovers){later, gained.count + 1};
    }
    bool retargeted = is_one_retargetable_pair(fields->run, lost) &&
                      is_one_retargetable_pair(fields->run, gained);
    if (retargeted) {
        CAIRN_TRY(cairn_diff_enter_named_part(fields, CAIRN_DIFF_AFTER, gained.last, NULL));
        CAIRN_TRY(add_ids(fields, CAIRN_KIND_ENTITY, &lost.last->second, &gained.last->second));
        CAIRN_TRY(compare_part(fields, lost.last, gained.last));
    }
    while (take_next(&before, &after, &earlier, &later)) {
        if (!retargeted || (earlier && later)) {
            CAIRN_TRY(compare_part(fields, earlier, later));
        }
    }
    return CAIRN_OK;
}

static span take_relationship(span *rest, const cairn_diff_part *like) {
    span taken = {rest->parts, 0};
    while (rest->count && cairn_diff_order_relationships(rest->parts, like) == 0) {
        rest->parts++;
        rest->count--;
        taken.count++;
    }
    return taken;
}

static cairn_status read_parts(cairn_diff_comparer *comparer, cairn_diff_side side,
                               const cairn_entity_block *block, span *all) {
    cairn_diff_parts *parts = &comparer->parts[side];
    cairn_status status = cairn_diff_parts_read(parts, block);
    if (status != CAIRN_OK) {
        cairn_diff_paths_blame(&comparer->fields.paths, side, block->id, parts->refused_type);
    }
    *all = (span){parts->list.items, parts->list.count};
    return status;
}

cairn_status cairn_diff_compare_parts(cairn_diff_comparer *comparer,
                                      const cairn_entity_block *before,
                                      const cairn_entity_block *after) {
    CAIRN_TRY(cairn_diff_compare_layouts(&comparer->fields, before->layout, after->layout));
    if (cairn_diff_same_sections(before, after)) {
        return CAIRN_OK;
    }
    span earlier;
    span later;
    CAIRN_TRY(read_parts(comparer, CAIRN_DIFF_BEFORE, before, &earlier));
    CAIRN_TRY(read_parts(comparer, CAIRN_DIFF_AFTER, after, &later));
    while (earlier.count || later.count) {
        bool earlier_first =
            !later.count ||
            (earlier.count && cairn_diff_order_relationships(earlier.parts, later.parts) < 0);
        const cairn_diff_part *first = earlier_first ? earlier.parts : later.parts;
        CAIRN_TRY(compare_relationship(&comparer->fields, take_relationship(&earlier, first),
                                       take_relationship(&later, first)));
    }
    return CAIRN_OK;
}

static cairn_status add_shift(cairn_diff_fields *fields, const cairn_diff_shift *shift) {
    uint8_t encoded[CAIRN_DIFF_SIDES][CAIRN_CBOR_MAX_HEAD_SIZE];
    cairn_diff_value positions[CAIRN_DIFF_SIDES];
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        uint8_t *start = encoded[side];
        uint8_t *end = cairn_cbor_put_head(start, CAIRN_CBOR_UNSIGNED, shift->positions[side]);
        positions[side] = (cairn_diff_value){cairn_layout_of_kind(CAIRN_KIND_U64),
                                             {start, (size_t)(end - start)}};
    }
    cairn_diff_enter_part(fields, "order");
    CAIRN_TRY(cairn_diff_append_path(fields, CAIRN_DIFF_AFTER, &shift->child, &fields->member));
    return cairn_diff_add_field(fields, positions[CAIRN_DIFF_BEFORE], positions[CAIRN_DIFF_AFTER]);
}

static bool is_chunked(cairn_bytes order) {
    return order.size && order.data[0] == CAIRN_CBOR_LINK;
}

cairn_status cairn_diff_compare_orders(cairn_diff_comparer *comparer, const cairn_diff_node *parent,
                                       cairn_bytes before, cairn_bytes after) {
    cairn_diff_fields *fields = &comparer->fields;
    if (fields->run->limit && is_chunked(before) && is_chunked(after)) {
        /* Positions would take every chunk. */
        cairn_diff_enter_part(fields, "order");
        return cairn_bytes_equal(before, after)
                   ? CAIRN_OK
                   : cairn_diff_add_field(fields, (cairn_diff_value){NULL, before},
                                          (cairn_diff_value){NULL, after});
    }
    if (fields->run->limit && (is_chunked(before) || is_chunked(after))) {
        return CAIRN_OK; /* They have other children, which are reported. */
    }
    CAIRN_TRY(cairn_diff_find_shifts(fields->run, before, after, &comparer->shifts));
    if (comparer->shifts.count) {
        CAIRN_TRY(cairn_diff_paths_learn_children(&fields->paths, parent));
    }
    for (size_t i = 0; i < comparer->shifts.count; i++) {
        CAIRN_TRY(add_shift(fields, &comparer->shifts.items[i]));
    }
    return CAIRN_OK;
}

cairn_status cairn_diff_compare_ids(cairn_diff_comparer *comparer, const cairn_id *before,
                                    const cairn_id *after) {
    if (cairn_id_equal(before, after)) {
        return CAIRN_OK;
    }
    cairn_diff_enter_part(&comparer->fields, "id");
    return add_ids(&comparer->fields, CAIRN_KIND_BYTES, before, after);
}
