include(${PROJECT_SOURCE_DIR}/cmake/cairn-store-dependencies.cmake)
if(NOT TARGET SQLite::SQLite3 OR NOT TARGET cairn::sodium)
  message(FATAL_ERROR
    "libcairn-store needs SQLite and libsodium. Install them, or turn CAIRN_BUILD_STORE off.")
endif()

add_library(cairn_store_objects OBJECT
  blobs.c
  branches.c
  changes.c
  checkpoints.c
  cut.c
  database.c
  ed25519.c
  key_file.c
  lookback.c
  notes.c
  platform.c
  repo.c
  revisions.c
  schema.c
  signature.c
  verify.c
  versions.c
)
set(dependencies SQLite::SQLite3 cairn::sodium)
target_include_directories(cairn_store_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
target_compile_definitions(cairn_store_objects PRIVATE CAIRN_EXPORTS)
target_link_libraries(cairn_store_objects PRIVATE ${dependencies})

add_library(cairn_store_static STATIC $<TARGET_OBJECTS:cairn_store_objects>)
target_link_libraries(cairn_store_static PUBLIC cairn_archive_static PRIVATE ${dependencies})

# The shared libcairn hides its inner layers, so the shared library here takes its own copy of what
# it uses from them.
add_library(cairn_store_shared SHARED $<TARGET_OBJECTS:cairn_store_objects>)
target_link_libraries(cairn_store_shared
  PUBLIC cairn_archive_shared cairn_shared
  PRIVATE cairn_static ${dependencies})
if(UNIX AND NOT APPLE)
  target_link_options(cairn_store_shared PRIVATE LINKER:--exclude-libs,ALL)
endif()
