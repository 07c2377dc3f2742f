#pragma once

#include <list>

#include <instep/replay/report.hpp>

#include "host/host_match.hpp"

namespace instep::net {

/// Compares the clients' hashes with the host's. On a mismatch it finds the first tick that differs, counts
/// who sides with whom, brings the client back in step or has it dropped, and has a report written on both
/// ends.
class DesyncJudge {
public:
    DesyncJudge(const HostMatch::Parts& parts, HostMatch& match)
        : peer_(parts.peer),
          options_(parts.options),
          roster_(parts.roster),
          playback_(parts.playback),
          match_(&match) {}

    /// Each fails if the client has sent nonsense.
    Status on_progress(Member& member, const ClientNote& progress, Time now);
    Status on_answer(Member& member, const FirstDifference& answer, Time now);
    void on_state(Member& member, OddState state);

    void update(Time now);

    /// Announces the desyncs that there is no more time to look into.
    void adjourn();

    /// True while a desync of this peer is being looked into.
    [[nodiscard]] bool has_case(PeerId peer) const;

private:
    struct Case {
        PeerId peer = 0;
        ConnectionId connection = 0;
        std::optional<int> seat;
        std::uint8_t epoch = 0;
        /// The ticks that were asked about, and whether all before them are known to agree.
        std::uint32_t first = 0;
        std::uint32_t last = 0;
        bool first_follows_agreement = false;
        std::vector<std::uint64_t> hashes;
        bool wants_report = false;
        Time opened_at{};
        std::optional<Time> answered_at;
        bool expects_state = false;
        bool judged = false;
        bool drops_peer = false;
        DesyncReport report;
    };

    struct Voter {
        PeerId peer = 0;
        std::optional<int> seat;
        PeerHash vote;
    };

    [[nodiscard]] Case* find_case(const Member& member);
    void open_case(Member& member, std::uint32_t tick, Time now);
    void gather_own_evidence(DesyncReport& report) const;
    bool count_votes(const Case& open, std::vector<Voter>& voters) const;
    void judge(Case& open, Member* member, const std::vector<Voter>& voters, Time now);
    void conclude(Case& open, Member* member);
    void announce_unjudged(const Case& open);
    bool pursue(Case& open, Time now);

    PeerState* peer_;
    const HostOptions* options_;
    Roster* roster_;
    Playback* playback_;
    HostMatch* match_;
    std::list<Case> cases_;
    // All clients differ from a host that is wrong, but its user needs telling once.
    std::optional<std::uint32_t> host_blamed_for_;
};

}  // namespace instep::net
