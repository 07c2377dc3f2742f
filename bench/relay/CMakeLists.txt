add_executable(instep_relay_bench relay_bench.cpp)
set_target_properties(instep_relay_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Its members speak the relay's protocol without a session.
target_include_directories(instep_relay_bench PRIVATE ${PROJECT_SOURCE_DIR}/net/src)
target_link_libraries(instep_relay_bench PRIVATE instep::net)
instep_warnings(instep_relay_bench)
