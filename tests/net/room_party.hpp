#pragma once

#include <deque>

#include "channel/room_link.hpp"
#include "internet.hpp"

namespace instep::test {

/// A room transport with a stand-in for its session, which sends a numbered packet on each connection in each
/// frame.
struct RoomPeer {
    Internet::Node node = 0;
    /// Null after a crash, and during a search.
    std::unique_ptr<Transport> transport;
    std::optional<RoomSearch> search;
    /// What it tells the relay while it hosts.
    std::uint32_t seats = 4;
    /// False sends packets that look like those of a handshake.
    bool seals = true;

    std::vector<ConnectionId> connections;
    /// The connections that have ever come to it, and those that the other end has closed.
    int accepted = 0;
    int lost = 0;
    std::uint64_t packets = 0;
    std::uint64_t repeats = 0;
    std::optional<net::Time> heard_at;
    /// The longest time between two packets.
    net::Time longest_gap{};

    std::uint32_t sent = 0;
    std::map<std::pair<ConnectionId, std::uint32_t>, int> seen;

    [[nodiscard]] net::RoomLink& room() const { return *transport->room(); }
    [[nodiscard]] const net::RoomStatus& status() const { return room().status(); }
    [[nodiscard]] bool is_direct() const {
        return !connections.empty() && room().is_direct(connections.back());
    }
    [[nodiscard]] bool has_lease(net::Time now) const { return transport && now < status().lease_until; }

    void dial();
    void update(net::Time now);
};

/// A relay, and peers that meet on it.
class RoomParty {
public:
    static constexpr NodeOptions home{.nat = Nat::cone};
    static constexpr NodeOptions mobile{.nat = Nat::symmetric};
    static constexpr net::Time frame = std::chrono::milliseconds(10);

    explicit RoomParty(const RelayOptions& limits = {}, std::uint64_t seed = 1);
    RoomParty(const RoomParty&) = delete;
    RoomParty& operator=(const RoomParty&) = delete;
    /// The peers say goodbye when what a tap refers to may be gone.
    ~RoomParty() { internet.tap({}); }

    /// These three return at once.
    RoomPeer& start_host(const NodeOptions& node = home);
    RoomPeer& start_guest(std::string_view code, const NodeOptions& node = home);
    RoomPeer& start_search(const NodeOptions& node = home, std::uint32_t seats = 1);
    /// Runs until the room is open or refused.
    RoomPeer& host(const NodeOptions& node = home);
    /// Runs until the guest hears the host or is refused, and gives it the credentials as a session would.
    RoomPeer& join(const RoomPeer& host, const NodeOptions& node = home);
    RoomSearch list();

    void crash(RoomPeer& peer);
    void run(net::Time duration);
    /// How long it took, or `never` if the limit came first.
    net::Time run_until(const std::function<bool()>& done, net::Time limit = std::chrono::seconds(10));
    static constexpr net::Time never = std::chrono::hours(1);

    Internet internet;
    Internet::Node relay;
    /// For those who start from now on.
    RoomOptions options;
    std::deque<RoomPeer> peers;
    /// Runs after each frame.
    std::function<void()> watch;
};

/// True if packets cross both ways within a quarter of a second.
bool talk(RoomParty& party, const RoomPeer& a, const RoomPeer& b);

}  // namespace instep::test
