#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <instep/core/result.hpp>
#include <instep/net/socket.hpp>
#include <instep/net/transport.hpp>

namespace instep {

/// The most relays that a game lists.
inline constexpr std::size_t max_relays = 16;
/// The most bytes in `RoomOptions::game`, and in `RoomOptions::text`.
inline constexpr std::size_t max_room_text_bytes = 64;
/// The most rooms that a search lists from one relay.
inline constexpr std::size_t max_listed_rooms = 240;

/// Where players meet, and how a room presents itself.
struct RoomOptions {
    /// 1 to `max_relays` of "NAME", "NAME:PORT" or a numeric address; in a browser, URLs. A host takes the
    /// nearest, and a guest asks all.
    std::vector<std::string> relays;
    /// Names the list that a public room is on and that a search reads. Add a version or a mode to keep
    /// players apart who cannot play together.
    std::string game;
    /// The room is on that list, so anyone can find its code.
    bool is_public = false;
    /// Shown on the list.
    std::string text;
    /// Use no direct route, and tell this machine's address to no other peer.
    bool relay_only = false;
    /// How long to wait for the relays at first, `min_timeout` to `max_timeout`.
    std::chrono::milliseconds timeout = std::chrono::seconds(4);
};

/// A code as it is shown, such as "K7M-X3A-9FD", from one as it was typed: case, spaces and dashes do not
/// matter. The error says why the text is no code.
[[nodiscard]] Result<std::string> parse_room_code(std::string_view text);

/// A transport for `Session::host` that opens a room. The session's `room` event has the code. If no relay
/// opens one, the session closes and says why.
[[nodiscard]] Result<std::unique_ptr<Transport>> open_room(std::unique_ptr<DatagramSocket> socket,
                                                           const RoomOptions& options);

/// A transport for `Session::join` that leads to the host of a room.
[[nodiscard]] Result<std::unique_ptr<Transport>> join_room(std::unique_ptr<DatagramSocket> socket,
                                                           std::string_view code, const RoomOptions& options);

/// A public room, as its relay lists it.
struct RoomInfo {
    /// For `join_room`.
    std::string code;
    /// A stranger's bytes: see `printable`.
    std::string text;
    /// Seats that are taken or held, and seats in all.
    std::uint32_t seats_taken = 0;
    std::uint32_t seats = 0;
    /// The entry of `RoomOptions::relays` that has it, and the round trip to there.
    std::string relay;
    std::chrono::nanoseconds relay_round_trip{};
};

/// Asks the relays for the public rooms of `RoomOptions::game`. Call `update` each frame until it is done.
class RoomSearch {
public:
    /// Lists the rooms.
    [[nodiscard]] static Result<RoomSearch> list(std::unique_ptr<DatagramSocket> socket,
                                                 const RoomOptions& options);

    /// Enters a room with this many free seats, or opens a public one if there is none. Of several players
    /// who do so at once, one opens and the others join.
    [[nodiscard]] static Result<RoomSearch> join_or_open(std::unique_ptr<DatagramSocket> socket,
                                                         const RoomOptions& options, std::uint32_t seats = 1);

    RoomSearch(RoomSearch&& other) noexcept;
    RoomSearch& operator=(RoomSearch&& other) noexcept;
    ~RoomSearch();

    /// True once the search is over. `now` is the time of a monotonic clock.
    bool update(std::chrono::nanoseconds now);

    /// Why the search has failed. A list fails only if no relay gave one.
    [[nodiscard]] VoidResult status() const;

    /// After `list`: the rooms of the nearest relay first, and of those the oldest first.
    [[nodiscard]] std::span<const RoomInfo> rooms() const;

    /// After `join_or_open`: true if this peer opened the room, and so must host.
    [[nodiscard]] bool is_host() const;

    /// After `join_or_open`, once: the transport for `Session::host` or `Session::join`. Otherwise null.
    [[nodiscard]] std::unique_ptr<Transport> take_transport();

private:
    struct State;
    explicit RoomSearch(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
