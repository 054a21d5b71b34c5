# cairn_add_test(NAME [SOURCES FILE...] [LIBRARIES TARGET...]) builds NAME.c of the current folder
# into the cmocka test FOLDER/NAME.
function(cairn_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME room)
  add_executable(test_${room}_${name} ${name}.c ${arg_SOURCES})
  target_link_libraries(test_${room}_${name} PRIVATE ${arg_LIBRARIES} cairn_test_support)
  add_test(NAME ${room}/${name} COMMAND test_${room}_${name})
endfunction()

# Stands for a test that cannot be built here.
function(cairn_skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endfunction()

find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_library(cairn_test_support STATIC support/support.c)
target_include_directories(cairn_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_include_directories(cairn_test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_compile_definitions(cairn_test_support PUBLIC CAIRN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(cairn_test_support PUBLIC cairn_static ${CMOCKA_LIBRARY} $<$<BOOL:${UNIX}>:m>)

foreach(room base ipld sha256 schema host snapshot diff ecs entity query stage describe editor restore patch migrate history access peers rollback portable sequence script writer inspector archive store formats aurora flecs net cli bucket bindings interop fuzz project)
  add_subdirectory(${room})
endforeach()
