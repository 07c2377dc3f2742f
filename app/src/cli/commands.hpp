#pragma once

// Each command returns its exit status, or throws a Failure.

#include "cli/arguments.hpp"
#include "cli/console.hpp"

#include <instep/app/detail/adapter.hpp>
#include <instep/replay/file.hpp>

#include <memory>
#include <optional>
#include <string>

namespace instep::app {

using detail::GameAdapter;

/// What a command works with.
struct Invocation {
    const Arguments& arguments;
    const GameAdapter& game;
    Console& console;
};

int demo_command(const Invocation& call);
int host_command(const Invocation& call);
int join_command(const Invocation& call);
int run_command(const Invocation& call);
int verify_command(const Invocation& call);
int info_command(const Invocation& call);
int diff_command(const Invocation& call);
int synctest_command(const Invocation& call);
int view_command(const Invocation& call);
int render_command(const Invocation& call);

/// The state of tick 0, on the scene that the arguments name, if any.
std::unique_ptr<Simulation> create_start(const Invocation& call, std::uint32_t seats,
                                         const detail::WorldFault& fault);

/// The kind of one of the engine's own files; nothing for what can only be a scene.
std::optional<FileKind> kind_unless_scene(const std::string& path);

/// Verifies one replay and prints the outcome; as an event of that name, if one is given.
int verify_file(const Invocation& call, const std::string& path, std::string_view event = {});

}  // namespace instep::app
