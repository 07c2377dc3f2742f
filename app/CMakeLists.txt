instep_module(app)
target_link_libraries(instep_app PUBLIC instep::net)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
target_link_libraries(instep_app PRIVATE
    $<BUILD_INTERFACE:CLI11::CLI11>
    $<BUILD_INTERFACE:fmt::fmt-header-only>
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
instep_link_package(app tomlplusplus tomlplusplus::tomlplusplus)

option(INSTEP_BUILD_VIEWER "Build the window and the render command, if SDL2 and Cairo are found" ON)
if(INSTEP_BUILD_VIEWER)
    find_package(SDL2 QUIET)
    find_package(Cairo QUIET)
endif()
if(INSTEP_BUILD_VIEWER AND SDL2_FOUND AND Cairo_FOUND)
    instep_link_package(app SDL2 SDL2::SDL2)
    instep_link_package(app Cairo Cairo::Cairo)
    set_property(TARGET instep_app PROPERTY INSTEP_HAS_VIEWER ON)
    set(left_out src/cli/no_viewer.cpp)
else()
    message(STATUS "Building instep::app without the viewer, which needs SDL2 and Cairo")
    file(GLOB left_out CONFIGURE_DEPENDS src/viewer/*.cpp)
endif()
set_source_files_properties(${left_out} PROPERTIES HEADER_FILE_ONLY ON)

# The demo game sees only the public headers. Its arena is a scene file, compiled in.
set(arena_file ${PROJECT_SOURCE_DIR}/scenes/football.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${arena_file})
file(READ ${arena_file} arena)
file(CONFIGURE OUTPUT generated/arena.inc CONTENT "R\"toml(@arena@)toml\"\n" @ONLY)

add_library(instep_football STATIC football/bot.cpp football/draw.cpp football/football.cpp)
target_include_directories(instep_football PUBLIC football PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(instep_football PUBLIC instep::app)
instep_warnings(instep_football)

add_executable(instep football/main.cpp)
target_link_libraries(instep PRIVATE instep_football)
set_target_properties(instep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
instep_warnings(instep)

if(NOT PROJECT_IS_TOP_LEVEL AND NOT INSTEP_INSTALL)
    set_target_properties(instep instep_football PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(INSTEP_INSTALL)
    install(TARGETS instep COMPONENT app)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenes DESTINATION ${CMAKE_INSTALL_DATADIR}/instep COMPONENT app)
endif()
