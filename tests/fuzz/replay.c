/* Runs a fuzz target on its seeds and past findings, or on the files given, without libFuzzer.
 *
 * Usage: test_fuzz TARGET [ABSOLUTE_PATH...] */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TARGET(name)                                                                               \
    int fuzz_##name##_input(const uint8_t *data, size_t size);                                     \
    void fuzz_##name##_seeds(void);
FUZZ_TARGETS
#undef TARGET

static const struct target {
    const char *name;
    int (*input)(const uint8_t *data, size_t size);
    void (*seeds)(void);
} targets[] = {
#define TARGET(name) {#name, fuzz_##name##_input, fuzz_##name##_seeds},
    FUZZ_TARGETS
#undef TARGET
};

static const struct target *chosen;
static size_t replayed;

void fuzz_seed(cairn_bytes input) {
    /* With no room after it, so that ASan sees a read past the end. */
    uint8_t *copy = malloc(input.size ? input.size : 1);
    fuzz_require(copy);
    if (input.size) {
        memcpy(copy, input.data, input.size);
    }
    (void)chosen->input(copy, input.size);
    free(copy);
    replayed++;
}

int main(int count, char **arguments) {
    for (size_t i = 0; count > 1 && i < sizeof targets / sizeof *targets; i++) {
        if (strcmp(arguments[1], targets[i].name) == 0) {
            chosen = &targets[i];
        }
    }
    fuzz_require(chosen);
    for (int i = 2; i < count; i++) {
        fuzz_require(fuzz_seed_files(arguments[i]));
    }
    if (count == 2) {
        chosen->seeds();
        fuzz_require(replayed > 0);
        fuzz_seed_findings(chosen->name);
        fuzz_seed((cairn_bytes){0});
    }
    printf("%s: %zu inputs\n", chosen->name, replayed);
    return 0;
}
