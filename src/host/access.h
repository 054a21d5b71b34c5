/* Conveniences over the functions of a host. */
#ifndef CAIRN_HOST_ACCESS_H
#define CAIRN_HOST_ACCESS_H

#include "base/memory.h"
#include "cairn/host.h"

typedef CAIRN_ARRAY(cairn_entity) cairn_entity_list;

/* Reads a caller's host as a descriptor, and checks that it has the functions for reading. */
cairn_status cairn_host_read_desc(const cairn_host *given, cairn_host *host, cairn_error *error);

/* The same, and has it catch up with its world, which may take as long as looking at all of it. */
cairn_status cairn_host_open(const cairn_host *given, cairn_host *host, cairn_error *error);

/* Checks that it has those for writing too. */
cairn_status cairn_host_check_writable(const cairn_host *host, cairn_error *error);

static inline cairn_entity_info cairn_host_describe(const cairn_host *host, cairn_entity entity) {
    cairn_entity_info info = {0};
    host->describe(host->world, &entity, 1, &info);
    return info;
}

/* Appends the children of `parent`, in order, using the host's allocator. */
cairn_status cairn_host_append_children(const cairn_host *host, cairn_entity parent,
                                        cairn_entity_list *list, cairn_error *error);

#endif
