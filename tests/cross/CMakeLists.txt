file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(instep_checker ${sources})
target_link_libraries(instep_checker PRIVATE instep_frozen)
instep_warnings(instep_checker)
instep_optimise_lightly(instep_checker)

# The command that runs it, emulator included, one word a line, for table.sh.
set(command ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:instep_checker>)
list(JOIN command "\n" command)
file(GENERATE OUTPUT checker-$<CONFIG>.command CONTENT "${command}\n")

if(WIN32)
    add_executable(instep_close_console EXCLUDE_FROM_ALL windows/close_console.cpp)
    instep_warnings(instep_close_console)
endif()

if(INSTEP_BUILD_TESTS)
    foreach(simd IN ITEMS on off)
        set(snapshots ${CMAKE_CURRENT_BINARY_DIR}/simd-${simd})
        file(MAKE_DIRECTORY ${snapshots})
        add_test(NAME golden.simd-${simd}
            COMMAND instep_checker check ${PROJECT_SOURCE_DIR}/tests ${snapshots} ${snapshots})
        set_tests_properties(golden.simd-${simd} PROPERTIES ENVIRONMENT INSTEP_SIMD=${simd})
    endforeach()
    add_test(NAME frozen.files COMMAND instep_checker frozen ${PROJECT_SOURCE_DIR}/tests)
endif()
