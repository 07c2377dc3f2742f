#include "step/heavy_loads.hpp"

#include "base/union_find.hpp"
#include "step/locked_axes.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace instep::physics {
namespace {

/// A contact is overloaded from a load on, and so that it does not flicker, until that is below a lower one.
/// Loads are accelerations of the pair's reduced mass, m/s².
struct LoadRange {
    Speed onset;
    Speed relief;

    [[nodiscard]] bool holds(const ContactState& contact, std::int64_t rate) const {
        return (contact.impulses[0] + contact.impulses[1]) * rate >=
               (contact.overloaded != 0 ? relief : onset);
    }
};
constexpr LoadRange lopsided_load{whole<20>(128), whole<20>(16)};
/// Between two bodies of a tower; and the least that the tower's foot then bears.
constexpr LoadRange tower_load{whole<20>(256), whole<20>(160)};
constexpr Speed foot_load = tower_load.onset / 2;
/// A lopsided contact is also overloaded when its bodies are about to meet at this speed.
constexpr Speed overloading_speed = whole<20>(1);

/// A group needs one pass for every `ratio_per_pass` of its mass ratio. A tower sags with the square of its
/// height, and needs one for every `square_per_pass` of that.
constexpr std::int64_t ratio_per_pass = 4;
constexpr std::uint64_t square_per_pass = 100;
/// It gets no more than a budget over the square of its contacts. The number is a power of two, and a group
/// that would get too few gets none.
constexpr std::uint64_t pile_budget = 1U << 14;
constexpr std::uint64_t tower_budget = 1U << 17;
constexpr std::uint64_t min_passes = 2;
constexpr std::uint64_t max_passes = 128;

/// Joints are slower to solve. So a load on them needs this many times fewer passes, their bodies times the
/// passes have a budget, and a larger island than the last number takes no part.
constexpr std::int64_t jointed_discount = 4;
constexpr std::uint64_t joint_budget = 2048;
constexpr std::size_t max_jointed = 256;

bool is_small(const JointIsland& island) {
    return !island.bodies.empty() && island.bodies.size() <= max_jointed;
}

Wide mass_of(const BodySet& bodies, std::uint32_t body) {
    return bodies[bodies.awake[body].slot].mass_data.mass;
}

bool joins_lopsided_bodies(const BodySet& bodies, const ContactSim& sim) {
    return sim.lopsided() && bodies.sims[sim.body_b].dynamic;
}

/// Whether a tall tower may stand anywhere: some body presses hard on one that is not dynamic, and has one
/// other contact. This is far quicker to rule out than to look at every contact.
bool has_loaded_foot(ContactSet& contacts, std::int64_t rate) {
    const Speed least = foot_load / rate;
    for (std::size_t colour = first_static_colour; colour < static_overflow; ++colour) {
        for (const Batch& batch : contacts.colours[colour].batches()) {
            for (std::size_t lane = 0; lane < batch_width; ++lane) {
                if (batch.impulses[0][lane] + batch.impulses[1][lane] >= least &&
                    contacts.count_at(batch.body_a[lane]) == 2) {
                    return true;
                }
            }
        }
    }
    return false;
}

/// Copies all of a lane but its separations and totals.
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
        copy(from.impulses[row], onto.impulses[row]);
        copy(from.rows[row].arm_a, onto.rows[row].arm_a);
        copy(from.rows[row].arm_b, onto.rows[row].arm_b);
        copy(from.rows[row].gain_a, onto.rows[row].gain_a);
        copy(from.rows[row].gain_b, onto.rows[row].gain_b);
        copy(from.rows[row].mass, onto.rows[row].mass);
    }
}

}  // namespace

void HeavyLoads::prepare(const Timing& timing, const BodySet& bodies, ContactSet& contacts,
                         JointSolver& joints, const Velocity* velocities) {
    batches_.clear();
    copies_.clear();
    runs_.clear();
    joints_ = &joints;
    if (!update_overloads(timing.rate, bodies, contacts, velocities)) {
        return;
    }
    find_groups(bodies, contacts);
    if (std::ranges::none_of(groups_, [](const Group& group) { return group.passes > 0; })) {
        return;
    }
    pack(contacts);
    list_islands();
    std::erase_if(locked_, [&](std::uint32_t body) { return groups_[group_of_[body]].passes == 0; });
    bodies_ = &bodies;
    unmoved_.resize(bodies.awake.size());
    softness_ = timing.contact_softness;
}

