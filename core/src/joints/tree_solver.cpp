#include "joints/tree_solver.hpp"

#include <algorithm>
#include <tuple>

namespace instep::physics {
namespace {

static_assert(JointIslands::max_limbs <= max_tree_bodies);

/// The range of log2 L, in metres; and the most of log2 (L / R).
constexpr int shortest_log2 = -6;
constexpr int longest_log2 = 4;
constexpr int max_reach_log2 = 5;
/// A limb's own mass and inertia, in its units, are at least these.
constexpr Q<28> least_mass = scaled(whole<28>(1), -10);
constexpr Q<28> least_inertia = scaled(whole<28>(1), -13);
constexpr Q<24> max_stiffness = whole<24>(8);
constexpr Q<28> max_damping = whole<28>(1);
/// The most that a hinge with limits or a spring may have turned, and that a spring may be wound, rad.
constexpr Q<20> max_angle = whole<20>(100);
constexpr Q<20> max_winding = whole<20>(4);
/// The limit of a hinge that has none.
constexpr Packed<20> no_limit = pack(whole<20>(1000));

template <int Bits>
Packed<Bits> power_of_two(int exponent) {
    return pack(rescaled<Bits>(whole<0>(1), exponent));
}

PackedVector<20> vector_at(const VectorColumns<20>& columns, std::size_t lane) {
    return {columns.x[lane], columns.y[lane]};
}

}  // namespace

/// The root is the first body with the most joints, and the limbs follow it breadth first.
void TreeSolver::find_form(const JointIsland& island, Tree& tree) {
    std::array<std::uint32_t, max_tree_bodies> degrees{};
    std::array<std::uint32_t, max_tree_bodies> nodes{};
    for (const auto& [a, b] : island.ends) {
        for (const std::uint32_t node : {a, b}) {
            ++degrees[node];
            nodes[0] = degrees[node] > degrees[nodes[0]] ? node : nodes[0];
        }
    }
    std::uint32_t placed = 1U << nodes[0];
    tree.limb_count = 1;
    tree.parents = {};
    for (std::uint32_t limb = 0; limb < tree.limb_count; ++limb) {
        tree.bodies[limb] = island.bodies[nodes[limb]];
        for (std::size_t joint = 0; joint < island.ends.size(); ++joint) {
            const auto [a, b] = island.ends[joint];
            const std::uint32_t other = a == nodes[limb] ? b : a;
            if ((a == nodes[limb] || b == nodes[limb]) && (placed >> other & 1) == 0) {
                placed |= 1U << other;
                tree.links[joint] = {static_cast<std::uint8_t>(tree.limb_count),
                                     static_cast<std::int8_t>(other == b ? 1 : -1)};
                tree.parents[tree.limb_count] = static_cast<std::uint8_t>(limb);
                nodes[tree.limb_count++] = other;
            }
        }
    }
}

void TreeSolver::arrange(std::span<const JointIsland> islands) {
    trees_.resize(islands.size());
    order_.clear();
    for (std::uint32_t island = 0; island < islands.size(); ++island) {
        trees_[island].batch = JointIsland::no_node;
        if (islands[island].is_hinged_tree) {
            find_form(islands[island], trees_[island]);
            order_.push_back(island);
        }
    }
    const auto form_of = [&](std::uint32_t island) {
        return std::tie(trees_[island].limb_count, trees_[island].parents);
    };
    std::ranges::sort(order_, [&](std::uint32_t one, std::uint32_t other) {
        return form_of(one) != form_of(other) ? form_of(one) < form_of(other) : one < other;
    });
    firsts_.clear();
    selection_.clear();
    batches_.clear();
    std::size_t limb_count = 0;
    for (std::uint32_t index = 0; index < order_.size(); ++index) {
        Tree& tree = trees_[order_[index]];
        if (index == 0 || index - firsts_.back() == batch_width ||
            form_of(order_[index]) != form_of(order_[index - 1])) {
            firsts_.push_back(index);
            batches_.push_back({.limb_count = tree.limb_count, .parents = tree.parents});
            limb_count += tree.limb_count;
        }
        tree.batch = static_cast<std::uint32_t>(batches_.size() - 1);
        tree.lane = index - firsts_.back();
    }
    firsts_.push_back(static_cast<std::uint32_t>(order_.size()));
    // A lane that stays empty has the ground for every limb.
    limbs_.assign(limb_count, {});
    LimbColumns* next = limbs_.data();
    for (TreeBatch& batch : batches_) {
        batch.limbs = next;
        next += batch.limb_count;
    }
}

std::span<const std::uint32_t> TreeSolver::islands_of(std::size_t batch) const {
    return std::span(order_).subspan(firsts_[batch], firsts_[batch + 1] - firsts_[batch]);
}

std::array<TreeSolver::Units, max_tree_bodies> TreeSolver::choose_units(
    const Tree& tree, const DirectSolver::Body* bodies) const {
    std::array<Units, max_tree_bodies> units{};
    // Of each limb's descendants: their mass, their reach from its centre of mass, and the longest of their
    // L.
    std::array<Wide, max_tree_bodies> masses{};
    std::array<Length, max_tree_bodies> reaches{};
    for (Units& unit : units) {
        unit.length = shortest_log2;
    }
    for (std::size_t index = tree.limb_count; index-- > 0;) {
        const LimbColumns& limb = limb_of(tree, index);
        const DirectSolver::Body& body = bodies[tree.bodies[index]];
        const Wide mass = masses[index] + body.mass;
        const Length reach = reaches[index] + rough_length(vector_at(limb.anchor, tree.lane));
        units[index] = {log2_above(exact(mass)),
                        std::max({units[index].length, log2_above(reach), body.inertia.rim_log2})};
        const std::size_t parent = tree.parents[index];
        masses[parent] += mass;
        reaches[parent] =
            max(reaches[parent], reach + rough_length(vector_at(limb.parent_anchor, tree.lane)));
        units[parent].length = std::max(units[parent].length, units[index].length);
    }
    return units;
}

/// Returns whether it fits.
bool TreeSolver::define_body(const Tree& tree, std::size_t index, const Timing& timing,
                             const DirectSolver::Body& body, Units units, Units parent) const {
    const int reach_log2 = units.length - body.inertia.rim_log2;
    if (units.length > longest_log2 || reach_log2 > max_reach_log2 ||
        body.inertia.inv_inertia < whole<24>(1)) {
        return false;
    }
    LimbColumns& limb = limb_of(tree, index);
    const std::size_t lane = tree.lane;
    const PackedVector<20> anchor = vector_at(limb.anchor, lane);
    const Q<28> mass = rescaled<28>(exact(body.mass), -units.mass);
    const Q<28> gyration = scaled(reciprocal<28>(to<24>(body.inertia.inv_inertia)), -2 * reach_log2);
    const Q<28> inertia = to<28>(mass * (gyration + rescaled<28>(dot(anchor, anchor), -2 * units.length)));
    limb.body[lane] = tree.bodies[index];
    limb.inv_length[lane] = power_of_two<20>(-units.length);
    limb.length_over_rim[lane] = power_of_two<20>(reach_log2);
    limb.rim_over_length[lane] = power_of_two<28>(-reach_log2);
    limb.half_step[lane] = pack(rescaled<26>(timing.substep, -1 - units.length));
    limb.arc_rate[lane] = pack(rescaled<12>(Q<0>{timing.rate}, units.length));
    limb.mass[lane] = pack(mass);
    limb.inertia[lane] = pack(inertia);
    limb.mass_ratio[lane] = power_of_two<28>(units.mass - parent.mass);
    limb.length_ratio[lane] = power_of_two<28>(units.length - parent.length);
    limb.moment_ratio[lane] = power_of_two<28>(units.mass - parent.mass + units.length - parent.length);
    limb.max_gap[lane] =
        pack(min(rescaled<20>(whole<0>(1), parent.length - 5), to<20>(max_tree_error * timing.substep)));
    limb.max_room[lane] = pack(rescaled<20>(to<0>(max_tree_speed) * timing.substep, -units.length));
    return mass >= least_mass && inertia >= least_inertia;
}

/// Returns whether they fit.
bool TreeSolver::define_drives(const Tree& tree, Link& link, const Timing& timing, const Hinge& hinge,
                               Units units) const {
    const JointSim& sim = *hinge.sim;
    LimbColumns& limb = limb_of(tree, link.limb);
    const std::size_t lane = tree.lane;
    const auto oriented = [&](Packed<20> value) { return wrap(value * link.sign); };
    link.has_motor = sim.kind.has_motor;
    link.has_spring = sim.kind.has_spring;
    link.has_angle = sim.kind.has_spring || sim.kind.has_limits;
    link.force_unit = quotient<16>(whole<0>(1), rescaled<40>(exact(sim.mass), -units.mass));
    link.torque_unit = long_product<16>(link.force_unit, rescaled<24>(exact(sim.inv_gyration), units.length));
    link.max_force = sim.calm_impulse * 2;
    link.rest = sim.rest;

    const Packed<20> lower = sim.kind.has_limits ? sim.lower : wrap(-no_limit);
    const Packed<20> upper = sim.kind.has_limits ? sim.upper : no_limit;
    limb.lower[lane] = oriented(link.sign > 0 ? lower : upper);
    limb.upper[lane] = oriented(link.sign > 0 ? upper : lower);
    limb.rest[lane] = oriented(sim.rest);

    const Q<20> speed = sim.kind.has_motor ? rescaled<20>(oriented(sim.motor_speed), units.length) : Q<20>{};
    Q<22> torque{};
    if (sim.kind.has_motor) {
        const int exponent = -units.mass - units.length;
        const bool is_huge = sim.max_force > 0 && log2_above(exact(sim.max_force)) + exponent > 24;
        torque = is_huge ? to<22>(max_tree_torque)
                         : min(times<22>(rescaled<28>(exact(sim.max_force), exponent), timing.substep),
                               max_tree_torque);
    }
    limb.motor_speed[lane] = pack(speed);
    limb.max_torque[lane] = pack(torque);
    link.saturation = times<20>(torque - torque / 64, link.torque_unit);

    // The pair's reduced inertia is 1 / (`torque_unit` L) in the limb's units.
    const Q<24> stiffness =
        sim.kind.has_spring ? quotient<24>(hinge.spring.stiffness, link.torque_unit) : Q<24>{};
    const Q<28> damping =
        sim.kind.has_spring ? quotient<28>(hinge.spring.damping, rescaled<16>(link.torque_unit, units.length))
                            : Q<28>{};
    limb.stiffness[lane] = pack(stiffness);
    limb.damping[lane] = pack(damping);
    return !sim.breakable && abs(speed) <= max_tree_change && stiffness <= max_stiffness &&
           damping <= max_damping;
}

void TreeSolver::define(std::uint32_t island, const Timing& timing, const DirectSolver::Body* bodies,
                        std::span<const Hinge> hinges) {
    Tree& tree = trees_[island];
    for (std::size_t joint = 0; joint < hinges.size(); ++joint) {
        const JointSim& sim = *hinges[joint].sim;
        const Link& link = tree.links[joint];
        LimbColumns& limb = limb_of(tree, link.limb);
        put(limb.anchor, tree.lane, link.sign > 0 ? sim.anchor_b : sim.anchor_a);
        put(limb.parent_anchor, tree.lane, link.sign > 0 ? sim.anchor_a : sim.anchor_b);
    }
    const std::array units = choose_units(tree, bodies);
    tree.fits = true;
    for (std::size_t limb = 0; tree.fits && limb < tree.limb_count; ++limb) {
        tree.fits = define_body(tree, limb, timing, bodies[tree.bodies[limb]], units[limb],
                                units[tree.parents[limb]]);
    }
    for (std::size_t joint = 0; tree.fits && joint < hinges.size(); ++joint) {
        Link& link = tree.links[joint];
        tree.fits = define_drives(tree, link, timing, hinges[joint], units[link.limb]);
    }
}

void TreeSolver::begin(std::uint32_t island) {
    const Tree& tree = trees_[island];
    batches_[tree.batch].calm[tree.lane] = {tree.fits ? 1 : 0};
}

void TreeSolver::load(std::uint32_t island, std::size_t joint, const JointSolverState& state, Q<20> angle) {
    const Tree& tree = trees_[island];
    const Link& link = tree.links[joint];
    const StoredImpulses& impulses = state.impulses;
    LimbColumns& limb = limb_of(tree, link.limb);
    const auto sign_of = [&](Speed impulse) {
        return Packed<0>{static_cast<std::int32_t>(std::clamp<std::int64_t>(impulse.raw, -1, 1)) * link.sign};
    };
    limb.start_angle[tree.lane] = link.has_angle ? wrap(angle * link.sign) : Packed<20>{};
    limb.stop[tree.lane] = sign_of(impulses.lower + impulses.upper);
    limb.drive[tree.lane] = limb.max_torque[tree.lane].raw == 0      ? Packed<0>{1}
                            : abs(impulses.motor) >= link.saturation ? sign_of(impulses.motor)
                                                                     : Packed<0>{};
    if (state.exponent != 0 || max(abs(impulses.x), abs(impulses.y)) > link.max_force ||
        (link.has_angle && abs(angle) > max_angle) ||
        (link.has_spring && abs(angle - link.rest) > max_winding)) {
        batches_[tree.batch].calm[tree.lane] = {};
    }
}

bool TreeSolver::is_calm(std::uint32_t island) const {
    const Tree& tree = trees_[island];
    return tree.batch != JointIsland::no_node && batches_[tree.batch].calm[tree.lane].raw != 0;
}

void TreeSolver::clear_selection() {
    for (const std::uint32_t batch : selection_) {
        batches_[batch].selected = {};
    }
    selection_.clear();
}

void TreeSolver::select(std::uint32_t island) {
    const Tree& tree = trees_[island];
    Column<0>& selected = batches_[tree.batch].selected;
    if (selected == Column<0>{}) {
        selection_.push_back(tree.batch);
    }
    selected[tree.lane] = {1};
}

void TreeSolver::take_added(std::uint32_t batch, Integrator* integrators) {
    const std::size_t lanes = islands_of(batch).size();
    for (LimbColumns& limb : std::span(batches_[batch].limbs, batches_[batch].limb_count)) {
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            // A tree that does not fit may have the ground for a limb, and threads share that.
            if (limb.body[lane] != 0) {
                Velocity& free = integrators[limb.body[lane]].free;
                free = plus(free, {limb.added.x[lane], limb.added.y[lane], limb.added_spin[lane], {}});
            }
        }
        limb.added = {};
        limb.added_spin = {};
    }
}

WideImpulses TreeSolver::impulses(std::uint32_t island, std::size_t joint) const {
    const Tree& tree = trees_[island];
    const Link& link = tree.links[joint];
    const LimbColumns& limb = limb_of(tree, link.limb);
    const std::size_t lane = tree.lane;
    const auto force = [&](Q<22> impulse) { return times<20>(impulse * link.sign, link.force_unit); };
    const auto torque = [&](Q<22> impulse) { return times<20>(impulse * link.sign, link.torque_unit); };
    const Q<22> unsprung = limb.unsprung[lane];
    const int stop = limb.stop[lane].raw * link.sign;
    const Q<22> motor = stop != 0 ? to<22>(limb.stalled[lane]) : unsprung;
    const Speed limit = torque(unsprung - motor);
    return {.x = force(limb.force.x[lane]),
            .y = force(limb.force.y[lane]),
            .angle = {},
            .spring = link.has_spring ? torque(limb.torque[lane] - unsprung) : Speed{},
            .motor = link.has_motor ? torque(motor) : Speed{},
            .lower = stop > 0 ? max(limit, Speed{}) : Speed{},
            .upper = stop < 0 ? min(limit, Speed{}) : Speed{}};
}

}  // namespace instep::physics
