find_package(Threads REQUIRED)

add_library(cairn_test_ecs_fixture STATIC fixture.c)
target_link_libraries(cairn_test_ecs_fixture PUBLIC cairn_test_support)

cairn_add_test(entities LIBRARIES cairn_test_ecs_fixture Threads::Threads)
cairn_add_test(parts LIBRARIES cairn_test_ecs_fixture)
cairn_add_test(types LIBRARIES cairn_test_ecs_fixture)
cairn_add_test(model LIBRARIES cairn_test_ecs_fixture)
