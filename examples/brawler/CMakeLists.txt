cmake_minimum_required(VERSION 3.25)
project(brawler LANGUAGES CXX)

if(NOT TARGET instep::app)
    find_package(instep 1 REQUIRED COMPONENTS app)
endif()

add_library(brawler_game STATIC rules.cpp play.cpp draw.cpp)
target_link_libraries(brawler_game PUBLIC instep::app)

add_executable(brawler main.cpp)
target_link_libraries(brawler PRIVATE brawler_game)

add_executable(brawler_test test.cpp)
target_link_libraries(brawler_test PRIVATE brawler_game)

enable_testing()
foreach(test IN ITEMS mechanics lossy_link views resume balance_change)
    add_test(NAME brawler_${test} COMMAND brawler_test ${test})
endforeach()
add_test(NAME brawler_match COMMAND brawler demo --headless --ticks 90 --profile Ann --record brawler.isr --force)
