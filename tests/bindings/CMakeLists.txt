cairn_add_test(world LIBRARIES cairn::world_static)

# The module's sources are also compiled natively, which gives them the warnings and the linters.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  include(${PROJECT_SOURCE_DIR}/bindings/wasm/sources.cmake)
  add_library(test_bindings_wasm OBJECT ${CAIRN_BINDING_SOURCES})
  target_include_directories(test_bindings_wasm PRIVATE ${PROJECT_SOURCE_DIR}/include)
endif()
