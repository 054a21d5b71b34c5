/* Hashes the parts, the values and the children of an entity into features. */
#include "snapshot/diff/sketch.h"

#include "base/hash.h"
#include "snapshot/diff/sort.h"

static uint64_t fold_number(uint64_t hash, uint64_t number) {
    return cairn_hash_mix(cairn_hash_mix(hash + 0x9e3779b97f4a7c15U) ^ number);
}

uint64_t cairn_diff_fold(uint64_t hash, cairn_bytes bytes) {
    size_t at = 0;
    for (; bytes.size - at >= sizeof hash; at += sizeof hash) {
        hash = fold_number(hash, cairn_load_big_endian(bytes.data + at));
    }
    uint64_t rest = 1;
    for (; at < bytes.size; at++) {
        rest = rest << 8 | bytes.data[at];
    }
    return fold_number(hash, rest);
}

static uint64_t fold_id(uint64_t hash, const cairn_id *id) {
    return cairn_diff_fold(hash, cairn_bytes_at(id, sizeof *id));
}

/* Gives an entity the same id on both sides, as far as that can be known yet. */
static cairn_id neutral_id(const void *context, const cairn_id *id) {
    const cairn_diff_sketcher *sketcher = context;
    const cairn_diff_node *node =
        cairn_diff_nodes_find(&sketcher->parts.run->met[sketcher->side], id);
    if (!node) {
        return *id;
    }
    if (node->partner) {
        return sketcher->side == CAIRN_DIFF_BEFORE ? *node->partner->id : *id;
    }
    cairn_id stranger = {{0}};
    if (sketcher->strangers == CAIRN_DIFF_STRANGERS_BY_NAME) {
        cairn_store_big_endian(stranger.bytes, cairn_diff_fold(0, node->name));
    }
    return stranger;
}

static cairn_status add_feature(cairn_diff_sketcher *sketcher, uint64_t feature) {
    cairn_diff_run *run = sketcher->parts.run;
    return CAIRN_PUSH(&run->allocator, &sketcher->features, feature)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

static cairn_status add_to_shape(cairn_diff_sketcher *sketcher, uint64_t feature) {
    sketcher->shape += feature;
    return add_feature(sketcher, feature);
}

/* Adds each leaf of a checked value with its place. The ids in a layout record are left out. */
static cairn_status add_leaves(cairn_diff_sketcher *sketcher, uint64_t place, cairn_cursor *in,
                               bool is_record) {
    const uint8_t *start = in->at;
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind == CAIRN_ITEM_LIST || item.kind == CAIRN_ITEM_MAP) {
        for (size_t i = 0; i < item.as.count; i++) {
            uint64_t inner = item.kind == CAIRN_ITEM_MAP
                                 ? cairn_diff_fold(place, cairn_cbor_read_text(in))
                                 : fold_number(place, i);
            CAIRN_TRY(add_leaves(sketcher, inner, in, is_record));
        }
        return CAIRN_OK;
    }
    if (is_record && item.kind == CAIRN_ITEM_BYTES) {
        return CAIRN_OK;
    }
    return add_feature(sketcher,
                       cairn_diff_fold(place, cairn_bytes_at(start, (size_t)(in->at - start))));
}

static cairn_status add_content(cairn_diff_sketcher *sketcher, const cairn_diff_node *node) {
    cairn_diff_run *run = sketcher->parts.run;
    cairn_entity_block block = cairn_diff_node_block(node);
    sketcher->parts.renumber = neutral_id;
    sketcher->parts.context = sketcher;
    CAIRN_TRY(cairn_diff_parts_read(&sketcher->parts, &block));
    for (size_t i = 0; i < sketcher->parts.list.count; i++) {
        const cairn_diff_part *part = &sketcher->parts.list.items[i];
        uint64_t place = fold_id(fold_number(node->role, part->mark), &part->first);
        bool is_pair = !cairn_id_is_none(&part->second);
        CAIRN_TRY(add_to_shape(sketcher, place));
        if (is_pair) {
            CAIRN_TRY(add_feature(sketcher, fold_id(place, &part->second)));
        }
        if (part->layout) {
            cairn_cursor in = cairn_cursor_over(part->value, NULL);
            CAIRN_TRY(add_leaves(sketcher, place, &in, false));
        }
    }
    if (!block.layout) {
        return CAIRN_OK;
    }
    const cairn_stored_layout *own;
    CAIRN_TRY(
        cairn_stored_layouts_get(&run->layouts, &run->reader, block.layout, &own, run->error));
    cairn_cursor in = cairn_cursor_over(own->record, NULL);
    return add_leaves(sketcher, node->role, &in, true);
}

/* A child counts three times, so that one edited below still counts for its name and shape. */
static cairn_status add_child(cairn_diff_sketcher *sketcher, const cairn_diff_candidate *child) {
    uint64_t name = cairn_diff_fold(child->node->role, child->node->name);
    uint64_t shape = child->shape;
    uint64_t content = child->content;
    if (child->node->partner) {
        cairn_id id = neutral_id(sketcher, child->node->id);
        shape = fold_id(0, &id);
        content = shape;
    }
    CAIRN_TRY(add_to_shape(sketcher, name));
    CAIRN_TRY(add_to_shape(sketcher, fold_number(name, shape)));
    return add_feature(sketcher, fold_number(~name, content));
}

static cairn_bytes key_of_feature(const void *item, cairn_diff_key *room) {
    return cairn_diff_number_key(*(const uint64_t *)item, room);
}

cairn_status cairn_diff_sketch(cairn_diff_sketcher *sketcher, cairn_diff_candidate *candidate,
                               const cairn_diff_candidate *first_child) {
    cairn_diff_run *run = sketcher->parts.run;
    sketcher->features.count = 0;
    sketcher->shape = candidate->node->role;
    CAIRN_TRY(add_content(sketcher, candidate->node));
    for (const cairn_diff_candidate *child = first_child; child; child = child->next_sibling) {
        if (!child->node->incidental) {
            CAIRN_TRY(add_child(sketcher, child));
        }
    }
    CAIRN_TRY(CAIRN_DIFF_SORT(run, &sketcher->features, key_of_feature));
    size_t count = sketcher->features.count;
    uint64_t *features = cairn_arena_allocate(&sketcher->arena, count, sizeof *features);
    if (!features) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    candidate->features = features;
    candidate->feature_count = count;
    candidate->shape = sketcher->shape;
    candidate->content = 0;
    for (size_t i = 0; i < count; i++) {
        features[i] = sketcher->features.items[i];
        candidate->content += features[i];
    }
    return CAIRN_OK;
}

void cairn_diff_sketcher_free(cairn_diff_sketcher *sketcher) {
    cairn_deallocate(&sketcher->parts.run->allocator, sketcher->features.items);
    cairn_diff_parts_free(&sketcher->parts);
    cairn_arena_free(&sketcher->arena);
}
