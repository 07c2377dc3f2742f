# Tests that cannot be built here leave one that CTest lists as skipped, under their name and with the reason.
function(instep_skip_tests name reason)
    message(WARNING "Skipping the tests of ${name}: ${reason}")
    add_test(NAME "app: the tests of ${name} (${reason})" COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
    set_tests_properties("app: the tests of ${name} (${reason})" PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()

if(NOT UNIX)
    instep_skip_tests("the program" "they need POSIX processes and sockets")
    return()
endif()

find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_executable(app_test_games games/main.cpp)
target_link_libraries(app_test_games PRIVATE instep::app)
instep_warnings(app_test_games)
instep_optimise_lightly(app_test_games)

add_library(app_test_plugin SHARED plugin/plugin.cpp)
set_target_properties(app_test_plugin PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON DEFINE_SYMBOL BUILDING_PLUGIN)
target_link_libraries(app_test_plugin PRIVATE instep::net)
if(NOT APPLE)
    # Like a DLL, it keeps its own copy of Instep.
    target_link_options(app_test_plugin PRIVATE LINKER:--exclude-libs,ALL)
endif()
instep_warnings(app_test_plugin)
instep_optimise_lightly(app_test_plugin)

instep_tests(app instep_football app_test_plugin nlohmann_json::nlohmann_json Threads::Threads)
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
    instep_skip_tests("drawing" "the viewer is not built")
    set_source_files_properties(render_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
if(has_viewer AND INSTEP_XVFB AND INSTEP_XDOTOOL)
    target_compile_definitions(app_tests PRIVATE INSTEP_XVFB="${INSTEP_XVFB}" INSTEP_XDOTOOL="${INSTEP_XDOTOOL}")
else()
    instep_skip_tests("the window" "they need the viewer, Xvfb and xdotool")
    set_source_files_properties(window_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
if(NOT INSTEP_AGONES)
    instep_skip_tests("Agones" "they need libcurl")
    set_source_files_properties(agones_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()

foreach(case IN ITEMS punching symmetric ipv6 fallback new-address migration both-families)
    set(name "app: real routers, ${case} (needs root, iproute2 and nftables)")
    add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/routers.sh $<TARGET_FILE:instep> ${case})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endforeach()
