#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <instep/net/transport.hpp>

namespace instep {

namespace detail {
class SimulatedWires;
}

/// How the link between one client and the host misbehaves. Each direction suffers separately.
struct LinkOptions {
    /// The time there and back.
    std::chrono::nanoseconds round_trip{};
    /// Each packet is up to this much earlier or later, which also reorders packets.
    std::chrono::nanoseconds jitter{};
    /// The chance, 0 to 1, that a packet is lost.
    double loss = 0;
    /// The chance, 0 to 1, that a packet arrives twice.
    double duplicates = 0;
    /// The chance, 0 to 1, that a packet starts a burst in which all are lost.
    double bursts = 0;
    /// How long such a burst lasts.
    std::chrono::nanoseconds burst_length = std::chrono::milliseconds(100);
    /// The capacity in bytes a second; 0 is unlimited. Packets queue for it, for a second at most.
    std::uint32_t bytes_per_second = 0;
    /// How much faster the client's clock runs than the host's: 0.01 is 1%. Between -0.5 and 0.5.
    double clock_drift = 0;
    /// The largest packet, from `min_packet_bytes` to `max_packet_bytes`.
    std::size_t packet_limit = max_packet_bytes;
};

/// What has been put on a link, lost or not, with the 10 bytes a packet that ENet would add.
struct LinkTraffic {
    /// Bytes from the client.
    std::uint64_t bytes_up = 0;
    /// Bytes from the host.
    std::uint64_t bytes_down = 0;
};

/// A host and its clients in one process and in simulated time. An hour's match takes seconds, and the same
/// seed and calls give the same run. Links are numbered from 0 in the order of `add_link`; a call with
/// another number does nothing. Transports may outlive the network.
class SimulatedNetwork {
public:
    /// A network with no links yet, at time 0.
    explicit SimulatedNetwork(std::uint64_t seed = 1);

    /// The host's end, for `Session::host`. Make one at a time.
    [[nodiscard]] std::unique_ptr<Transport> host();

    /// Adds a link to the host and returns its number.
    std::size_t add_link(const LinkOptions& options = {});

    /// The client's end of a link, for `Session::join`. For a crash, `cut` the link and destroy the session.
    [[nodiscard]] std::unique_ptr<Transport> client(std::size_t link);

    /// Changes a link from now on.
    void set_link(std::size_t link, const LinkOptions& options);

    /// Loses everything sent on a link, both ways, for this long from now.
    void cut(std::size_t link, std::chrono::nanoseconds duration);

    /// Lets time pass.
    void advance(std::chrono::nanoseconds duration);

    /// The time on the host's clock, for its `update`.
    [[nodiscard]] std::chrono::nanoseconds now() const;

    /// The time on the drifting clock of a link's client, for its `update`.
    [[nodiscard]] std::chrono::nanoseconds now(std::size_t link) const;

    /// The traffic of a link so far.
    [[nodiscard]] LinkTraffic traffic(std::size_t link) const;

private:
    std::shared_ptr<detail::SimulatedWires> wires_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
