# Makes the target cairn::zstd if zstd is found: in a parent project, as a package or as a library.
# Each release of zstd names its targets differently, and some systems ship none.

if(NOT TARGET cairn::zstd)
  find_package(zstd CONFIG QUIET)
  set(cairn_zstd "")
  foreach(cairn_candidate IN ITEMS
          libzstd_static zstd::libzstd zstd::libzstd_shared zstd::libzstd_static)
    if(NOT cairn_zstd AND TARGET ${cairn_candidate})
      set(cairn_zstd ${cairn_candidate})
    endif()
  endforeach()

  if(cairn_zstd)
    add_library(cairn::zstd INTERFACE IMPORTED)
    target_link_libraries(cairn::zstd INTERFACE ${cairn_zstd})
  else()
    find_path(CAIRN_ZSTD_INCLUDE_DIR zstd.h)
    find_library(CAIRN_ZSTD_LIBRARY zstd)
    if(CAIRN_ZSTD_INCLUDE_DIR AND CAIRN_ZSTD_LIBRARY)
      add_library(cairn::zstd INTERFACE IMPORTED)
      target_include_directories(cairn::zstd INTERFACE ${CAIRN_ZSTD_INCLUDE_DIR})
      target_link_libraries(cairn::zstd INTERFACE ${CAIRN_ZSTD_LIBRARY})
    endif()
  endif()
endif()
