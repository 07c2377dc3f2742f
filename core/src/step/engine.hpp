#pragma once

#include "step/step.hpp"
#include "world/contact_index.hpp"
#include "world/shape_editor.hpp"

namespace instep::physics {

/// The inside of a `World`.
struct Engine {
    WorldState state;
    StepMemory memory;
    ShapeEditor shape_editor;
    /// Of the array of contacts, and of those that are pending from islands that woke.
    ContactIndex awake_contact_index;
    ContactIndex woken_contact_index;

    /// Call it before a step, or before the state is replaced.
    void reset_contact_indices() {
        awake_contact_index.reset();
        woken_contact_index.reset();
    }
};

/// The way into a `World`. One that was moved from has no engine: it reads as an empty world, and becomes one
/// when it is changed. Whoever comes in closes an open edit of shapes, unless it is to go on with that.
struct Access {
    static const Engine& engine(const World& world) {
        return world.engine_ ? up_to_date(*world.engine_) : empty_engine();
    }
    static Engine& engine(World& world) { return up_to_date(engine_for_shape_edit(world)); }
    static Engine& engine_for_shape_edit(World& world) {
        return world.engine_ ? *world.engine_ : revive(world);
    }

private:
    static Engine& up_to_date(Engine& engine) {
        if (engine.shape_editor.is_open()) [[unlikely]] {
            engine.shape_editor.close(engine.state.model);
        }
        return engine;
    }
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
