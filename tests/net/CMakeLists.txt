include(${PROJECT_SOURCE_DIR}/cmake/cairn-store-dependencies.cmake)

cairn_add_test(sync
  SOURCES exchange.c http.c liar.c listener.c ../store/fixture.c
  LIBRARIES cairn_net_static SQLite::SQLite3)
target_compile_definitions(test_net_sync PRIVATE _XOPEN_SOURCE=700)
