find_package(xxHash REQUIRED)

instep_module(replay)
target_link_libraries(instep_replay PUBLIC instep::core PRIVATE $<BUILD_INTERFACE:xxHash::headers>)
# Lets 32-bit programs read files of over 2 GiB.
target_compile_definitions(instep_replay PRIVATE _FILE_OFFSET_BITS=64)
