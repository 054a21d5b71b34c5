include(${PROJECT_SOURCE_DIR}/cmake/cairn-store-dependencies.cmake)

cairn_add_test(store
  SOURCES accidents.c fixture.c keys.c repository.c
  LIBRARIES cairn_store_static SQLite::SQLite3)
target_compile_definitions(test_store_store PRIVATE _XOPEN_SOURCE=700)
