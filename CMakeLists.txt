cmake_minimum_required(VERSION 3.21)
project(cairn VERSION 0.1.0 LANGUAGES C DESCRIPTION "Version control for entity-component worlds")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla)
option(CAIRN_SANITIZE "Build with ASan and UBSan" OFF)
if(CAIRN_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

add_library(cairn_objects OBJECT src/base/version.c)
target_include_directories(cairn_objects PUBLIC include PRIVATE src)
foreach(room base ipld schema host snapshot ecs script)
  add_subdirectory(src/${room})
endforeach()
add_library(cairn_static STATIC $<TARGET_OBJECTS:cairn_objects>)
target_include_directories(cairn_static PUBLIC include)
add_library(cairn::cairn ALIAS cairn_static)

add_subdirectory(src/formats)
add_subdirectory(cli)

enable_testing()
add_subdirectory(tests)
