#pragma once

#include "common/arguments.hpp"
#include "common/console.hpp"
#include "common/zone_timer.hpp"

#include <instep/app/detail/adapter.hpp>
#include <instep/replay/report.hpp>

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
    const detail::ProgramOptions& options;
    /// Times this machine's own session for `--stats` and for the window. It is null without them.
    ZoneTimer* timer = nullptr;
};

/// The state of tick 0, on the scene that the arguments name, if any.
std::unique_ptr<Simulation> create_start(const Invocation& call, std::uint32_t seats,
                                         const detail::SimulationHooks& hooks);

/// The kind of one of the engine's own files; nothing for what can only be a scene.
std::optional<FileKind> kind_unless_scene(const std::string& path);

/// Whether a report holds only the parts of its states that differ, as that of a large state does.
bool is_partial(const DesyncReport& report);

/// What the commands say of such a report.
inline constexpr std::string_view partial_report_note =
    "the state is large, so this report holds only the parts that differ";

}  // namespace instep::app
