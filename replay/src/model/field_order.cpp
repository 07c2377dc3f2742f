#include "model/field_order.hpp"

#include <algorithm>
#include <vector>

#include <instep/replay/diff.hpp>

namespace instep::detail {
namespace {

/// A type in a layout. Its children are the fields of a struct, or the unnamed arguments of a container.
struct LayoutNode {
    std::string_view name;
    std::string_view type;
    std::vector<LayoutNode> children;
};

std::string_view take_word(std::string_view& text, std::string_view stops) {
    const std::string_view word = text.substr(0, text.find_first_of(stops));
    text.remove_prefix(word.size());
    return word;
}

/// Takes one type from the front of the text. Malformed text gives a tree that is cut short.
void parse_layout(std::string_view& text, LayoutNode& node, std::size_t depth) {
    node.type = take_word(text, "{}<>,");
    const bool is_struct = text.starts_with('{');
    if ((!is_struct && !text.starts_with('<')) || depth == max_description_depth) {
        return;
    }
    do {
        text.remove_prefix(1);
        if (text.starts_with('}')) {
            break;
        }
        LayoutNode& child = node.children.emplace_back();
        if (is_struct) {
            child.name = take_word(text, ":");
            text.remove_prefix(text.empty() ? 0 : 1);
        }
        parse_layout(text, child, depth + 1);
    } while (text.starts_with(','));
    text.remove_prefix(text.starts_with(is_struct ? '}' : '>') ? 1 : 0);
}

std::optional<std::string> find_moved(const LayoutNode& saved, const LayoutNode& local,
                                      const std::string& path) {
    const auto path_of = [&](const LayoutNode& child) {
        if (child.name.empty()) {
            return local.type == "optional" ? path : path + "[]";
        }
        return std::string(path).append(path.empty() ? "" : ".").append(child.name);
    };
    for (std::size_t i = 0; i < local.children.size(); ++i) {
        const LayoutNode& field = local.children[i];
        const auto same_name = [&](const LayoutNode& other) { return other.name == field.name; };
        const bool in_place = i < saved.children.size() && same_name(saved.children[i]);
        if (!in_place && !field.name.empty() &&
            std::any_of(saved.children.begin(), saved.children.end(), same_name)) {
            return path_of(field);
        }
    }
    for (std::size_t i = 0; i < std::min(saved.children.size(), local.children.size()); ++i) {
        if (auto moved = find_moved(saved.children[i], local.children[i], path_of(local.children[i]))) {
            return moved;
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::string> find_moved_field(std::string_view saved, std::string_view local) {
    if (saved == local) {
        return std::nullopt;
    }
    LayoutNode saved_tree;
    LayoutNode local_tree;
    parse_layout(saved, saved_tree, 0);
    parse_layout(local, local_tree, 0);
    return find_moved(saved_tree, local_tree, {});
}

}  // namespace instep::detail
