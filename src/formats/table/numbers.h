/* Between stable ids and the integers that a manifest's `id` column has. */
#ifndef CAIRN_FORMATS_TABLE_NUMBERS_H
#define CAIRN_FORMATS_TABLE_NUMBERS_H

#include "cairn/core.h"

/* What the ids that are imported from a manifest of this name start from. */
cairn_id cairn_namespace_of(cairn_bytes name);

/* The integer can be read back from the id, so that saving gives each entity the one it came with.
 */
cairn_id cairn_id_import(const cairn_id *namespace_id, uint32_t number);

/* Gives each id a number of its own: the one that it was imported with, or else a small one that
 * follows from the id, so that adding an entity seldom renumbers another. False when there is no
 * memory. */
bool cairn_numbers_assign(const cairn_allocator *allocator, const cairn_id *ids, size_t stride,
                          size_t count, uint32_t *numbers);

#endif
