#include "sample_match.hpp"

#include <instep/net/session_base.hpp>
#include <instep/net/simulated_network.hpp>
#include <instep/replay/info.hpp>

#include <set>

#include "later_games.hpp"
#include "observe.hpp"

namespace frozen {
namespace {

using instep::Bytes;
using instep::SessionBase;
using namespace std::chrono_literals;

class Party {
public:
    Party()
        : host(SessionBase::host(network_.host(), cross::outpost_game(/*rebalanced=*/true), host_options(),
                                 {instep::to_bytes(std::string("host"))})
                   .value()) {}

    void join(const std::string& name) {
        const std::size_t link = network_.add_link({.round_trip = 20ms});
        guests_.emplace(name,
                        SessionBase::join(network_.client(link), cross::outpost_game(/*rebalanced=*/true), {},
                                          {instep::to_bytes(name)})
                            .value());
        play(500ms);
        tickets[ticket_key + name] = guests_.at(name).ticket();
    }

    void crash(const std::string& name) { guests_.erase(name); }

    void play(std::chrono::milliseconds time) {
        const auto steer = [](int seat, std::uint32_t tick, std::span<std::uint8_t> input) {
            input[0] = static_cast<std::uint8_t>(tick / 7 * (seat + 1));
        };
        for (; time > 0ms; time -= 5ms) {
            network_.advance(5ms);
            host.update(network_.now(), steer);
            for (auto& [name, guest] : guests_) {
                guest.update(network_.now(), steer);
            }
        }
    }

private:
    static instep::HostOptions host_options() {
        instep::HostOptions options{.match = {.seats = 5}, .start_players = 3};
        options.timeout = 1s;
        options.seat_hold = 3s;
        return options;
    }

    instep::SimulatedNetwork network_;
    std::map<std::string, SessionBase> guests_;

public:
    SessionBase host;
    instep::Metadata tickets;
};

instep::Status check_events(const Bytes& replay) {
    using Kind = instep::StreamEvent::Kind;
    std::set<Kind> missing{Kind::join, Kind::leave, Kind::release, Kind::speed, Kind::end};
    const auto on_record = [&](std::uint32_t /*tick*/, const instep::Record& record, std::uint32_t /*hash*/) {
        for (const instep::StreamEvent& event : record.events) {
            missing.erase(event.kind);
        }
    };
    const auto info = instep::inspect_file(instep::Source::memory(replay), {.on_record = on_record});
    if (!info || info->replay.context_bytes == 0 || !missing.empty()) {
        return instep::Error{"the sample match lacks its context or one of its kinds of event"};
    }
    return {};
}

}  // namespace

instep::Result<SampleMatch> play_sample_match() {
    SampleMatch files;
    Party party;
    party.host.record(instep::memory_output(files.replay), {.keyframe_seconds = 1, .embed_context = true});
    party.join("north");
    party.join("east");
    party.crash("east");
    party.tickets.erase(std::string(ticket_key) + "east");
    party.play(6s);
    party.join("south");
    party.host.set_speed(150);
    party.join("west");
    party.crash("west");
    party.play(2s);
    files.save = party.host.save_match(party.tickets).value();
    party.host.end_match();
    party.play(500ms);
    if (const instep::Status whole = check_events(files.replay); !whole) {
        return whole.error();
    }
    return files;
}

}  // namespace frozen
