#include "host/saved_match.hpp"

#include "protocol/checks.hpp"
#include "protocol/hex.hpp"
#include "protocol/to_client.hpp"

namespace instep::net {
namespace {

constexpr const char* seats_key = "instep.seats";

Result<SavedSeats> read_seats(const Metadata& metadata) {
    const auto found = metadata.find(seats_key);
    if (found == metadata.end()) {
        return SavedSeats{};
    }
    const std::optional<Bytes> bytes = from_hex(found->second);
    if (!bytes) {
        return Error{"they are not hexadecimal"};
    }
    return from_bytes<SavedSeats>(*bytes);
}

Status check_seats(const SavedSeats& saved, std::uint32_t seats) {
    SeatSet unowned = saved.playing | saved.held;
    if ((saved.playing & saved.held) != 0 || (unowned & ~(~SeatSet{0} >> (max_seats - seats))) != 0) {
        return Error{"a seat is beyond the match's, or is both played and held"};
    }
    for (const SavedPeer& peer : saved.peers) {
        if (Status status =
                check_range("the number of a peer's seats", std::ssize(peer.seats), 1, max_local_players);
            !status) {
            return status;
        }
        for (const auto& [seat, profile] : peer.seats) {
            if (seat >= seats || (unowned & seat_bit(seat)) == 0) {
                return Error{"seat " + std::to_string(seat) + " is free, or has two owners"};
            }
            unowned &= ~seat_bit(seat);
        }
    }
    return {};
}

Status check_same(std::string_view what, std::uint32_t saved, std::uint32_t own) {
    if (saved == own) {
        return {};
    }
    return Error{std::string(what) + " is " + std::to_string(saved) + " in the save, and " +
                 std::to_string(own) + " in this session"};
}

Status check_header(const FileHeader& header, const MatchSettings& settings) {
    if (settings.last_tick != 0 && settings.last_tick <= header.tick) {
        return Error{"it was saved on tick " + std::to_string(header.tick) +
                     ", and this session's last tick is " + std::to_string(settings.last_tick)};
    }
    return first_failure({check_range("its tick", header.tick, 0, max_first_tick),
                          check_same("the tick rate", header.settings.tick_rate, settings.tick_rate),
                          check_same("the number of seats", header.settings.seats, settings.seats)});
}

}  // namespace

Result<Bytes> encode_saved_match(const Simulation& state, SnapshotOptions options, const SavedSeats& seats) {
    options.metadata[seats_key] = to_hex(to_bytes(seats));
    return encode_snapshot(state, options);
}

Result<SavedMatch> read_saved_match(const Source& source, const Simulation& game,
                                    const MatchSettings& settings) {
    std::unique_ptr<Simulation> state = game.clone();
    const Result<FileHeader> header = load_snapshot(source, *state, {.migrate = true});
    if (!header) {
        return header.error();
    }
    if (const Status fits = check_header(*header, settings); !fits) {
        return Error{source.name() + ": " + fits.error().message};
    }
    Result<SavedSeats> seats = read_seats(header->metadata);
    if (const Status sound = seats ? check_seats(*seats, settings.seats) : seats.error(); !sound) {
        return Error{source.name() + ": its seats are damaged: " + sound.error().message};
    }
    for (SavedPeer& peer : seats->peers) {
        for (auto& [seat, profile] : peer.seats) {
            // A patch may have changed what a profile is.
            profile = check_profile(game, profile) ? profile : game.default_profile();
        }
    }
    return SavedMatch{std::move(state), header->tick, std::move(*seats)};
}

}  // namespace instep::net
