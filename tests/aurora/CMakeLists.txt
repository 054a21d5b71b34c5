cairn_add_test(aurora
  SOURCES failures.c fixture.c round_trips.c
  LIBRARIES cairn_formats_static cairn_test_values)

if(TARGET cairn_flecs)
  cairn_add_test(adapter LIBRARIES cairn_formats_static cairn_test_flecs)
else()
  cairn_skip_test(aurora/adapter "Flecs is not installed")
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(name bevy manifests segments sheets scenes)
  add_test(NAME aurora/${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py --verbose)
  set_tests_properties(aurora/${name} PROPERTIES
    ENVIRONMENT "CAIRN=$<TARGET_FILE:cairn_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli"
    SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
