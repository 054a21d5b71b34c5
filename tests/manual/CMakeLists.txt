cairn_add_test(snippets)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME manual/pages
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/pages.py --verbose)
set_tests_properties(manual/pages PROPERTIES
  ENVIRONMENT "PROGRAMS=$<TARGET_FILE_DIR:cairn_cli>:$<TARGET_FILE_DIR:example_cave>")
