/* Short ways to take worlds through manifests and sheets. */
#include "aurora/fixture.h"

#include "archive/random_values.h"

static cairn_error failure;

cairn_aurora_save_desc desc_of_style(uint64_t style) {
    return CAIRN_DESC(cairn_aurora_save_desc, .is_json = style & AS_JSON,
                      .has_json_tables = style & WITH_JSON_TABLES,
                      .for_spreadsheet = style & FOR_SPREADSHEET);
}

cairn_buffer manifest_of(cairn_world *world, const cairn_selection *selection, uint64_t style) {
    cairn_aurora_save_desc desc = desc_of_style(style);
    cairn_buffer file = {0};
    cairn_cid root;
    assert_ok(cairn_aurora_save(cairn_world_host(world), selection, &desc, &file, &root, &failure),
              &failure);
    assert_same_root(root, root_of(world, selection));
    return file;
}

static cairn_snapshot *snapshot_without_rules(cairn_world *world) {
    cairn_store *store = NULL;
    cairn_snapshot *snapshot = NULL;
    cairn_cid root;
    assert_ok(cairn_memory_store_new(NULL, &store, &failure), &failure);
    assert_ok(cairn_root(cairn_world_host(world), NULL, store, &root, &failure), &failure);
    assert_ok(cairn_snapshot_new(store, &root, NULL, &snapshot, &failure), &failure);
    cairn_memory_store_free(store);
    return snapshot;
}

cairn_buffer patch_between(cairn_world *before, cairn_world *after, uint64_t style) {
    cairn_aurora_save_desc desc = desc_of_style(style);
    cairn_snapshot *sides[] = {snapshot_without_rules(before), snapshot_without_rules(after)};
    cairn_buffer file = {0};
    assert_ok(cairn_aurora_write(sides[1], sides[0], &desc, &file, &failure), &failure);
    cairn_snapshot_free(sides[0]);
    cairn_snapshot_free(sides[1]);
    return file;
}

cairn_buffer sheet_of(cairn_world *world, char separator) {
    cairn_buffer file = {0};
    assert_ok(cairn_sheet_export(cairn_world_host(world),
                                 &CAIRN_DESC(cairn_sheet_export_desc, .separator = separator),
                                 &file, NULL, &failure),
              &failure);
    return file;
}

cairn_status try_manifest(cairn_world *world, cairn_bytes file, cairn_error *error) {
    cairn_rule_desc rules = CAIRN_DESC(cairn_rule_desc, .on_broken = let_pass);
    return cairn_aurora_load(cairn_world_host(world), &(cairn_text_file){"world.toml", file, NULL},
                             1, &CAIRN_DESC(cairn_aurora_load_desc, .rules = &rules), error);
}

cairn_status try_sheet(cairn_world *world, cairn_bytes file, cairn_error *error) {
    cairn_rule_desc rules = CAIRN_DESC(cairn_rule_desc, .on_broken = let_pass);
    return cairn_sheet_import(cairn_world_host(world), &(cairn_text_file){"sheet.csv", file, NULL},
                              &CAIRN_DESC(cairn_sheet_import_desc, .rules = &rules), error);
}
