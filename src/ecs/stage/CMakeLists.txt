target_sources(cairn_objects PRIVATE
  handles.c
  merge.c
  record.c
  stage.c
)
