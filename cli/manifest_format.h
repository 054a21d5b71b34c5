/* Aurora manifests as formats of the command. */
#ifndef CAIRN_CLI_MANIFEST_FORMAT_H
#define CAIRN_CLI_MANIFEST_FORMAT_H

#include "input.h"

#include "cairn/aurora.h"

extern const format aurora_format;
extern const format aurora_json_format;

bool format_is_manifest(const format *tested);

/* Call it for each new world, which holds no segments yet. Segments that are loaded alone, to be
 * compared or merged, may do without those that they need. */
void manifest_start_world(bool is_alone);

cairn_status manifest_apply(const cairn_host *host, const input *patch, cairn_error *error);

/* How to write a format. If all the manifests that were read have one name, so does this one, and
 * it needs what they do. */
cairn_aurora_save_desc manifest_save_desc(const format *wanted);

/* cairn_aurora_save, and a warning of the chunks that it leaves behind. */
cairn_status manifest_save(const cairn_host *host, const cairn_selection *selection,
                           const cairn_aurora_save_desc *desc, cairn_buffer *file, cairn_cid *root,
                           cairn_error *error);

#endif
