# ARM64 macOS by Zig, which brings the system's C and C++ headers. It only compiles: nothing here can run the result.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
cmake_path(SET tools NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/tools/program-macos)
set(CMAKE_CXX_COMPILER ${tools}/bin/c++)
set(CMAKE_AR ${tools}/bin/ar CACHE FILEPATH "")
set(CMAKE_RANLIB ${tools}/bin/ranlib CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "")
# Linking would first build libc++, which takes minutes.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_CXX_FLAGS_INIT -c)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
