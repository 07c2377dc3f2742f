#pragma once

#include "reference.hpp"
#include "support/catch.hpp"
#include "support/rules.hpp"

#include <instep/core/fields.hpp>
#include <instep/core/random.hpp>

#include <algorithm>

namespace scenes {

using namespace instep;

inline BodyId add_static(World& world, Vec2 position, const ShapeDef& shape, Fixed angle = 0) {
    return *world.create_body(
        {.type = BodyType::static_body, .position = position, .angle = angle, .shapes = {shape}});
}

inline ShapeId shape_of(const World& world, BodyId body) {
    return world.shapes(body).front();
}

inline std::vector<ShapeId> all_shapes(const World& world) {
    std::vector<ShapeId> all;
    for (const BodyId body : world.bodies()) {
        const std::vector<ShapeId> own = world.shapes(body);
        all.insert(all.end(), own.begin(), own.end());
    }
    std::sort(all.begin(), all.end());
    return all;
}

inline World reloaded(const World& world) {
    Result<World> copy = from_bytes<World>(to_bytes(world));
    REQUIRE(copy.error().message.empty());
    return *copy;
}

inline Vec2 any_point(Random& random, Fixed reach) {
    return {random.between(-reach, reach), random.between(-reach, reach)};
}

/// Of about a size. Segments and links come only if `thin` allows.
inline Geometry any_geometry(Random& random, Fixed size, bool thin) {
    const auto extent = [&] { return random.between(size / 3, size); };
    const auto skin = [&] { return random.chance(0.3_fx) ? extent() / 2 : Fixed{}; };
    const Vec2 half = rotate(Rotation::from(random.angle()), {size / 2, 0});
    switch (random.below(thin ? 6 : 4)) {
        case 0:
            return Circle{extent()};
        case 1:
            return Box{extent(), extent(), skin()};
        case 2:
            return Capsule{half, -half / 2, extent()};
        case 3: {
            Polygon polygon{{}, skin()};
            const int count = random.between(3, 8);
            for (int i = 0; i < count; ++i) {
                const Fixed turns = (i + random.unit() / 3) / count;
                polygon.corners.push_back(rotate(Rotation::from(Angle::from_turns(turns)), half * 2));
            }
            return polygon;
        }
        case 4:
            return Segment{half, -half};
        default:
            return ChainLink{half, -half};
    }
}

/// Where a random scene lies, how far it spreads, and how large its shapes are.
struct Scale {
    Vec2 middle;
    Fixed spread;
    Fixed size;
};

inline const std::vector<Scale> scales{{{0, 0}, 12, 1},
                                       {{29000, -29000}, 12, 1},
                                       {{-29900, 29900}, 0.3_fx, 0.03_fx},
                                       {{15000, -9000}, 9000, 1000}};

inline Probe any_probe(Random& random, const Scale& scale) {
    // Half of the probes are upright, so that sides are often parallel.
    return {any_geometry(random, scale.size, true), scale.middle + any_point(random, scale.spread),
            random.between(-3_fx, 3_fx) * random.below(2)};
}

inline BodyDef any_body(Random& random, const Scale& scale) {
    const auto type = static_cast<BodyType>(std::min(random.below(4), 2U));
    const bool fixed = type == BodyType::static_body;
    const Fixed size = fixed ? scale.size : min(scale.size, Fixed{100});
    const bool upright = random.chance(0.3_fx);
    BodyDef def{.type = type,
                .position = scale.middle + any_point(random, scale.spread),
                .angle = upright ? 0 : random.between(-3_fx, 3_fx),
                .awake = random.chance(0.6_fx)};
    def.velocity = def.awake && !fixed ? any_point(random, min(size, Fixed{5})) : Vec2{};
    for (std::uint32_t count = 1 + random.below(2); count > 0; --count) {
        def.shapes.push_back({.geometry = any_geometry(random, size, fixed),
                              .offset = any_point(random, size),
                              .filter = {.mask = 0}});
    }
    return def;
}

/// Bodies of every type, awake and asleep, some of them moved or destroyed since, so that the broad phase
/// holds entries that are out of date.
inline World any_world(Random& random, const Scale& scale) {
    World world = test::make_world({.gravity = {}});
    if (random.chance(0.5_fx)) {
        const Vec2 normal = random.chance(0.5_fx) ? Vec2{0, 1} : Vec2{1, 3};
        add_static(world, scale.middle - Vec2{0, scale.spread}, {.geometry = Plane{normal}});
    }
    for (int round = 0; round < 3; ++round) {
        for (int i = 0; i < 24; ++i) {
            REQUIRE(world.create_body(any_body(random, scale)));
        }
        for (int tick = 0; tick < (round < 2 ? 5 : 0); ++tick) {
            world.step();
        }
        for (const BodyId body : world.bodies()) {
            const std::uint32_t fate = random.below(12);
            if (fate == 0) {
                REQUIRE(world.destroy_body(body));
            } else if (fate == 1) {
                REQUIRE(world.set_position(body, world.body(body)->position + any_point(random, scale.size)));
            } else if (fate == 2) {
                REQUIRE(world.wake(body));
            }
        }
    }
    return world;
}

/// A random world, the same from bytes, and its shapes in floating point.
struct Trial {
    Trial(std::uint64_t seed, const Scale& its_scale)
        : random(seed), scale(its_scale), world(any_world(random, scale)), restored(reloaded(world)) {
        for (const ShapeId id : all_shapes(world)) {
            figures.emplace_back(id, reference::figure_of(world, id));
        }
    }

    Vec2 place() { return scale.middle + any_point(random, scale.spread); }

    Random random;
    Scale scale;
    World world = test::make_world();
    World restored;
    std::vector<std::pair<ShapeId, reference::Figure>> figures;
};

/// How far a result may be from the reference, m.
inline constexpr double tolerance = 2e-4;

template <class Found>
const Found* find_shape(const std::vector<Found>& all, ShapeId id) {
    const auto found = std::ranges::find(all, id, &Found::shape);
    return found != all.end() ? &*found : nullptr;
}

/// Strictly, so that nothing comes twice.
template <class Found>
bool in_order(const std::vector<Found>& all) {
    return std::ranges::adjacent_find(all, [](const Found& one, const Found& next) {
               return one.distance != next.distance ? one.distance > next.distance : one.shape >= next.shape;
           }) == all.end();
}

template <class Found>
std::optional<Found> first_of(const std::vector<Found>& all) {
    return all.empty() ? std::nullopt : std::optional{all.front()};
}

}  // namespace scenes
