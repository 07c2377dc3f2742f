#include "commands/shared.hpp"

#include <instep/replay/verify.hpp>

#include <fmt/format.h>

namespace instep::app {

int verify_file(const Invocation& call, const std::string& path, std::string_view event) {
    ProgressLine progress("verifying");
    const Verification result = value_or_throw(
        verify_replay(path, *call.game.blank({}), {progress.callback(), call.arguments.fields}));
    progress.clear();

    Json object = event.empty() ? Json::object({}) : Json::object({{"event", event}});
    object.add("tick", result.tick);
    object.add("hash", hash_text(result.hash));
    object.add("complete", result.complete);
    object.add("path", path);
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
    return result.mismatch ? exit_states_differ : exit_ok;
}

int verify_command(const Invocation& call) {
    return for_each_file(call, [&](const std::string& path) { return verify_file(call, path); });
}

}  // namespace instep::app
