#pragma once

#include "relay/member_table.hpp"

namespace instep::net::relay {

struct Room {
    Code code = 0;
    Credentials credentials;
    /// Rises with each room, and orders the lists.
    std::uint64_t serial = 0;
    std::uint32_t incarnation = 0;
    Account* opener = nullptr;
    Time made_at{};
    /// The relay has only a member's word for what went before.
    bool restored = false;
    bool closed = false;
    std::vector<std::pair<MemberId, Member*>> members;

    Term term;
    /// No claim is granted before this time.
    Time held_until{};
    /// No lease is given before this time, since another host may still have one.
    Time leased_from{};

    /// Both are 0 until a host has told them.
    std::uint32_t seats_taken = 0;
    std::uint32_t seats = 0;
    /// Seats for those who were sent here by a search, and whom the host has not yet counted.
    std::uint32_t seats_promised = 0;
    Time promised_until{};

    [[nodiscard]] Member* find(MemberId id) const;
};

/// The rooms: who is in them, who hosts them, and the lists of the public ones.
class RoomTable {
public:
    RoomTable(MemberTable& members, const RelayOptions& options, RelayStats& stats,
              std::vector<RelayEvent>& events)
        : members_(&members), options_(options), stats_(&stats), events_(&events) {}

    void handle(Member& member, const Join& request, Time now);
    void handle(Member& member, const Open& request, Time now);
    void handle(Member& member, const JoinAny& request, Time now);
    /// The member may be gone afterwards.
    void handle(Member& member, const Heartbeat& request, Time now);
    void handle(Member& member, const Identify& request, Time now);
    void handle(Member& member, const List& request, Time now);

    /// Tells a member how its room stands, if it is in one.
    void inform(Member& member, std::optional<std::int64_t> lease = std::nullopt);
    void introduce(Member& guest, Member& host);

    /// Takes a member out of its room, which ends if it was the last, and ends its link.
    void remove(Member& member);

    /// The relay may have stood still between reading its clock and reading a renewal, which would end the
    /// lease here before it ends on the host. So each lease is counted again from the next reading of the
    /// clock.
    void recount_leases(Time now);
    [[nodiscard]] bool has_leases_to_recount() const { return !just_leased_.empty(); }

private:
    using PublicRooms = std::map<std::pair<std::string, std::uint64_t>, Room*>;

    void make_room(Member& member, const Open& request, Time now);
    bool enter(Member& member, Room& room, bool hidden);
    void change_term(Room& room, const Term& term, Time now);
    bool grant(Member& member, const Heartbeat& request, Time now);
    bool may_search(Member& member, Time now);
    void report(RelayEvent::Kind kind, const Room& room, const Member* member);

    MemberTable* members_;
    RelayOptions options_;
    RelayStats* stats_;
    std::vector<RelayEvent>* events_;
    std::map<Code, Room> rooms_;
    PublicRooms public_rooms_;
    std::uint64_t last_serial_ = 0;
    std::vector<Code> just_leased_;
};

}  // namespace instep::net::relay
