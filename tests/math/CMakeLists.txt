if(MSVC OR APPLE)
    message(STATUS "Leaving out the tests of the maths, whose references need __int128 and a long double of 80 bits")
    return()
endif()
instep_tests(math instep::core)
# The code under test is inline, and runs millions of times.
target_compile_options(math_tests PRIVATE $<$<CONFIG:Sanitize>:-O1>)
