/* What a reader can ask of a snapshot without a world. */
#include "ipld/cid.h"
#include "ipld/cid_set.h"
#include "snapshot/read/image.h"

/* ---- Layouts ---- */

static cairn_status require_known(const cairn_snapshot *image, const cairn_cid_set *known,
                                  cairn_error *error) {
    for (size_t i = 0; i < image->types.count; i++) {
        const cairn_stored_type *type = &image->types.items[i];
        cairn_cid hash = cairn_cid_from_digest(&type->layout->hash);
        char text[CAIRN_CID_TEXT_SIZE];
        if (!cairn_cid_set_has(known, &hash)) {
            cairn_error_set(error, CAIRN_ERROR_LAYOUT,
                            "its layout, %s, is not among the known ones",
                            cairn_cid_format(&hash, text));
            return cairn_error_in_type(error, CAIRN_ERROR_LAYOUT, image, type->record);
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_snapshot_check_layouts(const cairn_snapshot *snapshot, const cairn_cid *known,
                                          size_t count, cairn_error *error) {
    if (!snapshot || (count && !known)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the snapshot or the hashes are NULL");
    }
    const cairn_allocator *allocator = &snapshot->arena.allocator;
    cairn_cid_set set = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = cairn_cid_set_has(&set, &known[i]) || cairn_cid_set_add(allocator, &set, &known[i]);
    }
    cairn_status status = ok ? require_known(snapshot, &set, error) : CAIRN_FAIL_MEMORY(error);
    cairn_cid_set_free(allocator, &set);
    return status;
}

/* ---- Blobs, which are the only links that a value can hold ---- */

typedef struct blob_search {
    const cairn_snapshot *image;
    cairn_blob_fn *on_blob;
    void *context;
    cairn_cid_set seen;
    cairn_buffer entity;
    cairn_buffer component;
} blob_search;

static bool has_blob(const cairn_layout *layout) {
    bool has = layout && (layout->kind == CAIRN_KIND_BLOB || has_blob(layout->element) ||
                          has_blob(layout->key));
    for (size_t i = 0; layout && !has && i < layout->member_count; i++) {
        has = has_blob(layout->members[i].layout);
    }
    return has;
}

/* These return false when there is no memory. */
static bool search_value(blob_search *search, uint32_t record, uint32_t type, cairn_bytes value) {
    cairn_cursor in = cairn_cursor_over(value, NULL);
    for (cairn_blob blob; cairn_cbor_next_link(&in, &blob.chunks);) {
        if (cairn_cid_set_has(&search->seen, &blob.chunks)) {
            continue;
        }
        cairn_image_path(search->image, record, &search->entity);
        cairn_image_path(search->image, type, &search->component);
        const char *entity = cairn_buffer_terminate(&search->entity);
        const char *component = cairn_buffer_terminate(&search->component);
        if (search->entity.failed || search->component.failed ||
            !cairn_cid_set_add(&search->image->arena.allocator, &search->seen, &blob.chunks)) {
            return false;
        }
        search->on_blob(search->context, &blob, entity, component);
    }
    return true;
}

static bool search_record(blob_search *search, uint32_t record) {
    cairn_value_walk walk;
    cairn_value_walk_start(&walk, search->image, record, NULL);
    for (size_t i = 0; i < walk.shape->part_count; i++) {
        uint32_t type = cairn_value_walk_reach(&walk, i);
        if (type && !search_value(search, record, type, cairn_cbor_read_value(&walk.in))) {
            return false;
        }
    }
    return true;
}

cairn_status cairn_snapshot_blobs(const cairn_snapshot *snapshot, cairn_blob_fn *on_blob,
                                  void *context, cairn_error *error) {
    if (!snapshot || !on_blob) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the snapshot or `on_blob` is NULL");
    }
    bool may_have_any = false;
    for (size_t i = 0; !may_have_any && i < snapshot->types.count; i++) {
        may_have_any = has_blob(snapshot->types.items[i].layout->layout);
    }
    cairn_buffer empty = {.allocator = snapshot->arena.allocator};
    blob_search search = {snapshot, on_blob, context, .entity = empty, .component = empty};
    bool ok = true;
    for (uint32_t record = 1; may_have_any && ok && record < snapshot->records.count; record++) {
        ok = search_record(&search, record);
    }
    cairn_buffer_free(&search.component);
    cairn_buffer_free(&search.entity);
    cairn_cid_set_free(&empty.allocator, &search.seen);
    return ok ? CAIRN_OK : CAIRN_FAIL_MEMORY(error);
}
