#include "relay/room_table.hpp"

#include <algorithm>

#include "channel/room_link.hpp"

namespace instep::net::relay {
namespace {

// A newcomer is refused if nobody in the room has been heard for this long.
constexpr Time abandoned_after = 5s;
// How long after a restart the members of the rooms take to come back.
constexpr Time restoring_time = 2s;
// How long a search waits for a new room's host to tell its seats, and how long a promised seat is kept.
constexpr Time seating_time = 2s;
// It leaves room for the epoch to rise, whatever a member says that it was.
constexpr std::uint32_t max_restored_epoch = 1U << 31U;

bool is_abandoned(const Room& room, Time now) {
    return std::ranges::none_of(
        room.members, [&](const auto& entry) { return now - entry.second->heard_at < abandoned_after; });
}

bool is_listed(const Room& room, Time now) {
    return !room.closed && room.seats != 0 && now < room.held_until;
}

std::int64_t free_seats(const Room& room, Time now) {
    return std::int64_t{room.seats} - room.seats_taken -
           (now < room.promised_until ? room.seats_promised : 0);
}

void count_seats(Room& room, const Heartbeat& request) {
    const std::uint32_t taken = std::min(request.seats_taken, request.seats);
    room.seats_promised -= std::min(room.seats_promised, taken - std::min(taken, room.seats_taken));
    room.seats_taken = taken;
    room.seats = request.seats;
}

}  // namespace

Member* Room::find(MemberId id) const {
    for (const auto& [candidate, member] : members) {
        if (candidate == id) {
            return member;
        }
    }
    return nullptr;
}

void RoomTable::report(RelayEvent::Kind kind, const Room& room, const Member* member) {
    events_->push_back({.kind = kind,
                        .code = code_text(room.code),
                        .address = member != nullptr ? member->address : Endpoint{},
                        .epoch = room.term.epoch});
}

void RoomTable::inform(Member& member, std::optional<std::int64_t> lease) {
    if (const Room* room = member.room) {
        members_->answer(member, RoomState{.code = room->code,
                                           .incarnation = room->incarnation,
                                           .term = room->term,
                                           .lease = lease,
                                           .trusted = member.trusted,
                                           .closed = room->closed,
                                           .address = {member.address}});
    }
}

void RoomTable::introduce(Member& guest, Member& host) {
    guest.introduced_in = guest.room->term.epoch;
    Introduction introduction{.member = guest.id, .pseudonym = members_->pseudonym(guest, guest.room->code)};
    if (!guest.hidden && !host.hidden) {
        introduction.address = WireEndpoint{guest.address};
    }
    members_->answer(host, introduction);
}

// A member that comes with a new link takes the place of its old one.
bool RoomTable::enter(Member& member, Room& room, bool hidden) {
    Member* old = room.find(member.id);
    if (old != nullptr && (old->public_key != member.public_key || old->serial > member.serial)) {
        members_->refuse(member, {Reason::id_taken});
        return false;
    }
    if (old != nullptr) {
        std::ranges::find(room.members, std::pair(old->id, old))->second = &member;
        members_->remove(*old);
    } else if (room.closed || room.members.size() >= options_.max_members_per_room) {
        members_->refuse(member, room.closed ? Refusal{Reason::unknown_room}
                                             : Refusal{Reason::room_full, options_.max_members_per_room});
        return false;
    } else {
        room.members.emplace_back(member.id, &member);
        report(RelayEvent::Kind::member_joined, room, &member);
    }
    member.room = &room;
    member.hidden = hidden;
    return true;
}

void RoomTable::remove(Member& member) {
    if (Room* room = member.room) {
        std::erase(room->members, std::pair(member.id, &member));
        report(RelayEvent::Kind::member_left, *room, &member);
        if (room->members.empty()) {
            report(RelayEvent::Kind::room_closed, *room, &member);
            --room->opener->rooms;
            --stats_->rooms;
            public_rooms_.erase({room->credentials.game, room->serial});
            rooms_.erase(Code{room->code});
        }
    }
    members_->remove(member);
}

void RoomTable::handle(Member& member, const Join& request, Time now) {
    if (member.room != nullptr) {
        inform(member);
        return;
    }
    // An address that is out of guesses learns nothing, not even of a code that is right.
    const bool repeated = member.last_guess == request.code;
    if (!repeated && member.account->guesses.available(now) < 1) {
        members_->refuse(member, {Reason::too_fast});
        return;
    }
    const auto found = rooms_.find(request.code);
    if (found == rooms_.end()) {
        member.account->guesses.spend(repeated ? 0 : 1);
        member.last_guess = request.code;
        if (now < restoring_time) {
            members_->answer(member, Refusal{Reason::starting});
        } else {
            members_->refuse(member, {Reason::unknown_room});
        }
    } else if (found->second.find(member.id) == nullptr && is_abandoned(found->second, now)) {
        members_->refuse(member, {Reason::host_gone});
    } else if (enter(member, found->second, request.hidden)) {
        inform(member);
    }
}

void RoomTable::handle(Member& member, const Open& request, Time now) {
    if (!request.credentials.is_sound() || request.term.epoch > max_restored_epoch) {
        ++stats_->packets_invalid;
        return;
    }
    const auto found = rooms_.find(code_of(request.credentials.secret));
    Room* room = found != rooms_.end() ? &found->second : nullptr;
    if (member.room != nullptr && member.room != room) {
        inform(member);
    } else if (room == nullptr || !same_token(room->credentials.secret, request.credentials.secret)) {
        make_room(member, request, now);
    } else if (member.room == room || enter(member, *room, request.hidden)) {
        member.trusted = true;
        if (room->restored && request.term.epoch > room->term.epoch) {
            room->leased_from = std::max(room->leased_from, room->held_until);
            change_term(*room, request.term, now);
        } else {
            inform(member);
        }
    }
}

void RoomTable::make_room(Member& member, const Open& request, Time now) {
    const Code code = code_of(request.credentials.secret);
    std::optional<Refusal> refusal;
    if (member.account->rooms >= options_.max_rooms_per_address) {
        refusal = Refusal{Reason::too_many_rooms_of_address, options_.max_rooms_per_address};
    } else if (rooms_.size() >= options_.max_rooms) {
        refusal = Refusal{Reason::too_many_rooms, options_.max_rooms};
    } else if (!member.account->openings.take(now)) {
        refusal = Refusal{Reason::too_fast};
    } else if (rooms_.contains(code)) {
        refusal = Refusal{Reason::code_taken};
    }
    if (refusal) {
        members_->refuse(member, *refusal);
        return;
    }
    // A restored room waits out any lease of an earlier relay, and gives a later epoch time to be reported.
    const bool restored = request.term.epoch != 0;
    Room& room = rooms_[code];
    room = {.code = code,
            .credentials = request.credentials,
            .serial = ++last_serial_,
            .incarnation = static_cast<std::uint32_t>(random_number()),
            .opener = member.account,
            .made_at = now,
            .restored = restored,
            .term = restored ? request.term : Term{.epoch = 1, .host = member.id},
            .held_until = now + lease_time,
            .leased_from = restored ? now + lease_time : now};
    if (room.credentials.is_public) {
        public_rooms_[{room.credentials.game, room.serial}] = &room;
    }
    ++member.account->rooms;
    ++stats_->rooms;
    report(restored ? RelayEvent::Kind::room_restored : RelayEvent::Kind::room_opened, room, &member);
    enter(member, room, request.hidden);
    member.trusted = true;
    inform(member);
}

bool RoomTable::may_search(Member& member, Time now) {
    const bool allowed = member.account->searches.take(now);
    stats_->packets_limited += allowed ? 0 : 1;
    return allowed;
}

void RoomTable::handle(Member& member, const JoinAny& request, Time now) {
    if (member.room != nullptr) {
        inform(member);
        return;
    }
    if (!may_search(member, now)) {
        return;
    }
    // The fullest room that fits, so that matches start soon.
    const std::string& game = request.credentials.game;
    Room* best = nullptr;
    bool one_is_opening = false;
    for (auto at = public_rooms_.lower_bound({game, 0}); at != public_rooms_.end() && at->first.first == game;
         ++at) {
        Room& room = *at->second;
        one_is_opening |= !room.closed && room.seats == 0 && now - room.made_at < seating_time;
        if (is_listed(room, now) && room.members.size() < options_.max_members_per_room &&
            free_seats(room, now) >= request.seats &&
            (best == nullptr || free_seats(room, now) < free_seats(*best, now))) {
            best = &room;
        }
    }
    // The member repeats its request, so silence makes it wait for the room that is opening.
    if (best != nullptr && enter(member, *best, request.hidden)) {
        best->seats_promised = (now < best->promised_until ? best->seats_promised : 0) + request.seats;
        best->promised_until = now + seating_time;
        inform(member);
    } else if (best != nullptr || (one_is_opening && now - member.registered_at < seating_time)) {
        return;
    } else if (request.may_open) {
        handle(member, Open{.credentials = request.credentials, .hidden = request.hidden}, now);
    } else {
        members_->answer(member, Refusal{Reason::none_open});
    }
}

void RoomTable::handle(Member& member, const List& request, Time now) {
    if (!may_search(member, now)) {
        return;
    }
    Page page{.cursor = request.cursor};
    for (auto at = public_rooms_.lower_bound({request.game, request.cursor});
         at != public_rooms_.end() && at->first.first == request.game && page.next == 0; ++at) {
        const Room& room = *at->second;
        if (page.rooms.size() == Page::max_rooms) {
            page.next = room.serial;
        } else if (is_listed(room, now)) {
            page.rooms.push_back({room.code, room.seats_taken, room.seats, room.credentials.text});
        }
    }
    members_->answer(member, page);
}

void RoomTable::handle(Member& member, const Identify& request, Time /*now*/) {
    const bool hosts = member.room != nullptr && member.room->term.host == member.id && member.trusted;
    if (Member* guest = hosts ? member.room->find(request.member) : nullptr) {
        introduce(*guest, member);
    }
}

void RoomTable::change_term(Room& room, const Term& term, Time now) {
    room.term = term;
    room.held_until = now + lease_time;
    report(RelayEvent::Kind::host_changed, room, room.find(term.host));
    for (const auto& [id, member] : room.members) {
        inform(*member);
    }
}

// Carries out the wish of a member that has shown the secret. True if that gives it a lease.
bool RoomTable::grant(Member& member, const Heartbeat& request, Time now) {
    Room& room = *member.room;
    const bool hosts = room.term.host == member.id;
    const bool may_pass_on = !room.closed && room.term.epoch < UINT32_MAX;
    if (request.wish == Wish::claim && may_pass_on && now >= room.held_until) {
        change_term(room, {.epoch = room.term.epoch + 1, .host = member.id}, now);
        return true;
    }
    if (request.wish == Wish::hand_over && may_pass_on && hosts && room.find(request.successor) != nullptr) {
        change_term(room, {.epoch = room.term.epoch + 1, .host = request.successor, .handed_over = true},
                    now);
    } else if (hosts && (request.wish == Wish::renew || request.wish == Wish::close)) {
        room.closed |= request.wish == Wish::close;
        room.held_until = now + lease_time;
        count_seats(room, request);
        return true;
    }
    return false;
}

void RoomTable::handle(Member& member, const Heartbeat& request, Time now) {
    if (request.wish == Wish::leave) {
        remove(member);
    } else if (const Room* room = member.room) {
        member.trusted |= request.secret && same_token(*request.secret, room->credentials.secret);
        const bool leased = member.trusted && request.epoch == room->term.epoch &&
                            grant(member, request, now) && now >= room->leased_from;
        if (leased) {
            just_leased_.push_back(room->code);
        }
        inform(member, leased ? std::optional(request.stamp) : std::nullopt);
    }
}

void RoomTable::recount_leases(Time now) {
    for (const Code code : just_leased_) {
        if (const auto found = rooms_.find(code); found != rooms_.end()) {
            found->second.held_until = now + lease_time;
        }
    }
    just_leased_.clear();
}

}  // namespace instep::net::relay
