add_library(cairn_test_scenes STATIC scene.c worlds.c)
target_link_libraries(cairn_test_scenes PUBLIC cairn_test_support)

cairn_add_test(law LIBRARIES cairn_test_scenes)
cairn_add_test(restore LIBRARIES cairn_test_scenes)
cairn_add_test(refusals LIBRARIES cairn_test_scenes)
cairn_add_test(tracker LIBRARIES cairn_test_scenes)
