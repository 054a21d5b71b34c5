# The toolchain of the WebAssembly module: Clang and wasi-libc, of which it uses nothing that needs
# WASI. The defaults are where Debian has them.

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang-19 CACHE STRING "A Clang with the wasm32 target and wasm-ld")
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(WASI_SYSROOT /usr CACHE PATH "The folder with include/wasm32-wasi and lib/wasm32-wasi")
set(CMAKE_SYSROOT ${WASI_SYSROOT})
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(CAIRN_BUILD_MODULE ON)
