/* How much memory a value takes. */
#ifndef CAIRN_SCHEMA_WEIGHT_H
#define CAIRN_SCHEMA_WEIGHT_H

#include "cairn/layout.h"

/* Its own bytes, and those of the strings and vectors that a script can have built in it. */
uint64_t cairn_value_weight(const cairn_layout *layout, const void *value);

#endif
