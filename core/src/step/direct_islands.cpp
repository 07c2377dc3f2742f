// The islands that are solved directly: calm trees in lanes, and the others one by one. Each writes only its
// own dynamic bodies, so they run in parallel.
#include "simd/dispatch.hpp"
#include "step/joint_solver.hpp"

namespace instep::physics {
namespace {

/// The fastest that a body with contacts is corrected along each axis, which leaves them time to push back.
constexpr Speed max_touching_correction = whole<20>(2);
/// This much of a correction does not yield to contacts, whose own bias outruns it from a depth of 15 mm.
/// Otherwise the joints of a light limb that bears its body's weight would creep open.
constexpr Speed max_firm_correction = whole<20>(1) / 4;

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

DirectSolver::Body direct_body(const BodySet& bodies, std::uint32_t body) {
    const BodySim& sim = bodies.sims[body];
    return {sim.dynamic ? bodies[bodies.awake[body].slot].mass_data.mass : Wide{},
            {sim.lock_x, sim.lock_y},
            sim.inertia,
            sim.max_spin};
}

}  // namespace

void JointSolver::define_tree(std::uint32_t island) {
    const JointIsland& members = islands_.direct()[island];
    for (const std::uint32_t body : members.bodies) {
        direct_bodies_[body] = direct_body(stage_->bodies, body);
    }
    std::array<TreeSolver::Hinge, max_tree_bodies> hinges;
    for (std::size_t number = 0; number < members.joints.size(); ++number) {
        const JointSim& sim = *sims_[members.joints[number]];
        hinges[number] = {&sim, spring_of(sim)};
    }
    trees_.define(island, stage_->config.timing, direct_bodies_.data(),
                  std::span(hinges).first(members.joints.size()));
}

void JointSolver::begin_trees(bool rearranged) {
    const Solve& stage = *stage_;
    const bool is_known = stage.joint_sims.shares_all(known_sims_);
    const auto has_changed = [&](std::uint32_t joint) {
        return !stage.joint_sims.shares(known_sims_, joint);
    };
    stage.workers.for_each(trees_.batches().size(), island_grain, [&](Range range) {
        for (std::uint32_t batch = range.begin; batch < range.end; ++batch) {
            for (const std::uint32_t island : trees_.islands_of(batch)) {
                const std::vector<std::uint32_t>& joints = islands_.direct()[island].joints;
                if (rearranged || (!is_known && std::ranges::any_of(joints, has_changed))) {
                    define_tree(island);
                }
                trees_.begin(island);
                for (std::size_t number = 0; number < joints.size(); ++number) {
                    trees_.load(island, number, stage.joints[joints[number]].solver,
                                total_radians(angle_of_joint(joints[number])));
                }
            }
            tree_kernels_->begin(tree_pass_, trees_.batches()[batch]);
        }
    });
}

void JointSolver::begin_island(std::uint32_t index) {
    const JointIsland& island = islands_.direct()[index];
    std::vector<DirectSolver::Joint>& joints = direct_[index].joints;
    joints.clear();
    for (const std::uint32_t joint : island.joints) {
        const JointSim& sim = *sims_[joint];
        joints.push_back({&sim, total_radians(angle_of_joint(joint)), spring_of(sim),
                          stage_->joints[joint].solver.wide()});
    }
    direct_[index].solver.begin(
        {&stage_->config.timing, {positions_.data(), rotations_.data()}, direct_bodies_.data()}, island,
        joints, tree_pass_.velocities);
}

void JointSolver::begin_direct(bool rearranged) {
    const Solve& stage = *stage_;
    const std::span islands = islands_.direct();
    if (rearranged) {
        direct_.resize(std::max(direct_.size(), islands.size()));
        trees_.arrange(islands);
        corrected_.clear();
        for (const JointIsland& island : islands) {
            corrected_.insert(corrected_.end(), island.bodies.begin(), island.bodies.end());
        }
    }
    general_.clear();
    if (corrected_.empty()) {
        return;
    }
    corrections_.resize(stage.bodies.awake.size());
    direct_bodies_.resize(stage.bodies.awake.size());
    tree_kernels_ = &kernels_for<TreeKernels>(stage.config.kernel);
    tree_pass_ = {stage.motions.velocities.data(), corrections_.data(), positions_.data(), rotations_.data(),
                  pack(Q<0>{stage.config.timing.rate})};
    begin_trees(rearranged);
    for (std::uint32_t island = 0; island < islands.size(); ++island) {
        if (islands[island].joints.empty() || trees_.is_calm(island)) {
            continue;
        }
        general_.push_back(island);
        // Islands may share a kinematic body, so this is not left to them.
        for (const std::uint32_t joint : islands[island].joints) {
            for (const std::uint32_t body : {sims_[joint]->body_a, sims_[joint]->body_b}) {
                direct_bodies_[body] = direct_body(stage.bodies, body);
            }
        }
    }
    each(general_, island_grain, [&](std::uint32_t island) { begin_island(island); });
    find_touching();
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

/// The trees go first, since their lanes write the bodies of those that are not calm too.
void JointSolver::solve_direct() {
    each(trees_.batches(), island_grain, [&](TreeBatch& batch) { tree_kernels_->solve(tree_pass_, batch); });
    each(general_, island_grain,
         [&](std::uint32_t island) { direct_[island].solver.solve(pass_.velocities, corrections_.data()); });
}

void JointSolver::relax_direct() {
    each(trees_.batches(), island_grain, [&](TreeBatch& batch) { tree_kernels_->relax(tree_pass_, batch); });
    each(general_, island_grain,
         [&](std::uint32_t island) { direct_[island].solver.relax(pass_.velocities); });
}

void JointSolver::add_corrections() {
    if (stage_ == nullptr) {
        return;
    }
    Velocity* const velocities = pass_.velocities;
    Velocity* const corrections = corrections_.data();
    const Integrator* const integrators = stage_->motions.integrators.data();
    each(corrected_, item_grain, [&](std::uint32_t body) {
        if (touching_[body] != 0) {
            corrections[body].x = wrap(bound(corrections[body].x, max_touching_correction));
            corrections[body].y = wrap(bound(corrections[body].y, max_touching_correction));
        }
        const Velocity push = minus(velocities[body], integrators[body].free);
        if ((push.x.raw | push.y.raw) != 0) {
            const Velocity all = corrections[body];
            const auto firm_part = [](Packed<20> speed) { return wrap(bound(speed, max_firm_correction)); };
            const Velocity firm{firm_part(all.x), firm_part(all.y), firm_part(all.spin), {}};
            corrections[body] =
                plus(firm, yielding_to(minus(all, firm), push, stage_->bodies.sims[body].inertia));
        }
        velocities[body] = plus(velocities[body], corrections[body]);
    });
}

std::span<const JointIsland> JointSolver::direct_islands() const {
    return stage_ == nullptr ? std::span<const JointIsland>{} : islands_.direct();
}

void JointSolver::select(std::uint32_t island) {
    if (trees_.is_calm(island)) {
        trees_.select(island);
    } else {
        selected_.push_back(island);
    }
}

void JointSolver::solve_selected() {
    if (stage_ == nullptr) {
        return;
    }
    each(trees_.selection(), island_grain,
         [&](std::uint32_t batch) { tree_kernels_->solve_again(tree_pass_, trees_.batches()[batch]); });
    Velocity* const velocities = pass_.velocities;
    Integrator* const integrators = stage_->motions.integrators.data();
    each(selected_, island_grain, [&](std::uint32_t island) {
        const std::vector<std::uint32_t>& bodies = islands_.direct()[island].bodies;
        for (const std::uint32_t body : bodies) {
            integrators[body].free = minus(integrators[body].free, velocities[body]);
        }
        direct_[island].solver.solve_again(velocities);
        for (const std::uint32_t body : bodies) {
            integrators[body].free = plus(integrators[body].free, velocities[body]);
        }
    });
}

void JointSolver::end_selection() {
    if (stage_ == nullptr) {
        return;
    }
    Integrator* const integrators = stage_->motions.integrators.data();
    each(trees_.selection(), batch_width,
         [&](std::uint32_t batch) { trees_.take_added(batch, integrators); });
    selected_.clear();
    trees_.clear_selection();
}

void JointSolver::finish_direct() {
    const std::span islands = islands_.direct();
    stage_->workers.for_each(islands.size(), batch_width, [&](Range range) {
        for (std::uint32_t island = range.begin; island < range.end; ++island) {
            const std::vector<std::uint32_t>& joints = islands[island].joints;
            const bool is_calm = trees_.is_calm(island);
            for (std::size_t number = 0; number < joints.size(); ++number) {
                stage_->joints[joints[number]].solver.set(is_calm ? trees_.impulses(island, number)
                                                                  : direct_[island].solver.impulses(number));
            }
        }
    });
}

}  // namespace instep::physics
