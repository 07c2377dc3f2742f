#pragma once

#include <instep/core/character.hpp>
#include <instep/replay/game.hpp>

#include <map>

#include "games.hpp"

namespace cross {

using instep::BodyId;
using instep::BodyType;
using instep::Fixed;
using instep::Vec2;
using instep::Wide;
using namespace instep::literals;

/// A world, and everything that can be asked of it, so that the answers are hashed too.
struct Physics {
    static constexpr std::string_view name = "golden-physics/1";
    using Input = Stick;

    enum class Scene : std::uint8_t { drum, machines, course, extremes };

    Scene scene = Scene::drum;
    instep::Random random{3};
    instep::World world;
    /// The middle of the action.
    Vec2 origin;
    /// The dynamic bodies. The seats push the first two.
    std::vector<BodyId> movers;
    std::vector<instep::JointId> joints;
    /// Seat 0 steers these too.
    std::vector<instep::Character> walkers;
    /// Of this tick's queries.
    std::vector<Wide> answers;
    /// How often each kind of thing has happened.
    std::map<std::string, std::uint32_t> tally;

    void tick(instep::Tick<Input>& tick);

    /// A point within this distance of the origin along each axis.
    Vec2 somewhere(Fixed reach) { return {random.between(-reach, reach), random.between(-reach, reach)}; }

    /// Any solid shape of about this radius, with any material.
    instep::ShapeDef any_shape(Fixed size);

    /// Makes a body, placed relative to the origin.
    BodyId add(instep::BodyDef def);

    /// Tallies a refusal under its message, for the scenes are meant to make none.
    template <class Outcome>
    bool accepted(const Outcome& outcome) {
        if (!outcome) {
            ++tally["refused: " + outcome.error().message];
        }
        return outcome.ok();
    }

    static void fields(auto& self, auto& f) {
        f("scene", self.scene);
        f("random", self.random);
        f("world", self.world);
        f("origin", self.origin);
        f("movers", self.movers);
        f("joints", self.joints);
        f("walkers", self.walkers);
        f("answers", self.answers);
        f("tally", self.tally);
    }
};

/// Builds the game's scene.
void build_scene(Physics& game);

/// Changes the world at random, in the ways that suit the scene.
void meddle(Physics& game, std::uint32_t tick);

/// Fills in the answers.
void ask_questions(Physics& game);

}  // namespace cross
