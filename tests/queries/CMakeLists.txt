find_package(Threads REQUIRED)
instep_tests(queries instep_core_internals instep::replay Threads::Threads)
# Its references in floating point take longer to run than to optimise.
target_compile_options(queries_tests PRIVATE $<$<CONFIG:Sanitize>:-O1>)

add_test(NAME queries.rules-1 COMMAND queries_tests "~[rules2]")
set_tests_properties(queries.rules-1 PROPERTIES ENVIRONMENT INSTEP_TEST_RULES=1)