/// Returns whether there is a small island of joints.
bool HeavyLoads::find_jointed(const BodySet& bodies) {
    joint_loads_.clear();
    for (const JointIsland& island : joints_->direct_islands()) {
        if (is_small(island)) {
            joint_loads_.resize(bodies.awake.size());
            Wide heaviest;
            for (const std::uint32_t body : island.bodies) {
                heaviest = instep::max(heaviest, mass_of(bodies, body));
            }
            for (const std::uint32_t body : island.bodies) {
                joint_loads_[body] = heaviest;
            }
        }
    }
    return !joint_loads_.empty();
}

/// Returns whether any contact is overloaded.
bool HeavyLoads::update_overloads(std::int64_t rate, const BodySet& bodies, ContactSet& contacts,
                                  const Velocity* velocities) {
    const bool towers = has_loaded_foot(contacts, rate);
    const bool jointed = find_jointed(bodies);
    if (!towers && !jointed && !contacts.may_be_overloaded) {
        return false;
    }
    bool any_lopsided = false;
    overloaded_.clear();
    for (std::size_t index = 0; index < contacts.sims.size(); ++index) {
        const ContactSim& sim = contacts.sims[index];
        ContactState& contact = contacts.states[index];
        bool overloaded = false;
        if (joins_lopsided_bodies(bodies, sim)) {
            const Speed closing =
                along(contact.normal, velocities[sim.body_b].linear() - velocities[sim.body_a].linear());
            overloaded = lopsided_load.holds(contact, rate) || closing >= overloading_speed;
            any_lopsided = true;
        } else if (jointed && instep::max(joint_loads_[sim.body_a], joint_loads_[sim.body_b]) > 0) {
            overloaded = lopsided_load.holds(contact, rate);
        } else if (towers || contact.overloaded != 0) {
            overloaded = tower_load.holds(contact, rate) && contacts.count_at(sim.body_a) == 2 &&
                         contacts.count_at(sim.body_b) == 2;
        }
        contact.overloaded = overloaded ? 1 : 0;
        if (overloaded) {
            overloaded_.push_back(static_cast<std::uint32_t>(index));
        }
    }
    contacts.may_be_overloaded = any_lopsided || !overloaded_.empty();
    return !overloaded_.empty();
}

/// Adds the masses at an overloaded contact to its group's.
void HeavyLoads::weigh(const BodySet& bodies, const ContactSim& sim, Group& group) const {
    const std::uint32_t other = bodies.sims[sim.body_b].dynamic ? sim.body_b : sim.body_a;
    const Wide a = mass_of(bodies, sim.body_a);
    const Wide b = mass_of(bodies, other);
    Wide load = instep::max(a, b);
    if (!joint_loads_.empty() && instep::max(joint_loads_[sim.body_a], joint_loads_[other]) > 0) {
        load = instep::max(load, instep::max(joint_loads_[sim.body_a], joint_loads_[other]));
        load = joint_loads_[a < b ? sim.body_a : other] > 0 ? load / jointed_discount : load;
    } else if (!joins_lopsided_bodies(bodies, sim)) {
        return;
    }
    group.heaviest = instep::max(group.heaviest, load);
    group.lightest = instep::min(group.lightest, instep::min(a, b));
}

void HeavyLoads::find_groups(const BodySet& bodies, const ContactSet& contacts) {
    UnionFind touching(group_of_, bodies.awake.size());
    for (const ContactSim& sim : contacts.sims) {
        touching.unite(sim.body_a, bodies.sims[sim.body_b].dynamic ? sim.body_b : sim.body_a);
    }
    const auto each_small_island = [&](const auto& act) {
        for (const JointIsland& island : joints_->direct_islands()) {
            if (is_small(island)) {
                act(island.bodies);
            }
        }
    };
    each_small_island([&](const std::vector<std::uint32_t>& members) {
        for (const std::uint32_t body : members) {
            touching.unite(members[0], body);
        }
    });
    touching.flatten();
    number_groups(contacts);
    // An island counts as one body with one contact.
    each_small_island([&](const std::vector<std::uint32_t>& members) {
        Group& group = groups_[group_of_[members[0]]];
        group.jointed += static_cast<std::uint32_t>(members.size());
        group.bodies -= std::min(group.bodies, static_cast<std::uint32_t>(members.size() - 1));
        ++group.contacts;
    });
    // A lock bears a load as a contact with the ground does.
    locked_.clear();
    for (std::uint32_t body = 1; body < bodies.awake.size(); ++body) {
        if (has_lock(bodies.sims[body])) {
            locked_.push_back(body);
            ++groups_[group_of_[body]].contacts;
        }
    }
    for (const ContactSim& sim : contacts.sims) {
        ++groups_[group_of_[sim.body_a]].contacts;
    }
    for (const std::uint32_t index : overloaded_) {
        weigh(bodies, contacts.sims[index], groups_[group_of_[contacts.sims[index].body_a]]);
    }
    for (Group& group : std::span(groups_).subspan(1)) {
        group.passes = static_cast<std::uint32_t>(group.passes_due());
    }
}

