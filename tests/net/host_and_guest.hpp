#pragma once

#include "party.hpp"

namespace instep::test {

/// Two sessions of any games on one simulated link, for the tests that `Party` and its one game do not fit.
template <class Game, class GuestGame = Game>
class HostAndGuest {
public:
    HostAndGuest(const HostOptions& options, SessionSetup<Game> setup, const LinkOptions& link = good_link,
                 const JoinOptions& join_options = {}, SessionSetup<GuestGame> guest_setup = {})
        : host(Session<Game>::host(network.host(), options, std::move(setup)).value()),
          guest(Session<GuestGame>::join(network.client(network.add_link(link)), join_options,
                                         std::move(guest_setup))
                    .value()) {}

    /// False if the limit came first.
    bool run_until(const std::function<bool()>& done, Duration limit = 60s) {
        for (const Duration end = network.now() + limit; !done(); network.advance(frame)) {
            if (network.now() >= end) {
                return false;
            }
            remember(host.update(network.now()), at_host);
            remember(guest.update(network.now()), at_guest);
        }
        return true;
    }

    void run(Duration duration) {
        run_until([] { return false; }, duration);
    }

    SimulatedNetwork network;
    Session<Game> host;
    Session<GuestGame> guest;
    Duration frame = 16'666'667ns;
    /// Only their events are used.
    Machine at_host;
    Machine at_guest;

private:
    static void remember(std::span<const SessionEvent> events, Machine& machine) {
        machine.events.insert(machine.events.end(), events.begin(), events.end());
    }
};

}  // namespace instep::test
