#include "step/joint_solver.hpp"

#include "simd/dispatch.hpp"
#include "step/locked_axes.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

std::uint32_t place_in(std::span<const std::uint32_t> ascending, std::uint32_t value) {
    return static_cast<std::uint32_t>(std::lower_bound(ascending.begin(), ascending.end(), value) -
                                      ascending.begin());
}

}  // namespace

/// Lists the joints' sims and links, the breakable ones, and the springs on each body.
void JointSolver::survey_joints() {
    const Solve& stage = *stage_;
    const std::uint32_t count = stage.joint_sims.size();
    sims_.resize(count);
    links_.resize(count);
    spring_loads_.clear();
    hinges_.clear();
    breakable_.clear();
    const auto is_locked = [&](std::uint32_t body) { return has_lock(stage.bodies.sims[body]); };
    for (std::uint32_t index = 0; index < count; ++index) {
        const JointSim& sim = stage.joint_sims[index];
        JointLink& link = links_[index];
        link = JointLink::of(sim, !locked_.empty() && (is_locked(sim.body_a) || is_locked(sim.body_b)));
        sims_[index] = &sim;
        if (sim.kind.type == JointType::revolute) {
            hinges_.push_back({index, sim.body_a, sim.body_b, sim.reference});
        }
        if (sim.breakable) {
            breakable_.push_back(index);
        }
        if (sim.kind.has_spring) {
            const bool bends = sim.kind.type == JointType::revolute || sim.kind.type == JointType::weld;
            const Q<16> own = to<16>(sim.spring_sim.stiffness / stage.config.timing.rate);
            const Q<16> load = min(bends ? own : long_product<16>(own, sim.leverage), whole<16>(1 << 20));
            spring_loads_.resize(stage.bodies.awake.size());
            spring_loads_[link.body_a] += link.body_a != 0 ? load : Q<16>{};
            spring_loads_[link.body_b] += link.body_b != 0 ? load : Q<16>{};
        }
    }
}

SpringSim JointSolver::spring_of(const JointSim& sim) const {
    return sim.kind.has_spring
               ? sim.spring_sim.under(max(spring_loads_[sim.body_a], spring_loads_[sim.body_b]),
                                      stage_->config.timing.rate)
               : SpringSim{};
}

/// At the start of the tick.
Turns JointSolver::angle_of_joint(std::uint32_t joint) const {
    const JointSim& sim = *sims_[joint];
    const std::vector<Pose>& poses = stage_->motions.poses;
    return stage_->joints[joint].solver.unwrapped(poses[sim.body_b].angle - poses[sim.body_a].angle -
                                                  sim.reference);
}

/// Works out where some batches of the jointed bodies are after the substeps so far.
void JointSolver::update_poses(Range batches) {
    const Q<32> substep = stage_->config.timing.substep;
    const Q<36> turns_per_radian = to<36>(stage_->config.timing.turns_per_metre);
    const Integrator* const integrators = stage_->motions.integrators.data();
    Velocity* const positions = positions_.data();
    Velocity* const rotations = rotations_.data();
    const std::size_t first = batches.begin * batch_width;
    const std::size_t count = (batches.end - batches.begin) * batch_width;
    for (const auto& [body, start, angle, start_rotation, inv_rim] :
         std::span(jointed_).subspan(first, std::min(count, jointed_.size() - first))) {
        const std::array<Speed, 4>& sum = integrators[body].sum;
        const PackedVector<20> center = wrap(start + to<20>(Vector<20>{sum[0], sum[1]} * substep));
        const Q<20> spin_sum = to<20>(sum[2] * inv_rim);
        const Ratio turn = to_mirrored<30>(spin_sum * substep);
        positions[body] = {center.x, center.y, wrap(to<20>(spin_sum * substep)), {}};
        rotations[body] = {{start_rotation.cos_raw}, {start_rotation.sin_raw}, {wrap(turn).raw}, {}};
        if (abs(turn) > max_slight_turn) {
            const Rotation rotation = Rotation::from(angle + angle_of(to<32>(spin_sum * turns_per_radian)));
            rotations[body] = {{rotation.cos_raw}, {rotation.sin_raw}, {}, {}};
        }
    }
    kernels_->turn_slightly(rotations, &jointed_indices_[first], count);
}

