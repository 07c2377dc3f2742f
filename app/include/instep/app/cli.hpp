#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/app/detail/adapter.hpp>
#include <instep/app/hooks.hpp>

#include <cstdio>
#include <functional>

namespace instep {

/// What `run_cli` needs besides the game's type.
template <class Game>
struct CliOptions {
    /// The game's assets, if it declares a Context. Without them it gets a default-made one.
    const ContextOf<Game>* context = nullptr;
    /// Sees every event of this machine's session, as for sound or chat. It may use the session.
    std::function<void(SessionBase& session, const SessionEvent& event)> on_event;
    /// Gets the zones of this machine's session.
    Profiler* profiler = nullptr;
    /// How the window smooths corrections.
    ViewOptions views;
};

/// A whole program for a game: `demo`, `host`, `join`, `relay`, `verify`, `diff`, `synctest`, `view` and the
/// rest. hooks.hpp lists what the game may add. It prints, handles SIGINT and SIGTERM during a match, and
/// returns the exit status: 0 fine, 1 states differ, 2 bad usage or a bad file, 3 a network failure or a
/// refusal.
///
///     int main(int argc, char** argv) { return instep::run_cli<Sumo>(argc, argv); }
template <class Game>
int run_cli(int argc, const char* const* argv, const CliOptions<Game>& options = {}) {
    if (const Status given = detail::require_context<Game>(options.context); !given) {
        std::fprintf(stderr, "%s\n", given.error().message.c_str());
        return 2;
    }
    return detail::run_program(argc, argv, detail::AdapterFor<Game>(options.context),
                               {options.on_event, options.profiler, options.views});
}

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
