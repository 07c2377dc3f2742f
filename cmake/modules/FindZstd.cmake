# Declares Zstd::Zstd.
include(${CMAKE_CURRENT_LIST_DIR}/InstepFindLibrary.cmake)
instep_find_library(Zstd zstd.h zstd libzstd-dev)
