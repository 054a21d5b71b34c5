add_executable(example_migration migration.c)
target_link_libraries(example_migration PRIVATE cairn::cairn_shared)

add_test(NAME examples/migration COMMAND example_migration)
set_tests_properties(examples/migration PROPERTIES PASS_REGULAR_EXPRESSION
  "^dropped 1 of Hero.cheat
level 1, wounded, 72.5 kg, stamina 50, at 4 5
level 1, well, 80 kg, stamina 12, at 6 7
$")
