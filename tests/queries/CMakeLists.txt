find_package(Threads REQUIRED)
instep_tests(queries instep::core Threads::Threads)
