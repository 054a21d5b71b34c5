/* Probes, each of which tries one thing at a size that it is given. run.py takes the sizes from
 * docs/limits.md. */
#ifndef CAIRN_TESTS_LIMITS_PROBE_H
#define CAIRN_TESTS_LIMITS_PROBE_H

#include "archive/fixture.h"

#include "base/buffer.h"
#include "cairn/cairn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct probe {
    const char *what; /* As the table has it. A row may have several probes. */
    /* Returns what the library said, with the details in `failure`. It checks the result of a
     * success. After a failure `world` must be as it was at the last call of `settle`. */
    cairn_status (*run)(size_t size);
    bool is_slow;
} probe;

/* Each ends with an empty one. */
extern const probe world_probes[];
extern const probe type_probes[];
extern const probe snapshot_probes[];
extern const probe text_probes[];
extern const probe history_probes[];
extern const probe listener_probes[];
extern const probe inspector_probes[];

extern cairn_world *world;
extern const cairn_host *host;
extern cairn_error failure;
/* For a probe that cannot hit a size exactly, and so must know which way to round. */
extern bool is_past;

#define must(call) assert_ok(call, &failure)

void settle(void);

/* Takes the details of a call on `world` into `failure`. */
cairn_status in_world(cairn_status status);

/* For a size that is only claimed: turns the failure that follows the check of it into success. */
cairn_status passed_on_to(cairn_status later_failure, cairn_status status);

void assert_root(cairn_world *other, cairn_cid root);

/* The world must come back from a CAR file and from an archive with its root. */
void assert_world_survives(void);

/* These last until the probe has ended. `zeroed` has a terminator after its `size` bytes. */
void *zeroed(size_t size);
char *filled(char byte, size_t size);

/* Joins `start`, `count` times `open`, `middle`, and `count` times `close`. A '@' in `open` stands
 * for the number of the turn, from zero. */
char *nested(const char *start, size_t count, const char *open, const char *middle,
             const char *close);

#endif
