find_package(json-c CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

cairn_add_test(sequence SOURCES replay.c three_way.c trace.c LIBRARIES json-c::json-c ZLIB::ZLIB)
