target_sources(cairn_objects PRIVATE
  block.c
  stored_layouts.c
)
add_subdirectory(diff)
