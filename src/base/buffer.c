/* The memory behind a cairn_buffer. */
#include "base/buffer.h"

#include "base/memory.h"

#define MIN_CAPACITY ((size_t)64)

static bool make_room(cairn_buffer *buffer, size_t extra) {
    if (buffer->capacity - buffer->size > extra) {
        return true;
    }
    /* One byte more, as cairn_buffer_reserve expects: the result is then never NULL plus zero. */
    size_t room = extra < MIN_CAPACITY ? MIN_CAPACITY : extra + 1;
    return extra < SIZE_MAX && cairn_array_grow(&buffer->allocator, (void *)&buffer->data,
                                                &buffer->capacity, buffer->size, room, 1);
}

uint8_t *cairn_buffer_grow(cairn_buffer *buffer, size_t extra) {
    if (buffer->failed || !make_room(buffer, extra)) {
        buffer->failed = true;
        buffer->capacity = buffer->size;
        return NULL;
    }
    return buffer->data + buffer->size;
}

const char *cairn_buffer_terminate(cairn_buffer *buffer) {
    /* There is always a byte beyond what was reserved. */
    uint8_t *end = cairn_buffer_reserve(buffer, 0);
    if (!end || buffer->failed) {
        return "";
    }
    *end = '\0';
    return (const char *)buffer->data;
}

void cairn_buffer_free(cairn_buffer *buffer) {
    if (buffer) {
        cairn_deallocate(&buffer->allocator, buffer->data);
        *buffer = (cairn_buffer){.allocator = buffer->allocator};
    }
}
