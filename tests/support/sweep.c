/* Failing each allocation or each write of an operation in turn. */
#include "support/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    size_t sweeps;
    size_t allocations;
    size_t writes;
} tally;

/* `make test-faults` adds these lines up. */
static void print_tally(void) {
    printf("swept %zu operations: %zu allocations and %zu writes refused\n", tally.sweeps,
           tally.allocations, tally.writes);
}

void sweep_arm(sweep *turns) {
    if (!turns->spared && !turns->is_lasting && tally.sweeps++ == 0) {
        assert_int_equal(atexit(print_tally), 0);
    }
    turns->requests = 0;
    turns->is_armed = true;
    if (turns->heap) {
        turns->heap->sweep = turns;
    }
}

bool sweep_refuses(sweep *turns) {
    if (!turns->is_armed) {
        return false;
    }
    size_t earlier = turns->requests++;
    return earlier == turns->spared || (turns->is_lasting && earlier > turns->spared);
}

static bool is_explained(const sweep *turns, cairn_status status, const cairn_error *error) {
    if (status == CAIRN_OK) {
        return turns->is_over || !turns->is_strict;
    }
    return !turns->is_over && status == (turns->heap ? CAIRN_ERROR_MEMORY : CAIRN_ERROR_IO) &&
           (!error ||
            (error->status == status && (!turns->heap || strstr(error->message, "memory"))));
}

static void move_on(sweep *turns) {
    bool is_thorough = getenv("CAIRN_THOROUGH") != NULL;
    turns->is_lasting = !turns->is_lasting && !turns->is_brief;
    if (!is_thorough || !turns->is_lasting) {
        turns->spared += 1 + (turns->is_slow && !is_thorough ? turns->spared / 4 : 0);
        *(turns->heap ? &tally.allocations : &tally.writes) += !turns->is_over;
    }
}

bool judge_turn(sweep *turns, cairn_status status, const cairn_error *error, const char *file,
                int line) {
    turns->is_armed = false;
    if (turns->heap) {
        turns->heap->sweep = NULL;
    }
    turns->is_over = turns->requests <= turns->spared;
    if (!is_explained(turns, status, error)) {
        char text[CAIRN_ERROR_TEXT_SIZE] = "";
        print_error("status %d \"%s\" on refusing request %zu of %zu%s\n", (int)status,
                    error && status ? cairn_error_format(error, text, sizeof text) : "",
                    turns->spared + 1, turns->requests, turns->is_lasting ? " and the rest" : "");
        _fail(file, line);
    }
    turns->failures += status != CAIRN_OK;
    move_on(turns);
    return status == CAIRN_OK;
}
