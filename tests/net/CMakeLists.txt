include(${PROJECT_SOURCE_DIR}/cmake/cairn-store-dependencies.cmake)

cairn_add_test(sync THREADS
  SOURCES exchange.c http.c liar.c listener.c team.c ../store/fixture.c
  LIBRARIES cairn_net_static SQLite::SQLite3)
target_compile_definitions(test_net_sync PRIVATE _XOPEN_SOURCE=700)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(name commands protocol)
  add_test(NAME net/${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py --verbose)
  set_tests_properties(net/${name} PROPERTIES
    ENVIRONMENT "CAIRN=$<TARGET_FILE:cairn_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli"
    SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
