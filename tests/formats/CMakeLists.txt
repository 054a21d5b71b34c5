find_package(json-c CONFIG REQUIRED)

cairn_add_test(json LIBRARIES cairn_formats_static json-c::json-c)
cairn_add_test(flecs_json LIBRARIES cairn_formats_static)

if(CAIRN_FLECS)
  cairn_add_test(flecs_json_real LIBRARIES cairn_formats_static cairn_flecs)
else()
  cairn_skip_test(formats/flecs_json_real "Flecs is not installed")
endif()
