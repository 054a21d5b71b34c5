# Makes a library of NAME.c whose functions stand in for those that they name.
function(cairn_add_stand_ins name)
  add_library(faults_${name} OBJECT EXCLUDE_FROM_ALL ${name}.c)
  target_link_libraries(faults_${name} PUBLIC cairn_test_support)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.c)
  file(READ ${name}.c text)
  string(REGEX MATCHALL "\n(SWEPT\\(|REHEARSED\\(|STAND_IN\\([^,]*,)[ \n]*[a-z_]+" heads "${text}")
  list(TRANSFORM heads REPLACE ".*[ \n(]" "LINKER:--wrap=")
  target_link_options(faults_${name} INTERFACE ${heads})
endfunction()

cairn_add_stand_ins(injection)
foreach(group archive diff editor formats history repo rollback script snapshot world)
  cairn_add_stand_ins(${group}_calls)
endforeach()

cairn_add_test(stores SLOW LIBRARIES cairn_test_history cairn_archive_static)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  include(${PROJECT_SOURCE_DIR}/cmake/cairn-store-dependencies.cmake)
  cairn_add_test(files SLOW
    SOURCES disk.c ../store/fixture.c
    LIBRARIES cairn_store_static SQLite::SQLite3)
  target_compile_definitions(test_faults_files PRIVATE _XOPEN_SOURCE=700 _DEFAULT_SOURCE)

  add_library(failing_disk MODULE EXCLUDE_FROM_ALL disk.c preload.c)
  target_include_directories(failing_disk PRIVATE ..)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME faults/command CONFIGURATIONS slow
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_command.py)
  set(environment
      CAIRN=$<TARGET_FILE:cairn_cli>
      FAILING_DISK=$<TARGET_FILE:failing_disk>
      PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
  set_tests_properties(faults/command PROPERTIES ENVIRONMENT "${environment}")
  cairn_add_to_suite(fault faults/command cairn_cli failing_disk)
endif()
