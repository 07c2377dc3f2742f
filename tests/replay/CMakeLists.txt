instep_tests(replay instep::replay)
