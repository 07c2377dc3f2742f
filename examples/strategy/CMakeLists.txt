cmake_minimum_required(VERSION 3.25)
project(strategy LANGUAGES CXX)

if(NOT TARGET instep::net)
    find_package(instep 1 REQUIRED COMPONENTS net)
endif()

add_executable(strategy main.cpp)
target_link_libraries(strategy PRIVATE instep::net)

enable_testing()
add_test(NAME strategy COMMAND strategy)
set_tests_properties(strategy PROPERTIES TIMEOUT 90)
