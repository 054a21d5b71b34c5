/* cairn-bench: runs the chosen rows and reports each as Cairn's cost over a baseline's. */
#include "ecs.h"
#include "openssl.h"
#include "rows.h"

#include "ipld/sha256.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct bench_row {
    const char *name;
    bench_result (*run)(void);
    const char *(*missing)(void); /* Why its peer cannot be used. NULL for a row that has none. */
    double required;
    double goal;
    const char *summary;
} bench_row;

static const bench_row rows[] = {
    {"hash", bench_hash, bench_openssl_missing, 0.7, 0.4,
     "a batch of 256-byte blocks, over OpenSSL on each"},
    {"root", bench_root, bench_openssl_missing, 2, 0.8,
     "the first root of 1M entities, over OpenSSL hashing their blocks"},
    {"root-scale", bench_root_scale, NULL, 1.8, 1.2,
     "the first root per entity at 1M, over the same at 100k"},
    {"root-threads", bench_root_threads, NULL, 1.3, 1.05,
     "the first root of 1M entities on two threads, over two of 500k at once"},
    {"restore", bench_restore, bench_openssl_missing, 5, 2,
     "verifying and restoring the CAR of 1M entities, over root's baseline"},
    {"diff", bench_diff, bench_openssl_missing, 0.02, 0.003,
     "a diff of 100 changed entities in 1M, over root's baseline"},
    {"dirty-one", bench_dirty_one, bench_openssl_missing, 0.0002, 0.00003,
     "the root after one edit in 1M entities, over root's baseline"},
    {"dirty-percent", bench_dirty_percent, bench_openssl_missing, 0.15, 0.04,
     "the root after 10,000 edits in 1M entities, over root's baseline"},
    {"rollback", bench_rollback, NULL, 4, 1.5,
     "a checkpoint and a rewind of 10k moving entities, over memcpy out and back"},
    {"memory", bench_memory, bench_process_missing, 10, 6,
     "the peak memory of a process that tracks 1M entities, over their data"},
    {"ecs-create", bench_ecs_create, bench_flecs_missing, 1, 0.5,
     "making 1M entities with three sets each, over Flecs"},
    {"ecs-move", bench_ecs_move, bench_flecs_missing, 1, 0.6,
     "adding a tag to 1M entities and removing it, over Flecs"},
    {"ecs-get", bench_ecs_get, bench_flecs_missing, 1, 0.6,
     "getting 1M values in random order, over Flecs"},
    {"ecs-ref", bench_ecs_ref, bench_flecs_missing, 1.05, 0.8,
     "getting 1M values through refs in random order, over Flecs"},
    {"ecs-set", bench_ecs_set, bench_flecs_missing, 1, 0.6,
     "setting 1M values in random order, over Flecs"},
    {"ecs-query", bench_ecs_query, bench_flecs_missing, 1.05, 0.95,
     "adding velocity to position in a query of 1M, over Flecs"},
    {"ecs-delete", bench_ecs_delete, bench_flecs_missing, 1, 0.5,
     "deleting 1M entities in random order, over Flecs"},
    {"script", bench_script, bench_script_missing, 0.5, 0.2,
     "running the worst of three public scenes, over Flecs"},
    {"flecs-root", bench_flecs_root, bench_adapter_missing, 0.5, 0.2,
     "the first root of 1M entities in Flecs, over its ecs_world_to_json"},
    {"flecs-frame", bench_flecs_frame, bench_adapter_missing, 0.06, 0.015,
     "the root after 10,000 unannounced writes there, over the same"},
    {"wasm-root", bench_wasm_root, bench_node_missing, 0.2, 0.08,
     "the blocks and root of 100k entities in Node, over @ipld/dag-cbor and node:crypto"},
    {"merge", bench_node_merge, bench_loro_missing, 0.5, 0.1,
     "merging two forks of 1,000 edits each in 10k entities in Node, over loro-crdt"},
    {"merge-scale", bench_merge_scale, NULL, 2, 1.3,
     "merging two forks of 1,000 edits each in 1M entities, over the same in 100k"},
    {"commit", bench_commit, NULL, 3, 1.5,
     "a durable commit of 100 edits in 1M entities, over the same in 10k"},
    {"open", bench_open, NULL, 2, 1.2,
     "opening 100k entities after 10,000 small commits, over the same after one"},
    {"text", bench_node_text, bench_trace_missing, 4, 0.8,
     "two replicas replaying a trace of two people typing in Node, over loro-crdt"},
    {"sync-bytes", bench_sync_bytes, NULL, 4, 1.2,
     "the bytes on the wire to sync 1,000 new positions, over their ids and values"},
    {"serve", bench_serve, NULL, 10, 3,
     "the time for a change to reach the last of 50 listeners, over that to reach one"},
    {"archive-save", bench_archive_save, bench_flecs_missing, 0.1, 0.03,
     "saving 1M entities whose root is known, over Flecs's ecs_world_to_json"},
    {"archive-load", bench_archive_load, bench_flecs_missing, 0.1, 0.03,
     "verifying and loading their archive, over Flecs's ecs_world_from_json"},
    {"archive-size", bench_archive_size, NULL, 1.1, 0.8, "that archive, over their data"},
};

