target_sources(cairn_objects PRIVATE
  cbor_read.c
  cbor_write.c
  cid.c
  sha256.c
  sha256_portable.c
)
