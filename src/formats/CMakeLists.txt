include(${PROJECT_SOURCE_DIR}/cmake/cairn-parsers.cmake)
if(NOT TARGET cairn::parsers)
  message(FATAL_ERROR "libcairn-formats needs json-c, libcsv and toml++")
endif()
# A program in C that links the static library gets the C++ run time without asking for it.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "c\\+\\+")
set(parsers cairn::parsers ${cxx_runtime})

add_library(cairn_formats_objects OBJECT
  base64.c
  json_builder.c
  json_locate.c
  json_read.c
  json_token.c
  json_write.c
  unicode.c
)
foreach(folder loose table load aurora sheet flecs)
  add_subdirectory(${folder})
endforeach()
set_target_properties(cairn_formats_objects PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(cairn_formats_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
target_compile_definitions(cairn_formats_objects PRIVATE CAIRN_EXPORTS)
target_link_libraries(cairn_formats_objects PRIVATE ${parsers})

add_library(cairn_formats_static STATIC $<TARGET_OBJECTS:cairn_formats_objects>)
target_link_libraries(cairn_formats_static PUBLIC cairn_static PRIVATE ${parsers})

# The shared libcairn hides its inner layers, so the shared library here takes its own copy of what
# it uses from the archive, and the linker is told to export none of that.
add_library(cairn_formats_shared SHARED $<TARGET_OBJECTS:cairn_formats_objects>)
target_link_libraries(cairn_formats_shared
  PUBLIC cairn_shared
  PRIVATE cairn_static ${parsers} $<$<BOOL:${UNIX}>:m>)
if(UNIX AND NOT APPLE)
  target_link_options(cairn_formats_shared PRIVATE
    LINKER:--exclude-libs,ALL LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
