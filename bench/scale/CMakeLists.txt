add_executable(cairn-scale EXCLUDE_FROM_ALL
  ../measure.c
  ../workload.c
  history.c
  jobs.c
  main.c
  worlds.c
)
set_target_properties(cairn-scale PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(cairn-scale PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(cairn-scale PRIVATE
  cairn_net_static cairn_store_static cairn_formats_static cairn_archive_static cairn_static)
if(TARGET cairn_flecs)
  target_compile_definitions(cairn-scale PRIVATE BENCH_HAS_ADAPTER)
  target_link_libraries(cairn-scale PRIVATE cairn_flecs ${CAIRN_FLECS} $<$<BOOL:${UNIX}>:m>)
endif()
