#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <instep/net/options.hpp>

#include "play/effect_ledger.hpp"
#include "play/recording.hpp"
#include "protocol/to_client.hpp"

namespace instep::net {

/// What a host and a client both have for as long as the session lasts. Its parts point to each other, so it
/// stays where it is.
struct PeerState {
    PeerState(std::unique_ptr<Simulation> first_state, LocalOptions local_options);
    PeerState(const PeerState&) = delete;
    PeerState& operator=(const PeerState&) = delete;
    ~PeerState() = default;

    /// Null if there is no such peer.
    [[nodiscard]] const PeerInfo* find_peer(PeerId peer) const;
    /// Adds or changes an entry of `peers`, with an event if that is news.
    void update_peer(const PeerInfo& peer);
    void remove_peer(PeerId peer, CloseReason reason, std::string text);

    void warn(std::string text) {
        events.push_back({.kind = SessionEvent::Kind::warning, .text = std::move(text)});
    }

    /// Emits `migrated` for the present host, where no stream does.
    void announce_host(std::uint32_t tick);

    /// Writes a desync report, if there is a folder for it, and announces it.
    void publish_report(std::uint32_t tick, PeerId odd_peer, Bytes file);

    std::unique_ptr<Simulation> game;
    Identity identity;
    Bytes default_input;
    LocalOptions options;
    SessionConfig config;
    /// This peer, and the one that hosts.
    PeerId id = host_peer;
    PeerId host = host_peer;
    std::vector<PeerInfo> peers;
    std::vector<SessionEvent> events;
    EffectLedger effects{events};
    Recording recording{events};
    /// The figures that do not come from a connection.
    PeerStats stats;
    std::uint32_t reports = 0;
};

/// Fills in the round trip and the loss, and adds the traffic.
void add_link_stats(const Connection& connection, PeerStats& stats);

/// The seats of a peer.
SeatSet seats_of(const PeerInfo& peer);

/// The first of them, if any.
std::optional<int> first_seat(const PeerInfo& peer);

/// Whether two peers have as many players, with the same profiles.
bool have_same_profiles(const PeerInfo& first, const PeerInfo& second);

/// Whether a player of this peer has a profile that is not the default one.
bool has_own_profile(const PeerInfo& peer, const Simulation& game);

}  // namespace instep::net
