#pragma once

#include "client/command_outbox.hpp"
#include "client/confirmed_stream.hpp"
#include "play/clock_sync.hpp"
#include "play/legacy.hpp"
#include "play/local_players.hpp"
#include "play/playback.hpp"

namespace instep::net {

/// One match on a client: plays the host's stream on a clock that follows the host's, and sends the inputs.
class ClientMatch {
public:
    /// With `keeps_log`, it can give the recent stream to a new host, or be that host.
    ClientMatch(PeerState& peer, LocalPlayers& players, const Begin& begin, bool keeps_log);
    /// Goes on with the match that this peer has hosted.
    ClientMatch(PeerState& peer, LocalPlayers& players, Playback& playback, Legacy::Match match,
                std::vector<int> seats);
    /// What this peer needs to host the match, once it has played all that has come.
    [[nodiscard]] Legacy::Match legacy() const;

    [[nodiscard]] std::uint32_t number() const { return number_; }
    /// True if no tick had been confirmed when this peer entered.
    [[nodiscard]] bool is_from_start() const { return is_from_start_; }
    /// True from an order to resync until the state for it is loaded.
    [[nodiscard]] bool has_diverged() const { return has_diverged_; }
    /// True if no record waits that could still be played.
    [[nodiscard]] bool is_played_out() const {
        return playback_ == nullptr || playback_->ended() || confirmed_stream_.waiting() == 0;
    }

    [[nodiscard]] ConfirmedStream& confirmed_stream() { return confirmed_stream_; }
    [[nodiscard]] const ConfirmedStream& confirmed_stream() const { return confirmed_stream_; }

    /// Starts on the stream of this connection.
    void connect(const Begin& begin, std::vector<int> seats);
    /// The connection is gone, and with it all that was expected on it.
    void disconnect();

    /// True if this is the snapshot that the match waits for, to begin or after a desync.
    [[nodiscard]] bool expects(const Snapshot& snapshot) const;
    /// Null until the first snapshot is loaded.
    [[nodiscard]] Playback* playback() const { return playback_; }
    void attach(Playback& playback);

    void expect_resync(const Resync& order);
    /// True once the stream has been played up to the expected snapshot, or has yet to begin.
    [[nodiscard]] bool has_reached_expected() const;
    /// The record of the expected snapshot's tick.
    [[nodiscard]] const Record& origin_record() const;
    void resync(Origin origin);

    /// Takes a note of the host's.
    void observe(const HostNote& note, const LinkMeter& meter, Time now);

    /// Lets time pass on the clock. It comes before the update's notes.
    void advance_clock(Time elapsed, Time now);

    /// Reads and sends inputs, and simulates what is due. The connection is null during an outage.
    void play(Connection* connection, const SessionBase::InputSource& source);

    /// Simulates up to `ticks` of what has come, whatever the clock says.
    void play_out(std::uint32_t ticks);

    /// Makes way for another match, or for a new start of this one. What has come is played if it is little.
    /// `for_good` is false if this peer is about to get a snapshot of the same match.
    void give_up(bool for_good);

    /// What to tell the host, once there is a state.
    [[nodiscard]] std::optional<ClientNote> progress() const;
    [[nodiscard]] std::uint8_t epoch() const { return epoch_; }
    [[nodiscard]] SeatSet waiting_for() const { return waiting_for_; }
    [[nodiscard]] double ticks_ahead() const;

    [[nodiscard]] CommandOutbox& outbox() { return outbox_; }

private:
    // A snapshot that is on its way, and what has been confirmed since its tick.
    struct Expected {
        std::uint8_t epoch = 0;
        std::uint32_t tick = 0;
        std::optional<Record> record;
        std::vector<Record> since;
        std::size_t since_bytes = 0;
    };

    void measure_link(const LinkMeter& meter);
    void confirm_through(std::uint32_t tick);
    void send_inputs(Connection& connection, const SessionBase::InputSource& source);
    [[nodiscard]] bool is_caught_up() const;
    [[nodiscard]] std::uint32_t window() const;

    PeerState* peer_;
    LocalPlayers* players_;
    Playback* playback_ = nullptr;
    ConfirmedStream confirmed_stream_;
    CommandOutbox outbox_;
    ClockSync clock_;
    LinkEstimator estimator_;
    LinkTicks link_;
    // The time of this update and since the last, and since when ticks have been running.
    Time now_{};
    Time elapsed_{};
    std::optional<Time> running_since_;
    std::vector<int> seats_;
    std::uint8_t tag_ = 0;
    std::uint8_t epoch_ = 0;
    bool connected_ = false;
    std::uint32_t number_;
    bool is_from_start_ = false;
    bool has_diverged_ = false;
    bool paused_at_first_ = false;
    std::uint32_t first_speed_ = 100;
    SeatLedger first_ledger_;
    std::uint32_t host_speed_;
    std::uint32_t first_tick_ = 0;
    bool host_has_run_ = false;
    SeatSet waiting_for_ = 0;
    std::optional<Expected> expected_;
    StreamCoder input_coder_;
    Bytes entry_;
};

}  // namespace instep::net
