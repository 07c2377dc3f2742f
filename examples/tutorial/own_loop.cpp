#include "sumo.hpp"

#include <instep/net/session.hpp>

#include <iostream>

using namespace instep;

int main() {
    const HostOptions options{.match = {.seats = 1, .last_tick = 300}};
    auto session = Session<Sumo>::offline(options, {.game = Sumo::create({})}).value();
    const auto read_input = [] { return Sumo::Input{.push = 1}; };

    for (std::chrono::milliseconds now{0}; session.phase() != SessionPhase::finished;
         now += std::chrono::milliseconds(7)) {
        for (const SessionEvent& event : session.update(now, read_input)) {
            if (event.kind == SessionEvent::Kind::joined) {
                std::cout << "player " << *event.seat << " joined\n";
            }
        }
        // Draw here, session.fraction() of the way from session.previous() to session.current().
    }
    std::cout << "falls: " << session.confirmed().wrestlers.at(0).falls << '\n';
}
