#include "step/busy_islands.hpp"

#include "base/union_find.hpp"

namespace instep::physics {
namespace {

constexpr std::size_t max_island_impacts = 16;
constexpr std::size_t max_island_closing = 48;
constexpr Speed fast_closing_speed = whole<20>(1);
/// All islands together may have the impacts of four, and one more for every so many awake bodies.
constexpr std::size_t bodies_per_impact = 16;

/// The most impacts that an island may have, given those of each.
std::uint32_t most_impacts(std::span<const std::uint32_t> impacts) {
    std::array<std::size_t, max_island_impacts + 1> totals{};
    for (const std::uint32_t count : impacts) {
        if (count < totals.size()) {
            totals[count] += count;
        }
    }
    const std::size_t room = 4 * max_island_impacts + impacts.size() / bodies_per_impact;
    std::uint32_t most = 1;
    for (std::size_t total = totals[1]; most + 1 < totals.size() && total + totals[most + 1] <= room;) {
        total += totals[++most];
    }
    return most;
}

}  // namespace

void BusyIslands::find(const Config& config, const ContactSet& contacts,
                       std::span<const std::uint32_t> struck, BodyMotions& motions) {
    const std::size_t count = motions.displacements.size();
    const Displacement* const displacements = motions.displacements.data();
    const Length min_approach = fast_closing_speed / config.timing.tick_rate;
    closing_.assign(count, 0);
    std::size_t closing = 0;
    for (std::size_t index = 0; index < contacts.sims.size(); ++index) {
        const ContactSim& sim = contacts.sims[index];
        const Point motion = displacements[sim.body_b].translation - displacements[sim.body_a].translation;
        const std::uint32_t closes = along(contacts.states[index].normal, motion) > min_approach ? 1 : 0;
        closing_[sim.body_a] += closes;
        closing += closes;
    }
    if (struck.size() <= max_island_impacts && closing <= max_island_closing) {
        return;
    }
    UnionFind islands(roots_, count);
    for (std::size_t index = 0; index < contacts.sims.size(); ++index) {
        const ContactSim& sim = contacts.sims[index];
        islands.unite(sim.body_a,
                      contacts.states[index].colour < first_static_colour ? sim.body_b : sim.body_a);
    }
    islands.flatten();
    for (std::uint32_t body = 0; body < count; ++body) {
        const std::uint32_t own = std::exchange(closing_[body], 0);
        closing_[roots_[body]] += own;
    }
    impacts_.assign(count, 0);
    for (const std::uint32_t body : struck) {
        ++impacts_[roots_[body]];
    }
    const std::uint32_t most = most_impacts(impacts_);
    motions.busy.resize(count);
    for (std::uint32_t body = 0; body < count; ++body) {
        const std::uint32_t root = roots_[body];
        motions.busy[body] = impacts_[root] > most || closing_[root] > max_island_closing ? root : 0;
    }
}

}  // namespace instep::physics
