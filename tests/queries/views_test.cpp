#include "support/catch.hpp"

#include <instep/core/convert.hpp>
#include <instep/core/draw.hpp>
#include <instep/core/views.hpp>

#include <cmath>
#include <functional>
#include <set>

namespace instep::test {
namespace {

constexpr std::chrono::nanoseconds frame_time{16'666'667};

BodyId add_ball(World& world, Vec2 position, Vec2 velocity = {}, std::uint64_t tag = 0) {
    return *world.create_body({.position = position,
                               .velocity = velocity,
                               .tag = tag,
                               .shapes = {{.geometry = Circle{0.1_fx}, .filter = {.mask = 0}}}});
}

/// A world for each tick, as a session keeps them, and the views of the last.
struct History {
    using Edit = std::function<void(World&, std::uint32_t tick)>;

    explicit History(const ViewOptions& options = {}) : views(options) {
        worlds.push_back(*World::create({.gravity = {}, .rules = newest_rules}));
    }

    /// Simulates the ticks from `first` to `last`, in place of all from `first` on.
    void play(std::uint32_t first, std::uint32_t last, const Edit& edit = {}) {
        worlds.resize(first);
        for (std::uint32_t tick = first; tick <= last; ++tick) {
            World next = worlds.back();
            if (edit) {
                edit(next, tick);
            }
            next.step();
            worlds.push_back(next);
            views.observe(worlds[tick - 1], next, tick);
        }
    }

    std::span<const BodyView> show(Fixed fraction = 1, std::chrono::nanoseconds elapsed = {}) {
        const auto tick = static_cast<std::uint32_t>(worlds.size() - 1);
        return views.update(worlds[tick - 1], worlds[tick], tick, fraction, elapsed);
    }

    std::uint64_t id_of_tag(std::uint64_t tag) {
        for (const BodyView& view : show()) {
            if (worlds.back().body(view.body)->tag == tag) {
                return view.id;
            }
        }
        return 0;
    }

