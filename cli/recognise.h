/* Telling formats apart by the start of a file, which may be cut short or damaged. */
#ifndef CAIRN_CLI_RECOGNISE_H
#define CAIRN_CLI_RECOGNISE_H

#include "format.h"

likeness recognise_car(cairn_bytes file);
likeness recognise_cbor(cairn_bytes file);
likeness recognise_flecs_json(cairn_bytes file);
likeness recognise_json(cairn_bytes file);
likeness recognise_patch(cairn_bytes file);
likeness recognise_script(cairn_bytes file);
likeness recognise_toml_manifest(cairn_bytes file);
likeness recognise_json_manifest(cairn_bytes file);
likeness recognise_sheet(cairn_bytes file);

/* False for a manifest that describes its types, as one that Cairn wrote does. */
bool manifest_lacks_layouts(cairn_bytes file);

/* Whether the file starts as a CARv1 file with one SHA-256 root does. */
bool has_car_header(cairn_bytes file);

bool starts_with_cbor_map(cairn_bytes file);

#endif
