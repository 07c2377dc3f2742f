// Run it with the name of one test.

#include "brawler.hpp"

#include <instep/core/views.hpp>
#include <instep/net/session.hpp>
#include <instep/net/testing.hpp>
#include <instep/replay/verify.hpp>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <iostream>

namespace {

using namespace brawler;
using namespace std::chrono_literals;
using Session = instep::Session<Game>;

constexpr auto frame = 16'666'667ns;
constexpr instep::LinkOptions wifi{.round_trip = 160ms, .jitter = 15ms, .loss = 0.05};

void expect(bool holds, std::string_view what) {
    std::cout << (holds ? "ok: " : "FAILED: ") << what << '\n';
    if (!holds) {
        std::exit(1);
    }
}

void expect(const instep::CheckResult& result) {
    expect(result.passed, result.message);
}

Game first_state() {
    return Game::create({}, {}).value();
}

const instep::BotOptions<Game> four_bots{.ticks = 900, .players = 4, .input = std::mem_fn(&Game::bot)};

/// Bots on a lossy link, the first of them the host.
struct Party {
    explicit Party(const instep::HostOptions& options) {
        peers.push_back(Session::host(network.host(), options, {first_state(), {}, {{"Ann"}}}).value());
    }

    Session& join(const std::string& name, const instep::JoinOptions& options = {}) {
        auto transport = network.client(network.add_link(wifi));
        Session& guest =
            peers.emplace_back(Session::join(std::move(transport), options, {.profiles = {{name}}}).value());
        run_until([&] { return guest.phase() != instep::SessionPhase::connecting; });
        return guest;
    }

    void run_until(const std::function<bool()>& done) {
        for (const auto end = network.now() + 120s; !done(); network.advance(frame)) {
            if (network.now() > end) {
                expect(false, "the match goes on");
            }
            for (Session& peer : peers) {
                peer.update(network.now(), [&](int seat, std::uint32_t tick) {
                    instep::Random random(tick / 8 * 64 + seat);
                    return peer.current().bot(seat, random);
                });
            }
        }
    }

