#pragma once
#include <instep/core/detail/push_macros.hpp>

// What a game's `tick` function is given.

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include <instep/core/fields.hpp>
#include <instep/core/profiler.hpp>
#include <instep/replay/record.hpp>

namespace instep {

/// Stands for a piece (Command, Profile, Context, Effect) that a game does not declare.
struct None {
    static void fields(auto& /*self*/, auto& /*f*/) {}
};

/// `None`, for code in which X11 has made that name a macro.
using Nothing = None;

/// The widest window of an effect, in ticks.
inline constexpr std::uint32_t max_effect_window = 120;

/// How an effect reaches the user.
struct EffectOptions {
    /// Hold it back until its tick is confirmed, for what cannot be taken back, such as a victory fanfare.
    bool wait_for_confirmation = false;
    /// By how many ticks a rollback may move it, and it still counts as the same. An effect that did not
    /// happen is cancelled that much later. More than `max_effect_window` counts as that.
    std::uint32_t window = 2;
};

/// An effect as a tick emitted it.
struct EmittedEffect {
    std::uint64_t key = 0;
    bool wait_for_confirmation = false;
    /// The portable bytes of the game's Effect.
    Bytes data;
    std::uint32_t window = EffectOptions{}.window;

    bool operator==(const EmittedEffect&) const = default;
};

/// What a tick yields besides the new state.
struct TickOutcome {
    /// The game called `finish`.
    bool finished = false;
};

/// One seat's player during one tick.
template <class Input, class Profile = None>
struct Player {
    /// 0 to `max_seats` - 1.
    std::uint8_t seat = 0;
    /// This is the player's first tick, or the first after a return.
    bool joined = false;
    /// With `joined`: the same player held this seat before and lost the connection.
    bool returned = false;
    /// This is the player's last tick.
    bool left = false;
    /// With `left`: why.
    LeaveReason leave_reason = LeaveReason::quit;
    /// What the player holds down.
    Input input{};
    /// With `joined`: what the player brings. On other ticks it is a default-made one, so keep what you need.
#if __has_cpp_attribute(no_unique_address)
    [[no_unique_address]] Profile profile{};
#else
    Profile profile{};
#endif
};

/// An order, and who gave it.
template <class Command>
struct IssuedCommand {
    std::uint8_t seat = 0;
    Command command{};
};

namespace detail {

template <class T>
struct TickPieces {
    using Input = T;
    using Command = None;
    using Profile = None;
    using Context = None;
    using Effect = None;
};

// One of `Command`, `Profile`, `Context` and `Effect` each: the game's type of that name, or None.
template <class Game>
auto command_of(int) -> std::type_identity<typename Game::Command>;
template <class Game>
auto command_of(...) -> std::type_identity<None>;
template <class Game>
auto profile_of(int) -> std::type_identity<typename Game::Profile>;
template <class Game>
auto profile_of(...) -> std::type_identity<None>;
template <class Game>
auto context_of(int) -> std::type_identity<typename Game::Context>;
template <class Game>
auto context_of(...) -> std::type_identity<None>;
template <class Game>
auto effect_of(int) -> std::type_identity<typename Game::Effect>;
template <class Game>
auto effect_of(...) -> std::type_identity<None>;

template <class Game>
requires requires {
    typename Game::Input;
}
struct TickPieces<Game> {
    using Input = typename Game::Input;
    using Command = typename decltype(command_of<Game>(0))::type;
    using Profile = typename decltype(profile_of<Game>(0))::type;
    using Context = typename decltype(context_of<Game>(0))::type;
    using Effect = typename decltype(effect_of<Game>(0))::type;
};

}  // namespace detail

/// A game's pieces; `None` for each that it does not declare.
template <class Game>
using InputOf = typename detail::TickPieces<Game>::Input;
template <class Game>
using CommandOf = typename detail::TickPieces<Game>::Command;
template <class Game>
using ProfileOf = typename detail::TickPieces<Game>::Profile;
template <class Game>
using ContextOf = typename detail::TickPieces<Game>::Context;
template <class Game>
using EffectOf = typename detail::TickPieces<Game>::Effect;

/// One step of a game. A game with inputs alone takes a `Tick<Input>&`. One that declares a Command, Profile,
/// Context or Effect takes a `Tick<Game>&`, which finds them all by name.
template <class T>
class Tick {
public:
    using Input = InputOf<T>;
    using Command = CommandOf<T>;
    using Profile = ProfileOf<T>;
    using Context = ContextOf<T>;
    using Effect = EffectOf<T>;

    /// All that a tick borrows. A session fills it in; a unit test of a game may too.
    struct Parts {
        std::uint32_t number = 1;
        std::span<const Player<Input, Profile>> players;
        std::span<const IssuedCommand<Command>> commands;
        const Context* context = nullptr;
        /// Where effects go; null discards them.
        std::vector<EmittedEffect>* effects = nullptr;
        SeatSet released = 0;
        Profiler* profiler = nullptr;
    };

    explicit Tick(const Parts& parts) : parts_(parts) {}

    /// The tick that this step leads to. The first step is 1.
    [[nodiscard]] std::uint32_t number() const { return parts_.number; }

    /// Everyone seated, in seat order, those who join or leave on this tick included.
    [[nodiscard]] std::span<const Player<Input, Profile>> players() const { return parts_.players; }

    /// The orders that land on this tick, in the same order on every peer. They come from other machines,
    /// so check an order's indices and ownership before obeying it.
    [[nodiscard]] std::span<const IssuedCommand<Command>> commands() const { return parts_.commands; }

    /// The seats whose dropped players will not return, so that what was kept for them can go. A seat may be
    /// released on the very tick on which its player drops. Nobody joins it before the next.
    [[nodiscard]] SeatSet released() const { return parts_.released; }

    /// For `World::profiled_step`, and for a `ProfileZone` of the game's own. Null if there is none.
    [[nodiscard]] Profiler* profiler() const { return parts_.profiler; }

    /// The game's assets.
    [[nodiscard]] const Context& context() const {
        static_assert(!std::is_same_v<Context, None>,
                      "instep: declare a Context in the game, and take a Tick<Game>& in tick()");
        return *parts_.context;
    }

    /// Emits a sound, particles or the like. The key says which happening this is ("unit 7 is hit"), so that
    /// it is known again when a rollback repeats the tick or moves the happening by a tick or two.
    void emit(std::uint64_t key, const Effect& effect, EffectOptions options = {}) {
        static_assert(!std::is_same_v<Effect, None>,
                      "instep: declare an Effect in the game, and take a Tick<Game>& in tick()");
        if (parts_.effects != nullptr) {
            parts_.effects->push_back({key, options.wait_for_confirmation, to_bytes(effect), options.window});
        }
    }

    /// `emit`, for code in which Qt has made that name a macro.
    void emit_effect(std::uint64_t key, const Effect& effect, EffectOptions options = {}) {
        emit(key, effect, options);
    }

    /// Ends the match, once this tick is confirmed.
    void finish() { finished_ = true; }
    /// True after `finish`.
    [[nodiscard]] bool finished() const { return finished_; }

private:
    Parts parts_;
    bool finished_ = false;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
