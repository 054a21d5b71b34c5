/* Handing requests from the server's threads to the thread that owns the world. */
#ifndef CAIRN_NET_INSPECTOR_QUEUE_H
#define CAIRN_NET_INSPECTOR_QUEUE_H

#include "cairn/inspector.h"
#include "net/platform.h"

/* It lives on the stack of the thread that waits for it. */
typedef struct cairn_errand {
    struct cairn_errand *next;
    cairn_inspector_request request;
    cairn_buffer answer;
    int status; /* Zero until it is answered. */
} cairn_errand;

/* Start from a lock alone. */
typedef struct cairn_errands {
    cairn_lock *lock;
    cairn_errand *waiting; /* Oldest first. */
    bool is_closed;
} cairn_errands;

/* Waits for the answer. False if the queue was closed, or nobody took the request in time, and it
 * has then had no effect. */
bool cairn_errands_run(cairn_errands *queue, cairn_errand *errand, int64_t patience);

/* Answers those that wait now, but none that come meanwhile, so a frame always gets to end. */
size_t cairn_errands_answer(cairn_errands *queue, cairn_inspector *inspector, uint32_t wait);

void cairn_errands_close(cairn_errands *queue);

#endif
