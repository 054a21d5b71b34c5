/* Measuring in a process of its own, whose peak memory no earlier row has raised. */
#include "measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SELF "/proc/self/exe"
#define STATUS "/proc/self/status"
#define IN_NEW_PROCESS "CAIRN_BENCH_IN_NEW_PROCESS"

const char *bench_process_missing(void) {
    return access(STATUS, R_OK) == 0 ? NULL : "this system has no " STATUS;
}

double bench_peak_resident_bytes(void) {
    static const char key[] = "VmHWM:";
    FILE *status = fopen(STATUS, "r");
    bench_require(status != NULL, "cannot read " STATUS);
    double kibibytes = 0;
    for (char line[256]; status && fgets(line, sizeof line, status);) {
        if (strncmp(line, key, sizeof key - 1) == 0) {
            kibibytes = strtod(line + sizeof key - 1, NULL);
        }
    }
    bench_require(status && fclose(status) == 0 && kibibytes > 0, STATUS " has no peak");
    return kibibytes * 1024;
}

/* The new process runs the same row, comes here again, and answers on its standard output. */
double bench_in_new_process(const char *row, double (*measure)(void)) {
    double result = 0;
    if (getenv(IN_NEW_PROCESS)) {
        result = measure();
        _exit(write(STDOUT_FILENO, &result, sizeof result) != sizeof result);
    }
    int ends[2];
    bench_require(pipe(ends) == 0, "cannot make a pipe");
    pid_t child = fork();
    if (child == 0) {
        if (dup2(ends[1], STDOUT_FILENO) >= 0 && setenv(IN_NEW_PROCESS, "1", 1) == 0) {
            execl(SELF, "cairn-bench", "--json", row, (char *)NULL);
        }
        _exit(1);
    }
    close(ends[1]);
    int status = 1;
    bool has_answer = read(ends[0], &result, sizeof result) == sizeof result;
    close(ends[0]);
    bench_require(child > 0 && waitpid(child, &status, 0) == child && status == 0 && has_answer,
                  "the measuring process failed");
    return result;
}
