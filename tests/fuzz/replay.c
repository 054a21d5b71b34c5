/* Runs a fuzz target without libFuzzer: on its past findings, its seeds and so many mutations of
 * each seed, which are always the same; or else on the files given.
 *
 * Usage: test_fuzz TARGET [MUTATIONS | ABSOLUTE_PATH...] */
#include "fuzz.h"
#include "mutator.h"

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
static unsigned long mutations;
static unsigned replayed;

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) {
    (void)max_size;
    if (size) {
        data[(size_t)(replayed * 2654435761U) % size] ^= (uint8_t)(1U << replayed % 8);
    }
    return size;
}

static void run(cairn_bytes input) {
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

void fuzz_seed(cairn_bytes input) {
    run(input);
    size_t room = 2 * input.size + 16;
    uint8_t *mutant = malloc(room);
    fuzz_require(mutant);
    for (unsigned long i = 0; input.size && i < mutations; i++) {
        memcpy(mutant, input.data, input.size);
        run((cairn_bytes){
            mutant, LLVMFuzzerCustomMutator(mutant, input.size, room, replayed * 2654435761U)});
    }
    free(mutant);
}

int main(int count, char **arguments) {
    for (size_t i = 0; count > 1 && i < sizeof targets / sizeof *targets; i++) {
        if (strcmp(arguments[1], targets[i].name) == 0) {
            chosen = &targets[i];
        }
    }
    fuzz_require(chosen);
    if (count > 2 && arguments[2][0] == '/') {
        for (int i = 2; i < count; i++) {
            fuzz_require(fuzz_seed_files(arguments[i]));
        }
    } else {
        fuzz_seed_findings(chosen->name);
        run((cairn_bytes){0});
        unsigned before = replayed;
        mutations = count > 2 ? strtoul(arguments[2], NULL, 10) : 0;
        chosen->seeds();
        fuzz_require(replayed > before);
    }
    printf("%s: %u inputs\n", chosen->name, replayed);
    return 0;
}
