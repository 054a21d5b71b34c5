# The examples, as the tests build them. A folder's own CMakeLists.txt is for an installed Cairn.

# add_example(NAME SOURCES FILE... LIBRARIES TARGET... [PRINTS REGEX | IS_DRIVEN]) builds the
# program NAME, which is also a test unless tests/examples or the manual drives it.
function(add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg IS_DRIVEN PRINTS "SOURCES;LIBRARIES")
  add_executable(example_${name} ${arg_SOURCES})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example_${name} PRIVATE ${arg_LIBRARIES})
  if(NOT arg_IS_DRIVEN)
    add_test(NAME examples/${name} COMMAND example_${name})
  endif()
  if(arg_PRINTS)
    set_tests_properties(examples/${name} PROPERTIES PASS_REGULAR_EXPRESSION "${arg_PRINTS}")
  endif()
endfunction()

add_example(cave SOURCES cave/main.c cave/game.c cave/terminal.c
            LIBRARIES cairn::archive_shared IS_DRIVEN)
add_example(netcode SOURCES netcode/main.c netcode/game.c LIBRARIES cairn::cairn_shared)

if(TARGET cairn::flecs)
  add_example(flecs-editor SOURCES flecs-editor/main.cpp
              LIBRARIES cairn::archive cairn::flecs IS_DRIVEN)
  add_example(flecs_quicksave SOURCES flecs_quicksave.c LIBRARIES cairn::flecs)
else()
  cairn_skip_test(examples/flecs_quicksave "Flecs is not installed")
endif()

foreach(name frame_root merging panel patch quickstart references streaming)
  add_example(${name} SOURCES ${name}.c LIBRARIES cairn::cairn_shared)
endforeach()
add_example(quickstart_cpp SOURCES quickstart.cpp LIBRARIES cairn::cairn_shared)
add_example(first_root SOURCES first_root.c LIBRARIES cairn::cairn_shared
            PRINTS "^bafyrei[a-z2-7]+\n$")
add_example(migration SOURCES migration.c LIBRARIES cairn::cairn_shared IS_DRIVEN)
add_example(background_save SOURCES background_save.c LIBRARIES cairn::archive_shared)
add_example(tables SOURCES tables.c LIBRARIES cairn::formats_shared)
add_example(repository SOURCES repository.c LIBRARIES cairn::store_shared)
add_example(shared_world SOURCES shared_world.c LIBRARIES cairn::net_shared)
add_example(live_game SOURCES live_game.c LIBRARIES cairn::net_shared IS_DRIVEN)
add_example(bytes SOURCES bytes.c LIBRARIES cairn::world_shared IS_DRIVEN)

find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)
add_example(cjson_bridge SOURCES cjson_bridge.c LIBRARIES cairn::formats_shared ${CJSON_LIBRARY}
            PRINTS "^speed 2.5 about 0,1,0\n$")
target_include_directories(example_cjson_bridge SYSTEM PRIVATE ${CJSON_INCLUDE_DIR})

add_test(NAME examples/demo
         COMMAND ${PROJECT_SOURCE_DIR}/scripts/demo.sh $<TARGET_FILE:cairn_cli> demo)
