add_executable(limits_probe
  histories.c inspector.c listeners.c probe.c snapshots.c texts.c types.c worlds.c
  ../archive/fixture.c)
target_compile_definitions(limits_probe PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(limits_probe PRIVATE
  cairn_net_static cairn_store_static cairn_formats_static cairn_archive_static cairn_test_restoring)
if(TARGET cairn_flecs)
  target_compile_definitions(limits_probe PRIVATE HAS_FLECS)
  target_link_libraries(limits_probe PRIVATE cairn_flecs)
endif()

add_library(limits_stopped_clock MODULE EXCLUDE_FROM_ALL stopped_clock.c)
target_compile_definitions(limits_stopped_clock PRIVATE _GNU_SOURCE)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME limits/quick
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
                 $<TARGET_FILE:limits_probe> --quick $<$<BOOL:${CAIRN_SANITIZE}>:--uncapped>)
set_tests_properties(limits/quick PROPERTIES ENVIRONMENT CAIRN=$<TARGET_FILE:cairn_cli>)
