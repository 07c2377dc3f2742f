#pragma once

#include "step/step.hpp"

namespace instep::physics {

/// The inside of a `World`.
struct Engine {
    WorldState state;
    StepMemory memory;
};

/// The way into a `World`. One that was moved from has no engine: it reads as an empty world, and becomes one
/// when it is changed.
struct Access {
    static const Engine& engine(const World& world) {
        return world.engine_ ? *world.engine_ : empty_engine();
    }
    static Engine& engine(World& world) { return world.engine_ ? *world.engine_ : revive(world); }

private:
    static const Engine& empty_engine();
    static Engine& revive(World& world);
};

inline const WorldState& state_of(const World& world) {
    return Access::engine(world).state;
}
inline WorldState& state_of(World& world) {
    return Access::engine(world).state;
}

inline const Model& model_of(const World& world) {
    return state_of(world).model;
}
inline Model& model_of(World& world) {
    return state_of(world).model;
}

inline const Rules& rules_of(const World& world) {
    return *model_of(world).config.rules;
}

}  // namespace instep::physics