void JointSolver::define_iterated() {
    const Solve& stage = *stage_;
    const std::span joints = islands_.iterated_joints();
    if (!spring_loads_.empty() && !joints.empty()) {
        crowding_.assign(stage.bodies.awake.size(), {});
        for (const std::uint32_t joint : joints) {
            const JointSim& sim = *sims_[joint];
            crowding_[sim.body_a] += to<16>(whole_ratio - sim.pair_mass.share_b);
            crowding_[sim.body_b] += to<16>(sim.pair_mass.share_b);
        }
    }
    stage.workers.for_each(joints.size(), item_grain, [&](Range range) {
        for (std::uint32_t index = range.begin; index < range.end; ++index) {
            const JointSim& sim = *sims_[joints[index]];
            schedule_.define(index, sim);
            if (sim.kind.has_spring) {
                schedule_.define(index,
                                 spring_of(sim).iterated(max(crowding_[sim.body_a], crowding_[sim.body_b]),
                                                         stage.config.timing.rate));
            }
        }
    });
    schedule_.find_kinematic_bodies();
}

void JointSolver::begin_iterated() {
    const Solve& stage = *stage_;
    const Timing& timing = stage.config.timing;
    const std::span joints = islands_.iterated_joints();
    stage.workers.for_each(joints.size(), item_grain, [&](Range range) {
        for (std::uint32_t index = range.begin; index < range.end; ++index) {
            const std::uint32_t joint = joints[index];
            schedule_.load(
                index, stage.joints[joint].solver.impulses,
                has_angle_row(schedule_.kind_of(index)) ? total_radians(angle_of_joint(joint)) : Q<20>{});
        }
    });
    kernels_ = &kernels_for<JointKernels>(stage.config.kernel);
    pass_ = {schedule_.batches().data(),
             schedule_.batches().size(),
             stage.motions.velocities.data(),
             positions_.data(),
             rotations_.data(),
             pack(Q<0>{timing.rate}),
             pack(to<30>(timing.substep) / 2),
             pack(max_joint_impulse / timing.rate)};
    strained_.begin({&stage, &islands_, links_, &schedule_, kernels_, pass_, rotations_.data()});
    strained_.size_dampers();
    schedule_.sweep(stage.workers, pass_, kernels_->update_jacobians);
}

void JointSolver::list_bodies() {
    const Solve& stage = *stage_;
    const std::size_t count = stage.bodies.awake.size();
    positions_.resize(count);
    rotations_.resize(count);
    rotations_[0] = {{Rotation{}.cos_raw}, {}, {}, {}};
    jointed_.clear();
    jointed_indices_.clear();
    known_locked_.swap(locked_);
    locked_.clear();
    moved_by_joints_.clear();
    for (std::uint32_t body = 1; body < count; ++body) {
        if (const BodySim& sim = stage.bodies.sims[body]; sim.jointed) {
            const Pose& pose = stage.motions.poses[body];
            jointed_.push_back({body, pose.center, pose.angle, sim.rotation, sim.inertia.inv_rim});
            jointed_indices_.push_back(body);
            positions_[body] = {pose.center.x, pose.center.y, {}, {}};
            rotations_[body] = {{sim.rotation.cos_raw}, {sim.rotation.sin_raw}, {}, {}};
            if (sim.dynamic) {
                moved_by_joints_.push_back(body);
            }
            if (has_lock(sim)) {
                locked_.push_back(body);
            }
        }
    }
    jointed_indices_.resize((jointed_.size() + batch_width - 1) / batch_width * batch_width);
}

void JointSolver::begin(const Solve& stage) {
    stage_ = stage.joint_sims.size() == 0 ? nullptr : &stage;
    if (stage_ == nullptr) {
        known_sims_ = {};
        return;
    }
    list_bodies();
    listed_loaded_.clear();
    bool rearranged = false;
    if (!stage.joint_sims.shares_all(known_sims_) || locked_ != known_locked_) {
        survey_joints();
        rearranged = islands_.update(links_, stage.bodies.awake.size());
        if (rearranged) {
            schedule_.arrange(links_, islands_.iterated_joints(), stage.bodies.awake.size());
        }
        define_iterated();
    }
    begin_direct(rearranged);
    begin_iterated();
    known_sims_ = stage.joint_sims;

    load_sums_.clear();
    for (const std::uint32_t joint : breakable_) {
        stage.joint_loads.push_back({joint, {}});
        const std::uint32_t island = islands_.island_of(std::max(links_[joint].body_a, links_[joint].body_b));
        const std::span<const std::uint32_t> joints =
            island == JointIsland::no_node ? islands_.iterated_joints() : islands_.direct()[island].joints;
        load_sums_.push_back({island, place_in(joints, joint), {}});
    }
}

