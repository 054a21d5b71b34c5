add_executable(example_editor editor.c)
target_link_libraries(example_editor PRIVATE cairn::cairn_shared)

add_test(NAME examples/editor
         COMMAND example_editor "spawn Lamp desk" "drag desk 40" "rename desk porch" "delete porch"
                 list undo list play "drag porch 7" "spawn Lamp spark" stop undo undo list redo list)
string(JOIN "\n" expected
       "^next undo: delete porch"
       "porch at 40,0 with 800 lumens. next undo: rename desk porch"
       "desk at 0,0 with 800 lumens. next undo: spawn Lamp desk"
       "desk at 40,0 with 800 lumens. next undo: drag desk 40"
       "45 redraws\n$")
set_tests_properties(examples/editor PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")

find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)
add_executable(example_cjson_bridge cjson_bridge.c)
target_include_directories(example_cjson_bridge SYSTEM PRIVATE ${CJSON_INCLUDE_DIR})
target_link_libraries(example_cjson_bridge PRIVATE cairn::formats_shared ${CJSON_LIBRARY})

add_test(NAME examples/cjson_bridge COMMAND example_cjson_bridge)
set_tests_properties(examples/cjson_bridge PROPERTIES
                     PASS_REGULAR_EXPRESSION "^speed 2.5 about 0,1,0\n$")
