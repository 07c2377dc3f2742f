#include "step/joint_solver.hpp"

#include "simd/dispatch.hpp"
#include "step/locked_axes.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

/// The fastest that a body with contacts is corrected along each axis, which leaves them time to push back.
constexpr Speed max_touching_correction = whole<20>(2);

/// A correction without its part against what contacts have added to the body's velocity. Contacts never see
/// a correction, which could otherwise drag the body through a wall.
Velocity yielding_to(const Velocity& correction, const Velocity& push, const Inertia& inertia) {
    // Inner products in the metric of the mass matrix, all times `weight`.
    const Q<8> weight = max(to<8>(inertia.inv_inertia), Q<8>{1});
    const auto product = [&](const Velocity& one, const Velocity& other) {
        return to<28>(dot(one.linear(), other.linear())) * weight + to<36>(one.spin * other.spin);
    };
    const Q<36> against = product(correction, push);
    if (against.raw >= 0) {
        return correction;
    }
    const Q<20> share = quotient<20>(against, max(product(push, push), Q<36>{1}));
    const auto without = [&](Packed<20> all, Packed<20> part) {
        return wrap(all - to_mirrored<20>(share * part));
    };
    return {without(correction.x, push.x),
            without(correction.y, push.y),
            without(correction.spin, push.spin),
            {}};
}

/// Up to this many radians, three terms of each series are right to the last bit or two.
constexpr Ratio max_slight_turn = whole_ratio / 10;

Rotation turned_slightly(Rotation start, Ratio turn) {
    const Ratio square = to<30>(turn * turn);
    const Ratio cosine = whole_ratio - to<30>(square * (whole_ratio / 2 - square / 24));
    const Ratio sine =
        to_mirrored<30>(turn * (whole_ratio - to<30>(square * (whole_ratio / 6 - square / 120))));
    const Ratio x{start.cos_raw};
    const Ratio y{start.sin_raw};
    return {wrap(to_mirrored<30>(x * cosine - y * sine)).raw,
            wrap(to_mirrored<30>(y * cosine + x * sine)).raw};
}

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
            stage.joint_loads.push_back({index, {}});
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

/// Works out where the jointed bodies are after the substeps so far.
void JointSolver::update_poses() {
    const Q<32> substep = stage_->config.timing.substep;
    const Q<36> turns_per_radian = to<36>(stage_->config.timing.turns_per_metre);
    const Integrator* const integrators = stage_->motions.integrators.data();
    for (const auto& [body, start, angle, start_rotation, inv_rim] : jointed_) {
        const std::array<Speed, 4>& sum = integrators[body].sum;
        const PackedVector<20> center = wrap(start + to<20>(Vector<20>{sum[0], sum[1]} * substep));
        const Q<20> spin_sum = to<20>(sum[2] * inv_rim);
        const Ratio turn = to_mirrored<30>(spin_sum * substep);
        const Rotation rotation = abs(turn) <= max_slight_turn
                                      ? turned_slightly(start_rotation, turn)
                                      : Rotation::from(angle + angle_of(to<32>(spin_sum * turns_per_radian)));
        positions_[body] = {center.x, center.y, wrap(to<20>(spin_sum * substep)), {}};
        rotations_[body] = {{rotation.cos_raw}, {rotation.sin_raw}, {}, {}};
    }
}

void JointSolver::begin_direct() {
    const Solve& stage = *stage_;
    const std::span islands = islands_.direct();
    corrected_.clear();
    direct_.resize(std::max(direct_.size(), islands.size()));
    const DirectSolver::Context context{
        &stage.config.timing, {positions_.data(), rotations_.data()}, direct_bodies_.data()};
    for (std::size_t index = 0; index < islands.size(); ++index) {
        const JointIsland& island = islands[index];
        if (island.joints.empty()) {
            continue;
        }
        for (const std::uint32_t body : island.bodies) {
            corrected_.push_back(body);
            direct_bodies_[body].mass = stage.bodies[stage.bodies.awake[body].slot].mass_data.mass;
            direct_bodies_[body].locked = {stage.bodies.sims[body].lock_x, stage.bodies.sims[body].lock_y};
        }
        island_joints_.clear();
        for (const std::uint32_t joint : island.joints) {
            const JointSim& sim = *sims_[joint];
            for (const std::uint32_t body : {sim.body_a, sim.body_b}) {
                direct_bodies_[body].inertia = stage.bodies.sims[body].inertia;
                direct_bodies_[body].max_spin = stage.bodies.sims[body].max_spin;
            }
            island_joints_.push_back({&sim, total_radians(angle_of_joint(joint)), spring_of(sim),
                                      stage.joints[joint].solver.wide()});
        }
        direct_[index].begin(context, island, island_joints_, stage.motions.velocities.data());
    }
}

