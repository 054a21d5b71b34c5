/* Moving the blocks of blobs between a repository and a remote. */
#include "net/blobs.h"

#include "ipld/cbor.h"
#include "ipld/store.h"
#include "net/ids.h"
#include "net/remote.h"

enum {
    BLOCKS_AT_ONCE = 64,
    BYTES_AT_ONCE = 2 << 20
};

static cairn_status add_links(const cairn_allocator *allocator, cairn_bytes list,
                              cairn_cid_set *ids, cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(list, error);
    for (cairn_cid link; cairn_cbor_next_link(&in, &link);) {
        CAIRN_TRY(cairn_ids_add_one(allocator, ids, &link, error));
    }
    return in.status;
}

/* Replaces what the source holds with those of these blocks that the remote has. */
static cairn_status request(cairn_remote *remote, cairn_heads ids, cairn_error *error) {
    cairn_blob_source *source = &remote->blobs;
    cairn_memory_store_free(source->fetched);
    source->fetched = NULL;
    CAIRN_TRY(cairn_memory_store_new(&remote->desc.allocator, &source->fetched, error));
    return cairn_remote_blame(
        remote, remote->calls->get_blocks(remote, ids.ids, ids.count, source->fetched, error),
        error);
}

static bool is_fetched(const cairn_blob_source *source, const cairn_cid *cid, cairn_bytes *bytes) {
    return source->fetched &&
           source->fetched->get(source->fetched->context, cid, bytes, NULL) == CAIRN_OK;
}

/* ---- On demand ---- */

static cairn_status fetch_on_demand(cairn_remote *remote, const cairn_cid *cid, cairn_bytes *bytes,
                                    cairn_error *error) {
    cairn_blob_source *source = &remote->blobs;
    if (!is_fetched(source, cid, bytes)) {
        size_t at = cairn_cid_set_find(&source->chunks, cid);
        size_t left = source->chunks.members.count - at;
        bool is_in_order = at && at == source->expected;
        source->batch = is_in_order ? cairn_smaller(2 * source->batch, BLOCKS_AT_ONCE) : 1;
        source->expected = at + source->batch;
        cairn_heads ids = {cid, 1};
        if (left) {
            ids = (cairn_heads){source->chunks.members.items + at,
                                cairn_smaller(source->batch, left)};
        }
        CAIRN_TRY(request(remote, ids, error));
    }
    CAIRN_TRY(
        cairn_remote_blame(remote, cairn_store_fetch(source->fetched, cid, bytes, error), error));
    if (cid->codec == CAIRN_CODEC_RAW) {
        return CAIRN_OK;
    }
    cairn_ids_clear(&source->chunks);
    source->expected = 0;
    return add_links(&remote->desc.allocator, *bytes, &source->chunks, error);
}

static cairn_status get_on_demand(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                                  cairn_error *error) {
    cairn_remote *remote = context;
    return remote->blobs.is_paused ? cairn_fail_missing(error, cid)
                                   : fetch_on_demand(remote, cid, bytes, error);
}

void cairn_blob_source_start(cairn_remote *remote) {
    remote->blobs.store = CAIRN_DESC(cairn_store, .context = remote, .get = get_on_demand);
}

void cairn_blob_source_free(cairn_remote *remote) {
    cairn_memory_store_free(remote->blobs.fetched);
    cairn_cid_set_free(&remote->desc.allocator, &remote->blobs.chunks);
}

/* ---- In bulk ---- */

/* Adds the chunks of each list that the repository has. */
static cairn_status add_chunks(const cairn_allocator *allocator, cairn_repo *repo,
                               cairn_heads lists, cairn_cid_set *chunks, cairn_error *error) {
    for (size_t i = 0; i < lists.count; i++) {
        cairn_bytes list;
        cairn_status status = cairn_store_get(cairn_repo_blobs(repo), &lists.ids[i], &list, error);
        if (status != CAIRN_ERROR_NOT_FOUND) {
            CAIRN_TRY(status);
            CAIRN_TRY(add_links(allocator, list, chunks, error));
        }
    }
    return CAIRN_OK;
}

typedef struct load {
    cairn_block blocks[BLOCKS_AT_ONCE];
    size_t count;
    cairn_buffer bytes; /* Theirs, one after another. */
} load;

static cairn_status send_load(cairn_remote *remote, const cairn_session *session, load *ready,
                              cairn_error *error) {
    CAIRN_TRY(cairn_buffer_status(&ready->bytes, error));
    size_t count = ready->count;
    for (size_t i = 0, at = 0; i < count; at += ready->blocks[i++].bytes.size) {
        ready->blocks[i].bytes.data = ready->bytes.data + at;
    }
    ready->count = ready->bytes.size = 0;
    if (count) {
        CAIRN_TRY(cairn_remote_blame(
            remote, remote->calls->put_blocks(remote, ready->blocks, count, error), error));
    }
    return session->on_bytes(session->context, 0, 0, error);
}

