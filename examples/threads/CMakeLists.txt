cmake_minimum_required(VERSION 3.25)
project(avalanche LANGUAGES CXX)

if(NOT TARGET instep::net)
    find_package(instep 1 REQUIRED COMPONENTS net)
endif()
find_package(Threads REQUIRED)

add_executable(avalanche main.cpp)
target_link_libraries(avalanche PRIVATE instep::net Threads::Threads)

enable_testing()
add_test(NAME avalanche COMMAND avalanche)
set_tests_properties(avalanche PROPERTIES TIMEOUT 90)
