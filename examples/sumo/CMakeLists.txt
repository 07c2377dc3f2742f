cmake_minimum_required(VERSION 3.25)
project(sumo LANGUAGES CXX)

set(INSTEP_GIT_URL "" CACHE STRING "Fetch Instep from this repository, in place of an installed one")
set(INSTEP_GIT_TAG HEAD CACHE STRING "The tag or commit to fetch")

if(TARGET instep::app)
    # Built as a part of Instep itself.
elseif(INSTEP_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(instep GIT_REPOSITORY ${INSTEP_GIT_URL} GIT_TAG ${INSTEP_GIT_TAG})
    FetchContent_MakeAvailable(instep)
else()
    find_package(instep 1 REQUIRED COMPONENTS app)
endif()

add_executable(sumo main.cpp)
target_link_libraries(sumo PRIVATE instep::app)

add_executable(sumo_test test.cpp)
target_link_libraries(sumo_test PRIVATE instep::app)

enable_testing()
add_test(NAME sumo_determinism COMMAND sumo_test)
add_test(NAME sumo_match COMMAND sumo demo --headless --ticks 90 --record sumo.isr --force)
