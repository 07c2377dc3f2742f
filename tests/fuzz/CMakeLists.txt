# Each NAME.cpp here is the libFuzzer program fuzz_NAME, which starts from corpus/NAME if that exists.
function(instep_fuzzer name)
    add_executable(fuzz_${name} ${name}.cpp)
    target_include_directories(fuzz_${name} PRIVATE
        ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/replay/src ${PROJECT_SOURCE_DIR}/net/src)
    target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    instep_warnings(fuzz_${name})
endfunction()

instep_fuzzer(packet instep::net)
instep_fuzzer(relay instep::net)
instep_fuzzer(replay instep::replay)
instep_fuzzer(report instep::replay)
instep_fuzzer(snapshot instep::replay)

add_executable(instep_packet_corpus tools/packet_corpus.cpp)
target_include_directories(instep_packet_corpus PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/net/src)
target_link_libraries(instep_packet_corpus PRIVATE instep::net)
instep_warnings(instep_packet_corpus)

if(NOT TARGET instep::app)
    message(STATUS "Leaving out fuzz_scene and fuzz_viewer, which need instep::app")
    return()
endif()
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

# It takes only the headers of toml++, so that the fuzzer sees the parser's branches and its assertions.
instep_fuzzer(scene instep::replay fmt::fmt-header-only)
file(GLOB scene_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/app/src/scene/*.cpp)
target_sources(fuzz_scene PRIVATE ${scene_sources})
target_include_directories(fuzz_scene PRIVATE ${PROJECT_SOURCE_DIR}/app/include ${PROJECT_SOURCE_DIR}/app/src)
target_include_directories(fuzz_scene SYSTEM PRIVATE
    $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(fuzz_scene PRIVATE -UNDEBUG)

get_property(has_viewer TARGET instep_app PROPERTY INSTEP_HAS_VIEWER)
if(has_viewer)
    find_package(Cairo REQUIRED)
    instep_fuzzer(viewer instep_football Cairo::Cairo nlohmann_json::nlohmann_json)
    target_include_directories(fuzz_viewer PRIVATE ${PROJECT_SOURCE_DIR}/app/src)
else()
    message(STATUS "Leaving out fuzz_viewer, which needs the viewer")
endif()
