/* Seeded random layouts and values. */
#ifndef CAIRN_TESTS_SCHEMA_GENERATE_H
#define CAIRN_TESTS_SCHEMA_GENERATE_H

#include "fixture.h"

/* Opens a fixture on the seed's layout. If `is_scrambled`, the same type lies differently in
 * memory: members are in reverse order with gaps between them, tags and runtime members are
 * wider, some parts lie in boxes that have hooks and proxies, and callbacks save each `any`. */
void fixture_open_random(fixture *self, uint64_t seed, bool is_scrambled);

/* The seed's value, to give to free_value. Its content does not depend on the scrambling, and every
 * byte that is not content is `noise`. */
void *random_value(fixture *self, uint64_t seed, uint8_t noise);
void free_value(fixture *self, void *value);

#endif
