#include <instep/net/session_base.hpp>
#include <instep/replay/hash.hpp>
#include <instep/replay/snapshot.hpp>

#include "later_games.hpp"
#include "observe.hpp"

namespace frozen {
namespace {

using instep::SessionBase;

std::string seating_of(const SessionBase& session) {
    std::map<int, std::string> seats;
    for (const instep::PeerInfo& peer : session.peers()) {
        for (const instep::SeatInfo& seat : peer.seats) {
            seats[seat.seat] = peer.connected ? "host" : instep::hash_text(instep::hash_bytes(seat.profile));
        }
    }
    std::string text;
    for (const auto& [seat, who] : seats) {
        text.append(text.empty() ? "" : ", ").append(std::to_string(seat)).append(" ").append(who);
    }
    return text;
}

// Hosts the save alone, as the owner of a ticket or else as its last host, and plays on for a second.
instep::Result<std::string> resume(const std::string& path, const instep::FileHeader& header,
                                   const std::string& ticket) {
    instep::HostOptions options{.match = header.settings, .manual_start = true};
    options.match.last_tick = header.tick + header.settings.tick_rate;
    auto session = SessionBase::host(nullptr, cross::any_game_named(header.identity.game), options);
    if (!session) {
        return session.error();
    }
    instep::Status status = session->load_match(path, ticket);
    const std::string seating = seating_of(*session);
    status = status ? session->start_simulation(nullptr) : status;
    if (!status) {
        return status.error();
    }
    for (int frame = 0; frame < 200; ++frame) {
        session->update(std::chrono::milliseconds(10 * frame), [](int, std::uint32_t, auto) {});
    }
    return seating + "; tick " + std::to_string(session->confirmed_tick()) + " " +
           instep::hash_text(session->confirmed_hash());
}

}  // namespace

instep::Result<Observations> observe_save(const std::string& path) {
    const auto file = instep::read_snapshot(path);
    if (!file) {
        return file.error();
    }
    std::map<std::string, std::string> tickets{{"no ticket", ""}};
    for (const auto& [key, value] : file->header.metadata) {
        if (key.starts_with(ticket_key)) {
            tickets[key] = value;
        }
    }
    Observations found;
    for (const auto& [name, ticket] : tickets) {
        const auto outcome = resume(path, file->header, ticket);
        if (!outcome) {
            return outcome.error();
        }
        found["resumed with " + name] = *outcome;
    }
    return found;
}

}  // namespace frozen
