add_library(test_peers STATIC editor.c model.c network.c)
target_link_libraries(test_peers PUBLIC cairn_test_support)

cairn_add_test(five LIBRARIES test_peers)
cairn_add_test(guarded LIBRARIES test_peers)
