/* Appending to a cairn_buffer. Failure is sticky, so a writer checks once, at the end. */
#ifndef CAIRN_BASE_BUFFER_H
#define CAIRN_BASE_BUFFER_H

#include "base/bytes.h"
#include "base/error.h"

/* The slow half of cairn_buffer_reserve. On failure it also sets `capacity` to `size`, so that the
 * fast half needs no test of `failed`. */
uint8_t *cairn_buffer_grow(cairn_buffer *buffer, size_t extra);

/* The end of the buffer, with room for `extra` bytes there, or NULL. The caller adds to `size`. */
static inline uint8_t *cairn_buffer_reserve(cairn_buffer *buffer, size_t extra) {
    if (CAIRN_LIKELY(buffer->capacity - buffer->size > extra)) {
        return buffer->data + buffer->size;
    }
    return cairn_buffer_grow(buffer, extra);
}

static inline void cairn_buffer_append(cairn_buffer *buffer, const void *data, size_t size) {
    uint8_t *end = cairn_buffer_reserve(buffer, size);
    if (end && size) {
        memcpy(end, data, size);
        buffer->size += size;
    }
}

static inline void cairn_buffer_append_byte(cairn_buffer *buffer, uint8_t byte) {
    cairn_buffer_append(buffer, &byte, 1);
}

static inline void cairn_buffer_append_text(cairn_buffer *buffer, const char *text) {
    cairn_buffer_append(buffer, text, strlen(text));
}

/* Forgets what was appended since the buffer had `size` bytes. A failure stays sticky. */
static inline void cairn_buffer_roll_back(cairn_buffer *buffer, size_t size) {
    buffer->size = size;
    if (buffer->failed) {
        buffer->capacity = size;
    }
}

static inline cairn_bytes cairn_buffer_bytes(const cairn_buffer *buffer) {
    return cairn_bytes_at(buffer->data, buffer->size);
}

/* The contents as a C string: puts a terminator after them, uncounted. "" after a failure. */
const char *cairn_buffer_terminate(cairn_buffer *buffer);

static inline cairn_status cairn_buffer_status(const cairn_buffer *buffer, cairn_error *error) {
    return buffer->failed ? CAIRN_FAIL_MEMORY(error) : CAIRN_OK;
}

#endif
