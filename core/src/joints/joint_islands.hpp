#pragma once

#include "joints/joint.hpp"
#include "joints/sparsity.hpp"

namespace instep::physics {

/// All that the choice of a solver, and of a batch, asks of a joint.
struct JointLink {
    /// The awake indices of its dynamic bodies, or 0.
    std::uint32_t body_a = 0;
    std::uint32_t body_b = 0;
    JointKind kind;
    /// `JointSim::limb_class`.
    std::uint16_t limb_class = 0;
    /// Whether either body has a locked axis.
    bool is_locked = false;

    friend bool operator==(const JointLink&, const JointLink&) = default;

    static JointLink of(const JointSim& sim, bool is_locked) {
        return {sim.dynamic_a ? sim.body_a : 0, sim.dynamic_b ? sim.body_b : 0, sim.kind, sim.limb_class,
                is_locked};
    }
};

/// Dynamic bodies that joints connect, and those joints, all by awake index.
struct JointIsland {
    /// By node of the sparsity.
    std::vector<std::uint32_t> bodies;
    std::vector<std::uint32_t> joints;
    /// For each joint: the nodes of its bodies, or `no_node` for one that is not dynamic.
    std::vector<Sparsity::Edge> ends;
    Sparsity sparsity;
    /// The most joints on one body; and whether joints may close a loop, be it through the ground or a lock.
    std::uint32_t max_degree = 0;
    bool has_loops = false;
    /// Whether it is a small tree of hinges that nothing holds: see joints/tree_solver.hpp.
    bool is_hinged_tree = false;

    /// What the sparsity was worked out from, and whether that succeeded.
    std::vector<Sparsity::Edge> analysed_edges;
    bool is_sparse = false;

    static constexpr std::uint32_t no_node = ~0U;
};

/// Divides the awake joints between the two solvers. An island is solved directly, but for two kinds:
///
/// - A mesh, which has too many loops for that to be quick.
/// - A ragdoll: a small tree of hinged limbs of like masses that nothing holds. Iteration converges on it,
///   and takes a tenth of the time.
///
/// The result follows from the links alone, and is kept for as long as they stay the same.
class JointIslands {
public:
    /// An island with more loops than this is a mesh, however thin it is.
    static constexpr std::uint32_t max_loops = 1024;
    /// What counts as a ragdoll: its bodies, the joints on one of them, and the span of its limbs' classes.
    static constexpr std::uint32_t min_limbs = 6;
    static constexpr std::uint32_t max_limbs = 16;
    static constexpr std::uint32_t max_limb_degree = 5;
    static constexpr int max_limb_class_span = 3;

    /// `links` is by awake index. Returns whether they have changed.
    bool update(std::span<const JointLink> links, std::size_t body_count);

    [[nodiscard]] std::span<const JointIsland> direct() const { return std::span(islands_).first(count_); }
    /// The index in `direct` of a body's island, or `JointIsland::no_node`.
    [[nodiscard]] std::uint32_t island_of(std::uint32_t body) const {
        return body < vertices_.size() ? groups_[vertices_[body].root].island : JointIsland::no_node;
    }

    /// The lowest body of a jointed body's island, whichever solver that has.
    [[nodiscard]] std::uint32_t root_of(std::uint32_t body) const { return vertices_[body].root; }

    /// Each ascending.
    [[nodiscard]] std::span<const std::uint32_t> iterated_joints() const { return iterated_joints_; }
    [[nodiscard]] std::span<const std::uint32_t> iterated_bodies() const { return iterated_bodies_; }

private:
    struct Vertex {
        std::uint32_t root = 0;
        std::uint32_t degree = 0;
        /// Its number within its group.
        std::uint32_t number = 0;
    };

    /// What is known of an island, at its root.
    struct Group {
        std::uint32_t bodies = 0;
        std::uint32_t joints = 0;
        std::uint32_t max_degree = 0;
        std::uint16_t lowest_class = 0xffff;
        std::uint16_t highest_class = 0;
        bool grounded = false;
        bool locked = false;
        bool hinged = true;
        std::uint32_t island = JointIsland::no_node;

        [[nodiscard]] std::uint32_t loops() const { return joints + (grounded ? 0 : 1) - bodies; }
        [[nodiscard]] bool is_hinged_tree() const;
        [[nodiscard]] bool is_ragdoll() const;
    };

    std::uint32_t find_root(std::uint32_t body);
    void find_groups();
    void gather_islands();
    bool order(JointIsland& island);
    void list_iterated();

    std::vector<JointLink> links_;
    std::vector<Vertex> vertices_;
    std::vector<Group> groups_;
    std::vector<JointIsland> islands_;
    std::size_t count_ = 0;
    std::vector<Sparsity::Edge> edges_;
    std::vector<std::uint32_t> unordered_;
    std::vector<std::uint32_t> iterated_joints_;
    std::vector<std::uint32_t> iterated_bodies_;
};

}  // namespace instep::physics
