#include <instep/replay/diff.hpp>

#include <algorithm>
#include <tuple>

#include <instep/replay/text.hpp>

#include "diff/tree.hpp"

namespace instep {
namespace {

using detail::Tree;
using NodeId = Tree::NodeId;

auto sort_key(const Label& label) {
    return std::tuple(label.kind, label.number, label.text);
}

class TreeComparer {
public:
    TreeComparer(const Tree& left, const Tree& right, std::size_t max_fields)
        : left_(&left), right_(&right), max_fields_(max_fields) {}

    StateDiff run() {
        compare_children(Tree::root, Tree::root);
        return std::move(diff_);
    }

private:
    /// Stands for the node that one side lacks; the root is nobody's child.
    static constexpr NodeId missing = Tree::root;

    void compare(NodeId left, NodeId right) {
        path_.push_back(left != missing ? left_->label(left) : right_->label(right));
        const bool both = left != missing && right != missing;
        if (both && left_->is_group(left) && right_->is_group(right)) {
            compare_children(left, right);
        } else if ((!both || !left_->same_value(left, *right_, right)) && ++diff_.count <= max_fields_) {
            diff_.fields.push_back({path_text(), left != missing ? left_->value_text(left) : "missing",
                                    right != missing ? right_->value_text(right) : "missing"});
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
               sort_key(left_->label(left)) == sort_key(right_->label(right))) {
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

    [[nodiscard]] std::string path_text() const {
        std::string text;
        for (const Label& label : path_) {
            if (label.kind == Label::Kind::field) {
                text.append(text.empty() ? "" : ".").append(printable(label.text));
            } else {
                const bool is_key = label.kind == Label::Kind::key;
                text.append("[")
                    .append(is_key ? in_quotes(label.text) : std::to_string(label.number))
                    .append("]");
            }
        }
        return text;
    }

    const Tree* left_;
    const Tree* right_;
    std::size_t max_fields_;
    std::vector<Label> path_;
    StateDiff diff_;
};

}  // namespace

Result<StateDiff> diff_descriptions(ByteView left, ByteView right, const DiffOptions& options) {
    Tree left_tree;
    Tree right_tree;
    for (const Status& status : {left_tree.parse(left), right_tree.parse(right)}) {
        if (!status) {
            return status.error();
        }
    }
    return TreeComparer(left_tree, right_tree, options.max_fields).run();
}

Result<StateDiff> diff_states(const Simulation& left, const Simulation& right, const DiffOptions& options) {
    return diff_descriptions(describe_state(left), describe_state(right), options);
}

std::string to_string(const StateDiff& diff, std::size_t max_lines) {
    const std::size_t shown = std::min(max_lines, diff.fields.size());
    std::string text;
    for (const Difference& field : std::span(diff.fields).first(shown)) {
        text.append(text.empty() ? "  " : "\n  ").append(field.path).append(": ");
        text.append(field.left).append(" against ").append(field.right);
    }
    if (diff.count > shown) {
        text.append(text.empty() ? "  " : "\n  and ").append(std::to_string(diff.count - shown));
        text.append(shown == 0 ? " in all" : " more");
    }
    return text;
}

}  // namespace instep
