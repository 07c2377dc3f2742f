#include "diff/tree_comparer.hpp"

#include <algorithm>
#include <tuple>

namespace instep::detail {
namespace {

auto sort_key(const Label& label) {
    return std::tuple(label.kind, label.number, label.text);
}

/// A world is known by its first two fields. A large state's report leaves those out if they agree, and then
/// only the usual name is left to go by.
bool is_world(const Tree& tree, Tree::NodeId group) {
    const Tree::NodeId end = tree.after(group);
    const Tree::NodeId first = group + 1;
    if (first == end) {
        return false;
    }
    if (tree.has_name(first, "rules") && tree.after(first) != end) {
        return tree.has_name(tree.after(first), "gravity");
    }
    return tree.has_name(group, "world") &&
           (tree.has_name(first, "bodies") || tree.has_name(first, "contacts"));
}

class TreeComparer {
public:
    using NodeId = Tree::NodeId;

    TreeComparer(const Tree& left, const Tree& right, const std::function<void(const TreeDifference&)>& visit)
        : left_(&left), right_(&right), visit_(&visit) {}

    void run() { compare_children(Tree::root, Tree::root); }

private:
    static constexpr NodeId missing = TreeDifference::missing;

    void compare(NodeId left, NodeId right) {
        path_.push_back(left != missing ? left_->label(left) : right_->label(right));
        const bool both = left != missing && right != missing;
        if (both && left_->is_group(left) && right_->is_group(right)) {
            const std::optional<std::size_t> outer = world_depth_;
            world_depth_ = is_world(*left_, left) ? path_.size() : outer;
            compare_children(left, right);
            world_depth_ = outer;
        } else if (!both || !left_->same_value(left, *right_, right)) {
            (*visit_)({path_, left, right, world_depth_});
        }
        path_.pop_back();
    }

    void compare_children(NodeId left_group, NodeId right_group) {
        const NodeId left_end = left_->after(left_group);
        const NodeId right_end = right_->after(right_group);
        NodeId left = left_group + 1;
        NodeId right = right_group + 1;
        // Nearly always the labels run in step.
        while (left != left_end && right != right_end &&
               same_label(left_->label(left), right_->label(right))) {
            compare(left, right);
            left = left_->after(left);
            right = right_->after(right);
        }
        if (left != left_end || right != right_end) {
            compare_by_label(left, left_end, right, right_end);
        }
    }

    void compare_by_label(NodeId left, NodeId left_end, NodeId right, NodeId right_end) {
        std::vector<NodeId> sorted;
        for (; right != right_end; right = right_->after(right)) {
            sorted.push_back(right);
        }
        const auto key_of = [&](NodeId id) { return sort_key(right_->label(id)); };
        std::sort(sorted.begin(), sorted.end(),
                  [&](NodeId a, NodeId b) { return std::pair(key_of(a), a) < std::pair(key_of(b), b); });
        // Siblings that share a label are paired in order; the first of each run counts those taken.
        std::vector<std::size_t> taken(sorted.size() + 1);
        std::vector<bool> paired(sorted.size());
        for (; left != left_end; left = left_->after(left)) {
            const auto key = sort_key(left_->label(left));
            const auto run = std::partition_point(sorted.begin(), sorted.end(),
                                                  [&](NodeId id) { return key_of(id) < key; });
            const auto first = static_cast<std::size_t>(run - sorted.begin());
            const std::size_t at = first + taken[first];
            const bool found = at < sorted.size() && key_of(sorted[at]) == key;
            if (found) {
                ++taken[first];
                paired[at] = true;
            }
            compare(left, found ? sorted[at] : missing);
        }
        for (std::size_t at = 0; at < sorted.size(); ++at) {
            if (!paired[at]) {
                compare(missing, sorted[at]);
            }
        }
    }

    const Tree* left_;
    const Tree* right_;
    const std::function<void(const TreeDifference&)>* visit_;
    std::vector<Label> path_;
    std::optional<std::size_t> world_depth_;
};

}  // namespace

bool same_label(const Label& a, const Label& b) {
    return sort_key(a) == sort_key(b);
}

Status parse_both(ByteView left, ByteView right, Tree& left_tree, Tree& right_tree) {
    const Status status = left_tree.parse(left);
    return status ? right_tree.parse(right) : status;
}

void compare_trees(const Tree& left, const Tree& right,
                   const std::function<void(const TreeDifference&)>& visit) {
    TreeComparer(left, right, visit).run();
}

}  // namespace instep::detail
