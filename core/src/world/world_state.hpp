#pragma once

#include "world/contact_set.hpp"
#include "world/model.hpp"
#include "world/overlap_set.hpp"

namespace instep::physics {

/// All that a copy of a world takes. snapshot/schema.hpp lists what of it is saved and hashed; the rest is
/// derived from that, and may change no result.
struct WorldState {
    std::uint64_t tick = 0;
    Model model;
    ContactSet contacts;
    OverlapSet overlaps;
    Events events;
};

}  // namespace instep::physics
