/* The arguments and the answer of the call that is under way. */
#include "call.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#define ABSENT UINT32_MAX
#define ALIGNMENT 8 /* Of the bytes of a field, so that they can be any typed array. */

typedef struct allocation {
    alignas(max_align_t) struct allocation *previous;
} allocation;

typedef struct answer {
    size_t status;
    cairn_bytes output;
    cairn_bytes fields;
    cairn_bytes failure; /* The fields of the error. */
} answer;

EXPORTED(js_begin) void *js_begin(size_t size);
EXPORTED(js_answer) const answer *js_answer(cairn_status status);
EXPORTED(js_end) void js_end(void);

cairn_error call_error;
cairn_buffer call_output;

static cairn_buffer fields;
static allocation *allocations;

/* An error's fields have room of their own, since they may have to say that there is none. */
static uint8_t error_room[sizeof(cairn_error) + 128];

cairn_status call_fail(cairn_status status, const char *message) {
    call_error = (cairn_error){.status = status};
    memcpy(call_error.message, message, strlen(message) + 1);
    return status;
}

cairn_status call_fail_memory(void) {
    return call_fail(CAIRN_ERROR_MEMORY, "out of memory");
}

void *call_allocate(size_t count, size_t size) {
    bool fits = count <= (SIZE_MAX - sizeof(allocation)) / size;
    allocation *made = fits ? malloc(sizeof *made + count * size) : NULL;
    if (!made) {
        (void)call_fail_memory();
        return NULL;
    }
    made->previous = allocations;
    allocations = made;
    return made + 1;
}

static uint8_t *extend(uint64_t size) {
    if (!fields.failed && size > fields.capacity - fields.size) {
        uint64_t capacity = 2 * (uint64_t)fields.size + size + 256;
        bool can_grow = capacity < UINT32_MAX && fields.data != error_room;
        uint8_t *grown = can_grow ? realloc(fields.data, (size_t)capacity) : NULL;
        fields.failed = !grown;
        if (grown) {
            fields.data = grown;
            fields.capacity = (size_t)capacity;
        }
    }
    if (fields.failed) {
        return NULL;
    }
    fields.size += (size_t)size;
    return fields.data + (fields.size - size);
}

void reply_number(size_t number) {
    uint32_t word = (uint32_t)number;
    uint8_t *room = extend(sizeof word);
    if (room) {
        memcpy(room, &word, sizeof word);
    }
}

void *reply_room(size_t count, size_t size) {
    reply_number(count * size);
    (void)extend(-fields.size % ALIGNMENT);
    return extend((uint64_t)count * size);
}

void reply_bytes(const void *data, size_t size) {
    uint8_t *room = data ? reply_room(size, 1) : NULL;
    if (room) {
        memcpy(room, data, size);
    } else {
        reply_number(ABSENT);
    }
}

void reply_text(const char *text) {
    reply_bytes(text, text ? strlen(text) : 0);
}

void reply_cid(const cairn_cid *cid) {
    reply_bytes(cid, sizeof *cid);
}

cairn_status reply_status(void) {
    return fields.failed ? call_fail_memory() : CAIRN_OK;
}

void reply_finding(void *context, const cairn_error *finding) {
    (void)context;
    reply_number(finding->status);
    reply_number(finding->line);
    reply_number(finding->column);
    reply_text(finding->file);
    reply_text(finding->entity);
    reply_text(finding->component);
    reply_text(finding->member);
    reply_text(finding->message);
}

/* Room for the arguments. */
void *js_begin(size_t size) {
    return call_allocate(size, 1);
}

const answer *js_answer(cairn_status status) {
    static answer given;
    status = status == CAIRN_OK ? reply_status() : status;
    cairn_buffer replies = fields;
    fields = (cairn_buffer){.data = error_room, .capacity = sizeof error_room};
    if (status != CAIRN_OK) {
        reply_finding(NULL, &call_error);
    }
    given = (answer){status,
                     {call_output.data, call_output.size},
                     {replies.data, replies.failed ? 0 : replies.size},
                     {error_room, fields.size}};
    fields = replies;
    return &given;
}

void js_end(void) {
    cairn_buffer_free(&call_output);
    cairn_buffer_free(&fields);
    while (allocations) {
        allocation *last = allocations;
        allocations = last->previous;
        free(last);
    }
}
