# These tests start processes and open sockets in the POSIX way.
if(NOT UNIX)
    return()
endif()

find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_executable(app_test_games games/main.cpp)
target_link_libraries(app_test_games PRIVATE instep::app)
instep_warnings(app_test_games)

instep_tests(app instep_football nlohmann_json::nlohmann_json Threads::Threads)
add_dependencies(app_tests instep app_test_games)
target_compile_definitions(app_tests PRIVATE
    INSTEP_PROGRAM="$<TARGET_FILE:instep>"
    INSTEP_TEST_GAMES="$<TARGET_FILE:app_test_games>"
    INSTEP_SOURCE="${PROJECT_SOURCE_DIR}")

get_property(has_viewer TARGET instep_app PROPERTY INSTEP_HAS_VIEWER)
find_program(INSTEP_XVFB Xvfb)
find_program(INSTEP_XDOTOOL xdotool)
if(has_viewer)
    find_package(Cairo REQUIRED)
    target_link_libraries(app_tests PRIVATE Cairo::Cairo)
else()
    set_source_files_properties(render_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
if(has_viewer AND INSTEP_XVFB AND INSTEP_XDOTOOL)
    target_compile_definitions(app_tests PRIVATE INSTEP_XVFB="${INSTEP_XVFB}" INSTEP_XDOTOOL="${INSTEP_XDOTOOL}")
else()
    message(STATUS "Leaving out the tests of the window, which need the viewer, Xvfb and xdotool")
    set_source_files_properties(window_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
