#pragma once

#include "base/lists.hpp"
#include "collision/tree.hpp"

#include <algorithm>
#include <memory>

namespace instep::physics {

/// Finds shapes that do not move. It is a few trees of falling size that never change, so copies share
/// them, and a short list of recent entries. Nothing is taken out until trees merge: a query may yield a
/// shape twice, or one that has since moved or gone, so whoever asks must look at the shape itself.
class RestingIndex {
public:
    void add(const Entry& entry) { recent_.push_back(entry); }
    /// Notes that some entries no longer hold.
    void retire(std::size_t count) { retired_ += count; }

    /// Merges what needs it. `extent_of(id)` is a shape's present box, or an empty one if it does not
    /// belong here. While a level is being built, `full` is false and the list may grow longer.
    template <class AabbOf>
    void maintain(bool full, const AabbOf& aabb_of) {
        if (take_for_merge(full)) {
            std::erase_if(recent_, [&](const Entry& entry) { return aabb_of(entry.id) != entry.aabb; });
            finish_merge();
        }
    }

    template <class Visit>
    void query(const Aabb& aabb, const Visit& visit) const {
        for (const std::shared_ptr<const Tree>& tree : trees_) {
            tree->query(aabb, visit);
        }
        for (const Entry& entry : recent_) {
            if (entry.aabb.overlaps(aabb)) {
                visit(entry);
            }
        }
    }

    /// The same until `visit` returns false. Returns whether it never did.
    template <class Visit>
    [[nodiscard]] bool query_while(const Aabb& aabb, const Visit& visit) const {
        return std::ranges::all_of(trees_,
                                   [&](const auto& tree) { return tree->query_while(aabb, visit); }) &&
               std::ranges::all_of(
                   recent_, [&](const Entry& entry) { return !entry.aabb.overlaps(aabb) || visit(entry); });
    }

    [[nodiscard]] std::span<const std::shared_ptr<const Tree>> trees() const { return trees_; }
    [[nodiscard]] std::span<const Entry> recent() const { return recent_; }

private:
    bool take_for_merge(bool full);
    void finish_merge();

    std::vector<std::shared_ptr<const Tree>> trees_;
    std::vector<Entry> recent_;
    std::size_t retired_ = 0;
    /// The number of entries when last tidied thoroughly.
    std::size_t settled_ = 0;
};

}  // namespace instep::physics
