find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(name usage manual snapshot show diff apply check lint bad_input values writing migrate golden archive scenes merge inspect repository grants git flecs_json)
  add_test(NAME cli/${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py --verbose)
  set_tests_properties(cli/${name} PROPERTIES
    ENVIRONMENT CAIRN=$<TARGET_FILE:cairn_cli>
    SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()

# The texts of these parts of libcairn are checked here, and by no test in C.
foreach(name apply check diff lint merge migrate values)
  cairn_add_to_suite(library cli/${name} cairn_cli)
endforeach()
