# A game that has its own Flecs, and an installed Cairn.
cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES C)

find_package(cairn REQUIRED COMPONENTS flecs)
add_executable(game ${EXAMPLES}/flecs_quicksave.c)
target_link_libraries(game PRIVATE cairn::flecs)

# The prebuilt adapter, which a package has only if it was built with a Flecs.
find_package(PkgConfig REQUIRED)
pkg_check_modules(PREBUILT IMPORTED_TARGET cairn-flecs)
if(PREBUILT_FOUND)
  add_executable(prebuilt ${EXAMPLES}/flecs_quicksave.c)
  target_link_libraries(prebuilt PRIVATE PkgConfig::PREBUILT ${CAIRN_FLECS})
endif()
