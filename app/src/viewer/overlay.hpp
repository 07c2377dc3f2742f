#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace instep::app {

/// What can be drawn over a world. The keys 1 and up switch them, in this order.
enum class Overlay : std::uint8_t { velocities, contacts, heat, sleep, energy, bounds };

/// Their names, as `--show` takes them.
inline constexpr std::array<std::string_view, 6> overlay_names{"velocities", "contacts", "heat",
                                                               "sleep",      "energy",   "bounds"};

}  // namespace instep::app
