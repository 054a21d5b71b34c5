# Makes the targets SQLite::SQLite3 and cairn::sodium, as far as those libraries are found.

find_package(SQLite3 3.31 QUIET)

if(NOT TARGET cairn::sodium)
  find_path(CAIRN_SODIUM_INCLUDE_DIR sodium.h)
  find_library(CAIRN_SODIUM_LIBRARY NAMES sodium libsodium)
  if(CAIRN_SODIUM_INCLUDE_DIR AND CAIRN_SODIUM_LIBRARY)
    add_library(cairn::sodium INTERFACE IMPORTED)
    target_include_directories(cairn::sodium INTERFACE ${CAIRN_SODIUM_INCLUDE_DIR})
    target_link_libraries(cairn::sodium INTERFACE ${CAIRN_SODIUM_LIBRARY})
  endif()
endif()
