#include "edits_game.hpp"

#include "catalog.hpp"

namespace cross {
namespace {

// Every function must have both succeeded and failed, and every event both happened and not.
std::string edits_omission(const instep::Simulation& state) {
    std::string missing;
    for (const auto& [call, history] : instep::game_of<Edits>(state).calls) {
        if (history.yes == 0 || history.no == 0) {
            missing.append(call).append(history.yes == 0 ? " never said yes; " : " never said no; ");
        }
    }
    return missing;
}

// A ball that bounces off something and into a stack, which may sleep, within one tick.
void shoot_at_stacks(Edits& game) {
    const Vec2 start{game.random.between(13.8_fx, 15_fx), game.random.between(0.5_fx, 2_fx)};
    game.add({.position = game.origin + start,
              .velocity = {game.random.between(200, 390), game.random.between(-60, 20)},
              .bullet = true,
              .shapes = {{.geometry = instep::Circle{0.1_fx}, .restitution = 1}}});
}

void destroy_most(Edits& game) {
    for (const BodyId body : game.bodies) {
        if (!game.one_in(20)) {
            game.note("destroy_body", game.world.destroy_body(body));
        }
    }
}

}  // namespace

void Edits::tick(instep::Tick<Input>& tick) {
    const std::uint32_t age = (tick.number() - 1) % round_ticks;
    if (age == 0) {
        round = (tick.number() - 1) / round_ticks % rounds;
        start_round();
    }
    // Every other round is calm for a while, so that islands fall asleep.
    const bool calm = round % 2 == 1 && age > 20 && age < 140;
    for (std::uint32_t count = calm ? (one_in(12) ? 1 : 0) : random.below(6); count > 0; --count) {
        edit();
    }
    if (calm && age > 100 && age % 12 == 0) {
        shoot_at_stacks(*this);
    } else if (round % 6 == 4 && age == 170) {
        destroy_most(*this);
    }
    for (const BodyId lift : lifts) {
        if (const auto state = world.body(lift); state && age % 70 == 69) {
            note("set_velocity", world.set_velocity(lift, -state->velocity));
        }
    }
    walk(tick.players().front().input);
    world.step();
    ask();
    // These edits wait for the next step, so they reach the hash, the snapshot and the next queries.
    for (std::uint32_t count = calm ? 0 : random.below(4); count > 0; --count) {
        edit();
    }
    if (one_in(3)) {
        ask();
    }
}

void Edits::file(const char* call, bool yes, const Answer& answer) {
    Calls& history = calls[call];
    ++(yes ? history.yes : history.no);
    Answer folded;
    folded.add(history.digest, answer.digest);
    history.digest = folded.digest;
}

Fixed Edits::mostly(Fixed low, Fixed high) {
    if (!one_in(25)) {
        return random.between(low, high);
    }
    const auto bits = static_cast<std::int32_t>(random.next());
    return Fixed::from_raw(bits >> random.below(16));
}

instep::Geometry Edits::any_geometry(Fixed size, bool hollow) {
    const Fixed skin = one_in(3) ? size / 6 : Fixed{};
    switch (random.below(hollow ? 13 : 8)) {
        case 0:
        case 1:
            return instep::Circle{size};
        case 2:
            return instep::Capsule{around(size), around(size), size / 2};
        case 3:
        case 4:
        case 5:
            return instep::Box{random.between(size, 3 * size), random.between(size / 3, 2 * size), skin};
        case 8:
        case 9:
            return instep::Segment{around(3 * size), around(3 * size)};
        case 10:
        case 11: {
            instep::ChainLink link{{-2 * size, within(size)}, {2 * size, within(size)}};
            link.before = one_in(2) ? std::optional(link.a + Vec2{-1, within(2)}) : std::nullopt;
            link.after = one_in(2) ? std::optional(link.b + Vec2{1, within(2)}) : std::nullopt;
            return link;
        }
        case 12:
            return one_in(4) ? instep::Geometry(instep::Plane{one_in(9) ? Vec2{} : Vec2{within(1), 3}})
                             : instep::Circle{2 * size};
        default:
            break;
    }
    std::vector<Vec2> cloud(2 + random.below(one_in(10) ? 60 : 12));
    for (Vec2& point : cloud) {
        point = around(3 * size / 2);
    }
    const auto hull = instep::convex_hull(cloud);
    note("convex_hull", hull);
    instep::Polygon polygon{hull ? hull->corners : cloud, skin};
    if (one_in(2)) {
        std::reverse(polygon.corners.begin(), polygon.corners.end());
    } else if (one_in(20)) {
        random.shuffle(polygon.corners);
    }
    return polygon;
}

instep::Filter Edits::any_filter() {
    if (!one_in(5)) {
        return {};
    }
    return {.category = std::uint64_t{1} << (21 * random.below(4)),
            .mask = random.next64() | 1,
            .group = random.below(3)};
}

instep::ShapeDef Edits::any_shape_def(bool hollow) {
    const Fixed size = round % 4 == 2 ? 0.02_fx * (1 << random.below(8)) : random.between(0.15_fx, 0.6_fx);
    return {.geometry = any_geometry(size, hollow),
            .offset = one_in(3) ? around(0.7_fx) : Vec2{},
            .angle = one_in(3) ? within(4) : Fixed{},
            .density = one_in(8) ? Fixed{300 * random.between(0, 1)} : mostly(0.3_fx, 5),
            .friction = one_in(6) ? Fixed{3 * random.between(0, 1)} : mostly(0, 1),
            .restitution = one_in(3) ? mostly(0, 1) : Fixed{},
            .surface_speed = one_in(12) ? mostly(-4, 4) : Fixed{},
            .one_way = one_in(12) ? around(1) : Vec2{},
            .sensor = one_in(10),
            .filter = any_filter(),
            .tag = random.next64()};
}

BodyId Edits::add(const instep::BodyDef& def) {
    const auto body = world.create_body(def);
    if (note("create_body", body)) {
        bodies.push_back(*body);
    }
    return body ? *body : BodyId{};
}

void Edits::add_any_body() {
    const BodyType type = one_in(4) ? static_cast<BodyType>(1 + random.below(2)) : BodyType::dynamic_body;
    const bool moves = type != BodyType::static_body || one_in(20);
    const Fixed speed = type == BodyType::dynamic_body && one_in(5) ? 25 << random.below(5) : 2;
    instep::BodyDef def{.type = type,
                        .position = place(),
                        .angle = one_in(3) ? Fixed{} : mostly(-4, 4),
                        .velocity = moves ? around(speed) : Vec2{},
                        .angular_velocity = moves && one_in(2) ? mostly(-speed, speed) : Fixed{},
                        .linear_damping = one_in(4) ? mostly(0, 3) : Fixed{},
                        .angular_damping = one_in(4) ? mostly(0, 3) : Fixed{},
                        .gravity_scale = one_in(8) ? mostly(-1, 3) : Fixed{1},
                        .fixed_rotation = one_in(10),
                        .bullet = one_in(speed > 2 ? 2 : 10),
                        .can_sleep = !one_in(25),
                        .awake = !one_in(8),
                        .tag = random.next64()};
    for (std::uint32_t count = one_in(4) ? random.below(5) : 1; count > 0; --count) {
        def.shapes.push_back(any_shape_def(type != BodyType::dynamic_body || one_in(20)));
    }
    add(def);
}

Golden edits_golden() {
    return {"edits", Edits::rounds * Edits::round_ticks, instep::make_simulation<Edits>(), edits_omission};
}

}  // namespace cross
