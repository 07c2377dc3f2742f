#include "commands/shared.hpp"

#include <instep/replay/detail/seats.hpp>
#include <instep/replay/report.hpp>
#include <instep/replay/snapshot.hpp>

#include <fmt/format.h>

#include <array>

namespace instep::app {
namespace {

Json peer_json(const PeerHash& peer) {
    std::vector<Json> players;
    for (const int seat : detail::each_seat(peer.seats)) {
        players.emplace_back(seat);
    }
    return Json::object(
        {{"players", Json::list(players)}, {"host", peer.is_host}, {"hash", hash_text(peer.hash)}});
}

int list_report(const Invocation& call, const std::string& path) {
    const DesyncReport report = value_or_throw(read_report(to_path(path)));
    std::vector<Json> sides;
    for (const DesyncSide& side : report.sides) {
        sides.push_back(peer_json(side.peer));
        sides.back().add("build", side.build);
    }
    std::vector<Json> odd;
    for (const PeerHash& peer : minority(report)) {
        odd.push_back(peer_json(peer));
    }
    Json object = Json::object({{"kind", "report"},
                                {"tick", report.tick},
                                {"tick_is_exact", report.tick_is_exact},
                                {"sides", Json::list(sides)},
                                {"minority", Json::list(odd)},
                                {"partial", is_partial(report)}});
    if (const Result<StateDiff> diff =
            diff_report(report, {.max_fields = call.arguments.fields, .game_fields_first = true})) {
        add_differences(object, *diff, "left", "right");
    }
    std::string text = to_string(report, call.arguments.fields);
    // A report of another game is listed all the same; only this last line needs the game's code.
    if (is_partial(report)) {
        text += fmt::format("{}{}, and the tick cannot be repeated from it", text.ends_with('\n') ? "" : "\n",
                            partial_report_note);
    } else if (const Result<Reproduction> again = reproduce(report, *call.game.blank({}))) {
        object.add("reproduced_hash", hash_text(again->hash));
        text += (text.ends_with('\n') ? "" : "\n") + again->message;
    }
    call.console.print(object, text);
    return exit_states_differ;
}

int compare_replays(const Invocation& call, const std::string& left, const std::string& right) {
    constexpr std::array kinds{"none", "setup", "no_overlap", "inputs", "hashes"};
    ProgressLine progress("comparing");
    const ReplayDiff diff = value_or_throw(
        diff_replays(to_path(left), to_path(right), {call.arguments.fields, progress.callback()}));
    progress.clear();
    Json object = Json::object({{"kind", "replays"},
                                {"difference", kinds.at(static_cast<std::size_t>(diff.kind))},
                                {"tick", diff.tick},
                                {"message", diff.message}});
    add_differences(object, diff.inputs, "left", "right");
    call.console.print(object, diff.message);
    return diff.kind == ReplayDiff::Kind::none ? exit_ok : exit_states_differ;
}

int compare_snapshots(const Invocation& call, const std::string& left, const std::string& right) {
    const CapturedState first = value_or_throw(read_snapshot(to_path(left))).state;
    const CapturedState second = value_or_throw(read_snapshot(to_path(right))).state;
    const std::size_t limit = call.arguments.fields;
    const StateDiff diff = value_or_throw(diff_descriptions(
        first.description, second.description, {.max_fields = limit, .game_fields_first = true}));
    const bool same = diff.count == 0 && first.hash == second.hash;
    Json object = Json::object(
        {{"kind", "snapshots"}, {"hashes", Json::list({hash_text(first.hash), hash_text(second.hash)})}});
    add_differences(object, diff, "left", "right");
    call.console.print(object, same ? "the states are the same"
                                    : fmt::format("the states differ in {}\n{}", counted(diff.count, "field"),
                                                  to_string(diff, limit)));
    return same ? exit_ok : exit_states_differ;
}

}  // namespace

int diff_command(const Invocation& call) {
    const std::vector<std::string>& files = call.arguments.files;
    const FileKind kind = value_or_throw(file_kind(to_path(files.front())));
    if (files.size() == 1 && kind == FileKind::desync_report) {
        return list_report(call, files.front());
    }
    if (files.size() != 2 || kind == FileKind::desync_report ||
        value_or_throw(file_kind(to_path(files.back()))) != kind) {
        throw CommandError{"diff takes one desync report, two replays or two snapshots"};
    }
    return (kind == FileKind::replay ? compare_replays : compare_snapshots)(call, files.front(),
                                                                            files.back());
}

}  // namespace instep::app
