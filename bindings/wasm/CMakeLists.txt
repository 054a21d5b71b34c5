# cairn.wasm and history.wasm, which cmake/wasm32.cmake builds in place of the libraries.
#
# Nothing is optimised until all the code is in one piece and its equal functions are merged.
# Otherwise each file would inline its own copy of what the headers define. cairn.wasm has a limit
# of size, which the steps in js/tools are there to keep.

find_program(LLVM_LINK NAMES llvm-link-19 llvm-link REQUIRED)
find_program(LLVM_OPT NAMES opt-19 opt REQUIRED)
find_program(LLVM_LLC NAMES llc-19 llc REQUIRED)
find_program(WASM_OPT wasm-opt REQUIRED)
find_program(NODE node REQUIRED)

# No C struct has to match a layout here, so uptr and iptr can hold all that a snapshot does.
target_compile_definitions(cairn_objects PRIVATE CAIRN_WIDE_POINTER_KINDS)

function(cairn_configure_for_wasm target)
  cairn_configure_target(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE -mbulk-memory -mnontrapping-fptoint -msimd128)
endfunction()
cairn_configure_for_wasm(cairn_objects)

# No export reaches these, so they need not be compiled, nor their side of the host interface kept.
get_target_property(unused cairn_objects SOURCES)
list(FILTER unused INCLUDE REGEX "/snapshot/(desync|pieces|rollback)/")
set_source_files_properties(${unused} TARGET_DIRECTORY cairn_objects PROPERTIES HEADER_FILE_ONLY ON)
target_compile_definitions(cairn_objects PRIVATE CAIRN_WITHOUT_ROLLBACK CAIRN_WITHOUT_THREADS
                                                 CAIRN_FOLDS_UNSET_FIELDS)

# Hashing is most of a root's time, so it is built for speed. What a merge spends its time in gives
# up a little size for speed, except in a module that is to be the smallest.
get_target_property(small_sources cairn_objects SOURCES)
set(quick_sources ${small_sources})
set(middling_sources ${small_sources})
set(of_merging "/src/(base|ipld|history|snapshot/(diff|patch|track))/")
set(hashing "/sha256_(portable|wasm)\\.c$")
list(FILTER quick_sources INCLUDE REGEX ${hashing})
list(FILTER middling_sources INCLUDE REGEX ${of_merging})
list(FILTER middling_sources EXCLUDE REGEX ${hashing})
list(FILTER small_sources EXCLUDE REGEX ${of_merging})
set(unoptimised -flto -Xclang -disable-llvm-passes)
set(for_size -Oz ${unoptimised})
set_source_files_properties(${quick_sources} TARGET_DIRECTORY cairn_objects
  PROPERTIES COMPILE_OPTIONS "-O2;${unoptimised}")
set_source_files_properties(${middling_sources} TARGET_DIRECTORY cairn_objects
  PROPERTIES COMPILE_OPTIONS "-Os;${unoptimised}")
set_source_files_properties(${small_sources} TARGET_DIRECTORY cairn_objects
  PROPERTIES COMPILE_OPTIONS "${for_size}")

# These stand in for the C library's, and must not be turned into calls of themselves.
add_library(cairn_runtime OBJECT heap.c strings.c)
target_compile_options(cairn_runtime PRIVATE -Oz -fno-builtin)
cairn_configure_for_wasm(cairn_runtime)

# The binding marks its own exports.
set(byte_interface world_new world_run world_blocks world_output world_free buf_alloc buf_free)
list(JOIN byte_interface , kept)
list(TRANSFORM byte_interface PREPEND -Wl,--export= OUTPUT_VARIABLE exports)

set(merging "constmerge,function(sroa,early-cse,simplifycfg),"
            "function(instcombine<no-verify-fixpoint>),mergefunc,mergefunc,globaldce")
string(JOIN "" merging ${merging})

# Each was measured to make the gzipped module smaller. Engines optimise loops for themselves.
set(small_code
  -disable-licm-promotion
  -disable-lsr
  -disable-machine-cse
  -disable-machine-licm
  -enable-gvn-hoist
  -enable-gvn-sink
  -enable-load-pre=false
  -enable-pre=false
  -jump-threading-threshold=0
  -licm-mssa-optimization-cap=0
)

