include(${PROJECT_SOURCE_DIR}/cmake/cairn-zstd.cmake)
if(NOT TARGET cairn::zstd)
  message(FATAL_ERROR "libcairn-archive needs zstd. Install it, or turn CAIRN_BUILD_ARCHIVE off.")
endif()

add_library(cairn_archive_objects OBJECT
  capture.c
  checksum.c
  compression.c
  files.c
  planes.c
  platform.c
  reader.c
  streams.c
  writer.c
)
target_include_directories(cairn_archive_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
target_compile_definitions(cairn_archive_objects PRIVATE CAIRN_EXPORTS)
target_link_libraries(cairn_archive_objects PRIVATE cairn::zstd)

add_library(cairn_archive_static STATIC $<TARGET_OBJECTS:cairn_archive_objects>)
target_link_libraries(cairn_archive_static PUBLIC cairn_static PRIVATE cairn::zstd)

# The shared libcairn hides its base layer, so the shared library here takes its own copy of that.
add_library(cairn_archive_shared SHARED $<TARGET_OBJECTS:cairn_archive_objects>)
target_link_libraries(cairn_archive_shared PUBLIC cairn_shared PRIVATE cairn_static cairn::zstd)
if(UNIX AND NOT APPLE)
  target_link_options(cairn_archive_shared PRIVATE LINKER:--exclude-libs,ALL)
endif()
