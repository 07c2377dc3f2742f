#pragma once

#include "play/peer_state.hpp"
#include "play/timeline.hpp"
#include "protocol/messages.hpp"

namespace instep::net {

/// A client's part in finding a desync: it answers the host's two questions, and takes the report.
class DesyncResponder {
public:
    /// Tells the host the first tick on which this peer differs from the query's hashes, and keeps that
    /// state.
    void answer(const HashQuery& query, const Timeline& timeline, Connection& connection);
    /// Sends the state that was kept, once.
    void answer(const StateQuery& query, Connection& connection);
    void forget_state() { state_.reset(); }

    /// Publishes a report, unless it is none or is beyond the limits. Neither is a reason to leave the match.
    void accept(ReportFile report, PeerState& peer);

private:
    std::unique_ptr<Simulation> state_;
    std::uint32_t tick_ = 0;
    std::uint8_t epoch_ = 0;
    std::size_t report_bytes_ = 0;
    bool has_warned_ = false;
};

}  // namespace instep::net
