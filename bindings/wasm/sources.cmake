# The package's side of the module. Each file adds its own exports.
set(CAIRN_BINDING_SOURCES
  blocks.c
  call.c
  changes.c
  columns.c
  entities.c
  migrations.c
  scripts.c
  session.c
  snapshots.c
  undo.c
)
list(TRANSFORM CAIRN_BINDING_SOURCES PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
