/* Making the patch between two roots. */
#include "ipld/cid.h"
#include "snapshot/diff/order.h"
#include "snapshot/diff/parts.h"
#include "snapshot/diff/walk.h"
#include "snapshot/patch/locate.h"
#include "snapshot/patch/split.h"

typedef struct maker {
    cairn_diff_run run;
    cairn_delta delta;
    cairn_locator locator;
    cairn_splitter splitter;
    cairn_diff_parts parts[CAIRN_DIFF_SIDES];
    cairn_diff_links links;
} maker;

static cairn_delta_key key_of(const cairn_diff_part *part) {
    return (cairn_delta_key){(uint8_t)part->mark, part->first, part->second};
}

static cairn_status add_part_edits(maker *self, const cairn_entity_block blocks[CAIRN_DIFF_SIDES]) {
    if (cairn_diff_same_sections(&blocks[CAIRN_DIFF_BEFORE], &blocks[CAIRN_DIFF_AFTER])) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_diff_parts_read(&self->parts[CAIRN_DIFF_BEFORE], &blocks[CAIRN_DIFF_BEFORE]));
    CAIRN_TRY(cairn_diff_parts_read(&self->parts[CAIRN_DIFF_AFTER], &blocks[CAIRN_DIFF_AFTER]));
    static const cairn_delta_key end = {.aspect = UINT8_MAX};
    for (size_t next[CAIRN_DIFF_SIDES] = {0};;) {
        cairn_delta_key keys[CAIRN_DIFF_SIDES];
        for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
            const cairn_diff_parts *parts = &self->parts[side];
            keys[side] =
                next[side] < parts->list.count ? key_of(&parts->list.items[next[side]]) : end;
        }
        int order = cairn_delta_compare_keys(&keys[CAIRN_DIFF_BEFORE], &keys[CAIRN_DIFF_AFTER]);
        cairn_delta_edit edit = {.key = keys[order <= 0 ? CAIRN_DIFF_BEFORE : CAIRN_DIFF_AFTER]};
        if (edit.key.aspect == end.aspect) {
            return CAIRN_OK;
        }
        for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
            if (cairn_delta_compare_keys(&keys[side], &edit.key) == 0) {
                const cairn_diff_part *part = &self->parts[side].list.items[next[side]++];
                edit.values[side] = (cairn_delta_value){
                    part->layout ? part->value : cairn_delta_presence(), part->layout};
            }
        }
        CAIRN_TRY(cairn_splitter_add(&self->splitter, &edit));
    }
}

static cairn_status encode_predecessor(maker *self, const cairn_id *id, cairn_bytes *encoded) {
    uint8_t bytes[CAIRN_CBOR_ID_SIZE] = {CAIRN_CBOR_NULL};
    size_t size = cairn_id_is_none(id) ? 1 : (size_t)(cairn_cbor_put_id(bytes, id) - bytes);
    *encoded =
        cairn_bytes_at(cairn_arena_copy(&self->run.arena, cairn_bytes_at(bytes, size)), size);
    return encoded->data ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->run.error);
}

static cairn_status add_order_edits(maker *self, cairn_bytes before, cairn_bytes after) {
    const cairn_diff_links *links = &self->links;
    CAIRN_TRY(cairn_diff_find_links(&self->run, before, after, &self->links));
    for (size_t i = 0; i < links->count;) {
        cairn_delta_edit edit = {
            .key = {.aspect = CAIRN_DELTA_ORDER, .first = links->items[i].child}};
        for (; i < links->count && cairn_id_equal(&links->items[i].child, &edit.key.first); i++) {
            const cairn_diff_link *link = &links->items[i];
            CAIRN_TRY(encode_predecessor(self, &link->predecessor, &edit.values[link->side].bytes));
        }
        CAIRN_TRY(cairn_splitter_add(&self->splitter, &edit));
    }
    return CAIRN_OK;
}

static cairn_status read_head(maker *self, const cairn_diff_node *node,
                              const cairn_entity_block *block, cairn_delta_head *head) {
    static const cairn_delta_role roles[] = {[CAIRN_DIFF_CONTENT] = CAIRN_DELTA_CONTENT,
                                             [CAIRN_DIFF_DEFINITION] = CAIRN_DELTA_DEFINITION,
                                             [CAIRN_DIFF_OUTSIDE] = CAIRN_DELTA_OUTSIDE};
    cairn_diff_run *run = &self->run;
    *head = (cairn_delta_head){roles[node->role], *node->parent, node->name, NULL};
    return block->layout ? cairn_stored_layouts_get(&run->layouts, &run->reader, block->layout,
                                                    &head->layout, run->error)
                         : CAIRN_OK;
}

