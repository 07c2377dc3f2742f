instep_tests(physics instep_core_internals instep::replay)
target_compile_options(physics_tests PRIVATE $<$<CONFIG:Release>:-O1>)

# No test, and built only when asked for: it prints the measured tables of docs/numbers.md.
add_executable(instep_figures EXCLUDE_FROM_ALL figures/main.cpp)
target_include_directories(instep_figures PRIVATE ..)
target_link_libraries(instep_figures PRIVATE instep::core)
instep_warnings(instep_figures)

add_test(NAME physics.rules-1 COMMAND physics_tests "~[rules2]")
set_tests_properties(physics.rules-1 PROPERTIES ENVIRONMENT INSTEP_TEST_RULES=1)
