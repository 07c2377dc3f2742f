#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <concepts>
#include <memory>
#include <utility>
#include <vector>

#include <instep/net/session_base.hpp>
#include <instep/replay/game.hpp>

namespace instep {

/// What a session needs that has the game's types.
template <class Game>
struct SessionSetup {
    /// The state at tick 0. On a peer that joins it is only shown until the host's arrives.
    Game game{};
    /// The context, if the game has one.
    GameOptions<Game> game_options;
    /// The profiles of the local players; any that are missing are default-made.
    std::vector<ProfileOf<Game>> profiles;
};

/// One machine's part in a match of `Game`:
///
///     auto session = Session<Game>::join(std::move(transport)).value();
///     while (session.phase() != SessionPhase::closed) {
///         for (const SessionEvent& event : session.update(now(), read_gamepad)) { ... }
///         draw(session.previous(), session.current(), session.fraction());
///     }
///
/// `SessionBase` has the calls that do not depend on the game's types.
template <class Game>
class Session : public SessionBase {
public:
    /// The game's pieces; `None` for each that it does not declare.
    using Input = InputOf<Game>;
    using Command = CommandOf<Game>;
    using Profile = ProfileOf<Game>;
    using Effect = EffectOf<Game>;

    /// Hosts matches on a transport from `enet_listen` or `SimulatedNetwork::host`.
    [[nodiscard]] static Result<Session> host(std::unique_ptr<Transport> transport,
                                              const HostOptions& options = {},
                                              SessionSetup<Game> setup = {}) {
        if (const Status given = detail::require_context<Game>(setup.game_options.context); !given) {
            return given.error();
        }
        share_profiler(options.local, setup.game_options);
        return wrap(SessionBase::host(std::move(transport),
                                      make_simulation(std::move(setup.game), setup.game_options), options,
                                      encode(setup.profiles)),
                    setup.game_options);
    }

    /// Plays with no network. Unless the options say otherwise, the match starts with the local players.
    [[nodiscard]] static Result<Session> offline(const HostOptions& options = {},
                                                 SessionSetup<Game> setup = {}) {
        return host(nullptr, options, std::move(setup));
    }

    /// Begins to join, on a transport from `enet_connect` or `SimulatedNetwork::client`.
    [[nodiscard]] static Result<Session> join(std::unique_ptr<Transport> transport,
                                              const JoinOptions& options = {},
                                              SessionSetup<Game> setup = {}) {
        if (const Status given = detail::require_context<Game>(setup.game_options.context); !given) {
            return given.error();
        }
        share_profiler(options.local, setup.game_options);
        return wrap(SessionBase::join(std::move(transport),
                                      make_simulation(std::move(setup.game), setup.game_options), options,
                                      encode(setup.profiles)),
                    setup.game_options);
    }

    /// Receives, ticks and sends; see `SessionBase::update`. `read_input` returns an Input, and takes
    /// `(int seat, std::uint32_t tick)`, `(int seat)` or nothing.
    template <class ReadInput>
    std::span<const SessionEvent> update(std::chrono::nanoseconds now, ReadInput&& read_input) {
        return SessionBase::update(
            now, [&read_input]([[maybe_unused]] int seat, [[maybe_unused]] std::uint32_t number,
                               std::span<std::uint8_t> bytes) {
                if constexpr (std::invocable<ReadInput&, int, std::uint32_t>) {
                    encode_input<Input>(read_input(seat, number), bytes);
                } else if constexpr (std::invocable<ReadInput&, int>) {
                    encode_input<Input>(read_input(seat), bytes);
                } else {
                    encode_input<Input>(read_input(), bytes);
                }
            });
    }

    /// The same for a machine without players. Any local seat gets default-made inputs.
    std::span<const SessionEvent> update(std::chrono::nanoseconds now) {
        return SessionBase::update(now, {});
    }

    /// The state to draw, which may rest on predictions. These three are valid until the next update or
    /// `start`.
    [[nodiscard]] const Game& current() const { return game_of<Game>(current_simulation()); }
    /// The state one tick before that. Draw `fraction()` of the way from it to the current one.
    [[nodiscard]] const Game& previous() const { return game_of<Game>(previous_simulation()); }
    /// The last state that no correction can change, for scores and winners.
    [[nodiscard]] const Game& confirmed() const { return game_of<Game>(confirmed_simulation()); }

    /// Host: starts a match from a loaded save, or else from the state given at creation; see
    /// `start_simulation`.
    Status start() { return start_simulation(nullptr); }
    /// Host: starts a match from this state.
    Status start(Game game) { return start_simulation(make_simulation(std::move(game), game_options_)); }

    /// Submits a command for a local seat; see `submit_bytes`.
    Status submit(int seat, const Command& command) { return submit_bytes(seat, to_bytes(command)); }

    /// Changes the profile of a local seat, in the lobby.
    Status set_profile(int seat, const Profile& profile) {
        return set_profile_bytes(seat, to_bytes(profile));
    }

    /// The profile of a seat in `peers()` or in `HostOptions::approve`.
    [[nodiscard]] static Profile profile(const SeatInfo& seat) { return decode<Profile>(seat.profile); }

    /// The effect of an `effect` event.
    [[nodiscard]] static Effect effect(const SessionEvent& event) { return decode<Effect>(event.data); }

private:
    Session(SessionBase&& base, GameOptions<Game> game_options)
        : SessionBase(std::move(base)), game_options_(std::move(game_options)) {}

    static Result<Session> wrap(Result<SessionBase> base, const GameOptions<Game>& game_options) {
        if (!base) {
            return base.error();
        }
        return Session(std::move(*base), game_options);
    }

    static void share_profiler(const LocalOptions& local, GameOptions<Game>& game_options) {
        if (game_options.profiler == nullptr) {
            game_options.profiler = local.profiler;
        }
    }

    static std::vector<Bytes> encode(const std::vector<Profile>& profiles) {
        std::vector<Bytes> encoded;
        encoded.reserve(profiles.size());
        for (const Profile& item : profiles) {
            encoded.push_back(to_bytes(item));
        }
        return encoded;
    }

    template <class T>
    static T decode(ByteView bytes) {
        Result<T> decoded = from_bytes<T>(bytes);
        return decoded ? std::move(*decoded) : T{};
    }

    GameOptions<Game> game_options_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