static cairn_status add_record(maker *self, const cairn_id *id) {
    if (cairn_delta_find(&self->delta, id)) {
        return CAIRN_OK;
    }
    cairn_diff_node *nodes[CAIRN_DIFF_SIDES];
    CAIRN_TRY(cairn_locate(&self->locator, id, nodes));
    if (!nodes[CAIRN_DIFF_BEFORE] && !nodes[CAIRN_DIFF_AFTER]) {
        return CAIRN_OK;
    }
    cairn_entity_block blocks[CAIRN_DIFF_SIDES];
    cairn_delta_head heads[CAIRN_DIFF_SIDES] = {{0}};
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        blocks[side] = cairn_diff_node_block(nodes[side]);
        CAIRN_TRY(nodes[side] ? read_head(self, nodes[side], &blocks[side], &heads[side])
                              : CAIRN_OK);
    }
    CAIRN_TRY(cairn_delta_add_record(&self->run, &self->delta, id, &heads[CAIRN_DIFF_BEFORE],
                                     &heads[CAIRN_DIFF_AFTER]));
    CAIRN_TRY(add_part_edits(self, blocks));
    return add_order_edits(self, blocks[CAIRN_DIFF_BEFORE].order, blocks[CAIRN_DIFF_AFTER].order);
}

static cairn_status add_needed(void *context, const cairn_id *id, bool is_target) {
    (void)is_target;
    return add_record(context, id);
}

static cairn_status add_reference(void *context, cairn_bytes key, const cairn_digest *before,
                                  const cairn_digest *after) {
    (void)before;
    (void)after;
    maker *self = context;
    cairn_id id;
    if (key.size != sizeof id) {
        return CAIRN_FAIL(self->run.error, CAIRN_ERROR_FORMAT, "the key of a reference is no id");
    }
    memcpy(&id, key.data, sizeof id);
    return add_record(self, &id);
}

static cairn_status add_references(maker *self, const cairn_digest *before,
                                   const cairn_digest *after) {
    cairn_diff_run *run = &self->run;
    return cairn_mst_diff(&run->reader, &run->allocator, before, after, add_reference, self,
                          run->error);
}

static cairn_status make(maker *self, cairn_patch **patch) {
    cairn_diff_run *run = &self->run;
    const cairn_root_block *before = &run->roots[CAIRN_DIFF_BEFORE];
    const cairn_root_block *after = &run->roots[CAIRN_DIFF_AFTER];
    CAIRN_TRY(cairn_diff_walk(run));
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        for (size_t i = 0; i < run->met[side].all.count; i++) {
            CAIRN_TRY(add_record(self, run->met[side].all.items[i]->id));
        }
    }
    CAIRN_TRY(add_references(self, before->definitions, after->definitions));
    CAIRN_TRY(add_references(self, before->outside, after->outside));
    bool changes = false;
    for (size_t i = 0; i < self->delta.records.count; i++) {
        changes |= cairn_delta_changes(&self->delta.records.items[i]);
        CAIRN_TRY(cairn_delta_visit_needs(run, &self->delta, i, add_needed, self));
    }
    if (!changes && !cairn_cid_equal(&self->delta.roots[CAIRN_DIFF_BEFORE],
                                     &self->delta.roots[CAIRN_DIFF_AFTER])) {
        return cairn_diff_refuse_same_content(run);
    }
    return cairn_delta_finish(run, &self->delta, patch);
}

cairn_status cairn_patch_new(const cairn_store *store, const cairn_cid *before,
                             const cairn_cid *after, const cairn_allocator *allocator,
                             cairn_patch **patch, cairn_error *error) {
    if (!store || !before || !after || !patch) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "a patch needs a store, two roots and a place for the result");
    }
    *patch = NULL;
    cairn_arena copies = {.allocator = allocator ? *allocator : (cairn_allocator){0}};
    cairn_block_reader reader;
    CAIRN_TRY(cairn_block_reader_init(&reader, store, &copies, error));
    cairn_status status =
        cairn_patch_between(&reader, before, after, &copies.allocator, patch, error);
    cairn_arena_free(&copies);
    return status;
}

cairn_status cairn_patch_between(const cairn_block_reader *reader, const cairn_cid *before,
                                 const cairn_cid *after, const cairn_allocator *allocator,
                                 cairn_patch **patch, cairn_error *error) {
    maker self = {.delta.roots = {*before, *after},
                  .locator.run = &self.run,
                  .parts = {{.run = &self.run}, {.run = &self.run}}};
    cairn_diff_run_init(&self.run, allocator, error);
    self.run.reader = *reader;
    cairn_status status = cairn_diff_run_read_roots(&self.run, before, after);
    self.splitter = cairn_splitter_open(&self.run, &self.delta);
    status = status == CAIRN_OK ? make(&self, patch) : status;
    cairn_deallocate(&self.run.allocator, self.links.items);
    cairn_diff_parts_free(&self.parts[CAIRN_DIFF_BEFORE]);
    cairn_diff_parts_free(&self.parts[CAIRN_DIFF_AFTER]);
    cairn_splitter_close(&self.splitter);
    cairn_locator_free(&self.locator);
    cairn_delta_free(&self.run.allocator, &self.delta);
    cairn_diff_run_close(&self.run);
    return status;
}
