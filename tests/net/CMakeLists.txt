instep_tests(net instep::net)
# Some tests speak the protocol by hand, or talk to ENet directly.
find_package(ENet REQUIRED)
target_include_directories(net_tests PRIVATE ${PROJECT_SOURCE_DIR}/net/src)
target_link_libraries(net_tests PRIVATE ENet::ENet)
# Counts what is on the heap.
target_sources(net_tests PRIVATE ../replay/heap.cpp)
