#include "viewer/cairo_painter.hpp"
#include "viewer/commands.hpp"
#include "viewer/viewer.hpp"

#include <cairo-svg.h>
#include <fmt/format.h>

#include <cctype>

namespace instep::app {
namespace {

cairo_status_t append_to_bytes(void* target, const unsigned char* data, unsigned int size) {
    Bytes& bytes = *static_cast<Bytes*>(target);
    bytes.insert(bytes.end(), data, data + size);
    return CAIRO_STATUS_SUCCESS;
}

bool is_svg_path(const std::string& path) {
    std::string extension = from_path(to_path(path).extension());
    for (char& letter : extension) {
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    if (extension != ".svg" && extension != ".png") {
        throw CommandError{fmt::format("-o {}: the name must end in .png or .svg", path_text(path))};
    }
    return extension == ".svg";
}

}  // namespace

int render_command(const Invocation& call) {
    const Arguments& arguments = call.arguments;
    const bool svg = is_svg_path(arguments.output);
    Viewer viewer(call);

    const auto width = static_cast<int>(arguments.width);
    const auto height = static_cast<int>(arguments.height);
    Bytes bytes;
    const Surface surface(svg ? cairo_svg_surface_create_for_stream(append_to_bytes, &bytes, width, height)
                              : cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height),
                          cairo_surface_destroy);
    if (svg) {
        cairo_svg_surface_set_document_unit(surface.get(), CAIRO_SVG_UNIT_PX);
    }
    CairoPainter painter(surface.get(), width, height);
    viewer.draw(painter, 1);
    if (!painter.error().empty()) {
        throw CommandError{"cannot draw the picture: " + painter.error()};
    }
    if (svg) {
        cairo_surface_finish(surface.get());
    }
    const cairo_status_t status =
        svg ? cairo_surface_status(surface.get())
            : cairo_surface_write_to_png_stream(surface.get(), append_to_bytes, &bytes);
    if (status != CAIRO_STATUS_SUCCESS) {
        throw CommandError{fmt::format("cannot encode the picture: {}", cairo_status_to_string(status))};
    }
    throw_if_failed(write_file(to_path(arguments.output), bytes, IfExists::overwrite));

    if (const std::string warning = viewer.playback->warning(); !warning.empty()) {
        call.console.warn(warning);
    }
    const std::uint32_t tick = viewer.playback->frame().tick;
    call.console.print(
        Json::object({{"path", arguments.output}, {"tick", tick}, {"width", width}, {"height", height}}),
        fmt::format("drew tick {} in {}", tick, path_text(arguments.output)));
    return exit_ok;
}

}  // namespace instep::app
