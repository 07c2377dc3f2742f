#pragma once

#include <algorithm>

#include "party.hpp"

namespace instep::test {

/// Makes every call that only reads a session. Returns what is inconsistent among the answers, if anything.
inline std::string read_everything(const TallySession& session) {
    const SessionPhase phase = session.phase();
    const std::span<const PeerInfo> peers = session.peers();
    const auto is_self = [&](const PeerInfo& peer) { return peer.id == session.local_peer(); };
    const bool admitted = std::any_of(peers.begin(), peers.end(), is_self);
    const std::uint32_t tick = session.tick();
    const std::pair<bool, const char*> claims[] = {
        {session.current().now == tick, "the current state is of another tick"},
        {session.previous().now == tick || session.previous().now + 1 == tick,
         "the previous state is not the one before"},
        {session.confirmed().now == session.confirmed_tick(), "the confirmed state is of another tick"},
        {session.confirmed_tick() <= tick && tick <= session.confirmed_tick() + session.rollback(),
         "it predicts beyond its window"},
        {session.confirmed_hash() == session.confirmed_simulation().hash(),
         "the hash is not the confirmed state's"},
        {session.fraction() >= 0 && session.fraction() <= 1, "the fraction is out of range"},
        {session.speed() >= min_speed_percent && session.speed() <= max_speed_percent,
         "the speed is out of range"},
        {!session.paused() || phase == SessionPhase::playing || phase == SessionPhase::loading,
         "it is paused outside a match"},
        {session.waiting_for() < seat_bit(static_cast<int>(session.settings().seats)),
         "it waits for a seat that there is not"},
        {admitted == (phase != SessionPhase::connecting) || phase == SessionPhase::closed,
         "it is not among its peers"},
        {session.ticket().empty() == (session.is_host() || !admitted), "it has a ticket at the wrong time"},
        {admitted || session.local_seats().empty(), "it has seats before it is admitted"},
        {session.stats().input_delay <= max_input_delay, "the delay is out of range"},
        {session.stats(session.local_peer()) && !session.stats(9999), "it has the wrong peers' statistics"},
        {session.close_reason().has_value() == (phase == SessionPhase::closed),
         "it has a reason to be closed at the wrong time"},
        {session.status() || phase == SessionPhase::closed, "it has failed and is not closed"},
    };
    for (const auto& [holds, problem] : claims) {
        if (!holds) {
            return problem;
        }
    }
    return {};
}

}  // namespace instep::test
