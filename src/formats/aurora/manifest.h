/* Reading one manifest, with the tables that it embeds or points to. */
#ifndef CAIRN_FORMATS_AURORA_MANIFEST_H
#define CAIRN_FORMATS_AURORA_MANIFEST_H

#include "formats/load/load.h"

/* Of what Cairn adds under `metadata.cairn`. */
#define CAIRN_AURORA_VERSION 1

#define CAIRN_AURORA_HEADING "# An Aurora manifest, saved by Cairn.\n"

/* Fills an all-zero segment. It changes nothing in the world. */
cairn_status cairn_manifest_read(cairn_load *load, const cairn_aurora_load_desc *desc,
                                 const cairn_text_file *file, cairn_segment *segment);

#endif
