#pragma once
#include <instep/core/detail/push_macros.hpp>

// The part of a session that does not depend on the game's types. `Session` in session.hpp adds the rest.

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <instep/core/fixed.hpp>
#include <instep/net/events.hpp>
#include <instep/net/options.hpp>
#include <instep/net/transport.hpp>
#include <instep/replay/recorder.hpp>
#include <instep/replay/simulation.hpp>

namespace instep {

namespace net {
class SessionDriver;
}

class SessionBase;

namespace detail {

/// Whether a host's first match would start now, were it not for `manual_start`.
[[nodiscard]] bool has_enough_players(const SessionBase& session);

}  // namespace detail

/// One machine's part in a match, on a `Simulation` of any game. It reads no clock and never blocks, but for
/// a tenth of a second to stretch a password. Use it from one thread at a time. A call that is the host's
/// alone, or that comes at the wrong time, returns an error and does nothing.
class SessionBase {
public:
    /// Fills in the encoded input of a local seat for one tick. It holds a default-made input at first.
    using InputSource = std::function<void(int seat, std::uint32_t tick, std::span<std::uint8_t> input)>;

    /// Hosts matches that start from `simulation`. With a null transport, only local players take part.
    /// `profiles` are those of the local players; any that are missing are default-made.
    [[nodiscard]] static Result<SessionBase> host(std::unique_ptr<Transport> transport,
                                                  std::unique_ptr<Simulation> simulation, HostOptions options,
                                                  std::vector<Bytes> profiles = {});

    /// Begins to join. Only the type and the context of `simulation` matter, since the host sends the state.
    [[nodiscard]] static Result<SessionBase> join(std::unique_ptr<Transport> transport,
                                                  std::unique_ptr<Simulation> simulation, JoinOptions options,
                                                  std::vector<Bytes> profiles = {});

    /// A moved-from session may only be assigned to or destroyed.
    SessionBase(SessionBase&& other) noexcept;
    SessionBase& operator=(SessionBase&& other) noexcept;
    /// Destroying a session that is not closed counts, for the others, as a lost connection.
    ~SessionBase();

    /// Receives, ticks and sends. Call it every frame, in every phase, with the time on a monotonic clock.
    /// `source` is asked exactly once for each tick of each local seat, while the connection lasts; it may
    /// read the session and submit commands. Returns what happened since the last update, valid until the
    /// next.
    ///
    /// If `source` throws, that tick gets a default-made input; if `approve` does, the newcomer is refused.
    /// The update is completed, as it is when `on_confirmed` or `on_simulated` throws, and then throws the
    /// exception on. The session stays usable, and the next update has the events. Any other exception closes
    /// it, with a failed `status`.
    std::span<const SessionEvent> update(std::chrono::nanoseconds now, const InputSource& source);

    // The state

    /// The state to draw, which may rest on predictions. Before a match it is the one given at creation.
    /// These three are valid until the next update or `start`.
    [[nodiscard]] const Simulation& current_simulation() const;
    /// The state one tick before that.
    [[nodiscard]] const Simulation& previous_simulation() const;
    /// The last state that no correction can change.
    [[nodiscard]] const Simulation& confirmed_simulation() const;
    /// How far the present lies from the previous state to the current one, 0 to 1.
    [[nodiscard]] Fixed fraction() const;
    /// The tick of the current state, and of the confirmed one.
    [[nodiscard]] std::uint32_t tick() const;
    [[nodiscard]] std::uint32_t confirmed_tick() const;
    /// The hash of the confirmed state.
    [[nodiscard]] std::uint64_t confirmed_hash() const;

    /// Where the session stands.
    [[nodiscard]] SessionPhase phase() const;
    /// The host's match settings, known from admission on.
    [[nodiscard]] const MatchSettings& settings() const;
    /// The host's rollback window, in ticks, known from admission on.
    [[nodiscard]] std::uint32_t rollback() const;
    /// True from a `paused` event to the `resumed` one.
    [[nodiscard]] bool paused() const;
    /// The speed, in percent.
    [[nodiscard]] std::uint32_t speed() const;
    /// The seats whose inputs, loading or return hold up the match now.
    [[nodiscard]] SeatSet waiting_for() const;

    // The peers

