set(tests conformance content frames identity scripts types)
set(programs flecs/classes examples/flecs_quicksave examples/flecs_quicksave_cpp flecs/package)

if(NOT TARGET cairn_flecs)
  list(TRANSFORM tests PREPEND flecs/)
  foreach(name IN LISTS tests programs)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: Flecs is not installed")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
  endforeach()
  return()
endif()

add_library(cairn_test_flecs STATIC fixture.c game.c)
target_link_libraries(cairn_test_flecs PUBLIC cairn_flecs cairn_archive_static cairn_test_host_suite)

foreach(name IN LISTS tests)
  cairn_add_test(${name} LIBRARIES cairn_test_flecs)
endforeach()

add_executable(test_flecs_classes classes.cpp)
target_link_libraries(test_flecs_classes PRIVATE cairn_test_flecs)
add_test(NAME flecs/classes COMMAND test_flecs_classes)
