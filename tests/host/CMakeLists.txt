cairn_add_test(paths)

add_library(cairn_test_host_suite STATIC services.c stage.c suite.c)
target_link_libraries(cairn_test_host_suite PUBLIC cairn_test_support)

cairn_add_test(built_in LIBRARIES cairn_test_host_suite)
cairn_add_test(misuse LIBRARIES cairn_test_scenes)
