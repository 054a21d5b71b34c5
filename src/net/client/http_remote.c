/* The remote that is a server: each call as the requests of docs/protocol.md. */
#include "base/utf8.h"
#include "ipld/store.h"
#include "net/client/caller.h"
#include "net/client/download.h"

enum {
    MAX_UPLOAD_SETBACKS = 8
};

static cairn_status show(const cairn_session *session, uint64_t done, uint64_t size,
                         cairn_error *error) {
    return session->on_bytes ? session->on_bytes(session->context, done, size, error) : CAIRN_OK;
}

static void write_first(cairn_buffer *out, const cairn_session *session) {
    if (session->first.codec) {
        cairn_cbor_write_key(out, "first");
        cairn_wire_write_link(out, &session->first);
    }
}

static void write_flag(cairn_buffer *out, const char *key, bool is_set) {
    if (is_set) {
        cairn_cbor_write_key(out, key);
        cairn_buffer_append_byte(out, CAIRN_CBOR_TRUE);
    }
}

static cairn_bytes read_pack(cairn_fields *fields, cairn_slice *slice) {
    cairn_fields_require(fields, "pack");
    cairn_bytes bytes = cairn_cbor_read_bytes(fields->in);
    *slice =
        cairn_fields_has(fields, "part") ? cairn_wire_read_slice(fields->in) : (cairn_slice){0};
    return bytes;
}

/* ---- Fetching ---- */

static void write_fetch(cairn_caller *caller, const cairn_session *session,
                        const cairn_fetch *fetch, const cairn_slice *resume) {
    cairn_buffer *out =
        cairn_caller_begin(caller, 2U + (session->first.codec != 0) + fetch->wants_no_pack +
                                       (resume->offset != 0) + fetch->is_shallow);
    cairn_wire_write_ids(out, "have", fetch->have);
    write_first(out, session);
    write_flag(out, "probe", fetch->wants_no_pack);
    cairn_wire_write_text(out, "branch", session->branch);
    if (resume->offset) {
        cairn_wire_write_resume(out, resume);
    }
    write_flag(out, "shallow", fetch->is_shallow);
}

static void read_ids(cairn_caller *caller, cairn_fields *fields, const char *key,
                     cairn_cid_set *ids) {
    cairn_ids_clear(ids);
    cairn_fields_require(fields, key);
    cairn_wire_read_ids(fields->in, &caller->remote.desc.allocator, SIZE_MAX, ids);
}

static cairn_status fetch_pack(cairn_remote *remote, const cairn_session *session,
                               const cairn_fetch *fetch, cairn_fetched *fetched,
                               cairn_error *error) {
    cairn_caller *caller = (cairn_caller *)remote;
    cairn_download download = {.repo = fetch->wants_no_pack ? NULL : session->repo,
                               .pack = &fetched->pack};
    CAIRN_TRY(cairn_download_resume(&download, error));
    for (bool is_whole = false; !is_whole;) {
        cairn_cursor in;
        cairn_slice slice;
        write_fetch(caller, session, fetch, &download.next);
        CAIRN_TRY(cairn_caller_post(caller, "/v1/fetch", &in, error));
        cairn_fields fields = cairn_fields_open(&in);
        cairn_fields_require(&fields, "left");
        fetched->left = (size_t)cairn_cbor_read_unsigned(&in);
        fetched->has_more = fetched->left > 0;
        cairn_bytes bytes = read_pack(&fields, &slice);
        if (cairn_fields_has(&fields, "first")) {
            fetched->first = cairn_wire_read_link(&in);
        }
        read_ids(caller, &fields, "heads", &fetched->heads);
        read_ids(caller, &fields, "known", &fetched->known);
        read_ids(caller, &fields, "reached", &fetched->reached);
        CAIRN_TRY(cairn_caller_finish(&fields));
        CAIRN_TRY(cairn_download_take(&download, &slice, bytes, &is_whole, error));
        CAIRN_TRY(is_whole ? CAIRN_OK : show(session, fetched->pack.size, slice.size, error));
    }
    return CAIRN_OK;
}

