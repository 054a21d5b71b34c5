target_sources(cairn_objects PRIVATE
  access.c
  adapter.c
  identity.c
  path.c
  selection.c
)
