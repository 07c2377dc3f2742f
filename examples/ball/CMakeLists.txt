cmake_minimum_required(VERSION 3.25)
project(ball LANGUAGES CXX)

if(NOT TARGET instep::core)
    find_package(instep 1 REQUIRED COMPONENTS core)
endif()

add_executable(ball ball.cpp)
target_link_libraries(ball PRIVATE instep::core)

enable_testing()
add_test(NAME ball COMMAND ball)
set_tests_properties(ball PROPERTIES PASS_REGULAR_EXPRESSION "bounced at 7\\.[123].*asleep at \\(0, 0\\.2[45]" TIMEOUT 60)