void JointSolver::find_touching() {
    touching_.assign(stage_->bodies.awake.size(), 0);
    for (Colour& colour : stage_->colours) {
        for (const Batch& batch : colour.batches()) {
            for (std::size_t lane = 0; lane < batch_width; ++lane) {
                if (batch.body_a[lane] != 0) {
                    touching_[batch.body_a[lane]] = touching_[batch.body_b[lane]] = 1;
                }
            }
        }
    }
}

void JointSolver::begin_iterated() {
    const Solve& stage = *stage_;
    const Timing& timing = stage.config.timing;
    const std::span joints = islands_.iterated_joints();
    if (!spring_loads_.empty() && !joints.empty()) {
        crowding_.assign(stage.bodies.awake.size(), {});
        for (const std::uint32_t joint : joints) {
            const JointSim& sim = *sims_[joint];
            crowding_[sim.body_a] += to<16>(whole_ratio - sim.pair_mass.share_b);
            crowding_[sim.body_b] += to<16>(sim.pair_mass.share_b);
        }
    }
    for (std::size_t index = 0; index < joints.size(); ++index) {
        const JointSim& sim = *sims_[joints[index]];
        schedule_.load(index, sim, stage.joints[joints[index]].solver.impulses,
                       has_angle_row(sim.kind) ? total_radians(angle_of_joint(joints[index])) : Q<20>{});
        if (sim.kind.has_spring) {
            schedule_.load(index, spring_of(sim).iterated(max(crowding_[sim.body_a], crowding_[sim.body_b]),
                                                          timing.rate));
        }
    }
    kernels_ = &kernels_for<JointKernels>(stage.config.kernel);
    pass_ = {schedule_.batches().data(),
             schedule_.batches().size(),
             stage.motions.velocities.data(),
             positions_.data(),
             rotations_.data(),
             pack(Q<0>{timing.rate}),
             pack(to<30>(timing.substep) / 2),
             pack(max_joint_impulse / timing.rate)};
    strained_.begin({&stage, &islands_, links_, kernels_, pass_, rotations_.data()});
    strained_.size_dampers();
    kernels_->update_jacobians(pass_);
}

