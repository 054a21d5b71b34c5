target_sources(cairn_objects PRIVATE
  document.c
  fate.c
  layouts.c
  live.c
  migrate.c
  nodes.c
  parts.c
)
