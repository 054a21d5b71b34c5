/* Values of one width as planes: the first byte of each, then the second of each, and so on. Like
 * bytes so lie together, such as the exponents of floats, where they compress and noise does not.
 */
#ifndef CAIRN_ARCHIVE_PLANES_H
#define CAIRN_ARCHIVE_PLANES_H

#include "cairn/core.h"

void cairn_planes_split(const uint8_t *values, size_t width, size_t count, uint8_t *planes);
void cairn_planes_join(const uint8_t *planes, size_t width, size_t count, uint8_t *values);

#endif