    std::vector<World> worlds;
    BodyViews views;
};

History::Edit on(std::uint32_t when, std::function<void(World&)> edit) {
    return [when, edit = std::move(edit)](World& world, std::uint32_t tick) {
        if (tick == when) {
            edit(world);
        }
    };
}

Approx within_a_millimetre(double value) {
    return Approx(value).margin(0.001);
}

}  // namespace

TEST_CASE("a view goes on from where it was, and its error decays at any frame rate", "[rules2]") {
    for (const int frames : {1, 6, 30}) {
        History history;
        const BodyId runner = add_ball(history.worlds[0], {}, {12, 0});
        history.play(1, 20);
        CHECK(to_double(history.show(0.5_fx)[0].position.x) == within_a_millimetre(12 * 19.5 / 60));

        // It had turned round after tick 10, and two more ticks are due.
        history.play(11, 22, on(11, [&](World& world) {
                         world.set_velocity(runner, {-12, 0});
                         world.set_angular_velocity(runner, 6);
                     }));
        const double error = 24 * 9.5 / 60;
        CHECK(to_double(history.show()[0].position.x) == within_a_millimetre(-0.4 + error));
        CHECK(to_double(history.show()[0].angle) == within_a_millimetre(6 * 2.5 / 60));
        for (int frame = 0; frame < frames; ++frame) {
            history.show(1, 6 * frame_time / frames);
        }
        CHECK(to_double(history.show()[0].position.x) == within_a_millimetre(-0.4 + error / std::exp(1.0)));
        for (int frame = 0; frame < 120; ++frame) {
            history.show(1, frame_time);
        }
        CHECK(history.show()[0].position == history.worlds.back().body(runner)->position);
    }
}

TEST_CASE("a teleport is sharp, whether it is played, found by a rollback or undone by one", "[rules2]") {
    History history;
    const BodyId ball = add_ball(history.worlds[0], {}, {6, 0});
    const auto leap = [&](World& world) { world.set_position(ball, {0, 2}); };
    history.play(1, 10, on(10, leap));
    CHECK(history.show(0.25_fx)[0].position.y == 2);
    history.play(8, 10);
    CHECK(history.show()[0].position.y == 0);
    history.play(11, 30);
    history.show();
    history.play(25, 30, on(26, leap));
    CHECK(history.show()[0].position == history.worlds.back().body(ball)->position);

    History fast;
    add_ball(fast.worlds[0], {}, {300, 0});
    fast.play(1, 2);
    CHECK(to_double(fast.show(0.5_fx)[0].position.x) == within_a_millimetre(7.5));
}

TEST_CASE("predictions that a pause takes back are blended away too", "[rules2]") {
    History history;
    add_ball(history.worlds[0], {}, {6, 0});
    history.play(1, 20);
    history.show();
    history.worlds.resize(11);
    CHECK(to_double(history.show()[0].position.x) == within_a_millimetre(2));
    CHECK(to_double(history.show(1, 120 * frame_time)[0].position.x) == within_a_millimetre(1));
}

TEST_CASE("a view stays with its body when a rollback gives the handle to another", "[rules2]") {
    History history;
    BodyId mine;
    const auto shoot = [&](World& world) { mine = add_ball(world, {}, {20, 0}); };
    history.play(1, 10, on(8, shoot));
    const BodyView before = history.show()[0];

    // Someone beside it had shot the other way, a tick earlier.
    history.play(7, 10, [&](World& world, std::uint32_t tick) {
        if (tick == 7) {
            add_ball(world, {0.1_fx, 0}, {-20, 0});
        } else if (tick == 8) {
            shoot(world);
        }
    });
    history.show();
    REQUIRE(mine != before.body);
    CHECK(history.views.find(mine)->id == before.id);
    CHECK(history.views.find(before.body)->id != before.id);
    CHECK(history.views.find(before.body)->position.x < 0);
}

TEST_CASE("a body that is made again elsewhere is the same only by a unique tag", "[rules2]") {
    for (const bool unique_tags : {false, true}) {
        History history({.unique_tags = unique_tags});
        history.play(1, 20, on(8, [](World& world) { add_ball(world, {}, {}, 7); }));
        const std::uint64_t id = history.id_of_tag(7);
        history.play(5, 20, on(15, [](World& world) { add_ball(world, {3, 0}, {}, 7); }));
        CHECK((history.id_of_tag(7) == id) == unique_tags);
        CHECK(history.show()[0].position.x == (unique_tags ? 0 : 3));
    }
}

TEST_CASE("a body whose destruction is undone has its view again", "[rules2]") {
    History history;
    const BodyId crate = add_ball(history.worlds[0], {}, {}, 1);
    history.play(1, 125);
    const std::uint64_t id = history.id_of_tag(1);
    history.play(126, 135, on(127, [&](World& world) {
                     world.destroy_body(crate);
                     add_ball(world, {}, {}, 2);
                 }));
    CHECK(history.id_of_tag(1) == 0);
    CHECK(history.views.find(crate) == nullptr);
    history.play(126, 135);
    CHECK(history.id_of_tag(1) == id);
    CHECK(history.show().size() == 1);
}

TEST_CASE("no id is given twice, to a new world or after a reset", "[rules2]") {
    History history;
    add_ball(history.worlds[0], {});
    const World first = history.worlds[0];
    history.play(1, 5);
    std::set<std::uint64_t> ids{history.show()[0].id};
    history.play(6, 6, [&](World& world, std::uint32_t /*tick*/) { world = first; });
    ids.insert(history.show()[0].id);
    history.views.reset();
    ids.insert(history.show()[0].id);
    CHECK(ids.size() == 3);
}

TEST_CASE("a world is drawn where its views are", "[rules2]") {
    struct Dots : Drawer {
        void line(Vec2 /*from*/, Vec2 /*to*/, const DrawStyle& /*style*/) override {}
        void solid(std::span<const Vec2> corners, Fixed /*radius*/, const DrawStyle& /*style*/) override {
            centers.push_back(corners[0]);
        }
        std::vector<Vec2> centers;
    };
    History history;
    // Its origin swings round its centre of mass.
    const BodyId wheel = *history.worlds[0].create_body(
        {.angular_velocity = 30, .shapes = {{.geometry = Circle{0.5_fx}, .offset = {2, 0}}}});
    history.play(1, 2);
    const BodyView view = history.show(0.5_fx)[0];
    CHECK(to_double(view.angle) == within_a_millimetre(0.75));
    CHECK(to_double(view.position.y) == within_a_millimetre(-2 * std::sin(0.75)));
    history.play(1, 2, on(1, [&](World& world) { world.set_velocity(wheel, {0, 90}); }));
    history.show(0.5_fx);
    Dots dots;
    draw(history.worlds.back(), dots, {.view = Bounds{{1, -1}, {3, 1}}, .views = &history.views});
    REQUIRE(dots.centers.size() == 1);
    CHECK(to_double(distance(dots.centers[0], {2, 0})) == within_a_millimetre(0));
}

}  // namespace instep::test
