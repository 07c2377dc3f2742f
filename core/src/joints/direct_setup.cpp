// The direct solver's units and rows, and its exchange with the bodies.
#include "joints/direct_solver.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

/// The log2 of a rigid row's stiffness over its island's mass. Joints that close a loop never fit exactly, so
/// they get the lower one, which lets them give by the last bits of their anchors.
constexpr int least_rigidity = 10;
constexpr int most_rigidity = 16;
/// The log2 of the least mass, in the island's unit, that still has all the bits that it needs.
constexpr int lightest_log2 = -40;
/// A lever outgrows L only if a joint slides faster than it did at the start of the tick.
constexpr Ratio max_arm = whole_ratio * 15 / 8;

/// log2(I / m), rounded down, of a body that turns.
int gyration_log2(const Inertia& inertia) {
    return 2 * inertia.rim_log2 - log2_above(inertia.inv_inertia);
}

}  // namespace

void DirectSolver::choose_length(const JointIsland& island, std::span<const Joint> joints,
                                 const Velocity* velocities) {
    Length longest{1};
    for (const Joint& joint : joints) {
        const JointSim& sim = *joint.sim;
        longest = max(longest, max(rough_length(sim.anchor_a), rough_length(sim.anchor_b)));
        if (sim.kind.type == JointType::distance || (!has_point_block(sim.kind) && sim.body_a != 0)) {
            const Speed speed =
                rough_length(velocities[sim.body_b].linear() - velocities[sim.body_a].linear());
            longest = max(longest, rough_length(sim.anchor_a) +
                                       rough_length(context_.poses.levers_of(sim).between) +
                                       speed / context_.timing->tick_rate);
        }
    }
    length_log2_ = log2_above(longest);
    for (const std::uint32_t body : island.bodies) {
        length_log2_ = std::max(length_log2_, context_.bodies[body].inertia.rim_log2);
    }
    substep_over_length_ = rescaled<32>(context_.timing->substep, -length_log2_);
}

/// Chooses the unit of mass too.
void DirectSolver::add_bodies(const JointIsland& island) {
    Wide total;
    int lightest = 64;
    for (const std::uint32_t body : island.bodies) {
        const Inertia& inertia = context_.bodies[body].inertia;
        const int spin_log2 = inertia.inv_inertia.raw != 0 ? gyration_log2(inertia) - 2 * length_log2_ : 0;
        total += context_.bodies[body].mass;
        lightest = std::min(lightest, log2_above(exact(context_.bodies[body].mass)) + std::min(spin_log2, 0));
    }
    const int total_log2 = log2_above(exact(total));
    rigid_log2_ = -2 - static_cast<int>(std::bit_width(island.max_degree));
    const int rigidity = std::clamp(lightest - total_log2 + rigid_log2_ - lightest_log2, least_rigidity,
                                    island.has_loops ? least_rigidity : most_rigidity);
    mass_log2_ = total_log2 + rigidity - rigid_log2_;
    total_mass_ = rescaled<60>(exact(total), -mass_log2_);

    const RowMass rigid = scaled(whole<60>(1), rigid_log2_);
    for (const std::uint32_t body : island.bodies) {
        const Inertia& inertia = context_.bodies[body].inertia;
        const bool turns = inertia.inv_inertia.raw != 0;
        const int spin_shift = length_log2_ - inertia.rim_log2;
        const RowMass mass =
            max(rescaled<60>(exact(context_.bodies[body].mass), -mass_log2_), BlockMatrix::least_pivot);
        const RowMass spin_mass =
            turns ? rescaled<60>(quotient<60>(mass, inertia.inv_inertia), -2 * spin_shift) : rigid;
        system_.nodes.push_back(
            {{}, mass, min(max(spin_mass, BlockMatrix::least_pivot), rigid), context_.bodies[body].locked});
        nodes_.push_back({body, spin_shift, turns, {}, {}});
    }
}

std::uint32_t DirectSolver::add_fixed_node(std::uint32_t body) {
    if (body == 0) {
        return system_.dynamic_count();
    }
    system_.nodes.emplace_back();
    nodes_.push_back({body, length_log2_ - context_.bodies[body].inertia.rim_log2, true, {}, {}});
    return static_cast<std::uint32_t>(nodes_.size() - 1);
}

