/* The chunks of blobs, on their way from the files that a command reads to one that it writes. */
#include "chunks.h"

#include "report.h"

#include <stdio.h>

static cairn_store *kept;
static const cairn_store **added;
static size_t added_count;

static void count_blob(void *count, const cairn_blob *blob, const char *entity,
                       const char *component) {
    (void)blob;
    (void)entity;
    (void)component;
    ++*(size_t *)count;
}

/* Makes the store if need be, but only for a snapshot with blobs: most have none. */
static cairn_status read_chunks(const cairn_snapshot *snapshot, cairn_bytes car,
                                cairn_store **store, cairn_error *error) {
    size_t count = 0;
    cairn_cid root;
    cairn_status status = cairn_snapshot_blobs(snapshot, count_blob, &count, error);
    if (status == CAIRN_OK && count && !*store) {
        status = cairn_memory_store_new(NULL, store, error);
    }
    return status == CAIRN_OK && count ? cairn_car_read(*store, car, &root, error) : status;
}

cairn_status chunks_keep(const cairn_snapshot *snapshot, cairn_bytes car, cairn_error *error) {
    return read_chunks(snapshot, car, &kept, error);
}

static cairn_status keep_blocks(void *context, const cairn_block *blocks, size_t count,
                                cairn_error *error) {
    (void)context;
    cairn_status status = kept ? CAIRN_OK : cairn_memory_store_new(NULL, &kept, error);
    return status == CAIRN_OK ? kept->put(kept->context, blocks, count, error) : status;
}

const cairn_store *chunks_keeper(void) {
    static const cairn_store keeper = {.struct_size = sizeof keeper, .put = keep_blocks};
    return &keeper;
}

void chunks_add_store(const cairn_store *store) {
    added = (const cairn_store **)resize_or_exit((void *)added, added_count + 1, sizeof *added);
    added[added_count++] = store;
}

bool chunks_are_kept(void) {
    return kept || added_count;
}

static cairn_status get_chunk(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                              cairn_error *error) {
    (void)context;
    cairn_status status =
        kept ? kept->get(kept->context, cid, bytes, error) : CAIRN_ERROR_NOT_FOUND;
    for (size_t i = 0; i < added_count && status == CAIRN_ERROR_NOT_FOUND; i++) {
        status = added[i]->get(added[i]->context, cid, bytes, error);
    }
    return status;
}

const cairn_store *chunks_store(void) {
    static const cairn_store all = {.struct_size = sizeof all, .get = get_chunk};
    return &all;
}

cairn_status chunks_warn_if_left(cairn_bytes document, cairn_error *error) {
    if (!chunks_are_kept()) {
        return CAIRN_OK;
    }
    size_t count = 0;
    cairn_snapshot *snapshot = NULL;
    cairn_status status = cairn_snapshot_open(document, NULL, &snapshot, error);
    if (status == CAIRN_OK) {
        status = cairn_snapshot_blobs(snapshot, count_blob, &count, error);
    }
    if (count) {
        report(
            "warning: a document has only the links of blobs, so the data of %zu is left behind; "
            "a .cairn or .car file holds it",
            count);
    }
    cairn_snapshot_free(snapshot);
    return status;
}

/* ---- Checking ---- */

typedef struct inspection {
    cairn_store *store;
    const cairn_snapshot_desc *desc;
} inspection;

/* The list has been checked, and each block in the store against its CID. */
static cairn_status check_list(const cairn_store *store, cairn_bytes list, cairn_error *finding) {
    uint64_t size = 0;
    for (cairn_item item; list.size && cairn_item_read(&list, &item, NULL) == CAIRN_OK;) {
        if (item.kind != CAIRN_ITEM_LINK) {
            size = item.kind == CAIRN_ITEM_UNSIGNED ? item.as.integer : 0;
            continue;
        }
        cairn_bytes chunk;
        bool is_there = store->get(store->context, &item.as.link, &chunk, NULL) == CAIRN_OK;
        if (!is_there || chunk.size != size) {
            char spelled[CAIRN_CID_TEXT_SIZE];
            *finding =
                (cairn_error){.status = is_there ? CAIRN_ERROR_FORMAT : CAIRN_ERROR_NOT_FOUND};
            snprintf(finding->message, sizeof finding->message, "the chunk %s of a blob %s",
                     cairn_cid_format(&item.as.link, spelled),
                     is_there ? "is not of its listed size" : "is missing");
            return finding->status;
        }
    }
    return CAIRN_OK;
}

static void check_blob(void *context, const cairn_blob *blob, const char *entity,
                       const char *component) {
    const inspection *self = context;
    cairn_error finding;
    cairn_bytes list;
    uint64_t size = 0;
    if (cairn_blob_size(self->store, blob, &size, &finding) == CAIRN_OK &&
        self->store->get(self->store->context, &blob->chunks, &list, NULL) == CAIRN_OK &&
        check_list(self->store, list, &finding) == CAIRN_OK) {
        return;
    }
    snprintf(finding.entity, sizeof finding.entity, "%s", entity);
    snprintf(finding.component, sizeof finding.component, "%s", component);
    self->desc->on_finding(self->desc->context, &finding);
}

cairn_status chunks_check(const cairn_snapshot *snapshot, cairn_bytes car,
                          const cairn_snapshot_desc *desc, cairn_error *error) {
    inspection self = {.desc = desc};
    cairn_status status = read_chunks(snapshot, car, &self.store, error);
    if (status == CAIRN_OK) {
        status = cairn_snapshot_blobs(snapshot, check_blob, &self, error);
    }
    cairn_memory_store_free(self.store);
    return status;
}
