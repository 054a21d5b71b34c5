find_package(json-c CONFIG REQUIRED)

add_library(cairn_formats_objects OBJECT
  base64.c
  json_builder.c
  json_read.c
  json_token.c
  json_write.c
  unicode.c
)
add_subdirectory(loose)
target_include_directories(cairn_formats_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
target_compile_definitions(cairn_formats_objects PRIVATE CAIRN_EXPORTS)
target_link_libraries(cairn_formats_objects PRIVATE json-c::json-c)

add_library(cairn_formats_static STATIC $<TARGET_OBJECTS:cairn_formats_objects>)
target_link_libraries(cairn_formats_static PUBLIC cairn_static PRIVATE json-c::json-c)

# The shared libcairn hides its inner layers, so the shared library here takes its own copy of what
# it uses from the archive, and the linker is told to export none of that.
add_library(cairn_formats_shared SHARED $<TARGET_OBJECTS:cairn_formats_objects>)
target_link_libraries(cairn_formats_shared
  PUBLIC cairn_shared
  PRIVATE cairn_static json-c::json-c $<$<BOOL:${UNIX}>:m>)
if(UNIX AND NOT APPLE)
  target_link_options(cairn_formats_shared PRIVATE LINKER:--exclude-libs,ALL)
endif()
