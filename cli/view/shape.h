/* Spelling the shape of a type. */
#ifndef CAIRN_CLI_VIEW_SHAPE_H
#define CAIRN_CLI_VIEW_SHAPE_H

#include "text.h"

#include "cairn/layout.h"

/* Adds "struct {x: f32, route: vector<Point>}". A nested type that has a path goes by that. */
void shape_add(text *out, const cairn_layout *layout);

#endif
