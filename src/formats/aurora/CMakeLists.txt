target_sources(cairn_formats_objects PRIVATE
  gather.c
  load.c
  manifest.c
  save.c
)
