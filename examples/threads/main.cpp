// Steps a world alone, on Instep's pool and on a job system of its own. Then it plays a match between a host
// with the pool and a client without. It fails if any of them disagree.
#include "async_jobs.hpp"
#include "avalanche.hpp"

#include <instep/net/session.hpp>
#include <instep/net/simulated_network.hpp>
#include <instep/replay/hash.hpp>

#include <iostream>

namespace {

bool worlds_agree(instep::JobSystem& jobs) {
    instep::World world = make_heap();
    instep::World alone = world;
    for (int tick = 0; tick < 20; ++tick) {
        world.parallel_step(jobs);
        alone.step();
    }
    std::cout << instep::hash_text(instep::hash_of(world)) << " on " << jobs.thread_count() << " threads\n";
    return instep::hash_of(world) == instep::hash_of(alone);
}

bool peers_agree(instep::JobSystem& jobs) {
    using Session = instep::Session<Avalanche>;
    constexpr std::uint32_t ticks = 30;
    instep::SimulatedNetwork network;
    const instep::HostOptions options{.start_players = 2, .rollback = 4};
    const Avalanche::Context context{.jobs = &jobs};
    auto host = Session::host(network.host(), options, {.game_options = {.context = &context}}).value();
    auto client = Session::join(network.client(network.add_link())).value();
    const auto read_input = [](int /*seat*/, std::uint32_t tick) {
        return Avalanche::Input{static_cast<std::int8_t>(tick % 100)};
    };
    for (int frame = 0; frame < 600 && client.stats().agreed_tick < ticks; ++frame) {
        network.advance(std::chrono::milliseconds(16));
        host.update(network.now(), read_input);
        client.update(network.now(), read_input);
    }
    std::cout << "the client agrees with the host up to tick " << client.stats().agreed_tick << '\n';
    return client.stats().agreed_tick >= ticks && client.stats().desyncs == 0;
}

}  // namespace

int main() {
    const std::unique_ptr<instep::JobSystem> pool = instep::create_thread_pool(2).value();
    AsyncJobs own;
    return worlds_agree(*pool) && worlds_agree(own) && peers_agree(*pool) ? 0 : 1;
}
