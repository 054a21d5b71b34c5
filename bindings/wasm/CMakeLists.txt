# cairn.wasm, which cmake/wasm32.cmake builds in place of the libraries.

find_program(WASM_OPT wasm-opt REQUIRED)
include(sources.cmake)

get_target_property(library_sources cairn_objects SOURCES)

add_executable(cairn_wasm ${CAIRN_BINDING_SOURCES} ../world.c)
target_link_libraries(cairn_wasm PRIVATE cairn_objects)
set_target_properties(cairn_wasm PROPERTIES OUTPUT_NAME linked SUFFIX .wasm)

# No C struct has to match a layout here, so uptr and iptr can hold all that a snapshot does.
target_compile_definitions(cairn_objects PRIVATE CAIRN_WIDE_POINTER_KINDS)

foreach(name world_new world_run world_blocks world_output world_free buf_alloc buf_free)
  target_link_options(cairn_wasm PRIVATE LINKER:--export=${name})
endforeach()

# These passes trade size for a speed that an engine's own compiler brings anyway.
set(small_code
  -disable-lsr
  -disable-licm-promotion
  -disable-machine-licm
  -enable-gvn-hoist
  -enable-gvn-sink
  -enable-load-pre=false
  -enable-pre=false
  -jump-threading-threshold=0
  -licm-mssa-optimization-cap=0
)
set(compile_options ${small_code} -inline-threshold=0)
list(TRANSFORM compile_options PREPEND "SHELL:-mllvm ")
set(link_options ${small_code} -enable-merge-functions -inline-threshold=-14800)
list(TRANSFORM link_options PREPEND -Wl,-mllvm,)

foreach(target cairn_objects cairn_wasm)
  cairn_configure_target(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE
    -Oz -flto -mbulk-memory -mnontrapping-fptoint ${compile_options})
endforeach()

# What a root spends its time in is built for speed.
set(hot_sources ${library_sources})
list(FILTER hot_sources INCLUDE REGEX "/(sha256[a-z_]*)\\.c$")
set_source_files_properties(${hot_sources} TARGET_DIRECTORY cairn_objects PROPERTIES
  COMPILE_OPTIONS "-O2;-msimd128")

# The stack comes first, so that to overflow it would be a trap and not a write over data. With
# -O0, Clang does not run wasm-opt in its own way.
target_link_options(cairn_wasm PRIVATE
  -flto -nostartfiles -O0 ${link_options}
  LINKER:--no-entry,--lto-O2,--stack-first,-z,stack-size=983040,--max-memory=4294967296)

add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/cairn.wasm
  COMMAND ${WASM_OPT} $<TARGET_FILE:cairn_wasm> -o ${PROJECT_BINARY_DIR}/cairn.wasm
          --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext --enable-simd
          --strip-debug --strip-producers --strip-target-features --zero-filled-memory
          --one-caller-inline-max-function-size=0 -Oz --dealign
  DEPENDS cairn_wasm)
add_custom_target(module ALL DEPENDS ${PROJECT_BINARY_DIR}/cairn.wasm)
