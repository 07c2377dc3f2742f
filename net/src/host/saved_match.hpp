#pragma once

#include <instep/replay/snapshot.hpp>

#include "protocol/peers.hpp"

// A saved match is a snapshot file with the seats in its metadata. docs/formats.md gives the bytes.

namespace instep::net {

/// A machine that had players in a saved match.
struct SavedPeer {
    Token ticket_digest{};
    bool is_host = false;
    /// Seats, with their profiles.
    std::vector<std::pair<std::uint8_t, Bytes>> seats;

    static void fields(auto& self, auto& f) {
        f("ticket_digest", self.ticket_digest);
        f("is_host", self.is_host);
        f("seats", self.seats);
    }
};

struct SavedSeats {
    /// As the game knows them: the seats that have a player, and those whose player has dropped.
    SeatSet playing = 0;
    SeatSet held = 0;
    std::vector<SavedPeer> peers;

    static void fields(auto& self, auto& f) {
        f("playing", self.playing);
        f("held", self.held);
        f("peers", self.peers);
    }
};

struct SavedMatch {
    std::unique_ptr<Simulation> state;
    std::uint32_t tick = 0;
    SavedSeats seats;
};

Result<Bytes> encode_saved_match(const Simulation& state, SnapshotOptions options, const SavedSeats& seats);

/// Fails unless a session of this game and these settings can go on with it. Any snapshot will do, as a match
/// without players.
Result<SavedMatch> read_saved_match(const Source& source, const Simulation& game,
                                    const MatchSettings& settings);

}  // namespace instep::net
