/* Short ways to take worlds through manifests and sheets. */
#ifndef CAIRN_TESTS_AURORA_FIXTURE_H
#define CAIRN_TESTS_AURORA_FIXTURE_H

#include "restore/fixture.h"

#include "cairn/sheet.h"

int run_round_trips(void);
int run_failures(void);

/* Each way to write a manifest is a sum of these. */
enum {
    AS_JSON = 1 << 0,
    WITH_JSON_TABLES = 1 << 1,
    FOR_SPREADSHEET = 1 << 2,
    STYLE_COUNT = 1 << 3
};

cairn_aurora_save_desc desc_of_style(uint64_t style);

cairn_buffer manifest_of(cairn_world *world, const cairn_selection *selection, uint64_t style);
cairn_buffer patch_between(cairn_world *before, cairn_world *after, uint64_t style);
cairn_buffer sheet_of(cairn_world *world, char separator);

/* These let broken rules pass. */
cairn_status try_manifest(cairn_world *world, cairn_bytes file, cairn_error *error);
cairn_status try_sheet(cairn_world *world, cairn_bytes file, cairn_error *error);

#endif
