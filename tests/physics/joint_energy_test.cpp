#include "physics/assemblies.hpp"

#include <instep/core/random.hpp>

namespace instep::test {
namespace {

/// Builds a random tree, hub or linkage of every type of joint that stores no energy.
class RandomAssembly {
public:
    RandomAssembly(Assembly& assembly, std::uint64_t seed) : assembly_(assembly), random_(seed) {}

    void build(bool hung) {
        const std::uint32_t count = 2 + random_.below(14);
        const bool hub = random_.below(3) == 0;
        add_body({});
        for (std::uint32_t index = 1; index < count; ++index) {
            const BodyId parent = hub ? bodies_[0] : any_body();
            add_body(position_of(parent) + any_direction() * random_.between(0.5_fx, 1.5_fx));
            connect(parent, bodies_.back());
        }
        for (std::uint32_t loops = random_.below(4); loops > 0; --loops) {
            const BodyId one = any_body();
            const BodyId other = any_body();
            if (one != other) {
                connect(one, other);
            }
        }
        if (hung) {
            assembly_.join({.body_b = bodies_[0], .anchor = {0, 1}});
        }
    }

private:
    BodyId any_body() { return bodies_[random_.below(static_cast<std::uint32_t>(bodies_.size()))]; }
    Vec2 any_direction() { return Rotation::from(random_.angle()).direction(); }
    [[nodiscard]] Vec2 position_of(BodyId id) const { return assembly_.body(id)->position; }

    void add_body(Vec2 position) {
        const Box box{random_.between(0.3_fx, 1.5_fx), random_.between(0.1_fx, 0.5_fx)};
        const double density = std::pow(10, to_double(random_.between(0_fx, 2_fx)));
        const BodyDef def{.angle = random_.between(-3_fx, 3_fx),
                          .velocity = any_direction() * 3,
                          .angular_velocity = random_.between(-5_fx, 5_fx)};
        bodies_.push_back(assembly_.part(position, box, density, def));
    }

    void connect(BodyId a, BodyId b) {
        const Vec2 from = position_of(a);
        const Vec2 to = position_of(b);
        JointDef def{.type = static_cast<JointType>(random_.below(5)),
                     .body_a = a,
                     .body_b = b,
                     .anchor = from + (to - from) * random_.unit()};
        const bool slides = def.type == JointType::prismatic || def.type == JointType::wheel;
        const bool limited = random_.below(2) == 0;
        if (def.type == JointType::distance) {
            def.anchor = from + any_direction() / 8;
            def.anchor_b = to;
            def.limits =
                limited ? std::optional{JointLimits{0, distance(def.anchor, to) + 0.1_fx}} : std::nullopt;
        } else if (slides || (limited && def.type == JointType::revolute)) {
            def.limits = JointLimits{-random_.unit(), random_.unit()};
            def.axis = slides ? std::optional{any_direction()} : std::nullopt;
        }
        assembly_.join(def);
    }

    Assembly& assembly_;
    Random random_;
    std::vector<BodyId> bodies_;
};

/// A square of knots 1 m apart that turns as one.
void add_net(Assembly& assembly, int side, JointType type, int spin, Fixed radius = 0.4_fx) {
    std::vector<BodyId> knots;
    for (int i = 0; i < side * side; ++i) {
        const Vec2 place{i % side, i / side};
        knots.push_back(
            assembly.part(place, Circle{radius}, 1,
                          {.velocity = Vec2{-place.y, place.x} * spin, .angular_velocity = spin}));
        for (const int other : {i % side > 0 ? i - 1 : -1, i - side}) {
            if (other >= 0) {
                const Vec2 from{other % side, other / side};
                const bool rod = type == JointType::distance;
                assembly.join({.type = type,
                               .body_a = knots[other],
                               .body_b = knots[i],
                               .anchor = rod ? from : (from + place) / 2,
                               .anchor_b = rod ? std::optional{place} : std::nullopt});
            }
        }
    }
}

/// Builds a net that is too large to solve directly, of one kind of joint or of all, and shakes it.
class RandomMesh {
public:
    static constexpr int side = 15;
    enum class Link : std::uint8_t {
        hinge,
        rod,
        rope,
        weld,
        slider,
        wheel,
        spring,
        brake,
        bending_weld,
        any
    };

    RandomMesh(Assembly& assembly, std::uint64_t seed) : assembly_(assembly), random_(seed) {}

