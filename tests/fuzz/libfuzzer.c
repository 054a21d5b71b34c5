/* Writes a target's seeds to the folder $CAIRN_FUZZ_SEEDS, if set, before libFuzzer starts. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(const int *count, char **const *arguments);

static const char *folder;

void fuzz_seed(cairn_bytes input) {
    cairn_cid cid = cairn_cid_of(CAIRN_CODEC_RAW, input);
    char name[CAIRN_CID_TEXT_SIZE];
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s", folder, cairn_cid_format(&cid, name));
    FILE *file = fopen(path, "wb");
    fuzz_require(file);
    fuzz_require(input.size == 0 || fwrite(input.data, input.size, 1, file) == 1);
    fuzz_require(fclose(file) == 0);
}

int LLVMFuzzerInitialize(const int *count, char **const *arguments) {
    (void)count;
    (void)arguments;
    folder = getenv("CAIRN_FUZZ_SEEDS");
    if (folder) {
        fuzz_seeds();
        fuzz_seed_findings(FUZZ_TARGET);
    }
    return 0;
}
