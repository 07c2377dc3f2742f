instep_tests(state instep::replay)

# Each case of refused/fields.cpp must fail to compile, and say why.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME "state: forbidden field types are compile errors that say why"
        COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DROOT=${PROJECT_SOURCE_DIR}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/refused/check.cmake)
endif()
