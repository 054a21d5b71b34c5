target_sources(cairn_formats_objects PRIVATE
  entities.c
  fields.c
  ids.c
  labels.c
  load.c
  nodes.c
  parts.c
  records.c
  reflection.c
  schema.c
  types.c
)
