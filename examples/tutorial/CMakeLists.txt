# The programs of the README and of docs/tutorial.md that are not examples of their own.
add_executable(tutorial_rewind rewind.cpp)
target_link_libraries(tutorial_rewind PRIVATE instep::replay)

add_executable(tutorial_own_loop own_loop.cpp)
target_include_directories(tutorial_own_loop PRIVATE ../sumo)
target_link_libraries(tutorial_own_loop PRIVATE instep::app)

add_executable(shove shove.cpp)
target_link_libraries(shove PRIVATE instep::app)

add_test(NAME readme_shove COMMAND shove synctest)
add_test(NAME tutorial_rewind COMMAND tutorial_rewind)
add_test(NAME tutorial_own_loop COMMAND tutorial_own_loop)
set_tests_properties(tutorial_own_loop PROPERTIES PASS_REGULAR_EXPRESSION "player 0 joined.*falls: [1-9]" TIMEOUT 60)
add_test(NAME tutorial_text COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_text.cmake)
