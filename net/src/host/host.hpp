#pragma once

#include "host/authority.hpp"
#include "host/desync_detector.hpp"
#include "host/host_match.hpp"
#include "host/inheritance.hpp"
#include "host/saved_match.hpp"
#include "play/role.hpp"

namespace instep::net {

/// The host's part. host.cpp has its update and its matches, host_members.cpp how clients come and go,
/// host_requests.cpp what its user asks of it, host_inbox.cpp what its clients send, host_saves.cpp its
/// saves, and host_room.cpp how it takes over, keeps and gives up a room.
class Host final : public Role {
public:
    /// The options and profiles have been checked, and the password stretched.
    Host(SessionState& session, HostOptions options, const std::vector<Bytes>& profiles,
         const PasswordKey& password);
    /// Takes over from an earlier host.
    Host(SessionState& session, Inheritance inheritance);

    /// True once it has lost its room, and has to become a client with its `legacy`.
    [[nodiscard]] bool is_deposed() const { return is_deposed_; }
    [[nodiscard]] Legacy legacy() const;

    void update(Time elapsed, const SessionBase::InputSource& source) override;

    Host* as_host() override { return this; }
    [[nodiscard]] SessionPhase phase() const override;
    [[nodiscard]] SeatSet waiting_for() const override { return match_ ? match_->waiting_for() : 0; }
    [[nodiscard]] std::optional<PeerStats> stats(PeerId id) const override;
    [[nodiscard]] std::optional<Token> ticket() const override {
        return authority_ ? std::optional(ticket_) : std::nullopt;
    }

    Status set_ready(bool ready) override;
    Status set_profile(std::size_t player, ByteView profile) override;
    Status submit(std::size_t player, int seat, ByteView command) override;
    Status set_remote_delay(int seat, std::optional<std::uint32_t> ticks) override;
    Status set_paused(bool paused) override;
    Status send_message(ByteView message, std::span<const PeerId> recipients) override;

    Status swap_seats(int first, int second);
    [[nodiscard]] bool has_enough_players() const;
    Status start(std::unique_ptr<Simulation> state);
    Status set_speed(std::uint32_t percent);
    Status end_match();
    Status kick(PeerId id, std::string_view reason);
    [[nodiscard]] Result<Bytes> save_match(Metadata metadata) const;
    Status load_match(const Source& source, const std::optional<Token>& ticket);

private:
    [[nodiscard]] bool in_match() const { return match_ && !match_->ended(); }
    [[nodiscard]] const Playback& playback() const { return *session().playback; }
    [[nodiscard]] PeerStats client_stats(const Member& member) const;

    void receive();
    void start_if_ready();
    void forget_save();
    void begin_match(std::unique_ptr<Simulation> state);
    void follow_round_trips();
    void send_packets();
    void deliver(PeerId sender, ByteView message, std::span<const PeerId> recipients);

    void begin_closing();
    void finish_closing();

    // In a room.
    void prepare_succession();
    void drop_absentees();
    void watch_room();
    void share_first_state();
    void add_charter(const Member& member, const JoinRequest& request, Welcome& welcome);
    [[nodiscard]] Charter charter() const;
    [[nodiscard]] bool may_confirm() const { return !authority_ || authority_->may_confirm(); }
    [[nodiscard]] bool expects_members() const;
    [[nodiscard]] const Member* choose_successor() const;
    bool try_hand_over();
    void hand_over(const Member* successor, bool is_uncontested);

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
    Status handle(const Member& member, const StreamTail& tail);

    HostOptions options_;
    Token ticket_;
    Roster roster_;
    ClosingConnections closing_;
    /// None without a transport.
    std::unique_ptr<Handshaker> handshaker_;
    DesyncDetector desyncs_;
    std::unique_ptr<HostMatch> match_;
    std::uint32_t matches_ = 0;
    bool starts_by_itself_;
    // A match that waits for the players to finish the last one.
    std::unique_ptr<Simulation> next_match_;
    Time next_match_since_{};
    // What the next match goes on from.
    std::optional<SavedMatch> saved_;
    std::optional<Time> closing_since_;

    /// None unless a client may take over.
    std::optional<Authority> authority_;
    HostRules rules_;
    /// The room's, while this peer is its host.
    std::uint32_t epoch_ = 0;
    /// `PeerState::game` is the state that the first host's matches started from.
    bool has_first_state_ = true;
    std::weak_ptr<const Bytes> first_state_;
    /// On a successor: the tick on which it took over, the match whose stream says so, and until when it
    /// expects the members.
    std::uint32_t takeover_tick_ = 0;
    MatchId takeover_match_ = no_match;
    Time expects_until_{};
    std::optional<Time> leave_requested_at_;
    bool has_handed_over_ = false;
    bool has_successor_ = false;
    bool is_deposed_ = false;

    Arrival arrival_;
    Record inputs_;
};

/// Fails if a member's program cannot simulate a match with this identity.
Status check_has_rules(const Member& member, const Identity& match);

}  // namespace instep::net
