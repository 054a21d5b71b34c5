add_executable(cairn-bench
  archive_rows.c
  ecs_cairn.c
  ecs_flecs.c
  ecs_rows.c
  flecs_rows.c
  flecs_world.c
  hash_rows.c
  main.c
  measure.c
  merge_rows.c
  node_rows.c
  openssl.c
  process.c
  repo_rows.c
  rollback_rows.c
  saved_world.c
  script_rows.c
  snapshot_rows.c
  sync_rows.c
  tracker_rows.c
  workload.c
)
set_target_properties(cairn-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(cairn-bench PRIVATE _POSIX_C_SOURCE=200809L)
set_source_files_properties(node_rows.c PROPERTIES
  COMPILE_DEFINITIONS CAIRN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(cairn-bench PRIVATE cairn_net_static cairn_store_static cairn_archive_static cairn_static)

# Only for the SHA-256 kernel, which is timed and named. All else goes through the public headers.
target_include_directories(cairn-bench PRIVATE ${PROJECT_SOURCE_DIR}/src)

find_package(OpenSSL QUIET COMPONENTS Crypto)
if(OpenSSL_FOUND)
  target_compile_definitions(cairn-bench PRIVATE BENCH_HAS_OPENSSL)
  target_link_libraries(cairn-bench PRIVATE OpenSSL::Crypto)
endif()

if(TARGET cairn_flecs)
  target_compile_definitions(cairn-bench PRIVATE BENCH_HAS_ADAPTER)
  target_link_libraries(cairn-bench PRIVATE cairn_flecs)
endif()

find_package(flecs QUIET CONFIG)
foreach(flecs IN ITEMS ${CAIRN_FLECS} flecs::flecs_static flecs::flecs)
  if(TARGET ${flecs})
    target_compile_definitions(cairn-bench PRIVATE BENCH_HAS_FLECS)
    target_link_libraries(cairn-bench PRIVATE ${flecs} $<$<BOOL:${UNIX}>:m>)
    include(CheckCSourceCompiles)
    set(CMAKE_REQUIRED_LIBRARIES ${flecs} $<$<BOOL:${UNIX}>:m>)
    check_c_source_compiles("#define FLECS_SCRIPT_MATH
      #include <flecs.h>
      int main(void) { FlecsScriptMathImport(0); }" CAIRN_FLECS_HAS_MATHS)
    if(CAIRN_FLECS_HAS_MATHS)
      target_compile_definitions(cairn-bench PRIVATE BENCH_HAS_FLECS_MATHS)
    endif()
    break()
  endif()
endforeach()

if(TARGET cairn_formats_static)
  add_subdirectory(scale)
endif()
