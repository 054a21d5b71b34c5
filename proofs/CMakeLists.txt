# The C side of `make proofs`. It is built with the tests, so that it never falls behind the library.
add_executable(proofs_replicas replicas.c)
target_link_libraries(proofs_replicas PRIVATE cairn_static)
