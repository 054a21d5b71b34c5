# With CAIRN_FUZZ each target is a libFuzzer program. Otherwise they are all linked into one test
# program, which replays their seeds, a few mutations of those, and past findings.

add_library(cairn_fuzz_support STATIC bundle.c fuzz.c scene.c)
target_include_directories(cairn_fuzz_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(cairn_fuzz_support PUBLIC
  CAIRN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" _POSIX_C_SOURCE=200809L)
target_link_libraries(cairn_fuzz_support PUBLIC cairn_static m)

if(CAIRN_FUZZ)
  add_custom_target(fuzzers)
endif()

# Makes a program that replays the targets that its FUZZ_TARGETS property lists.
function(cairn_add_replay program)
  add_executable(${program} replay.c mutator.c)
  target_compile_definitions(${program} PRIVATE
    "FUZZ_TARGETS=TARGET($<JOIN:$<TARGET_PROPERTY:FUZZ_TARGETS>,) TARGET(>)")
  target_link_libraries(${program} PRIVATE cairn_fuzz_support)
endfunction()

# cairn_add_fuzzer(NAME [CBOR] [SOURCES FILE...] [LIBRARIES TARGET...] [LINK_OPTIONS OPTION...])
# makes a target of NAME.c. CBOR has its inputs mutated a value at a time. One with link options is
# replayed by a program of its own.
function(cairn_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CBOR" "" "SOURCES;LIBRARIES;LINK_OPTIONS")
  if(CAIRN_FUZZ)
    set(program fuzz_${name})
    add_executable(${program} libfuzzer.c $<$<BOOL:${arg_CBOR}>:mutator.c>)
    set_target_properties(${program} PROPERTIES
      OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzzers)
    target_compile_definitions(${program} PRIVATE FUZZ_TARGET="${name}")
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${program})
  else()
    set(program test_fuzz)
    if(arg_LINK_OPTIONS)
      set(program test_fuzz_${name})
    endif()
    if(NOT TARGET ${program})
      cairn_add_replay(${program})
    endif()
    set_property(TARGET ${program} APPEND PROPERTY FUZZ_TARGETS ${name})
    set_property(SOURCE ${name}.c APPEND PROPERTY COMPILE_DEFINITIONS
      LLVMFuzzerTestOneInput=fuzz_${name}_input fuzz_seeds=fuzz_${name}_seeds)
    add_test(NAME fuzz/${name} COMMAND ${program} ${name} $<IF:$<BOOL:${arg_CBOR}>,12,0>)
    cairn_add_to_suite(library fuzz/${name} ${program})
  endif()
  target_sources(${program} PRIVATE ${name}.c ${arg_SOURCES})
  target_link_libraries(${program} PRIVATE ${arg_LIBRARIES} cairn_fuzz_support)
  target_link_options(${program} PRIVATE ${arg_LINK_OPTIONS})
endfunction()

foreach(name forms history ipld patch snapshot value)
  cairn_add_fuzzer(${name} CBOR)
endforeach()
cairn_add_fuzzer(migration)
cairn_add_fuzzer(script LIBRARIES cairn_world_static)

include(outer.cmake)
