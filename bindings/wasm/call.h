/* How a call from the TypeScript package gets its arguments and gives its answer.
 *
 * An export returns a status. Text arrives with a terminator, or as NULL where it is left out, and
 * bytes as a pointer and a size. js/src/module.ts is the other side. */
#ifndef CAIRN_WASM_CALL_H
#define CAIRN_WASM_CALL_H

#include "cairn/blocks.h"

#ifdef __wasm__
#define EXPORTED(name) __attribute__((export_name(#name)))
#else
#define EXPORTED(name) /* The linters read these files natively. */
#endif

/* Starts the definition of an export. */
#define EXPORT(name, ...)                                                                          \
    EXPORTED(name) cairn_status name(__VA_ARGS__);                                                 \
    cairn_status name(__VA_ARGS__)

#define TRY(call)                                                                                  \
    do {                                                                                           \
        cairn_status tried = (call);                                                               \
        if (tried != CAIRN_OK) {                                                                   \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* A module has one thread, and makes no call to its host, so one call is under way at a time. */
extern cairn_error call_error;
extern cairn_buffer call_output; /* The answer, where that is one string of bytes. */

cairn_status call_fail(cairn_status status, const char *message);
cairn_status call_fail_memory(void);

/* Memory that lasts until the call is over. NULL, with the error set, when there is none. */
void *call_allocate(size_t count, size_t size);

/* Other answers are a run of fields. If memory runs out for one, the call fails. */
void reply_number(size_t number);
void reply_bytes(const void *data, size_t size); /* `data` may be NULL, for none. */
void reply_text(const char *text);               /* Likewise. */
void *reply_room(size_t count, size_t size);     /* Bytes to fill in before the next field. */
void reply_cid(const cairn_cid *cid);

/* For a call that must know of that failure before it goes on. */
cairn_status reply_status(void);

/* In the form of the callbacks that are told of findings. */
void reply_finding(void *context, const cairn_error *finding);

#endif
