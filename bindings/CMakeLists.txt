add_library(cairn_world_objects OBJECT world.c)
target_include_directories(cairn_world_objects PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(cairn_world_objects PRIVATE CAIRN_EXPORTS)

add_library(cairn_world_static STATIC $<TARGET_OBJECTS:cairn_world_objects>)
target_link_libraries(cairn_world_static PUBLIC cairn_static)

add_library(cairn_world_shared SHARED $<TARGET_OBJECTS:cairn_world_objects>)
target_link_libraries(cairn_world_shared PUBLIC cairn_shared)
