#include "cli/parser.hpp"
#include "commands/commands.hpp"
#include "match/setup.hpp"
#include "viewer/commands.hpp"
#include "windows/fine_timer.hpp"
#include "windows/utf8.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <exception>

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

namespace instep {
namespace app {
namespace {

/// If the program was started with a standard stream closed, the next file opened would take its number, and
/// messages would be printed into a replay. Writing to the stand-in fails as it would have.
void occupy_closed_streams() {
#ifndef _WIN32
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY);
        }
    }
#endif
}

int dispatch(const Invocation& call) {
    struct Entry {
        std::string_view name;
        int (*run)(const Invocation&);
    };
    constexpr std::array<Entry, 13> entries{{{"demo", demo_command},
                                             {"host", host_command},
                                             {"join", join_command},
                                             {"quickmatch", quickmatch_command},
                                             {"rooms", rooms_command},
                                             {"relay", relay_command},
                                             {"run", run_command},
                                             {"verify", verify_command},
                                             {"info", info_command},
                                             {"diff", diff_command},
                                             {"synctest", synctest_command},
                                             {"view", view_command},
                                             {"render", render_command}}};
    const auto named = [&](const Entry& entry) { return entry.name == call.arguments.command; };
    return std::find_if(entries.begin(), entries.end(), named)->run(call);
}

}  // namespace

}  // namespace app

int detail::run_program(int argc, const char* const* argv, const GameAdapter& game,
                        const ProgramOptions& options) {
    app::occupy_closed_streams();
#ifdef _WIN32
    const app::windows::FineTimer fine_timer;
    const std::vector<std::string> words = app::windows::utf8_arguments(argc, argv);
    std::vector<const char*> pointers(words.size() + 1);
    std::transform(words.begin(), words.end(), pointers.begin(),
                   [](const std::string& word) { return word.c_str(); });
    argv = pointers.data();
#endif
    const auto parsed = app::parse_arguments(argc, argv, game.traits().name);
    if (const int* status = std::get_if<int>(&parsed)) {
        return *status;
    }
#ifdef SIGXFSZ
    // A limit on the size of files is then reported as a full disk is.
    std::signal(SIGXFSZ, SIG_IGN);
#endif
    const auto& arguments = std::get<app::Arguments>(parsed);
    app::Console console(arguments);
    app::ZoneTimer timer(options.profiler);
    const bool shows_zones = arguments.stats || app::wants_window(arguments);
    try {
        const int status = app::dispatch({arguments, game, console, options, shows_zones ? &timer : nullptr});
        if (!console.output_error().empty()) {
#ifdef SIGPIPE
            // Standard error may be the same closed pipe, and the exit status should still tell what
            // happened.
            std::signal(SIGPIPE, SIG_IGN);
#endif
            throw app::CommandError{"cannot write to standard output: " + console.output_error(),
                                    status == app::exit_ok ? app::exit_bad_input : status};
        }
        return status;
    } catch (const app::CommandError& failure) {
        console.warn(failure.message);
        return failure.status;
    } catch (const std::exception& error) {
        console.warn(app::path_text(error.what()));
        return app::exit_bad_input;
    }
}

}  // namespace instep
