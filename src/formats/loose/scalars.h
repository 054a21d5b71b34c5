/* The half of read.h that reads values which hold no others. */
#ifndef CAIRN_FORMATS_LOOSE_SCALARS_H
#define CAIRN_FORMATS_LOOSE_SCALARS_H

#include "formats/loose/read.h"

/* The position of a member or constant, found as cairn_loose_find_member does, or SIZE_MAX. */
size_t cairn_loose_find_name(const cairn_loose_reader *reader, const cairn_layout *layout,
                             cairn_bytes name, cairn_error *error);

/* For the kinds up to `blob`, and enums and bitmasks. */
cairn_status cairn_loose_read_scalar(const cairn_loose_reader *reader, const cairn_layout *layout,
                                     const cairn_loose *value, cairn_buffer *out);

/* For a scalar in an `any`, or a map that stands for one. */
cairn_status cairn_loose_read_any_scalar(const cairn_loose_reader *reader, const cairn_loose *value,
                                         cairn_buffer *out);

/* The id is none, and is written as null, for a reference that is null. */
cairn_status cairn_loose_read_id(const cairn_loose_reader *reader, const cairn_loose *value,
                                 cairn_id *id);
void cairn_loose_write_id(cairn_buffer *out, const cairn_id *id);

#endif
