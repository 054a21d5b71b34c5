/* The version of this build. */
#include "cairn/core.h"

const char *cairn_version(void) {
    return CAIRN_VERSION;
}
