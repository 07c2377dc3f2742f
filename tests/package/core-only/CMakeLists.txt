# A user's project that wants core alone, from an installed package or, given INSTEP_SOURCE, as a subproject.
cmake_minimum_required(VERSION 3.25)
project(core_only LANGUAGES CXX)

foreach(package IN ITEMS xxHash ENet Sodium Zstd SDL2 Cairo CLI11 fmt nlohmann_json tomlplusplus Catch2 PkgConfig)
    set(CMAKE_DISABLE_FIND_PACKAGE_${package} ON)
endforeach()

if(INSTEP_SOURCE)
    set(INSTEP_BUILD_REPLAY OFF)
    add_subdirectory(${INSTEP_SOURCE} instep)
else()
    find_package(instep 1 REQUIRED COMPONENTS core)
endif()

foreach(target IN ITEMS instep::replay math_tests)
    if(TARGET ${target})
        message(FATAL_ERROR "${target} was not asked for")
    endif()
endforeach()
foreach(kind IN ITEMS COMPILE_OPTIONS COMPILE_DEFINITIONS LINK_OPTIONS LINK_LIBRARIES)
    get_target_property(leaked instep::core INTERFACE_${kind})
    if(leaked)
        message(FATAL_ERROR "instep::core passes on ${leaked}")
    endif()
endforeach()
if(CMAKE_BUILD_TYPE OR CMAKE_CXX_FLAGS OR CMAKE_MODULE_PATH)
    message(FATAL_ERROR "Instep changed this project's settings")
endif()

add_executable(fall fall.cpp)
target_link_libraries(fall PRIVATE instep::core)

# An engine plug-in is a shared library.
add_library(plug_in SHARED fall.cpp)
target_link_libraries(plug_in PRIVATE instep::core)
