include(${PROJECT_SOURCE_DIR}/cmake/cairn-net-dependencies.cmake)
if(NOT TARGET cairn::net_dependencies)
  message(FATAL_ERROR
    "libcairn-net needs libcurl, CivetWeb, OpenSSL and zstd. Install them, or turn CAIRN_BUILD_NET off.")
endif()

add_library(cairn_net_objects OBJECT
  address.c
  gate.c
  http_client.c
  http_server.c
  platform.c
  tls.c
)
target_include_directories(cairn_net_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
target_compile_definitions(cairn_net_objects PRIVATE CAIRN_EXPORTS)
target_link_libraries(cairn_net_objects PRIVATE cairn::net_dependencies)

add_library(cairn_net_static STATIC $<TARGET_OBJECTS:cairn_net_objects>)
target_link_libraries(cairn_net_static PUBLIC cairn_static PRIVATE cairn::net_dependencies)

# The shared libcairn hides its inner layers, so the shared library here takes its own copy of them.
add_library(cairn_net_shared SHARED $<TARGET_OBJECTS:cairn_net_objects>)
target_link_libraries(cairn_net_shared
  PUBLIC cairn_shared
  PRIVATE cairn_static cairn::net_dependencies)
if(UNIX AND NOT APPLE)
  target_link_options(cairn_net_shared PRIVATE LINKER:--exclude-libs,ALL)
endif()
