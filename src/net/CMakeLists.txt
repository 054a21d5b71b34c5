include(${PROJECT_SOURCE_DIR}/cmake/cairn-net-dependencies.cmake)
if(NOT TARGET cairn::net_dependencies)
  message(FATAL_ERROR
    "libcairn-net needs libcurl, CivetWeb, OpenSSL and Expat. Install them, or turn CAIRN_BUILD_NET off.")
endif()

add_library(cairn_net_objects OBJECT
  address.c
  blobs.c
  client/caller.c
  client/channel.c
  client/download.c
  client/http_remote.c
  client/listener.c
  file_remote.c
  gate.c
  http_client.c
  http_server.c
  pack.c
  platform.c
  proof.c
  remote.c
  server/admission.c
  server/fairness.c
  server/feeds.c
  server/filter.c
  server/parcels.c
  server/routes.c
  server/server.c
  sync.c
  tls.c
  wire.c
)
add_subdirectory(inspector)
add_subdirectory(s3)
target_include_directories(cairn_net_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
target_compile_definitions(cairn_net_objects PRIVATE CAIRN_EXPORTS)
target_include_directories(cairn_net_objects SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
target_link_libraries(cairn_net_objects PRIVATE cairn::net_dependencies)

add_library(cairn_net_static STATIC $<TARGET_OBJECTS:cairn_net_objects>)
target_link_libraries(cairn_net_static PUBLIC cairn_store_static PRIVATE cairn::net_dependencies)

# The shared libcairn hides its inner layers, so the shared library here takes its own copy of them.
add_library(cairn_net_shared SHARED $<TARGET_OBJECTS:cairn_net_objects>)
target_link_libraries(cairn_net_shared
  PUBLIC cairn_store_shared
  PRIVATE cairn_archive_static cairn::net_dependencies)
if(UNIX AND NOT APPLE)
  target_link_options(cairn_net_shared PRIVATE LINKER:--exclude-libs,ALL)
endif()
