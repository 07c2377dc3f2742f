// How a host saves a match, and seats the players of one that it has loaded. Those who have yet to come are
// members whose seats are held, as if they had dropped.

#include "host/host.hpp"

namespace instep::net {
namespace {

/// Who sits where once a save is loaded.
struct Seating {
    std::vector<PeerInfo> present;
    std::vector<const SavedPeer*> absent;
};

PeerInfo absent_peer(const SavedPeer& saved) {
    return to_info({.seats = saved.seats});
}

// Moves each member to the seats of the one saved peer that `is_same` accepts, if there is just one.
template <class IsSame>
void seat_known(std::vector<const Member*>& members, Seating& seating, const IsSame& is_same) {
    std::erase_if(members, [&](const Member* member) {
        const auto fits = [&](const SavedPeer* saved) {
            return saved->seats.size() == member->info.seats.size() && is_same(*member, *saved);
        };
        if (std::count_if(seating.absent.begin(), seating.absent.end(), fits) != 1) {
            return false;
        }
        const auto own = std::find_if(seating.absent.begin(), seating.absent.end(), fits);
        PeerInfo& info = seating.present.emplace_back(member->info);
        for (std::size_t player = 0; player < info.seats.size(); ++player) {
            info.seats[player].seat = (*own)->seats[player].first;
        }
        seating.absent.erase(own);
        return true;
    });
}

Result<Seating> plan_seating(const SavedSeats& saved, const Roster& roster, const PeerState& host,
                             const std::optional<Token>& ticket) {
    Seating seating;
    for (const SavedPeer& peer : saved.peers) {
        seating.absent.push_back(&peer);
    }
    std::vector<const Member*> members;
    for (const auto& [id, member] : roster.members()) {
        if (member.info.connected && !member.info.seats.empty()) {
            members.push_back(&member);
        }
    }
    seat_known(members, seating, [&](const Member& member, const SavedPeer& peer) {
        const bool is_named = ticket && member.info.id == host.id;
        return same_token(is_named ? ticket_digest(*ticket) : member.ticket_digest, peer.ticket_digest);
    });
    if (ticket && std::none_of(seating.present.begin(), seating.present.end(),
                               [&](const PeerInfo& info) { return info.id == host.id; })) {
        return Error{"the save has no seats for this ticket, or not as many as this host has players"};
    }
    seat_known(members, seating, [&](const Member& member, const SavedPeer& peer) {
        return has_own_profile(member.info, *host.game) && have_same_profiles(member.info, absent_peer(peer));
    });
    seat_known(members, seating, [&](const Member& member, const SavedPeer& peer) {
        return member.info.id == host.id && peer.is_host;
    });

    SeatSet taken = saved.playing | saved.held;
    for (const Member* member : members) {
        if (!take_free_seats(seating.present.emplace_back(member->info), taken, host.config.settings.seats)) {
            return Error{"peer " + std::to_string(member->info.id) +
                         " is not known to be in the save, which has no free seat for it"};
        }
    }
    return seating;
}

}  // namespace

Result<Bytes> Host::save_match(Metadata metadata) const {
    if (!match_) {
        return Error{"no match has begun"};
    }
    const Record& last = playback().timeline().record(playback().confirmed());
    SavedSeats seats{last.present & ~last.seats_with(StreamEvent::Kind::leave), playback().ledger().held};
    const SeatSet known = match_->seats_of_members() & (seats.playing | seats.held);
    for (const auto& [id, member] : roster_.members()) {
        if (const SeatSet own = seats_of(member.info); own != 0 && (own & ~known) == 0) {
            seats.peers.push_back({member.ticket_digest, id == peer().id, to_update(member.info).seats});
        }
    }
    return encode_saved_match(playback().confirmed_state(),
                              {playback().confirmed(), options_.match, std::move(metadata)}, seats);
}

Status Host::load_match(const Source& source, const std::optional<Token>& ticket) {
    if (in_match() || next_match_) {
        return Error{"a match is already running"};
    }
    Result<SavedMatch> saved = read_saved_match(source, *peer().game, options_.match);
    if (!saved) {
        return saved.error();
    }
    const Result<Seating> seating = plan_seating(saved->seats, roster_, peer(), ticket);
    if (!seating) {
        return Error{source.name() + ": " + seating.error().message};
    }
    forget_save();
    for (const PeerInfo& info : seating->present) {
        roster_.publish(info);
    }
    for (const SavedPeer* absent : seating->absent) {
        roster_.add_awaited(absent_peer(*absent), absent->ticket_digest, matches_);
    }
    if (ticket) {
        ticket_ = *ticket;
        roster_.set_ticket(roster_.host(), ticket_);
    }
    // The save stays on this machine, so a successor must not start a fresh match in its place.
    rules_.manual_start = true;
    saved_ = std::move(*saved);
    return {};
}

void Host::forget_save() {
    saved_.reset();
    roster_.for_each_client([&](const Member& member) {
        if (member.state == MemberState::held) {
            remove(member, {CloseReason::timed_out, "it did not return"});
        }
    });
}

}  // namespace instep::net