enum {
    ROW_COUNT = sizeof rows / sizeof *rows,
    EXIT_USAGE = 2
};

typedef struct options {
    bool help;
    bool json;
    bool some_chosen;
    bool chosen[ROW_COUNT];
} options;

static void print_usage(FILE *stream) {
    (void)fputs("Usage: cairn-bench [--json] [ROW...]\n"
                "\n"
                "Measures Cairn and a baseline in turn, and keeps the best of each. The ratio is\n"
                "Cairn over the baseline, so lower is better. With no ROW, all are run.\n"
                "\n"
                "  --json  print {ROW: {cairn, baseline, unit, ratio}}, or {ROW: {skipped}}\n"
                "  --help  print this\n"
                "\n"
                "Rows:\n",
                stream);
    for (size_t i = 0; i < ROW_COUNT; i++) {
        (void)fprintf(stream, "  %-14s %s\n", rows[i].name, rows[i].summary);
    }
}

static bool read_argument(const char *argument, options *given) {
    if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
        given->help = true;
        return true;
    }
    if (strcmp(argument, "--json") == 0) {
        given->json = true;
        return true;
    }
    for (size_t i = 0; i < ROW_COUNT; i++) {
        if (strcmp(argument, rows[i].name) == 0) {
            given->chosen[i] = true;
            given->some_chosen = true;
            return true;
        }
    }
    return false;
}

static bool is_chosen(const options *given, size_t row) {
    return !given->some_chosen || given->chosen[row];
}

static const char *reason_to_skip(const bench_row *row) {
    return row->missing ? row->missing() : NULL;
}

static void report_as_json(const bench_row *row) {
    if (reason_to_skip(row)) {
        printf("  \"%s\": {\"skipped\": \"%s\"}", row->name, reason_to_skip(row));
        return;
    }
    bench_result result = row->run();
    printf("  \"%s\": {\"cairn\": %.6g, \"baseline\": %.6g, \"unit\": \"%s\", \"ratio\": %.6g}",
           row->name, result.cairn, result.baseline, result.unit, result.cairn / result.baseline);
}

static void run_as_json(const options *given) {
    const char *before = "{\n";
    for (size_t i = 0; i < ROW_COUNT; i++) {
        if (is_chosen(given, i)) {
            printf("%s", before);
            report_as_json(&rows[i]);
            before = ",\n";
        }
    }
    printf("\n}\n");
}

static const char *verdict(const bench_row *row, double ratio) {
    if (ratio <= row->goal) {
        return "meets the goal";
    }
    return ratio <= row->required ? "meets the requirement" : "MISSES the requirement";
}

static void report_in_table(const bench_row *row) {
    if (reason_to_skip(row)) {
        printf("%-14s skipped: %s\n", row->name, reason_to_skip(row));
        return;
    }
    bench_result result = row->run();
    double ratio = result.cairn / result.baseline;
    printf("%-14s %9.4g %9.4g  %-10s %8.3g %9g %8g  %s\n", row->name, result.cairn, result.baseline,
           result.unit, ratio, row->required, row->goal, verdict(row, ratio));
}

static void run_as_table(const options *given) {
    printf("SHA-256 kernel: %s (the targets for hash and root assume AVX-512 with SHA-NI)\n\n",
           cairn_sha256_kernel_name(cairn_sha256_select()));
    printf("%-14s %9s %9s  %-10s %8s %9s %8s\n", "row", "cairn", "baseline", "unit", "ratio",
           "required", "goal");
    for (size_t i = 0; i < ROW_COUNT; i++) {
        if (is_chosen(given, i)) {
            (void)fflush(stdout);
            report_in_table(&rows[i]);
        }
    }
}

int main(int argc, char **argv) {
    options given = {0};
    for (int i = 1; i < argc; i++) {
        if (!read_argument(argv[i], &given)) {
            (void)fprintf(stderr, "cairn-bench: unknown %s '%s'\n\n",
                          argv[i][0] == '-' ? "option" : "row", argv[i]);
            print_usage(stderr);
            return EXIT_USAGE;
        }
    }
    if (given.help) {
        print_usage(stdout);
    } else if (given.json) {
        run_as_json(&given);
    } else {
        run_as_table(&given);
    }
    bench_require(fflush(stdout) == 0 && !ferror(stdout), "cannot write the report");
    return EXIT_SUCCESS;
}
