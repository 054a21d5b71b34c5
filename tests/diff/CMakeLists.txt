foreach(name worlds scripts bad_input)
  cairn_add_test(${name} SOURCES harness.c)
endforeach()
