find_package(Threads REQUIRED)

add_library(cairn_test_restoring STATIC fixture.c)
target_link_libraries(cairn_test_restoring PUBLIC cairn_test_scenes)

cairn_add_test(modes LIBRARIES cairn_test_restoring)
cairn_add_test(streaming LIBRARIES cairn_test_restoring Threads::Threads)
cairn_add_test(values LIBRARIES cairn_formats_static cairn_test_restoring)
