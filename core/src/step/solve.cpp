#include "simd/dispatch.hpp"
#include "step/body_constraints.hpp"
#include "step/heavy_loads.hpp"
#include "step/hits.hpp"
#include "step/joint_solver.hpp"
#include "step/rolling_contacts.hpp"
#include "step/stages.hpp"

#include <bit>

namespace instep::physics {
namespace {

struct SolveScratch {
    JointSolver joints;
    HeavyLoads heavy_loads;
    RollingContacts rolling;
    BodyConstraints body_constraints;
    /// By awake index: see `ContactPass::moved`.
    std::vector<Velocity> moved;
};

/// One bit for each colour that has a batch.
std::uint32_t used_colours(std::array<Colour, colour_count>& colours) {
    std::uint32_t used = 0;
    for (std::size_t colour = 0; colour < colour_count; ++colour) {
        used |= colours[colour].batches().empty() ? 0 : 1U << colour;
    }
    return used;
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
    JointSolver& joints = scratch.joints;
    const std::size_t count = stage.bodies.awake.size();
    Velocity* const velocities = stage.motions.velocities.data();
    Integrator* const integrators = stage.motions.integrators.data();
    scratch.moved.resize(count);
    scratch.body_constraints.prepare(timing, stage.bodies, stage.motions);
    joints.begin(stage);
    scratch.heavy_loads.prepare(timing, stage.bodies, stage.contacts, joints, velocities);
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
        // From the second substep on, this is the contacts' warm start too.
        contacts.integrate_velocities(velocities, integrators, count);
        if (substep == 0) {
            each_colour(contacts.warm_start);
            scratch.rolling.warm_start(stage.bodies, stage.contacts, velocities);
            scratch.body_constraints.warm_start(stage.contacts.floor_impulses, velocities);
        }
        joints.solve();
        each_colour(contacts.solve);
        joints.solve_loaded_islands();
        scratch.heavy_loads.solve(contacts, velocities);
        scratch.rolling.solve(stage.contacts, velocities);
        scratch.body_constraints.solve(velocities);
        joints.add_corrections();
        contacts.integrate_positions(velocities, integrators, scratch.moved.data(), count);
        joints.relax();
        each_colour(contacts.relax);
        scratch.heavy_loads.relax(contacts, velocities);
        scratch.rolling.solve(stage.contacts, velocities);
        scratch.body_constraints.solve(velocities);
    }

    finish_displacements(stage);
    joints.finish();
    scratch.body_constraints.store(stage.contacts.floor_impulses);
}

}  // namespace instep::physics
