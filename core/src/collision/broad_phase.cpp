#include "collision/broad_phase.hpp"

#include <numeric>

namespace instep::physics {
namespace {

/// The most proxies outside the tree when pairs are sought.
constexpr std::size_t max_unindexed = 8;
/// The tree is built again once its leaves have moved this many times each.
constexpr std::size_t max_moves_per_leaf = 4;

/// A list in which fewer pairs than this have changed is not worth sorting.
constexpr std::size_t min_unsorted = 512;

}  // namespace

std::uint32_t BroadPhase::add(const Proxy& proxy) {
    auto index = static_cast<std::uint32_t>(proxies.size());
    if (free_.empty()) {
        proxies.emplace_back();
    } else {
        index = free_.back();
        free_.pop_back();
    }
    const bool moved = proxies[index].moved;
    proxies[index] = proxy;
    proxies[index].moved = moved;
    set_fat_aabb(index, proxy.aabb.grown(fat_margin));
    // Queries between steps must stay quick while many bodies are being made.
    if (proxies.size() > tree_.size() + tree_.size() / 4 + 64) {
        std::vector<Entry> scratch;
        rebuild(scratch);
    }
    return index;
}

void BroadPhase::remove(std::uint32_t index) {
    proxies[index] = {.moved = proxies[index].moved};
    set_fat_aabb(index, {});
    free_.push_back(index);
}

void BroadPhase::invalidate_pairs(const Aabb& aabb) {
    if (!has_all_pairs_) {
        return;
    }
    query_awake(aabb, [&](const Entry& entry) {
        proxies[entry.id].paired_aabb = {};
        mark_moved(entry.id);
    });
}

void BroadPhase::forget_pairs() {
    solid_pairs.clear();
    sensing_pairs.clear();
    for (std::uint32_t index = 0; index < proxies.size(); ++index) {
        proxies[index].paired_aabb = {};
        mark_moved(index);
    }
    has_all_pairs_ = false;
}

void BroadPhase::clear_awake() {
    proxies.clear();
    solid_pairs.clear();
    sensing_pairs.clear();
    moved_.clear();
    free_.clear();
    tree_.build({});
}

void BroadPhase::set_fat_aabb(std::uint32_t index, const Aabb& fat_aabb) {
    proxies[index].fat_aabb = fat_aabb;
    mark_moved(index);
    if (index < tree_.size()) {
        tree_.move(index, fat_aabb);
        ++leaf_moves_;
    }
}

void BroadPhase::mark_moved(std::uint32_t index) {
    if (!proxies[index].moved) {
        proxies[index].moved = true;
        moved_.push_back(index);
    }
}

void BroadPhase::rebuild(std::vector<Entry>& scratch) {
    scratch.clear();
    for (std::uint32_t index = 0; index < proxies.size(); ++index) {
        scratch.push_back({proxies[index].fat_aabb, index});
    }
    tree_.build(scratch);
    tree_.index_leaves(proxies.size());
    leaf_moves_ = 0;
}

/// Pairs in the order of their proxies read memory in order too, which matters once it outgrows the caches.
void BroadPhase::sort_pairs(Scratch& scratch) {
    scratch.starts.assign(proxies.size() + 1, 0);
    for (const CandidatePair& pair : solid_pairs) {
        ++scratch.starts[pair.proxy + 1];
    }
    std::partial_sum(scratch.starts.begin(), scratch.starts.end(), scratch.starts.begin());
    scratch.pairs = solid_pairs;
    for (const CandidatePair& pair : scratch.pairs) {
        solid_pairs[scratch.starts[pair.proxy]++] = pair;
    }
    unsorted_ = 0;
}

void BroadPhase::maintain(Scratch& scratch) {
    if (moved_.empty()) {
        return;
    }
    if (proxies.size() > tree_.size() + max_unindexed || leaf_moves_ > max_moves_per_leaf * proxies.size()) {
        rebuild(scratch.entries);
    }
    // A pair that stays is one that the search will skip as known: both its boxes overlapped before.
    const auto outdated = [&](const CandidatePair& pair) {
        const Proxy& proxy = proxies[pair.proxy];
        if (!pair.both_awake()) {
            return !proxy.fat_aabb.overlaps(pair.resting) || !proxy.paired_aabb.overlaps(pair.resting);
        }
        const Proxy& other = proxies[pair.other];
        return !proxy.fat_aabb.overlaps(other.fat_aabb) || !proxy.paired_aabb.overlaps(other.paired_aabb);
    };
    unsorted_ += std::erase_if(solid_pairs, outdated);
    std::erase_if(sensing_pairs, outdated);
    if (unsorted_ > solid_pairs.size() / 8 + min_unsorted) {
        sort_pairs(scratch);
    }
}

}  // namespace instep::physics
