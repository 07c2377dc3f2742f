#include "physics/assemblies.hpp"

namespace instep::test {

// Small swings have the period 2π √(I / m g l), with I the bob's inertia about its centre, plus l² times the
// reduced mass of bob and cart.
TEST_CASE("a pendulum on a cart that is locked in y follows the formula", "[rules2]") {
    const double ratio = GENERATE(0.01, 1.0, 10.0);
    CAPTURE(ratio);
    Assembly assembly(g);
    const BodyId cart = assembly.part({}, Circle{0.1_fx}, 100 / ratio, {.lock_y = true});
    const BodyId bob = assembly.part(at(2 * std::sin(0.02), -2 * std::cos(0.02)), Circle{0.1_fx}, 100);
    const JointId hinge = assembly.join({.body_a = cart, .body_b = bob});
    const auto lead = [&] { return assembly.read(bob).x - assembly.read(cart).x; };
    std::vector<double> crossings;
    for (int tick = 0; tick < 600; ++tick) {
        const double before = lead();
        assembly.step();
        if (before < 0 && lead() >= 0) {
            crossings.push_back(tick + before / (before - lead()));
        }
    }
    REQUIRE(crossings.size() > 1);
    const double period =
        (crossings.back() - crossings.front()) / 60 / static_cast<double>(crossings.size() - 1);
    CHECK(period == about(2 * half_turn * std::sqrt((0.005 + 4 / (1 + ratio)) / (2 * g)), 0.002));
    CHECK(assembly.body(cart)->position.y == 0);
    CHECK(assembly.stretch() < 0.0001);
    const double weight = to_double(assembly.mass(bob)->mass) * g;
    CHECK(to_double(assembly.joint(hinge)->force.y) == about(weight, weight / 100));
}

TEST_CASE("a chain of like links hangs rigid from a lock, and keeps its energy", "[rules2]") {
    const bool both = GENERATE(false, true);
    Assembly assembly(g);
    BodyId last = assembly.part({}, Box{1, 0.2_fx}, 1, {.lock_x = both, .lock_y = true});
    for (int link = 1; link < 8; ++link) {
        const BodyId next = assembly.part({link, 0}, Box{1, 0.2_fx});
        assembly.join({.body_a = last, .body_b = next, .anchor = at(link - 0.5, 0)});
        last = next;
    }
    const double scale = assembly.total_mass() * g * 4;
    double stretch = 0;
    for (int tick = 0; tick < 120; ++tick) {
        REQUIRE(assembly.peak_energy(1) < scale / 100);
        stretch = std::max(stretch, assembly.stretch());
    }
    CHECK(stretch < 0.002);
    CHECK(assembly.energy() > -scale / 10);
}

TEST_CASE("a piston that is locked in y follows its crank", "[rules2]") {
    Assembly assembly(g);
    const BodyId crank = assembly.part({}, Circle{1});
    const BodyId piston = assembly.part({4, 0}, Box{1, 1}, 100, {.fixed_rotation = true, .lock_y = true});
    assembly.join({.body_b = crank, .motor = Motor{3, 1'000'000}});
    assembly.join({.type = JointType::distance,
                   .body_a = crank,
                   .body_b = piston,
                   .anchor = {1, 0},
                   .anchor_b = Vec2{4, 0}});
    for (int tick = 0; tick < 150; ++tick) {
        assembly.step();
        const double angle = assembly.read(crank).angle;
        REQUIRE(assembly.read(piston).x ==
                about(std::cos(angle) + std::sqrt(9 - std::pow(std::sin(angle), 2)), 0.001));
    }
    CHECK(assembly.read(crank).spin == about(3, 0.001));
}

TEST_CASE("a net hangs from locked knots as it does from hinged ones", "[rules2]") {
    const auto sag = [](bool locked) {
        constexpr int side = 16;
        Assembly assembly(g);
        std::vector<BodyId> knots;
        for (int i = 0; i < side * side; ++i) {
            const Vec2 place{i % side, -(i / side)};
            knots.push_back(
                assembly.part(place, Circle{0.4_fx}, 1, {.linear_damping = 5, .lock_y = locked && i < side}));
            if (i % side > 0) {
                assembly.join({.body_a = knots[i - 1], .body_b = knots[i], .anchor = place - at(0.5, 0)});
            }
            if (i >= side) {
                assembly.join({.body_a = knots[i - side], .body_b = knots[i], .anchor = place + at(0, 0.5)});
            } else if (!locked) {
                assembly.join({.body_b = knots[i], .anchor = place});
            }
        }
        assembly.run(120);
        CHECK(assembly.read(knots.back()).speed() < 0.01);
        return 1 - side - assembly.read(knots.back()).y;
    };
    CHECK(sag(true) == about(sag(false), 0.005));
}

}  // namespace instep::test
