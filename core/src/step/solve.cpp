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
    std::vector<Part<std::vector<std::uint32_t>>> fast_bodies;
};

/// In bodies, and in batches.
constexpr std::size_t integration_grain = 512;
constexpr std::size_t batch_grain = 24;

/// One bit for each colour that has a batch.
std::uint32_t used_colours(std::array<Colour, colour_count>& colours) {
    std::uint32_t used = 0;
    for (std::size_t colour = 0; colour < colour_count; ++colour) {
        used |= colours[colour].batches().empty() ? 0 : 1U << colour;
    }
    return used;
}

/// The contacts of an overflow colour share bodies, so they stay in one chunk.
void solve_colour(const Solve& stage, std::uint8_t colour, void (*kernel)(const ContactPass&),
                  const Velocity* moved) {
    const Timing& timing = stage.config.timing;
    std::vector<Batch>& batches = stage.colours[colour].batches();
    const bool against_static = colour >= first_static_colour;
    const ContactPass whole{batches.data(),
                            batches.size(),
                            stage.motions.velocities.data(),
                            moved,
                            against_static ? timing.static_softness : timing.contact_softness,
                            against_static};
    if (overflows(colour)) {
        kernel(whole);
        return;
    }
    stage.workers.for_each(batches.size(), batch_grain, [whole, kernel](Range range) {
        ContactPass pass = whole;
        pass.batches += range.begin;
        pass.count = range.end - range.begin;
        kernel(pass);
    });
}

/// The substeps' velocities are summed and divided once, so that no rounded time step adds up.
void finish_displacements(const Solve& stage, Range range, std::vector<std::uint32_t>& fast_bodies) {
    BodyMotions& motions = stage.motions;
    const Timing& timing = stage.config.timing;
    const std::span<const BodySim> sims = stage.bodies.sims;
    const auto distance = [&](Speed sum) { return to<32>(sum) / timing.rate; };
    fast_bodies.clear();
    for (std::uint32_t index = std::max(range.begin, 1U); index < range.end; ++index) {
        const std::array<Speed, 4>& sum = motions.integrators[index].sum;
        const Vector<32> translation{distance(sum[0]), distance(sum[1])};
        const Displacement displacement{to<20>(translation),
                                        timing.turn(sum[2], sims[index].inertia.rim_log2)};
        motions.translations[index] = translation;
        motions.displacements[index] = displacement;
        if (is_fast(sims[index], displacement)) {
            fast_bodies.push_back(index);
        }
    }
}

void solve_substeps(const Solve& stage, SolveScratch& scratch) {
    const Timing& timing = stage.config.timing;
    const auto& contacts = kernels_for<ContactKernels>(stage.config.kernel);
    Workers& workers = stage.workers;
    JointSolver& joints = scratch.joints;
    const std::size_t count = stage.bodies.awake.size();
    Velocity* const velocities = stage.motions.velocities.data();
    Integrator* const integrators = stage.motions.integrators.data();
    scratch.moved.resize(count);
    Velocity* const moved = scratch.moved.data();
    scratch.body_constraints.prepare(timing, stage.bodies, stage.motions);
    joints.begin(stage);
    scratch.heavy_loads.prepare(timing, stage.bodies, stage.contacts, joints, velocities);
    const std::uint32_t used = used_colours(stage.colours);
    const auto each_colour = [&](void (*kernel)(const ContactPass&)) {
        for (std::uint32_t left = used; left != 0; left &= left - 1) {
            solve_colour(stage, static_cast<std::uint8_t>(std::countr_zero(left)), kernel, moved);
        }
    };

    for (std::int64_t substep = 0; substep < timing.substeps; ++substep) {
        // From the second substep on, this is the contacts' warm start too.
        workers.for_each(count, integration_grain, [=, &contacts](Range range) {
            contacts.integrate_velocities(velocities + range.begin, integrators + range.begin,
                                          range.end - range.begin);
        });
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
        workers.for_each(count, integration_grain, [=, &contacts](Range range) {
            contacts.integrate_positions(velocities + range.begin, integrators + range.begin,
                                         moved + range.begin, range.end - range.begin);
        });
        joints.relax();
        each_colour(contacts.relax);
        scratch.heavy_loads.relax(contacts, velocities);
        scratch.rolling.solve(stage.contacts, velocities);
        scratch.body_constraints.solve(velocities);
    }

    stage.motions.translations.resize(count);
    for (const auto& part : workers.for_each(count, integration_grain / 4, scratch.fast_bodies,
                                             [&](Range range, std::vector<std::uint32_t>&fast_bodies) {
                                                 finish_displacements(stage, range, fast_bodies);
                                             })) {
        append(stage.fast_bodies, part);
    }
    joints.finish();
    scratch.body_constraints.store(stage.contacts.floor_impulses);
}

}  // namespace

void solve(const Solve& stage) {
    constexpr std::size_t constraint_grain = 256;
    auto& scratch = stage.scratch.as<SolveScratch>();
    stage.workers.together(
        stage.contacts.states.size() + 4 * stage.joints.size() + stage.bodies.awake.size() / 8,
        constraint_grain, [&] { solve_substeps(stage, scratch); });
}

}  // namespace instep::physics
