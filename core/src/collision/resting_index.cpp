#include "collision/resting_index.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

constexpr std::size_t short_list = 8;
constexpr std::size_t long_list = 1024;
/// Each tree is at least this many times the size of the next.
constexpr std::size_t tree_ratio = 4;

}  // namespace

bool RestingIndex::take_for_merge(bool full) {
    std::size_t total = recent_.size();
    for (const std::shared_ptr<const Tree>& tree : trees_) {
        total += tree->size();
    }
    const bool much_new = full && total > 2 * settled_ + short_list;
    const bool all = much_new || retired_ > total / 2 + short_list;
    settled_ = full ? total : settled_;
    if (!all && recent_.size() <= (full ? short_list : std::min(long_list, short_list + total / 4))) {
        return false;
    }
    constexpr Aabb everything{-Aabb::edge_limit, -Aabb::edge_limit, Aabb::edge_limit, Aabb::edge_limit};
    while (!trees_.empty() && (all || trees_.back()->size() < tree_ratio * recent_.size())) {
        trees_.back()->query(everything, [&](const Entry& entry) { recent_.push_back(entry); });
        trees_.pop_back();
    }
    retired_ = trees_.empty() ? 0 : retired_;
    return true;
}

void RestingIndex::finish_merge() {
    // Entries of one shape that are all still right are equal, so their order among themselves is nothing.
    std::ranges::sort(recent_, {}, &Entry::id);
    drop_repeats(recent_, [](const Entry& entry) { return entry.id; });
    if (!recent_.empty()) {
        auto tree = std::make_shared<Tree>();
        tree->build(recent_);
        trees_.push_back(std::move(tree));
    }
    recent_ = std::vector<Entry>();
}

}  // namespace instep::physics
