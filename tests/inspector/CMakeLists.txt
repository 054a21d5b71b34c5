find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)
add_library(cairn_test_inspector STATIC fixture.c)
target_include_directories(cairn_test_inspector SYSTEM PUBLIC ${CJSON_INCLUDE_DIR})
target_link_libraries(cairn_test_inspector PUBLIC cairn_test_support ${CJSON_LIBRARY})

cairn_add_test(reading LIBRARIES cairn_test_inspector)
cairn_add_test(editing LIBRARIES cairn_test_inspector)
