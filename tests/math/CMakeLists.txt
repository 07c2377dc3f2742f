instep_tests(math instep::core)
