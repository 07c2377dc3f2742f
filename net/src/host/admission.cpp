#include "host/admission.hpp"

#include <algorithm>
#include <bit>

#include <instep/replay/text.hpp>

#include "protocol/checks.hpp"

namespace instep::net {
namespace {

std::optional<Goodbye> check_request(const JoinRequest& request, const PeerState& host) {
    if (const Status compatible = check_compatible(host.identity, request.identity); !compatible) {
        return Goodbye{CloseReason::game, compatible.error().message};
    }
    Status status = check_range("the number of players", std::ssize(request.profiles), 0, max_local_players);
    for (const Bytes& profile : request.profiles) {
        status = status ? check_profile(*host.game, profile) : status;
    }
    if (!status) {
        return Goodbye{CloseReason::protocol, "this peer sent nonsense: " + status.error().message};
    }
    return std::nullopt;
}

Goodbye no_room(const Roster& roster, std::size_t wanted, std::uint32_t seats) {
    const SeatSet held = roster.held_seats();
    const bool awaits = std::any_of(roster.members().begin(), roster.members().end(),
                                    [](const auto& entry) { return entry.second.is_awaited; });
    std::string text = "the match is full: " + std::to_string(std::popcount(roster.taken_seats())) +
                       " of its " + std::to_string(seats) + " seats are taken";
    if (held != 0) {
        text += ", " + std::to_string(std::popcount(held)) + " of them held for " +
                (awaits ? "players of a saved match, who are known by their tickets or profiles"
                        : "a player who dropped");
    }
    if (wanted > 1) {
        text += ", and this peer needs " + std::to_string(wanted);
    }
    return {CloseReason::full, text};
}

// The one awaited member with a newcomer's profiles; null if there is none, or several.
const Member* find_awaited(const Roster& roster, const PeerInfo& newcomer) {
    const Member* found = nullptr;
    for (const auto& [id, member] : roster.members()) {
        if (member.is_awaited && have_same_profiles(member.info, newcomer) &&
            std::exchange(found, &member) != nullptr) {
            return nullptr;
        }
    }
    return found;
}

}  // namespace

Admission decide_admission(const JoinAttempt& attempt, const Roster& roster, const PeerState& host,
                           const HostOptions& options) {
    const JoinRequest& request = attempt.request;
    if (std::optional<Goodbye> refusal = check_request(request, host)) {
        return std::move(*refusal);
    }
    if (request.ticket) {
        if (const Goodbye* ban = roster.registry().find_ban(*request.ticket)) {
            return *ban;
        }
        const Member* member = roster.find_by_ticket(*request.ticket);
        if (member != nullptr && member->info.seats.size() != request.profiles.size()) {
            return Goodbye{CloseReason::denied,
                           "the ticket is for " + std::to_string(member->info.seats.size()) +
                               " players, not " + std::to_string(request.profiles.size())};
        }
        if (member != nullptr) {
            return member;
        }
    }

    if (request.profiles.empty() && roster.spectators() >= options.spectators) {
        return Goodbye{CloseReason::full,
                       "the match is full: it allows " + std::to_string(options.spectators) + " spectators"};
    }
    PeerInfo newcomer{.id = roster.next_id(), .address = attempt.connection->address()};
    for (const Bytes& profile : request.profiles) {
        newcomer.seats.push_back({.profile = profile});
    }
    SeatSet taken = roster.taken_seats();
    const bool fits = take_free_seats(newcomer, taken, options.match.seats);
    // A default profile says nothing of who this is, so it counts only where no other seat is left.
    const Member* awaited =
        !fits || has_own_profile(newcomer, *host.game) ? find_awaited(roster, newcomer) : nullptr;
    if (awaited != nullptr) {
        newcomer.id = awaited->info.id;
        newcomer.seats = awaited->info.seats;
    } else if (!fits) {
        return no_room(roster, request.profiles.size(), options.match.seats);
    }
    if (const Status approval = options.approve ? options.approve(newcomer) : Status(); !approval) {
        return Goodbye{CloseReason::denied, printable(approval.error().message)};
    }
    return awaited != nullptr ? Admission(awaited) : Admission(std::move(newcomer));
}

}  // namespace instep::net
