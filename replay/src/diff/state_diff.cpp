#include <instep/replay/diff.hpp>

#include <algorithm>

#include <instep/replay/text.hpp>

#include "diff/tree_comparer.hpp"

namespace instep {
namespace {

std::string path_text(std::span<const Label> path) {
    std::string text;
    for (const Label& label : path) {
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

std::string side_text(const detail::Tree& tree, detail::Tree::NodeId node) {
    return node != detail::TreeDifference::missing ? tree.value_text(node) : "missing";
}

}  // namespace

Result<StateDiff> diff_descriptions(ByteView left, ByteView right, const DiffOptions& options) {
    detail::Tree left_tree;
    detail::Tree right_tree;
    if (const Status parsed = detail::parse_both(left, right, left_tree, right_tree); !parsed) {
        return parsed.error();
    }
    StateDiff diff;
    detail::compare_trees(left_tree, right_tree, [&](const detail::TreeDifference& found) {
        if (++diff.count <= options.max_fields) {
            diff.fields.push_back({path_text(found.path), side_text(left_tree, found.left),
                                   side_text(right_tree, found.right)});
        }
    });
    return diff;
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
