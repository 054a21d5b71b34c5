cairn_add_test(world LIBRARIES cairn::world_static)

# The module's sources are also compiled natively, which gives them the warnings and the linters.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  include(${PROJECT_SOURCE_DIR}/bindings/wasm/sources.cmake)
  add_library(test_bindings_wasm OBJECT ${CAIRN_BINDING_SOURCES}
    ${CAIRN_HISTORY_BINDING_SOURCES} ${PROJECT_SOURCE_DIR}/bindings/wasm/playground.c)
  target_include_directories(test_bindings_wasm PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
endif()

# `make test` builds the package first, as `make js` does.
find_program(NODE_EXECUTABLE node REQUIRED)
add_test(NAME bindings/js COMMAND ${NODE_EXECUTABLE} --test-reporter=spec test/index.js
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/js)
set_tests_properties(bindings/js PROPERTIES ENVIRONMENT CAIRN=$<TARGET_FILE:cairn_cli>)
