// Two players count together over service_transport.hpp, through an outage that is longer than their timeout.
// The exit status is 0 if the guest came back and both reached the same sum.

#include <iostream>

#include <instep/net/session.hpp>

#include "service_transport.hpp"

struct Count {
    static constexpr std::string_view name = "count/1";

    struct Input {
        std::uint8_t add = 0;

        static void fields(auto& self, auto& f) { f("add", self.add); }
    };

    std::uint32_t sum = 0;

    static void fields(auto& self, auto& f) { f("sum", self.sum); }

    void tick(instep::Tick<Input>& tick) {
        for (const auto& player : tick.players()) {
            sum += player.input.add;
        }
    }
};

int main() {
    using namespace std::chrono_literals;
    using Session = instep::Session<Count>;
    constexpr Account host_account = 1001;
    constexpr Account guest_account = 1002;
    constexpr std::uint32_t ticks = 600;

    Service service;
    Session host = Session::host(std::make_unique<ServiceTransport>(service, host_account),
                                 {.match = {.seats = 2, .last_tick = ticks}, .timeout = 2s})
                       .value();
    Session guest =
        Session::join(std::make_unique<ServiceTransport>(service, guest_account, host_account)).value();

    bool came_back = false;
    for (auto now = 0ms; now < 60s && guest.phase() != instep::SessionPhase::finished; now += 16ms) {
        service.down = now > 3s && now < 6s;
        host.update(now, [] { return Count::Input{1}; });
        for (const instep::SessionEvent& event : guest.update(now, [] { return Count::Input{1}; })) {
            came_back = came_back || event.kind == instep::SessionEvent::Kind::reconnected;
        }
    }
    const std::uint32_t sum = guest.confirmed().sum;
    std::cout << "the host counted " << host.confirmed().sum << ", and the guest " << sum << '\n';
    return came_back && guest.confirmed_tick() == ticks && sum > ticks && sum == host.confirmed().sum ? 0 : 1;
}