/// The impulse of a force or torque in a substep. It is kept to what a limit can stop within h / 16 m.
RowImpulse DirectSolver::impulse_of(Wide force, bool is_torque) const {
    const RowImpulse most = scaled(whole<56>(1), rigid_log2_ - 4);
    const int exponent = -mass_log2_ - (is_torque ? length_log2_ : 0);
    const std::int64_t rate = context_.timing->rate;
    // Divided first if it is large, and scaled first if it is small, it loses no bits that matter.
    const int size = log2_above(exact(force)) + exponent;
    if (force > 0 && size > 6) {
        return size > 24 ? most : to<56>(min(rescaled<36>(exact(force), exponent) / rate, to<36>(most)));
    }
    const RowImpulse impulse = rescaled<56>(exact(force), exponent) / rate;
    return min(impulse, most);
}

void DirectSolver::add_row(const Joint& joint, std::uint32_t jacobian, Role role, Speed WideImpulses::*stored,
                           Q<20> goal) {
    const bool is_angle = axes_[jacobian].is_angle;
    const int arc_log2 = is_angle ? length_log2_ : 0;
    const RowMass mass = is_angle ? joints_.back().spin_mass : joints_.back().mass;
    Row row{.jacobian = jacobian, .stiffness = scaled(whole<60>(1), rigid_log2_)};
    row.impulse = bound(RowImpulse{detail::mul_shift(mass.raw, (joint.impulses.*stored).raw, 24 - arc_log2)},
                        Row::unbounded);
    Part part{role, stored, rescaled<32>(goal, arc_log2), {}, {}};
    if (role == Role::spring) {
        part.spring_mass = min(long_product<60>(mass, whole<32>(1) + joint.spring.damping), row.stiffness);
        part.bias_rate = joint.spring.bias_rate();
        row.stiffness = long_product<60>(
            part.spring_mass, quotient<40>(joint.spring.damping, whole<32>(1) + joint.spring.damping));
    } else if (role == Role::motor) {
        row.upper = impulse_of(joint.sim->max_force, is_angle);
        row.lower = -row.upper;
        row.target = rescaled<42>(joint.sim->motor_speed, arc_log2);
        if (abs(row.impulse) >= row.upper - row.upper / 256) {
            row.hold(row.impulse.raw < 0 ? Row::State::at_lower : Row::State::at_upper);
        }
    } else if (role != Role::rigid) {
        (role == Role::lower ? row.lower : row.upper) = {};
        if (row.impulse.raw == 0) {
            row.hold(role == Role::lower ? Row::State::at_lower : Row::State::at_upper);
        }
    }
    system_.rows.push_back(row);
    parts_.push_back(part);
}

void DirectSolver::add_drives(const Joint& joint, std::uint32_t jacobian, std::uint32_t motor_jacobian) {
    const JointSim& sim = *joint.sim;
    if (sim.kind.has_spring) {
        add_row(joint, jacobian, Role::spring, &WideImpulses::spring, sim.rest);
    }
    if (sim.kind.has_motor) {
        add_row(joint, motor_jacobian, Role::motor, &WideImpulses::motor);
    }
    if (sim.kind.has_limits) {
        // A rope's ends may pass each other.
        if (sim.kind.type != JointType::distance || sim.lower.raw > 0) {
            add_row(joint, jacobian, Role::lower, &WideImpulses::lower, sim.lower);
        }
        add_row(joint, jacobian, Role::upper, &WideImpulses::upper, sim.upper);
    }
}

void DirectSolver::add_damper(std::uint32_t jacobian, std::uint32_t owner, bool is_rod, RowMass mass) {
    dampers_.push_back({static_cast<std::uint32_t>(system_.rows.size()), owner, is_rod, mass, {}});
    system_.rows.push_back({.jacobian = jacobian});
    parts_.push_back({Role::damper, nullptr, {}, {}, {}});
}

