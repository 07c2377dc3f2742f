instep_tests(physics instep_core_internals instep::replay)
target_compile_options(physics_tests PRIVATE $<$<CONFIG:Release>:-O1>)
