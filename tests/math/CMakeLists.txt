instep_tests(math instep::core)
# The code under test is inline, and runs millions of times.
target_compile_options(math_tests PRIVATE $<$<CONFIG:Sanitize>:-O1>)
