#include "host/admission.hpp"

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
    SeatSet held = 0;
    for (const auto& [id, member] : roster.members()) {
        held |= member.info.connected ? 0 : seats_of(member.info);
    }
    std::string text = "the match is full: " + std::to_string(std::popcount(roster.taken_seats())) +
                       " of its " + std::to_string(seats) + " seats are taken";
    if (held != 0) {
        text += ", " + std::to_string(std::popcount(held)) + " of them held for a player who dropped";
    }
    if (wanted > 1) {
        text += ", and this peer needs " + std::to_string(wanted);
    }
    return {CloseReason::full, text};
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
    SeatSet taken = roster.taken_seats();
    for (const Bytes& profile : request.profiles) {
        const int seat = std::countr_one(taken);
        if (seat >= static_cast<int>(options.match.seats)) {
            return no_room(roster, request.profiles.size(), options.match.seats);
        }
        taken |= seat_bit(seat);
        newcomer.seats.push_back({seat, profile});
    }
    if (const Status approval = options.approve ? options.approve(newcomer) : Status(); !approval) {
        return Goodbye{CloseReason::denied, printable(approval.error().message)};
    }
    return newcomer;
}

}  // namespace instep::net
