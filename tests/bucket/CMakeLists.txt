find_package(Python3 REQUIRED COMPONENTS Interpreter)

# test_servers.py needs SeaweedFS and Kubo, so `make test-servers` runs that.
add_test(NAME bucket/mock
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_mock.py --verbose)
set_tests_properties(bucket/mock PROPERTIES
  ENVIRONMENT "CAIRN=$<TARGET_FILE:cairn_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
