cmake_minimum_required(VERSION 3.25)
project(service LANGUAGES CXX)

if(NOT TARGET instep::net)
    find_package(instep 1 REQUIRED COMPONENTS net)
endif()

add_executable(service main.cpp)
target_link_libraries(service PRIVATE instep::net)

enable_testing()
add_test(NAME service COMMAND service)
