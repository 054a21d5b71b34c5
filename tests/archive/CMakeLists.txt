find_package(Threads REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/cairn-zstd.cmake)

cairn_add_test(archive
  SOURCES bad_input.c fixture.c partial.c round_trips.c
          ../schema/box.c ../schema/fixture.c ../schema/generate.c
  LIBRARIES cairn_archive_static cairn::zstd cairn_test_restoring Threads::Threads)
