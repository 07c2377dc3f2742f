# instep::app for the browser: the page in place of the command line, and of the rest what the two share.
set(shared
    common/console common/invocation common/json
    match/bot match/event_printer match/network match/seat_input match/setup match/ticket
    viewer/frame_canvas viewer/kill_cam viewer/live_view viewer/overlays viewer/painter viewer/panels
    viewer/playback viewer/renderer)
list(TRANSFORM shared REPLACE "(.+)" "src/\\1.cpp")
file(GLOB own CONFIGURE_DEPENDS src/scene/*.cpp src/web/*.cpp)
set_property(TARGET instep_app PROPERTY SOURCES ${shared} ${own})

instep_web_headers(app libfmt-dev fmt/format.h)
instep_web_headers(app nlohmann-json3-dev nlohmann/json.hpp)
instep_web_headers(app libtomlplusplus-dev toml++/toml.h)
target_compile_definitions(instep_app PRIVATE FMT_HEADER_ONLY=1)
# Only this module catches exceptions, which slows each call.
target_compile_options(instep_app PRIVATE -fexceptions)
target_link_options(instep_app INTERFACE -fexceptions)
instep_web_imports(app page)
