# CLI11 as vcpkg declares it: a static library. It is enough to configure with, and is never linked.
if(NOT TARGET CLI11::CLI11)
    add_library(CLI11::CLI11 STATIC IMPORTED)
    set_target_properties(CLI11::CLI11 PROPERTIES IMPORTED_LOCATION ${CMAKE_CURRENT_LIST_DIR}/libCLI11.a)
endif()
