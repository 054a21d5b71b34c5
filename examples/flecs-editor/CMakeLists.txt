cmake_minimum_required(VERSION 3.21)
project(flecs-editor CXX)

find_package(cairn REQUIRED COMPONENTS archive flecs)

add_executable(flecs-editor main.cpp)
target_compile_features(flecs-editor PRIVATE cxx_std_17)
target_link_libraries(flecs-editor PRIVATE cairn::archive cairn::flecs)
