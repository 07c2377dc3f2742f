#include "collision/broad_phase.hpp"

#include <atomic>
#include <utility>

namespace instep::physics {
namespace {

/// The fewest pairs, and searches, that are worth a chunk.
constexpr std::size_t pair_grain = 4096;
constexpr std::size_t search_grain = 96;

}  // namespace

std::uint32_t BroadPhase::add(const Proxy& proxy, const FilterSet& filter) {
    auto index = static_cast<std::uint32_t>(proxies.size());
    if (free_.empty()) {
        proxies.emplace_back();
        paired_aabbs_.emplace_back();
        is_moved_.push_back(0);
    } else {
        index = free_.back();
        free_.pop_back();
    }
    const Aabb fat_aabb = proxy.aabb.grown(fat_margin);
    tree_.put(index, fat_aabb, filter, /*jumped=*/!proxies[index].aabb.overlaps(fat_aabb));
    proxies[index] = proxy;
    mark_moved(index);
    return index;
}

/// An edit removes a proxy and adds it again, so its box is kept to tell whether it has jumped.
void BroadPhase::remove(std::uint32_t index) {
    proxies[index] = {.aabb = proxies[index].aabb};
    tree_.move(index, {});
    unpair(index);
    free_.push_back(index);
}

void BroadPhase::commit_enlarged(std::span<const std::uint32_t> indices) {
    tree_.commit_moves(indices);
    for (const std::uint32_t index : indices) {
        mark_moved(index);
    }
}

/// A crowd on one spot would be visited again for each of its shapes that falls asleep. Beyond a limit, all
/// proxies seek their pairs again instead.
void BroadPhase::invalidate_pairs(const Aabb& aabb) {
    if (!has_all_pairs_) {
        return;
    }
    changed_ = changed_.merged(aabb);
    query_awake(aabb, [&](const Entry& entry) {
        unpair(entry.id);
        ++invalidated_;
    });
    if (invalidated_ > 16 * proxies.size()) {
        forget_pairs();
    }
}

void BroadPhase::forget_pairs() {
    solid_pairs.clear();
    sensing_pairs.clear();
    for (std::uint32_t index = 0; index < proxies.size(); ++index) {
        unpair(index);
    }
    has_all_pairs_ = false;
}

void BroadPhase::clear_awake() {
    proxies.clear();
    solid_pairs.clear();
    sensing_pairs.clear();
    paired_aabbs_.clear();
    is_moved_.clear();
    moved_.clear();
    free_.clear();
    tree_.clear();
}

void BroadPhase::mark_moved(std::uint32_t index) {
    if (is_moved_[index] == 0) {
        is_moved_[index] = 1;
        moved_.push_back(index);
    }
}

void BroadPhase::unpair(std::uint32_t index) {
    paired_aabbs_[index] = {};
    mark_moved(index);
}

/// A pair that stays is one that the search will skip as known: its boxes overlap, and did so before.
void BroadPhase::drop_outdated(Workers& workers, Scratch& scratch, std::vector<CandidatePair>& pairs) const {
    const auto list_outdated = [&](Range range, std::vector<std::uint32_t>& outdated) {
        const Aabb* const fat = &tree_.aabb(0);
        const Aabb* const paired = paired_aabbs_.data();
        select(range, outdated, [fat, paired, list = pairs.data()](std::uint32_t index) {
            const CandidatePair& pair = list[index];
            return (overlap_bit(fat[pair.proxy], pair.other_aabb(fat)) &
                    overlap_bit(paired[pair.proxy], pair.other_aabb(paired))) == 0;
        });
    };
    const std::span parts = workers.for_each(pairs.size(), pair_grain, scratch.indices, list_outdated);
    for (std::size_t part = parts.size(); part-- > 0;) {
        swap_remove(pairs, parts[part]);
    }
}

void BroadPhase::find_pairs_of(std::span<const std::uint32_t> moved, const Relate& relate,
                               Found& found) const {
    const auto keep = [&](Relation relation, const CandidatePair& pair) {
        if (relation != Relation::ignore) {
            (relation == Relation::solid ? found.solid : found.sensing).push_back(pair);
        }
    };
    const std::span overlaps = tree_.find_overlaps(moved, found.search);
    const Aabb* const paired = paired_aabbs_.data();
    const std::uint8_t* const is_moved = is_moved_.data();
    std::size_t count = 0;
    for (const DynamicTree::Overlap overlap : overlaps) {
        // Two proxies that both moved find each other, and the lower keeps the pair.
        const std::uint32_t one = moved[overlap.search()];
        const std::uint32_t other = overlap.id();
        overlaps[count] = overlap;
        count += (overlap_bit(paired[one], paired[other]) | (is_moved[other] & (one < other ? 0U : 1U))) ^ 1;
    }
    for (const DynamicTree::Overlap overlap : overlaps.first(count)) {
        const CandidatePair pair{moved[overlap.search()], overlap.id(), {}};
        const Proxy& one = proxies[pair.proxy];
        const Proxy& other = proxies[pair.other];
        const FilterSet& filter = tree_.filter(pair.proxy);
        const FilterSet& other_filter = tree_.filter(pair.other);
        if (one.body != other.body && filter.may_meet(other_filter)) {
            const bool senses = ((filter.kinds | other_filter.kinds) & FilterSet::sensor) != 0;
            keep(one.has_exceptions && other.has_exceptions ? relate(one.shape, other.shape)
                 : senses                                   ? Relation::sensing
                                                            : Relation::solid,
                 pair);
        }
    }
    for (const std::uint32_t index : moved) {
        const auto visit_resting = [&](const Entry& entry) {
            if (overlap_bit(paired[index], entry.aabb) == 0) {
                keep(relate(proxies[index].shape, entry.id), {index, entry.id, entry.aabb});
            }
        };
        statics.query(tree_.aabb(index), visit_resting);
        query_sleepers(tree_.aabb(index), index, visit_resting);
    }
}

void BroadPhase::find_pairs(Workers& workers, Scratch& scratch, std::size_t capacity, const Relate& relate) {
    // A proxy that has moved away from a resting shape that came may be back by now, and never have seen it.
    if (const Aabb changed = std::exchange(changed_, {}); changed != Aabb{}) {
        for (const std::uint32_t index : moved_) {
            paired_aabbs_[index] = paired_aabbs_[index].overlaps(changed) ? Aabb{} : paired_aabbs_[index];
        }
    }
    if (!moved_.empty()) {
        tree_.maintain(scratch.entries);
        drop_outdated(workers, scratch, solid_pairs);
        drop_outdated(workers, scratch, sensing_pairs);
    }
    std::vector<std::uint32_t>& seekers = scratch.enlarged;
    seekers.clear();
    for (const std::uint32_t index : moved_) {
        const FilterSet& filter = tree_.filter(index);
        if (proxies[index].shape != none && filter.category != 0 && filter.mask != 0) {
            seekers.push_back(index);
        }
    }
    std::atomic<std::size_t> total = solid_pairs.size() + sensing_pairs.size();
    const auto search = [&](Range range, Found& found) {
        found.solid.clear();
        found.sensing.clear();
        for (std::size_t first = range.begin; first < range.end && total <= capacity;
             first += DynamicTree::max_searches) {
            const std::size_t before = found.solid.size() + found.sensing.size();
            find_pairs_of({&seekers[first], std::min(DynamicTree::max_searches, range.end - first)}, relate,
                          found);
            total += found.solid.size() + found.sensing.size() - before;
        }
    };
    const std::span parts = workers.for_each(seekers.size(), search_grain, scratch.found, search);
    if (total > capacity) {
        forget_pairs();
        return;
    }
    for (const Found& found : parts) {
        append(solid_pairs, found.solid);
        append(sensing_pairs, found.sensing);
    }
    has_all_pairs_ = true;
    invalidated_ = 0;
    for (const std::uint32_t index : moved_) {
        paired_aabbs_[index] = tree_.aabb(index);
        is_moved_[index] = 0;
    }
    moved_.clear();
}

}  // namespace instep::physics
