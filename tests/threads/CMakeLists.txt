# Without ThreadSanitizer these add little to the other tests, so they are slow ones.
find_package(Threads REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/cairn-store-dependencies.cmake)

add_library(cairn_test_together STATIC EXCLUDE_FROM_ALL together.c)
target_link_libraries(cairn_test_together PUBLIC cairn_test_support Threads::Threads)

cairn_add_test(hashing SLOW THREADS LIBRARIES cairn_test_together cairn_test_scenes)
cairn_add_test(worlds SLOW THREADS
  SOURCES ../history/fixture.c
  LIBRARIES cairn_test_together cairn_archive_static)
cairn_add_test(servers SLOW THREADS
  SOURCES ../net/team.c ../store/fixture.c
  LIBRARIES cairn_test_together cairn_net_static SQLite::SQLite3)
target_compile_definitions(test_threads_servers PRIVATE _XOPEN_SOURCE=700)