/// Replaces each body's root by the number of its group.
void HeavyLoads::number_groups(const ContactSet& contacts) {
    numbers_.assign(group_of_.size(), 0);
    groups_.assign(1, {});
    for (const std::uint32_t index : overloaded_) {
        if (std::uint32_t& number = numbers_[group_of_[contacts.sims[index].body_a]]; number == 0) {
            number = static_cast<std::uint32_t>(groups_.size());
            groups_.emplace_back();
        }
    }
    for (std::uint32_t& group : group_of_) {
        group = numbers_[group];
        ++groups_[group].bodies;
    }
}

std::uint64_t HeavyLoads::Group::passes_due() const {
    // One contact alone converges at once.
    if (contacts < 2) {
        return 0;
    }
    const bool tower = contacts <= bodies;
    const std::uint64_t square = std::uint64_t{contacts} * contacts;
    const std::uint64_t needed =
        std::max(bits_of(heaviest.raw() / std::max<std::int64_t>(lightest.raw(), 1) / ratio_per_pass),
                 tower ? square / square_per_pass : 0);
    const std::uint64_t count = std::min({std::bit_ceil(std::min(needed, max_passes)),
                                          std::bit_floor((tower ? tower_budget : pile_budget) / square),
                                          std::bit_floor(joint_budget / std::max(jointed, 1U))});
    return count < min_passes ? 0 : count;
}

/// Contacts keep their colours, so those that share a batch share no dynamic body.
void HeavyLoads::pack(ContactSet& contacts) {
    order_.clear();
    for (std::uint32_t index = 0; index < contacts.sims.size(); ++index) {
        const Group& group = groups_[group_of_[contacts.sims[index].body_a]];
        if (const std::uint64_t passes = group.passes; passes > 0) {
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
            runs_.push_back({0, static_cast<std::uint32_t>(rank / colour_count), 0});
        }
        runs_.back().end = batches_.size();
        const Copy& copy =
            copies_.emplace_back(Copy{&contacts.batch_of(contact, sim), sim.lane % batch_width, next_lane++});
        copy_rows(*copy.batch, copy.lane, batches_.back(), copy.packed_lane % batch_width);
        previous = rank;
    }
}

void HeavyLoads::list_islands() {
    islands_.clear();
    const std::span islands = joints_->direct_islands();
    for (std::uint32_t index = 0; index < islands.size(); ++index) {
        if (is_small(islands[index])) {
            if (const std::uint64_t passes = groups_[group_of_[islands[index].bodies[0]]].passes;
                passes > 0) {
                islands_.emplace_back(passes, index);
            }
        }
    }
    std::ranges::sort(islands_);
    std::size_t end = 0;
    for (Run& run : runs_) {
        while (end < islands_.size() && islands_[end].first <= run.passes) {
            ++end;
        }
        run.end_island = end;
    }
}

/// The pass over all contacts was too soft for these, so it is taken back: a warm start applies the impulses
/// that they had before it, less those that they have.
void HeavyLoads::solve(const ContactKernels& kernels, Velocity* velocities) {
    if (copies_.empty()) {
        return;
    }
    for (const auto& [batch, lane, packed_lane] : copies_) {
        Batch& packed = batches_[packed_lane / batch_width];
        for (std::size_t row = 0; row < packed.impulses.size(); ++row) {
            Packed<20>& impulse = packed.impulses[row][packed_lane % batch_width];
            const Packed<20> after = std::exchange(batch->impulses[row][lane], impulse);
            impulse = wrap(impulse - after);
        }
    }
    kernels.warm_start({batches_.data(), batches_.size(), velocities, unmoved_.data(), softness_});
    repeat(kernels.solve, velocities, /*adds_to_totals=*/false);
}

void HeavyLoads::relax(const ContactKernels& kernels, Velocity* velocities) {
    repeat(kernels.relax, velocities, /*adds_to_totals=*/true);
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
    std::size_t first_island = 0;
    for (const auto& [end, passes, end_island] : runs_) {
        ContactSoftness softness = softness_;
        softness.mass_scale = physics::pack(whole<31>(1) - (whole<31>(1) - softness_.mass_scale) / passes);
        for (std::size_t island = first_island; island < end_island; ++island) {
            joints_->select(islands_[island].second);
        }
        for (std::uint32_t pass = 0; pass < passes; ++pass) {
            joints_->solve_selected();
            hold_locked_axes(*bodies_, locked_, velocities);
            kernel({&batches_[first], end - first, velocities, unmoved_.data(), softness});
        }
        joints_->end_selection();
        first = end;
        first_island = end_island;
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
