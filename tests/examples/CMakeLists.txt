find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(name cave flecs_editor)
  add_test(NAME examples/${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py --verbose)
  set_tests_properties(examples/${name} PROPERTIES
    ENVIRONMENT EXAMPLES=$<TARGET_FILE_DIR:example_cave>
    SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
