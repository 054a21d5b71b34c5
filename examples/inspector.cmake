add_executable(example_panel panel.c)
target_link_libraries(example_panel PRIVATE cairn::cairn_shared)
add_test(NAME examples/panel COMMAND example_panel)

add_executable(example_live_game live_game.c)
target_link_libraries(example_live_game PRIVATE cairn::net_shared)
add_test(NAME examples/live_game COMMAND example_live_game 3)
set_tests_properties(examples/live_game PROPERTIES
                     PASS_REGULAR_EXPRESSION "^http://127.0.0.1:[0-9]+/[?]token=[0-9a-f]+\n$")