static cairn_status fetch_snapshot(cairn_caller *caller, const char *branch, cairn_buffer *car,
                                   cairn_error *error) {
    cairn_download download = {.pack = car};
    if (!cairn_utf8_is_valid(cairn_text(branch))) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the branch's name is not UTF-8");
    }
    for (bool is_whole = false; !is_whole;) {
        cairn_buffer *out = cairn_caller_begin(caller, 1U + (download.next.offset != 0));
        cairn_wire_write_text(out, "branch", branch);
        if (download.next.offset) {
            cairn_wire_write_resume(out, &download.next);
        }
        cairn_cursor in;
        cairn_slice slice;
        CAIRN_TRY(cairn_caller_post(caller, "/v1/snapshot", &in, error));
        cairn_fields fields = cairn_fields_open(&in);
        cairn_bytes bytes = read_pack(&fields, &slice);
        CAIRN_TRY(cairn_caller_finish(&fields));
        CAIRN_TRY(cairn_download_take(&download, &slice, bytes, &is_whole, error));
    }
    return CAIRN_OK;
}

cairn_status cairn_remote_snapshot(cairn_remote *remote, const char *branch, cairn_buffer *car,
                                   cairn_error *error) {
    cairn_caller *caller = NULL;
    CAIRN_TRY(cairn_caller_of(remote, &caller, error));
    cairn_buffer whole = {.allocator = car->allocator};
    cairn_status status =
        fetch_snapshot(caller, branch ? branch : CAIRN_DEFAULT_BRANCH, &whole, error);
    if (status == CAIRN_OK) {
        cairn_buffer_append(car, whole.data, whole.size);
        status = cairn_buffer_status(car, error);
    }
    cairn_buffer_free(&whole);
    return cairn_remote_blame(remote, status, error);
}

/* ---- Pushing ---- */

static void write_push(cairn_caller *caller, const cairn_session *session,
                       const cairn_delivery *delivery, const cairn_slice *slice, size_t size) {
    cairn_buffer *out =
        cairn_caller_begin(caller, 3U + (slice->size != 0) + (session->first.codec != 0));
    cairn_wire_write_bytes(out, "pack",
                           cairn_bytes_at(size ? delivery->pack.data + slice->offset : NULL, size));
    if (slice->size) {
        cairn_wire_write_slice(out, slice);
    }
    write_first(out, session);
    cairn_heads heads = {delivery->heads.ids,
                         cairn_smaller(delivery->heads.count, CAIRN_MAX_BATCH)};
    cairn_wire_write_ids(out, "heads", heads);
    cairn_wire_write_text(out, "branch", session->branch);
}

static cairn_status read_refusals(cairn_fields *reply, const cairn_delivery *delivery) {
    cairn_cursor *in = reply->in;
    cairn_fields_require(reply, "refused");
    for (size_t left = cairn_cbor_read_list(in); left && in->status == CAIRN_OK; left--) {
        cairn_fields fields = cairn_fields_open(in);
        cairn_fields_require(&fields, "code");
        cairn_status status = cairn_status_of_code(cairn_cbor_read_text(in));
        cairn_fields_require(&fields, "change");
        cairn_cid change = cairn_wire_read_link(in);
        cairn_fields_require(&fields, "reason");
        cairn_bytes text = cairn_cbor_read_text(in);
        cairn_fields_close(&fields);
        if (in->status == CAIRN_OK) {
            cairn_error reason;
            cairn_error_set(&reason, status, "%.*s", (int)text.size, (const char *)text.data);
            delivery->on_refused(delivery->context, &change, &reason);
        }
    }
    return cairn_caller_finish(reply);
}

static cairn_status deliver(cairn_remote *remote, const cairn_session *session,
                            const cairn_delivery *delivery, cairn_error *error) {
    cairn_caller *caller = (cairn_caller *)remote;
    cairn_slice slice = {0};
    size_t size = delivery->pack.size;
    if (size > CAIRN_SLICE_SIZE) {
        /* An empty slice learns how much an earlier attempt has left there. */
        slice = (cairn_slice){cairn_cid_of(CAIRN_CODEC_RAW, delivery->pack), size, 0};
        size = 0;
    }
    for (unsigned setbacks = 0; setbacks <= MAX_UPLOAD_SETBACKS;) {
        cairn_cursor in;
        write_push(caller, session, delivery, &slice, size);
        CAIRN_TRY(cairn_caller_post(caller, "/v1/push", &in, error));
        cairn_fields reply = cairn_fields_open(&in);
        if (!cairn_fields_has(&reply, "received")) {
            return read_refusals(&reply, delivery);
        }
        uint64_t received = cairn_cbor_read_unsigned(&in);
        CAIRN_TRY(cairn_caller_finish(&reply));
        if (received >= slice.size) {
            break;
        }
        setbacks += received != slice.offset + size;
        slice.offset = received;
        size = cairn_smaller((size_t)(slice.size - received), CAIRN_SLICE_SIZE);
        CAIRN_TRY(show(session, received, slice.size, error));
    }
    return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "it keeps losing its place in an upload");
}

