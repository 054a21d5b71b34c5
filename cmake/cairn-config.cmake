# find_package(cairn) gives cairn::cairn, which is shared if BUILD_SHARED_LIBS is on and otherwise
# static. cairn::cairn_shared and cairn::cairn_static choose for themselves.
#
# find_package(cairn COMPONENTS formats) adds cairn::formats in the same three forms, and needs
# json-c, libcsv and toml++. The component archive adds cairn::archive, and needs zstd.
# The component store adds cairn::store, and needs zstd, SQLite and libsodium.
# The component net adds cairn::net and the store, and also needs libcurl, CivetWeb and OpenSSL.
# The component flecs adds cairn::flecs, which is compiled against the project's own Flecs.

function(cairn_add_default_target name)
  if(TARGET cairn::${name})
    return()
  endif()
  add_library(cairn::${name} INTERFACE IMPORTED)
  if(BUILD_SHARED_LIBS)
    target_link_libraries(cairn::${name} INTERFACE cairn::${name}_shared)
  else()
    target_link_libraries(cairn::${name} INTERFACE cairn::${name}_static)
  endif()
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/cairn-targets.cmake")
cairn_add_default_target(cairn)

# The byte interface needs nothing more, so cairn::world is there without being asked for.
if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/cairn-world-targets.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/cairn-world-targets.cmake")
  cairn_add_default_target(world)
endif()

foreach(cairn_component IN LISTS cairn_FIND_COMPONENTS)
  set(cairn_${cairn_component}_FOUND FALSE)
  if(cairn_component STREQUAL "world" AND TARGET cairn::world)
    set(cairn_world_FOUND TRUE)
  endif()
  if(cairn_component STREQUAL "archive" AND
     EXISTS "${CMAKE_CURRENT_LIST_DIR}/cairn-archive-targets.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/cairn-zstd.cmake")
    if(TARGET cairn::zstd)
      include("${CMAKE_CURRENT_LIST_DIR}/cairn-archive-targets.cmake")
      cairn_add_default_target(archive)
      set(cairn_archive_FOUND TRUE)
    endif()
  endif()
  if(cairn_component MATCHES "^(store|net)$" AND
     EXISTS "${CMAKE_CURRENT_LIST_DIR}/cairn-store-targets.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/cairn-zstd.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/cairn-store-dependencies.cmake")
    if(TARGET cairn::zstd AND TARGET SQLite::SQLite3 AND TARGET cairn::sodium)
      include("${CMAKE_CURRENT_LIST_DIR}/cairn-archive-targets.cmake")
      include("${CMAKE_CURRENT_LIST_DIR}/cairn-store-targets.cmake")
      cairn_add_default_target(store)
      set(cairn_store_FOUND TRUE)
    endif()
  endif()
  if(cairn_component STREQUAL "net" AND TARGET cairn::store AND
     EXISTS "${CMAKE_CURRENT_LIST_DIR}/cairn-net-targets.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/cairn-net-dependencies.cmake")
    if(TARGET cairn::net_dependencies)
      include("${CMAKE_CURRENT_LIST_DIR}/cairn-net-targets.cmake")
      cairn_add_default_target(net)
      set(cairn_net_FOUND TRUE)
    endif()
  endif()
  if(cairn_component STREQUAL "formats" AND
     EXISTS "${CMAKE_CURRENT_LIST_DIR}/cairn-formats-targets.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/cairn-parsers.cmake")
    if(TARGET cairn::parsers)
      include("${CMAKE_CURRENT_LIST_DIR}/cairn-formats-targets.cmake")
      cairn_add_default_target(formats)
      set(cairn_formats_FOUND TRUE)
    endif()
  endif()
  if(cairn_component STREQUAL "flecs")
    include("${CMAKE_CURRENT_LIST_DIR}/cairn-find-flecs.cmake")
    if(CAIRN_FLECS AND NOT TARGET cairn::flecs)
      enable_language(C)
      add_subdirectory("${CMAKE_CURRENT_LIST_DIR}/flecs" cairn-flecs)
    endif()
    if(TARGET cairn::flecs)
      set(cairn_flecs_FOUND TRUE)
    endif()
  endif()

  if(cairn_FIND_REQUIRED_${cairn_component} AND NOT cairn_${cairn_component}_FOUND)
    set(cairn_FOUND FALSE)
    set(cairn_NOT_FOUND_MESSAGE
        "The component '${cairn_component}' is not installed, or a library that it needs is not.")
  endif()
endforeach()
