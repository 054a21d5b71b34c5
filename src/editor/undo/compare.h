/* Turning a capture into the patch that leads back to the shadow. */
#ifndef CAIRN_EDITOR_UNDO_COMPARE_H
#define CAIRN_EDITOR_UNDO_COMPARE_H

#include "editor/undo/shadow.h"

/* What a patch leaves as it is, besides Ephemeral data. */
enum {
    CAIRN_SPARE_LATEST_ONLY = 1 << 0,
    CAIRN_SPARE_SUPPLIED = 1 << 1 /* New entities that are not content. */
};

/* Appends the patch. Unless it is NULL, `inverse_size` is set to the size of the patch that would
 * lead forward again. */
cairn_status cairn_shadow_compare(const cairn_shadow *shadow, unsigned spared, cairn_buffer *patch,
                                  size_t *inverse_size, cairn_error *error);

#endif
