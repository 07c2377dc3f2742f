// A contact knows only the masses of its own two bodies. Where it presses on a light body that joints make
// part of something heavy, each turn of the two solvers passes on only that body's share of the load. The
// contact's bias then outruns its impulse, and the load bounces for ever. A few more turns damp that at any
// ratio.
#include "simd/dispatch.hpp"
#include "step/joint_solver.hpp"

namespace instep::physics {
namespace {

/// An island is loaded if contacts accelerate one of its bodies by more than this, m/s².
constexpr Q<20> loaded_acceleration = whole<20>(120);
constexpr int extra_turns = 4;

}  // namespace

void JointSolver::LoadedBatch::mask() {
    std::swap(batch->body_a, body_a);
    std::swap(batch->body_b, body_b);
    saved_impulses = {batch->impulses[0], batch->impulses[1]};
}

/// A kernel of several lanes writes the impulses of the empty ones too.
void JointSolver::LoadedBatch::unmask() {
    for (std::size_t point = 0; point < saved_impulses.size(); ++point) {
        for (std::size_t lane = 0; lane < batch_width; ++lane) {
            Packed<20>& impulse = batch->impulses[point][lane];
            impulse = batch->body_a[lane] == 0 ? saved_impulses[point][lane] : impulse;
        }
    }
    std::swap(batch->body_a, body_a);
    std::swap(batch->body_b, body_b);
}

bool JointSolver::find_loaded_islands() {
    const Speed threshold = loaded_acceleration / stage_->config.timing.rate;
    const std::vector<Integrator>& integrators = stage_->motions.integrators;
    is_loaded_.assign(islands_.direct().size(), 0);
    bool found = false;
    for (const std::uint32_t body : corrected_) {
        if (rough_length(minus(pass_.velocities[body], integrators[body].free).linear()) > threshold) {
            is_loaded_[islands_.island_of(body)] = 1;
            found = true;
        }
    }
    return found;
}

void JointSolver::find_loaded_contacts() {
    const auto is_loaded = [&](std::uint32_t body) {
        const std::uint32_t island = islands_.island_of(body);
        return island != JointIsland::no_node && is_loaded_[island] != 0;
    };
    loaded_batches_.clear();
    for (std::size_t colour = 0; colour < colour_count; ++colour) {
        for (Batch& batch : stage_->colours[colour].batches()) {
            LoadedBatch loaded{.batch = &batch, .is_static = colour >= first_static_colour};
            std::uint32_t any = 0;
            for (std::size_t lane = 0; lane < batch_width; ++lane) {
                if (is_loaded(batch.body_a[lane]) || is_loaded(batch.body_b[lane])) {
                    loaded.body_a[lane] = batch.body_a[lane];
                    loaded.body_b[lane] = batch.body_b[lane];
                    any |= batch.body_a[lane];
                }
            }
            if (any != 0) {
                loaded_batches_.push_back(loaded);
            }
        }
    }
}

void JointSolver::solve_loaded_islands() {
    if (stage_ == nullptr || !find_loaded_islands()) {
        return;
    }
    if (is_loaded_ != listed_loaded_) {
        find_loaded_contacts();
        listed_loaded_ = is_loaded_;
    }
    const Timing& timing = stage_->config.timing;
    Velocity* const velocities = pass_.velocities;
    for (std::uint32_t island = 0; island < is_loaded_.size(); ++island) {
        if (is_loaded_[island] != 0) {
            select(island);
        }
    }
    each(trees_.selection(), batch_width,
         [&](std::uint32_t batch) { tree_kernels_->press_on_contacts(tree_pass_, trees_.batches()[batch]); });
    each(selected_, batch_width, [&](std::uint32_t island) { direct_[island].solver.press_on_contacts(); });
    const auto& contacts = kernels_for<ContactKernels>(stage_->config.kernel);
    for (LoadedBatch& loaded : loaded_batches_) {
        loaded.mask();
    }
    for (int turn = 0; turn < extra_turns; ++turn) {
        solve_selected();
        for (const LoadedBatch& loaded : loaded_batches_) {
            contacts.solve({loaded.batch, 1, velocities, nullptr,
                            loaded.is_static ? timing.static_softness : timing.contact_softness,
                            loaded.is_static});
        }
    }
    for (LoadedBatch& loaded : loaded_batches_) {
        loaded.unmask();
    }
    end_selection();
}

}  // namespace instep::physics
