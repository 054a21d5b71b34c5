find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(CheckLanguage)
check_language(CXX)
find_program(CLANG_EXECUTABLE NAMES clang-19 clang REQUIRED)

set(environment
    CAIRN=$<TARGET_FILE:cairn_cli>
    CC=${CMAKE_C_COMPILER}
    CLANG=${CLANG_EXECUTABLE}
    CXX=$<$<BOOL:${CMAKE_CXX_COMPILER}>:${CMAKE_CXX_COMPILER}>
    LIBCAIRN_STATIC=$<TARGET_FILE:cairn_static>
    LIBCAIRN_SHARED=$<TARGET_FILE:cairn_shared>
    LIBCAIRN_ARCHIVE_SHARED=$<TARGET_FILE:cairn_archive_shared>
    LIBCAIRN_WORLD_SHARED=$<TARGET_FILE:cairn_world_shared>
    LIBCAIRN_NET_SHARED=$<TARGET_FILE:cairn_net_shared>
    LIBCAIRN_STORE_SHARED=$<TARGET_FILE:cairn_store_shared>
    LIBCAIRN_FORMATS_SHARED=$<TARGET_FILE:cairn_formats_shared>)

foreach(name layers headers interface symbols)
  add_test(NAME project/${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py --verbose)
  set_tests_properties(project/${name} PROPERTIES
    ENVIRONMENT "${environment}"
    SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()

# install.sh builds this against the package. Here it gets the project's warnings and linters.
add_executable(test_project_uses_formats consumer/uses_formats.c)
target_link_libraries(test_project_uses_formats PRIVATE cairn::formats_shared)
add_test(NAME project/uses_formats COMMAND test_project_uses_formats)
