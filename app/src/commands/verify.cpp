#include "commands/shared.hpp"

#include <instep/replay/verify.hpp>

#include <fmt/format.h>

#include <utility>

namespace instep::app {
namespace {

/// Whether only its content keeps a replay from being played, and it carries its own.
bool needs_embedded_context(const std::string& path, const Simulation& game) {
    const Result<FileInfo> info = inspect_file(to_path(path));
    if (!info || info->replay.context_bytes == 0) {
        return false;
    }
    Identity local = game.identity();
    const bool content_differs =
        std::exchange(local.assets, info->header.identity.assets) != info->header.identity.assets;
    return content_differs && check_compatible(info->header.identity, local);
}

Verification run_verification(const Invocation& call, const std::string& path) {
    const Arguments& arguments = call.arguments;
    const std::unique_ptr<Simulation> game = call.game.blank({});
    std::unique_ptr<Simulation> start;
    if (arguments.check_start) {
        start = create_start(call, value_or_throw(inspect_file(to_path(path))).header.settings.seats, {});
    }
    ProgressLine progress("verifying");
    Result<Verification> result =
        verify_replay(to_path(path), *game,
                      {progress.callback(), arguments.fields, start.get(), arguments.embedded_context});
    if (!result && !arguments.embedded_context && needs_embedded_context(path, *game)) {
        throw CommandError{result.error().message +
                           "\nIt carries its own context. If you trust that, pass --embedded-context."};
    }
    return value_or_throw(std::move(result));
}

}  // namespace

int verify_file(const Invocation& call, const std::string& path, std::string_view event) {
    const Verification result = run_verification(call, path);

    Json object = event.empty() ? Json::object({}) : Json::object({{"event", event}});
    object.add("tick", result.tick);
    object.add("hash", hash_text(result.hash));
    object.add("complete", result.complete);
    object.add("path", path);
    object.add("embedded_context", result.used_embedded_context);
    object.add("changed_assets",
               Json::list(std::vector<Json>(result.changed_assets.begin(), result.changed_assets.end())));
    if (const auto& rejection = result.rejection) {
        Json found = Json::object({{"message", rejection->message}});
        add_differences(found, rejection->fields, "recorded", "expected");
        object.add("rejection", found);
    }
    if (const auto& mismatch = result.mismatch) {
        Json found = Json::object({{"tick", mismatch->tick},
                                   {"recorded_hash", fmt::format("{:08x}", mismatch->recorded_hash)},
                                   {"simulated_hash", fmt::format("{:08x}", mismatch->simulated_hash)},
                                   {"keyframe_tick", mismatch->keyframe_tick}});
        add_differences(found, mismatch->fields, "recorded", "simulated");
        object.add("mismatch", found);
    }
    const std::string text = path_text(path) + ": " + to_string(result);
    if (result.damage) {
        object.add("damage",
                   Json::object({{"offset", result.damage->offset}, {"message", result.damage->message}}));
        call.console.print(object, "");
        call.console.warn(text);
        return exit_bad_input;
    }
    call.console.print(object, text);
    // A script that judges by the status must not take part of a match for the whole.
    const bool partial = call.arguments.check_start && !result.complete;
    return result.mismatch || partial ? exit_states_differ : exit_ok;
}

int verify_command(const Invocation& call) {
    return for_each_file(call, [&](const std::string& path) { return verify_file(call, path); });
}

}  // namespace instep::app
