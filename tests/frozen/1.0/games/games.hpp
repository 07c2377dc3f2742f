#pragma once

#include <instep/core/random.hpp>
#include <instep/replay/simulation.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// The games of the golden replays. Each builds its state on the first tick, so that set-up is checked on
// every machine too, and a replay holds little but inputs and hashes. Changing a game makes its replay fail.
namespace cross {

/// What each of the two seats holds down.
struct Stick {
    std::int8_t x = 0;
    std::int8_t y = 0;

    static void fields(auto& self, auto& f) {
        f("x", self.x);
        f("y", self.y);
    }
};

struct Golden {
    std::string name;
    std::uint32_t ticks = 0;
    std::unique_ptr<instep::Simulation> start;
    /// Given the last state, names something that the game is meant to exercise and did not.
    std::string (*omission)(const instep::Simulation&) = nullptr;
};

/// Every maths function over its range, and every kind of field.
std::vector<Golden> value_goldens();

/// Every feature of the world, in chaotic scenes.
std::vector<Golden> physics_goldens();

/// The tick on which the faulty game lets the machine into its state.
inline constexpr std::uint32_t faulty_tick = 37;

/// The faulty game, as it runs here or as it runs on x86-64 Linux.
Golden faulty_golden(bool as_reference);

/// Whether those two differ.
bool unlike_reference();

}  // namespace cross
