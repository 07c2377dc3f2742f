#pragma once

#include "step/step_data.hpp"

// Which islands have too many impacts to resolve them one by one.
//
// An exact impact costs as much as some dozens of contacts, and in a stirred pile each sets off further ones.
// So an island of dynamic bodies is *busy* in a tick in which it has many impacts coming, or many contacts
// that close fast. Its contacts are left to the substeps, and bounce after them, as in Box2D. If the other
// islands have too many impacts between them, the bar drops for all, as far as one.
namespace instep::physics {

class BusyIslands {
public:
    /// Fills in `motions.busy`. `struck` has the awake index of a dynamic body for each impact.
    void find(const Config& config, const ContactSet& contacts, std::span<const std::uint32_t> struck,
              BodyMotions& motions);

private:
    /// By awake index.
    std::vector<std::uint32_t> roots_;
    std::vector<std::uint32_t> impacts_;
    std::vector<std::uint32_t> closing_;
};

}  // namespace instep::physics
