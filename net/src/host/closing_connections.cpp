#include "host/closing_connections.hpp"

#include <algorithm>

namespace instep::net {

void ClosingConnections::add(std::unique_ptr<Connection> connection, Goodbye goodbye, bool drain, Time now) {
    if (parting_.size() >= max_handshakes + max_seats + max_spectators) {
        parting_.erase(parting_.begin());
    }
    const Time drain_until = drain ? now + parting_time : now;
    parting_.push_back(
        {std::move(connection), std::move(goodbye), drain_until, drain_until + 2 * parting_silence});
}

bool ClosingConnections::receive(const Arrival& arrival, Time now) {
    const auto found = std::find_if(parting_.begin(), parting_.end(), [&](const Parting& parting) {
        return parting.connection->id() == arrival.connection;
    });
    if (found == parting_.end()) {
        return false;
    }
    if (arrival.closed) {
        parting_.erase(found);
    } else {
        found->connection->receive(arrival.bytes, now);
    }
    return true;
}

void ClosingConnections::update(Time now) {
    for (Parting& parting : parting_) {
        Connection& connection = *parting.connection;
        if (parting.goodbye && (connection.is_drained() || now >= parting.drain_until)) {
            send(connection, *parting.goodbye);
            parting.goodbye.reset();
        }
        connection.send_due(now);
    }
    std::erase_if(parting_, [&](const Parting& parting) {
        return (!parting.goodbye && parting.connection->is_drained()) || now > parting.deadline ||
               parting.connection->silence(now) > parting_silence;
    });
}

}  // namespace instep::net
