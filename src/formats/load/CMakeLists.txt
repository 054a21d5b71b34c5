target_sources(cairn_formats_objects PRIVATE
  apply.c
  columns.c
  labels.c
  load.c
  parts.c
  places.c
  references.c
  rows.c
  types.c
)
