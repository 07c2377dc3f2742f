# How every library and test program of the project is declared.
include(GNUInstallDirs)
set(instep_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/instep)

block()
    include(CheckCXXSourceCompiles)
    set(CMAKE_CXX_STANDARD 20)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    check_cxx_source_compiles("#include <algorithm>\nusing std::ranges::set_difference;" INSTEP_HAS_RANGE_ALGORITHMS)
endblock()

# Turns the project's warnings on for one target, without passing them to its users.
function(instep_warnings target)
    if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
        target_compile_options(${target} PRIVATE
            -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
            -Wno-missing-field-initializers)
    endif()
    # The sources are UTF-8, and a unity build has more sections than a plain Windows object file can hold.
    if(MSVC)
        target_compile_options(${target} PRIVATE /utf-8 /bigobj)
    elseif(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        target_compile_options(${target} PRIVATE -Wa,-mbig-obj)
    endif()
endfunction()

# For code that takes far longer to optimise than to run: argument and file parsers, and tests. Sanitize and Check
# are build types of the presets.
function(instep_optimise_lightly target)
    if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
        target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1> $<$<CONFIG:Sanitize,Check>:-O0>)
    endif()
endfunction()

# Declares instep::<module> from src/ and include/ of the current folder, and how it is installed.
function(instep_module module)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
    add_library(instep_${module} STATIC ${sources})
    add_library(instep::${module} ALIAS instep_${module})
    # Position-independent, so that a game or an engine plug-in that is a shared library can link it.
    set_target_properties(instep_${module} PROPERTIES EXPORT_NAME ${module} POSITION_INDEPENDENT_CODE ON)
    if(NOT DEFINED CMAKE_UNITY_BUILD)
        # Most of a file's time goes to the headers that all share.
        set_target_properties(instep_${module} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
    endif()
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        target_compile_options(instep_${module} PRIVATE -fno-semantic-interposition)
    endif()
    target_compile_features(instep_${module} PUBLIC cxx_std_20)
    target_include_directories(instep_${module}
        PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
        PRIVATE src)
    instep_warnings(instep_${module})
    if(WIN32)
        # Winsock's header includes windows.h, whose min and max would break the standard library's.
        target_compile_definitions(instep_${module} PRIVATE NOMINMAX=1)
    endif()
    if(NOT INSTEP_HAS_RANGE_ALGORITHMS)
        target_compile_options(instep_${module} PRIVATE
            -include ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compatibility/range_algorithms.hpp)
    endif()

    # The linker keeps the first copy of an inline function. Under the sanitizers the tests and app are not optimised,
    # and their copies would slow every library down, so the libraries come first.
    if(PROJECT_IS_TOP_LEVEL AND CMAKE_BUILD_TYPE STREQUAL "Sanitize" AND CMAKE_SYSTEM_NAME STREQUAL "Linux"
            AND NOT module STREQUAL "app")
        target_link_options(instep_${module} INTERFACE
            $<BUILD_INTERFACE:LINKER:--whole-archive$<COMMA>$<TARGET_FILE:instep_${module}>$<COMMA>--no-whole-archive>)
    endif()

    if(INSTEP_INSTALL)
        install(TARGETS instep_${module} EXPORT instep_${module} COMPONENT ${module}
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
        install(DIRECTORY include/ TYPE INCLUDE COMPONENT ${module})
        install(EXPORT instep_${module} NAMESPACE instep:: FILE instep-${module}-targets.cmake
            DESTINATION ${instep_package_dir} COMPONENT ${module})
    endif()
endfunction()

# Links a module to a package that users of the installed module must find too. A header-only library needs
# none of this: link it as $<BUILD_INTERFACE:...>.
function(instep_link_package module package library)
    find_package(${package} REQUIRED)
    target_link_libraries(instep_${module} PRIVATE ${library})
    set_property(TARGET instep_${module} APPEND PROPERTY INSTEP_PACKAGES ${package})
endfunction()

# Declares the Catch2 program <name>_tests from the current folder, linked to the given libraries.
function(instep_tests name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(${name}_tests ${sources})
    target_link_libraries(${name}_tests PRIVATE instep_test_support ${ARGN})
    instep_warnings(${name}_tests)
    instep_optimise_lightly(${name}_tests)
    catch_discover_tests(${name}_tests TEST_PREFIX "${name}: " PROPERTIES TIMEOUT 600)
endfunction()
