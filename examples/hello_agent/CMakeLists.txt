cmake_minimum_required(VERSION 3.18)
project(hello_agent C)

find_package(jstk REQUIRED)
find_path(JDK_INCLUDE jvmti.h HINTS ENV JAVA_HOME /usr/lib/jvm/default-java PATH_SUFFIXES include REQUIRED)

add_library(hello_agent SHARED hello_agent.c)
target_include_directories(hello_agent PRIVATE "${JDK_INCLUDE}" "${JDK_INCLUDE}/linux")
target_link_libraries(hello_agent PRIVATE jstk::jstk)
