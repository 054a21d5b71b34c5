find_package(json-c CONFIG REQUIRED)

add_library(test_ipld_fixture STATIC fixture.c)
target_link_libraries(test_ipld_fixture PUBLIC cairn_test_support json-c::json-c)

foreach(name cbor car mst sequence)
  cairn_add_test(${name} LIBRARIES test_ipld_fixture)
endforeach()
cairn_add_test(blob)
