find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(instep_bench ${sources})
set_target_properties(instep_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(instep_bench PRIVATE instep::replay fmt::fmt)
instep_warnings(instep_bench)

# Links the adapter bench_<peer> to its engine, and the benchmark to the adapter.
function(instep_bench_peer peer version library)
    target_include_directories(bench_${peer} PRIVATE ${PROJECT_SOURCE_DIR}/bench)
    target_link_libraries(bench_${peer} PRIVATE instep::core ${library})
    instep_warnings(bench_${peer})
    target_link_libraries(instep_bench PRIVATE bench_${peer})
    string(TOUPPER ${peer} name)
    target_compile_definitions(instep_bench PRIVATE BENCH_${name}="${version}")
endfunction()

add_subdirectory(peers/box2d3)
add_subdirectory(peers/box2d2)

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_SOURCE_DIR}/peers)
find_package(Chipmunk QUIET)
if(Chipmunk_FOUND)
    add_library(bench_chipmunk STATIC peers/chipmunk.cpp)
    instep_bench_peer(chipmunk 7 Chipmunk::Chipmunk)
endif()
