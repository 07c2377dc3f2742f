#include "physics_game.hpp"

namespace cross {
namespace {

void count_happenings(Physics& game) {
    const auto count = [&](const char* kind, std::size_t times) {
        game.tally[kind] += static_cast<std::uint32_t>(times);
    };
    const instep::Events& events = game.world.events();
    count("contact begins", events.contact_begin.size());
    count("contact ends", events.contact_end.size());
    count("hit", events.hits.size());
    count("sensor entered", events.sensor_enter.size());
    count("sensor left", events.sensor_leave.size());
    count("joint broke", events.joints_broken.size());
    count("out of range", events.out_of_range.size());
    for (const BodyId body : game.movers) {
        const instep::BodyState state = *game.world.body(body);
        count("asleep", state.type == BodyType::dynamic_body && !state.awake ? 1 : 0);
    }
}

void walk(Physics& game, instep::Character& walker, Stick stick) {
    const bool jumps = walker.ground() && stick.y > 64;
    const Vec2 velocity{Fixed::ratio(stick.x, 20), jumps ? 9_fx : walker.velocity().y - 0.2_fx};
    game.accepted(walker.move(game.world, velocity, {.drop_through = stick.y < -64}));
    game.tally["walked on the ground"] += walker.ground() ? 1 : 0;
    game.tally["walked into a wall"] += walker.wall() ? 1 : 0;
}

std::string physics_omission(const instep::Simulation& state) {
    const auto& game = instep::game_of<Physics>(state);
    const std::vector<std::vector<std::string>> expected{
        {"hit", "contact begins", "contact ends"},
        {"joint broke"},
        {"asleep", "sensor entered", "sensor left", "query hit", "walked on the ground",
         "walked into a wall"},
        {"out of range", "hit"}};
    for (const std::string& kind : expected[static_cast<std::size_t>(game.scene)]) {
        if (!game.tally.contains(kind) || game.tally.at(kind) == 0) {
            return "this never happened: " + kind;
        }
    }
    for (const auto& entry : game.tally) {
        if (entry.first.starts_with("refused")) {
            return entry.first;
        }
    }
    return "";
}

}  // namespace

void Physics::tick(instep::Tick<Input>& tick) {
    if (tick.number() == 1) {
        build_scene(*this);
    }
    for (const auto& player : tick.players()) {
        const BodyId body = movers[player.seat];
        accepted(world.apply_force(body, Vec2{player.input.x, player.input.y} / 8 * world.mass(body)->mass));
    }
    for (instep::Character& walker : walkers) {
        walk(*this, walker, tick.players().front().input);
    }
    meddle(*this, tick.number());
    world.step();
    std::erase_if(joints, [&](instep::JointId joint) { return !world.contains(joint); });
    count_happenings(*this);
    ask_questions(*this);
}

instep::ShapeDef Physics::any_shape(Fixed size) {
    instep::ShapeDef def{.density = random.between(0.5_fx, 4_fx),
                         .friction = random.unit(),
                         .restitution = random.unit() * 0.7_fx};
    const Fixed skin = random.below(3) == 0 ? size / 5 : Fixed{};
    const std::int32_t kind = random.between(0, 8);
    if (kind == 0) {
        def.geometry = instep::Circle{size};
    } else if (kind == 1) {
        def.geometry = instep::Capsule{{-size, 0}, {size, size / 3}, size / 2};
    } else if (kind == 2) {
        def.geometry = instep::Box{2 * size, size, skin};
    } else {
        std::vector<Vec2> points;
        for (std::int32_t corner = 0; corner < kind; ++corner) {
            const auto angle = instep::Angle::from_turns((corner + random.unit() / 4) / kind);
            points.push_back(rotate(instep::Rotation::from(angle), {size, 0}));
        }
        def.geometry = instep::Polygon{points, skin};
    }
    return def;
}

BodyId Physics::add(instep::BodyDef def) {
    def.position += origin;
    const auto body = world.create_body(def);
    if (!accepted(body)) {
        return {};
    }
    if (def.type == BodyType::dynamic_body) {
        movers.push_back(*body);
    }
    return *body;
}

std::vector<Golden> physics_goldens() {
    std::vector<Golden> all;
    for (const char* name : {"drum", "machines", "course", "extremes"}) {
        const auto scene = static_cast<Physics::Scene>(all.size());
        all.push_back({name, 400, instep::make_simulation<Physics>({.scene = scene}), physics_omission});
    }
    return all;
}

}  // namespace cross
