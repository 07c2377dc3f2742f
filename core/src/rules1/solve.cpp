#include "rules1/joint_schedule.hpp"
#include "rules1/rules1.hpp"
#include "simd/dispatch.hpp"
#include "step/hits.hpp"
#include "step/stages.hpp"

#include <bit>

namespace instep::physics::rules1 {
namespace {

struct SolveScratch {
    JointSchedule schedule;
    /// By awake index: see `ContactPass::moved`, `JointPass::positions` and `JointPass::rotations`.
    std::vector<Velocity> moved;
    std::vector<Velocity> positions;
    std::vector<Velocity> rotations;
};

/// One bit for each colour that has a batch.
std::uint32_t used_colours(std::array<Colour, colour_count>& colours) {
    std::uint32_t used = 0;
    for (std::size_t colour = 0; colour < colour_count; ++colour) {
        used |= colours[colour].batches().empty() ? 0 : 1U << colour;
    }
    return used;
}

JointPass prepare_joints(const Solve& stage, SolveScratch& scratch) {
    const Timing& timing = stage.config.timing;
    const std::uint32_t count = stage.joint_sims.size();
    const std::size_t bodies = count == 0 ? 1 : stage.bodies.awake.size();
    scratch.schedule.begin(bodies);
    for (std::uint32_t index = 0; index < count; ++index) {
        const JointSim& sim = stage.joint_sims[index];
        scratch.schedule.add(sim);
        if (sim.breakable) {
            stage.joint_loads.push_back({index, {}});
        }
    }
    scratch.schedule.arrange();
    for (std::uint32_t index = 0; index < count; ++index) {
        scratch.schedule.load(index, stage.joints[index].solver.impulses);
    }
    scratch.positions.resize(bodies);
    scratch.rotations.resize(bodies);
    scratch.rotations[0] = {{Rotation{}.cos_raw}, {}, {}, {}};
    const std::span batches = scratch.schedule.batches();
    return {batches.data(),
            batches.size(),
            stage.motions.velocities.data(),
            scratch.positions.data(),
            scratch.rotations.data(),
            timing.joint_softness,
            pack(Q<0>{timing.rate}),
            pack(max_joint_impulse / timing.rate)};
}

/// Works out where the jointed bodies are after the substeps so far.
void update_jointed_poses(const Solve& stage, SolveScratch& scratch) {
    const Q<32> substep = stage.config.timing.substep;
    const Q<36> turns_per_radian = to<36>(stage.config.timing.turns_per_metre);
    const BodySim* const sims = stage.bodies.sims.data();
    const BodyMotions& motions = stage.motions;
    for (std::size_t index = 1; index < scratch.positions.size(); ++index) {
        const BodySim& sim = sims[index];
        if (sim.jointed) {
            const Pose& pose = motions.poses[index];
            const std::array<Speed, 4>& sum = motions.integrators[index].sum;
            const PackedVector<20> center = wrap(pose.center + to<20>(Vector<20>{sum[0], sum[1]} * substep));
            const Angle angle =
                pose.angle + angle_of(to<32>(to<24>(sum[2] * sim.inertia.inv_rim) * turns_per_radian));
            const Rotation rotation = angle == pose.angle ? sim.rotation : Rotation::from(angle);
            scratch.positions[index] = {center.x, center.y, {wrap(turns_of(angle)).raw}, {}};
            scratch.rotations[index] = {{rotation.cos_raw}, {rotation.sin_raw}, {}, {}};
        }
    }
}

/// Adds this substep's impulses to the means by which joints break.
void add_joint_loads(const Solve& stage, const JointSchedule& schedule) {
    for (JointLoad& load : stage.joint_loads) {
        const StoredImpulses now = schedule.impulses(load.index);
        StoredImpulses& mean = load.mean.impulses;
        for (const auto part :
             {&StoredImpulses::x, &StoredImpulses::y, &StoredImpulses::angle, &StoredImpulses::spring,
              &StoredImpulses::motor, &StoredImpulses::lower, &StoredImpulses::upper}) {
            mean.*part = wrap(mean.*part + now.*part / stage.config.timing.substeps);
        }
    }
}

/// The substeps' velocities are summed and divided once, so that no rounded time step adds up.
void finish_displacements(const Solve& stage) {
    BodyMotions& motions = stage.motions;
    const Timing& timing = stage.config.timing;
    const std::span<const BodySim> sims = stage.bodies.sims;
    const auto distance = [&](Speed sum) { return to<32>(sum) / timing.rate; };
    motions.translations.resize(sims.size());
    for (std::uint32_t index = 1; index < sims.size(); ++index) {
        const std::array<Speed, 4>& sum = motions.integrators[index].sum;
        const Vector<32> translation{distance(sum[0]), distance(sum[1])};
        const Displacement displacement{to<20>(translation),
                                        timing.turn(sum[2], sims[index].inertia.rim_log2)};
        motions.translations[index] = translation;
        motions.displacements[index] = displacement;
        if (is_fast(sims[index], displacement)) {
            stage.fast_bodies.push_back(index);
        }
    }
}

}  // namespace

void solve(const Solve& stage) {
    auto& scratch = stage.scratch.as<SolveScratch>();
    const Timing& timing = stage.config.timing;
    const auto& contacts = kernels_for<ContactKernels>(stage.config.kernel);
    const auto& joints = kernels_for<JointKernels>(stage.config.kernel);
    const std::size_t count = stage.bodies.awake.size();
    Velocity* const velocities = stage.motions.velocities.data();
    Integrator* const integrators = stage.motions.integrators.data();
    scratch.moved.resize(count);
    const JointPass joint_pass = prepare_joints(stage, scratch);
    const std::uint32_t used = used_colours(stage.colours);
    const auto each_colour = [&](void (*kernel)(const ContactPass&)) {
        for (std::uint32_t left = used; left != 0; left &= left - 1) {
            const auto colour = static_cast<std::size_t>(std::countr_zero(left));
            std::vector<Batch>& batches = stage.colours[colour].batches();
            kernel({batches.data(), batches.size(), velocities, scratch.moved.data(),
                    colour < first_static_colour ? timing.contact_softness : timing.static_softness});
        }
    };

    for (std::int64_t substep = 0; substep < timing.substeps; ++substep) {
        // From the second substep on, this is the warm start too.
        contacts.integrate_velocities(velocities, integrators, count);
        update_jointed_poses(stage, scratch);
        if (substep == 0) {
            joints.warm_start(joint_pass);
            each_colour(contacts.warm_start);
        }
        joints.solve(joint_pass, /*moved=*/substep > 0);
        each_colour(contacts.solve);
        contacts.integrate_positions(velocities, integrators, scratch.moved.data(), count);
        joints.relax(joint_pass);
        add_joint_loads(stage, scratch.schedule);
        each_colour(contacts.relax);
    }

    for (std::size_t index = 0; index < stage.joints.size(); ++index) {
        stage.joints[index].solver.impulses = scratch.schedule.impulses(index);
    }
    finish_displacements(stage);
}

}  // namespace instep::physics::rules1
