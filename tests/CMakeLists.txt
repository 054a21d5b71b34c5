include(faults/injection.cmake)

# A suite is a label of tests, and the target SUITE_tests, which builds what they need.
foreach(suite library fault thread)
  add_custom_target(${suite}_tests)
endforeach()

function(cairn_add_to_suite suite test)
  set_property(TEST ${test} APPEND PROPERTY LABELS ${suite})
  add_dependencies(${suite}_tests ${ARGN})
endfunction()

# cairn_add_test(NAME [SLOW] [THREADS] [SOURCES FILE...] [LIBRARIES TARGET...]) builds NAME.c of the
# current folder into the cmocka test FOLDER/NAME. It is in the suite `library`, in `fault` if it
# has a sweep, and in `thread` if it says so. A slow one runs only with `ctest -C slow`.
function(cairn_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SLOW;THREADS" "" "SOURCES;LIBRARIES")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME room)
  set(program test_${room}_${name})
  add_executable(${program} ${name}.c ${arg_SOURCES})
  target_link_libraries(${program} PRIVATE ${arg_LIBRARIES} cairn_test_support)
  if(arg_SLOW)
    set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_test(NAME ${room}/${name} COMMAND ${program} CONFIGURATIONS slow)
  else()
    add_test(NAME ${room}/${name} COMMAND ${program})
  endif()

  cairn_add_to_suite(library ${room}/${name} ${program})
  if(arg_THREADS)
    cairn_add_to_suite(thread ${room}/${name} ${program})
  endif()
  set(sweeps)
  foreach(group IN LISTS swept_in_${room})
    target_link_libraries(${program} PRIVATE faults_injection faults_${group}_calls)
    list(APPEND sweeps ${group})
  endforeach()
  foreach(source ${name}.c ${arg_SOURCES})
    file(STRINGS ${source} lines REGEX "sweep_[a-z_]+\\(" LIMIT_COUNT 1)
    list(APPEND sweeps ${lines})
  endforeach()
  if(sweeps)
    cairn_add_to_suite(fault ${room}/${name} ${program})
  endif()
endfunction()

# Stands for a test that cannot be built here.
function(cairn_skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endfunction()

find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_library(cairn_test_support STATIC support/support.c support/sweep.c)
target_include_directories(cairn_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_include_directories(cairn_test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_compile_definitions(cairn_test_support PUBLIC CAIRN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(cairn_test_support PUBLIC cairn_static ${CMOCKA_LIBRARY} $<$<BOOL:${UNIX}>:m>)

foreach(room base ipld sha256 schema host snapshot diff ecs entity query stage describe editor restore patch migrate history access peers rollback portable sequence script writer inspector archive store formats aurora flecs net cli bucket bindings interop limits examples manual fuzz faults threads project)
  add_subdirectory(${room})
endforeach()