    /// `load` is the density of one knot near the bottom; at 0, all have random ones.
    void build(Link link, int load) {
        for (int i = 0; i < side * side; ++i) {
            const Vec2 place = place_of(i);
            const Vec2 swirl = assembly_.gravity_size == 0 ? Vec2{-place.y, place.x} * 2 : Vec2{};
            const double density = load == 0 ? std::pow(10, to_double(random_.between(0_fx, 2_fx)))
                                             : (i == side * side - 3 ? load : 1);
            knots_.push_back(assembly_.part(place, Box{random_.between(0.2_fx, 0.9_fx), 0.3_fx}, density,
                                            {.velocity = swirl + any_direction() * 3}));
            for (const int other : {i % side > 0 ? i - 1 : -1, i - side}) {
                if (other >= 0) {
                    connect(other, i,
                            link == Link::any ? static_cast<Link>(random_.below(static_cast<int>(Link::any)))
                                              : link);
                }
            }
        }
        if (assembly_.gravity_size != 0) {
            assembly_.join({.body_b = knots_[0], .anchor = place_of(0)});
        }
    }

private:
    static Vec2 place_of(int knot) { return {knot % side - side / 2, side / 2 - knot / side}; }
    Vec2 any_direction() { return Rotation::from(random_.angle()).direction(); }

    void connect(int a, int b, Link link) {
        constexpr std::array types{JointType::revolute, JointType::distance,  JointType::distance,
                                   JointType::weld,     JointType::prismatic, JointType::wheel,
                                   JointType::distance, JointType::revolute,  JointType::weld};
        JointDef def{.type = types[static_cast<std::size_t>(link)],
                     .body_a = knots_[a],
                     .body_b = knots_[b],
                     .anchor = (place_of(a) + place_of(b)) / 2};
        if (def.type == JointType::distance) {
            def.anchor = place_of(a) + any_direction() / 8;
            def.anchor_b = place_of(b);
        }
        if (link == Link::rope) {
            def.limits = JointLimits{0, 1.2_fx};
        } else if (link == Link::slider || link == Link::wheel) {
            def.axis = any_direction();
            def.limits = JointLimits{-random_.unit() / 2, random_.unit() / 2};
        } else if (link == Link::spring || link == Link::bending_weld) {
            def.spring = Spring{random_.between(20, 1000), 0.1_fx};
        } else if (link == Link::brake) {
            def.motor = Motor{0, 50};
        }
        assembly_.join(def);
    }

