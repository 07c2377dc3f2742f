# How every library and test program of the project is declared.

# Turns the project's warnings on for one target, without passing them to its users.
function(instep_warnings target)
    if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
        target_compile_options(${target} PRIVATE
            -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
            -Wno-missing-field-initializers)
    endif()
endfunction()

# Declares instep::<module> from src/ and include/ of the current folder.
function(instep_module module)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
    add_library(instep_${module} STATIC ${sources})
    add_library(instep::${module} ALIAS instep_${module})
    target_compile_features(instep_${module} PUBLIC cxx_std_20)
    target_include_directories(instep_${module}
        PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
        PRIVATE src)
    instep_warnings(instep_${module})
endfunction()

# Declares the Catch2 program <name>_tests from the current folder, linked to the given libraries.
function(instep_tests name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(${name}_tests ${sources})
    target_link_libraries(${name}_tests PRIVATE instep_test_support ${ARGN})
    instep_warnings(${name}_tests)
    catch_discover_tests(${name}_tests TEST_PREFIX "${name}: ")
endfunction()
