target_sources(cairn_objects PRIVATE
  cbor_read.c
  cbor_write.c
  cid.c
  sha256.c
  sha256_avx2.c
  sha256_avx512.c
  sha256_order.c
  sha256_portable.c
  sha256_shani.c
)
