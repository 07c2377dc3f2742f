# Declares Cairo::Cairo.
include(${CMAKE_CURRENT_LIST_DIR}/InstepFindLibrary.cmake)
instep_find_library(Cairo cairo.h cairo libcairo2-dev)
