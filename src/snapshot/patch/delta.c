/* Building and asking a delta. */
#include "snapshot/patch/delta.h"

#include "base/hash.h"
#include "schema/layout.h"

cairn_delta_record *cairn_delta_find(const cairn_delta *delta, const cairn_id *id) {
    cairn_index_search search = cairn_index_find(&delta->by_id, cairn_hash_id(id));
    for (uint32_t item; cairn_index_next(&delta->by_id, &search, &item);) {
        if (cairn_id_equal(&delta->records.items[item].id, id)) {
            return &delta->records.items[item];
        }
    }
    return NULL;
}

cairn_status cairn_delta_add_record(cairn_diff_run *run, cairn_delta *delta, const cairn_id *id,
                                    const cairn_delta_head *before, const cairn_delta_head *after) {
    cairn_delta_record record = {*id, {*before, *after}, delta->edits.count, 0};
    uint32_t item = (uint32_t)delta->records.count;
    return CAIRN_PUSH(&run->allocator, &delta->records, record) &&
                   cairn_index_add(&run->allocator, &delta->by_id, cairn_hash_id(&record.id), item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

cairn_status cairn_delta_add_edit(cairn_diff_run *run, cairn_delta *delta,
                                  const cairn_delta_edit *edit) {
    if (!CAIRN_PUSH(&run->allocator, &delta->edits, *edit)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    delta->records.items[delta->records.count - 1].edit_count++;
    return CAIRN_OK;
}

void cairn_delta_free(const cairn_allocator *allocator, cairn_delta *delta) {
    cairn_deallocate(allocator, delta->records.items);
    cairn_deallocate(allocator, delta->edits.items);
    cairn_index_free(allocator, &delta->by_id);
}

cairn_delta_edits cairn_delta_edits_of(const cairn_delta *delta, const cairn_delta_record *record) {
    if (!record || !record->edit_count) {
        return (cairn_delta_edits){NULL, 0};
    }
    return (cairn_delta_edits){delta->edits.items + record->first_edit, record->edit_count};
}

static bool lies_under(const cairn_delta_edit *edit, const cairn_delta_key *key,
                       cairn_bytes prefix) {
    return cairn_delta_compare_keys(&edit->key, key) == 0 && edit->path.size >= prefix.size &&
           cairn_bytes_equal(cairn_bytes_at(edit->path.data, prefix.size), prefix);
}

cairn_delta_edits cairn_delta_take(cairn_delta_edits *rest, const cairn_delta_key *key,
                                   cairn_bytes prefix) {
    cairn_delta_edits taken = {rest->items, 0};
    for (; rest->count && lies_under(rest->items, key, prefix); rest->count--) {
        rest->items++;
        taken.count++;
    }
    return taken;
}

int cairn_delta_compare_edits(const cairn_delta_edit *a, const cairn_delta_edit *b) {
    int order = cairn_delta_compare_keys(&a->key, &b->key);
    return order ? order : cairn_bytes_compare(a->path, b->path);
}

bool cairn_delta_covers(const cairn_delta_edit *outer, const cairn_delta_edit *inner) {
    return lies_under(inner, &outer->key, outer->path);
}

const cairn_layout *cairn_delta_layout(const cairn_delta_edit *edit, cairn_diff_side side) {
    const cairn_stored_layout *type = edit->values[side].type;
    if (edit->path.size) {
        return edit->leaf;
    }
    return type ? type->layout : NULL;
}

cairn_bytes cairn_delta_presence(void) {
    static const uint8_t present = CAIRN_CBOR_TRUE;
    return cairn_bytes_at(&present, 1);
}

bool cairn_delta_same_type(const cairn_stored_layout *a, const cairn_stored_layout *b) {
    return a == b || (a && b && memcmp(&a->hash, &b->hash, sizeof a->hash) == 0);
}

bool cairn_delta_same_head(const cairn_delta_head *a, const cairn_delta_head *b) {
    return a->role == b->role && cairn_id_equal(&a->parent, &b->parent) &&
           cairn_bytes_equal(a->name, b->name) && cairn_delta_same_type(a->layout, b->layout);
}

bool cairn_delta_changes(const cairn_delta_record *record) {
    return record->edit_count || !cairn_delta_same_head(&record->heads[CAIRN_DIFF_BEFORE],
                                                        &record->heads[CAIRN_DIFF_AFTER]);
}

typedef struct need_visitor {
    cairn_delta_need_fn *visit;
    void *context;
} need_visitor;

static cairn_status need(const need_visitor *visitor, const cairn_id *id, bool is_target) {
    return cairn_id_is_none(id) ? CAIRN_OK : visitor->visit(visitor->context, id, is_target);
}

static cairn_status need_type(void *context, const cairn_layout *type) {
    return need(context, &type->id, false);
}

static cairn_status visit_edit_needs(const cairn_diff_run *run, need_visitor *visitor,
                                     const cairn_delta_edit *edit) {
    /* Blocks list bases without their relationship, which so has no reference block. */
    if (!cairn_id_equal(&edit->key.first, &run->known.is_a)) {
        CAIRN_TRY(need(visitor, &edit->key.first, false));
    }
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        const cairn_stored_layout *type = edit->values[side].type;
        CAIRN_TRY(type ? need_type(visitor, type->layout) : CAIRN_OK);
    }
    return need(visitor, &edit->key.second, true);
}

cairn_status cairn_delta_visit_needs(const cairn_diff_run *run, const cairn_delta *delta,
                                     size_t record, cairn_delta_need_fn *visit, void *context) {
    need_visitor visitor = {visit, context};
    cairn_delta_record own = delta->records.items[record];
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        const cairn_delta_head *head = &own.heads[side];
        CAIRN_TRY(need(&visitor, &head->parent, false));
        if (head->layout) {
            CAIRN_TRY(cairn_layout_visit_types(head->layout->layout, need_type, &visitor));
        }
    }
    for (size_t i = 0; i < own.edit_count; i++) {
        cairn_delta_edit edit = delta->edits.items[own.first_edit + i];
        if (edit.key.aspect != CAIRN_DELTA_ORDER) {
            CAIRN_TRY(visit_edit_needs(run, &visitor, &edit));
        }
    }
    return CAIRN_OK;
}
