find_package(Threads REQUIRED)
instep_tests(threads instep_core_internals instep::replay Threads::Threads)
target_sources(threads_tests PRIVATE ../physics/chaos.cpp)

add_test(NAME threads.rules-1 COMMAND threads_tests "[step]~[rules2]")
set_tests_properties(threads.rules-1 PROPERTIES ENVIRONMENT INSTEP_TEST_RULES=1 TIMEOUT 600)
