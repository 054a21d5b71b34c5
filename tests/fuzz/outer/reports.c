/* The command's reports, which are counted and not printed. */
#include "reports.h"

#include "report.h"

size_t report_count;

void report(const char *format, ...) {
    (void)format;
    report_count++;
}

void report_unknown(const char *what, const char *typed, const char *nearest,
                    const char *otherwise) {
    report("%s %s %s", what, typed, nearest ? nearest : otherwise);
}
