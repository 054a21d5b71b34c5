/* Calls on a caller's store, with an error for each failure that it does not explain. */
#include "ipld/store.h"

#include "base/descriptor.h"
#include "ipld/cid.h"

cairn_status cairn_store_for_reading(const cairn_store *given, cairn_store *store,
                                     cairn_error *error) {
    CAIRN_TRY(CAIRN_READ_DESC(given, store, error));
    return store->get ? CAIRN_OK
                      : CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the store has no 'get' function");
}

cairn_status cairn_store_for_writing(const cairn_store *given, cairn_store *store,
                                     cairn_error *error) {
    CAIRN_TRY(CAIRN_READ_DESC(given, store, error));
    return store->put ? CAIRN_OK
                      : CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the store has no 'put' function");
}

/* A store is asked for every block, so this clears no more than it must. */
static cairn_error *blank(cairn_error *reason) {
    reason->line = reason->column = 0;
    reason->file[0] = reason->entity[0] = reason->component[0] = reason->member[0] = '\0';
    reason->message[0] = '\0';
    return reason;
}

/* `cid` is NULL for a write. */
CAIRN_COLD static cairn_status explain(cairn_status status, const cairn_error *reason,
                                       const cairn_cid *cid, cairn_error *error) {
    char text[CAIRN_CID_TEXT_SIZE];
    if (cid && status == CAIRN_ERROR_NOT_FOUND) {
        return cairn_fail_missing(error, cid);
    }
    if (error && reason->message[0]) {
        *error = *reason;
        error->status = status;
    } else if (status == CAIRN_ERROR_MEMORY) {
        return CAIRN_FAIL_MEMORY(error);
    } else if (!cid) {
        cairn_error_set(error, status, "the store could not write a block");
    } else if (status == CAIRN_ERROR_DAMAGED) {
        cairn_error_set_damaged(error, cid);
    } else {
        cairn_error_set(error, status, "the store could not read block %s",
                        cairn_cid_format(cid, text));
    }
    return status;
}

cairn_status cairn_store_get(const cairn_store *store, const cairn_cid *cid, cairn_bytes *bytes,
                             cairn_error *error) {
    cairn_error reason;
    *bytes = (cairn_bytes){0};
    cairn_status status = store->get(store->context, cid, bytes, blank(&reason));
    if (status != CAIRN_OK) {
        return explain(status, &reason, cid, error);
    }
    if (bytes->size > CAIRN_MAX_BLOCK_SIZE) {
        cairn_error_set(error, CAIRN_ERROR_LIMIT, "its %zu bytes are past the limit of %u",
                        bytes->size, CAIRN_MAX_BLOCK_SIZE);
        cairn_error_in_cid(error, cid);
        return CAIRN_ERROR_LIMIT;
    }
    return CAIRN_OK;
}

cairn_status cairn_store_fetch(const cairn_store *store, const cairn_cid *cid, cairn_bytes *bytes,
                               cairn_error *error) {
    CAIRN_TRY(cairn_store_get(store, cid, bytes, error));
    cairn_cid found = cairn_cid_of(cid->codec, *bytes);
    if (!cairn_cid_equal(&found, cid)) {
        cairn_error_set_damaged(error, cid);
        return CAIRN_ERROR_DAMAGED;
    }
    return CAIRN_OK;
}

cairn_status cairn_store_put(const cairn_store *store, const cairn_block *blocks, size_t count,
                             cairn_error *error) {
    cairn_error reason;
    cairn_status status = store->put(store->context, blocks, count, blank(&reason));
    return status == CAIRN_OK ? status : explain(status, &reason, NULL, error);
}

cairn_status cairn_fail_missing(cairn_error *error, const cairn_cid *cid) {
    char text[CAIRN_CID_TEXT_SIZE];
    if (error) {
        cairn_error_set(error, CAIRN_ERROR_NOT_FOUND, "missing block %s",
                        cairn_cid_format(cid, text));
    }
    return CAIRN_ERROR_NOT_FOUND;
}

void cairn_error_set_damaged(cairn_error *error, const cairn_cid *cid) {
    char text[CAIRN_CID_TEXT_SIZE];
    cairn_error_set(error, CAIRN_ERROR_DAMAGED, "damaged block %s: its bytes do not match its CID",
                    cairn_cid_format(cid, text));
}

void cairn_error_in_cid(cairn_error *error, const cairn_cid *cid) {
    char text[CAIRN_CID_TEXT_SIZE];
    cairn_error_prefix(error, "block %s: ", cairn_cid_format(cid, text));
}
