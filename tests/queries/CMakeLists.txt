find_package(Threads REQUIRED)
instep_tests(queries instep::replay Threads::Threads)

add_test(NAME queries.rules-1 COMMAND queries_tests "~[rules2]")
set_tests_properties(queries.rules-1 PROPERTIES ENVIRONMENT INSTEP_TEST_RULES=1)
