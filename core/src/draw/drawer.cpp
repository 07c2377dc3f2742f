// The figures that a drawer may leave to its lines.
#include <instep/core/draw.hpp>

namespace instep {
namespace {

/// The most that one line of an arc turns: 32 make a circle.
constexpr std::uint32_t arc_step = 1U << 27;

}  // namespace

void Drawer::solid(std::span<const Vec2> corners, Fixed radius, const DrawStyle& style) {
    const std::size_t count = corners.size();
    const auto normal_of = [&](std::size_t face) {
        return Angle::of(-perpendicular(corners[(face + 1) % count] - corners[face % count]));
    };
    const auto rim = [&](std::size_t corner, Angle angle) {
        return corners[corner % count] + rotate(Rotation::from(angle), {radius, 0});
    };
    for (std::size_t face = 0; face < count; ++face) {
        const Angle normal = normal_of(face);
        if (count > 1) {
            line(rim(face, normal), rim(face + 1, normal), style);
        }
        // A polygon's corners in a row may round to a sliver of a turn backward.
        std::uint64_t turn = count == 1 ? std::uint64_t{1} << 32 : (normal_of(face + 1) - normal).raw();
        turn = radius <= 0 || (count > 2 && turn > Angle::from_degrees(270).raw()) ? 0 : turn;
        const std::uint64_t steps = (turn + arc_step - 1) / arc_step;
        const auto at = [&](std::uint64_t step) {
            return rim(face + 1, normal + Angle::from_raw(static_cast<std::uint32_t>(turn * step / steps)));
        };
        for (std::uint64_t step = 0; step < steps; ++step) {
            line(at(step), at(step + 1), style);
        }
    }
}

void Drawer::point(Vec2 position, const DrawStyle& style) {
    for (const Vec2 arm : {Vec2{0.05_fx, 0}, Vec2{0, 0.05_fx}}) {
        line(position - arm, position + arm, style);
    }
}

}  // namespace instep