    instep::SimulatedNetwork network;
    std::deque<Session> peers;
};

void mechanics() {
    Game game = first_state();
    const Balance balance;
    std::uint32_t now = 0;
    const auto play = [&](std::uint32_t ticks, Game::Input input) {
        for (const std::uint32_t end = now + ticks; now < end; ++now) {
            const std::array<instep::Player<Game::Input, Game::Profile>, 2> players{
                {{.seat = 0, .joined = now == 0, .input = input}, {.seat = 1, .joined = now == 0}}};
            instep::Tick<Game> tick({.number = now + 1, .players = players, .context = &balance});
            game.tick(tick);
        }
    };
    const auto place = [&](std::uint8_t seat, Vec2 position) {
        game.fighters[seat].character.teleport(game.world, position);
    };
    play(1, {});
    place(0, {4, 0.9_fx});
    place(1, {8, 0.9_fx});
    play(20, {.shoot = true});
    expect(game.fighters[1].health == 100 - balance.arrow_damage, "an arrow hurts");
    expect(game.world.joints(game.fighters[1].character.body()).size() == 1, "and sticks");

    const auto floor_at = [&](Vec2 spot) {
        return cast_ray(game.world, spot, {spot.x, -9}, {.dynamic_bodies = false}).value().point.y;
    };
    place(0, {-9, 0.9_fx});
    play(20, {});
    play(1, {.aim = -1, .throw_grenade = true});
    play(balance.fuse - 1, {});
    Vec2 grenade;
    for (const auto [id, projectile] : game.projectiles) {
        grenade = projectile.kind == Projectile::Kind::grenade ? game.world.body(projectile.body)->position
                                                               : grenade;
    }
    expect(grenade.y - floor_at(grenade) < 0.5_fx, "a grenade comes down");
    play(1, {});
    expect(abs(grenade.y - floor_at(grenade) - balance.crater_radius) < 0.05_fx, "and digs its crater");

    place(0, {0.3_fx, 4});
    play(180, {.aim = 1});
    expect(game.fighters[0].character.position().y > 2, "a fighter hangs on the rope");
    play(90, {});
    expect(game.fighters[0].character.position().y < 0.5_fx, "and lets go");
}

void lossy_link() {
    expect(instep::sync_test(first_state(), four_bots));
    expect(instep::network_test(first_state(), four_bots, {.link = wifi}));
}

/// What a guest sees, with and without views.
void views() {
    instep::BodyViews smooth({.unique_tags = true});
    const auto observe = [&](const instep::Simulation& before, const instep::Simulation& after,
                             std::uint32_t tick) {
        smooth.observe(instep::game_of<Game>(before).world, instep::game_of<Game>(after).world, tick);
    };
    Party party({.match = {.seats = 4}, .input_delay = 0, .rollback = 16});
    party.join("Bob");
    party.join("Cy");
    const Session& guest = party.join("Di", {.local = {.on_simulated = observe}});

    std::map<std::uint64_t, std::uint64_t> tag_of_view;
    std::map<BodyId, std::uint64_t> tag_of_handle;
    std::map<std::uint64_t, std::pair<Vec2, Vec2>> last_places;
    int wrong_views = 0;
    int wrong_handles = 0;
    Fixed raw_jump;
    Fixed smooth_jump;
    party.run_until([&] {
        const instep::World& world = guest.current().world;
        decltype(last_places) places;
        for (const auto& view :
             smooth.update(guest.previous().world, world, guest.tick(), guest.fraction(), frame)) {
            const instep::BodyState body = *world.body(view.body);
            if (body.tag == 0) {
                continue;
            }
            wrong_views += tag_of_view.try_emplace(view.id, body.tag).first->second != body.tag ? 1 : 0;
            wrong_handles += std::exchange(tag_of_handle.try_emplace(view.body, body.tag).first->second,
                                           body.tag) != body.tag
                                 ? 1
                                 : 0;
            places[view.id] = {body.position, view.position};
            if (const auto last = last_places.find(view.id);
                last != last_places.end() && body.fixed_rotation) {
                // What is left of a fighter's move when its speed is taken off.
                const Fixed stride = length(body.velocity) / 60;
                raw_jump = max(raw_jump, distance(last->second.first, body.position) - stride);
                smooth_jump = max(smooth_jump, distance(last->second.second, view.position) - stride);
            }
        }
        last_places = std::move(places);
        return guest.tick() >= 1800 || guest.phase() == instep::SessionPhase::finished;
    });
    expect(wrong_handles > 0, "a handle named another body " + std::to_string(wrong_handles) + " times");
    expect(wrong_views == 0, "a view never did, among " + std::to_string(tag_of_view.size()));
    expect(smooth_jump < raw_jump / 2, "fighters jumped by up to " + to_string(raw_jump) +
                                           " m in a frame, and their views by " + to_string(smooth_jump));
}

void resume() {
    const instep::HostOptions options{.match = {.seats = 3}, .rollback = 8};
    Party first(options);
    first.join("Bob");
    const std::string cys_ticket = first.join("Cy").ticket();
    const Session& host = first.peers[0];
    std::uint32_t blast_at = 0;
    first.run_until([&] {
        for (const auto [id, projectile] : host.confirmed().projectiles) {
            blast_at = projectile.kind == Projectile::Kind::grenade ? projectile.ends_at : blast_at;
        }
        return blast_at != 0;
    });
    const auto save = instep::Source::memory(host.save_match().value());

    Party second(options);
    Session& new_host = second.peers[0];
    expect(new_host.load_match(save).ok(), "the save loads");
    expect(second.join("Cyril", {.ticket = cys_ticket}).local_seats().at(0) == 2,
           "Cy is known by the ticket");
    expect(second.join("Bob").local_seats().at(0) == 1, "Bob is known by his name");
    const auto is_ticking = [&] {
        bool found = false;
        for (const auto [id, projectile] : new_host.confirmed().projectiles) {
            found = found || (projectile.kind == Projectile::Kind::grenade && projectile.ends_at == blast_at);
        }
        return found;
    };
    second.run_until(is_ticking);
    expect(new_host.confirmed_hash() == host.confirmed_hash(), "the match goes on from the save");
    second.run_until(std::not_fn(is_ticking));
    expect(new_host.confirmed_tick() - blast_at < 8, "the grenade goes off on its tick");
    second.run_until([&] { return new_host.stats().agreed_tick > blast_at + 120; });
    expect(new_host.stats().desyncs == 0 && new_host.confirmed().fighters.at(2).name == "Cy",
           "all stay in step");
}

void balance_change() {
    instep::Bytes file;
    Party party({.match = {.seats = 2, .last_tick = 900}, .rollback = 8});
    expect(party.peers[0].record(instep::memory_output(file), {.embed_context = true}).ok(), "it records");
    party.join("Bob");
    party.run_until([&] { return party.peers[0].phase() == instep::SessionPhase::finished; });
    const auto replay = instep::Source::memory(file);

    const Balance patched{.arrow_damage = 34};
    const auto game = instep::make_simulation<Game>({}, {.context = &patched});
    expect(!verify_replay(replay, *game), "the patched game refuses the replay as it is");
    const auto verified = verify_replay(replay, *game, {.use_embedded_context = true}).value();
    expect(verified.complete && verified.hash == party.peers[0].confirmed_hash(),
           "it verifies with its own balance");
}

}  // namespace

int main(int argc, char** argv) {
    const std::map<std::string_view, void (*)()> tests{{"mechanics", mechanics},
                                                       {"lossy_link", lossy_link},
                                                       {"views", views},
                                                       {"resume", resume},
                                                       {"balance_change", balance_change}};
    const auto test = tests.find(argc == 2 ? argv[1] : "");
    expect(test != tests.end(), "the argument names a test");
    test->second();
}
