#pragma once

#include "world/engine.hpp"

namespace instep::physics {

/// Advances by one tick. It predicts, then corrects: it looks at where the velocities lead, makes contacts
/// for that, solves them, and sweeps whatever still moved too fast to be sure of.
void step(Engine& engine);

// The stages, in order.

/// Catches up with what was edited since the last step.
void absorb_edits(Engine& engine);

/// Works out how the awake bodies from this place on would move if nothing stopped them.
void predict(Engine& engine, std::uint32_t first);

/// Brings the contact array up to date, waking what is about to be touched, and readies it for the solver.
void update_contacts(Engine& engine);

/// Solves contacts and joints, and finds how far each body really moves.
void solve(Engine& engine);

/// Keeps the contacts' impulses, reports what began, ended and hit, and makes things bounce.
void finish_contacts(Engine& engine);

/// Stops fast bodies at the first thing in their way.
void sweep_fast_bodies(Engine& engine);

/// Moves the bodies. Returns whether a group may have become ready to sleep.
bool move_bodies(Engine& engine);

/// Finds what entered and left the sensors.
void update_sensors(Engine& engine);

/// Puts every group of bodies that has been still for long enough to sleep.
void update_sleep(Engine& engine);

/// The number of still ticks after which a body may sleep: half a second.
inline std::uint32_t ticks_until_sleep(const Engine& engine) {
    return (engine.settings.tick_rate + 1) / 2;
}

}  // namespace instep::physics
