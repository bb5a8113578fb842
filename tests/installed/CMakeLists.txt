# A user's project, built against the installed library.
cmake_minimum_required(VERSION 3.20)
project(consumer C)
find_package(planted 0.1 REQUIRED)
add_executable(table ../../examples/table.c)
target_link_libraries(table PRIVATE planted::planted m)
