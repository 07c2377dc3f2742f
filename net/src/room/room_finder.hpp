#pragma once

#include "room/relay_client.hpp"

namespace instep::net::relay {

struct Goal {
    enum class Kind : std::uint8_t { open, join, join_or_open, list };

    Kind kind = Kind::open;
    /// For `join`.
    Code code = 0;
    /// For `join_or_open`.
    std::uint32_t seats = 0;
};

/// A place in a room, just gained.
struct Entry {
    RelayClient relay;
    RoomState state;
    /// Only if this peer opened the room.
    std::optional<Credentials> credentials;
};

/// Asks a game's relays until it is in a room, has their lists, or has failed at all of them.
class RoomFinder {
public:
    RoomFinder(DatagramSocket& socket, const KeyPair& keys, const RoomOptions& options, Goal goal);
    RoomFinder(const RoomFinder&) = delete;
    RoomFinder& operator=(const RoomFinder&) = delete;
    ~RoomFinder();

    /// Times start at 0.
    void update(Time now);
    std::optional<Entry> receive(const Datagram& datagram, Time now);

    /// True once no relay is left to ask.
    [[nodiscard]] bool is_over() const;
    /// What each relay said, if it is over and none gave what was asked for.
    [[nodiscard]] std::optional<Failure> failure() const;
    [[nodiscard]] std::vector<RoomInfo> rooms() const;

private:
    struct Candidate {
        RelayClient relay;
        std::optional<Failure> failure;
        Time asked_at = long_ago;
        /// It has no open room.
        bool searched = false;
        /// It does not know the room yet.
        bool starting = false;
        std::uint64_t cursor = 0;
        std::vector<RoomInfo> rooms;
        bool listed = false;

        [[nodiscard]] bool is_done() const { return failure || listed; }
        [[nodiscard]] bool is_ready() const { return !is_done() && relay.links() != 0; }
    };

    void choose(Time now);
    [[nodiscard]] Request question(const Candidate& candidate) const;
    void on_refusal(Candidate& candidate, const Refusal& refusal);
    static void on_page(Candidate& candidate, const Page& page);

    Goal goal_;
    bool hidden_;
    Time timeout_;
    Time waited_{};
    Time updated_at_{};
    Credentials credentials_;
    std::vector<Candidate> candidates_;
    std::optional<Time> first_link_at_;
    /// The one relay that is asked to open a room or to find one.
    Candidate* chosen_ = nullptr;
    bool may_open_ = false;
};

}  // namespace instep::net::relay
