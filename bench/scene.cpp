#include "scene.hpp"

#include <instep/core/random.hpp>

#include <utility>

namespace bench {
namespace {

// A circle, a box, a capsule or a pentagon that fits within this radius.
Shape any_shape(instep::Random& random, Fixed radius) {
    switch (random.below(4)) {
        case 0:
            return {Form::circle, {}, radius};
        case 1:
            return box(radius * 1.4_fx, radius * 1.4_fx);
        case 2:
            return {Form::capsule, {{-radius / 2, 0}, {radius / 2, 0}}, radius / 2};
        default:
            Shape pentagon{Form::polygon};
            for (int corner = 0; corner < 5; ++corner) {
                pentagon.points.push_back(
                    instep::Rotation::from(instep::Angle::from_degrees(72 * corner)).direction() * radius);
            }
            return pentagon;
    }
}

std::size_t add(Scene& scene, Motion motion, Vec2 position, Shape shape) {
    scene.bodies.push_back({.motion = motion, .position = position, .shapes = {std::move(shape)}});
    return scene.bodies.size() - 1;
}

// Rows of mixed shapes, centred above `foot`.
void add_mixture(Scene& scene, Vec2 foot, int count, int columns, Fixed radius) {
    instep::Random random(static_cast<std::uint64_t>(count));
    const Fixed pitch = radius * 2.25_fx;
    for (int i = 0; i < count; ++i) {
        const Fixed x = pitch * (2 * (i % columns) + 1 - columns) / 2 + random.between(-radius, radius) / 10;
        add(scene, Motion::dynamic, foot + Vec2{x, pitch * (i / columns) + radius},
            any_shape(random, radius));
    }
}

// Four walls around a space of this size.
void add_walls(Scene& scene, Vec2 centre, Vec2 size, Fixed spin) {
    const Vec2 reach = (size + Vec2{1, 1}) / 2;
    scene.bodies.push_back({.motion = spin == 0 ? Motion::still : Motion::kinematic,
                            .position = centre,
                            .spin = spin,
                            .shapes = {box(size.x + 2, 1, {0, -reach.y}), box(size.x + 2, 1, {0, reach.y}),
                                       box(1, size.y, {-reach.x, 0}), box(1, size.y, {reach.x, 0})}});
}

void add_pyramid(Scene& scene, Vec2 foot, int base) {
    for (int row = 0; row < base; ++row) {
        for (int column = 0; column < base - row; ++column) {
            add(scene, Motion::dynamic, foot + Vec2{2 * column + row + 1 - base, 2 * row + 1} / 2, box(1, 1));
        }
    }
}

// A square of pyramids, each on a floor of its own.
Scene pyramids(int side, int base) {
    Scene scene{.quality = Quality::sag};
    for (int i = 0; i < side * side; ++i) {
        const Vec2 foot = Vec2{i % side, i / side} * (base + 5);
        add(scene, Motion::still, foot - Vec2{0, 0.5_fx}, box(base + 4, 1));
        add_pyramid(scene, foot, base);
    }
    return scene;
}

Scene drum() {
    Scene scene{.warm_up = 120, .ticks = 300};
    add_walls(scene, {}, {30, 30}, 0.4_fx);
    add_mixture(scene, {0, -14.5_fx}, 2000, 50, 0.25_fx);
    return scene;
}

Scene joint_net() {
    constexpr int side = 100;
    Scene scene{.ticks = 100, .quality = Quality::joint_gap};
    for (int i = 0; i < side * side; ++i) {
        const Vec2 position{i % side, -(i / side)};
        const bool pinned = i < side && i % 9 == 0;
        const std::size_t knot =
            add(scene, pinned ? Motion::still : Motion::dynamic, position, {Form::circle, {}, 0.4_fx});
        scene.bodies.back().collides = false;
        if (i % side > 0) {
            scene.joints.push_back({knot - 1, knot, position - Vec2{0.5_fx, 0}});
        }
        if (i >= side) {
            scene.joints.push_back({knot - side, knot, position + Vec2{0, 0.5_fx}});
        }
    }
    return scene;
}

// Eleven capsules with arms spread, each hinged at its start to an earlier one.
void add_ragdoll(Scene& scene, Vec2 foot) {
    struct Bone {
        std::size_t parent;
        Vec2 start;
        Vec2 end;
        Fixed radius;
    };
    std::vector<Bone> bones{{0, {0, 0.95_fx}, {0, 1.15_fx}, 0.13_fx},
                            {0, {0, 1.15_fx}, {0, 1.45_fx}, 0.14_fx},
                            {1, {0, 1.65_fx}, {0, 1.75_fx}, 0.11_fx}};
    for (const int side : {-1, 1}) {
        const std::size_t thigh = bones.size();
        bones.push_back({0, {0.1_fx * side, 0.88_fx}, {0.15_fx * side, 0.48_fx}, 0.08_fx});
        bones.push_back({thigh, bones.back().end, {0.2_fx * side, 0.06_fx}, 0.06_fx});
        bones.push_back({1, {0.18_fx * side, 1.45_fx}, {0.48_fx * side, 1.45_fx}, 0.06_fx});
        bones.push_back({thigh + 2, bones.back().end, {0.78_fx * side, 1.45_fx}, 0.05_fx});
    }
    const std::size_t first = scene.bodies.size();
    for (const Bone& bone : bones) {
        const Vec2 half = (bone.end - bone.start) / 2;
        const std::size_t body = add(scene, Motion::dynamic, foot + bone.start + half,
                                     {Form::capsule, {-half, half}, bone.radius});
        if (body != first) {
            scene.joints.push_back({first + bone.parent, body, foot + bone.start, 0.9_fx});
        }
    }
}

// From x = -reach to reach, and at most 1.3 times `height` above or below zero.
Shape hills(int reach, Fixed height) {
    Shape ground{Form::chain};
    for (int i = -2 * reach; i <= 2 * reach; ++i) {
        ground.points.push_back({0.5_fx * i, height * (sin(0.25_fx * i) + 0.3_fx * sin(0.8_fx * i))});
    }
    return ground;
}

Scene ragdolls() {
    Scene scene{.sleep = true, .ticks = 240, .quality = Quality::joint_gap};
    add(scene, Motion::still, {}, hills(60, 1));
    for (int i = 0; i < 200; ++i) {
        const int row = i / 40;
        add_ragdoll(scene, {2.2_fx * (i % 40 - 20) + 0.3_fx * row, 2 + 2.5_fx * row});
    }
    return scene;
}

// The characters pass through each other, as in most games that are seen from the side.
Scene crowd() {
    Scene scene{.sleep = true, .warm_up = 60, .ticks = 240, .quality = Quality::sinking, .is_basic = false};
    add(scene, Motion::still, {}, hills(280, 0.7_fx));
    for (int i = 0; i < 500; ++i) {
        add(scene, Motion::character, {i - 250, 2}, {Form::capsule, {{0, -0.6_fx}, {0, 0.6_fx}}, 0.3_fx});
        scene.bodies.back().group = 1;
        if (i % 5 == 0) {
            add(scene, Motion::dynamic, {i - 249.5_fx, 1.3_fx}, box(0.35_fx, 0.7_fx));
            scene.bodies.back().density = 80;
        }
    }
    return scene;
}

// A trunk on four legs that trot. Each hip and knee swings between its limits, the knee a quarter of a
// stride ahead.
void add_creature(Scene& scene, Vec2 centre, int number) {
    constexpr int stroke = 24;
    const std::size_t trunk = add(scene, Motion::dynamic, centre, box(1.6_fx, 0.4_fx));
    for (int leg = 0; leg < 4; ++leg) {
        std::size_t parent = trunk;
        for (int bone = 0; bone < 2; ++bone) {
            const Vec2 top = centre + Vec2{leg < 2 ? -0.7_fx : 0.7_fx, -0.1_fx - 0.4_fx * bone};
            const std::size_t limb = add(scene, Motion::dynamic, top - Vec2{0, 0.2_fx},
                                         {Form::capsule, {{0, -0.2_fx}, {0, 0.2_fx}}, 0.08_fx});
            const int phase = number + stroke * (leg + leg / 2) + stroke / 2 * bone;
            scene.joints.push_back({.a = std::exchange(parent, limb),
                                    .b = limb,
                                    .anchor = top,
                                    .swing = 0.5_fx,
                                    .motor = Motor{2.5_fx, 5, stroke, phase}});
        }
    }
    for (std::size_t body = trunk; body < scene.bodies.size(); ++body) {
        scene.bodies[body].group = 1 + number;
    }
}

Scene creatures() {
    Scene scene{.sleep = true, .warm_up = 60, .ticks = 180, .quality = Quality::joint_gap, .is_basic = false};
    add(scene, Motion::still, {}, hills(420, 0.3_fx));
    for (int i = 0; i < 200; ++i) {
        add_creature(scene, {4 * i - 400, 1.4_fx}, i);
    }
    return scene;
}

// Hills between walls, under five layers of mixed shapes.
Scene carving() {
    Scene scene{.sleep = true, .warm_up = 60, .ticks = 240, .quality = Quality::sinking, .is_basic = false};
    scene.bodies.push_back({.motion = Motion::still});
    std::vector<Vec2> outline = hills(60, 1).points;
    outline.insert(outline.end(), {{60, -20}, {-60, -20}});
    add_craters(scene, std::move(outline));
    add_walls(scene, {}, {120, 40}, 0);
    add_mixture(scene, {0, 1.4_fx}, 1000, 200, 0.25_fx);
    return scene;
}

// A round vat, 80 m across and filled from the bottom, with a paddle whose tips pass close over its floor.
Scene vat() {
    constexpr Fixed radius = 0.35_fx;
    constexpr Fixed pitch = radius * 2.125_fx;
    constexpr Vec2 hub{0, -19.75_fx};
    Scene scene{.warm_up = 120, .ticks = 120, .is_basic = false};
    Shape wall{Form::loop};
    for (int degrees = 0; degrees < 360; ++degrees) {
        wall.points.push_back(instep::Rotation::from(instep::Angle::from_degrees(degrees)).direction() * 40);
    }
    add(scene, Motion::still, {}, wall);
    add(scene, Motion::dynamic, hub, {Form::capsule, {{-19.5_fx, 0}, {19.5_fx, 0}}, 0.5_fx});
    scene.joints.push_back({.a = 0, .b = 1, .anchor = hub, .motor = Motor{5, 100'000'000}});
    instep::Random random(1);
    for (int cell = 0; scene.bodies.size() < 6002; ++cell) {
        const Vec2 position = Vec2{cell % 105 - 52, cell / 105 - 52} * pitch;
        if (length(position) < 39.5_fx && (abs(position.y - hub.y) > 1 || abs(position.x) > 20.5_fx)) {
            add(scene, Motion::dynamic, position, any_shape(random, radius));
            scene.bodies.back().restitution = 0.1_fx;
        }
    }
    for (Body& body : scene.bodies) {
        body.friction = 0.1_fx;
    }
    return scene;
}

// Rays from the corners of a grid whose cells hold 5,000 static shapes and 1,000 resting dynamic ones.
Scene ray_casts() {
    Scene scene{.sleep = true, .warm_up = 90, .ticks = 20, .quality = Quality::ray_length};
    instep::Random random(1);
    for (int i = 0; i < 5000; ++i) {
        const Vec2 centre{6 * (i % 100) + 3, 6 * (i / 100) + 3};
        if (i % 5 == 0) {
            add(scene, Motion::still, centre, box(3, 1));
            add(scene, Motion::dynamic, centre + Vec2{0, 1}, box(1, 1));
        } else {
            const Vec2 shift{random.between(-1_fx, 1_fx), random.between(-1_fx, 1_fx)};
            add(scene, Motion::still, centre + shift, any_shape(random, 1));
        }
    }
    for (int i = 0; i < 10'000; ++i) {
        const Vec2 from{6 * random.between(0, 100), 6 * random.between(0, 50)};
        scene.rays.push_back({from, from + instep::Rotation::from(random.angle()).direction() * 50});
    }
    return scene;
}

}  // namespace

Shape box(Fixed width, Fixed height, Vec2 centre) {
    const Fixed x = width / 2;
    const Fixed y = height / 2;
    return {Form::polygon,
            {centre + Vec2{-x, -y}, centre + Vec2{x, -y}, centre + Vec2{x, y}, centre + Vec2{-x, y}}};
}

Scene match() {
    Scene scene{.sleep = true, .warm_up = 120, .ticks = 480};
    add_walls(scene, {0, 20}, {100, 40}, 0);
    for (const int x : {-42, -28, 28, 42}) {
        add_pyramid(scene, {x, 0}, 10);
    }
    add_mixture(scene, {}, 272, 34, 0.4_fx);
    for (const int x : {-35, -21, -19, -17, 17, 19, 21, 35}) {
        scene.players.push_back(add(scene, Motion::dynamic, {x, 0.9_fx}, {Form::circle, {}, 0.9_fx}));
    }
    return scene;
}

Scene landscape(int idle) {
    Scene scene{.sleep = true, .warm_up = 120, .ticks = 300, .is_mostly_idle = true};
    add_walls(scene, {}, {8, 8}, 0.8_fx);
    add_mixture(scene, {0, -3.5_fx}, 100, 10, 0.25_fx);
    // Each plot is five static tiles that carry a stack of three boxes and a stack of two.
    for (int plot = 0; plot < idle / 10; ++plot) {
        const Vec2 cell{6 * (plot % 100) - 300, 6 * (plot / 100) - 150};
        const Vec2 corner = cell + Vec2{cell.x < 0 ? -8 : 8, 0};
        for (int i = 0; i < 5; ++i) {
            add(scene, Motion::still, corner + Vec2{i, 0}, box(1, 1));
            add(scene, Motion::dynamic, corner + Vec2{1 + 2 * (i / 3), 0.9_fx + 0.8_fx * (i % 3)},
                box(0.8_fx, 0.8_fx));
        }
    }
    return scene;
}

Scene pile(int count) {
    Scene scene{.warm_up = 60, .ticks = 120};
    const int columns = count / 20;
    add_walls(scene, {0, 10}, {0.5625_fx * columns + 1, 20}, 0);
    add_mixture(scene, {}, count, columns, 0.25_fx);
    return scene;
}

std::vector<NamedScene> all_scenes() {
    return {{"pyramid", "Pyramid of base 100", [] { return pyramids(1, 100); }},
            {"pyramids", "100 pyramids of base 10", [] { return pyramids(10, 10); }},
            {"drum", "Drum of 2,000 mixed shapes", drum},
            {"vat", "Vat of 6,000 stirred shapes", vat},
            {"net", "Net of 100 by 100 hinged knots", joint_net},
            {"ragdolls", "200 ragdolls on terrain", ragdolls},
            {"creatures", "200 walking creatures", creatures},
            {"crowd", "Crowd of 500 characters", crowd},
            {"carving", "1,000 shapes on carved terrain", carving},
            {"match", "Match of 500 bodies", match},
            {"landscape", "100 moving, 50,000 idle", [] { return landscape(50'000); }},
            {"rays", "10,000 ray casts", ray_casts}};
}

}  // namespace bench
