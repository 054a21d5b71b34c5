/* Reading a caller's descriptor, whichever release it was compiled against. */
#include "base/descriptor.h"

#include "base/error.h"

#include <string.h>

/* Far above any real descriptor. A larger size is one that was never initialised. */
#define MAX_DESCRIPTOR_SIZE 4096

cairn_status cairn_descriptor_read(const void *given, size_t first_release_size, void *local,
                                   size_t local_size, cairn_error *error) {
    memset(local, 0, local_size);
    if (!given) {
        return CAIRN_OK;
    }
    size_t size;
    memcpy(&size, given, sizeof size);
    if (size == 0) {
        size = first_release_size;
    }
    if (size < first_release_size || size > MAX_DESCRIPTOR_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the descriptor's struct_size is %zu; start it from CAIRN_DEFAULTS",
                          size);
    }
    const uint8_t *bytes = given;
    for (size_t at = local_size; at < size; at++) {
        if (bytes[at]) {
            return CAIRN_FAIL(error, CAIRN_ERROR_VERSION,
                              "the descriptor sets a field that Cairn " CAIRN_VERSION " lacks");
        }
    }
    memcpy(local, given, size < local_size ? size : local_size);
    return CAIRN_OK;
}
