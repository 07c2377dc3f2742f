#pragma once
#include <instep/core/detail/push_macros.hpp>

// Checks of a game's determinism, for any test framework:
//
//     REQUIRE(instep::check_golden<Race>("golden/race.isr"));
//     REQUIRE(instep::sync_test<Race>());

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <string>

#include <instep/core/random.hpp>
#include <instep/replay/file.hpp>
#include <instep/replay/game.hpp>

namespace instep {

/// The outcome of a check. It is true if the check passed, and prints its message to a stream.
struct [[nodiscard]] CheckResult {
    bool passed = false;
    /// The last tick checked, or the one that failed.
    std::uint32_t tick = 0;
    /// The path of the first field that differs, if one is known.
    std::string field;
    /// What was checked, or what went wrong and its likely cause.
    std::string message;

    explicit operator bool() const { return passed; }
    friend std::ostream& operator<<(std::ostream& stream, const CheckResult& result) {
        return stream << result.message;
    }
};

/// A match among bots.
struct BotMatch {
    std::uint32_t ticks = 600;
    /// 1 to `max_seats`. All join on tick 1.
    std::uint32_t players = 2;
    std::uint64_t seed = 1;
    /// For a sync test: how many ticks are repeated at a time, 1 to 1,000.
    std::uint32_t rollback = 8;
    /// Fills in a tick's record, which arrives with the inputs of the tick before and any joins. Without it
    /// each input changes at random, to any value that its type allows, several times a second.
    std::function<void(const Simulation& state, std::uint32_t tick, Record& record, Random& random)> play;
    /// For a sync test: has a new process run `check_golden` on this replay, which begins in mid-match, and
    /// returns its result. Only `passed` is needed. Without it the test misses a static cache.
    std::function<CheckResult(ByteView replay)> fresh_process;
};

/// The same in a game's own types.
template <class Game>
struct BotOptions {
    std::uint32_t ticks = 600;
    std::uint32_t players = 2;
    std::uint64_t seed = 1;
    std::uint32_t rollback = 8;
    const ContextOf<Game>* context = nullptr;
    /// A seat's input for the next tick. Without it inputs change at random, to any value of their type.
    std::function<InputOf<Game>(const Game& game, int seat, Random& random)> input;
    /// A seat's command for the next tick, if it has one.
    std::function<std::optional<CommandOf<Game>>(const Game& game, int seat, Random& random)> command;
    /// What a seat joins with.
    std::function<ProfileOf<Game>(int seat)> profile;
    /// As in BotMatch.
    std::function<CheckResult(ByteView replay)> fresh_process;
};

/// Passes if the replay is whole and every tick's hash is as recorded.
CheckResult check_golden(const Source& replay, const Simulation& game);

/// Plays bots from `start`. It repeats every tick from a copy and from a snapshot, and every run of
/// `rollback` ticks from a snapshot, and passes if states, effects and the ending always come out the same.
/// It misses a static cache unless it is given `fresh_process`.
CheckResult sync_test(const Simulation& start, const BotMatch& match = {});

/// Plays bots from `start` and records them, to make a golden replay.
CheckResult record_golden(std::unique_ptr<Output> output, const Simulation& start,
                          const BotMatch& match = {});

namespace detail {

/// Changes some of a record's inputs, each to a value that the game accepts.
void change_inputs_at_random(const Simulation& state, Record& record, Random& random);

template <class Game>
CheckResult check_context(const ContextOf<Game>* context) {
    const Status given = require_context<Game>(context);
    return {.passed = given.ok(), .message = given.error().message};
}

template <class Game>
BotMatch erase_bots(const BotOptions<Game>& options) {
    const auto play = [&options](const Simulation& state, std::uint32_t /*tick*/, Record& record,
                                 Random& random) {
        const Game& game = game_of<Game>(state);
        for (StreamEvent& join : record.events) {
            join.data = options.profile ? to_bytes(options.profile(join.seat)) : join.data;
        }
        if (!options.input) {
            change_inputs_at_random(state, record, random);
        }
        for (std::uint8_t seat = 0; seat < options.players; ++seat) {
            if (options.input) {
                encode_input(options.input(game, seat, random),
                             record.input(seat, input_size<InputOf<Game>>()));
            }
            if (!options.command) {
                continue;
            }
            if (const auto command = options.command(game, seat, random)) {
                record.events.push_back({StreamEvent::Kind::command, seat, 0, to_bytes(*command)});
            }
        }
    };
    return {options.ticks, options.players, options.seed, options.rollback, play, options.fresh_process};
}

}  // namespace detail

/// The three above for a game's own type.
template <class Game>
CheckResult check_golden(const Source& replay, const ContextOf<Game>* context = nullptr) {
    if (CheckResult check = detail::check_context<Game>(context); !check) {
        return check;
    }
    return check_golden(replay, *make_simulation<Game>({}, {.context = context}));
}

template <detail::HasFields Game>
CheckResult sync_test(Game start = {}, const BotOptions<Game>& options = {}) {
    if (CheckResult check = detail::check_context<Game>(options.context); !check) {
        return check;
    }
    return sync_test(*make_simulation<Game>(std::move(start), {.context = options.context}),
                     detail::erase_bots(options));
}

/// It replaces a file that exists.
template <detail::HasFields Game>
CheckResult record_golden(const std::filesystem::path& path, Game start = {},
                          const BotOptions<Game>& options = {}) {
    if (CheckResult check = detail::check_context<Game>(options.context); !check) {
        return check;
    }
    auto output = create_file(path, IfExists::overwrite);
    if (!output) {
        return {.message = output.error().message};
    }
    return record_golden(std::move(*output),
                         *make_simulation<Game>(std::move(start), {.context = options.context}),
                         detail::erase_bots(options));
}

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
