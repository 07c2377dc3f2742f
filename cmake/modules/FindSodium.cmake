# Declares Sodium::Sodium.
include(${CMAKE_CURRENT_LIST_DIR}/InstepFindLibrary.cmake)
instep_find_library(Sodium sodium.h sodium libsodium-dev)
