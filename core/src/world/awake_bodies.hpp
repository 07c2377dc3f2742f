#pragma once

#include "world/contact_set.hpp"
#include "world/model.hpp"

// Moves bodies into and out of the awake arrays. One that leaves makes a gap, since contacts still hold its
// index; a step closes the gaps once those contacts are gone.
namespace instep::physics {

/// Gives a body that is at rest, and in no island, the next awake index. It has no proxies yet.
void enter_awake(Model& model, std::uint32_t body);

/// Stops a body and takes it out, with its proxies.
void leave_awake(Model& model, std::uint32_t body);

/// Works out an awake body's sim again, all but its proxies.
void refresh_sim(const Config& config, BodySet& bodies, std::uint32_t awake_index);

/// Fills each gap with the last body. No contact may refer to a gap. `new_indices` is scratch.
void close_gaps(Model& model, ContactSet& contacts, std::vector<std::uint32_t>& new_indices);

}  // namespace instep::physics
