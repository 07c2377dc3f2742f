#pragma once

#include <optional>
#include <string>

#include <instep/net/events.hpp>
#include <instep/net/transport.hpp>

#include "channel/basics.hpp"

namespace instep::net {

/// How long a relay keeps a room for its host after each renewal. A relay that has just started gives no room
/// to a successor for as long.
inline constexpr Time lease_time = 1500ms;

/// The most bytes in a room's credentials.
inline constexpr std::size_t max_credential_bytes = 1024;

/// What a transport last learnt of its room. Times are on the clock of `Transport::receive`.
struct RoomStatus {
    /// As it is read aloud. Empty until the relay has opened the room or let this peer in.
    std::string code;
    /// Rises with each change of host, and never falls. 0 until the relay has answered.
    std::uint32_t epoch = 0;
    /// The relay has named this peer the host of `epoch`, and this peer has not given the room up.
    bool is_host = false;
    /// The host before gave the room away with `hand_over`, so it has stopped confirming.
    bool handed_over = false;
    /// On the host: the relay gives the room to nobody else before this time. It counts from the sending of
    /// the renewal that was answered, less a tenth of `lease_time` for the drift of the clocks.
    Time lease_until = Time::min();
    /// On the host: rises each time that the relay had forgotten the room, and took this peer's word for it.
    std::uint32_t reclaims = 0;
    /// Set if the room cannot be opened or entered, which closes the session. Never set once `code` is.
    std::optional<CloseReason> failure;
    std::string failure_text;
    /// The relay has left a request unanswered for a whole lease.
    bool is_relay_silent = false;
};

/// How a session talks to the room that its transport is in; see `Transport::room`. No call blocks, and the
/// transport repeats each request until the relay has answered.
///
/// `Transport::connect` leads to whoever is the host at the time, on a transport that has hosted as well.
/// While `is_host` holds, new connections arrive as on any host. A change of host ends no connection; the
/// session does that. `address` and `address_key` name the guest, never the relay.
class RoomLink {
public:
    RoomLink() = default;
    RoomLink(const RoomLink&) = delete;
    RoomLink& operator=(const RoomLink&) = delete;
    virtual ~RoomLink() = default;

    [[nodiscard]] virtual const RoomStatus& status() const = 0;
    /// False while a connection goes through the relay.
    [[nodiscard]] virtual bool is_direct(ConnectionId connection) const = 0;
    /// True if both ends reach the relay over streams, so that a loss is rare.
    [[nodiscard]] virtual bool is_reliable(ConnectionId /*connection*/) const { return false; }

    /// Host, once there is a `code`: all that a successor needs to claim the room and list it as before, even
    /// from a relay that has forgotten it. It is a secret, and the same for as long as the room lasts.
    [[nodiscard]] virtual Bytes credentials() const = 0;
    /// Host: the seats for the relay's list. Called in every update.
    virtual void set_seats(std::uint32_t taken, std::uint32_t all) = 0;

    /// Guest: comes with the host's credentials when the session is admitted, before any claim or hand-over.
    virtual void set_credentials(ByteView credentials) = 0;
    /// Guest: starts or stops asking to be the host of the next epoch. The relay grants that to one guest,
    /// once the lease has run out. Called in every update.
    virtual void set_claiming(bool claiming) = 0;

    /// Host: gives the room at once to the guest behind a connection, which may be closed right after. From
    /// this call on `is_host` is false. If the guest is not in the room, the lease just runs out.
    virtual void hand_over(ConnectionId successor) = 0;
    /// Host: stops renewing the lease, and is a guest from now on. The room stays for a successor.
    virtual void resign() = 0;
    /// Host: ends the room for everyone.
    virtual void close_room() = 0;
};

}  // namespace instep::net
