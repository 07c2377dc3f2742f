#pragma once

#include "collision/tolerances.hpp"
#include "world/engine.hpp"

// Moves bodies, shapes and joints between the awake arrays and their slots, and keeps the caches in step.
// All of these may copy pages of slots: a reference to a slot must not be held across them.
namespace instep::physics {

/// Every extent in the broad phase has half the contact margin around it.
inline constexpr Length extent_margin = contact_margin / 2 + axis_preference;

inline Extent resting_extent(const Placed& placed) {
    return placed.extent().grown(extent_margin);
}

/// Wakes a body's island, if it sleeps, and restarts the body's count of still ticks.
void wake(Engine& engine, std::uint32_t body);

/// Enters a body that is at rest, and in no island, into the awake array; or takes it out, leaving a gap.
void enter_awake(Engine& engine, std::uint32_t body);
void leave_awake(Engine& engine, std::uint32_t body);

/// Closes the gaps in the awake array. No contact may refer to one.
void close_gaps(Engine& engine);

/// Makes a group of awake bodies sleep, once their contacts are out of the array.
void put_to_sleep(Engine& engine, Island island);

/// Works out an awake body's cache, all but its colours and proxies.
void refresh_cache(Engine& engine, std::uint32_t place);

void add_proxies(Engine& engine, std::uint32_t place);
void remove_proxies(Engine& engine, std::uint32_t place);

/// Enters a shape of a static or sleeping body into the broad phase.
void index_resting(Engine& engine, std::uint32_t shape);
void tidy_resting(Engine& engine, bool thorough);

/// Call before a static shape changes or goes, and after it changes or comes.
void unsettle_static(Engine& engine, std::uint32_t shape);
void settle_static(Engine& engine, std::uint32_t shape);

/// Call before and after a change that concerns a body's contacts.
void begin_edit(Engine& engine, std::uint32_t body);
void end_edit(Engine& engine, std::uint32_t body);

/// Wakes a body that moves and has its contacts and joints made again. Any other is left alone.
void mark_edited(Engine& engine, std::uint32_t body);

/// Works out a body's build again during an edit. Its origin stays, and so does its material's velocity.
void rebuild(Engine& engine, std::uint32_t body);

}  // namespace instep::physics
