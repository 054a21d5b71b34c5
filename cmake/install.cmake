# What is installed: the libraries with their headers, the command, and the files that let CMake
# and pkg-config find them. No file names the prefix, so the installed tree can be moved.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cairn)

# The HEADERS are in include/cairn, and FINDER, in cmake, finds the library's dependencies.
function(cairn_install_library stem file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "FINDER" "HEADERS")
  list(TRANSFORM arg_HEADERS PREPEND include/cairn/)
  list(TRANSFORM arg_FINDER PREPEND cmake/)
  install(FILES ${arg_HEADERS} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cairn)
  install(FILES ${arg_FINDER} DESTINATION ${package_folder})
  if(NOT stem STREQUAL cairn)
    # It finds libcairn beside itself, under any prefix.
    set_target_properties(${stem}_shared PROPERTIES
      INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
  endif()
  install(TARGETS ${stem}_static ${stem}_shared EXPORT ${file}-targets)
  install(EXPORT ${file}-targets NAMESPACE cairn:: DESTINATION ${package_folder})

  file(RELATIVE_PATH pkgconfig_to_include
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/${file}.pc.in ${file}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${file}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(archive_headers archive.h)
set(formats_headers aurora.h flecs_json.h json.h sheet.h)
set(store_headers key.h repo.h)
set(net_headers inspector_server.h sync.h)
file(GLOB core_headers RELATIVE ${PROJECT_SOURCE_DIR}/include/cairn
     include/cairn/*.h include/cairn/*.hpp)
list(REMOVE_ITEM core_headers ${archive_headers} ${formats_headers} ${store_headers} ${net_headers})

cairn_install_library(cairn cairn HEADERS ${core_headers})
install(DIRECTORY include/cairn/detail DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cairn
        PATTERN pieces.h EXCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)

if(CAIRN_BUILD_WORLD)
  cairn_install_library(cairn_world cairn-world)
  install(FILES include/world.h TYPE INCLUDE)
endif()
if(CAIRN_BUILD_ARCHIVE)
  cairn_install_library(cairn_archive cairn-archive HEADERS ${archive_headers}
                        FINDER cairn-zstd.cmake)
endif()
if(CAIRN_BUILD_STORE)
  cairn_install_library(cairn_store cairn-store HEADERS ${store_headers}
                        FINDER cairn-store-dependencies.cmake)
endif()
if(CAIRN_BUILD_NET)
  cairn_install_library(cairn_net cairn-net HEADERS ${net_headers}
                        FINDER cairn-net-dependencies.cmake)
endif()
if(CAIRN_BUILD_FORMATS)
  cairn_install_library(cairn_formats cairn-formats HEADERS ${formats_headers}
                        FINDER cairn-parsers.cmake)
endif()
# Flecs's structs depend on its version and options, so the adapter comes as sources. The library is
# for programs that are not built with CMake.
install(DIRECTORY adapters/flecs DESTINATION ${package_folder})
install(FILES cmake/cairn-find-flecs.cmake DESTINATION ${package_folder})
if(TARGET cairn_flecs)
  install(TARGETS cairn_flecs)
  configure_file(cmake/cairn-flecs.pc.in cairn-flecs.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/cairn-flecs.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
if(CAIRN_BUILD_CLI)
  install(TARGETS cairn_cli)
endif()

# The command prints its own manual page and completion scripts, so none can fall behind it.
function(cairn_install_printed name destination)
  set(file ${PROJECT_BINARY_DIR}/printed/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/printed)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:cairn_cli>\" ${ARGN}
                OUTPUT_FILE \"${file}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${destination})
endfunction()
if(CAIRN_BUILD_CLI AND NOT CMAKE_CROSSCOMPILING)
  cairn_install_printed(cairn.1 ${CMAKE_INSTALL_MANDIR}/man1 man)
  cairn_install_printed(cairn ${CMAKE_INSTALL_DATADIR}/bash-completion/completions "completion bash")
  cairn_install_printed(_cairn ${CMAKE_INSTALL_DATADIR}/zsh/site-functions "completion zsh")
  cairn_install_printed(cairn.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d "completion fish")
endif()

write_basic_package_version_file(cairn-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/cairn-config.cmake ${PROJECT_BINARY_DIR}/cairn-config-version.cmake
        DESTINATION ${package_folder})
