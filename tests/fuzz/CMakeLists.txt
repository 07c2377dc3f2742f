# Each NAME.cpp here is the libFuzzer program fuzz_NAME, which starts from corpus/NAME if that exists.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(fuzz_${name} ${source})
    target_include_directories(fuzz_${name} PRIVATE
        ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/replay/src ${PROJECT_SOURCE_DIR}/net/src)
    target_link_libraries(fuzz_${name} PRIVATE instep::net)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    instep_warnings(fuzz_${name})
endforeach()