    Assembly& assembly_;
    Random random_;
    std::vector<BodyId> knots_;
};

}  // namespace

TEST_CASE("random assemblies that nothing drives never gain energy", "[rules2]") {
    for (std::uint32_t seed = 0; seed < seed_count(30); ++seed) {
        CAPTURE(seed);
        const bool hung = seed % 2 == 1;
        const std::uint32_t substeps = 1U << (seed % 5);
        Assembly assembly(hung ? g : 0, substeps);
        RandomAssembly(assembly, seed).build(hung);
        // The first step takes away the speeds that the joints do not allow.
        assembly.step();
        const double start = assembly.energy();
        // A body's height lags its speed by half a substep, which at 10 m/s is worth this much.
        const double lag = assembly.total_mass() * assembly.gravity_size * 10 / (120 * substeps);
        const double allowed = to_double(assembly.kinetic_energy()) / 100 + lag;
        CHECK(assembly.peak_energy(120) - start < allowed);
    }
}

TEST_CASE("meshes gain no energy, even when their load tears them open", "[rules2]") {
    for (std::uint32_t seed = 0; seed < seed_count(30); ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const double pull = random.below(3) == 0 ? 0 : g;
        Assembly assembly(pull, 1U << random.below(3));
        RandomMesh(assembly, seed)
            .build(static_cast<RandomMesh::Link>(seed % 10), std::array{0, 1000, 30'000}[seed / 10 % 3]);
        const double start = assembly.energy();
        // A hundredth of its kinetic energy, and of what it would gain by falling 1 m.
        const double allowed = (to_double(assembly.kinetic_energy()) + assembly.total_mass() * pull) / 100;
        for (int sample = 0; sample < 30; ++sample) {
            assembly.run(8);
            REQUIRE(assembly.energy() - start < allowed);
        }
    }
}

TEST_CASE("a net of small knots stops ringing, however many substeps it has", "[rules2]") {
    Assembly assembly(0, 16);
    add_net(assembly, 15, JointType::weld, 2, 0.3_fx);
    const double start = assembly.energy();
    CHECK(assembly.peak_energy(200) < start * 1.001);
    CHECK(assembly.stretch() < 0.05);
}

TEST_CASE("limbs on a hub gain no energy", "[rules2]") {
    const JointType type = GENERATE(JointType::weld, JointType::revolute);
    const int count = GENERATE(5, 8, 40);
    Assembly assembly(0);
    const BodyId hub = assembly.part({}, Circle{0.3_fx}, 1, {.angular_velocity = 20});
    for (int i = 0; i < count; ++i) {
        const Fixed angle = fx(2 * half_turn * i / count);
        const Vec2 out{cos(angle), sin(angle)};
        const BodyId leg = assembly.part(out * 1.05_fx, Box{1.5_fx, 0.2_fx}, 1, {.angle = angle});
        assembly.join({.type = type, .body_a = hub, .body_b = leg, .anchor = out * 0.3_fx});
    }
    const double start = assembly.energy();
    CHECK(assembly.peak_energy(120) <= start);
}

TEST_CASE("a spinning net keeps its energy, be it too large to solve directly", "[rules2]") {
    const JointType type = GENERATE(JointType::distance, JointType::revolute, JointType::weld);
    const int side = GENERATE(4, 16);
    Assembly assembly(0, 1);
    add_net(assembly, side, type, 1);
    const double start = assembly.energy();
    assembly.run(240);
    CHECK(assembly.energy() < start * 1.003);
    CHECK(assembly.energy() > start * 0.95);
}

TEST_CASE("swinging and whirling keep their energy", "[rules2]") {
    const int kind = GENERATE(0, 1, 2);
    const int spin = GENERATE(0, 5, 40);
    Assembly assembly(spin == 0 ? g : 0);
    const BodyId bob =
        assembly.part({2, 0}, Circle{0.2_fx}, 1, {.velocity = {0, 2 * spin}, .angular_velocity = spin});
    assembly.join({.type = kind == 0 ? JointType::revolute : JointType::distance,
                   .body_b = bob,
                   .anchor_b = kind == 0 ? Vec2{} : Vec2{2, 0},
                   .limits = kind == 2 ? std::optional{JointLimits{0, 2}} : std::nullopt});
    const double start = assembly.energy();
    const double scale = spin == 0 ? assembly.total_mass() * g * 2 : start;
    assembly.run(300);
    CHECK(assembly.energy() == about(start, scale / 100));
}

TEST_CASE("an undamped spring swings on", "[rules2]") {
    const JointType type = GENERATE(JointType::distance, JointType::revolute, JointType::prismatic);
    const double hertz = GENERATE(1.1, 5.3, 23.0);
    Assembly assembly(0);
    const BodyId bob = assembly.part({2, 0}, Circle{0.2_fx});
    const Fixed rest = type == JointType::distance ? 1.5_fx : -0.5_fx;
    const JointId spring = assembly.join({.type = type,
                                          .body_b = bob,
                                          .anchor = {type == JointType::distance ? 0 : 2, 0},
                                          .anchor_b = Vec2{2, 0},
                                          .rest = rest,
                                          .spring = Spring{fx(hertz), 0}});
    assembly.run(300);
    double swing = 0;
    for (int tick = 0; tick < 120; ++tick) {
        assembly.step();
        swing = std::max(swing, to_double(assembly.joint(spring)->coordinate - rest));
    }
    // It was let go half a substep away from its turning point.
    CHECK(swing == about(0.5 / std::cos(half_turn * hertz / 240), 0.005));
}

TEST_CASE("many stiff springs on one body are stable", "[rules2]") {
    const int hertz = GENERATE(30, 60, 1000);
    Assembly assembly(0);
    const BodyId hub = assembly.part({}, Box{1, 0.2_fx}, 1, {.velocity = {1, 0}, .angular_velocity = 1});
    for (int i = 0; i < 12; ++i) {
        const Vec2 out{cos(Fixed{i}), sin(Fixed{i})};
        assembly.join({.type = JointType::distance,
                       .body_b = hub,
                       .anchor = out * 2,
                       .anchor_b = Vec2{out.y / 2, 0},
                       .spring = Spring{hertz, 0}});
    }
    const double start = assembly.energy();
    CHECK(assembly.peak_energy(120) <= start);
}

}  // namespace instep::test
