target_sources(cairn_objects PRIVATE
  kind.c
  layout.c
  lifetime.c
  normalize.c
  placement.c
  sort.c
  survey.c
)
