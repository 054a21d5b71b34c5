# A game that has its own Flecs, and an installed Cairn.
cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES C)

find_package(cairn REQUIRED COMPONENTS flecs)
add_executable(game ${EXAMPLES}/flecs_quicksave.c)
target_link_libraries(game PRIVATE cairn::flecs)
