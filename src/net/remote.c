/* Opening the kind of remote that an address names. */
#include "net/remote.h"

#include "base/descriptor.h"
#include "base/error.h"
#include "ipld/cid.h"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static const cairn_remote_kind *kind_of(const char *address) {
    if (starts_with(address, "http://") || starts_with(address, "https://")) {
        return &cairn_http_remote;
    }
    if (starts_with(address, "s3://")) {
        return &cairn_s3_remote;
    }
    return strstr(address, "://") ? NULL : &cairn_file_remote;
}

cairn_status cairn_remote_open(const char *address, const cairn_remote_desc *desc,
                               cairn_remote **remote, cairn_error *error) {
    cairn_remote_desc local;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &local, error));
    const cairn_remote_kind *kind = address && *address ? kind_of(address) : NULL;
    if (!kind) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "'%s' is not a remote: give a path, http(s)://HOST or s3://BUCKET/PREFIX",
                          address ? address : "");
    }
    cairn_remote *made = cairn_allocate_zeroed(&local.allocator, 1, kind->size);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    made->desc = local;
    made->address = cairn_duplicate(&local.allocator, cairn_text(address));
    cairn_blob_source_start(made);
    cairn_status status = made->address ? cairn_remote_blame(made, kind->open(made, error), error)
                                        : CAIRN_FAIL_MEMORY(error);
    if (status != CAIRN_OK) {
        cairn_remote_free(made);
        return status;
    }
    *remote = made;
    return CAIRN_OK;
}

void cairn_remote_free(cairn_remote *remote) {
    if (!remote) {
        return;
    }
    cairn_allocator allocator = remote->desc.allocator;
    if (remote->calls) {
        remote->calls->close(remote);
    }
    cairn_blob_source_free(remote);
    cairn_deallocate(&allocator, remote->address);
    cairn_deallocate(&allocator, remote);
}

const cairn_store *cairn_remote_blobs(cairn_remote *remote) {
    return &remote->blobs.store;
}

void cairn_fetched_free(const cairn_allocator *allocator, cairn_fetched *fetched) {
    cairn_cid_set_free(allocator, &fetched->heads);
    cairn_cid_set_free(allocator, &fetched->known);
    cairn_cid_set_free(allocator, &fetched->reached);
    cairn_buffer_free(&fetched->pack);
    *fetched = (cairn_fetched){.pack.allocator = *allocator};
}

cairn_status cairn_remote_blame(const cairn_remote *remote, cairn_status status,
                                cairn_error *error) {
    if (status != CAIRN_OK) {
        cairn_error_in_file(error, remote->address, 0, 0);
    }
    return status;
}

cairn_status cairn_check_related(const cairn_cid *one, const cairn_cid *other, cairn_error *error) {
    if (!one->codec || !other->codec || cairn_cid_equal(one, other)) {
        return CAIRN_OK;
    }
    char names[2][CAIRN_CID_TEXT_SIZE];
    return CAIRN_FAIL(error, CAIRN_ERROR_STATE,
                      "the repositories are unrelated: one began with %s and the other with %s; "
                      "only clones of one repository can sync",
                      cairn_cid_format(one, names[0]), cairn_cid_format(other, names[1]));
}
