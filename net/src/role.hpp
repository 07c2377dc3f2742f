#pragma once

#include <instep/net/session_base.hpp>

#include "play/local_players.hpp"
#include "play/playback.hpp"

namespace instep::net {

class Host;

/// What a host and a client do differently. `SessionBase` checks the arguments that both would.
class Role {
public:
    Role(std::unique_ptr<Simulation> game, LocalOptions options)
        : peer_(std::move(game), std::move(options)) {}
    Role(const Role&) = delete;
    Role& operator=(const Role&) = delete;
    virtual ~Role() = default;

    /// Runs `advance` with a time that never goes back, and hands out the events.
    std::span<const SessionEvent> update(Time now, const SessionBase::InputSource& source);

    /// Null on a client.
    virtual Host* as_host() { return nullptr; }

    [[nodiscard]] virtual SessionPhase phase() const = 0;
    [[nodiscard]] virtual SeatSet waiting_for() const = 0;
    [[nodiscard]] virtual std::optional<PeerStats> stats(PeerId peer) const = 0;
    [[nodiscard]] virtual std::optional<Token> ticket() const = 0;

    virtual Status set_ready(bool ready) = 0;
    virtual Status set_profile(std::size_t player, ByteView profile) = 0;
    virtual Status submit(std::size_t player, int seat, ByteView command) = 0;
    virtual Status set_input_delay(int seat, std::optional<std::uint32_t> ticks) = 0;
    virtual Status set_paused(bool paused) = 0;
    virtual Status send_message(ByteView message, std::span<const PeerId> recipients) = 0;

    /// Takes effect in the next update, so a callback may ask for it.
    void close() { closing_ = true; }
    [[nodiscard]] bool is_closing() const { return closing_; }

    [[nodiscard]] PeerState& peer() { return peer_; }
    [[nodiscard]] const PeerState& peer() const { return peer_; }
    /// The running match or the last one; null before the first.
    [[nodiscard]] const Playback* playback() const { return playback_.get(); }
    [[nodiscard]] std::vector<int> local_seats() const;
    /// Why the session is closed, if it is.
    [[nodiscard]] const std::optional<Goodbye>& ending() const { return ending_; }

    /// True inside `update`, where the user's callbacks run.
    [[nodiscard]] bool is_updating() const { return updating_; }

protected:
    virtual void advance(Time elapsed, const SessionBase::InputSource& source) = 0;

    [[nodiscard]] Time now() const { return now_.value_or(Time{}); }
    [[nodiscard]] Playback* match() { return playback_.get(); }
    [[nodiscard]] LocalPlayers& players() { return players_; }
    [[nodiscard]] const LocalPlayers& players() const { return players_; }

    /// Replaces the match.
    Playback& begin_playback(Origin origin, bool keeps_history);

    /// Takes one from this peer's allowance of messages and requests.
    Status spend_message();

    /// Closes the session for good.
    void end_session(CloseReason reason, std::string text);

private:
    PeerState peer_;
    LocalPlayers players_{peer_};
    std::unique_ptr<Playback> playback_;
    std::optional<Goodbye> ending_;
    std::optional<Time> now_;
    // Added to the caller's time, so that the session's starts at zero and never runs backwards.
    Time clock_offset_{};
    TokenBucket messages_{max_messages_per_second, max_message_burst};
    std::vector<SessionEvent> delivered_;
    bool updating_ = false;
    bool closing_ = false;
};

}  // namespace instep::net
