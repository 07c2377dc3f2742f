# Finds a C library that ships no CMake package, and declares it as <package>::<package>.
include_guard()
include(FindPackageHandleStandardArgs)

macro(instep_find_library package header library debian_package)
    find_path(${package}_INCLUDE_DIR ${header} PATH_SUFFIXES ${library})
    find_library(${package}_LIBRARY NAMES ${library} lib${library})
    mark_as_advanced(${package}_INCLUDE_DIR ${package}_LIBRARY)
    find_package_handle_standard_args(${package}
        REQUIRED_VARS ${package}_LIBRARY ${package}_INCLUDE_DIR
        REASON_FAILURE_MESSAGE "On Debian and Ubuntu, install ${debian_package}.")
    if(${package}_FOUND AND NOT TARGET ${package}::${package})
        add_library(${package}::${package} UNKNOWN IMPORTED)
        set_target_properties(${package}::${package} PROPERTIES
            IMPORTED_LOCATION "${${package}_LIBRARY}"
            INTERFACE_INCLUDE_DIRECTORIES "${${package}_INCLUDE_DIR}")
    endif()
endmacro()
