#include "host/closing_connections.hpp"

#include <algorithm>

namespace instep::net {

void ClosingConnections::add(std::unique_ptr<Connection> connection, Goodbye goodbye, bool drain, Time now,
                             std::function<void()> on_acknowledged) {
    if (connections_.size() >= max_handshakes + max_seats + max_spectators) {
        connections_.erase(connections_.begin());
    }
    const Time drain_until = drain ? now + closing_time : now;
    connections_.push_back({std::move(connection), std::move(goodbye), drain_until,
                            drain_until + 2 * closing_silence, std::move(on_acknowledged)});
}

bool ClosingConnections::receive(const Arrival& arrival, Time now) {
    const auto found = std::find_if(connections_.begin(), connections_.end(), [&](const Closing& closing) {
        return closing.connection->id() == arrival.connection;
    });
    if (found == connections_.end()) {
        return false;
    }
    if (arrival.closed) {
        connections_.erase(found);
    } else {
        found->connection->receive(arrival.bytes, now);
        if (found->on_acknowledged && found->is_acknowledged()) {
            std::exchange(found->on_acknowledged, {})();
        }
    }
    return true;
}

void ClosingConnections::update(Time now) {
    for (Closing& closing : connections_) {
        Connection& connection = *closing.connection;
        if (closing.goodbye && (connection.is_drained() || now >= closing.drain_until)) {
            send(connection, *closing.goodbye);
            closing.goodbye.reset();
        }
        connection.send_due(now);
    }
    std::erase_if(connections_, [&](const Closing& closing) {
        return closing.is_acknowledged() || now > closing.deadline ||
               closing.connection->silence(now) > closing_silence;
    });
}

}  // namespace instep::net
