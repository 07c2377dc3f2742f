#pragma once

#include <functional>
#include <optional>
#include <span>

#include "diff/tree.hpp"

namespace instep::detail {

/// A leaf whose values differ, or a node that only one tree has.
struct TreeDifference {
    /// Stands for the node that one side lacks; the root is nobody's child.
    static constexpr Tree::NodeId missing = Tree::root;

    /// From the top down to the node itself.
    std::span<const Label> path;
    Tree::NodeId left = missing;
    Tree::NodeId right = missing;
    /// If it lies within a World: how much of the path leads to that.
    std::optional<std::size_t> world_depth;
};

bool same_label(const Label& a, const Label& b);

/// Parses both descriptions into the trees, which then borrow them.
Status parse_both(ByteView left, ByteView right, Tree& left_tree, Tree& right_tree);

/// Visits the differences in the order of the left tree. Siblings are paired by label.
void compare_trees(const Tree& left, const Tree& right,
                   const std::function<void(const TreeDifference&)>& visit);

}  // namespace instep::detail
