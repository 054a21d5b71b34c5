target_sources(cairn_formats_objects PRIVATE
  cell.c
  csv.c
  grid.c
  headers.c
  names.c
  numbers.c
  view.c
)
