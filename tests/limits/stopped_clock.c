/* Preloaded into a server, so that a rate is tried by counting and not by timing: the monotonic
 * clock stands still, and each pause is told on standard error. */
#include <poll.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(default)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the system's are reserved. */
int clock_gettime(clockid_t clock, struct timespec *now) {
    if (clock != CLOCK_MONOTONIC) {
        return (int)syscall(SYS_clock_gettime, clock, now);
    }
    *now = (struct timespec){.tv_sec = 1000000};
    return 0;
}

int poll(struct pollfd *watched, nfds_t count, int milliseconds) {
    if (count == 0) {
        (void)fprintf(stderr, "paused for %d ms\n", milliseconds);
    }
    struct timespec patience = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    return ppoll(watched, count, milliseconds < 0 ? NULL : &patience, NULL);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
