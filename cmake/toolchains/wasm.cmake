# WebAssembly under Node. Debian packages: emscripten and nodejs. Set EMSCRIPTEN_ROOT for another Emscripten.
if(DEFINED ENV{EMSCRIPTEN_ROOT})
    include($ENV{EMSCRIPTEN_ROOT}/cmake/Modules/Platform/Emscripten.cmake)
else()
    include(/usr/share/emscripten/cmake/Modules/Platform/Emscripten.cmake)
endif()

# Debian's Emscripten finds its own JavaScript tools only through NODE_PATH.
set(CMAKE_CXX_LINKER_LAUNCHER env NODE_PATH=/usr/share/nodejs)
set(ENV{NODE_PATH} /usr/share/nodejs)
# One .js file that sees the real file system and returns main's status.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-sSINGLE_FILE=1 -sNODERAWFS=1 -sALLOW_MEMORY_GROWTH=1 -sEXIT_RUNTIME=1")
set(CMAKE_CROSSCOMPILING_EMULATOR node)
