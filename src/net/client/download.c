/* Putting a large pack together from slices. */
#include "net/client/download.h"

#include "ipld/cid.h"

#include <stdio.h>

/* This note has the pack's CID, and "download 1", "download 2"... its slices. */
#define NOTE "download"

enum {
    LEAST_SLICE = 64 << 10,
    MAX_RESTARTS = 8,
    NAME_SIZE = 32
};

static const char *name_of(size_t slice, char name[NAME_SIZE]) {
    (void)snprintf(name, NAME_SIZE, NOTE " %zu", slice);
    return name;
}

cairn_status cairn_download_resume(cairn_download *download, cairn_error *error) {
    cairn_buffer *pack = download->pack;
    cairn_status status = download->repo ? cairn_repo_get_note(download->repo, NOTE, pack, error)
                                         : CAIRN_ERROR_NOT_FOUND;
    if (status == CAIRN_OK && pack->size == sizeof(cairn_cid) && pack->data[0] == CAIRN_CODEC_RAW) {
        memcpy(&download->next.of, pack->data, sizeof(cairn_cid));
    }
    pack->size = 0;
    for (char name[NAME_SIZE]; status == CAIRN_OK && download->next.of.codec;) {
        status =
            cairn_repo_get_note(download->repo, name_of(download->slices + 1, name), pack, error);
        download->slices += status == CAIRN_OK;
    }
    download->next.offset = pack->size;
    return status == CAIRN_ERROR_NOT_FOUND ? CAIRN_OK : status;
}

/* The last goes first, so that a kill leaves a shorter download and no stray slices. */
static cairn_status forget(cairn_download *download, cairn_error *error) {
    bool has_notes = download->repo && download->next.of.codec;
    download->next = (cairn_slice){0};
    for (char name[NAME_SIZE]; has_notes && download->slices; download->slices--) {
        CAIRN_TRY(cairn_repo_set_note(download->repo, name_of(download->slices, name),
                                      (cairn_bytes){0}, error));
    }
    return has_notes ? cairn_repo_set_note(download->repo, NOTE, (cairn_bytes){0}, error)
                     : CAIRN_OK;
}

static cairn_status start_over(cairn_download *download, const cairn_slice *slice,
                               cairn_error *error) {
    if (download->restarts++ > MAX_RESTARTS) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "what it is sending keeps changing");
    }
    CAIRN_TRY(forget(download, error));
    download->pack->size = 0;
    download->next = *slice;
    return download->repo && slice->size
               ? cairn_repo_set_note(download->repo, NOTE,
                                     cairn_bytes_at(&slice->of, sizeof slice->of), error)
               : CAIRN_OK;
}

static cairn_status check_slice(const cairn_download *download, const cairn_slice *slice,
                                size_t size, cairn_error *error) {
    if (slice->size > CAIRN_MAX_SNAPSHOT_PACK) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "it offers a pack of over 4 GiB");
    }
    uint64_t left = slice->size - slice->offset;
    bool follows = !slice->offset || (slice->offset == download->next.offset &&
                                      cairn_cid_equal(&slice->of, &download->next.of));
    if (!follows || size > left || (size < left && size < LEAST_SLICE)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "it sent a slice that was not asked for");
    }
    return CAIRN_OK;
}

cairn_status cairn_download_take(cairn_download *download, const cairn_slice *slice,
                                 cairn_bytes bytes, bool *is_whole, cairn_error *error) {
    cairn_buffer *pack = download->pack;
    if (slice->size) {
        CAIRN_TRY(check_slice(download, slice, bytes.size, error));
    }
    if (!slice->offset) {
        CAIRN_TRY(start_over(download, slice, error));
    }
    cairn_buffer_append(pack, bytes.data, bytes.size);
    CAIRN_TRY(cairn_buffer_status(pack, error));
    download->next.offset = pack->size;
    *is_whole = pack->size >= slice->size;
    if (!*is_whole) {
        char name[NAME_SIZE];
        return download->repo ? cairn_repo_set_note(download->repo,
                                                    name_of(++download->slices, name), bytes, error)
                              : CAIRN_OK;
    }
    if (!slice->size) {
        return CAIRN_OK;
    }
    CAIRN_TRY(forget(download, error));
    cairn_cid actual = cairn_cid_of(CAIRN_CODEC_RAW, cairn_buffer_bytes(pack));
    return cairn_cid_equal(&actual, &slice->of)
               ? CAIRN_OK
               : CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED,
                            "the slices of a pack do not match its CID");
}
