# `make test` installs the packages that package.json names.
find_program(NODE_EXECUTABLE node REQUIRED)
add_test(NAME interop/ipld COMMAND ${NODE_EXECUTABLE} --test ipld.test.js
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(interop/ipld PROPERTIES ENVIRONMENT CAIRN=$<TARGET_FILE:cairn_cli>)
