target_sources(cairn_objects PRIVATE
  migrate.c
)
