# Either a folder of the tests, or a project of its own that compare.py builds for each target.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.21)
  project(cairn_witness C)
  add_subdirectory(../.. cairn)
endif()

add_executable(witness witness.c)
target_include_directories(witness PRIVATE ../../src)
target_link_libraries(witness PRIVATE cairn::cairn_static)

if(PROJECT_NAME STREQUAL cairn_witness)
  cairn_configure_target(witness)
else()
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME portable/witness COMMAND
    Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py --only $<TARGET_FILE:witness>)
endif()
