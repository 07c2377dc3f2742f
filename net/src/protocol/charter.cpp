#include "protocol/charter.hpp"

#include <algorithm>

#include "channel/room_link.hpp"
#include "protocol/checks.hpp"

namespace instep::net {
namespace {

// Leaves the ids of all later members far from overflow.
constexpr std::int64_t max_peer_id = std::int64_t{1} << 31;

template <class Members>
auto place_of(Members& members, PeerId id) {
    return std::partition_point(members.begin(), members.end(),
                                [&](const MemberRecord& member) { return member.peer.id < id; });
}

Status check_speed(std::uint32_t percent) {
    return check_range("the speed", percent, min_speed_percent, max_speed_percent, "%");
}

Status check_reason(const Goodbye& why) {
    return check_range("the length of a reason", std::ssize(why.text), 0, max_reason_bytes, " bytes");
}

Status check_member(const MemberRecord& member, const MatchSettings& settings, const Simulation& game) {
    const auto players = std::ssize(member.peer.seats);
    Status status =
        first_failure({check_range("a peer's id", member.peer.id, 0, max_peer_id),
                       check_range("the number of a peer's seats", players, 0, max_local_players),
                       check_range("the number of delays", std::ssize(member.delays), 0, players)});
    for (const auto& [seat, profile] : member.peer.seats) {
        status = first_failure(
            {status, check_range("a seat", seat, 0, settings.seats - 1), check_profile(game, profile)});
    }
    for (const auto& [player, ticks] : member.delays) {
        status = first_failure({status, check_range("a player", player, 0, players - 1), check_delay(ticks)});
    }
    return status;
}

}  // namespace

void Registry::apply(const RegistryUpdate& update) {
    ++revision;
    wanted_speed = update.wanted_speed.value_or(wanted_speed);
    if (update.member) {
        const PeerId id = update.member->peer.id;
        const auto place = place_of(members, id);
        if (place != members.end() && place->peer.id == id) {
            *place = *update.member;
        } else {
            members.insert(place, *update.member);
        }
        next_id = std::max(next_id, id + 1);
    }
    if (const MemberRecord* gone = update.gone ? find(update.gone->id) : nullptr) {
        const CloseReason reason = update.gone->why.reason;
        for (const auto& [seat, profile] : gone->peer.seats) {
            kicked_seats =
                is_by_choice(reason) ? kicked_seats & ~seat_bit(seat) : kicked_seats | seat_bit(seat);
        }
        if (reason == CloseReason::kicked || reason == CloseReason::desynced ||
            reason == CloseReason::protocol) {
            bans.push_back({gone->ticket_digest, update.gone->why});
        }
        if (bans.size() > max_bans) {
            bans.erase(bans.begin());
        }
        members.erase(place_of(members, update.gone->id));
    }
}

const MemberRecord* Registry::find(PeerId id) const {
    const auto place = place_of(members, id);
    return place != members.end() && place->peer.id == id ? &*place : nullptr;
}

const MemberRecord* Registry::find_by_ticket(const Token& ticket) const {
    const Token digest = ticket_digest(ticket);
    const auto found = std::find_if(members.begin(), members.end(), [&](const MemberRecord& member) {
        return same_token(member.ticket_digest, digest);
    });
    return found != members.end() ? &*found : nullptr;
}

const Goodbye* Registry::find_ban(const Token& ticket) const {
    const Token digest = ticket_digest(ticket);
    const auto found = std::find_if(bans.begin(), bans.end(),
                                    [&](const Ban& ban) { return same_token(ban.ticket_digest, digest); });
    return found != bans.end() ? &found->why : nullptr;
}

Status check_registry(const Registry& registry, const MatchSettings& settings, const Simulation& game) {
    Status status = first_failure(
        {check_range("the number of peers", std::ssize(registry.members), 0, max_peers),
         check_range("the number of bans", std::ssize(registry.bans), 0, max_bans),
         check_range("the next id", registry.next_id, 0, max_peer_id), check_speed(registry.wanted_speed)});
    for (const Ban& ban : registry.bans) {
        status = status ? check_reason(ban.why) : status;
    }
    std::int64_t lowest_id = 0;
    SeatSet taken = 0;
    for (const MemberRecord& member : registry.members) {
        status = first_failure(
            {status, check_member(member, settings, game),
             check_range("a peer's id", member.peer.id, lowest_id, std::int64_t{registry.next_id} - 1)});
        if (!status) {
            break;
        }
        lowest_id = std::int64_t{member.peer.id} + 1;
        for (const auto& [seat, profile] : member.peer.seats) {
            if ((std::exchange(taken, taken | seat_bit(seat)) & seat_bit(seat)) != 0) {
                return Error{"seat " + std::to_string(seat) + " has two owners"};
            }
        }
    }
    return status;
}

Status check_update(const RegistryUpdate& update, const Registry& registry, const MatchSettings& settings,
                    const Simulation& game) {
    const bool is_new = update.member && registry.find(update.member->peer.id) == nullptr;
    return first_failure({
        update.member ? check_member(*update.member, settings, game) : Status(),
        check_range("the number of peers", std::ssize(registry.members) + (is_new ? 1 : 0), 0, max_peers),
        update.gone ? check_reason(update.gone->why) : Status(),
        check_speed(update.wanted_speed.value_or(min_speed_percent)),
    });
}

Status check_charter(const Charter& charter, const MatchSettings& settings, const Simulation& game) {
    const HostRules& rules = charter.rules;
    return first_failure({
        check_range("the number of players to start with", rules.start_players.value_or(0), 0,
                    settings.seats),
        check_range("the number of spectators", rules.spectators, 0, max_spectators),
        check_range("the largest snapshot in a report", rules.report_snapshot_bytes, 0, max_snapshot_bytes),
        check_range("the room's credentials", std::ssize(charter.credentials), 0, max_credential_bytes,
                    " bytes"),
        check_registry(charter.registry, settings, game),
    });
}

}  // namespace instep::net
