set(tests conformance content frames identity program scripts types)

if(NOT TARGET cairn_flecs)
  foreach(name IN LISTS tests ITEMS classes)
    cairn_skip_test(flecs/${name} "Flecs is not installed")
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
