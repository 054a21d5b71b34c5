add_executable(example_patch patch.c)
target_link_libraries(example_patch PRIVATE cairn::cairn_shared)
add_test(NAME examples/patch COMMAND example_patch)
