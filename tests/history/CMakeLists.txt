add_library(cairn_test_history STATIC fixture.c peer.c rows.c)
target_link_libraries(cairn_test_history PUBLIC cairn_test_support)

foreach(name arguments bystanders exchange folds graph lagging situations storage three_way voiding)
  cairn_add_test(${name} LIBRARIES cairn_test_history)
endforeach()
cairn_add_test(trace LIBRARIES cairn_test_history cairn_test_recording)
