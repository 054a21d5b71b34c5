add_library(test_describe_fixture STATIC fixture.c)
target_link_libraries(test_describe_fixture PUBLIC cairn_test_support)

cairn_add_test(layouts LIBRARIES test_describe_fixture)
cairn_add_test(typed LIBRARIES test_describe_fixture)
cairn_add_test(references LIBRARIES test_describe_fixture)
cairn_add_test(manual LIBRARIES test_describe_fixture)
cairn_add_test(manual_queries LIBRARIES test_describe_fixture)

add_executable(test_describe_classes classes.cpp)
target_link_libraries(test_describe_classes PRIVATE test_describe_fixture)
add_test(NAME describe/classes COMMAND test_describe_classes)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME describe/compiler
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compiler.py --verbose)
set_tests_properties(describe/compiler PROPERTIES
  ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
