instep_tests(replay instep::replay)
target_compile_definitions(replay_tests PRIVATE INSTEP_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
