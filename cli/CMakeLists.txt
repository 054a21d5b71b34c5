add_executable(cairn_cli
  archive_format.c
  arguments.c
  chunks.c
  commands/apply.c
  commands/check.c
  commands/compare.c
  commands/conflicts.c
  commands/diff.c
  commands/export.c
  commands/git.c
  commands/ids.c
  commands/lint.c
  commands/merge.c
  commands/migrate.c
  commands/show.c
  commands/snapshot.c
  console.c
  dialect.c
  flecs_json_format.c
  format.c
  git/driver.c
  git/mergetool.c
  git/program.c
  git/revision.c
  git/setup.c
  git/viewer.c
  input.c
  inspect/inspect.c
  inspect/save.c
  inspect/serve.c
  main.c
  manifest_format.c
  merging.c
  names.c
  nearest.c
  output.c
  platform.c
  recognise.c
  repo/branch.c
  repo/commit.c
  repo/countersign.c
  repo/entries.c
  repo/grants.c
  repo/log.c
  repo/repository.c
  repo/revert.c
  repo/upkeep.c
  repo/version_source.c
  report.c
  sheet_format.c
  source.c
  text.c
  types.c
  view/changes.c
  view/conflicts.c
  view/listing.c
  view/outline.c
  view/shape.c
  view/spell.c
  view/tree.c
)
set_target_properties(cairn_cli PROPERTIES
  OUTPUT_NAME cairn
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(cairn_cli PRIVATE .)
target_link_libraries(cairn_cli PRIVATE
  cairn_net_static cairn_store_static cairn_archive_static cairn_formats_static cairn_static m)
