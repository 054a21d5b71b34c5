target_sources(cairn_objects PRIVATE
  access.c
  identity.c
  path.c
  selection.c
)
