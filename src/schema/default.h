/* The default value of a layout. */
#ifndef CAIRN_SCHEMA_DEFAULT_H
#define CAIRN_SCHEMA_DEFAULT_H

#include "base/arena.h"
#include "cairn/layout.h"

/* Checks the default of a layout that is otherwise normal, and copies it into the arena. Then
 * `saved_default` is what the record has, and `default_value` is NULL or a value to copy. */
cairn_status cairn_default_settle(cairn_arena *arena, cairn_layout *layout, cairn_error *error);

/* Decodes `saved_default` into a valid value, which stays valid even on failure. */
cairn_status cairn_default_decode(const cairn_allocator *allocator, const cairn_layout *layout,
                                  void *value, cairn_error *error);

#endif
