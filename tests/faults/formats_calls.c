/* Sweeps of the calls of libcairn-formats. */
#include "faults/injection.h"

#include "cairn/aurora.h"
#include "cairn/flecs_json.h"
#include "cairn/json.h"
#include "cairn/sheet.h"

SWEPT(cairn_json_from_cbor, (cairn_bytes cbor, cairn_buffer *json, cairn_error *error),
      (cbor, json, error), .out = json, .error = error)

SWEPT(cairn_json_to_cbor, (cairn_bytes json, cairn_buffer *cbor, cairn_error *error),
      (json, cbor, error), .out = cbor, .error = error)

SWEPT(cairn_sheet_export,
      (const cairn_host *host, const cairn_sheet_export_desc *desc, cairn_buffer *sheet,
       cairn_cid *root, cairn_error *error),
      (host, desc, sheet, root, error), .host = host, .out = sheet, .error = error)

SWEPT(cairn_aurora_load,
      (const cairn_host *host, const cairn_text_file *manifests, size_t count,
       const cairn_aurora_load_desc *desc, cairn_error *error),
      (host, manifests, count, desc, error), .host = host,
      .is_spared = REPORTS_RULES(desc) || (desc && desc->on_segment), .error = error)

SWEPT(cairn_aurora_save,
      (const cairn_host *host, const cairn_selection *selection, const cairn_aurora_save_desc *desc,
       cairn_buffer *manifest, cairn_cid *root, cairn_error *error),
      (host, selection, desc, manifest, root, error), .host = host, .out = manifest,
      .is_spared = desc && desc->write_file, .error = error)

SWEPT(cairn_aurora_write,
      (const cairn_snapshot *snapshot, const cairn_snapshot *before,
       const cairn_aurora_save_desc *desc, cairn_buffer *manifest, cairn_error *error),
      (snapshot, before, desc, manifest, error), .out = manifest,
      .is_spared = desc && desc->write_file, .error = error)

SWEPT(cairn_sheet_import,
      (const cairn_host *host, const cairn_text_file *sheet, const cairn_sheet_import_desc *desc,
       cairn_error *error),
      (host, sheet, desc, error), .host = host,
      .is_spared = REPORTS_RULES(desc) || (desc && desc->on_conflict), .error = error)

SWEPT(cairn_flecs_json_load,
      (const cairn_host *host, const cairn_text_file *file, const cairn_flecs_json_desc *desc,
       cairn_error *error),
      (host, file, desc, error), .host = host, .is_spared = REPORTS_RULES(desc), .error = error)
