target_sources(cairn_objects PRIVATE
  access.c
  candidates.c
  field.c
  iterator.c
  match.c
  pattern.c
  query.c
  spans.c
  split.c
  walk.c
)
