#include <instep/replay/diff.hpp>

#include <algorithm>
#include <array>
#include <iterator>

#include "diff/tree_comparer.hpp"

namespace instep {
namespace {

/// What a world, or a body in it, computes from its other fields or keeps for the solver.
constexpr std::array<std::string_view, 10> derived_in_world = {
    "contacts",     "overlaps",        "events",           "arrivals",         "floor_impulses",
    "awake_places", "first_free_body", "first_free_shape", "first_free_joint", "statics_edited"};
constexpr std::array<std::string_view, 9> derived_in_slot = {
    "center", "turns",           "longest_arm", "awake_place",     "still_ticks",
    "island", "island_contacts", "impulses",    "impulse_exponent"};

/// 0 for a field of the game's own, 1 for one of a world, and 2 for one that a world derives.
std::size_t listing_rank(const detail::TreeDifference& found) {
    if (!found.world_depth) {
        return 0;
    }
    const std::span<const Label> path = found.path.subspan(*found.world_depth);
    const auto is_among = [&](std::size_t depth, std::span<const std::string_view> names) {
        return depth < path.size() && std::find(names.begin(), names.end(), path[depth].text) != names.end();
    };
    return is_among(0, derived_in_world) || is_among(2, derived_in_slot) ? 2 : 1;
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
    std::array<std::vector<Difference>, 3> ranks;
    detail::compare_trees(left_tree, right_tree, [&](const detail::TreeDifference& found) {
        ++diff.count;
        std::vector<Difference>& rank = ranks[options.game_fields_first ? listing_rank(found) : 0];
        if (rank.size() < options.max_fields) {
            rank.push_back({detail::path_text(found.path), side_text(left_tree, found.left),
                            side_text(right_tree, found.right)});
        }
    });
    for (std::vector<Difference>& rank : ranks) {
        rank.resize(std::min(rank.size(), options.max_fields - diff.fields.size()));
        std::move(rank.begin(), rank.end(), std::back_inserter(diff.fields));
    }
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