void JointSolver::solve() {
    if (stage_ == nullptr) {
        return;
    }
    Velocity* const velocities = pass_.velocities;
    Integrator* const integrators = stage_->motions.integrators.data();
    strained_.watch();
    each(moved_by_joints_, light_grain, [=](std::uint32_t body) {
        integrators[body].free = minus(integrators[body].free, velocities[body]);
    });
    solve_direct();
    strained_.damp_spins();
    schedule_.sweep(stage_->workers, pass_, kernels_->warm_start);
    hold_locked_axes(stage_->bodies, locked_, velocities);
    schedule_.sweep(stage_->workers, pass_, kernels_->solve);
    hold_locked_axes(stage_->bodies, locked_, velocities);
    each(moved_by_joints_, light_grain, [=](std::uint32_t body) {
        integrators[body].free = plus(integrators[body].free, velocities[body]);
    });
}

/// Adds this substep's impulses to the sums by which joints break.
void JointSolver::add_loads() {
    each(load_sums_, item_grain, [&](LoadSum& load) {
        JointSolverState iterated;
        if (load.island == JointIsland::no_node) {
            schedule_.store(load.number, iterated.impulses);
        }
        const WideImpulses now = load.island == JointIsland::no_node
                                     ? iterated.wide()
                                     : direct_[load.island].solver.impulses(load.number);
        for (const auto part : WideImpulses::parts()) {
            load.sum.*part += now.*part / stage_->config.timing.substeps;
        }
    });
}

void JointSolver::relax() {
    if (stage_ == nullptr) {
        return;
    }
    Velocity* const velocities = pass_.velocities;
    const Velocity* const corrections = corrections_.data();
    Integrator* const integrators = stage_->motions.integrators.data();
    each(corrected_, light_grain,
         [=](std::uint32_t body) { velocities[body] = minus(velocities[body], corrections[body]); });
    each(moved_by_joints_, light_grain, [=](std::uint32_t body) {
        integrators[body].free = minus(integrators[body].free, velocities[body]);
    });
    stage_->workers.for_each(jointed_indices_.size() / batch_width, 2 * item_grain / batch_width,
                             [&](Range batches) { update_poses(batches); });
    relax_direct();
    strained_.size_dampers();
    strained_.damp_spins();
    schedule_.sweep(stage_->workers, pass_, kernels_->relax);
    hold_locked_axes(stage_->bodies, locked_, velocities);
    each(moved_by_joints_, light_grain, [=](std::uint32_t body) {
        integrators[body].free = plus(integrators[body].free, velocities[body]);
    });
    strained_.absorb_rebound();
    add_loads();
}

void JointSolver::finish() {
    if (stage_ == nullptr) {
        return;
    }
    const Solve& stage = *stage_;
    finish_direct();
    const std::span iterated = islands_.iterated_joints();
    stage.workers.for_each(iterated.size(), item_grain, [&](Range range) {
        for (std::uint32_t number = range.begin; number < range.end; ++number) {
            JointSolverState& state = stage.joints[iterated[number]].solver;
            schedule_.store(number, state.impulses);
            state.exponent = 0;
        }
    });
    const Displacement* const displacements = stage.motions.displacements.data();
    const Pose* const poses = stage.motions.poses.data();
    each(hinges_, item_grain, [&](const Hinge& hinge) {
        const auto [joint, a, b, reference] = hinge;
        JointSolverState& state = stage.joints[joint].solver;
        state.winding = pack(to_mirrored<8>(state.unwrapped(poses[b].angle - poses[a].angle - reference) +
                                            displacements[b].turn - displacements[a].turn));
    });
    for (std::size_t index = 0; index < load_sums_.size(); ++index) {
        stage.joint_loads[index].mean.set(load_sums_[index].sum);
    }
}

}  // namespace instep::physics
