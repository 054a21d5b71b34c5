find_package(Threads REQUIRED)

cairn_add_test(commands LIBRARIES cairn_test_ecs_fixture)
cairn_add_test(threads THREADS LIBRARIES Threads::Threads)
cairn_add_test(handles)
