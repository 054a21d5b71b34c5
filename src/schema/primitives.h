/* The layouts of the primitive kinds, for code to which a call for each would be dear. */
#ifndef CAIRN_SCHEMA_PRIMITIVES_H
#define CAIRN_SCHEMA_PRIMITIVES_H

#include "cairn/layout.h"

/* By kind. These are what cairn_layout_of_kind gives. */
extern const cairn_layout cairn_primitives[];

#endif