void JointSolver::begin(const Solve& stage) {
    stage_ = stage.joint_sims.size() == 0 ? nullptr : &stage;
    if (stage_ == nullptr) {
        return;
    }
    const std::size_t count = stage.bodies.awake.size();
    positions_.resize(count);
    rotations_.resize(count);
    jointed_.clear();
    locked_.clear();
    moved_by_joints_.clear();
    for (std::uint32_t body = 1; body < count; ++body) {
        if (const BodySim& sim = stage.bodies.sims[body]; sim.jointed) {
            const Pose& pose = stage.motions.poses[body];
            jointed_.push_back({body, pose.center, pose.angle, sim.rotation, sim.inertia.inv_rim});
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
    survey_joints();
    if (islands_.update(links_, count)) {
        schedule_.arrange(links_, islands_.iterated_joints(), count);
    }
    rotations_[0] = {{Rotation{}.cos_raw}, {}, {}, {}};
    corrections_.resize(count);
    direct_bodies_.resize(count);
    begin_direct();
    if (!corrected_.empty()) {
        find_touching();
    }
    begin_iterated();

    load_sums_.clear();
    for (const JointLoad& load : stage.joint_loads) {
        const std::uint32_t island =
            islands_.island_of(std::max(links_[load.index].body_a, links_[load.index].body_b));
        const std::span<const std::uint32_t> joints =
            island == JointIsland::no_node ? islands_.iterated_joints() : islands_.direct()[island].joints;
        load_sums_.push_back({island, place_in(joints, load.index), {}});
    }
}

void JointSolver::solve() {
    if (stage_ == nullptr) {
        return;
    }
    Velocity* const velocities = pass_.velocities;
    Velocity* const corrections = corrections_.data();
    Integrator* const integrators = stage_->motions.integrators.data();
    strained_.watch();
    for (const std::uint32_t body : moved_by_joints_) {
        integrators[body].free = minus(integrators[body].free, velocities[body]);
    }
    for (std::size_t index = 0; index < islands_.direct().size(); ++index) {
        if (!islands_.direct()[index].joints.empty()) {
            direct_[index].solve(velocities, corrections);
        }
    }
    strained_.damp_spins();
    kernels_->warm_start(pass_);
    hold_locked_axes(stage_->bodies, locked_, velocities);
    kernels_->solve(pass_);
    hold_locked_axes(stage_->bodies, locked_, velocities);
    for (const std::uint32_t body : moved_by_joints_) {
        integrators[body].free = plus(integrators[body].free, velocities[body]);
    }
}

void JointSolver::add_corrections() {
    if (stage_ == nullptr) {
        return;
    }
    Velocity* const velocities = pass_.velocities;
    Velocity* const corrections = corrections_.data();
    const Integrator* const integrators = stage_->motions.integrators.data();
    for (const std::uint32_t body : corrected_) {
        if (touching_[body] != 0) {
            corrections[body].x = wrap(bound(corrections[body].x, max_touching_correction));
            corrections[body].y = wrap(bound(corrections[body].y, max_touching_correction));
        }
        const Velocity push = minus(velocities[body], integrators[body].free);
        if ((push.x.raw | push.y.raw) != 0) {
            corrections[body] = yielding_to(corrections[body], push, stage_->bodies.sims[body].inertia);
        }
        velocities[body] = plus(velocities[body], corrections[body]);
    }
}

/// Adds this substep's impulses to the sums by which joints break.
void JointSolver::add_loads() {
    for (LoadSum& load : load_sums_) {
        JointSolverState iterated;
        if (load.island == JointIsland::no_node) {
            schedule_.store(load.number, iterated.impulses);
        }
        const WideImpulses now = load.island == JointIsland::no_node
                                     ? iterated.wide()
                                     : direct_[load.island].impulses(load.number);
        for (const auto part : WideImpulses::parts()) {
            load.sum.*part += now.*part / stage_->config.timing.substeps;
        }
    }
}

void JointSolver::relax() {
    if (stage_ == nullptr) {
        return;
    }
    Velocity* const velocities = pass_.velocities;
    const Velocity* const corrections = corrections_.data();
    Integrator* const integrators = stage_->motions.integrators.data();
    for (const std::uint32_t body : corrected_) {
        velocities[body] = minus(velocities[body], corrections[body]);
    }
    for (const std::uint32_t body : moved_by_joints_) {
        integrators[body].free = minus(integrators[body].free, velocities[body]);
    }
    update_poses();
    for (std::size_t index = 0; index < islands_.direct().size(); ++index) {
        if (!islands_.direct()[index].joints.empty()) {
            direct_[index].relax(velocities);
        }
    }
    strained_.size_dampers();
    strained_.damp_spins();
    kernels_->relax(pass_);
    hold_locked_axes(stage_->bodies, locked_, velocities);
    for (const std::uint32_t body : moved_by_joints_) {
        integrators[body].free = plus(integrators[body].free, velocities[body]);
    }
    strained_.absorb_rebound();
    add_loads();
}

void JointSolver::finish() {
    if (stage_ == nullptr) {
        return;
    }
    const Solve& stage = *stage_;
    for (std::size_t index = 0; index < islands_.direct().size(); ++index) {
        const std::vector<std::uint32_t>& joints = islands_.direct()[index].joints;
        for (std::size_t number = 0; number < joints.size(); ++number) {
            stage.joints[joints[number]].solver.set(direct_[index].impulses(number));
        }
    }
    const std::span iterated = islands_.iterated_joints();
    for (std::size_t number = 0; number < iterated.size(); ++number) {
        JointSolverState& state = stage.joints[iterated[number]].solver;
        schedule_.store(number, state.impulses);
        state.exponent = 0;
    }
    const std::vector<Displacement>& displacements = stage.motions.displacements;
    const std::vector<Pose>& poses = stage.motions.poses;
    for (const auto& [joint, a, b, reference] : hinges_) {
        JointSolverState& state = stage.joints[joint].solver;
        state.winding = pack(to_mirrored<8>(state.unwrapped(poses[b].angle - poses[a].angle - reference) +
                                            displacements[b].turn - displacements[a].turn));
    }
    for (std::size_t index = 0; index < load_sums_.size(); ++index) {
        stage.joint_loads[index].mean.set(load_sums_[index].sum);
    }
}

}  // namespace instep::physics
