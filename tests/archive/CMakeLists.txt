find_package(Threads REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/cairn-zstd.cmake)

add_library(cairn_test_values STATIC
  random_values.c ../schema/box.c ../schema/fixture.c ../schema/generate.c)
target_link_libraries(cairn_test_values PUBLIC cairn_test_restoring)

cairn_add_test(archive
  SOURCES bad_input.c files.c fixture.c partial.c round_trips.c
  LIBRARIES cairn_archive_static cairn::zstd cairn_test_values Threads::Threads)
