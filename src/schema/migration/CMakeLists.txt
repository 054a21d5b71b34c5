target_sources(cairn_objects PRIVATE
  advice.c
  compare.c
  convert.c
  convert_scalar.c
  converter.c
  likeness.c
  migrator.c
  parse.c
  recipe.c
  rules.c
  tokens.c
  trace.c
)
