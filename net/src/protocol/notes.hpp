#pragma once

#include <optional>
#include <vector>

#include <instep/replay/record.hpp>

#include "channel/basics.hpp"

// The note that ends each packet of a running match. It holds what only matters while it is fresh.

namespace instep::net {

/// Drawn at random, so that a restarted host's matches are not taken for the old ones.
using MatchId = std::uint64_t;
inline constexpr MatchId no_match = 0;

/// A place in a match's confirmed stream.
struct ResumePoint {
    MatchId match = 0;
    /// How many records come before it.
    std::uint64_t records = 0;
    /// Their running hash. After a migration, two streams of one match and length may differ.
    std::uint64_t digest = 0;

    bool operator==(const ResumePoint&) const = default;
    static void fields(auto& self, auto& f) {
        f("match", self.match);
        f("records", self.records);
        f("digest", self.digest);
    }
};

/// An input that the host has but has not confirmed, and that a prediction would get wrong.
struct Hint {
    std::uint32_t tick = 0;
    std::uint8_t seat = 0;
    /// Borrowed from the note or from the host's queue.
    ByteView input;
};

struct HostNote {
    /// Which match this is about; see `Begin::tag`.
    std::uint8_t tag = 0;
    /// The host's clock, in ticks, and whether it is moving.
    double position = 0;
    bool running = false;
    std::uint32_t speed = 100;
    /// The client's hashes match up to here.
    std::uint32_t agreed_tick = 0;
    SeatSet waiting_for = 0;
    /// In tick order.
    std::vector<Hint> hints;
    /// An extra note: it may be stale, and says nothing but its tag and its hints.
    bool hints_only = false;
};

/// How far a client has got.
struct ClientNote {
    /// Which of the host's snapshots this builds on; see `Begin::epoch`.
    std::uint8_t epoch = 0;
    std::uint32_t tick = 0;
    /// The low bits of the running hash of all confirmed ticks up to there.
    std::uint32_t running_hash = 0;

    static void fields(auto& self, auto& f) {
        f("epoch", self.epoch);
        f("tick", self.tick);
        f("running_hash", self.running_hash);
    }
};

/// Leaves out the hints for the seats in `own`. Returns how far into the hints it got before the note was
/// full.
std::size_t encode_note(const HostNote& note, SeatSet own, Bytes& bytes);
/// The same for an extra note of at most `limit` bytes, with these hints in place of the note's own.
std::size_t encode_extra_note(const HostNote& note, std::span<const Hint> hints, std::size_t limit,
                              Bytes& bytes);
bool decode_note(ByteView bytes, std::size_t input_bytes, HostNote& note);

void encode_note(const ClientNote& note, Bytes& bytes);
bool decode_note(ByteView bytes, ClientNote& note);

}  // namespace instep::net
