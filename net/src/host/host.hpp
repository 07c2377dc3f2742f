#pragma once

#include "host/desync_detector.hpp"
#include "host/handshaker.hpp"
#include "host/host_match.hpp"
#include "play/role.hpp"

namespace instep::net {

/// The host's part. host.cpp has its update and its matches, host_members.cpp how clients come and go,
/// host_requests.cpp what its user asks of it, and host_inbox.cpp what its clients send.
class Host final : public Role {
public:
    /// The options and profiles have been checked, and the password stretched.
    Host(SessionState& session, HostOptions options, const std::vector<Bytes>& profiles, const Key& password,
         const Token& salt);

    void update(Time elapsed, const SessionBase::InputSource& source) override;

    Host* as_host() override { return this; }
    [[nodiscard]] SessionPhase phase() const override;
    [[nodiscard]] SeatSet waiting_for() const override { return match_ ? match_->waiting_for() : 0; }
    [[nodiscard]] std::optional<PeerStats> stats(PeerId id) const override;
    [[nodiscard]] std::optional<Token> ticket() const override { return std::nullopt; }

    Status set_ready(bool ready) override;
    Status set_profile(std::size_t player, ByteView profile) override;
    Status submit(std::size_t player, int seat, ByteView command) override;
    Status set_remote_delay(int seat, std::optional<std::uint32_t> ticks) override;
    Status set_paused(bool paused) override;
    Status send_message(ByteView message, std::span<const PeerId> recipients) override;

    Status swap_seats(int first, int second);
    Status start(std::unique_ptr<Simulation> state);
    Status set_speed(std::uint32_t percent);
    Status end_match();
    Status kick(PeerId id, std::string_view reason);

private:
    [[nodiscard]] bool in_match() const { return match_ && !match_->ended(); }
    [[nodiscard]] const Playback& playback() const { return *session().playback; }
    [[nodiscard]] PeerStats client_stats(const Member& member) const;

    void receive();
    void start_if_ready();
    void begin_match(std::unique_ptr<Simulation> state);
    void follow_round_trips();
    void send_packets();
    void deliver(PeerId sender, ByteView message, std::span<const PeerId> recipients);

    // Any of these may remove the member that it is given.
    void admit(JoinAttempt attempt);
    bool enter_match(const Member& member, Sequencer::Entrance entrance,
                     const std::optional<ResumePoint>& resume);
    void apply(const DesyncDetector::Remedy& remedy);
    void check_member(const Member& member);
    void lose_connection(const Member& member);
    void remove(const Member& member, const Goodbye& why);
    void read_packet(const Member& member, ByteView packet);

    bool track_hashes(const Member& member, const Status& sent, std::uint32_t snapshot_tick);
    void cancel_snapshot(const Member& member);
    [[nodiscard]] std::optional<Goodbye> reason_to_remove(const Member& member) const;
    [[nodiscard]] bool is_settled(const Member& member, Time since) const;

    Status read_frames(const Member& member, StreamId stream);
    Status read_inputs(const Member& member, ByteView entry);
    Status read_progress(const Member& member, const ClientNote& progress);
    Status count_request(const Member& member);
    [[nodiscard]] bool plays_in(const Member& member, MatchId match) const;
    Status handle(const Member& member, const JoinRequest& request);
    Status handle(const Member& member, const InputsFrom& from);
    Status handle(const Member& member, SubmitCommand order);
    Status handle(const Member& member, const ForwardMessage& request);
    Status handle(const Member& member, const SetReady& request);
    Status handle(const Member& member, SetProfile request);
    Status handle(const Member& member, const SetPaused& request);
    Status handle(const Member& member, const OwnStats& own);
    Status handle(const Member& member, const FirstDifference& answer);
    Status handle(const Member& member, DivergedState state);
    Status handle(const Member& member, const Leave& leave);

    HostOptions options_;
    Roster roster_;
    ClosingConnections closing_;
    /// None without a transport.
    std::optional<Handshaker> handshaker_;
    DesyncDetector desyncs_;
    std::unique_ptr<HostMatch> match_;
    std::uint8_t match_tag_ = 0;
    // A match that waits for the players to finish the last one.
    std::unique_ptr<Simulation> next_match_;
    Time next_match_since_{};
    std::optional<Time> closing_since_;

    Arrival arrival_;
    Record inputs_;
};

/// Fails if a member's program cannot simulate a match with this identity.
Status check_has_rules(const Member& member, const Identity& match);

}  // namespace instep::net
