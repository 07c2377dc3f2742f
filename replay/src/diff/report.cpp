#include <instep/replay/report.hpp>

#include <algorithm>
#include <map>

#include <instep/replay/detail/partial_description.hpp>
#include <instep/replay/detail/seats.hpp>
#include <instep/replay/hash.hpp>
#include <instep/replay/text.hpp>

namespace instep {
namespace {

/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items) {
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i) {
        const char* separator = i + 1 == items.size() ? " and " : ", ";
        text.append(i == 0 ? "" : separator).append(items[i]);
    }
    return text;
}

/// True if the states were too large to keep, so that the report holds only the fields that differ.
bool is_partial(const DesyncReport& report) {
    return report.sides[0].state && report.sides[0].state->snapshot.empty();
}

std::string last_agreed_problem(const DesyncReport& report) {
    return is_partial(report) ? "the states were too large to keep, so only the fields that differ are here"
                              : "the last agreed state had aged out";
}

std::string minority_text(const DesyncReport& report) {
    const std::vector<PeerHash> odd = minority(report);
    const std::string total = std::to_string(report.peers.size());
    if (odd.empty()) {
        return report.peers.size() < 3 ? "with fewer than three peers there is no majority"
                                       : "there is no majority among the " + total + " peers";
    }
    std::vector<std::string> names;
    names.reserve(odd.size());
    for (const PeerHash& peer : odd) {
        names.push_back(to_string(peer));
    }
    return "in the minority of " + total + " peers: " + listed(names);
}

std::string report_fields_text(const DesyncReport& report, std::size_t max_fields) {
    const Result<StateDiff> diff = diff_report(report, {.max_fields = max_fields, .game_fields_first = true});
    if (!diff) {
        return diff.error().message;
    }
    const CapturedState& left = *report.sides[0].state;
    const CapturedState& right = *report.sides[1].state;
    std::string text =
        left.tick == report.tick ? "" : "the states of that tick had aged out; these are later\n";
    if (report.metadata.contains(std::string(detail::cut_short_key))) {
        text += "only the first part of the states was compared\n";
    }
    if (diff->count != 0) {
        return text + "fields that differ on tick " + std::to_string(left.tick) + ", " +
               to_string(report.sides[0].peer) + " against " + to_string(report.sides[1].peer) + ":\n" +
               to_string(*diff, max_fields);
    }
    text += "no field differs on tick " + std::to_string(left.tick);
    if (is_partial(report)) {
        return text;
    }
    if (left.snapshot == right.snapshot) {
        return text + ", nor does a byte of the snapshots";
    }
    const auto parting = std::mismatch(left.snapshot.begin(), left.snapshot.end(), right.snapshot.begin(),
                                       right.snapshot.end());
    return text + ", but the snapshots do, from byte " +
           std::to_string(parting.first - left.snapshot.begin());
}

std::string reproduction_text(const DesyncReport& report, const Reproduction& result) {
    const std::string text =
        "repeating tick " + std::to_string(report.tick) + " here from the last agreed state gives ";
    if (result.matches_side[0] == result.matches_side[1]) {
        return text + "neither side's state: the step depends on something outside the fields";
    }
    const std::size_t same = result.matches_side[0] ? 0 : 1;
    return text + "the state of " + to_string(report.sides[same].peer) + ", not that of " +
           to_string(report.sides[1 - same].peer);
}

}  // namespace

std::vector<PeerHash> minority(const DesyncReport& report) {
    std::map<std::uint64_t, std::size_t> votes;
    std::size_t most = 0;
    for (const PeerHash& peer : report.peers) {
        most = std::max(most, ++votes[peer.hash]);
    }
    std::vector<PeerHash> odd;
    std::copy_if(report.peers.begin(), report.peers.end(), std::back_inserter(odd),
                 [&](const PeerHash& peer) { return votes[peer.hash] != most; });
    const bool one_winner = report.peers.size() - odd.size() == most;
    return one_winner ? odd : std::vector<PeerHash>();
}

std::string to_string(const PeerHash& peer) {
    if (peer.seats == 0) {
        return peer.is_host ? "the host" : "a spectator";
    }
    std::vector<std::string> seats;
    for (const int seat : detail::each_seat(peer.seats)) {
        seats.push_back(std::to_string(seat));
    }
    std::string text = seats.size() == 1 ? "player " : "players ";
    return text.append(listed(seats)).append(peer.is_host ? " (the host)" : "");
}

Result<StateDiff> diff_report(const DesyncReport& report, const DiffOptions& options) {
    for (const DesyncSide& side : report.sides) {
        if (!side.state) {
            return Error{"no fields can be named: the state of " + to_string(side.peer) + " had aged out" +
                         (side.peer.is_host ? "" : " or did not arrive")};
        }
    }
    const CapturedState& left = *report.sides[0].state;
    const CapturedState& right = *report.sides[1].state;
    if (left.tick != right.tick) {
        return Error{"no fields can be named: the states had aged out, and those left are of ticks " +
                     std::to_string(left.tick) + " and " + std::to_string(right.tick)};
    }
    return diff_descriptions(left.description, right.description, options);
}

std::string to_string(const DesyncReport& report, std::size_t max_fields) {
    std::string text = "desync on tick " + std::to_string(report.tick) +
                       (report.tick_is_exact ? "" : " or earlier") + " of " +
                       in_quotes(report.identity.game) + '\n';
    for (const DesyncSide& side : report.sides) {
        text.append("  ").append(to_string(side.peer)).append(": hash ").append(hash_text(side.peer.hash));
        text.append(", ").append(printable(side.build)).append("\n");
    }
    text += minority_text(report) + '\n';
    text += report.last_agreed ? "last agreed state: tick " + std::to_string(report.last_agreed->tick) + '\n'
                               : last_agreed_problem(report) + '\n';
    return text + report_fields_text(report, max_fields);
}

Result<Reproduction> reproduce(const DesyncReport& report, Simulation& game) {
    if (const Status status = check_compatible(report.identity, game.identity()); !status) {
        return status.error();
    }
    if (!report.last_agreed) {
        return Error{"the tick cannot be repeated: " + last_agreed_problem(report)};
    }
    if (const Status status = detail::load_captured(*report.last_agreed, game); !status) {
        return Error{"the last agreed state does not load: " + status.error().message};
    }
    std::uint32_t tick = report.last_agreed->tick;
    for (const Record& record : report.records) {
        if (record.is_tick && tick < report.tick) {
            game.tick(++tick, record);
        }
    }
    if (tick != report.tick) {
        return Error{"the report's inputs lead to tick " + std::to_string(tick) + ", not " +
                     std::to_string(report.tick)};
    }
    Reproduction result{.hash = game.hash()};
    result.matches_side = {result.hash == report.sides[0].peer.hash,
                           result.hash == report.sides[1].peer.hash};
    result.message = reproduction_text(report, result);
    return result;
}

}  // namespace instep
