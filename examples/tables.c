/* Saves a world as an Aurora manifest and loads it, then takes a designer's edit from a sheet. */
#include "check.h"

#include <cairn/cairn.h>
#include <cairn/sheet.h>

#include <string.h>

CAIRN_STRUCT(Health, (i32, points), (i32, armour));

static cairn_world *copy_through_manifest(const cairn_host *host) {
    cairn_world *copy = NULL;
    CHECK(cairn_world_new(NULL, &copy, NULL) == CAIRN_OK);

    cairn_buffer manifest = {0};
    cairn_error error;
    CHECK(cairn_aurora_save(host, NULL, NULL, &manifest, NULL, &error) == CAIRN_OK);
    cairn_text_file file = {"level.toml", {manifest.data, manifest.size}, NULL};
    CHECK(cairn_aurora_load(cairn_world_host(copy), &file, 1, NULL, &error) == CAIRN_OK);
    cairn_buffer_free(&manifest);
    return copy;
}

/* What a designer would do in a spreadsheet. */
static void raise_points(cairn_buffer *sheet) {
    static const char cells[] = ",orc,30,";
    for (size_t i = 0; i + sizeof cells <= sheet->size; i++) {
        if (memcmp(sheet->data + i, cells, sizeof cells - 1) == 0) {
            sheet->data[i + strlen(",orc,")] = '4';
        }
    }
}

int main(void) {
    cairn_world *world = NULL;
    cairn_entity orc = 0;
    cairn_error error;
    CHECK(cairn_world_new(NULL, &world, NULL) == CAIRN_OK);
    CHECK(cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .name = "orc"), &orc) == CAIRN_OK);
    CHECK(CAIRN_SET(world, orc, Health, {30, 1}) == CAIRN_OK);
    const cairn_host *host = cairn_world_host(world);

    cairn_world *copy = copy_through_manifest(host);
    cairn_cid roots[2];
    CHECK(cairn_root(host, NULL, NULL, &roots[0], NULL) == CAIRN_OK);
    CHECK(cairn_root(cairn_world_host(copy), NULL, NULL, &roots[1], NULL) == CAIRN_OK);
    CHECK(memcmp(&roots[0], &roots[1], sizeof *roots) == 0);
    cairn_world_free(copy);

    const char *columns[] = {"Health"};
    cairn_sheet_export_desc desc =
        CAIRN_DESC(cairn_sheet_export_desc, .columns = columns, .column_count = 1);
    cairn_buffer sheet = {0};
    CHECK(cairn_sheet_export(host, &desc, &sheet, NULL, &error) == CAIRN_OK);

    raise_points(&sheet);
    CHECK(CAIRN_SET(world, orc, Health, {30, 2}) == CAIRN_OK);

    cairn_text_file edited = {"health.csv", {sheet.data, sheet.size}, NULL};
    CHECK(cairn_sheet_import(host, &edited, NULL, &error) == CAIRN_OK);

    /* The sheet's edit has arrived, and its stale cell has reverted nothing. */
    CHECK(CAIRN_GET(world, orc, Health)->points == 40);
    CHECK(CAIRN_GET(world, orc, Health)->armour == 2);
    cairn_buffer_free(&sheet);
    cairn_world_free(world);
    return EXIT_SUCCESS;
}
