# Declares xxHash::headers, for use with XXH_INLINE_ALL.
#
# The header suits every machine, so a cross build takes the build machine's. It is copied to a folder of its
# own, since /usr/include on a cross compiler's path would hide that compiler's C library.
find_path(xxHash_INCLUDE_DIR xxhash.h PATHS /usr/include /usr/local/include CMAKE_FIND_ROOT_PATH_BOTH)
mark_as_advanced(xxHash_INCLUDE_DIR)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(xxHash
    REQUIRED_VARS xxHash_INCLUDE_DIR
    REASON_FAILURE_MESSAGE "On Debian and Ubuntu, install libxxhash-dev.")

if(xxHash_FOUND AND NOT TARGET xxHash::headers)
    configure_file(${xxHash_INCLUDE_DIR}/xxhash.h ${PROJECT_BINARY_DIR}/xxhash/xxhash.h COPYONLY)
    add_library(xxHash::headers INTERFACE IMPORTED)
    set_target_properties(xxHash::headers PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/xxhash)
endif()
