cmake_minimum_required(VERSION 3.21)
project(cave C)

find_package(cairn REQUIRED COMPONENTS archive)

add_executable(cave main.c game.c terminal.c)
target_link_libraries(cave PRIVATE cairn::archive)
