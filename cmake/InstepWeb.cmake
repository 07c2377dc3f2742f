# What builds for the browser, with Emscripten.
include_guard(GLOBAL)

# instep_web_page(TARGET [TITLE TEXT] [RELAYS URL...]): makes a program that calls run_cli into the static page
# TARGET-page/, in the current build folder. With any compiler but Emscripten it does nothing.
function(instep_web_page target)
    if(NOT EMSCRIPTEN)
        return()
    endif()
    if(NOT TARGET instep_app)
        message(FATAL_ERROR "instep_web_page needs Instep built with the game, by FetchContent or add_subdirectory")
    endif()
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-page)
    set(web ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../web)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME game SUFFIX .js RUNTIME_OUTPUT_DIRECTORY $<1:${folder}>)
    target_link_options(${target} PRIVATE
        -sMODULARIZE=1 -sEXPORT_ES6=1 -sENVIRONMENT=web,worker -sALLOW_MEMORY_GROWTH=1 -sTOTAL_STACK=5MB
        # The toolchain file sets these for programs that run under Node.
        -sSINGLE_FILE=0 -sNODERAWFS=0 -sEXIT_RUNTIME=0
        -sEXPORTED_FUNCTIONS=_main,_malloc,_free,_instep_page_request,_instep_page_update,_instep_page_draw)

    file(GLOB files CONFIGURE_DEPENDS ${web}/page/*.js ${web}/page/*.html ${web}/page/*.css)
    foreach(file IN LISTS files)
        cmake_path(GET file FILENAME name)
        configure_file(${file} ${folder}/${name} COPYONLY)
    endforeach()
    # Not every server knows the type of .mjs.
    configure_file(${Sodium_MODULE} ${folder}/libsodium.js COPYONLY)

    cmake_parse_arguments(PARSE_ARGV 1 page "" TITLE RELAYS)
    if(page_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "instep_web_page takes TITLE and RELAYS, not: ${page_UNPARSED_ARGUMENTS}")
    endif()
    foreach(relay IN LISTS page_RELAYS)
        if(NOT relay MATCHES "^(wss?:/)?/[^\"\\\\ ]+$")
            message(FATAL_ERROR "instep_web_page: the relay \"${relay}\" must begin with ws://, wss:// or /")
        endif()
    endforeach()
    list(TRANSFORM page_RELAYS REPLACE "(.+)" "\"\\1\"")
    list(JOIN page_RELAYS ", " relays)
    string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" title "${page_TITLE}")
    file(CONFIGURE OUTPUT ${folder}/settings.json CONTENT "{\"title\": \"@title@\", \"relays\": [@relays@]}\n" @ONLY)
endfunction()

# Gives a module the functions of a file in web/imports, which WebAssembly imports from JavaScript.
function(instep_web_imports module name)
    set(file ${PROJECT_SOURCE_DIR}/web/imports/${name}.js)
    target_link_options(instep_${module} INTERFACE $<BUILD_INTERFACE:--js-library=${file}>)
    set_property(TARGET instep_${module} APPEND PROPERTY INTERFACE_LINK_DEPENDS $<BUILD_INTERFACE:${file}>)
endfunction()

# Gives a module the build machine's headers of a library: the folder that holds `header`, and any further files. As
# in FindxxHash.cmake they are copied, since /usr/include would hide Emscripten's C library.
function(instep_web_headers module debian_package header)
    cmake_path(GET header PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} name)
    find_path(${name}_INCLUDE_DIR ${header} PATHS /usr/include /usr/local/include /opt/homebrew/include
        CMAKE_FIND_ROOT_PATH_BOTH)
    if(NOT ${name}_INCLUDE_DIR)
        message(FATAL_ERROR "${header} was not found. On Debian and Ubuntu, install ${debian_package}.")
    endif()
    foreach(part IN LISTS folder ARGN)
        file(REAL_PATH ${${name}_INCLUDE_DIR}/${part} source)
        file(COPY ${source} DESTINATION ${PROJECT_BINARY_DIR}/host-headers)
    endforeach()
    target_include_directories(instep_${module} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/host-headers)
endfunction()
