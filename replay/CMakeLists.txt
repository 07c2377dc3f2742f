instep_module(replay)
target_link_libraries(instep_replay PUBLIC instep::core)

# Only xxHash's header is used, and it suits every target. It is copied out of its folder, since a cross
# compiler must not see the other headers of the build machine.
find_file(INSTEP_XXHASH_HEADER xxhash.h PATHS /usr/include /usr/local/include NO_CMAKE_FIND_ROOT_PATH)
if(NOT INSTEP_XXHASH_HEADER)
    message(FATAL_ERROR "xxhash.h was not found. Install xxHash 0.8 or later (Debian: libxxhash-dev), "
                        "or set INSTEP_XXHASH_HEADER to the file.")
endif()
configure_file(${INSTEP_XXHASH_HEADER} xxhash/xxhash.h COPYONLY)
target_include_directories(instep_replay SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/xxhash)
