#include "step/heavy_loads.hpp"

#include <algorithm>
#include <bit>

namespace instep::physics {
namespace {

/// A lopsided contact is overloaded from the first of these loads until it is below the second, which keeps
/// it from flickering. They are accelerations of the lighter body, m/s².
constexpr Speed overload = whole<20>(128);
constexpr Speed relief = whole<20>(16);
/// It is also overloaded when its bodies are about to meet at this speed.
constexpr Speed overloading_speed = whole<20>(1);

/// A group gets one pass for every `ratio_per_pass` of its mass ratio, but no more than `pass_budget` over
/// the square of its contacts. The number is a power of two, and a group that would get too few gets none.
constexpr std::int64_t ratio_per_pass = 4;
constexpr std::uint64_t pass_budget = 16384;
constexpr std::uint64_t min_passes = 2;
constexpr std::uint64_t max_passes = 128;

/// Returns whether any contact is overloaded.
bool update_overloads(const Timing& timing, const BodySet& bodies, ContactSet& contacts,
                      const Velocity* velocities) {
    bool any_lopsided = false;
    bool any_overloaded = false;
    for (std::size_t index = 0; index < contacts.sims.size(); ++index) {
        const ContactSim& sim = contacts.sims[index];
        if (sim.lopsided() && bodies.sims[sim.body_b].dynamic) {
            ContactState& contact = contacts.states[index];
            const Speed load = (contact.impulses[0] + contact.impulses[1]) * timing.rate;
            const Speed closing =
                along(contact.normal, velocities[sim.body_b].linear() - velocities[sim.body_a].linear());
            const bool overloaded =
                load >= (contact.overloaded != 0 ? relief : overload) || closing >= overloading_speed;
            contact.overloaded = overloaded ? 1 : 0;
            any_lopsided = true;
            any_overloaded = any_overloaded || overloaded;
        }
    }
    contacts.may_be_lopsided = any_lopsided;
    return any_overloaded;
}

std::uint32_t passes_for(Wide heaviest, Wide lightest, std::uint64_t contact_count) {
    // One contact alone converges at once.
    if (lightest > heaviest || contact_count < 2) {
        return 0;
    }
    const std::uint64_t needed =
        bits_of(heaviest.raw() / std::max<std::int64_t>(lightest.raw(), 1) / ratio_per_pass);
    const std::uint64_t passes = std::min(std::bit_ceil(std::min(needed, max_passes)),
                                          std::bit_floor(pass_budget / (contact_count * contact_count)));
    return passes < min_passes ? 0 : static_cast<std::uint32_t>(passes);
}

/// Copies all of a lane that stays the same through a tick.
void copy_rows(const Batch& from, std::size_t source, Batch& onto, std::size_t target) {
    const auto copy = [&](const auto& column, auto& into) { into[target] = column[source]; };
    copy(from.body_a, onto.body_a);
    copy(from.body_b, onto.body_b);
    copy(from.normal_x, onto.normal_x);
    copy(from.normal_y, onto.normal_y);
    copy(from.share_b, onto.share_b);
    copy(from.coupling, onto.coupling);
    copy(from.friction, onto.friction);
    copy(from.surface_speed, onto.surface_speed);
    for (std::size_t row = 0; row < from.rows.size(); ++row) {
        copy(from.rows[row].arm_a, onto.rows[row].arm_a);
        copy(from.rows[row].arm_b, onto.rows[row].arm_b);
        copy(from.rows[row].gain_a, onto.rows[row].gain_a);
        copy(from.rows[row].gain_b, onto.rows[row].gain_b);
        copy(from.rows[row].mass, onto.rows[row].mass);
    }
}

}  // namespace

void HeavyLoads::prepare(const Timing& timing, const BodySet& bodies, ContactSet& contacts,
                         const Velocity* velocities) {
    batches_.clear();
    copies_.clear();
    runs_.clear();
    if (!contacts.may_be_lopsided || !update_overloads(timing, bodies, contacts, velocities)) {
        return;
    }
    find_groups(bodies, contacts);
    pack(contacts);
    unmoved_.resize(bodies.awake.size());
    softness_ = timing.contact_softness;
    softness_.mass_scale = physics::pack(whole<31>(1));
}

std::uint32_t HeavyLoads::root_of(std::uint32_t body) {
    while (groups_[body].parent != body) {
        groups_[body].parent = groups_[groups_[body].parent].parent;
        body = groups_[body].parent;
    }
    return body;
}

void HeavyLoads::find_groups(const BodySet& bodies, const ContactSet& contacts) {
    groups_.clear();
    for (std::uint32_t body = 0; body < bodies.awake.size(); ++body) {
        groups_.push_back({.parent = body});
    }
    for (const ContactSim& sim : contacts.sims) {
        if (bodies.sims[sim.body_b].dynamic) {
            const std::uint32_t one = root_of(sim.body_a);
            const std::uint32_t other = root_of(sim.body_b);
            groups_[std::max(one, other)].parent = std::min(one, other);
        }
    }
    for (const ContactSim& sim : contacts.sims) {
        ++groups_[root_of(sim.body_a)].contacts;
    }
    const auto mass_of = [&](std::uint32_t body) { return bodies[bodies.awake[body].slot].mass_data.mass; };
    for (std::size_t index = 0; index < contacts.sims.size(); ++index) {
        const ContactSim& sim = contacts.sims[index];
        Group& group = groups_[root_of(sim.body_a)];
        if (std::uint64_t{group.contacts} * group.contacts * min_passes <= pass_budget && sim.lopsided() &&
            bodies.sims[sim.body_b].dynamic && contacts.states[index].overloaded != 0) {
            const Wide a = mass_of(sim.body_a);
            const Wide b = mass_of(sim.body_b);
            group.heaviest = instep::max(group.heaviest, instep::max(a, b));
            group.lightest = instep::min(group.lightest, instep::min(a, b));
        }
    }
}

/// Contacts keep their colours, so those that share a batch share no dynamic body.
void HeavyLoads::pack(ContactSet& contacts) {
    order_.clear();
    for (std::uint32_t index = 0; index < contacts.sims.size(); ++index) {
        const Group& group = groups_[root_of(contacts.sims[index].body_a)];
        if (const std::uint64_t passes = passes_for(group.heaviest, group.lightest, group.contacts);
            passes > 0) {
            order_.emplace_back(passes * colour_count + contacts.states[index].colour, index);
        }
    }
    std::ranges::sort(order_);
    std::uint64_t previous = 0;
    std::size_t next_lane = 0;
    for (const auto& [rank, index] : order_) {
        const ContactState& contact = contacts.states[index];
        const ContactSim& sim = contacts.sims[index];
        if (rank != previous || overflows(contact.colour) || next_lane % batch_width == 0) {
            next_lane = batches_.size() * batch_width;
            batches_.emplace_back();
        }
        if (rank / colour_count != previous / colour_count) {
            runs_.push_back({0, static_cast<std::uint32_t>(rank / colour_count)});
        }
        runs_.back().end = batches_.size();
        const Copy& copy =
            copies_.emplace_back(Copy{&contacts.batch_of(contact, sim), sim.lane % batch_width, next_lane++});
        copy_rows(*copy.batch, copy.lane, batches_.back(), copy.packed_lane % batch_width);
        previous = rank;
    }
}

void HeavyLoads::repeat(void (*kernel)(const ContactPass&), Velocity* velocities, bool adds_to_totals) {
    for (const auto& [batch, lane, packed_lane] : copies_) {
        Batch& packed = batches_[packed_lane / batch_width];
        for (std::size_t row = 0; row < packed.impulses.size(); ++row) {
            packed.impulses[row][packed_lane % batch_width] = batch->impulses[row][lane];
        }
        for (std::size_t point = 0; point < 2; ++point) {
            packed.separation[point][packed_lane % batch_width] = batch->separation[point][lane];
        }
    }
    std::size_t first = 0;
    for (const auto& [end, passes] : runs_) {
        for (std::uint32_t pass = 0; pass < passes; ++pass) {
            kernel({&batches_[first], end - first, velocities, unmoved_.data(), softness_});
        }
        first = end;
    }
    for (const auto& [batch, lane, packed_lane] : copies_) {
        const Batch& packed = batches_[packed_lane / batch_width];
        for (std::size_t row = 0; row < packed.impulses.size(); ++row) {
            const Packed<20> impulse = packed.impulses[row][packed_lane % batch_width];
            if (adds_to_totals && row != tangent_row) {
                Packed<20>& total = batch->total[row][lane];
                total = wrap(total + impulse / total_scale - batch->impulses[row][lane] / total_scale);
            }
            batch->impulses[row][lane] = impulse;
        }
    }
}

}  // namespace instep::physics
