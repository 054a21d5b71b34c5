/* The rows that run in Node. Each is the script of its name in js/bench, which prints Cairn's
 * milliseconds and then the baseline's. */
#include "rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define PACKAGE CAIRN_SOURCE_DIR "/js"

const char *bench_node_missing(void) {
    bool is_built = access(PACKAGE "/dist/cairn.wasm", R_OK) == 0 &&
                    access(PACKAGE "/dist/index.js", R_OK) == 0;
    return is_built ? NULL : "the TypeScript package is not built: run 'make js'";
}

const char *bench_loro_missing(void) {
    bool is_built = access(PACKAGE "/dist/history.wasm", R_OK) == 0 &&
                    access(PACKAGE "/node_modules/loro-crdt/package.json", R_OK) == 0;
    return is_built ? bench_node_missing() : "loro-crdt or history.wasm is missing: run 'make js'";
}

const char *bench_trace_missing(void) {
    const char *folder = getenv("CAIRN_TEST_DATA");
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/text-traces/friendsforever.json.gz",
                   folder ? folder : CAIRN_SOURCE_DIR "/../shared/data");
    return access(path, R_OK) == 0 ? bench_loro_missing()
                                   : "the trace is not in $CAIRN_TEST_DATA/text-traces";
}

static bench_result run_in_node(const char *script) {
    int ends[2];
    bench_require(pipe(ends) == 0, "cannot make a pipe");
    pid_t child = fork();
    if (child == 0) {
        if (dup2(ends[1], STDOUT_FILENO) >= 0) {
            execlp("node", "node", script, (char *)NULL);
        }
        _exit(1);
    }
    close(ends[1]);
    int status = 1;
    char line[128] = "";
    bool has_answer = child > 0 && waitpid(child, &status, 0) == child && status == 0 &&
                      read(ends[0], line, sizeof line - 1) > 0;
    close(ends[0]);

    char *rest = line;
    bench_result result = {.cairn = strtod(line, &rest), .unit = "ms"};
    result.baseline = strtod(rest, NULL);
    bench_require(has_answer && result.cairn > 0 && result.baseline > 0, "a row failed in Node");
    return result;
}

bench_result bench_wasm_root(void) {
    return run_in_node(PACKAGE "/bench/wasm-root.js");
}

bench_result bench_node_merge(void) {
    return run_in_node(PACKAGE "/bench/merge.js");
}

bench_result bench_node_text(void) {
    return run_in_node(PACKAGE "/bench/text.js");
}
