/* Failing each allocation or each write of an operation in turn. */
#include "support/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    size_t sweeps;
    size_t allocations;
    size_t writes;
    size_t reads;
} tally;

static bool is_any_armed;
static bool are_calls_spared;

/* `make test-faults` adds these lines up. */
static void print_tally(void) {
    printf("swept %zu operations: %zu allocations, %zu writes and %zu reads refused\n",
           tally.sweeps, tally.allocations, tally.writes, tally.reads);
}

bool sweep_is_thorough(void) {
    return getenv("CAIRN_THOROUGH") != NULL;
}

bool sweep_is_armed(void) {
    return is_any_armed;
}

void spare_calls(bool is_sparing) {
    are_calls_spared = is_sparing;
}

bool calls_are_spared(void) {
    return are_calls_spared;
}

static void set_armed(sweep *turns, bool is_armed) {
    turns->is_armed = is_any_armed = is_armed;
    if (turns->heap) {
        turns->heap->sweep = is_armed ? turns : NULL;
    }
}

void sweep_arm(sweep *turns) {
    turns->requests = 0;
    turns->has_refused = false;
    set_armed(turns, true);
}

bool sweep_refuses(sweep *turns) {
    if (!turns->is_armed) {
        return false;
    }
    if (turns->has_refused) {
        return turns->is_lasting;
    }
    turns->has_refused = turns->picks ? turns->picks() : turns->requests == turns->spared;
    turns->requests++;
    return turns->has_refused;
}

static bool is_explained(const sweep *turns, cairn_status status, const cairn_error *error) {
    if (status == CAIRN_OK) {
        return turns->is_over || !turns->is_strict;
    }
    return !turns->is_over && status == (turns->heap ? CAIRN_ERROR_MEMORY : CAIRN_ERROR_IO) &&
           (!error ||
            (error->status == status && (!turns->heap || strstr(error->message, "memory"))));
}

static void count_refusal(sweep *turns) {
    if (turns->refusals++ == 0 && tally.sweeps++ == 0) {
        assert_int_equal(atexit(print_tally), 0);
    }
    ++*(turns->heap ? &tally.allocations : turns->is_of_reads ? &tally.reads : &tally.writes);
}

static void move_on(sweep *turns) {
    bool is_repeated = sweep_is_thorough() && !turns->picks;
    if (turns->has_refused && !(is_repeated && turns->is_lasting)) {
        count_refusal(turns);
    }
    turns->is_lasting = !turns->is_lasting && !turns->is_brief;
    if (!is_repeated || !turns->is_lasting) {
        turns->spared += 1 + (turns->is_slow && !is_repeated ? turns->spared / 4 : 0);
    }
}

bool judge_turn(sweep *turns, cairn_status status, const cairn_error *error, const char *file,
                int line) {
    set_armed(turns, false);
    turns->is_over = !turns->has_refused;
    if (!is_explained(turns, status, error)) {
        char text[CAIRN_ERROR_TEXT_SIZE] = "";
        print_error("status %d \"%s\", where request %zu%s was %s\n", (int)status,
                    error && status ? cairn_error_format(error, text, sizeof text) : "",
                    turns->requests, turns->is_lasting ? " with all after it" : "",
                    turns->has_refused ? "refused" : "the last");
        _fail(file, line);
    }
    turns->failures += status != CAIRN_OK;
    move_on(turns);
    return status == CAIRN_OK;
}
