add_library(test_access_team STATIC team.c ../history/fixture.c)
target_link_libraries(test_access_team PUBLIC cairn_test_support)

foreach(name grants restrictions revocations)
  cairn_add_test(${name} LIBRARIES test_access_team)
endforeach()
