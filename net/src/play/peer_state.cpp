#include "play/peer_state.hpp"

#include <algorithm>

namespace instep::net {
namespace {

// Several peers and several runs may share a folder, so the name says whose it is and is never reused.
Result<std::filesystem::path> write_report(const std::filesystem::path& folder, const std::string& stem,
                                           ByteView file) {
    constexpr int max_namesakes = 10'000;
    for (int copy = 1; copy <= max_namesakes; ++copy) {
        const std::string name = std::string(stem)
                                     .append(copy == 1 ? "" : "-")
                                     .append(copy == 1 ? "" : std::to_string(copy))
                                     .append(".isd");
        std::filesystem::path path = (folder / name).lexically_normal();
        std::error_code ignored;
        if (std::filesystem::exists(path, ignored)) {
            continue;
        }
        if (const Status written = write_file(path, file); !written) {
            return written.error();
        }
        return path;
    }
    return Error{"the folder already has " + std::to_string(max_namesakes) + " reports named " + stem};
}

}  // namespace

PeerState::PeerState(std::unique_ptr<Simulation> first_state, LocalOptions local_options)
    : game(std::move(first_state)),
      identity(game->identity()),
      default_input(game->default_input()),
      options(std::move(local_options)) {}

const PeerInfo* PeerState::find_peer(PeerId peer) const {
    const auto found = std::partition_point(peers.begin(), peers.end(),
                                            [&](const PeerInfo& info) { return info.id < peer; });
    return found != peers.end() && found->id == peer ? &*found : nullptr;
}

void PeerState::update_peer(const PeerInfo& peer) {
    const auto place = std::partition_point(peers.begin(), peers.end(),
                                            [&](const PeerInfo& info) { return info.id < peer.id; });
    if (place == peers.end() || place->id != peer.id) {
        peers.insert(place, peer);
        events.push_back(
            {.kind = SessionEvent::Kind::peer_arrived, .peer = peer.id, .seat = first_seat(peer)});
    } else if (*place != peer) {
        *place = peer;
        events.push_back(
            {.kind = SessionEvent::Kind::peer_changed, .peer = peer.id, .seat = first_seat(peer)});
    }
}

void PeerState::remove_peer(PeerId peer, CloseReason reason, std::string text) {
    if (const PeerInfo* gone = find_peer(peer)) {
        events.push_back({.kind = SessionEvent::Kind::peer_gone,
                          .peer = peer,
                          .seat = first_seat(*gone),
                          .close_reason = reason,
                          .text = std::move(text)});
        std::erase_if(peers, [&](const PeerInfo& info) { return info.id == peer; });
    }
}

void PeerState::announce_host(std::uint32_t tick) {
    events.push_back({.kind = SessionEvent::Kind::migrated,
                      .tick = tick,
                      .peer = host,
                      .seat = first_seat(*find_peer(host))});
}

void PeerState::publish_report(std::uint32_t tick, PeerId odd_peer, Bytes file) {
    ++reports;
    SessionEvent event{.kind = SessionEvent::Kind::report, .tick = tick, .peer = odd_peer};
    if (options.report_folder) {
        const std::string stem = "desync-tick" + std::to_string(tick) + "-peer" + std::to_string(odd_peer) +
                                 (id == host ? "-host" : "");
        if (const auto path = write_report(*options.report_folder, stem, file)) {
            const std::u8string name = path->u8string();
            event.text.assign(name.begin(), name.end());
        } else {
            warn("the desync report was not written: " + path.error().message);
        }
    }
    event.data = std::move(file);
    events.push_back(std::move(event));
}

void add_link_stats(const Connection& connection, PeerStats& stats) {
    const LinkMeter& meter = connection.meter();
    stats.round_trip = meter.has_round_trip() ? meter.round_trip() : Time{};
    stats.jitter = meter.jitter();
    stats.loss = meter.loss();
    stats.bytes_sent += connection.bytes_sent();
    stats.bytes_received += connection.bytes_received();
}

SeatSet seats_of(const PeerInfo& peer) {
    SeatSet seats = 0;
    for (const SeatInfo& seat : peer.seats) {
        seats |= seat_bit(seat.seat);
    }
    return seats;
}

std::optional<int> first_seat(const PeerInfo& peer) {
    return peer.seats.empty() ? std::nullopt : std::optional(peer.seats.front().seat);
}

bool have_same_profiles(const PeerInfo& first, const PeerInfo& second) {
    return std::equal(first.seats.begin(), first.seats.end(), second.seats.begin(), second.seats.end(),
                      [](const SeatInfo& a, const SeatInfo& b) { return a.profile == b.profile; });
}

bool has_own_profile(const PeerInfo& peer, const Simulation& game) {
    return std::any_of(
        peer.seats.begin(), peer.seats.end(),
        [usual = game.default_profile()](const SeatInfo& seat) { return seat.profile != usual; });
}

}  // namespace instep::net
