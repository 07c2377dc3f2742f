# instep::net for the browser, which has WebSockets in place of the system's network.
file(GLOB left_out CONFIGURE_DEPENDS src/transport/*.cpp)
list(FILTER left_out EXCLUDE REGEX "/(address|merged_transport|simulated_network)\\.cpp$")
set_source_files_properties(${left_out} PROPERTIES HEADER_FILE_ONLY ON)
instep_web_imports(net socket)

# libsodium's makers publish it for WebAssembly as a module of its own, which web/imports/sodium.js calls.
find_file(Sodium_MODULE libsodium-sumo.mjs
    PATHS ${CMAKE_SOURCE_DIR} ${PROJECT_SOURCE_DIR}
    PATH_SUFFIXES node_modules/libsodium-sumo/dist/modules-sumo-esm
    NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
if(NOT Sodium_MODULE)
    message(FATAL_ERROR "libsodium for WebAssembly was not found. In ${CMAKE_SOURCE_DIR}, run: "
        "npm install libsodium-sumo@0.8.4")
endif()
instep_web_headers(net libsodium-dev sodium/core.h sodium.h)
instep_web_imports(net sodium)
# Those imports take a 64-bit argument as two numbers.
target_link_options(instep_net INTERFACE -sWASM_BIGINT=0)
