target_sources(cairn_objects PRIVATE
  sha256.c
  sha256_portable.c
)
