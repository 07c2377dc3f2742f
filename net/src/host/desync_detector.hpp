#pragma once

#include <list>

#include "host/host_match.hpp"
#include "host/report_builder.hpp"

namespace instep::net {

/// Compares the clients' hashes with the host's. On a mismatch it finds the first tick that differs, counts
/// who agrees with whom, has a report written on both ends, and says what is to be done with the client.
class DesyncDetector {
public:
    /// A client that is to be given the host's state or, with a `dismissal`, removed.
    struct Remedy {
        PeerId peer = 0;
        std::optional<Goodbye> dismissal;
    };

    /// All three outlive it.
    DesyncDetector(SessionState& session, const HostOptions& options, const Roster& roster)
        : session_(&session), options_(&options), roster_(&roster) {}

    /// Announces the desyncs of the last match that there is no more time to look into, and forgets its
    /// hashes.
    void begin_match();
    /// Compares this client's hashes from here on. `snapshot_tick` is that of the state that it is given, or
    /// 0.
    void track(const Member& member, std::uint32_t snapshot_tick);
    void forget(PeerId peer) { clients_.erase(peer); }

    /// Each fails if the client has sent nonsense.
    Status on_progress(const Member& member, const ClientNote& progress);
    Status on_answer(const Member& member, const FirstDifference& answer, std::size_t last_snapshot_bytes);
    /// With no state, the client's was too large and has been skipped.
    void on_state(const Member& member, std::optional<DivergedState> state);

    [[nodiscard]] std::vector<Remedy> update();

    [[nodiscard]] bool is_idle() const { return desyncs_.empty(); }
    /// True while a desync of this peer is being looked into.
    [[nodiscard]] bool is_investigating(PeerId peer) const;
    /// True if this client has not yet reported a hash for every confirmed tick, and still may.
    [[nodiscard]] bool expects_hashes(const Member& member) const;
    /// True if it has had a desync in this match, so that a report may be on its way to it.
    [[nodiscard]] bool has_diverged(PeerId peer) const;
    [[nodiscard]] std::uint32_t agreed_tick(PeerId peer) const;
    [[nodiscard]] std::uint32_t desyncs(PeerId peer) const;

private:
    /// What is known of one client's hashes.
    struct ClientHashes {
        /// The connection on which it follows this match, if any.
        std::optional<ConnectionId> connection;
        /// The tick of the state that it was last given. It has computed all later ones itself.
        std::uint32_t snapshot_tick = 0;
        std::uint32_t agreed_tick = 0;
        /// Its latest first difference, which is its vote on the desyncs of others; tick 0 if there is none.
        std::uint32_t diverged_tick = 0;
        std::uint64_t diverged_hash = 0;
        /// It differs and will not be brought back, so there is nothing more to learn.
        bool given_up = false;
        std::uint32_t desyncs_in_match = 0;
        std::uint32_t desyncs = 0;
    };

    /// One desync of one client, from the first mismatch to the report.
    struct Desync {
        enum class Stage : std::uint8_t {
            locating,   ///< the client has been asked for the first tick that differs
            voting,     ///< the other peers' hashes of that tick are awaited
            reporting,  ///< the verdict is out, and the client's state is awaited
        };

        PeerId peer = 0;
        ConnectionId connection = 0;
        std::optional<int> seat;
        std::uint8_t epoch = 0;
        Stage stage = Stage::locating;
        Time stage_since{};
        /// The host's hashes from `first_asked` on, and whether all ticks before are known to agree.
        std::uint32_t first_asked = 0;
        std::vector<std::uint64_t> hashes;
        bool follows_agreement = false;
        /// The last tick asked about until the client has answered; then the first that differs.
        std::uint32_t tick = 0;
        /// The host's, the client's, and after the vote everyone else's.
        std::vector<PeerHash> votes;
        bool wants_report = false;
        bool awaits_state = false;
        std::optional<ReportBuilder> report;
        bool drops_peer = false;
    };

    [[nodiscard]] const Playback& playback() const { return *session_->playback; }
    /// Null unless the member follows this match on its present connection.
    [[nodiscard]] const ClientHashes* tracked(const Member& member) const;
    [[nodiscard]] Desync* find_desync(const Member& member);
    void open_desync(const Member& member, std::uint32_t tick);
    void begin_report(Desync& desync, const Member& member, const FirstDifference& answer,
                      std::size_t last_snapshot_bytes);
    bool count_votes(const Desync& desync, std::vector<PeerHash>& votes) const;
    Verdict announce_verdict(const Desync& desync);
    void announce_without_verdict(const Desync& desync);
    void choose_remedy(Desync& desync, const Member& member, std::vector<Remedy>& remedies);
    void publish_report(Desync& desync, const Member* member);
    bool advance(Desync& desync, std::vector<Remedy>& remedies);

    SessionState* session_;
    const HostOptions* options_;
    const Roster* roster_;
    std::map<PeerId, ClientHashes> clients_;
    std::list<Desync> desyncs_;
    // All clients differ from a host that is wrong, but its user needs telling once.
    std::optional<std::uint32_t> host_blamed_for_;
};

}  // namespace instep::net
