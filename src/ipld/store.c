/* Calls on a caller's store, with its bare statuses turned into errors. */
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

CAIRN_COLD static cairn_status refuse_get(cairn_status status, const cairn_cid *cid,
                                          cairn_error *error) {
    char text[CAIRN_CID_TEXT_SIZE];
    cairn_cid_format(cid, text);
    switch (status) {
    case CAIRN_ERROR_MEMORY:
        return CAIRN_FAIL_MEMORY(error);
    case CAIRN_ERROR_NOT_FOUND:
        return CAIRN_FAIL(error, status, "missing block %s", text);
    case CAIRN_ERROR_DAMAGED:
        cairn_error_set_damaged(error, cid);
        return status;
    default:
        return CAIRN_FAIL(error, status, "the store could not read block %s", text);
    }
}

cairn_status cairn_store_get(const cairn_store *store, const cairn_cid *cid, cairn_bytes *bytes,
                             cairn_error *error) {
    *bytes = (cairn_bytes){0};
    cairn_status status = store->get(store->context, cid, bytes);
    if (status != CAIRN_OK) {
        return refuse_get(status, cid, error);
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
    cairn_status status = store->put(store->context, blocks, count);
    if (status == CAIRN_OK) {
        return CAIRN_OK;
    }
    if (status == CAIRN_ERROR_MEMORY) {
        return CAIRN_FAIL_MEMORY(error);
    }
    return CAIRN_FAIL(error, status, "the store could not write a block");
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
