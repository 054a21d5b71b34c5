add_executable(example_first_root first_root.c)
target_link_libraries(example_first_root PRIVATE cairn::cairn_shared)

add_test(NAME examples/first_root COMMAND example_first_root)
set_tests_properties(examples/first_root PROPERTIES PASS_REGULAR_EXPRESSION "^bafyrei[a-z2-7]+\n$")

add_test(NAME examples/demo
         COMMAND ${PROJECT_SOURCE_DIR}/scripts/demo.sh $<TARGET_FILE:cairn_cli> demo)

foreach(source frame_root.c merging.c quickstart.c quickstart.cpp references.c save_game.c)
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE . _ name ${name})
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE cairn::cairn_shared)
  add_test(NAME examples/${name} COMMAND example_${name})
endforeach()

include(editor.cmake)
include(inspector.cmake)
include(flecs.cmake)

add_executable(example_netcode netcode.c netcode_game.c)
target_link_libraries(example_netcode PRIVATE cairn::cairn_shared)

add_test(NAME examples/netcode COMMAND example_netcode)
add_test(NAME examples/netcode_desync COMMAND example_netcode --plant-desync)
set_tests_properties(examples/netcode_desync PROPERTIES
                     PASS_REGULAR_EXPRESSION "desync at frame [0-9]+:.*Ship.*health")
include(migration.cmake)
include(patch.cmake)

add_executable(example_quick_save quick_save.c)
target_link_libraries(example_quick_save PRIVATE cairn::archive_shared)
add_test(NAME examples/quick_save COMMAND example_quick_save)

add_executable(example_tables tables.c)
target_link_libraries(example_tables PRIVATE cairn::formats_shared)
add_test(NAME examples/tables COMMAND example_tables)

add_executable(example_repository repository.c)
target_link_libraries(example_repository PRIVATE cairn::store_shared)
add_test(NAME examples/repository COMMAND example_repository)

add_executable(example_bytes bytes.c)
target_link_libraries(example_bytes PRIVATE cairn::world_shared)
add_test(NAME examples/bytes
         COMMAND sh -c "$<TARGET_FILE:example_bytes> >bytes.car && $<TARGET_FILE:cairn_cli> check bytes.car")

add_executable(example_shared_world shared_world.c)
target_link_libraries(example_shared_world PRIVATE cairn::net_shared)
add_test(NAME examples/shared_world COMMAND example_shared_world)
