# An overlay port, which builds the checkout that it lies in.
get_filename_component(SOURCE_PATH "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
vcpkg_check_linkage(ONLY_STATIC_LIBRARY)

vcpkg_check_features(OUT_FEATURE_OPTIONS features
    FEATURES
        app INSTEP_BUILD_APP
        net INSTEP_BUILD_NET
        net INSTEP_ZSTD
        viewer INSTEP_BUILD_VIEWER)

vcpkg_cmake_configure(
    SOURCE_PATH "${SOURCE_PATH}"
    OPTIONS ${features} -DINSTEP_AGONES=OFF -DINSTEP_WEBSOCKET=OFF
        -DINSTEP_BUILD_EXAMPLES=OFF -DINSTEP_BUILD_TESTS=OFF
    MAYBE_UNUSED_VARIABLES INSTEP_AGONES INSTEP_BUILD_APP INSTEP_BUILD_VIEWER INSTEP_WEBSOCKET INSTEP_ZSTD)
vcpkg_cmake_install()
vcpkg_cmake_config_fixup(CONFIG_PATH lib/cmake/instep)

if("app" IN_LIST FEATURES)
    vcpkg_copy_tools(TOOL_NAMES instep AUTO_CLEAN)
endif()
file(REMOVE_RECURSE
    "${CURRENT_PACKAGES_DIR}/debug/include" "${CURRENT_PACKAGES_DIR}/debug/share" "${CURRENT_PACKAGES_DIR}/share/doc")
vcpkg_install_copyright(FILE_LIST "${SOURCE_PATH}/LICENSE")
