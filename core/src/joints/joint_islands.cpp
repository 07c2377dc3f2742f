#include "joints/joint_islands.hpp"

#include <algorithm>

namespace instep::physics {

bool JointIslands::Group::is_hinged_tree() const {
    return hinged && !grounded && !locked && loops() == 0 && bodies >= min_limbs && bodies <= max_limbs;
}

bool JointIslands::Group::is_ragdoll() const {
    return is_hinged_tree() && max_degree <= max_limb_degree && lowest_class > 0 &&
           highest_class - lowest_class <= max_limb_class_span;
}

std::uint32_t JointIslands::find_root(std::uint32_t body) {
    while (vertices_[body].root != body) {
        body = vertices_[body].root = vertices_[vertices_[body].root].root;
    }
    return body;
}

/// An island's root is its lowest body. Body 0 is a group of its own, without joints.
void JointIslands::find_groups() {
    for (std::uint32_t body = 0; body < vertices_.size(); ++body) {
        vertices_[body] = {.root = body};
    }
    for (const JointLink& link : links_) {
        ++vertices_[link.body_a].degree;
        ++vertices_[link.body_b].degree;
        if (link.body_a != 0 && link.body_b != 0) {
            const std::uint32_t one = find_root(link.body_a);
            const std::uint32_t other = find_root(link.body_b);
            vertices_[std::max(one, other)].root = std::min(one, other);
        }
    }
    groups_.assign(vertices_.size(), {});
    for (std::uint32_t body = 1; body < vertices_.size(); ++body) {
        Vertex& vertex = vertices_[body];
        vertex.root = find_root(body);
        Group& group = groups_[vertex.root];
        vertex.number = group.bodies++;
        group.max_degree = std::max(group.max_degree, vertex.degree);
    }
    for (const JointLink& link : links_) {
        if (const std::uint32_t body = std::max(link.body_a, link.body_b); body != 0) {
            Group& group = groups_[vertices_[body].root];
            ++group.joints;
            group.grounded = group.grounded || std::min(link.body_a, link.body_b) == 0;
            group.locked = group.locked || link.is_locked;
            group.hinged = group.hinged && link.kind.type == JointType::revolute;
            group.lowest_class = std::min(group.lowest_class, link.limb_class);
            group.highest_class = std::max(group.highest_class, link.limb_class);
        }
    }
}

/// Lists the bodies and joints of each group that may be solved directly.
void JointIslands::gather_islands() {
    count_ = 0;
    for (std::uint32_t body = 1; body < vertices_.size(); ++body) {
        Group& group = groups_[vertices_[body].root];
        if (vertices_[body].root == body && group.joints > 0 && group.loops() <= max_loops &&
            !group.is_ragdoll()) {
            group.island = static_cast<std::uint32_t>(count_++);
            islands_.resize(std::max(islands_.size(), count_));
            JointIsland& island = islands_[group.island];
            island.bodies.clear();
            island.joints.clear();
            island.max_degree = group.max_degree;
            island.has_loops = group.loops() > 0 || group.locked;
            island.is_hinged_tree = group.is_hinged_tree();
        }
        if (group.island != JointIsland::no_node) {
            islands_[group.island].bodies.push_back(body);
        }
    }
    for (std::uint32_t joint = 0; joint < links_.size(); ++joint) {
        const std::uint32_t island = island_of(std::max(links_[joint].body_a, links_[joint].body_b));
        if (island != JointIsland::no_node) {
            islands_[island].joints.push_back(joint);
        }
    }
}

/// Puts an island's bodies in the order of elimination. Returns false if it is a mesh.
bool JointIslands::order(JointIsland& island) {
    edges_.clear();
    for (const std::uint32_t joint : island.joints) {
        if (const JointLink& link = links_[joint]; link.body_a != 0 && link.body_b != 0) {
            edges_.emplace_back(vertices_[link.body_a].number, vertices_[link.body_b].number);
        }
    }
    if (island.sparsity.node_count() != island.bodies.size() || edges_ != island.analysed_edges) {
        island.analysed_edges = edges_;
        island.is_sparse = island.sparsity.analyse(static_cast<std::uint32_t>(island.bodies.size()), edges_);
    }
    if (!island.is_sparse) {
        return false;
    }
    const auto node_of = [&](std::uint32_t body) {
        return body == 0 ? JointIsland::no_node : island.sparsity.node_of(vertices_[body].number);
    };
    unordered_ = island.bodies;
    for (const std::uint32_t body : unordered_) {
        island.bodies[node_of(body)] = body;
    }
    island.ends.clear();
    for (const std::uint32_t joint : island.joints) {
        island.ends.emplace_back(node_of(links_[joint].body_a), node_of(links_[joint].body_b));
    }
    return true;
}

void JointIslands::list_iterated() {
    iterated_bodies_.clear();
    iterated_joints_.clear();
    for (std::uint32_t body = 1; body < vertices_.size(); ++body) {
        if (vertices_[body].degree > 0 && island_of(body) == JointIsland::no_node) {
            iterated_bodies_.push_back(body);
        }
    }
    for (std::uint32_t joint = 0; joint < links_.size(); ++joint) {
        if (island_of(std::max(links_[joint].body_a, links_[joint].body_b)) == JointIsland::no_node) {
            iterated_joints_.push_back(joint);
        }
    }
}

bool JointIslands::update(std::span<const JointLink> links, std::size_t body_count) {
    if (std::equal(links.begin(), links.end(), links_.begin(), links_.end())) {
        return false;
    }
    links_.assign(links.begin(), links.end());
    vertices_.resize(body_count);
    find_groups();
    gather_islands();
    // A mesh keeps its place, so that its analysis is kept too, but is left empty.
    for (JointIsland& island : std::span(islands_).first(count_)) {
        if (!order(island)) {
            groups_[island.bodies[0]].island = JointIsland::no_node;
            island.bodies.clear();
            island.joints.clear();
        }
    }
    list_iterated();
    return true;
}

}  // namespace instep::physics
