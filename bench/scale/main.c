/* cairn-scale: reports what each job costs per unit at ten times the usual size, over that at the
 * usual size. */
#include "scale.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct scale_shape {
    const char *name;
    void (*run)(size_t size);
    size_t size; /* Ten times the usual. */
    const char *summary;
} scale_shape;

static const scale_shape shapes[] = {
    {"entities", scale_entities, 10000000, "unnamed entities in one table"},
    {"depth", scale_depth, CAIRN_MAX_HIERARCHY_DEPTH, "entities in each chain, of 4,000 in all"},
    {"archetypes", scale_archetypes, 10000, "entities, each with another set of tags"},
    {"types", scale_types, 10000, "entities, each with a type of its own"},
    {"children", scale_children, 100000, "named children of one parent"},
    {"ordered", scale_ordered, 100000, "named children of one parent, in order"},
    {"targets", scale_targets, 10000, "entities, each the target of the next one's pair"},
    {"pairs", scale_pairs, 10000, "targets of one entity's pairs"},
    {"instances", scale_instances, 100000, "instances of a prefab with one child"},
    {"changes", scale_changes, 100000, "signed changes in a line, in a repository"},
    {"branches", scale_branches, 100000, "signed changes on two branches, in a repository"},
    {"players", scale_players, 100000, "changes by two who always lag, each to its own entity"},
    {"spawners", scale_spawners, 100000, "changes by the same, who each also spawn now and then"},
    {"rivals", scale_rivals, 2000, "changes by two who always lag, all to one member"},
};

enum {
    SHAPE_COUNT = sizeof shapes / sizeof *shapes,
    MAX_JOBS = 64,
    FACTOR = 10,
    EXIT_USAGE = 2
};

typedef enum side {
    USUAL,
    TENFOLD
} side;

typedef struct job_costs {
    const char *name;
    double nanoseconds[2]; /* For each side. Zero until it is measured. */
} job_costs;

static struct {
    job_costs jobs[MAX_JOBS];
    size_t job_count;
    side side;
    double start;
} run;

static double processor_nanoseconds(void) {
    struct timespec now = {0};
    bench_require(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now) == 0, "there is no such clock");
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

void scale_start(void) {
    run.start = processor_nanoseconds();
}

void scale_stop(const char *job, size_t units) {
    scale_note(job, (processor_nanoseconds() - run.start) / (double)units);
}

void scale_note(const char *job, double cost) {
    size_t at = 0;
    while (at < run.job_count && strcmp(run.jobs[at].name, job) != 0) {
        at++;
    }
    if (at == run.job_count) {
        bench_require(at < MAX_JOBS, "a shape has too many jobs");
        run.jobs[run.job_count++] = (job_costs){.name = job};
    }
    double *best = &run.jobs[at].nanoseconds[run.side];
    if (*best == 0 || cost < *best) {
        *best = cost;
    }
}

static void measure(const scale_shape *shape, size_t size) {
    run.job_count = 0;
    run.side = USUAL;
    shape->run(size / FACTOR);
    run.side = TENFOLD;
    shape->run(size);

    printf("%s: %zu %s\n", shape->name, size, shape->summary);
    printf("  %-22s %12s %12s %8s\n", "job", "usual, ns", "tenfold, ns", "ratio");
    for (const job_costs *job = run.jobs; job < run.jobs + run.job_count; job++) {
        const double *cost = job->nanoseconds;
        if (cost[USUAL] == 0 || cost[TENFOLD] == 0) {
            continue;
        }
        printf("  %-22s %12.1f %12.1f %8.2f\n", job->name, cost[USUAL], cost[TENFOLD],
               cost[TENFOLD] / cost[USUAL]);
    }
    bench_require(putchar('\n') != EOF && fflush(stdout) == 0, "cannot write the report");
}

static void print_usage(FILE *stream) {
    (void)fputs("Usage: cairn-scale [SHAPE[=SIZE]...]\n"
                "\n"
                "Does each job at a tenth of SIZE and at SIZE, and gives its processor time per\n"
                "unit. A ratio of 1 is linear and 10 is quadratic; between them lie the caches.\n"
                "With no SHAPE, all are run.\n"
                "\n"
                "Shapes:\n",
                stream);
    for (const scale_shape *shape = shapes; shape < shapes + SHAPE_COUNT; shape++) {
        (void)fprintf(stream, "  %-14s %8zu %s\n", shape->name, shape->size, shape->summary);
    }
}

static bool read_argument(const char *argument, size_t sizes[SHAPE_COUNT]) {
    size_t length = strcspn(argument, "=");
    for (size_t i = 0; i < SHAPE_COUNT; i++) {
        if (strlen(shapes[i].name) == length && memcmp(argument, shapes[i].name, length) == 0) {
            char *end = NULL;
            sizes[i] = argument[length] ? strtoul(argument + length + 1, &end, 10) : shapes[i].size;
            return sizes[i] >= (size_t)FACTOR * FACTOR && (!end || !*end);
        }
    }
    return false;
}

int main(int argc, char **argv) {
    size_t sizes[SHAPE_COUNT] = {0};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_usage(stdout);
            return EXIT_SUCCESS;
        }
        if (!read_argument(argv[i], sizes)) {
            (void)fprintf(stderr, "cairn-scale: '%s' is no shape of size 100 or more\n\n", argv[i]);
            print_usage(stderr);
            return EXIT_USAGE;
        }
    }
    for (size_t i = 0; i < SHAPE_COUNT; i++) {
        if (argc == 1 || sizes[i]) {
            measure(&shapes[i], argc == 1 ? shapes[i].size : sizes[i]);
        }
    }
    return EXIT_SUCCESS;
}
