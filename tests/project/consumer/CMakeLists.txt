# A project that uses Cairn: fetched if CAIRN_URL is set, and otherwise installed.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

if(CAIRN_URL)
  include(FetchContent)
  FetchContent_Declare(cairn GIT_REPOSITORY ${CAIRN_URL} GIT_TAG main)
  FetchContent_MakeAvailable(cairn)
else()
  find_package(cairn REQUIRED COMPONENTS archive formats)
  add_executable(quick_save quick_save.c)
  target_link_libraries(quick_save PRIVATE cairn::archive)
  add_executable(uses_formats uses_formats.c)
  target_link_libraries(uses_formats PRIVATE cairn::formats)
endif()

add_executable(first_root first_root.c)
target_link_libraries(first_root PRIVATE cairn::cairn)

get_target_property(options first_root COMPILE_OPTIONS)
if(options OR CMAKE_BUILD_TYPE OR CMAKE_C_STANDARD)
  message(FATAL_ERROR "Cairn changed the settings of the project that uses it")
endif()
