#include "joints/row_system.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

/// Holds two rows whose impulses make up too long a vector at that vector, shortened.
bool clamp_pair(Row& x, Row& y) {
    if (x.state != Row::State::active) {
        return false;
    }
    const Polar<56> impulse = polar(Vector<56>{x.impulse, y.impulse});
    if (impulse.length <= x.upper) {
        return false;
    }
    x.state = y.state = Row::State::at_upper;
    x.held = times<56>(impulse.direction.x, x.upper);
    y.held = times<56>(impulse.direction.y, x.upper);
    return true;
}

bool clamp_row(Row& row) {
    if (row.state != Row::State::active || (row.impulse >= row.lower && row.impulse <= row.upper)) {
        return false;
    }
    row.hold(row.impulse < row.lower ? Row::State::at_lower : Row::State::at_upper);
    return true;
}

/// A clamped row becomes active before it can reach its other bound, or it would jump between the two.
bool release_row(Row& row) {
    if (row.lower == row.upper ||
        (row.state == Row::State::at_lower ? row.trial() <= row.lower : row.trial() >= row.upper)) {
        return false;
    }
    row.state = Row::State::active;
    return true;
}

}  // namespace

void RowSystem::reset(const Sparsity& sparsity) {
    sparsity_ = &sparsity;
    nodes.clear();
    jacobians.clear();
    rows.clear();
    invalidate();
}

void RowSystem::measure_speeds() {
    for (Row& row : rows) {
        const RowJacobian& jacobian = jacobians[row.jacobian];
        row.speed = jacobian.speed(nodes[jacobian.a].velocity, nodes[jacobian.b].velocity);
    }
}

void RowSystem::add_to_matrix(const RowJacobian& jacobian, RowMass weight) {
    // With these signs, J = [-of_a, of_b].
    const Triple<30> of_a{jacobian.direction.x, jacobian.direction.y, jacobian.arm_a};
    const Triple<30> of_b{jacobian.direction.x, jacobian.direction.y, jacobian.arm_b};
    const auto entry = [&](Ratio one, Ratio other) { return times<60>(weight, one * other); };
    const RowMass xx = entry(of_a[0], of_a[0]);
    const RowMass xy = entry(of_a[0], of_a[1]);
    const RowMass yy = entry(of_a[1], of_a[1]);
    const auto add_own = [&](std::uint32_t node, const Triple<30>& part) {
        const Triple<60> spin{entry(part[2], part[0]), entry(part[2], part[1]), entry(part[2], part[2])};
        BlockMatrix::Block& block = matrix_.diagonal(node);
        block[0][0] += xx;
        block[1][0] += xy;
        block[1][1] += yy;
        block[2] = {block[2][0] + spin[0], block[2][1] + spin[1], block[2][2] + spin[2]};
        return spin;
    };
    const Triple<60> spin_a = jacobian.a < dynamic_count() ? add_own(jacobian.a, of_a) : Triple<60>{};
    const Triple<60> spin_b = jacobian.b < dynamic_count() ? add_own(jacobian.b, of_b) : Triple<60>{};
    if (std::max(jacobian.a, jacobian.b) < dynamic_count()) {
        const Triple<60>& earlier = jacobian.a < jacobian.b ? spin_a : spin_b;
        const Triple<60>& later = jacobian.a < jacobian.b ? spin_b : spin_a;
        BlockMatrix::Block& block = matrix_.below(jacobian.block);
        block[0] = {block[0][0] - xx, block[0][1] - xy, block[0][2] - earlier[0]};
        block[1] = {block[1][0] - xy, block[1][1] - yy, block[1][2] - earlier[1]};
        block[2] = {block[2][0] - later[0], block[2][1] - later[1], block[2][2] - entry(of_a[2], of_b[2])};
    }
}

/// Leaves a locked axis nothing but its entry on the diagonal, so that its change is zero if its right-hand
/// side is, and the others are as if it were not there.
void RowSystem::remove_locked_axes() {
    for (std::uint32_t node = 0; node < dynamic_count(); ++node) {
        BlockMatrix::Block& own = matrix_.diagonal(node);
        for (std::size_t axis = 0; axis < 2; ++axis) {
            if (nodes[node].locked[axis]) {
                own[1][0] = own[2][axis] = {};
            }
            for (std::uint32_t index = sparsity_->first_block(node); index < sparsity_->first_block(node + 1);
                 ++index) {
                BlockMatrix::Block& block = matrix_.below(index);
                if (nodes[node].locked[axis]) {
                    block[0][axis] = block[1][axis] = block[2][axis] = {};
                }
                if (nodes[sparsity_->row_of(index)].locked[axis]) {
                    block[axis] = {};
                }
            }
        }
    }
}

