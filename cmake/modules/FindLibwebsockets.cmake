# Declares Libwebsockets::Libwebsockets.
include(${CMAKE_CURRENT_LIST_DIR}/InstepFindLibrary.cmake)
instep_find_library(Libwebsockets libwebsockets.h websockets libwebsockets-dev)
