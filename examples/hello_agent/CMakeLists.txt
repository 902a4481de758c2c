cmake_minimum_required(VERSION 3.18)
project(hello_agent C)

find_package(jstk REQUIRED)

add_library(hello_agent SHARED hello_agent.c)
target_link_libraries(hello_agent PRIVATE jstk::jstk)