    /// True on the host.
    [[nodiscard]] bool is_host() const;
    /// The peer that hosts, known from admission on.
    [[nodiscard]] PeerId current_host() const;
    /// This machine's id, known from admission on.
    [[nodiscard]] PeerId local_peer() const;
    /// This machine's seats, in the order of its players.
    [[nodiscard]] std::vector<int> local_seats() const;
    /// Every machine, this one included, by ascending id. Valid until the next call that is not const.
    [[nodiscard]] std::span<const PeerInfo> peers() const;
    /// The secret, in hexadecimal, that reclaims this peer's seats; see `JoinOptions::ticket`. Empty before
    /// admission, and on a host that nobody can take over from.
    [[nodiscard]] std::string ticket() const;
    /// This machine's statistics.
    [[nodiscard]] PeerStats stats() const;
    /// Those of any peer on the host; elsewhere, only this machine's.
    [[nodiscard]] std::optional<PeerStats> stats(PeerId peer) const;

    // The lobby, before the first match and after each

    /// Tells everyone whether this peer is ready.
    Status set_ready(bool ready);
    /// Changes the encoded profile of a local seat.
    Status set_profile_bytes(int seat, ByteView profile);
    /// Host: exchanges the players of two seats, either of which may be free. Their delays go with them.
    Status swap_seats(int first, int second);
    /// Host: starts a match from `start` or, if that is null, from the save that was loaded or else the state
    /// given at creation. After an earlier match it waits, in `update`, until the players have finished that
    /// one. It fails if a player's program lacks the state's physics rules; a spectator whose program does is
    /// sent away.
    Status start_simulation(std::unique_ptr<Simulation> start);
    /// Records the running match from its confirmed tick on or, between matches, the next one. The path is
    /// checked now; the file appears when the match begins, and is closed when it ends.
    Status record(const std::filesystem::path& path, IfExists if_exists = IfExists::fail,
                  Metadata metadata = {});
    /// The same, to any output. The session fills in the options' settings and first tick.
    Status record(std::unique_ptr<Output> output, RecorderOptions options = {});

    /// Host: the running or the last match at its confirmed tick, with who sits where, as the bytes of a
    /// snapshot file for `write_file`. Metadata whose key begins with "instep." is reserved.
    [[nodiscard]] Result<Bytes> save_match(Metadata metadata = {}) const;
    /// Host: makes the next match go on from a save, also one of an older build. Its players' seats are held
    /// for them. The host's own are those of `ticket`, or else of the host that saved.
    Status load_match(const Source& save, std::string_view ticket = {});

    // During a match

    /// The last `LocalOptions::clip_seconds` of confirmed play, or as many as this peer has seen, as the
    /// bytes of a replay file: for a kill cam, through a `ReplayPlayer`. It also works once the match has
    /// ended.
    [[nodiscard]] Result<Bytes> clip() const;
    /// Submits an encoded command for a local seat. It lands in exactly one confirmed tick, after the seat's
    /// earlier ones, unless the match ends or the player leaves first. It fails beyond the limits in
    /// limits.hpp.
    Status submit_bytes(int seat, ByteView command);
    /// Fixes a seat's input delay, 0 to `max_input_delay` ticks, or with none lets it follow the round trip.
    /// The host may name any taken seat, another peer only its own.
    Status set_input_delay(int seat, std::optional<std::uint32_t> ticks);
    /// Host, or any player with `players_may_pause`: everyone stops on the same tick.
    Status pause();
    /// Ends a pause, whoever began it.
    Status resume();
    /// Host: sets the speed, `min_speed_percent` to `max_speed_percent` percent.
    Status set_speed(std::uint32_t percent);
    /// Host: ends the match after the last confirmed tick. The peers stay connected.
    Status end_match();

    // At any time

    /// Sends up to `max_message_bytes`, reliably and in order, to these peers or, with none, to all others.
    /// Messages never enter the simulation. Those in flight when a connection drops are lost.
    Status send_message(ByteView message, std::span<const PeerId> recipients = {});
    Status send_message(std::string_view message, std::span<const PeerId> recipients = {});
    /// Host: removes a peer, frees its seats and voids its ticket.
    Status kick(PeerId peer, std::string_view reason = {});
    /// Leaves in good order; on the host it ends the match for everyone. Keep updating until the phase is
    /// `closed`, which takes a round trip or two, and a few seconds if the other end is gone.
    void close();
    /// The same, except that a host in a room first hands the match to a player, if one can take over.
    void leave();
    /// Why the session is closed; nothing while it is not.
    [[nodiscard]] std::optional<CloseReason> close_reason() const;
    /// The failure that closed the session, or success if it is open or was closed in good order.
    [[nodiscard]] Status status() const;

private:
    friend bool detail::has_enough_players(const SessionBase& session);

    explicit SessionBase(std::unique_ptr<net::SessionDriver> driver);

    std::unique_ptr<net::SessionDriver> driver_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
