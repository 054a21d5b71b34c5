find_package(json-c CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

add_library(cairn_test_recording STATIC recording.c)
target_link_libraries(cairn_test_recording PUBLIC cairn_test_support json-c::json-c ZLIB::ZLIB)

cairn_add_test(sequence SOURCES replay.c three_way.c trace.c LIBRARIES cairn_test_recording)
