target_sources(cairn_formats_objects PRIVATE
  base.c
  edits.c
  export.c
  import.c
  merge.c
)
