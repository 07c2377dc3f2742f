// A host, a guest and a spectator play two matches of hill.hpp over UDP on this machine. Each holds a
// session and drives it from an ordinary loop. The exit status is 0 if all three saw the same.

#include <chrono>
#include <iostream>
#include <thread>

#include <instep/core/random.hpp>
#include <instep/net/session.hpp>
#include <instep/net/udp.hpp>
#include <instep/replay/text.hpp>

#include "hill.hpp"

namespace {

using namespace std::chrono_literals;
using Session = instep::Session<Hill>;
using Kind = instep::SessionEvent::Kind;

constexpr std::size_t matches_to_play = 2;

/// One machine, with a bot at the keyboard.
class Machine {
public:
    Machine(std::string name, Session session, std::uint64_t seed)
        : name_(std::move(name)), session_(std::move(session)), random_(seed) {
        check(session_.set_ready(true));
    }

    /// What a game does once a frame, before it draws.
    void frame(std::chrono::nanoseconds now) {
        for (const instep::SessionEvent& event : session_.update(now)) {
            handle(event, now);
        }
        if (session_.is_host()) {
            run_lobby();
        }
        if (session_.phase() == instep::SessionPhase::playing && !session_.local_seats().empty()) {
            play(now);
        }
    }

    [[nodiscard]] bool is_closed() const { return session_.phase() == instep::SessionPhase::closed; }

    /// True if it saw every match end as the host did, and a pause and some chat on the way.
    [[nodiscard]] bool agrees_with(const Machine& host) const {
        return !failed_ && endings_.size() == matches_to_play && endings_ == host.endings_ && pauses_ == 1 &&
               heard_ > 0;
    }

private:
    void say(const std::string& text) const { std::cout << "[" << name_ << "] " << text << "\n"; }

    void check(const instep::Status& status) {
        if (!status) {
            say("error: " + status.error().message);
            failed_ = true;
        }
    }

    void handle(const instep::SessionEvent& event, std::chrono::nanoseconds now) {
        switch (event.kind) {
            case Kind::admitted:
                check(session_.send_message("good luck from " + name_));
                break;
            case Kind::message:
                // Chat is a stranger's bytes, so it is escaped before it reaches a terminal.
                say("hears: " + instep::printable(std::string(event.data.begin(), event.data.end())));
                ++heard_;
                break;
            case Kind::started:
                next_order_tick_ = 0;
                if (session_.is_host()) {
                    check(session_.set_speed(300));
                    check(session_.send_message("match " + std::to_string(endings_.size() + 1) + " is on"));
                }
                break;
            case Kind::paused:
                say("paused after tick " + std::to_string(event.tick));
                ++pauses_;
                resume_at_ = wants_break_ ? std::optional(now + 200ms) : std::nullopt;
                break;
            case Kind::finished:
                finish(event);
                break;
            case Kind::desync:
                check(instep::Error{event.text});
                break;
            case Kind::closed:
                check(session_.status());
                break;
            default:
                break;
        }
    }

    void finish(const instep::SessionEvent& event) {
        // Who won is read from the confirmed state, never from a predicted one.
        const Hill& game = session_.confirmed();
        say((game.winner ? instep::printable(game.armies[*game.winner].name) : "nobody") + " wins on tick " +
            std::to_string(event.tick) + ", hash " + instep::hash_text(event.hash));
        endings_.push_back(event.hash);
        if (endings_.size() < matches_to_play) {
            check(session_.set_ready(true));
        } else if (session_.is_host()) {
            session_.close();
        }
    }

    void run_lobby() {
        const std::span<const instep::PeerInfo> peers = session_.peers();
        const bool waits = session_.phase() == instep::SessionPhase::lobby ||
                           session_.phase() == instep::SessionPhase::finished;
        if (waits && peers.size() == 3 &&
            std::all_of(peers.begin(), peers.end(), [](const auto& peer) { return peer.ready; })) {
            // The players change sides, and the hill moves, for each match.
            check(session_.swap_seats(0, 1));
            check(session_.start({.hill = {0, random_.between(-10, 10)}}));
        }
    }

    void play(std::chrono::nanoseconds now) {
        if (resume_at_ && now >= *resume_at_) {
            resume_at_.reset();
            check(session_.resume());
        }
        if (!session_.is_host() && !wants_break_ && session_.tick() >= 15) {
            wants_break_ = true;
            check(session_.pause());
        }
        const Hill& game = session_.current();
        const int seat = session_.local_seats().front();
        if (session_.tick() < next_order_tick_ || seat >= std::ssize(game.armies)) {
            return;
        }
        next_order_tick_ = session_.tick() + 10;
        Hill::Command order{.target =
                                game.hill + instep::Vec2{random_.between(-5, 5), random_.between(-5, 5)}};
        for (std::size_t unit = 0; unit < game.armies[seat].units.size(); ++unit) {
            if (random_.below(3) == 0) {
                order.units.push_back(static_cast<std::uint16_t>(unit));
            }
        }
        check(session_.submit(seat, order));
    }

    std::string name_;
    Session session_;
    instep::Random random_;
    std::uint32_t next_order_tick_ = 0;
    bool wants_break_ = false;
    std::optional<std::chrono::nanoseconds> resume_at_;
    std::vector<std::uint64_t> endings_;
    int pauses_ = 0;
    int heard_ = 0;
    bool failed_ = false;
};

instep::Status approve(const instep::PeerInfo& newcomer) {
    for (const instep::SeatInfo& seat : newcomer.seats) {
        if (Session::profile(seat).name.empty()) {
            return instep::Error{"a player needs a name"};
        }
    }
    return {};
}

instep::Result<Session> join(std::uint16_t port, const std::vector<Hill::Profile>& players,
                             const Hill::Context& balance) {
    auto transport = instep::udp_connect("127.0.0.1", port);
    if (!transport) {
        return transport.error();
    }
    return Session::join(std::move(*transport), {.local_players = static_cast<std::uint32_t>(players.size())},
                         {.game_options = {.context = &balance}, .profiles = players});
}

}  // namespace

int main() {
    const Hill::Context balance;
    auto listener = instep::udp_listen({.address = "127.0.0.1", .port = 0});
    if (!listener) {
        std::cerr << listener.error().message << "\n";
        return 1;
    }
    auto host = Session::host(std::move(listener->transport),
                              {.match = {.tick_rate = 20, .seats = 2},
                               .manual_start = true,
                               .players_may_pause = true,
                               .approve = approve},
                              {.game_options = {.context = &balance}, .profiles = {{"Red"}}});
    auto guest = join(listener->port, {{"Blue"}}, balance);
    auto spectator = join(listener->port, {}, balance);
    if (!host || !guest || !spectator) {
        std::cerr << host.error().message << guest.error().message << spectator.error().message << "\n";
        return 1;
    }

    std::array machines{Machine("host", std::move(*host), 1), Machine("guest", std::move(*guest), 2),
                        Machine("spectator", std::move(*spectator), 3)};
    while (!std::all_of(machines.begin(), machines.end(),
                        [](const Machine& machine) { return machine.is_closed(); })) {
        for (Machine& machine : machines) {
            machine.frame(std::chrono::steady_clock::now().time_since_epoch());
        }
        std::this_thread::sleep_for(4ms);
    }
    const bool agreed = std::all_of(machines.begin(), machines.end(),
                                    [&](const Machine& machine) { return machine.agrees_with(machines[0]); });
    std::cout << (agreed ? "all three agree\n" : "something went wrong\n");
    return agreed ? 0 : 1;
}
