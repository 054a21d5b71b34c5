# Makes the target cairn::parsers if json-c, libcsv and toml++ are all found.

if(NOT TARGET cairn::parsers)
  find_package(json-c CONFIG QUIET)
  find_package(tomlplusplus CONFIG QUIET)
  find_path(CAIRN_CSV_INCLUDE_DIR csv.h)
  find_library(CAIRN_CSV_LIBRARY csv)
  if(json-c_FOUND AND tomlplusplus_FOUND AND CAIRN_CSV_INCLUDE_DIR AND CAIRN_CSV_LIBRARY)
    add_library(cairn::parsers INTERFACE IMPORTED)
    target_include_directories(cairn::parsers INTERFACE ${CAIRN_CSV_INCLUDE_DIR})
    target_link_libraries(cairn::parsers INTERFACE
      json-c::json-c tomlplusplus::tomlplusplus ${CAIRN_CSV_LIBRARY})
  endif()
endif()
