# The targets for the libraries around libcairn, and for the command.

add_library(cairn_fuzz_outer STATIC outer/files.c outer/parts.c outer/worlds.c)
target_link_libraries(cairn_fuzz_outer PUBLIC cairn_fuzz_support cairn_store_static)

set(cli ${PROJECT_SOURCE_DIR}/cli)
add_library(cairn_fuzz_cli STATIC outer/reports.c
  ${cli}/arguments.c ${cli}/nearest.c ${cli}/recognise.c ${cli}/text.c)
target_include_directories(cairn_fuzz_cli PRIVATE ${cli} INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(cairn_fuzz_cli PUBLIC cairn_static)

cairn_add_fuzzer(syntax LIBRARIES cairn_fuzz_outer cairn_fuzz_cli cairn_formats_static)
foreach(name aurora flecs_json sheet)
  cairn_add_fuzzer(${name} LIBRARIES cairn_fuzz_outer cairn_formats_static)
endforeach()
cairn_add_fuzzer(inspector LIBRARIES cairn_fuzz_outer cairn_formats_static)
cairn_add_fuzzer(store LIBRARIES cairn_fuzz_outer)

# Its stand-ins need a linker with --wrap, and a libcurl that is loaded on demand.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  include(${PROJECT_SOURCE_DIR}/cmake/cairn-net-dependencies.cmake)
  set(wrapped dlopen cairn_history_access cairn_lock_wait cairn_net_now cairn_net_sleep
    cairn_socket_listen cairn_socket_near_end cairn_sockets_wait cairn_thread_join cairn_thread_start)
  list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
  cairn_add_fuzzer(net
    SOURCES outer/civetweb.c outer/curl.c outer/messages.c
    LIBRARIES cairn_fuzz_outer cairn_net_static cairn::net_dependencies
    LINK_OPTIONS ${wrapped} LINKER:--export-dynamic-symbol=curl_*)
elseif(NOT CAIRN_FUZZ)
  cairn_skip_test(fuzz/net "it needs Linux")
endif()
