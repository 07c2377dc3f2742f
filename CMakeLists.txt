cmake_minimum_required(VERSION 3.25)
project(instep VERSION 1.0.0 DESCRIPTION "An engine for deterministic multiplayer games" LANGUAGES CXX)

option(INSTEP_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

include(cmake/InstepTargets.cmake)

foreach(module IN ITEMS core replay net app)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${module}/CMakeLists.txt)
        add_subdirectory(${module})
    endif()
endforeach()

if(INSTEP_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
