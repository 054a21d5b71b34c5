target_sources(cairn_formats_objects PRIVATE
  file.c
  infer.c
  parse.c
  read.c
  scalars.c
  spell.c
  toml.cpp
  value.c
)
