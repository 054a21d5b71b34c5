find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite IN LISTS suites)
  string(REGEX REPLACE ".*/test_(.*)\\.py$" "\\1" name ${suite})
  add_test(NAME cli/${name}
           COMMAND Python3::Interpreter -B ${suite} --verbose)
  set_tests_properties(cli/${name} PROPERTIES
    ENVIRONMENT CAIRN=$<TARGET_FILE:cairn_cli>
    SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()

# The texts of these parts of libcairn are checked here, and by no test in C.
foreach(name apply check diff lint merge migrate values)
  cairn_add_to_suite(library cli/${name} cairn_cli)
endforeach()
