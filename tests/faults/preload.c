/* Has a program's disk refuse the change after $SPARED_WRITES others, and says so. */
#include "faults/disk.h"

#include <stdio.h>
#include <stdlib.h>

bool disk_refuses(void) {
    static long requests;
    const char *spared = getenv("SPARED_WRITES");
    if (!spared || requests++ != strtol(spared, NULL, 10)) {
        return false;
    }
    fputs("[refused]", stderr);
    return true;
}