static cairn_status send_lacking(cairn_remote *remote, const cairn_session *session,
                                 cairn_heads ids, load *next, cairn_error *error) {
    bool lacks[CAIRN_MAX_BATCH];
    CAIRN_TRY(cairn_remote_blame(
        remote, remote->calls->lacks_blocks(remote, ids.ids, ids.count, lacks, error), error));
    for (size_t i = 0; i < ids.count; i++) {
        cairn_bytes bytes = {0};
        cairn_status status =
            lacks[i] ? cairn_store_get(cairn_repo_blobs(session->repo), &ids.ids[i], &bytes, error)
                     : CAIRN_ERROR_NOT_FOUND;
        if (status == CAIRN_ERROR_NOT_FOUND) {
            continue;
        }
        CAIRN_TRY(status);
        next->blocks[next->count++] = (cairn_block){ids.ids[i], bytes};
        cairn_buffer_append(&next->bytes, bytes.data, bytes.size);
        if (next->count == BLOCKS_AT_ONCE || next->bytes.size >= BYTES_AT_ONCE) {
            CAIRN_TRY(send_load(remote, session, next, error));
        }
    }
    return send_load(remote, session, next, error);
}

cairn_status cairn_blobs_send(cairn_remote *remote, const cairn_session *session, cairn_heads lists,
                              cairn_error *error) {
    const cairn_allocator *allocator = &remote->desc.allocator;
    cairn_cid_set ids = {0};
    load next = {.bytes.allocator = *allocator};
    remote->blobs.is_paused = true;
    cairn_status status = add_chunks(allocator, session->repo, lists, &ids, error);
    if (status == CAIRN_OK) {
        status = cairn_ids_add(allocator, &ids, lists, error);
    }
    for (size_t at = 0; at < ids.members.count && status == CAIRN_OK; at += CAIRN_MAX_BATCH) {
        cairn_heads some = {ids.members.items + at,
                            cairn_smaller(ids.members.count - at, CAIRN_MAX_BATCH)};
        status = send_lacking(remote, session, some, &next, error);
    }
    remote->blobs.is_paused = false;
    cairn_buffer_free(&next.bytes);
    cairn_cid_set_free(allocator, &ids);
    return status;
}

static cairn_status fetch_some(cairn_remote *remote, const cairn_session *session, cairn_heads ids,
                               cairn_error *error) {
    cairn_block blocks[BLOCKS_AT_ONCE];
    CAIRN_TRY(request(remote, ids, error));
    for (size_t i = 0; i < ids.count; i++) {
        blocks[i].cid = ids.ids[i];
        CAIRN_TRY(cairn_remote_blame(
            remote, cairn_store_get(remote->blobs.fetched, &ids.ids[i], &blocks[i].bytes, error),
            error));
    }
    CAIRN_TRY(cairn_store_put(cairn_repo_blobs(session->repo), blocks, ids.count, error));
    return session->on_bytes(session->context, 0, 0, error);
}

static cairn_status fetch_lacking(cairn_remote *remote, const cairn_session *session,
                                  cairn_heads ids, cairn_error *error) {
    cairn_cid lacking[BLOCKS_AT_ONCE];
    size_t count = 0;
    for (size_t i = 0; i < ids.count; i++) {
        cairn_bytes bytes;
        cairn_status status =
            cairn_store_get(cairn_repo_blobs(session->repo), &ids.ids[i], &bytes, error);
        if (status == CAIRN_ERROR_NOT_FOUND) {
            lacking[count++] = ids.ids[i];
        } else {
            CAIRN_TRY(status);
        }
        if (count == BLOCKS_AT_ONCE || (count && i + 1 == ids.count)) {
            CAIRN_TRY(fetch_some(remote, session, (cairn_heads){lacking, count}, error));
            count = 0;
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_blobs_fetch(cairn_remote *remote, const cairn_session *session,
                               cairn_heads lists, cairn_error *error) {
    cairn_cid_set chunks = {0};
    remote->blobs.is_paused = true;
    cairn_status status = fetch_lacking(remote, session, lists, error);
    if (status == CAIRN_OK) {
        status = add_chunks(&remote->desc.allocator, session->repo, lists, &chunks, error);
    }
    if (status == CAIRN_OK) {
        status = fetch_lacking(remote, session, cairn_ids_of(&chunks), error);
    }
    remote->blobs.is_paused = false;
    cairn_cid_set_free(&remote->desc.allocator, &chunks);
    return status;
}
