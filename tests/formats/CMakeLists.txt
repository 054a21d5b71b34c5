find_package(json-c CONFIG REQUIRED)

cairn_add_test(json LIBRARIES cairn_formats_static json-c::json-c)
