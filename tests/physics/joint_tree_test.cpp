// Free trees of hinges, which have a solver of their own while they are calm. A joint that can break is never
// given to it, so the same tree with such joints shows what the general solver does.
#include "physics/assemblies.hpp"

#include <instep/core/random.hpp>

namespace instep::test {
namespace {

struct TreeDef {
    std::uint64_t seed = 0;
    /// Whether it has springs and motors that turn, or only brakes and limits.
    bool is_driven = false;
    bool is_general = false;
    Vec2 position;
    Vec2 velocity;
    Fixed spin;
};

/// Limbs of a few sizes and densities, each hinged to an earlier one, all moving as one body.
void add_tree(Assembly& assembly, const TreeDef& tree) {
    Random random(tree.seed);
    const Fixed size = std::array{0.25_fx, 0.5_fx, 1_fx}[random.below(3)];
    const std::uint32_t count = 6 + random.below(8);
    std::vector<std::pair<BodyId, Vec2>> limbs;
    for (std::uint32_t index = 0; index < count; ++index) {
        const auto [parent, from] =
            index == 0 ? std::pair<BodyId, Vec2>{} : limbs[random.below(std::min(index, 4U))];
        const Vec2 place = from + Rotation::from(random.angle()).direction() * size;
        const Box box{size * random.between(0.6_fx, 1.2_fx), size * random.between(0.3_fx, 0.6_fx)};
        const BodyDef moving{.angle = random.between(-3_fx, 3_fx),
                             .velocity = tree.velocity + perpendicular(place) * tree.spin,
                             .angular_velocity = tree.spin};
        const BodyId limb = assembly.part(tree.position + place, box, 1 + random.below(4), moving);
        limbs.emplace_back(limb, place);
        if (index == 0) {
            continue;
        }
        JointDef def{.body_a = parent, .body_b = limb, .anchor = tree.position + (from + place) / 2};
        if (random.below(2) == 0) {
            std::swap(def.body_a, def.body_b);
        }
        if (random.below(3) != 0) {
            def.limits = JointLimits{-random.unit() / 2, random.unit() / 2};
        }
        if (index == 1 || random.below(2) == 0) {
            const Wide torque = assembly.mass(limb)->inertia * (1 << random.below(10));
            def.motor = Motor{tree.is_driven ? random.between(-4_fx, 4_fx) : 0, torque};
        }
        if (tree.is_driven && random.below(3) == 0) {
            def.spring = Spring{random.between(1_fx, 8_fx), random.unit()};
            def.rest = random.between(-0.5_fx, 0.5_fx);
        }
        if (tree.is_general) {
            def.break_force = 1'000'000'000;
        }
        assembly.join(def);
    }
}

double widest_gap(const Assembly& assembly) {
    double widest = 0;
    for (const JointId id : assembly.joints()) {
        widest =
            std::max(widest, to_double(distance(assembly.joint(id)->anchor_a, assembly.joint(id)->anchor_b)));
    }
    return widest;
}

/// The velocity of the centre of mass, and the angular momentum about the origin over the mass.
std::array<double, 3> momentum_of(const Assembly& assembly) {
    std::array<double, 3> sum{};
    for (const BodyId id : assembly.bodies()) {
        const Reading body = assembly.read(id);
        const double share = to_double(assembly.mass(id)->mass) / assembly.total_mass();
        sum[0] += share * body.vx;
        sum[1] += share * body.vy;
        sum[2] += share * (body.x * body.vy - body.y * body.vx) +
                  to_double(assembly.mass(id)->inertia) / assembly.total_mass() * body.spin;
    }
    return sum;
}

TEST_CASE("a tree of hinges moves, and bears loads, as the general solver has it", "[rules2]") {
    const std::uint64_t seed = GENERATE(range<std::uint64_t>(0, seed_count(24)));
    CAPTURE(seed);
    Assembly tree(0);
    Assembly general(0);
    add_tree(tree, {.seed = seed, .is_driven = true, .spin = 3});
    add_tree(general, {.seed = seed, .is_driven = true, .is_general = true, .spin = 3});
    tree.run(12);
    general.run(12);
    for (const BodyId id : tree.bodies()) {
        CHECK(tree.read(id).x == about(general.read(id).x, 0.002));
        CHECK(tree.read(id).y == about(general.read(id).y, 0.002));
    }
    double force_error = 0;
    double torque_error = 0;
    double force = 0;
    double torque = 0;
    for (const JointId id : tree.joints()) {
        const JointState found = *tree.joint(id);
        const JointState right = *general.joint(id);
        CHECK(to_double(found.coordinate) == about(to_double(right.coordinate), 0.01));
        force_error += to_double(length(found.force - right.force));
        torque_error += to_double(abs(found.torque - right.torque));
        force += to_double(length(right.force));
        torque += to_double(abs(right.torque));
    }
    CHECK(force_error < 0.05 * force);
    CHECK(torque_error < 0.05 * torque);
}

TEST_CASE("most trees of hinges do not go to the general solver", "[rules2]") {
    int others = 0;
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
        Assembly tree(0);
        Assembly general(0);
        add_tree(tree, {.seed = seed, .is_driven = true, .spin = 3});
        add_tree(general, {.seed = seed, .is_driven = true, .is_general = true, .spin = 3});
        tree.step();
        general.step();
        others += tree.kinetic_energy() != general.kinetic_energy() ? 1 : 0;
    }
    CHECK(others >= 18);
}

TEST_CASE("a driven tree of hinges keeps its momentum, and its joints closed", "[rules2]") {
    const std::uint64_t seed = GENERATE(range<std::uint64_t>(0, seed_count(24)));
    CAPTURE(seed);
    Assembly tree(0);
    add_tree(tree, {.seed = seed, .is_driven = true, .spin = 3});
    const std::array before = momentum_of(tree);
    tree.run(120);
    const std::array after = momentum_of(tree);
    CHECK(after[0] == about(before[0], 0.001));
    CHECK(after[1] == about(before[1], 0.001));
    CHECK(after[2] == Approx(before[2]).epsilon(0.005));
    CHECK(widest_gap(tree) < 0.0002);
}

TEST_CASE("a tree of hinges with brakes gains no energy, whirled or thrown at the ground", "[rules2]") {
    const std::uint64_t seed = GENERATE(range<std::uint64_t>(0, seed_count(16)));
    const int speed = GENERATE(1, 10, 60);
    CAPTURE(seed, speed);
    Assembly whirled(0);
    add_tree(whirled, {.seed = seed, .spin = Fixed{speed} / 2});
    const double whirling = whirled.energy();
    CHECK(whirled.peak_energy(60) < 1.002 * whirling);

    Assembly thrown(g);
    thrown.ground();
    add_tree(thrown, {.seed = seed, .position = {0, 6}, .velocity = {0, -speed}, .spin = 2});
    const double falling = thrown.energy();
    CHECK(thrown.peak_energy(180) < 1.002 * falling);
    CHECK(widest_gap(thrown) < 0.002);
}

TEST_CASE("the joints of a tree that lies on its light limbs do not creep open", "[rules2]") {
    const std::uint64_t seed = GENERATE(range<std::uint64_t>(0, seed_count(16)));
    const bool is_general = GENERATE(false, true);
    CAPTURE(seed, is_general);
    Assembly tree(g);
    tree.ground();
    add_tree(tree,
             {.seed = seed, .is_general = is_general, .position = {0, 6}, .velocity = {0, -60}, .spin = 2});
    tree.run(180);
    double widest = 0;
    for (int tick = 0; tick < 240; ++tick) {
        tree.step();
        widest = std::max(widest, widest_gap(tree));
    }
    CHECK(widest < 0.006);
}

TEST_CASE("trees of hinges give the same bits on every kernel, and after reloading", "[rules2]") {
    Assembly first(g);
    first.ground();
    // Three forms, so that some batches are full and others are not.
    for (int index = 0; index < 27; ++index) {
        add_tree(first, {.seed = static_cast<std::uint64_t>(index % 3),
                         .is_driven = true,
                         .position = {5 * index - 60, 4},
                         .velocity = {0, -index},
                         .spin = index});
    }
    Assembly second = first;
    must(second.set_kernel(Kernel::portable));
    for (int tick = 0; tick < 60; ++tick) {
        for (Assembly* assembly : {&first, &second}) {
            if (tick % 7 == 0) {
                must(assembly->set_motor(assembly->joints()[static_cast<std::size_t>(tick)],
                                         Motor{tick % 3, 1}));
            } else if (tick % 7 == 3) {
                const BodyId body = assembly->bodies()[static_cast<std::size_t>(tick)];
                Mass mass = *assembly->mass(body);
                must(assembly->set_mass(body, Mass{mass.mass * 2, mass.inertia * 3, mass.center}));
            }
            assembly->step();
        }
        second.reload();
        must(second.set_kernel(Kernel::portable));
    }
    CHECK(to_bytes<World>(first) == to_bytes<World>(second));
}

}  // namespace
}  // namespace instep::test
