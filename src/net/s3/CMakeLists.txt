target_sources(cairn_net_objects PRIVATE
  blocks.c
  bucket.c
  deliver.c
  fetch.c
  lineage.c
  objects.c
  remote.c
  settings.c
  xml.c
)
