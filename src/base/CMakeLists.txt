target_sources(cairn_objects PRIVATE
  arena.c
  buffer.c
  descriptor.c
  error.c
  hash.c
  id.c
  index.c
  memory.c
  number.c
  platform.c
  pool.c
  sort.c
  suggest.c
  utf8.c
  version.c
)
