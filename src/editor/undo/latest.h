/* Leaving the LatestOnly members of a value alone. */
#ifndef CAIRN_EDITOR_UNDO_LATEST_H
#define CAIRN_EDITOR_UNDO_LATEST_H

#include "cairn/layout.h"

bool cairn_layout_has_latest_members(const cairn_layout *layout);

/* Appends the encoded value `wanted`, but with the LatestOnly members of `current` wherever both
 * have one at the same place. Items of lists and maps pair up by position and by key. */
void cairn_keep_latest_members(const cairn_layout *layout, cairn_bytes wanted, cairn_bytes current,
                               cairn_buffer *out);

#endif