# Passes that rework loops, and inlining that saves only a call, buy speed with size.
execute_process(COMMAND ${LLVM_OPT} -passes=default<Oz> -print-pipeline-passes -disable-output
                INPUT_FILE /dev/null OUTPUT_VARIABLE passes OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "licm<[a-z-]*>|indvars" no-op-loop passes "${passes}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/smallest.options "-passes=${passes} -inline-call-penalty=0")

function(cairn_add_binding name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${name} PRIVATE ${for_size})
  cairn_configure_for_wasm(${name})
endfunction()

# Builds NAME.wasm, with as much of the library as the exports of its bindings reach.
# NAME-linked.wasm has the names that a profiler shows.
function(cairn_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SMALLEST" "" "BINDINGS;LINK_OPTIONS")
  set(steps fields,calls)
  set(late_steps comparisons,frames)
  set(optimisation -passes=default<Os>)
  if(arg_SMALLEST)
    set(steps fields,calls,smallest)
    set(late_steps frames)
    set(optimisation @smallest.options)
  endif()
  set(libraries cairn_objects ${arg_BINDINGS})
  list(TRANSFORM libraries REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)

  # The stack comes first, so that to overflow it would be a trap and not a write over data. It
  # ends below 1 MiB, where addresses take three bytes. There are no constructors, and naming the
  # function that runs them keeps the linker from wrapping each export in a call of it.
  set(runtime $<TARGET_OBJECTS:cairn_runtime>)
  set(tools ${PROJECT_SOURCE_DIR}/js/tools)
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/${name}.wasm
    COMMAND ${LLVM_LINK} ${objects} -o ${name}-whole.bc
    COMMAND ${LLVM_OPT} ${name}-whole.bc -S -o ${name}-used.ll -passes=internalize,globaldce
            -internalize-public-api-list=${kept}
    COMMAND ${NODE} ${tools}/ir.js ${steps} ${name}-used.ll ${name}-used.ll
    COMMAND ${LLVM_OPT} ${name}-used.ll -o ${name}-merged.bc -passes=${merging}
    COMMAND ${LLVM_OPT} ${name}-merged.bc -S -o ${name}-small.ll ${optimisation} ${small_code}
    COMMAND ${NODE} ${tools}/ir.js ${late_steps} ${name}-small.ll ${name}-small.ll
    COMMAND ${LLVM_LLC} ${name}-small.ll -o ${name}.o -filetype=obj ${small_code}
    COMMAND ${CMAKE_C_COMPILER} --target=${CMAKE_C_COMPILER_TARGET} --sysroot=${CMAKE_SYSROOT}
            ${name}.o ${runtime} -o ${name}-linked.wasm -nostartfiles ${exports} ${arg_LINK_OPTIONS}
            -Wl,--undefined=__wasm_call_ctors
            -Wl,--no-entry,--stack-first,-z,stack-size=983040,--max-memory=4294967296
    COMMAND ${WASM_OPT} ${name}-linked.wasm -o ${name}-small.wasm
            --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext --enable-simd
            --strip-debug --strip-producers --strip-target-features
            --low-memory-unused --zero-filled-memory --one-caller-inline-max-function-size=0
            -Oz -Oz --dealign
    COMMAND ${NODE} ${tools}/pack.js ${name}-small.wasm ${PROJECT_BINARY_DIR}/${name}.wasm
    DEPENDS ${libraries} cairn_runtime ${objects} ${runtime}
            ${tools}/binary.js ${tools}/ir.js ${tools}/pack.js
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name}_module ALL DEPENDS ${PROJECT_BINARY_DIR}/${name}.wasm)
endfunction()

include(sources.cmake)
cairn_add_binding(cairn_binding ${CAIRN_BINDING_SOURCES} ../world.c)
cairn_add_binding(history_binding ${CAIRN_HISTORY_BINDING_SOURCES}
                  ${PROJECT_SOURCE_DIR}/src/store/signature.c)
cairn_add_module(cairn BINDINGS cairn_binding SMALLEST)
cairn_add_module(history BINDINGS cairn_binding history_binding
                 LINK_OPTIONS -Wl,--export-table,--growable-table)

# Only `make playground` needs this one.
cairn_add_binding(playground_binding playground.c ../world.c)
cairn_add_module(playground BINDINGS playground_binding SMALLEST)
set_target_properties(playground_binding playground_module PROPERTIES EXCLUDE_FROM_ALL ON)