void DirectSolver::add_joint(const Joint& joint, Sparsity::Edge ends, const Sparsity& sparsity) {
    const JointSim& sim = *joint.sim;
    const JointKind kind = sim.kind;
    const RowJacobian blank{
        .a = sim.dynamic_a ? ends.first : add_fixed_node(sim.body_a),
        .b = sim.dynamic_b ? ends.second : add_fixed_node(sim.body_b),
        .block = sim.dynamic_a && sim.dynamic_b ? sparsity.block_of(ends.first, ends.second) : 0};
    // The first two Jacobians are along x and y; or along the joint's line and across it.
    const auto first = static_cast<std::uint32_t>(axes_.size());
    const std::uint32_t second = first + 1;
    const std::uint32_t angle = first + 2;
    const Swing swing = has_point_block(kind)              ? Swing::still
                        : kind.type == JointType::distance ? Swing::rod
                                                           : Swing::rail;
    system_.jacobians.resize(angle + 1, blank);
    system_.jacobians[angle].arm_a = nodes_[blank.a].turns ? whole_ratio : Ratio{};
    system_.jacobians[angle].arm_b = nodes_[blank.b].turns ? whole_ratio : Ratio{};
    axes_.insert(axes_.end(), {{.swing = swing}, {.swing = swing}, {.is_angle = true}});

    const RowMass mass = max(rescaled<60>(exact(sim.mass), -mass_log2_), BlockMatrix::least_pivot / 2);
    const RowMass spin_mass = quotient<60>(mass, rescaled<24>(exact(sim.inv_gyration), 2 * length_log2_));
    const auto first_row = static_cast<std::uint32_t>(system_.rows.size());
    joints_.push_back({&sim, joint.angle, first_row, 0, mass,
                       min(max(spin_mass, BlockMatrix::least_pivot / 2), whole<60>(1))});

    if (has_point_block(kind)) {
        const Role role = kind.type == JointType::target ? Role::spring : Role::rigid;
        add_row(joint, first, role, &WideImpulses::x);
        add_row(joint, second, role, &WideImpulses::y);
    } else if (swing == Swing::rail) {
        add_row(joint, second, Role::rigid, &WideImpulses::x);
        add_drives(joint, first, kind.type == JointType::wheel ? angle : first);
    } else if (is_rod(kind)) {
        add_row(joint, first, Role::rigid, &WideImpulses::spring, sim.rest);
    } else {
        add_drives(joint, first, first);
    }
    if (kind.type == JointType::revolute) {
        add_drives(joint, angle, angle);
    } else if (kind.type == JointType::target) {
        system_.rows[first_row].is_pair = true;
        system_.rows[first_row].upper = impulse_of(sim.max_force, /*is_torque=*/false);
    } else if (holds_angle(kind)) {
        add_row(joint, angle, Role::rigid, &WideImpulses::angle);
    } else if (kind.type == JointType::weld && kind.has_spring) {
        add_row(joint, angle, Role::spring, &WideImpulses::angle);
    }
    joints_.back().end_row = static_cast<std::uint32_t>(system_.rows.size());
    if (swing == Swing::rod) {
        add_damper(second, first / 3, /*is_rod=*/true, quotient<60>(mass, sim.leverage));
    }
}

void DirectSolver::begin(const Context& context, const JointIsland& island, std::span<const Joint> joints,
                         const Velocity* velocities) {
    context_ = context;
    system_.reset(island.sparsity);
    nodes_.clear();
    axes_.clear();
    parts_.clear();
    joints_.clear();
    dampers_.clear();
    choose_length(island, joints, velocities);
    add_bodies(island);
    const std::uint32_t ground = system_.dynamic_count();
    system_.nodes.emplace_back();
    nodes_.push_back({});
    for (std::size_t joint = 0; joint < joints.size(); ++joint) {
        add_joint(joints[joint], island.ends[joint], island.sparsity);
    }
    for (std::uint32_t node = 0; node < ground; ++node) {
        if (nodes_[node].turns) {
            add_damper(static_cast<std::uint32_t>(axes_.size()), node, /*is_rod=*/false,
                       system_.nodes[node].spin_mass * 2);
            system_.jacobians.push_back({.a = ground, .b = node, .arm_b = whole_ratio});
            axes_.push_back({.is_angle = true});
        }
    }
    targets_.resize(parts_.size());
    loads_.resize(parts_.size());
    before_.resize(ground);
    update_jacobians();
    load(velocities);
    remember_spins();
}