void RowSystem::factorise() {
    matrix_.reset(*sparsity_);
    has_locks_ = false;
    for (std::uint32_t node = 0; node < dynamic_count(); ++node) {
        has_locks_ = has_locks_ || nodes[node].locked[0] || nodes[node].locked[1];
        BlockMatrix::Block& block = matrix_.diagonal(node);
        block[0][0] = block[1][1] = nodes[node].mass;
        block[2][2] = nodes[node].spin_mass;
    }
    for (const Row& row : rows) {
        if (row.weight().raw != 0) {
            add_to_matrix(jacobians[row.jacobian], row.weight());
        }
    }
    if (has_locks_) {
        remove_locked_axes();
    }
    matrix_.factorise();
    factorised_ = true;
}

template <class DemandOf>
void RowSystem::find_changes(const DemandOf& demand_of) {
    if (!factorised_) {
        factorise();
    }
    // The system is scaled to fill its format. An impulse f on a mass m appears in it as f / √m, which is at
    // most √(2^11 f) if it leaves the body at an allowed speed.
    Demand largest{};
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const Demand demand = demand_of(index);
        largest = {max(largest.impulse, abs(demand.impulse)), max(largest.shortfall, abs(demand.shortfall))};
    }
    const int scale =
        std::min(6, 2 - std::max(log2_above(largest.shortfall), (log2_above(largest.impulse) + 11) / 2));

    right_side_.assign(nodes.size(), {});
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const Demand demand = demand_of(index);
        if ((demand.impulse.raw | demand.shortfall.raw) == 0) {
            continue;
        }
        const Q<54> push = rescaled<54>(demand.impulse, scale) +
                           times<54>(rows[index].weight(), rescaled<54>(demand.shortfall, scale));
        const RowJacobian& jacobian = jacobians[rows[index].jacobian];
        const Q<54> x = times<54>(jacobian.direction.x, push);
        const Q<54> y = times<54>(jacobian.direction.y, push);
        Triple<54>& a = right_side_[jacobian.a];
        a = {a[0] - x, a[1] - y, a[2] - times<54>(jacobian.arm_a, push)};
        Triple<54>& b = right_side_[jacobian.b];
        b = {b[0] + x, b[1] + y, b[2] + times<54>(jacobian.arm_b, push)};
    }
    for (std::uint32_t node = 0; has_locks_ && node < dynamic_count(); ++node) {
        right_side_[node] = nodes[node].along_free_axes(right_side_[node]);
    }
    changes_.assign(nodes.size(), {});
    matrix_.solve(right_side_, changes_);
    for (Triple<42>& change : std::span(changes_).first(dynamic_count())) {
        change = {rescaled<42>(change[0], -scale), rescaled<42>(change[1], -scale),
                  rescaled<42>(change[2], -scale)};
    }
}

void RowSystem::solve() {
    find_changes([&](std::size_t index) -> Demand {
        const Row& row = rows[index];
        return {(row.state == Row::State::active ? row.reference : row.held) - row.impulse,
                row.weight().raw != 0 ? row.target - row.speed : RowSpeed{}};
    });
    for (std::uint32_t node = 0; node < dynamic_count(); ++node) {
        Triple<42>& velocity = nodes[node].velocity;
        const Triple<42>& change = changes_[node];
        velocity = {velocity[0] + change[0], velocity[1] + change[1], velocity[2] + change[2]};
    }
    measure_speeds();
    for (Row& row : rows) {
        row.impulse = row.state == Row::State::active ? bound(row.trial(), Row::unbounded) : row.held;
    }
}

bool RowSystem::update_states(bool release_stops, bool clamp_drives) {
    bool changed = false;
    for (std::size_t index = 0; index < rows.size(); index += rows[index].is_pair ? 2 : 1) {
        Row& row = rows[index];
        if (row.state == Row::State::active) {
            changed = (row.is_stop() && clamp_row(row)) || changed;
        } else if (!row.is_pair && (release_stops || !row.is_stop())) {
            changed = release_row(row) || changed;
        }
    }
    if (!changed && clamp_drives) {
        for (std::size_t index = 0; index < rows.size(); index += rows[index].is_pair ? 2 : 1) {
            Row& row = rows[index];
            changed = (row.is_pair ? clamp_pair(row, rows[index + 1]) : clamp_row(row)) || changed;
        }
    }
    factorised_ = factorised_ && !changed;
    return changed;
}

void RowSystem::respond(std::span<const RowSpeed> targets) {
    find_changes([&](std::size_t index) -> Demand {
        return {{}, rows[index].weight().raw != 0 ? targets[index] : RowSpeed{}};
    });
}

}  // namespace instep::physics
