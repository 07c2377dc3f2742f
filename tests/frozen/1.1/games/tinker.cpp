// Each random draw has a statement or a list element of its own: arguments are evaluated in no fixed order.
#include "frozen/1.0/games/edits_game.hpp"

#include <instep/core/explosion.hpp>
#include <instep/core/outline.hpp>

namespace cross {
namespace {

/// Plays the game of edits, and between its ticks makes the calls that rules 2 add, with random arguments,
/// stale handles and values beyond the limits among them.
struct Tinker {
    static constexpr std::string_view name = "tinker/1";
    using Input = Stick;

    /// Only the names of this game's own calls begin with it.
    static constexpr char own_mark = '+';

    Edits edits{.world = instep::World::create({.rules = 2}).value()};

    static void fields(auto& self, auto& f) { f("edits", self.edits); }

    void add_body() {
        instep::ShapeDef shape = edits.any_shape_def(/*hollow=*/false);
        shape.stop_on_hit = edits.one_in(3);
        shape.rolling_resistance = edits.one_in(2) ? edits.mostly(0, 0.3_fx) : Fixed{};
        const instep::BodyDef def{.position = edits.place(),
                                  .velocity = edits.around(shape.stop_on_hit ? 80 : 3),
                                  .shapes = {shape},
                                  .floor_friction = edits.one_in(3) ? edits.mostly(0, 12) : Fixed{},
                                  .lock_x = edits.one_in(6),
                                  .lock_y = edits.one_in(6),
                                  .enabled = !edits.one_in(6)};
        edits.add(def);
    }

    void drive() {
        const BodyId body = edits.one_in(3) ? edits.any_body() : edits.pick(edits.lifts);
        const auto state = edits.world.body(body);
        const Vec2 goal =
            edits.one_in(10) || !state ? edits.place() : state->position + edits.around(0.05_fx);
        edits.note("+drive_to", edits.world.drive_to(body, goal, edits.mostly(-0.05_fx, 0.05_fx)));
    }

    void blast() {
        const instep::Explosion explosion{edits.place(), edits.one_in(5) ? Fixed{-1} : edits.mostly(0, 3),
                                          edits.mostly(0, 2), edits.mostly(-5, 20)};
        const auto hits = explode(edits.world, explosion);
        Answer answer;
        for (std::size_t i = 0; hits && i < hits->size(); ++i) {
            const instep::ExplosionHit& hit = (*hits)[i];
            answer.add(hit.body, hit.point, hit.strength, hit.impulse);
        }
        edits.file("+explode", hits.ok(), answer);
    }

    void sculpt(BodyId body) {
        const auto state = edits.world.body(body);
        const Vec2 center = (state ? state->center : edits.place()) + edits.around(0.6_fx);
        instep::Outline outline = instep::Outline::circle(center, edits.random.between(0.05_fx, 0.7_fx), 6);
        outline.points.front() += edits.around(1);
        if (edits.one_in(4)) {
            outline.points.resize(2);
        }
        if (edits.one_in(2)) {
            edits.note("+carve", carve(edits.world, body, outline));
        } else {
            edits.note("+fill", fill(edits.world, body, outline));
        }
    }

    void turn_walker() {
        if (edits.walkers.empty()) {
            return;
        }
        const auto count = static_cast<std::uint32_t>(edits.walkers.size());
        instep::Character& character = edits.walkers[edits.random.below(count)].character;
        instep::CharacterDef def = character.def();
        def.up = edits.one_in(2) ? Vec2{0, 1} : edits.one_in(3) ? Vec2{} : Vec2{edits.within(1), 1};
        def.dynamic = edits.one_in(2);
        def.deceleration = edits.mostly(0, 40);
        edits.note("+redefine", character.redefine(edits.world, def));
        edits.world.apply_impulse(character.body(), {edits.within(200), 0});
    }

    void edit() {
        instep::World& world = edits.world;
        const BodyId body = edits.one_in(6) ? BodyId{} : edits.any_body();
        const BodyId other = edits.any_body();
        const bool first = edits.one_in(3);
        const bool second = edits.one_in(3);
        switch (edits.random.below(9)) {
            case 0:
                edits.note("+set_floor_friction", world.set_floor_friction(body, edits.mostly(0, 12)));
                break;
            case 1:
                edits.note("+set_axis_locks", world.set_axis_locks(body, first, second));
                break;
            case 2:
                edits.note("+set_enabled", world.set_enabled(body, !first));
                break;
            case 3:
                edits.note("+set_excluded", world.set_excluded(body, other, !first));
                edits.note("+excluded", world.excluded(body));
                break;
            case 4:
                return add_body();
            case 5:
                return drive();
            case 6:
                return blast();
            case 7:
                return sculpt(body);
            default:
                return turn_walker();
        }
    }

    /// What `Answer` does not know of.
    void ask() {
        const instep::Events& events = edits.world.events();
        Answer answer;
        answer.add(edits.world.moved_bodies(), events.fell_asleep, events.crowded);
        for (const instep::HitEvent& hit : events.hits) {
            answer.add(hit.position_a, hit.angle_a, hit.position_b, hit.angle_b);
        }
        for (const Edits::Walker& walker : edits.walkers) {
            answer.add(walker.character.knockback());
        }
        const BodyId body = edits.any_body();
        if (const auto state = edits.world.body(body)) {
            answer.add(state->floor_friction, state->lock_x, state->lock_y, state->enabled);
        }
        if (const auto shape = edits.world.shape(edits.any_shape())) {
            answer.add(shape->def.stop_on_hit, shape->def.rolling_resistance);
        }
        edits.file("+hits", !events.hits.empty(), answer);
    }

    void tick(instep::Tick<Input>& tick) {
        edits.tick(tick);
        ask();
        // Edits are few in the rounds that the game of edits keeps calm, so that islands still fall asleep.
        for (std::uint32_t count = edits.round % 2 == 0 ? 2 : edits.one_in(8) ? 1 : 0; count > 0; --count) {
            edit();
        }
    }
};

std::string tinker_omission(const instep::Simulation& state) {
    std::string missing;
    for (const auto& [call, history] : instep::game_of<Tinker>(state).edits.calls) {
        if (call.starts_with(Tinker::own_mark) && (history.yes == 0 || history.no == 0)) {
            missing.append(call).append(history.yes == 0 ? " never said yes; " : " never said no; ");
        }
    }
    return missing;
}

}  // namespace

Golden tinker_golden() {
    return {"tinker-rules2", 3 * Edits::round_ticks, instep::make_simulation<Tinker>(), tinker_omission};
}

}  // namespace cross