/* ---- Blocks ---- */

static cairn_status ask_about(cairn_caller *caller, const char *route, cairn_heads ids,
                              cairn_cursor *in, cairn_error *error) {
    cairn_wire_write_ids(cairn_caller_begin(caller, 1), "ids", ids);
    return cairn_caller_post(caller, route, in, error);
}

static size_t read_answers(cairn_fields *reply, const char *key, size_t least, size_t most) {
    cairn_fields_require(reply, key);
    size_t count = cairn_cbor_read_list(reply->in);
    if (count < least || count > most) {
        cairn_cursor_fail(reply->in, CAIRN_ERROR_FORMAT, "%zu answers to %zu questions", count,
                          most);
        return 0;
    }
    return count;
}

static cairn_status lacks_blocks(cairn_remote *remote, const cairn_cid *cids, size_t count,
                                 bool *lacks, cairn_error *error) {
    cairn_cursor in;
    CAIRN_TRY(ask_about((cairn_caller *)remote, "/v1/blocks/lacks", (cairn_heads){cids, count}, &in,
                        error));
    cairn_fields reply = cairn_fields_open(&in);
    count = read_answers(&reply, "lacks", count, count);
    for (size_t i = 0; i < count; i++) {
        lacks[i] = cairn_wire_read_flag(&in);
    }
    return cairn_caller_finish(&reply);
}

static cairn_status get_blocks(cairn_remote *remote, const cairn_cid *cids, size_t count,
                               const cairn_store *target, cairn_error *error) {
    while (count) {
        cairn_cursor in;
        CAIRN_TRY(ask_about((cairn_caller *)remote, "/v1/blocks/get", (cairn_heads){cids, count},
                            &in, error));
        cairn_fields reply = cairn_fields_open(&in);
        for (size_t left = read_answers(&reply, "blocks", 1, count); left;
             left--, cids++, count--) {
            if (!cairn_cbor_accept_byte(&in, CAIRN_CBOR_NULL)) {
                cairn_block block = {*cids, cairn_cbor_read_bytes(&in)};
                CAIRN_TRY(cairn_store_put(target, &block, in.status == CAIRN_OK, error));
            }
        }
        CAIRN_TRY(cairn_caller_finish(&reply));
    }
    return CAIRN_OK;
}

static cairn_status put_blocks(cairn_remote *remote, const cairn_block *blocks, size_t count,
                               cairn_error *error) {
    cairn_caller *caller = (cairn_caller *)remote;
    cairn_buffer *out = cairn_caller_begin(caller, 1);
    cairn_cbor_write_key(out, "blocks");
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    for (const cairn_block *block = blocks; block < blocks + count; block++) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 2);
        cairn_wire_write_link(out, &block->cid);
        cairn_cbor_write_bytes(out, block->bytes);
    }
    cairn_cursor in;
    CAIRN_TRY(cairn_caller_post(caller, "/v1/blocks/put", &in, error));
    cairn_fields reply = cairn_fields_open(&in);
    return cairn_caller_finish(&reply);
}

/* ---- The kind ---- */

static void close_caller(cairn_remote *remote) {
    cairn_caller_close((cairn_caller *)remote);
}

static const cairn_remote_calls calls = {fetch_pack, deliver,    lacks_blocks,
                                         get_blocks, put_blocks, close_caller};

static cairn_status open_caller(cairn_remote *remote, cairn_error *error) {
    remote->calls = &calls;
    return cairn_caller_open((cairn_caller *)remote, error);
}

const cairn_remote_kind cairn_http_remote = {sizeof(cairn_caller), open_caller};

cairn_status cairn_caller_of(cairn_remote *remote, cairn_caller **caller, cairn_error *error) {
    *caller = (cairn_caller *)remote;
    return remote->calls == &calls ? CAIRN_OK
                                   : CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                                                "%s is not a server's address", remote->address);
}
