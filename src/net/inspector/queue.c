/* Handing requests from the server's threads to the thread that owns the world. */
#include "net/inspector/queue.h"

/* The link that points to the errand, or else the one at the end. */
static cairn_errand **link_to(cairn_errands *queue, const cairn_errand *errand) {
    cairn_errand **link = &queue->waiting;
    while (*link && *link != errand) {
        link = &(*link)->next;
    }
    return link;
}

bool cairn_errands_run(cairn_errands *queue, cairn_errand *errand, int64_t patience) {
    int64_t deadline = cairn_net_now() + patience;
    cairn_lock_enter(queue->lock);
    *link_to(queue, NULL) = errand;
    cairn_lock_wake_all(queue->lock);
    while (!errand->status) {
        int64_t left = deadline - cairn_net_now();
        cairn_errand **link = link_to(queue, errand);
        if (*link && (queue->is_closed || left <= 0)) {
            *link = errand->next;
            break;
        }
        cairn_lock_wait(queue->lock, left > 0 ? left : patience);
    }
    bool is_answered = errand->status != 0;
    cairn_lock_leave(queue->lock);
    return is_answered;
}

size_t cairn_errands_answer(cairn_errands *queue, cairn_inspector *inspector, uint32_t wait) {
    cairn_lock_enter(queue->lock);
    if (!queue->waiting && wait) {
        cairn_lock_wait(queue->lock, wait);
    }
    cairn_errand *taken = queue->waiting;
    queue->waiting = NULL;
    cairn_lock_leave(queue->lock);

    size_t count = 0;
    for (; taken; count++) {
        cairn_errand *errand = taken;
        taken = errand->next;
        int status = cairn_inspector_answer(inspector, &errand->request, &errand->answer);
        cairn_lock_enter(queue->lock);
        errand->status = status;
        cairn_lock_wake_all(queue->lock);
        cairn_lock_leave(queue->lock);
    }
    return count;
}

void cairn_errands_close(cairn_errands *queue) {
    cairn_lock_enter(queue->lock);
    queue->is_closed = true;
    cairn_lock_wake_all(queue->lock);
    cairn_lock_leave(queue->lock);
}
