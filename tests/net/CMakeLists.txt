instep_tests(net instep::net)
# Some tests speak the protocol by hand, or talk to ENet directly.
target_include_directories(net_tests PRIVATE ${PROJECT_SOURCE_DIR}/net/src)
if(INSTEP_ENET)
    find_package(ENet REQUIRED)
    target_link_libraries(net_tests PRIVATE ENet::ENet)
else()
    set_source_files_properties(enet_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
# Counts what is on the heap.
target_sources(net_tests PRIVATE ../replay/heap.cpp)
