# Declares Cairo::Cairo.
include(${CMAKE_CURRENT_LIST_DIR}/InstepFindLibrary.cmake)
instep_find_library(Cairo cairo.h cairo libcairo2-dev)

# A static Cairo, as vcpkg makes for macOS and Linux, needs libraries that only pkg-config can name.
if(Cairo_FOUND AND Cairo_LIBRARY MATCHES "cairo\\.a$")
    find_package(PkgConfig QUIET)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(Cairo_PC QUIET cairo)
        # As one item, since CMake would drop the second "-framework" of a list.
        list(JOIN Cairo_PC_STATIC_LDFLAGS " " Cairo_STATIC_FLAGS)
        set_property(TARGET Cairo::Cairo PROPERTY INTERFACE_LINK_LIBRARIES "${Cairo_STATIC_FLAGS}")
    endif()
endif()
