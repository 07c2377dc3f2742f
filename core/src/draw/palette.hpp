#pragma once

#include <instep/core/draw.hpp>

#include <array>

namespace instep::physics::drawing {

/// By `DrawRole`.
inline constexpr std::array<std::uint32_t, 12> role_colors{0x7fb069, 0x5b8def, 0xf2a65a, 0x8a8f98,
                                                           0xe9d758, 0xd8dee9, 0xb48ead, 0x6fd6d0,
                                                           0x8be9a8, 0xff5d73, 0xf5f5f5, 0xff5d73};

/// From no heat to the most. Brightness rises throughout, so that the scale reads without telling hues apart.
inline constexpr std::array<std::uint32_t, 5> heat_colors{0x34449b, 0x8a3fa8, 0xe0506a, 0xfb9b3c, 0xfcf4a3};

constexpr DrawStyle style_of(DrawRole role, BodyId body, ShapeId shape = {}) {
    return {.role = role, .color = role_colors[static_cast<std::size_t>(role)], .body = body, .shape = shape};
}

/// Gives a style an impulse, and the heat and colour that it has on a scale up to `full`.
constexpr DrawStyle heated(DrawStyle style, Wide impulse, Wide full) {
    style.impulse = impulse;
    style.heat = clamp((impulse / full).to_fixed(), Fixed{}, Fixed{1});
    const Fixed place = style.heat * (heat_colors.size() - 1);
    const auto below = static_cast<std::size_t>(min(place, Fixed{heat_colors.size() - 2}).to_int());
    style.color = 0;
    for (const int shift : {16, 8, 0}) {
        const auto channel = [&](std::size_t stop) { return Fixed{(heat_colors[stop] >> shift) & 0xff}; };
        const Fixed mixed = round(lerp(channel(below), channel(below + 1), place - below));
        style.color |= static_cast<std::uint32_t>(mixed.to_int()) << shift;
    }
    return style;
}

}  // namespace instep::physics::drawing
