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

# What history.wasm has besides.
set(CAIRN_HISTORY_BINDING_SOURCES
  ask.c
  branch.c
  commits.c
  exchange.c
  keys.c
  merge.c
  queries.c
  typing.c
)
list(TRANSFORM CAIRN_HISTORY_BINDING_SOURCES PREPEND ${CMAKE_CURRENT_LIST_DIR}/history/)
