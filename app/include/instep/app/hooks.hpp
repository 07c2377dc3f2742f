#pragma once
#include <instep/core/detail/push_macros.hpp>

// `run_cli` works with any game, and uses each of these members that the game has. docs/command-line.md says
// what happens without them.
//
//     World world;                               // or world(), const and not
//     static Game create(const MatchStart&);     // the state of tick 0; may return Result<Game>
//     static constexpr std::uint32_t tick_rate;  // ticks a second
//     static Input controls(const Controls&);    // or a const member, which may also take the seat
//     Input bot(int seat, Random&) const;        // asked about ten times a second
//     void draw(Canvas&) const;                  // may also take the previous Game
//     Bounds view() const;                       // what the camera shows, m
//     static constexpr std::string_view help;    // a line on the controls
//
// And for the optional pieces:
//
//     static Game create(const MatchStart&, const Context&);
//     static Result<Profile> profile(std::string_view text);               // from --profile
//     std::optional<Command> command(const Controls&, int seat) const;     // asked on each tick
//     std::optional<Command> bot_command(int seat, Random&) const;         // about ten times a second
//     bool draw_effect(Canvas&, const Effect&, double seconds) const;      // false once it is over
//     bool kill_cam(const Effect&, int seat) const;                        // replay it for this player?

#include <instep/app/canvas.hpp>
#include <instep/app/scene.hpp>
#include <instep/core/random.hpp>

#include <array>
#include <cstdint>

namespace instep {

/// What the host knows when it makes the state of tick 0.
struct MatchStart {
    /// The scene named on the command line, or null.
    const Scene* scene = nullptr;
    /// Seats in all, 1 to `max_seats`.
    std::uint32_t seats = 2;
};

/// The keyboard, the gamepad and the mouse during one tick. A tap between two ticks counts for the next.
///
/// Without a `controls` hook, an Input's first two signed numbers get the stick (integers -1, 0 or 1), and
/// its first four bools the buttons.
struct Controls {
    /// The arrows, WASD, the left stick or the direction pad. Each part is -1 to 1, and y is up.
    Vec2 stick;
    /// Space or Z, X or J, C or K, and V or L; or the gamepad's A, X, B and Y.
    std::array<bool, 4> buttons{};
    /// Where the mouse points in the world, m, and whether its left button is down.
    Vec2 pointer;
    bool pointer_down = false;
    /// Whether each button, and the mouse's, has gone down since the tick before.
    std::array<bool, 4> pressed{};
    bool clicked = false;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
