cmake_minimum_required(VERSION 3.20)
project(voxgauge_examples C)
set(CMAKE_C_STANDARD 99)

find_package(voxgauge REQUIRED)
find_package(Threads REQUIRED)

add_executable(score score.c)
target_link_libraries(score PRIVATE voxgauge::voxgauge)

add_executable(monitor monitor.c)
target_link_libraries(monitor PRIVATE voxgauge::static Threads::Threads)
