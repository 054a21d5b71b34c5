/* Sinks and sources in memory. */
#include "base/buffer.h"
#include "base/memory.h"
#include "cairn/archive.h"

static bool append(void *context, const void *data, size_t size) {
    cairn_buffer *buffer = context;
    cairn_buffer_append(buffer, data, size);
    return !buffer->failed;
}

cairn_archive_sink cairn_archive_to_buffer(cairn_buffer *buffer) {
    return (cairn_archive_sink){buffer ? append : NULL, buffer};
}

static bool take(void *context, void *data, size_t *size) {
    cairn_bytes *bytes = context;
    *size = cairn_smaller(*size, bytes->size);
    if (*size) {
        memcpy(data, bytes->data, *size);
        *bytes = cairn_bytes_at(bytes->data + *size, bytes->size - *size);
    }
    return true;
}

cairn_archive_source cairn_archive_from_bytes(cairn_bytes *bytes) {
    return (cairn_archive_source){bytes ? take : NULL, bytes};
}
