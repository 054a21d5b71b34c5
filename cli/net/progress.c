/* A line on the terminal that shows how far a long sync has come. */
#include "net/progress.h"

#include "platform.h"

#include <time.h>

enum {
    BAR_WIDTH = 20,
    MEGABYTE = 1000000
};

static int print_totals(const cairn_sync_report *report) {
    int width = fprintf(stderr, "%zu change%s received, %zu sent", report->changes_received,
                        report->changes_received == 1 ? "" : "s", report->changes_sent);
    double bytes = (double)(report->bytes_received + report->bytes_sent);
    bool is_large = bytes >= (double)MEGABYTE;
    return width + (bytes > 0 ? fprintf(stderr, ", %.1f %s", bytes / (is_large ? MEGABYTE : 1000),
                                        is_large ? "MB" : "kB")
                              : 0);
}

void progress_draw(progress *self, const cairn_sync_report *so_far) {
    struct timespec time = {0};
    (void)timespec_get(&time, TIME_UTC);
    double now = (double)time.tv_sec + (double)time.tv_nsec / 1e9;
    bool is_long = so_far->changes_left || so_far->bytes_left ||
                   so_far->bytes_received + so_far->bytes_sent > MEGABYTE;
    if (!is_long || now - self->drawn_at < 0.1 || !platform_is_terminal(stderr)) {
        return;
    }
    progress_erase(self);
    self->drawn_at = now;
    size_t done = so_far->changes_received + so_far->changes_sent;
    if (so_far->changes_left) {
        int filled =
            (int)((double)done / (double)(done + so_far->changes_left) * (double)BAR_WIDTH);
        self->width += fprintf(stderr, "[%-*.*s] ", BAR_WIDTH, filled, "####################");
    }
    self->width += print_totals(so_far);
    if (so_far->bytes_left) {
        self->width +=
            fprintf(stderr, ", %.1f MB to go", (double)so_far->bytes_left / (double)MEGABYTE);
    }
}

void progress_erase(progress *self) {
    if (self->width) {
        fprintf(stderr, "\r%*s\r", self->width, "");
    }
    self->width = 0;
}

void progress_sum_up(progress *self, const cairn_sync_report *report) {
    progress_erase(self);
    if (platform_is_terminal(stderr)) {
        (void)print_totals(report);
        fputc('\n', stderr);
    }
}
