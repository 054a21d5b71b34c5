/* Conveniences over the functions of a host. */
#include "host/access.h"

#include "base/descriptor.h"
#include "base/error.h"

cairn_status cairn_host_read_desc(const cairn_host *given, cairn_host *host, cairn_error *error) {
    CAIRN_TRY(CAIRN_READ_DESC(given, host, error));
    if (!host->entities || !host->children || !host->describe || !host->read || !host->find_child ||
        !host->find_ids) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the host lacks a function for reading");
    }
    return CAIRN_OK;
}

cairn_status cairn_host_open(const cairn_host *given, cairn_host *host, cairn_error *error) {
    CAIRN_TRY(cairn_host_read_desc(given, host, error));
    return host->refresh ? host->refresh(host->world, error) : CAIRN_OK;
}

cairn_status cairn_host_check_writable(const cairn_host *host, cairn_error *error) {
    if (!host->begin || !host->end || !host->create || !host->place || !host->reorder ||
        !host->declare || !host->write || !host->remove || !host->destroy) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the host lacks a function for writing");
    }
    return CAIRN_OK;
}

cairn_status cairn_host_append_children(const cairn_host *host, cairn_entity parent,
                                        cairn_entity_list *list, cairn_error *error) {
    size_t count = host->children(host->world, parent, NULL, 0);
    if (count == 0) {
        return CAIRN_OK;
    }
    if (!CAIRN_RESERVE(&host->allocator, list, count)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    list->count += host->children(host->world, parent, list->items + list->count, count);
    return CAIRN_OK;
}
