/* Calling the conversions between a type and its proxy. */
#ifndef CAIRN_SCHEMA_PROXY_H
#define CAIRN_SCHEMA_PROXY_H

#include "schema/scratch.h"

/* Opens `scratch`, even on failure, and makes the value's proxy in it. */
cairn_status cairn_proxy_from_value(cairn_scratch *scratch, const cairn_allocator *allocator,
                                    const cairn_layout *layout, const void *value,
                                    const uint8_t **proxy, cairn_error *error);

/* Assigns to a valid value, which stays valid even on failure. */
cairn_status cairn_proxy_to_value(const cairn_layout *layout, const void *proxy, void *value,
                                  cairn_error *error);

#endif
