# Finds a C library that ships no CMake package, and declares it as <package>::<package>.
include_guard()
include(FindPackageHandleStandardArgs)

# vcpkg has each library in lib and in debug/lib, and find_library gives one of them for all configurations.
function(_instep_pair_configurations target found)
    string(REGEX REPLACE "(/debug)?/lib/([^/]+)$" "/lib/\\2" release "${found}")
    string(REGEX REPLACE "/lib/([^/]+)$" "/debug/lib/\\1" debug "${release}")
    if(VCPKG_TOOLCHAIN AND EXISTS "${release}" AND EXISTS "${debug}")
        set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${release}" IMPORTED_LOCATION_DEBUG "${debug}")
    endif()
endfunction()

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
        _instep_pair_configurations(${package}::${package} "${${package}_LIBRARY}")
    endif()
endmacro()
