#include "physics/chaos.hpp"
#include "physics/stage.hpp"
#include "step/engine.hpp"

#include <instep/replay/hash.hpp>

#include <algorithm>
#include <cstdlib>
#include <set>

namespace instep::test {
namespace {

constexpr int chaos_ticks = 300;

/// A world and the chaos that it suffers. Odd seeds are wild.
struct Run {
    Chaos chaos;
    World world;

    explicit Run(std::uint64_t seed, Vec2 origin = {})
        : chaos(seed, seed % 2 == 1, origin), world(chaos.begin()) {}

    void advance() {
        chaos.meddle(world);
        world.step();
    }
};

/// Runs a seed twice, with `vary(run)` before every tick of the second, and requires equal hashes.
template <class Vary>
void require_invisible(const Vary& vary) {
    for (std::uint64_t seed = 0; seed < seed_count(16); ++seed) {
        Run plain(seed);
        Run varied(seed);
        for (int tick = 0; tick < chaos_ticks; ++tick) {
            plain.advance();
            varied.chaos.meddle(varied.world);
            vary(varied.world, tick);
            varied.world.step();
            if (hash_of(plain.world) != hash_of(varied.world) ||
                plain.world.events() != varied.world.events()) {
                FAIL("seed " << seed << " differs at tick " << tick);
            }
        }
        SUCCEED();
    }
}

/// Checks that pairs begin and end in turn.
template <class Event, class Key>
void track(std::set<Key>& open, const std::vector<Event>& ended, const std::vector<Event>& begun,
           Key (*key)(const Event&)) {
    for (const Event& event : ended) {
        REQUIRE(open.erase(key(event)) == 1);
    }
    for (const Event& event : begun) {
        REQUIRE(open.insert(key(event)).second);
    }
}

using IdPair = std::pair<ShapeId, ShapeId>;

IdPair ordered_ids(const ShapePair& pair) {
    return {std::min(pair.shape_a, pair.shape_b), std::max(pair.shape_a, pair.shape_b)};
}

IdPair sensor_ids(const SensorEvent& event) {
    return {event.sensor, event.visitor};
}

}  // namespace

TEST_CASE("restoring from bytes, before or after edits, changes no later hash") {
    require_invisible([](World& world, int tick) {
        if (tick % 50 < 20) {
            const Bytes bytes = to_bytes(world);
            const std::uint64_t hash = hash_of(world);
            world = must(from_bytes<World>(bytes));
            REQUIRE((hash_of(world) == hash && to_bytes(world) == bytes));
        }
    });
}

TEST_CASE("a rollback leaves no trace") {
    World saved;
    require_invisible([&](World& world, int tick) {
        if (tick % 7 == 0) {
            saved = world;
            Chaos stray(static_cast<std::uint64_t>(tick), false);
            for (int i = 0; i < 3; ++i) {
                stray.meddle(world);
                world.step();
                static_cast<void>(hash_of(world));
            }
            world = saved;
        }
    });
}

TEST_CASE("the portable kernel gives the bits of the fastest") {
    require_invisible([](World& world, int /*tick*/) { must(world.set_kernel(Kernel::portable)); });
    World world;
    CHECK(world.kernel() == best_kernel());
    CHECK_FALSE((world.set_kernel(Kernel::avx2).ok() && world.set_kernel(Kernel::neon).ok()));
}

TEST_CASE("the broad phase's margin changes no hash") {
    const Fixed margin = GENERATE(0_fx, 1.5_fx);
    require_invisible([&](World& world, int /*tick*/) {
        physics::model_of(world).broad.fat_margin = physics::to<20>(margin);
    });
}

TEST_CASE("moving the whole scene changes no relative position") {
    const Vec2 away{20000 + Fixed::epsilon(), -17000.3_fx};
    // A run ends once a body flies so far that its twin might reach the edge of the world.
    std::uint64_t compared = 0;
    for (std::uint64_t seed = 0; seed < seed_count(16); ++seed) {
        Run home(seed);
        Run abroad(seed, away);
        const auto near_edge = [&](BodyId id) { return length(home.world.body(id)->position) > 8000; };
        for (int tick = 0; tick < chaos_ticks && std::ranges::none_of(home.world.bodies(), near_edge);
             ++tick) {
            home.advance();
            abroad.advance();
            ++compared;
            for (const BodyId id : home.world.bodies()) {
                const BodyState here = *home.world.body(id);
                const BodyState there = must(abroad.world.body(id));
                if (there.position - away != here.position || there.rotation != here.rotation) {
                    FAIL("seed " << seed << " differs at tick " << tick << " in body " << id.index);
                }
            }
        }
    }
    CHECK(compared >= seed_count(16) * chaos_ticks * 3 / 4);
}

TEST_CASE("contacts stay strictly ordered and well coloured, and events come in pairs") {
    std::size_t slept = 0;
    for (std::uint64_t seed = 0; seed < seed_count(16); ++seed) {
        CAPTURE(seed);
        Run run(seed);
        std::set<IdPair> touching;
        std::set<IdPair> sensed;
        for (int tick = 0; tick < chaos_ticks; ++tick) {
            run.advance();
            const physics::ContactSet& contacts = physics::state_of(run.world).contacts;
            REQUIRE(std::ranges::adjacent_find(contacts.states, std::greater_equal{},
                                               &physics::ContactState::key) == contacts.states.end());
            std::set<std::pair<std::uint32_t, int>> taken;
            for (std::size_t i = 0; i < contacts.states.size(); ++i) {
                for (const std::uint32_t body : {contacts.sims[i].body_a, contacts.sims[i].body_b}) {
                    const std::uint8_t colour = contacts.states[i].colour;
                    if (physics::model_of(run.world).bodies.sims[body].dynamic &&
                        !physics::overflows(colour) && !taken.emplace(body, colour).second) {
                        FAIL("a body has a colour twice at tick " << tick);
                    }
                }
            }
            const Events& events = run.world.events();
            track(touching, events.contact_end, events.contact_begin, ordered_ids);
            track(sensed, events.sensor_leave, events.sensor_enter, sensor_ids);
            REQUIRE(std::ranges::is_sorted(events.contact_begin, {}, ordered_ids));
        }
        CHECK(touching.size() ==
              static_cast<std::size_t>(std::ranges::count(run.world.contacts(), true, &Contact::touching)));
        slept += physics::model_of(run.world).broad.sleepers.size();
    }
    CHECK(slept > 0);
}

TEST_CASE("locks, exclusions and disabling hold whatever happens", "[rules2]") {
    std::size_t restrained = 0;
    for (std::uint64_t seed = 0; seed < seed_count(16); ++seed) {
        Run run(seed);
        for (int tick = 0; tick < chaos_ticks; ++tick) {
            run.chaos.meddle(run.world);
            const World before = run.world;
            run.world.step();
            bool held = true;
            for (const BodyId id : before.bodies()) {
                const BodyState then = *before.body(id);
                const BodyState now = *run.world.body(id);
                const bool inside = max(abs(now.position.x), abs(now.position.y)) < limits::max_coordinate;
                const bool keeps_x = !then.enabled || (then.lock_x && inside);
                const bool keeps_y = !then.enabled || (then.lock_y && inside);
                held = held && (!keeps_x || now.center.x == then.center.x) &&
                       (!keeps_y || now.center.y == then.center.y);
                restrained += keeps_x || keeps_y ? 1 : 0;
            }
            for (const Contact& contact : run.world.contacts()) {
                const auto [a, b] = std::pair(contact.pair.body_a, contact.pair.body_b);
                held = held && run.world.body(a)->enabled && run.world.body(b)->enabled &&
                       !std::ranges::binary_search(run.world.excluded(a), b);
            }
            if (!held) {
                FAIL("seed " << seed << " fails at tick " << tick);
            }
        }
    }
    CHECK(restrained > seed_count(16) * chaos_ticks);
}

TEST_CASE("a damaged snapshot is refused with a reason, or loads and steps") {
    Random random(5);
    int refused = 0;
    int loaded = 0;
    for (std::uint64_t seed = 0; seed < seed_count(16); ++seed) {
        Run run(seed);
        for (int tick = 0; tick < 140; ++tick) {
            run.advance();
        }
        const Bytes whole = to_bytes(run.world);
        for (int attempt = 0; attempt < 100; ++attempt) {
            Bytes bytes = whole;
            const std::uint32_t place = random.below(static_cast<std::uint32_t>(bytes.size()));
            bytes[place] ^= static_cast<std::uint8_t>(1U << random.below(8));
            Result<World> world = from_bytes<World>(bytes);
            REQUIRE(world.ok() == world.error().message.empty());
            ++(world ? loaded : refused);
            for (int tick = 0; world && tick < 3; ++tick) {
                static_cast<void>(world->contacts());
                world->step();
            }
        }
        CHECK_FALSE(from_bytes<World>(ByteView(whole).first(whole.size() - 1)).ok());
    }
    CHECK(refused > 100);
    CHECK(loaded > 100);
}

}  // namespace instep::test
