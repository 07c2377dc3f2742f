#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "protocol/messages.hpp"

namespace instep::net {

/// How long a peer that is on its way out may be silent before it is given up.
inline constexpr Time closing_silence = 1500ms;
/// The longest that each stage of closing a connection may take.
inline constexpr Time closing_time = 10s;

/// Connections that the host is done with, kept until their `Goodbye` is acknowledged. Hanging up any sooner
/// could lose it, and with it the reason or the last ticks.
class ClosingConnections {
public:
    /// With `drain`, all that is already on its way is delivered first. `on_acknowledged` runs if the
    /// `Goodbye` is known to have arrived.
    void add(std::unique_ptr<Connection> connection, Goodbye goodbye, bool drain, Time now,
             std::function<void()> on_acknowledged = {});

    /// False if the arrival is not for one of these.
    bool receive(const Arrival& arrival, Time now);

    void update(Time now);

    [[nodiscard]] bool empty() const { return connections_.empty(); }

private:
    struct Closing {
        std::unique_ptr<Connection> connection;
        /// Until it is sent.
        std::optional<Goodbye> goodbye;
        Time drain_until;
        Time deadline;
        std::function<void()> on_acknowledged;

        [[nodiscard]] bool is_acknowledged() const { return !goodbye && connection->is_drained(); }
    };

    std::vector<Closing> connections_;
};

}  // namespace instep::net
