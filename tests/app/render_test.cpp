#include "match.hpp"

#include "support/catch.hpp"

#include <instep/replay/report.hpp>
#include <instep/replay/testing.hpp>

#include <cairo.h>
#include <football.hpp>

#include <cstring>
#include <memory>

namespace app_test {
namespace {

using Pixels = std::vector<std::uint32_t>;

constexpr int render_width = 320;
constexpr int render_height = 180;

/// Renders a small PNG, and gives its pixels as 0xRRGGBB.
Pixels rendered(const Folder& folder, const std::string& arguments, const Launch& launch = {}) {
    result_of(folder, arguments + " --width 320 --height 180 -o picture.png", 0, launch);
    const std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)> image(
        cairo_image_surface_create_from_png(folder.path("picture.png").c_str()), cairo_surface_destroy);
    REQUIRE(cairo_image_surface_get_stride(image.get()) == 4 * render_width);
    REQUIRE(cairo_image_surface_get_height(image.get()) == render_height);
    Pixels pixels(render_width * render_height);
    std::memcpy(pixels.data(), cairo_image_surface_get_data(image.get()), 4 * pixels.size());
    for (std::uint32_t& pixel : pixels) {
        pixel &= 0xffffff;
    }
    return pixels;
}

/// A report on tick 2 with all three states, whose sides differ in the score.
instep::DesyncReport football_report() {
    const auto state = instep::make_simulation(football::Game::create({}).value());
    instep::DesyncReport report{.identity = state->identity(), .tick = 2};
    report.last_agreed = instep::capture_state(*state, 1);
    report.records = {instep::StreamCoder(report.settings.seats, report.identity.input_bytes).blank_record()};
    for (instep::DesyncSide& side : report.sides) {
        ++instep::game_of<football::Game>(*state).score[0];
        side.state = instep::capture_state(*state, 2);
    }
    return report;
}

void write_report(const Folder& folder, const instep::DesyncReport& report) {
    REQUIRE(instep::write_file(folder.path("a.isd"), instep::encode_report(report).value(),
                               instep::IfExists::overwrite));
}

}  // namespace

TEST_CASE("a replay is drawn where its state says") {
    const Folder folder;
    REQUIRE(instep::record_golden(folder.path("a.isr"), football::Game::create({}).value(), {.ticks = 60}));
    const Pixels pixels = rendered(folder, "render a.isr --tick 1");
    // The camera shows x from -19 to 19 m, around y = 6.3 m.
    const auto at = [&](double x, double y) {
        const double scale = render_height / 21.4;
        return pixels.at(static_cast<std::size_t>(90 - (y - 6.3) * scale) * render_width +
                         static_cast<std::size_t>(160 + x * scale));
    };
    CHECK(at(-7.35, 0.6) == 0x4aa8ff);
    CHECK(at(7.35, 0.6) == 0xff7058);
    CHECK(at(10, -0.25) == 0x47a85c);
    CHECK((pixels != rendered(folder, "render a.isr --tick 60")));

    require_refusal(folder, "render a.isr --tick 61 -o a.png", "ticks 0 to 60");
    require_refusal(folder, "render a.isr -o a.isr", ".png or .svg");
    require_refusal(folder, "render a.isr -o absent/a.png", "absent/a.png");
    require_refusal(folder, "render a.isr --show sparks -o a.png", "velocities");
    require_refusal(folder, "render a.isr --body 999 -o a.png", "--body 999");
    require_refusal(folder, "plain render a.isr -o a.png", "football/1", 2, test_game());
    require_refusal(folder, "view a.isr", "no display");
}

TEST_CASE("each overlay changes the picture") {
    const Folder folder;
    const std::string scene = "render " INSTEP_SOURCE "/scenes/pyramid.toml --tick 70";
    const Pixels plain = rendered(folder, scene);
    CHECK((plain == rendered(folder, scene)));
    for (const char* overlay : {"velocities", "contacts", "heat", "sleep", "energy", "bounds"}) {
        INFO(overlay);
        CHECK((plain != rendered(folder, scene + " --show " + overlay)));
    }
}

TEST_CASE("an SVG holds no markup from a scene, and odd characters do not stop the drawing") {
    const Folder folder;
    folder.write("a.toml", R"(body = [{ name = "<script>\uFFFF\u0007", shapes = [{ circle = 1 }] }])");
    result_of(folder, "render a.toml --body 0 -o a.SVG");
    const std::string svg = folder.read("a.SVG");
    CHECK((svg.starts_with("<?xml") && contains(svg, "</svg>") && contains(svg, "glyph")));
    CHECK(!contains(svg, "script"));
}

TEST_CASE("a game without a world is drawn as its fields") {
    const Folder folder;
    result_of(folder, "plain demo --ticks 30", 0, test_game());
    const Pixels start = rendered(folder, "plain render demo.isr", test_game());
    CHECK((start != rendered(folder, "plain render demo.isr --tick 30", test_game())));
}

TEST_CASE("a report with sound checksums is refused if any of its states does not load") {
    const Folder folder;
    write_report(folder, football_report());
    CHECK(result_of(folder, "render a.isd --width 64 --height 64 -o a.png").at("tick") == 2);
    CHECK(result_of(folder, "info a.isd").at("partial") == false);
    for (std::size_t which = 0; which < 3; ++which) {
        instep::DesyncReport report = football_report();
        instep::CapturedState& state = which < 2 ? *report.sides.at(which).state : *report.last_agreed;
        state.snapshot.resize(state.snapshot.size() / 2);
        write_report(folder, report);
        require_refusal(folder, "render a.isd -o a.png", "does not load");
    }
    // Here the bytes load, but not to the values that the report names.
    instep::DesyncReport report = football_report();
    report.sides[0].state->snapshot = report.sides[1].state->snapshot;
    write_report(folder, report);
    require_refusal(folder, "view a.isd", "score[0] was saved as 1 and would load as 2");
}

TEST_CASE("a report with only the parts that differ is listed, and not drawn") {
    const Folder folder;
    instep::DesyncReport report = football_report();
    report.last_agreed.reset();
    for (instep::DesyncSide& side : report.sides) {
        side.state->snapshot.clear();
    }
    write_report(folder, report);
    require_refusal(folder, "render a.isd -o a.png", "only the parts that differ");
    require_refusal(folder, "view a.isd", "diff lists them");
    CHECK(result_of(folder, "info a.isd").at("partial") == true);
    const Json diff = result_of(folder, "diff a.isd", 1);
    CHECK(diff.at("partial") == true);
    CHECK(diff.at("fields").at(0).at("path") == "score[0]");
}

TEST_CASE("a report marks the body that differs, and not on the tick before") {
    const Folder folder;
    Match match(folder, "--bot 1");
    const std::string report = match.join("--bot 2 --inject-desync 10").event("report").at("path");
    const auto marked = [&](const std::string& flags) {
        // The ball is then in the upper half, and the list of fields in the lower.
        const Pixels pixels = rendered(folder, "render " + report + flags);
        return std::any_of(
            pixels.begin(), pixels.begin() + render_width * render_height / 2, [](std::uint32_t pixel) {
                return pixel >> 16 > (pixel >> 8 & 255) + 40 && (pixel & 255) > (pixel >> 8 & 255) + 20;
            });
    };
    CHECK(marked(""));
    CHECK(!marked(" --tick 9"));
}

}  // namespace app_test
