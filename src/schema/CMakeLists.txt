target_sources(cairn_objects PRIVATE
  compile.c
  decode.c
  encode.c
  keys.c
  kind.c
  layout.c
  lifetime.c
  normalize.c
  placement.c
  program.c
  real.c
  record.c
  scalar.c
  survey.c
)