void DirectSolver::set_line(std::uint32_t jacobian, Direction direction, Point lever_a, Point lever_b,
                            Length coordinate) {
    RowJacobian& line = system_.jacobians[jacobian];
    const auto over_length = [&](std::uint32_t node, Q<50> lever) {
        return nodes_[node].turns ? bound(rescaled<30>(lever, -length_log2_), max_arm) : Ratio{};
    };
    line.direction = direction;
    line.arm_a = over_length(line.a, cross(lever_a, direction));
    line.arm_b = over_length(line.b, cross(lever_b, direction));
    Axis& axis = axes_[jacobian];
    axis.along_a = over_length(line.a, dot(lever_a, direction));
    axis.along_b = over_length(line.b, dot(lever_b, direction));
    axis.coordinate = to<32>(coordinate);
}

void DirectSolver::update_jacobians() {
    const JointPoses& poses = context_.poses;
    std::uint32_t first = 0;
    for (const JointInfo& joint : joints_) {
        const JointSim& sim = *joint.sim;
        auto [lever_a, lever_b, between] = poses.levers_of(sim);
        Direction direction{whole_ratio, {}};
        Point coordinates = between;
        if (sim.kind.type == JointType::distance) {
            const Polar<20> apart = polar(between);
            direction = apart.direction;
            coordinates = {apart.length, {}};
        } else if (!has_point_block(sim.kind)) {
            // The line is fixed in A, so both rows act on A where anchor B is.
            direction = poses.axis_of(sim);
            lever_a = lever_a + between;
            coordinates = {along(direction, between), along(left_perp(direction), between)};
        } else {
            // Acting on both bodies at one point keeps their angular momentum, whatever stress is in a loop.
            lever_a = lever_a + bound(between, scaled(whole<20>(1), length_log2_ - 6));
        }
        set_line(first, direction, lever_a, lever_b, coordinates.x);
        set_line(first + 1, left_perp(direction), lever_a, lever_b, coordinates.y);
        axes_[first + 2].coordinate = rescaled<32>(joint.angle + poses.turn_of(sim), length_log2_);
        first += 3;
    }
    system_.invalidate();
}

void DirectSolver::load(const Velocity* velocities) {
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
        const Velocity& velocity = velocities[nodes_[node].body];
        system_.nodes[node].velocity = system_.nodes[node].along_free_axes<42>(
            {to<42>(velocity.x), to<42>(velocity.y), rescaled<42>(velocity.spin, nodes_[node].spin_shift)});
    }
    system_.measure_speeds();
}

Velocity DirectSolver::to_velocity(std::uint32_t node, const Triple<42>& velocity) const {
    const auto part = [](RowSpeed speed, int exponent) {
        return wrap(bound(rescaled<20>(speed, exponent), max_joint_impulse));
    };
    return {part(velocity[0], 0), part(velocity[1], 0), part(velocity[2], -nodes_[node].spin_shift), {}};
}

void DirectSolver::store(Velocity* velocities) const {
    for (std::uint32_t node = 0; node < system_.dynamic_count(); ++node) {
        velocities[nodes_[node].body] = to_velocity(node, system_.nodes[node].velocity);
    }
}

WideImpulses DirectSolver::impulses(std::size_t joint) const {
    const JointInfo& info = joints_[joint];
    WideImpulses impulses{};
    for (std::uint32_t index = info.first_row; index < info.end_row; ++index) {
        const Row& row = system_.rows[index];
        const bool is_angle = axes_[row.jacobian].is_angle;
        impulses.*parts_[index].stored = {
            detail::mul_div(row.impulse.raw, std::int64_t{1} << (24 - (is_angle ? length_log2_ : 0)),
                            (is_angle ? info.spin_mass : info.mass).raw)};
    }
    return impulses;
}

}  // namespace instep::physics
