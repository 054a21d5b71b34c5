/* The version of this build. */
#include "cairn/core.h"

#define SPELL(number) #number
#define JOIN(major, minor, patch) SPELL(major) "." SPELL(minor) "." SPELL(patch)

/* Made of the numbers, so that a test can hold them to the text. */
const char *cairn_version(void) {
    return JOIN(CAIRN_VERSION_MAJOR, CAIRN_VERSION_MINOR, CAIRN_VERSION_PATCH);
}
