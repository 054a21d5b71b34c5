target_sources(cairn_formats_objects PRIVATE
  infer.c
  parse.c
  read.c
  scalars.c
  spell.c
  value.c
)
