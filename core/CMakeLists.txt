instep_module(core)
# Most systems have threads in their C library, and there core passes no library on to its users.
find_package(Threads)
if(CMAKE_THREAD_LIBS_INIT)
    instep_link_package(core Threads Threads::Threads)
endif()
# In an object file of its own, the pool is linked only into programs that make one.
set_source_files_properties(src/jobs/thread_pool.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(instep_core PRIVATE INSTEP_VERSION="${PROJECT_VERSION}")

option(INSTEP_SIMD "Build the AVX2 or NEON kernel beside the portable one" ON)

# A universal macOS build compiles each file for both processors at once, so no one answer holds for it.
set(universal OFF)
if(APPLE AND CMAKE_OSX_ARCHITECTURES MATCHES ";|ARCHS_STANDARD")
    set(universal ON)
endif()

# The compiler is asked, since the name of the processor differs between systems and misleads when cross-compiling.
if(INSTEP_SIMD AND NOT universal)
    include(CheckCXXSourceCompiles)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    check_cxx_source_compiles("
        #if !defined(__x86_64__) && !(defined(_M_X64) && !defined(_M_ARM64EC))
        #error
        #endif" INSTEP_TARGET_X86_64)
    check_cxx_source_compiles("
        #if !defined(__AARCH64EL__) || !defined(__ARM_NEON)
        #error
        #endif" INSTEP_TARGET_ARM64)
endif()

# Tests of the internals need the same definitions as the library.
set(simd INSTEP_HAS_AVX2=$<AND:$<BOOL:${INSTEP_SIMD}>,$<BOOL:${INSTEP_TARGET_X86_64}>>
    INSTEP_HAS_NEON=$<AND:$<BOOL:${INSTEP_SIMD}>,$<BOOL:${INSTEP_TARGET_ARM64}>>)
set(simd_options "")
set(avx2_option $<IF:$<BOOL:${MSVC}>,/arch:AVX2,-mavx2>)
if(INSTEP_SIMD AND universal)
    set(simd "")
    # Xcode compiles for one processor at a time, which leaves the other's options unused.
    set(simd_options -Wno-unused-command-line-argument
        "SHELL:-Xarch_x86_64 -DINSTEP_HAS_AVX2=1" "SHELL:-Xarch_arm64 -DINSTEP_HAS_NEON=1")
    set(avx2_option -Xarch_x86_64 -mavx2)
endif()
target_compile_definitions(instep_core PRIVATE ${simd})
target_compile_options(instep_core PRIVATE ${simd_options})
add_library(instep_core_internals INTERFACE)
target_link_libraries(instep_core_internals INTERFACE instep_core)
target_include_directories(instep_core_internals INTERFACE src)
target_compile_definitions(instep_core_internals INTERFACE ${simd})
target_compile_options(instep_core_internals INTERFACE ${simd_options})

if(INSTEP_SIMD AND (INSTEP_TARGET_X86_64 OR universal))
    file(GLOB_RECURSE avx2_sources CONFIGURE_DEPENDS src/*_avx2.cpp)
    set_source_files_properties(${avx2_sources} PROPERTIES
        COMPILE_OPTIONS "${avx2_option}"
        SKIP_UNITY_BUILD_INCLUSION ON)
    if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        # GCC spills wide registers as if the stack of 64-bit Windows were aligned for them.
        set_property(SOURCE ${avx2_sources} APPEND PROPERTY COMPILE_OPTIONS -Wa,-muse-unaligned-vector-move)
    endif()
endif()
