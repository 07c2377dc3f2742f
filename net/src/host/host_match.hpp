#pragma once

#include "host/host_clock.hpp"
#include "host/roster.hpp"
#include "host/sequencer.hpp"
#include "play/legacy.hpp"
#include "play/session_state.hpp"
#include "protocol/note_sender.hpp"

namespace instep::net {

/// One match on the host: decides when each tick is fixed, and sends the stream to all who follow it.
class HostMatch {
public:
    /// The session's playback is at the first tick of this match. All three outlive it.
    HostMatch(SessionState& session, const HostOptions& options, Roster& roster, std::uint32_t number);
    /// Goes on with another host's match. The members' seats stay in it until they `leave`.
    HostMatch(SessionState& session, const HostOptions& options, Roster& roster, Legacy::Match match);

    /// Goes on with the players in the playback's first record, and with those who had dropped from `held`.
    /// Whoever now has a seat plays it; a member without a connection drops on the first tick.
    void resume_saved(SeatSet held, Time now);
    /// The members' seats, but for those in which the stream still has an earlier player.
    [[nodiscard]] SeatSet seats_of_members() const;

    /// Puts this host's name in the stream. False if no stream is running.
    bool announce_host();
    /// What this peer needs to follow the match as a client.
    [[nodiscard]] Legacy::Match legacy() const;
    /// While this is false the match stalls.
    void set_may_confirm(bool may) { may_confirm_ = may; }

    [[nodiscard]] MatchId id() const { return log_.end().match; }
    [[nodiscard]] bool ended() const { return playback_->ended(); }
    [[nodiscard]] Sequencer& sequencer() { return sequencer_; }
    [[nodiscard]] double position() const { return clock_.position(); }
    [[nodiscard]] SeatSet waiting_for() const { return waiting_for_; }

    /// The size of the last snapshot that was sent.
    [[nodiscard]] std::size_t snapshot_bytes() const { return snapshot_bytes_; }
    /// The seats that have held the match up for too long, though their peers keep talking.
    [[nodiscard]] SeatSet overdue(Time now) const;

    /// True if the stream can go on from there.
    [[nodiscard]] bool can_resume(const std::optional<ResumePoint>& resume) const;
    /// Gives a member its seats and, if it is a client, the stream: from `resume` if possible, else from a
    /// snapshot. It fails if the state is too large to send.
    Status enter(const Member& member, Sequencer::Entrance entrance, const std::optional<ResumePoint>& resume,
                 Time now);
    /// Takes a member's players out.
    void leave(const Member& member, LeaveReason reason, Time now);

    /// Sends a client the confirmed state, to swap for its own. It fails as `enter` does.
    Status resync(const Member& member, Time now);

    /// Takes a member's inputs for its next tick, with its players in place of seats.
    Status add_inputs(const Member& member, const Record& inputs);

    void set_paused(bool paused, std::uint8_t seat);
    void set_speed(std::uint32_t percent);
    void end(EndReason reason);

    void update(Time now, Time elapsed, const SessionBase::InputSource& source);

    /// What every client's note shares in this update.
    HostNote& note();
    /// Sends a member a regular packet with that note.
    void send_note(const Member& member, Time now);
    /// True once after an input has come that others would mispredict.
    bool take_news() { return std::exchange(news_, false); }

private:
    void publish(const Record& record);
    void keep_seats();
    void notify(StreamEvent::Kind kind, std::uint8_t seat, std::uint32_t value);
    Status send_snapshot(Connection& connection);
    void apply_pause(std::uint8_t seat);
    void apply_speed();
    void read_local_inputs(std::uint32_t clock, const SessionBase::InputSource& source);
    void run_ticks(Time elapsed, const SessionBase::InputSource& source);
    void watch_waiting(Time now);

    PeerState* peer_;
    const HostOptions* options_;
    Roster* roster_;
    LocalPlayers* players_;
    Playback* playback_;
    std::uint32_t number_;
    Sequencer sequencer_;
    StreamCoder coder_;
    StreamLog log_;
    Bytes encoded_;
    HostClock clock_;
    SpeedGovernor governor_;
    HostNote note_;
    // By the first seat of each peer. The spectators share the one after the last seat.
    std::map<int, NoteSender> note_senders_;

    bool may_confirm_ = true;
    std::uint32_t speed_share_ = 100;
    bool pause_wanted_ = false;
    // The dropped seats that the match is paused for, and until when.
    SeatSet awaited_ = 0;
    Time awaited_until_{};
    SeatSet waiting_for_ = 0;
    // Since when, and on which tick, the match has been waiting for inputs.
    std::optional<Time> waiting_since_;
    std::uint32_t waiting_tick_ = 0;

    // All who join on one tick share its snapshot.
    std::weak_ptr<const Bytes> snapshot_;
    std::uint32_t snapshot_tick_ = 0;
    std::size_t snapshot_bytes_ = 0;
    // The newest hint of each seat that has been sent.
    std::array<std::uint32_t, max_seats> hinted_{};
    bool news_ = false;
};

}  // namespace instep::net
