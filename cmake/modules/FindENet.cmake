# Declares ENet::ENet.
include(${CMAKE_CURRENT_LIST_DIR}/InstepFindLibrary.cmake)
instep_find_library(ENet enet/enet.h enet libenet-dev)
if(ENet_FOUND AND WIN32)
    set_property(TARGET ENet::ENet APPEND PROPERTY INTERFACE_LINK_LIBRARIES ws2_32 winmm)
endif()
