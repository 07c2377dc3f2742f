instep_module(net)
target_link_libraries(instep_net PUBLIC instep::replay)
instep_link_package(net Sodium Sodium::Sodium)
# Names are looked up on a thread.
instep_link_package(net Threads Threads::Threads)
if(WIN32)
    target_link_libraries(instep_net PRIVATE ws2_32)
endif()

option(INSTEP_ENET "Use ENet for direct connections over IPv4; without it, they use plain UDP" ON)
if(INSTEP_ENET)
    instep_link_package(net ENet ENet::ENet)
    set_property(SOURCE src/transport/no_enet.cpp PROPERTY HEADER_FILE_ONLY ON)
else()
    set_property(SOURCE src/transport/enet.cpp PROPERTY HEADER_FILE_ONLY ON)
endif()
# The system's headers define macros and global names that would reach the other sources of a unity build.
set_property(SOURCE src/transport/enet.cpp src/transport/system_network.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

# Peers with and without it play together, so a build may do without.
if(NOT DEFINED INSTEP_ZSTD)
    find_package(Zstd QUIET)
endif()
option(INSTEP_ZSTD "Compress snapshots and reports on the wire (needs zstd; on if it is found)" ${Zstd_FOUND})
if(INSTEP_ZSTD)
    instep_link_package(net Zstd Zstd::Zstd)
    set_property(SOURCE src/channel/compression.cpp PROPERTY COMPILE_DEFINITIONS INSTEP_HAS_ZSTD)
endif()
