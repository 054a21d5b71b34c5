cairn_add_test(kernels SOURCES emulated_avx512.c)

# SIMDe passes wide vectors by value, about whose calling convention compilers remark.
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  set_source_files_properties(emulated_avx512.c PROPERTIES COMPILE_OPTIONS -Wno-psabi)
endif()
