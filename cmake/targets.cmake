# How Cairn's own targets are compiled and named. Nothing here touches a parent project's.

function(cairn_configure_target target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11
    C_STANDARD_REQUIRED ON
    C_EXTENSIONS OFF
    CXX_STANDARD 17
    CXX_STANDARD_REQUIRED ON
    CXX_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON)

  # A fused multiply-add rounds differently, and the same script must give one root everywhere.
  if(MSVC)
    set(options /W3 /utf-8 /Zc:preprocessor /fp:precise $<$<BOOL:${CAIRN_WERROR}>:/WX>)
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
  else()
    set(options -ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla
                $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes> $<$<BOOL:${CAIRN_WERROR}>:-Werror>)
  endif()
  # MinGW's isnan and its like mention their float forms, whatever they are given.
  list(APPEND options $<$<BOOL:${MINGW}>:-Wno-float-conversion>)
  # The x87, which compilers for 32-bit x86 use unless told otherwise, also rounds differently.
  if(NOT MSVC AND CMAKE_SIZEOF_VOID_P EQUAL 4 AND CMAKE_SYSTEM_PROCESSOR MATCHES "86|AMD64|amd64")
    list(APPEND options -msse2 -mfpmath=sse)
  endif()
  # Lets the library inline its own public functions, as Clang does unasked.
  list(APPEND options $<$<C_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  target_compile_options(${target} BEFORE PRIVATE ${options})

  if(CAIRN_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
    target_compile_options(${target} PRIVATE
      ${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    # Public, because whatever links instrumented code needs the sanitizers' run time.
    target_link_options(${target} PUBLIC ${sanitizers})
  endif()
  if(CAIRN_FUZZ)
    target_compile_options(${target} PRIVATE -O1 -gline-tables-only -fsanitize=fuzzer-no-link
      -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/unguided.txt)
  endif()
endfunction()

# Configures every compiled target in `folder` and below, so that none can be forgotten.
function(cairn_configure_targets_in folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "UTILITY|INTERFACE_LIBRARY")
      cairn_configure_target(${target})
    endif()
  endforeach()

  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    cairn_configure_targets_in(${child})
  endforeach()
endfunction()

# Turns the targets STEM_static and STEM_shared into the library libFILE, known to CMake as
# cairn::ALIAS_static and cairn::ALIAS_shared. cairn::ALIAS follows BUILD_SHARED_LIBS.
function(cairn_publish_library stem)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILE;ALIAS" "")
  foreach(kind static shared)
    set_target_properties(${stem}_${kind} PROPERTIES
      OUTPUT_NAME ${arg_FILE}
      EXPORT_NAME ${arg_ALIAS}_${kind}
      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    # Whatever the library's own folder chose for building it, its users see the public headers.
    set_property(TARGET ${stem}_${kind} PROPERTY INTERFACE_INCLUDE_DIRECTORIES
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    add_library(cairn::${arg_ALIAS}_${kind} ALIAS ${stem}_${kind})
  endforeach()

  set_target_properties(${stem}_shared PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR})
  if(MSVC)
    # The DLL's import library has the plain name.
    set_target_properties(${stem}_static PROPERTIES OUTPUT_NAME ${arg_FILE}-static)
  endif()

  if(BUILD_SHARED_LIBS)
    set(chosen shared)
    set(other static)
  else()
    set(chosen static)
    set(other shared)
  endif()
  add_library(cairn::${arg_ALIAS} ALIAS ${stem}_${chosen})
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT CAIRN_INSTALL)
    set_target_properties(${stem}_${other} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()
