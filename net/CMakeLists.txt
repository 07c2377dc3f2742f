instep_module(net)
target_link_libraries(instep_net PUBLIC instep::replay)
instep_link_package(net ENet ENet::ENet)
instep_link_package(net Sodium Sodium::Sodium)

# Peers with and without it play together, so a build may do without.
if(NOT DEFINED INSTEP_ZSTD)
    find_package(Zstd QUIET)
endif()
option(INSTEP_ZSTD "Compress snapshots and reports on the wire (needs zstd; on if it is found)" ${Zstd_FOUND})
if(INSTEP_ZSTD)
    instep_link_package(net Zstd Zstd::Zstd)
    set_property(SOURCE src/channel/compression.cpp PROPERTY COMPILE_DEFINITIONS INSTEP_HAS_ZSTD)
endif()
