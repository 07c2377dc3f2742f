#pragma once

#include <instep/replay/game.hpp>

#include <algorithm>
#include <map>

#include "answer.hpp"
#include "games.hpp"

// Each statement or braced list below makes its random draws in a defined order. No call has two arguments
// that draw, and no operator two such operands.
namespace cross {

using instep::BodyId;
using instep::BodyType;
using instep::Fixed;
using instep::JointId;
using instep::ShapeId;
using instep::Vec2;
using instep::Wide;
using namespace instep::literals;

/// Calls every function of the world, the queries and the characters with random arguments, stale handles and
/// values beyond the limits among them. All that the calls return is part of the state.
struct Edits {
    static constexpr std::string_view name = "golden-edits/1";
    using Input = Stick;

    /// Each round has a new world, with settings and a level of its own.
    static constexpr std::uint32_t rounds = 12;
    static constexpr std::uint32_t round_ticks = 200;

    /// The history of one function.
    struct Calls {
        std::uint32_t yes = 0;
        std::uint32_t no = 0;
        std::uint64_t digest = 0;

        static void fields(auto& self, auto& f) {
            f("yes", self.yes);
            f("no", self.no);
            f("digest", self.digest);
        }
    };

    struct Walker {
        instep::Character character;
        Vec2 wish;

        static void fields(auto& self, auto& f) {
            f("character", self.character);
            f("wish", self.wish);
        }
    };

    instep::Random random{4};
    instep::World world;
    std::uint32_t round = 0;
    /// The middle of the level's floor.
    Vec2 origin;
    /// The bodies that edits choose from. Some are gone.
    std::vector<BodyId> bodies;
    /// Kinematic bodies that turn back every so often.
    std::vector<BodyId> lifts;
    std::vector<Walker> walkers;
    /// The last of each that was destroyed.
    ShapeId stale_shape;
    JointId stale_joint;
    std::map<std::string, Calls> calls;

    void tick(instep::Tick<Input>& tick);

    /// Files an answer under a name, as a yes or a no.
    void file(const char* call, bool yes, const Answer& answer);

    /// Files what a call returned, and tells whether it was a yes. A refusal and an empty list are not.
    template <class T>
    bool note(const char* call, const T& value) {
        Answer answer;
        answer.add(value);
        bool yes = false;
        if constexpr (requires { value.empty(); }) {
            yes = !value.empty();
        } else {
            yes = static_cast<bool>(value);
        }
        file(call, yes, answer);
        return yes;
    }

    bool one_in(std::uint32_t count) { return random.below(count) == 0; }
    Fixed within(Fixed reach) { return random.between(-reach, reach); }
    Vec2 around(Fixed reach) { return {within(reach), within(reach)}; }
    /// A number in this range, or now and then one of any size.
    Fixed mostly(Fixed low, Fixed high);
    /// A point of the level, above its floor.
    Vec2 place() { return origin + Vec2{within(14), random.between(0.5_fx, 9_fx)}; }

    template <class T>
    T pick(const std::vector<T>& items) {
        return items.empty() ? T{} : items[random.below(static_cast<std::uint32_t>(items.size()))];
    }
    BodyId any_body() { return one_in(60) ? BodyId{} : pick(bodies); }
    ShapeId any_shape() { return one_in(20) ? stale_shape : pick(world.shapes(any_body())); }
    JointId any_joint() { return one_in(20) ? stale_joint : pick(world.joints()); }

    /// Of about this radius. With `hollow`, it may be a segment, a chain link or a plane.
    instep::Geometry any_geometry(Fixed size, bool hollow);
    instep::ShapeDef any_shape_def(bool hollow);
    instep::Filter any_filter();
    instep::CharacterDef any_character_def();

    /// Makes a body that edits may choose.
    BodyId add(const instep::BodyDef& def);
    void add_any_body();
    void add_any_joint(BodyId a, BodyId b);
    void add_walker();

    void start_round();
    void edit();
    void walk(Stick stick);
    void ask();

    static void fields(auto& self, auto& f) {
        f("random", self.random);
        f("world", self.world);
        f("round", self.round);
        f("origin", self.origin);
        f("bodies", self.bodies);
        f("lifts", self.lifts);
        f("walkers", self.walkers);
        f("stale_shape", self.stale_shape);
        f("stale_joint", self.stale_joint);
        f("calls", self.calls);
    }
};

}  // namespace cross
